package project

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/fixture"
)

func mustLoad(t *testing.T, archives ...string) *Project {
	t.Helper()
	p, err := Load(fixture.FS(archives...), Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func checkVerdicts(t *testing.T, p *Project, want string) {
	t.Helper()
	var got []string
	for _, r := range p.Requirements {
		got = append(got, r.ID+"="+string(r.Verdict))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

const twoModules = `
-- provedby.yaml --
modules:
  - {module: cart, matrix: all.md, prefixes: [CA], tests: [e2e/cart/**], testPrefixes: [site-]}
  - {module: cart-3d, matrix: all.md, prefixes: [CD], testPrefixes: [site-depth]}
  - {module: later, matrix: later.md, status: planned}
-- matrices/all.md --
| ID | Requirement | Evidence Type |
|---|---|---|
| CA-1 | a | |
| CD-1 | b | browser |
| CAT-1 | c | |
-- matrices/later.md --
| ID | Requirement |
|---|---|
| LA-TER-1 | d |
`

func TestModulesShareAMatrix(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-017")
	p := mustLoad(t, twoModules)
	for id, want := range map[string]string{"CA-1": "[cart]", "CD-1": "[cart-3d]", "CAT-1": "[cart cart-3d]"} {
		if got := fmt.Sprint(p.Requirement(id).Modules); got != want {
			t.Errorf("%s is shown in %s, want %s", id, got, want)
		}
	}
	checkVerdicts(t, p, "CA-1=untested CD-1=untested CAT-1=untested")
}

func TestPlannedModules(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-016")
	const record = "{\"records\": [{\"test\": \"LA-TER-1\", \"suite\": \"unit\", \"status\": \"pass\"}]}\n"
	p := mustLoad(t, twoModules, "-- docs/evidence/cart/evidence.json --\n"+record)
	if p.Module("later").Live || p.Requirement("LA-TER-1") != nil || len(p.Diagnostics) > 0 {
		t.Errorf("a queued ID counts, or does not resolve: %v", p.Diagnostics)
	}
	checkVerdicts(
		t,
		mustLoad(t, twoModules, "-- docs/evidence/later/evidence.json --\n"+record),
		"CA-1=untested CD-1=untested CAT-1=untested LA-TER-1=verified",
	)
}

func TestRouting(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-018")
	p := mustLoad(t, twoModules)
	for test, want := range map[[2]string]string{
		{"e2e/cart/pay.spec.js", "CD-1"}:      "[cart]",
		{"tests/test-site-depth.R"}:           "[cart-3d]",
		{"tests/site-links.test.js"}:          "[cart]",
		{"tests/unit/cart-3d/cart-a.test.js"}: "[cart-3d]",
		{"e2e/cart.spec.ts"}:                  "[cart]",
		{"cart-3d-axes.test.js"}:              "[cart-3d]",
		{"test-cart-sum.R"}:                   "[cart]",
		{"carton.spec.js", "CD-1 and CA-9"}:   "[cart-3d cart]",
		{"", "CAT-1"}:                         "[cart cart-3d]",
		{"", "LA-TER-1"}:                      "[later]",
		{"tests/smoke.test.js", "starts"}:     "[]",
	} {
		if got := fmt.Sprint(p.Route(&trace.Test{File: test[0], Title: test[1]})); got != want {
			t.Errorf("%q goes to %s, want %s", test, got, want)
		}
	}
}

func TestStoredTestsCountOnce(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-015")
	p := mustLoad(t, twoModules, `
-- docs/evidence/cart/evidence.json --
{"records": [
 {"test": "starts", "suite": "unit", "status": "pass"},
 {"test": "starts", "suite": "unit", "status": "pass"},
 {"test": "CAT-1: a", "suite": "unit", "status": "pass"}]}
-- docs/evidence/cart-3d/evidence.json --
{"generated": "2026-01-01T00:00:00Z", "records": [
 {"title": "starts", "suite": "unit", "passed": true},
 {"title": "CAT-1: a", "suite": "unit", "passed": false},
 {"title": "depth", "suite": "browser", "passed": true, "requirementIds": ["CD-1"]}]}
`)
	checkVerdicts(t, p, "CA-1=untested CD-1=verified CAT-1=failing")
	if got := fmt.Sprint(
		len(p.Tests),
		p.Tests[0].Modules,
		p.Tests[1].Modules,
		p.Sets["cart-3d"].GeneratedAt,
	); got != "5 [cart cart-3d] [cart]2026-01-01T00:00:00Z" {
		t.Errorf("got %s", got)
	}
}

func TestEveryFlawInOneRun(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-022")
	_, err := Load(fixture.FS(twoModules, `
-- matrices/later.md --
| ID | Requirement |
|---|---|
| CA-1 | again |
-- docs/evidence/cart/evidence.json --
{"records": [
 {"test": "a", "suite": "unit", "status": "pass"},
 {"test": "b", "suite": "unit", "status": "ok"}]}
-- docs/evidence/cart-3d/evidence.json --
{"records": [
 {"test": "a", "su
-- docs/evidence/later/evidence.json --
{"module": "later"}
-- docs/waivers.md --
| ID | Reason | Owner | Expires |
|---|---|---|---|
| CA-1 | Late | team | 01/02/2030 |
`), Options{})
	var got []string
	for line := range strings.Lines(fmt.Sprint(err)) {
		place, message, _ := strings.Cut(line, ": error: ")
		if got = append(got, place); !strings.Contains(message, "; ") {
			t.Errorf("no remedy in %q", line)
		}
	}
	want := []string{
		"docs/evidence/cart-3d/evidence.json:2",
		"docs/evidence/cart/evidence.json:3",
		"docs/evidence/later/evidence.json",
		"docs/waivers.md:3",
		"matrices/later.md:3",
	}
	if diff := cmp.Diff(got, want); diff != "" {
		t.Errorf("%v\n(-got +want):\n%s", err, diff)
	}
}

func TestReviews(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-019")
	const stored = `
-- docs/evidence/cart/evidence.json --
{"records": [{"test": "CA-1 CAT-1: reviewed", "suite": "text-review", "status": "pass"}]}
`
	block := func(state string) string {
		return "-- library/text/AB-CD-1.md --\n---\nrequirements: [CA-1]\n" +
			"approval: {state: " + state + ", by: qa, at: 2026-07-25}\n---\nText.\n"
	}
	checkVerdicts(t, mustLoad(t, twoModules, stored), "CA-1=verified CD-1=untested CAT-1=verified")
	p := mustLoad(t, twoModules, stored, block("Approved"))
	checkVerdicts(t, p, "CA-1=verified CD-1=untested CAT-1=untested")
	if review := p.Requirement("CA-1").Traces[0].Test.Review(); review.By != "qa" || review.At != "2026-07-25" ||
		len(p.Diagnostics) > 0 {
		t.Errorf("got %+v with %v", review, p.Diagnostics)
	}
	checkVerdicts(t, mustLoad(t, twoModules, stored, block("ai-reviewed"), `
-- docs/reviews.md --
| Outcome | ID | Reviewer | Date |
|---|---|---|---|
| **approved** | CAT-1, CD-1 | qa | 25 July 2026 |
`), "CA-1=failing CD-1=partial CAT-1=verified")
}

func TestExtractsStandIn(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-023")
	const files = `
-- provedby.yaml --
modules: [{module: app, matrix: app.md}, {module: later, matrix: later.md, status: planned}]
-- docs/evidence/app/evidence.json --
{"records": [{"test": "R-2 R-1", "suite": "unit", "status": "pass"}]}
`
	if _, err := Load(
		fixture.FS(files),
		Options{},
	); err == nil ||
		!strings.Contains(err.Error(), "provedby.yaml:1: error: the matrix app.md") {
		t.Errorf("with neither matrix nor extract: got %v", err)
	}
	checkVerdicts(t, mustLoad(t, files, `
-- docs/requirements/app.json --
{"component": "app", "requirements": {"R-2": "b", "R-1": "a", "R-3": "c"},
 "columns": {"R-2": {"Evidence Type": "browser"}, "R-3": {"Status": "retired"}}}
`), "R-2=partial R-1=verified R-3=retired")
}

func TestSharedProjects(t *testing.T) {
	for _, name := range []string{"safety.viz", "open.csr"} {
		dir := fixture.Shared(t, "projects/"+name)
		p, err := Open(dir, Options{})
		if err != nil {
			t.Fatal(err)
		}
		expected, err := os.ReadFile(filepath.Join(dir, "expected.tsv"))
		if err != nil {
			t.Fatal(err)
		}
		reader := csv.NewReader(strings.NewReader(string(expected)))
		reader.Comma = '\t'
		rows, err := reader.ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		got, want := map[string]string{}, map[string]string{}
		for _, row := range rows[1:] {
			want[row[0]] = row[1] + " with " + row[2]
		}
		for _, r := range p.Requirements {
			got[r.ID] = fmt.Sprint(r.Verdict, " with ", len(r.Traces))
		}
		if diff := cmp.Diff(got, want); diff != "" {
			t.Errorf("%s (-got +want):\n%s", name, diff)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(
		"| ID | Source matrix rows | Test | Reason | Owner | Expires | Reviewer | Date | Outcome |\n|-|-|\n" +
			"| CA-1/2 | CD-1 | a | b | c | 2030-01-01 | d | 2030-01-01 | approved |\n# A\n## B",
	)
	f.Add(`{"records": [{"test": "CA-1", "status": "pass", "screenshots": ["a"]}], "requirements": {"CA-1": "a"}}`)
	f.Add("---\nrequirements: CA-1\n---\n")
	f.Fuzz(func(t *testing.T, content string) {
		for _, name := range []string{
			"docs/cart-coverage.md", "docs/waivers.md", "docs/reviews.md", "library/text/a.md",
			"docs/evidence/cart/evidence.json", "docs/accepted.json",
		} {
			files := fixture.FS(twoModules, "-- "+name+" --")
			files[name].Data = []byte(content)
			p, err := Load(files, Options{})
			if err != nil {
				if !strings.Contains(err.Error(), name) {
					t.Errorf("the error %v does not name %s", err, name)
				}
			} else if doc := p.Modules[0].Coverage; doc != nil {
				doc.Text()
			}
		}
	})
}
