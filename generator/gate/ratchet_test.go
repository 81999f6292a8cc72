package gate_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/provedby/provedby/generator/gate"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/gittest"
)

// logOf is an accepted.json of format 2. It takes entries of R-1 of the form "text/by/gone".
func logOf(entries ...string) string {
	var lines []string
	for i, entry := range entries {
		f := strings.Split(entry+"//", "/")
		line := fmt.Sprintf(`{"id": "R-1", "number": %d, "text": %q, "gone": %v`, i+1, f[0], f[2] != "")
		if f[1] != "" {
			line += fmt.Sprintf(`, "by": %q, "date": "2027-03-31"`, f[1])
		}
		lines = append(lines, line+"}")
	}
	return `{"version": 2, "requirements": [` + strings.Join(lines, ",") + `]}`
}

// withColumn is the shop's matrix with a third column.
func withColumn(header, first, second string) string {
	return fmt.Sprintf("| ID | Requirement | %s |\n|-|-|-|\n| R-1 | It adds. | %s |\n| R-2 | It prints. | %s |\n",
		header, first, second)
}

func withKey(key string) string { return shop()[registryFile] + "\n" + key }

func TestRatchetReadsTheLog(t *testing.T) {
	t.Attr("requirement", "PB-GATE-011")
	signed := files{acceptedFile: logOf("It sums./Bob", "It adds./Ada")}
	saying := func(text string, entries ...string) files {
		return files{matrixFile: matrix("R-1|"+text, "R-2|It prints."), acceptedFile: logOf(entries...)}
	}
	runRatchet(t, []ratchetCase{
		{"a new signature", signed, saying("It parts.", "It sums./Bob", "It adds./Ada", "It parts./Ada"), "", ""},
		{"a search and replace", signed, saying("It parts.", "It sums./Bob", "It parts./Ada"), "reworded R-1", "R-1"},
		{"it also hits the name", signed, saying("It parts.", "It sums./Bob", "It parts./Eve"), "reworded R-1", "R-1"},
		{"an older signature is uncovered", signed, saying("It sums.", "It sums./Bob"), "reworded R-1", "R-1"},
		{"the log is deleted", signed, saying("It parts."), "reworded R-1", "R-1"},
		{
			"nobody signed",
			signed, saying("It parts.", "It sums./Bob", "It adds./Ada", "It parts."), "reworded R-1", "R-1",
		},
		{
			"the new signature is for another text", signed,
			saying("It parts.", "It sums./Bob", "It adds./Ada", "It adds./Bob", "It parts."), "reworded R-1", "R-1",
		},
		{
			"it leaves a second time", files{acceptedFile: logOf("It adds./Ada/gone")},
			files{matrixFile: matrix("R-2|It prints.")}, "removed R-1", "R-1",
		},
		{
			"PB-GATE-009: the registry retires its status", files{matrixFile: withColumn("Status", "", "parked")},
			files{registryFile: withKey("retired: [parked]")}, "removed R-2", "R-2",
		},
	})
}

func TestRatchetOverAnUpgrade(t *testing.T) {
	t.Attr("requirement", "PB-GATE-025")
	story := func(title, body string) string { return "### R-1: " + title + "\n\n" + body + "\n" }
	base := files{matrixFile: story("It adds.", "Up to 10.")}
	signed := func(text, was string) string {
		return entries(fmt.Sprintf(`{"id": "R-1", "text": %q, "by": "Ada", "was": %q}`, text, was))
	}
	extract := func(columns string) files {
		text := `{"requirements": {"R-1": "It adds."}, "columns": {` + columns + `}}`
		return files{matrixFile: "", "docs/requirements/app.json": text}
	}
	pinned := extract("")
	pinned[acceptedFile] = logOf("It adds.")
	runRatchet(t, []ratchetCase{
		{"nothing else changes", base, nil, "", ""},
		{"the body changes", base, files{matrixFile: story("It adds.", "Up to 100.")}, "reworded R-1", "R-1"},
		{"the body goes", base, files{matrixFile: story("It adds.", "")}, "reworded R-1", "R-1"},
		{
			"the branch accepted in format 1",
			files{matrixFile: base[matrixFile], acceptedFile: signed("It adds.", "Old.")},
			files{matrixFile: story("It sums.", "Up to 10."), acceptedFile: signed("It sums.", "It adds.")}, "", "",
		},
		{
			"that signature is not for the body", base,
			files{matrixFile: story("It sums.", "Up to 100."), acceptedFile: signed("It sums.", "It adds.")},
			"reworded R-1", "R-1",
		},
		{"a suspect title is put back", files{matrixFile: story("It sums.", "Up to 10.")}, base, "", ""},
		{"with another body", files{matrixFile: story("It sums.", "Up to 100.")}, base, "reworded R-1", "R-1"},
		{"the base has an extract with no bodies", extract(""), base, "", ""},
		{"its extract has another body", extract(`"R-1": {"Statement": "Up to 1."}`), base, "reworded R-1", "R-1"},
		{
			"it was proved with no body", pinned,
			files{matrixFile: base[matrixFile], acceptedFile: ""}, "reworded R-1", "R-1",
		},
	})
}

func TestAGapKeepsItsLastPass(t *testing.T) {
	t.Attr("requirement", "PB-GATE-028")
	tests := func(tests ...string) files { return files{evidenceFile: stored(append(tests, "pass R-1")...)} }
	partial := tests("pass R-2: a", "skip R-2: b")
	waived := tests()
	waived[waiversFile] = waivers("R-2", "2027-03-31")
	runRatchet(t, []ratchetCase{
		{"its tests are deleted", partial, tests(), "regressed R-2", ""},
		{"its pass is skipped", partial, tests("skip R-2: a", "skip R-2: b"), "regressed R-2", ""},
		{"its pass needs a retry", partial, tests("flaky R-2: a", "skip R-2: b"), "regressed R-2", ""},
		{"its flaky test is deleted", tests("flaky R-2: a"), tests(), "regressed R-2", ""},
		{"another test passes", partial, tests("pass R-2: c", "skip R-2: b"), "", ""},
		{"it had no pass", tests("skip R-2: b"), tests(), "", ""},
		{"it is waived", partial, waived, "", ""},
	})
}

func TestACoverageRowKeepsItsTitle(t *testing.T) {
	t.Attr("requirement", "PB-GATE-029")
	covered := func(title string, rows ...string) files {
		return files{
			evidenceFile: stored("pass R-1: adds", "pass "+title),
			"docs/app-coverage.md": "| Requirement ID | Source matrix rows | Test |\n|-|-|-|\n| R-1 | | adds |\n| " +
				strings.Join(rows, " |\n| ") + " |\n",
		}
	}
	base := covered("prints", "R-1|R-2|prints")
	const lost = "lost-title R-1 R-2"
	waived := covered("other", "R-1|R-2|prints")
	waived[waiversFile] = waivers("R-1, R-2", "2027-03-31")
	runRatchet(t, []ratchetCase{
		{"its test is deleted", base, covered("other", "R-1|R-2|prints"), lost, ""},
		{"it is edited to match nothing", base, covered("prints", "R-1|R-2|plots"), lost, ""},
		{"its title is cleared", base, covered("other", "R-1|R-2|"), lost, ""},
		{"its IDs are edited too", base, covered("other", "R-1|R-2, R-1|plots"), lost, ""},
		{"it moves below a new row", base, covered("other", "R-1|R-2|other", "R-1|R-2|plots"), lost, ""},
		{"it follows a rename", base, covered("plots", "R-1|R-2|plots"), "", ""},
		{"it matched nothing before", covered("other", "R-1|R-2|prints"), covered("other", "R-1|R-2|plots"), "", ""},
		{
			"an old stale row stands beside a rename", covered("prints", "R-1|R-2|prints", "R-1||lost"),
			covered("plots", "R-1|R-2|plots", "R-1||lost"), "", "",
		},
		{"it is waived", base, waived, "", ""},
	})
}

func TestAnEvidenceTypeAsksForNoLess(t *testing.T) {
	t.Attr("requirement", "PB-GATE-030")
	typed := func(first, second string) files { return files{matrixFile: withColumn("Evidence Type", first, second)} }
	tiered := func(header, tier string) files {
		return files{
			matrixFile: withColumn(header, tier, ""),
			evidenceFile: `{"records": [{"test": "R-1", "suite": "unit", "status": "pass"},
				{"test": "R-1", "suite": "` + tier + `", "status": "pass"}]}`,
		}
	}
	waived := typed("", "")
	waived[waiversFile] = waivers("R-2", "2027-03-31")
	signedEarlier := typed("", "")
	signedEarlier[acceptedFile] = `{"version": 2, "requirements": [{"id": "R-1", "number": 1, "text": "It adds."},
		{"id": "R-1", "number": 2, "text": "It adds.", "by": "Ada", "date": "2027-03-31", "demand": "browser"}]}`
	browser := typed("browser", "")
	const loosened = "loosened R-1"
	runRatchet(t, []ratchetCase{
		{"another kind", browser, typed("unit", ""), loosened, "R-1"},
		{"one kind fewer", typed("unit, browser", ""), typed("unit", ""), loosened, "R-1"},
		{"a choice", typed("unit, browser", ""), typed("unit or browser", ""), loosened, "R-1"},
		{"it becomes prose", typed("unit, browser", ""), typed("unit (browser)", ""), loosened, "R-1"},
		{"its header changes", browser, files{matrixFile: withColumn("Notes", "browser", "")}, loosened, "R-1"},
		{
			"its header is a bare Type",
			typed("rig", ""), files{matrixFile: withColumn("Type", "rig", "")}, loosened, "R-1",
		},
		{
			"the registry maps it",
			typed("rig", ""), files{registryFile: withKey("evidenceTypes: {rig: unit}")}, loosened, "R-1",
		},
		{"its tier is lost", tiered("Type", "rig"), files{evidenceFile: stored("pass R-1")}, loosened, "R-1"},
		{"it is untested", typed("", "browser"), typed("", ""), "loosened R-2", "R-2"},
		{"it is waived", typed("", "browser"), waived, "loosened R-2", "R-2"},
		{"it was signed before that", browser, signedEarlier, loosened, "R-1"},
		{"another word for the kind", browser, typed("E2E", ""), "", ""},
		{"one kind more", browser, typed("browser, unit", ""), "", ""},
		{"a tier gets its name", typed("e2e", ""), tiered("Evidence Type", "e2e"), "", ""},
	})
}

func TestAcceptFindsACommittedLoosening(t *testing.T) {
	t.Attr("requirement", "PB-GATE-030")
	dir := gittest.New(t)
	gittest.Write(t, dir, shop())
	gittest.Commit(t, dir, files{matrixFile: withColumn("Evidence Type", "", "browser")})
	gittest.Run(t, dir, "checkout", "-qb", "work")
	gittest.Commit(t, dir, shop())
	accept(t, dir, "R-2")
	base, p := open(t, dir)
	if got := check(t, p, gate.Options{Now: today, Base: base}); got != "" {
		t.Errorf("the failures are %q, want none", got)
	}
}

func TestARepeatedAcceptAddsNothing(t *testing.T) {
	t.Attr("requirement", "PB-GATE-024")
	dir := gittest.New(t)
	gittest.Commit(t, dir, shop())
	edit(t, dir, files{matrixFile: matrix("R-1|It sums.")})
	accept(t, dir, "R-1", "R-2")
	accept(t, dir, "R-1", "R-2")
	_, p := open(t, dir)
	log := p.Requirement("R-1").Log
	if len(log) != 2 || log[1].Date != "2027-03-31" || len(p.Accepted.Logs["R-2"]) != 1 {
		t.Errorf("the logs are %+v, want one signed entry in each", p.Accepted.Logs)
	}
}

func TestReviews(t *testing.T) {
	t.Attr("requirement", "PB-GATE-031")
	// At 10:00 UTC, the next day begins on Kiritimati.
	newDay := time.Date(2027, 3, 31, 10, 0, 0, 0, time.UTC)
	for _, tt := range []struct {
		name, row string
		opts      gate.Options
		want      string
	}{
		{"today in the east", "2027-04-01 | approved", gate.Options{Now: newDay}, ""},
		{"today nowhere", "2027-04-01 | approved", gate.Options{Now: newDay.Add(-time.Minute)}, "future-review R-2"},
		{"pending", "2027-03-01 | pending", gate.Options{Now: newDay}, ""},
		{"pending is a gap", "2027-03-01 | pending", gate.Options{Now: newDay, Strict: true}, "not-verified R-2"},
		{"rejected", "2027-03-01 | rejected", gate.Options{Now: newDay}, "failing-test R-2"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			dir := t.TempDir()
			edit(t, dir, shop())
			const header = "| ID | Reviewer | Date | Outcome |\n|-|-|-|-|\n"
			edit(t, dir, files{"docs/reviews.md": header + "| R-2 | Ada | " + tt.row})
			p, err := project.Open(dir, project.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if got := check(t, p, tt.opts); got != tt.want {
				t.Errorf("the failures are %q, want %q", got, tt.want)
			}
		})
	}
}
