package store

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/fixture"
	"github.com/provedby/provedby/internal/seeded"
)

const threeRequirements = `
-- config.yaml --
modules: [{module: app, matrix: app.md}]
-- matrices/app.md --
| ID | Requirement | Evidence Type |
|---|---|---|
| R-1 | Adds. | |
| R-2 | Pays. | |
| R-3 | Ships. | browser |
-- here.test.js --
-- pkg/deep.test.js --
`

type result struct{ Title, Status string }

// writers spell results as runners do. Only the first can name a file.
var writers = []func(file string, results []result) string{
	func(file string, results []result) string {
		children := map[string]string{"fail": "<failure/>", "skip": "<skipped/>"}
		text := "<testsuite>\n"
		for _, r := range results {
			text += fmt.Sprintf("<testcase file=%q name=%q>%s</testcase>\n", file, r.Title, children[r.Status])
		}
		return text + "</testsuite>\n"
	},
	func(_ string, results []result) string {
		lines := map[string]string{"pass": "ok %d - %s\n", "fail": "not ok %d - %s\n", "skip": "ok %d - %s # SKIP\n"}
		text := "TAP version 13\n"
		for i, r := range results {
			text += fmt.Sprintf(lines[r.Status], i+1, r.Title)
		}
		return text + fmt.Sprintf("1..%d\n", len(results))
	},
	func(_ string, results []result) string {
		const event = `{"Action":%q,"Package":"shop","Test":%q}` + "\n"
		text := ""
		ending := "pass"
		for i, r := range results {
			name := fmt.Sprintf("Test%d_%s", i, strings.ReplaceAll(r.Title, " ", "_"))
			text += fmt.Sprintf(event, "run", name) + fmt.Sprintf(event, r.Status, name)
			if r.Status == "fail" {
				ending = "fail"
			}
		}
		return text + fmt.Sprintf(event, ending, "")
	},
}

func anyReport(t *rapid.T) string {
	results := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) result {
		return result{
			rapid.StringMatching(`R-[123]: (adds|sums)`).Draw(t, "title"),
			rapid.SampledFrom([]string{"pass", "pass", "pass", "fail", "skip"}).Draw(t, "status"),
		}
	}), 1, 4).Draw(t, "results")
	file := rapid.SampledFrom([]string{"", "here.test.js", "deep.test.js", "absent.test.js"}).Draw(t, "file")
	return writers[rapid.IntRange(0, len(writers)-1).Draw(t, "format")](file, results)
}

// verdictsIn returns the verdicts that `status` gives with the reports, or nil on an error.
func verdictsIn(dir string, args []string, partial bool) []*trace.Requirement {
	reports, err := report.Load(dir, args)
	if err != nil {
		return nil
	}
	p, err := project.Open(dir, project.Options{Reports: reports, Partial: partial})
	if err != nil {
		return nil
	}
	return p.Requirements
}

func TestLessOfARunNeverGivesABetterVerdict(t *testing.T) {
	t.Attr("requirement", "PB-EVID-031")
	seeded.Check(t, func(rt *rapid.T) {
		dir := fixture.Dir(t, threeRequirements)
		write := func(name, text string) {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
				rt.Fatal(err)
			}
		}
		var whole, less []string
		for i, text := range rapid.SliceOfN(rapid.Custom(anyReport), 1, 4).Draw(rt, "reports") {
			tier := rapid.SampledFrom([]string{"unit", "unit", "browser"}).Draw(rt, "tier")
			name := fmt.Sprint("report", i)
			write(name, text)
			whole = append(whole, tier+"="+name)
			lines := strings.SplitAfter(text, "\n")
			fates := []string{"give", "give", "leave out", "leave out", "cut", "cut a line"}
			switch rapid.SampledFrom(fates).Draw(rt, "fate") {
			case "leave out":
				continue
			case "cut":
				text = strings.Join(lines[:rapid.IntRange(0, len(lines)).Draw(rt, "lines")], "")
			case "cut a line":
				text = text[:rapid.IntRange(0, len(text)).Draw(rt, "bytes")]
			}
			write(name+".less", text)
			less = append(less, tier+"="+name+".less")
		}
		if _, err := Evidence(t.Context(), dir, given(whole...)); err != nil {
			rt.Fatal(err)
		}
		before := verdictsIn(dir, nil, false)
		compare := func(how string, after []*trace.Requirement) {
			for i, now := range after {
				was := before[i]
				if (was.Verdict == trace.Failing && now.Verdict != trace.Failing) || (was.Gap() && !now.Gap()) {
					rt.Fatalf("%s was %s, and is %s %s", was.ID, was.Verdict, now.Verdict, how)
				}
			}
		}
		opts := given(less...)
		opts.Partial = rapid.Bool().Draw(rt, "partial")
		compare("under --report", verdictsIn(dir, less, opts.Partial))
		_, _ = Evidence(t.Context(), dir, opts) // a refusal must lose nothing either
		after := verdictsIn(dir, nil, false)
		if len(after) != len(before) || len(after) == 0 {
			rt.Fatalf("the project has %d requirements, and had %d", len(after), len(before))
		}
		compare("once it is stored", after)
	})
}
