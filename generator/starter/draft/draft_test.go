package draft_test

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/starter/draft"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/seeded"
)

// load reads a project of one module, with a matrix and the results of a report.
func load(t *rapid.T, module string, matrix []byte, run string) *project.Project {
	results, err := report.Read("run.xml", strings.NewReader(run))
	if err != nil {
		t.Fatal(err)
	}
	files := fstest.MapFS{"provedby.yaml": {Data: []byte("modules: [" + module + "]")}, "app.md": {Data: matrix}}
	p, err := project.Load(files, project.Options{Reports: []*report.Report{results}})
	if err != nil {
		t.Fatalf("%v\n%s", err, matrix)
	}
	return p
}

func TestAnyNamesGiveDraftsThatAreLinkedAndNotVerified(t *testing.T) {
	t.Attr("requirement", "PB-INIT-010")
	pieces := rapid.SampledFrom(strings.Fields("a b cart é 1 | ; * ` _ __ <br> <!-- :: \\ [ ] ( \" ~~ &amp; / . none"))
	names := rapid.Custom(func(t *rapid.T) string {
		gap := rapid.SampledFrom([]string{"", " "}).Draw(t, "gap")
		return html.EscapeString(strings.Join(rapid.SliceOfN(pieces, 0, 4).Draw(t, "pieces"), gap))
	})
	seeded.Check(t, func(t *rapid.T) {
		run := "<testsuite>"
		for i := range rapid.IntRange(1, 4).Draw(t, "tests") {
			run += fmt.Sprintf(`<testcase classname="%s" name="%s x%d"/>`, names.Draw(t, "class"), names.Draw(t, "name"), i)
		}
		run += "</testsuite>"
		matrix := draft.Matrix(draft.Rows(load(t, "{module: app}", nil, run), "shop"))
		p := load(t, "{module: app, matrix: app.md, columns: {tests: Tests}}", matrix, run)
		isUnlinked := func(test *trace.Test) bool { return test.NotRun || len(p.Proves(test)) == 0 }
		if slices.ContainsFunc(p.Tests, isUnlinked) || trace.Tally(p.Requirements)[trace.Partial] != len(p.Requirements) {
			t.Fatalf("%s gives\n%s", run, matrix)
		}
	})
}
