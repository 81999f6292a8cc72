package project

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/internal/fixture"
	"github.com/provedby/provedby/internal/seeded"
)

const threeRows = `
-- provedby.yaml --
modules: [{module: app, matrix: app.md}]
-- matrices/app.md --
| ID | Requirement | Status |
|---|---|---|
| R-1 | a | ~~Retired~~ |
| R-2 | b | |
| R-3 | c | |
`

func TestOnlyAStandingApprovalPasses(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-019")
	checkVerdicts(t, mustLoad(t, threeRows, `-- docs/reviews.md --
| ID | Reviewer | Date | Outcome |
|---|---|---|---|
| R-1 | Ann | 2027-03-31 | ~~approved~~ |
| R-2 | Ann | 2027-03-31 | <del>approved</del> |
| R-3 | Ann | 2027-03-31 | [ ] approved |
`), "R-1=failing R-2=failing R-3=failing")
	checkVerdicts(t, mustLoad(t, threeRows,
		"-- library/text/a.md --\n---\rRequirements: R-1\rApproval: {State: approved, By: Ann, At: 2026-01-01}\r---\rText\n",
		"-- library/text/b.md --\n---\nids: &ids [R-2]\nrequirements: *ids\n---\n",
	), "R-1=verified R-2=failing R-3=untested")
}

func TestRefusals(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-024")
	evidence := func(tests, ranges int) string {
		record := fmt.Sprintf(`{"test": %q, "status": "pass"}`, strings.Repeat("AB-CD-0001..4999 ", ranges))
		return "-- docs/evidence/app/evidence.json --\n{\"records\": [" + strings.Repeat(
			record+",",
			tests-1,
		) + record + "]}\n"
	}
	for want, archive := range map[string]string{
		"front matter cannot be read": threeRows +
			"-- library/text/a.md --\n---\nrequirements:\n  - id: R-1\n---\n",
		"with the ranges before it": threeRows + evidence(1, 5),
		"the ranges of all tests":   threeRows + evidence(51, 4),
		"a second YAML document": "-- provedby.yaml --\nmodules: [{module: a}]\n" +
			"---\nrenderers: [{module: b}]\n",
		"config.json:2: error: the JSON is broken": "-- site/config.json --\n{\n`\n",
	} {
		if _, err := Load(fixture.FS(archive), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.200v, want %q", err, want)
		}
	}
}

func TestTheIndexHidesNoGlob(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-018")
	paths := func(parts ...string) *rapid.Generator[string] {
		return rapid.Map(
			rapid.SliceOfN(rapid.SampledFrom(parts), 1, 3),
			func(s []string) string { return strings.Join(s, "/") },
		)
	}
	seeded.Check(t, func(t *rapid.T) {
		glob := paths("a", "ab", "*", "**", "a*", "*b", "?b", "{a,ab/a}", "a[b]").Draw(t, "glob")
		r := newRouter(&registry.Registry{Modules: []registry.Module{{Name: "m", Tests: []string{glob}}}})
		for _, file := range rapid.SliceOfN(paths("a", "ab", "b"), 20, 20).Draw(t, "files") {
			if doublestar.MatchUnvalidated(glob, file) && r.route(file) == nil {
				t.Fatalf("%s does not route %s", glob, file)
			}
		}
	})
}
