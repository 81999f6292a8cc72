package audit_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/provedby/provedby/generator/audit"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
)

func TestSharedBundlesGiveTheExpectedVerdicts(t *testing.T) {
	both := []string{"reports/vitest.json", "reports/playwright.json"}
	for _, tt := range []struct {
		name    string
		reports []string
	}{{"safety.viz", both}, {"open.csr", nil}, {"storefront", both}} {
		dir := filepath.Join("..", "..", "..", "shared", "projects", tt.name)
		expected, err := os.ReadFile(filepath.Join(dir, "expected.tsv"))
		if err != nil {
			t.Skipf("the real projects are absent: %v", err)
		}
		reports, err := report.Load(dir, tt.reports)
		must(t, err)
		p, err := project.Open(dir, project.Options{Reports: reports})
		must(t, err)
		file := filepath.Join(t.TempDir(), "bundle.zip")
		digest, _, err := audit.Bundle(t.Context(), p, audit.Options{}, file)
		must(t, err)
		v, err := audit.Verify(t.Context(), file, digest)
		must(t, err)
		for _, verdict := range trace.Verdicts {
			if got, want := v.Totals[verdict], strings.Count(string(expected), "\t"+string(verdict)); got != want || !v.Intact {
				t.Errorf("%s has %d %s, want %d; the problems are %v", tt.name, got, verdict, want, v.Problems)
			}
		}
	}
}
