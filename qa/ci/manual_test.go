package ci_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/policy"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/qa/ci"
)

func TestManualConfigurations(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-014")
	manual, err := os.ReadFile("../../content/reference/self-hosted-runner.md")
	if err != nil {
		t.Fatal(err)
	}
	files := fstest.MapFS{}
	for _, block := range regexp.MustCompile("(?s)```yaml\r?\n# (\\S+)(.*?)```").FindAllSubmatch(manual, -1) {
		files[string(block[1])] = &fstest.MapFile{Data: block[2]}
	}
	both(t, func(t *testing.T, name string) {
		r := newRig(t, name)
		trigger, diags := policy.Resolve(
			&registry.Registry{Suites: []registry.Suite{{Job: "fast"}}, Runner: r.runner},
			files,
			"fast",
		)
		if len(diags) > 0 || len(trigger.Starts) != 1 {
			t.Fatalf("got %+v, %v; want the one job", trigger, diags)
		}
		tests := []*trace.Test{{Tier: "unit", File: "tests/cart.test.js", Title: "it's $(here)"}}
		if got := r.Trigger(t.Context(), ci.NewRequest(r.runner, trigger, "d-1", "main", tests)); got.Outcome != ci.Accepted {
			t.Fatalf("got %+v", got)
		}
		// Fill in QA_TESTS as the provider would.
		variable := regexp.MustCompile(`QA_TESTS: (.*)`).FindSubmatch(files[trigger.File].Data)[1]
		var selection strings.Builder
		var used []string
		for _, parameter := range regexp.MustCompile(`qa_tests\w*`).FindAllString(string(variable), -1) {
			selection.WriteString(r.Triggers()[0].Parameters[parameter])
			used = append(used, parameter)
		}
		if got, err := plan.DecodeSelection(
			selection.String(),
		); err != nil || got[0].Title != tests[0].Title ||
			!slices.Equal(used, trigger.TestsParameters) {
			t.Errorf("the job gets %v, %v from %v", got, err, used)
		}
	})
}
