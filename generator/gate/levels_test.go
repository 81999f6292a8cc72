package gate_test

import (
	"bytes"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/provedby/provedby/generator/gate"
	"github.com/provedby/provedby/generator/project"
)

const needsFile = "matrices/needs.md"

// linkedRows takes rows of the form "ID|parents|status".
func linkedRows(rows ...string) string {
	text := "| ID | Requirement | Parent | Status |\n|-|-|-|-|\n"
	for _, row := range rows {
		text += "| " + strings.Replace(row+"|", "|", "|It works.|", 1) + "\n"
	}
	return text
}

// levels has the verified need N-1 above, and the need N-2 above the old gap R-3.
func levels(edits files) files {
	all := files{
		registryFile: "modules: [{module: needs, matrix: needs.md}, {module: app, matrix: app.md}]",
		needsFile:    linkedRows("N-1|", "N-2|"),
		matrixFile:   linkedRows("R-1|N-1", "R-2|N-1", "R-3|N-2"),
		evidenceFile: stored("pass R-1: a", "pass R-2: b"),
		acceptedFile: entries(),
	}
	maps.Copy(all, edits)
	return all
}

func waiverOf(id string) string { return waivers(id, "2027-03-31") }

func TestTheRatchetNamesTheDeepestCause(t *testing.T) {
	t.Attr("requirement", "PB-GATE-040")
	onlyFirst := stored("pass R-1: a")
	oldGapLinked := linkedRows("R-1|N-1", "R-2|N-1", "R-3|N-1, N-2")
	partial := levels(files{matrixFile: oldGapLinked, evidenceFile: onlyFirst})
	ownTest := levels(files{evidenceFile: stored("pass R-1/2: a", "pass N-2: own", "pass N-2: more")})
	runRatchet(t, []ratchetCase{
		{"an old gap stands with its parent", levels(nil), nil, "", ""},
		{"a child regresses", levels(nil), files{evidenceFile: onlyFirst}, "regressed R-2", ""},
		{"that child is waived", levels(nil), files{evidenceFile: onlyFirst, waiversFile: waiverOf("R-2")}, "", ""},
		{
			"only its parent is waived", levels(nil),
			files{evidenceFile: onlyFirst, waiversFile: waiverOf("N-1")}, "regressed R-2", "",
		},
		{"an old gap is linked to a verified need", levels(nil), files{matrixFile: oldGapLinked}, "regressed R-3", ""},
		{"that gap is waived", levels(nil), files{matrixFile: oldGapLinked, waiversFile: waiverOf("R-3")}, "", ""},
		{
			"a new need stands on an old gap", levels(nil),
			files{needsFile: linkedRows("N-0|", "N-1|", "N-2|N-0")}, "new-gap R-3", "",
		},
		{"a gap loses its last pass below", partial, files{evidenceFile: stored()}, "regressed R-1", ""},
		{"the child that lost it is waived", partial, files{evidenceFile: stored(), waiversFile: waiverOf("R-1")}, "", ""},
		{
			"a parent loses its own last pass", ownTest,
			files{evidenceFile: stored("pass R-1/2: a")}, "regressed N-2", "",
		},
		{
			"an old gap below hides no skip of its own", ownTest,
			files{evidenceFile: stored("pass R-1/2: a", "pass N-2: own", "skip N-2: more"), waiversFile: waiverOf("R-3")},
			"regressed N-2", "",
		},
	})
}

func TestAParentThatLosesAChildNeedsAcceptance(t *testing.T) {
	t.Attr("requirement", "PB-GATE-041")
	moved := linkedRows("R-1|N-1", "R-2|N-2", "R-3|N-2")
	twoGaps := levels(files{matrixFile: linkedRows("R-1|N-1", "R-2|N-1", "R-3|N-2", "R-4|N-2")})
	signedBefore := `{"version": 2, "requirements": [` +
		`{"id": "N-1", "number": 1, "text": "It works.", "by": "Ada", "date": "2027-03-30", "children": "R-1, R-2"}]}`
	runRatchet(t, []ratchetCase{
		{"a changed link", levels(nil), files{matrixFile: moved}, "lost-child N-1", "N-1"},
		{"no waiver excuses it", levels(nil), files{matrixFile: moved, waiversFile: waiverOf("N-1")}, "lost-child N-1", ""},
		{
			"it was signed with that child", levels(nil),
			files{matrixFile: moved, acceptedFile: signedBefore}, "lost-child N-1", "N-1",
		},
		{"a removal", levels(nil), files{matrixFile: linkedRows("R-1|N-1", "R-3|N-2")}, "removed R-2 N-1", "R-2"},
		{
			"a retirement", levels(nil),
			files{matrixFile: linkedRows("R-1|N-1", "R-2|N-1|retired", "R-3|N-2")}, "removed R-2 N-1", "R-2",
		},
		{
			"a parent with no proof", twoGaps,
			files{matrixFile: linkedRows("R-1|N-1", "R-2|N-1", "R-3|N-2", "R-4|")}, "lost-child N-2", "N-2",
		},
		{"the parent goes too", levels(nil), files{needsFile: linkedRows("N-1|")}, "removed N-2", "N-2"},
	})
}

func TestAParentsTextIsPinnedByAnyPassBelow(t *testing.T) {
	t.Attr("requirement", "PB-GATE-042")
	reworded := strings.Replace(levels(nil)[needsFile], "works", "flies", 1)
	failing := levels(files{evidenceFile: stored("pass R-1: a", "fail R-2: b"), waiversFile: waiverOf("R-2")})
	runRatchet(t, []ratchetCase{{"with no entry", failing, files{needsFile: reworded}, "reworded N-1", "N-1"}})

	dir := t.TempDir()
	edit(t, dir, failing)
	storeAfterRun(t, dir)
	edit(t, dir, files{needsFile: reworded})
	p := load(t, dir)
	if got := check(t, p, gate.Options{Now: today}); got != "suspect N-1" {
		t.Errorf("the failures are %q, want the parent that its waived child hides", got)
	}
	if p.Requirement("N-2").Accepted != nil {
		t.Error("the text of a parent with no proof is pinned")
	}
}

func load(t *testing.T, dir string) *project.Project {
	t.Helper()
	p, err := project.Open(dir, project.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func loadFiles(t *testing.T, all files) *project.Project {
	t.Helper()
	dir := t.TempDir()
	edit(t, dir, all)
	return load(t, dir)
}

func TestDoneAndStrictLookBelow(t *testing.T) {
	t.Attr("requirement", "PB-GATE-040")
	deep := linkedRows("R-1|N-1", "R-2|N-1", "R-3|N-2", "R-4|R-3, N-2")
	for _, tt := range []struct {
		name         string
		edits        files
		done, strict string
	}{
		{"the cause is in another module", nil, "not-done R-3", "not-verified R-3"},
		{"it is waived", files{waiversFile: waiverOf("R-3")}, "", ""},
		{"the need is waived", files{waiversFile: waiverOf("N-2")}, "", "not-verified R-3"},
		{
			"the waiver has expired", files{waiversFile: waivers("R-3", "2027-03-30")},
			"expired-waiver R-3, not-done R-3", "expired-waiver R-3, not-verified R-3",
		},
		{
			"a way leads round the waiver", files{matrixFile: deep, waiversFile: waiverOf("R-3")},
			"not-done R-4", "not-verified R-4",
		},
		{
			"the need is a gap of its own",
			files{evidenceFile: stored("pass R-1/2", "skip N-2"), waiversFile: waiverOf("R-3")},
			"not-done N-2", "not-verified N-2",
		},
	} {
		p := loadFiles(t, levels(tt.edits))
		if got := check(t, p, gate.Options{Now: today, Done: []string{"needs"}}); got != tt.done {
			t.Errorf("%s: --done fails on %q, want %q", tt.name, got, tt.done)
		}
		if got := check(t, p, gate.Options{Now: today, Strict: true}); got != tt.strict {
			t.Errorf("%s: --strict fails on %q, want %q", tt.name, got, tt.strict)
		}
		result, _ := gate.Check(t.Context(), p, gate.Options{Now: today, Done: []string{"needs"}})
		if step := result.Done[0].Steps[0]; step.Done != (tt.done == "") {
			t.Errorf("%s: the checklist says %s", tt.name, step)
		}
	}
}

func TestALatticeFailsOnce(t *testing.T) {
	t.Attr("requirement", "PB-GATE-040")
	rows := []string{"A-0|N-1", "B-0|N-1"}
	for i := 1; i <= 200; i++ {
		rows = append(rows, fmt.Sprintf("A-%d|A-%d, B-%[2]d", i, i-1), fmt.Sprintf("B-%d|A-%d, B-%[2]d", i, i-1))
	}
	p := loadFiles(t, levels(files{
		needsFile: linkedRows("N-1|"), matrixFile: linkedRows(rows...), evidenceFile: stored("pass A-200"),
	}))
	result, err := gate.Check(t.Context(), p, gate.Options{Now: today, Strict: true, Done: []string{"needs"}})
	if err != nil {
		t.Fatal(err)
	}
	var junit bytes.Buffer
	if err := result.WriteJUnit(&junit); err != nil {
		t.Fatal(err)
	}
	annotations := result.Annotations("")
	if len(annotations) != 1 || !strings.Contains(annotations[0], "title=B-200::needs needs it for N-1") {
		t.Errorf("got the annotations %q, want one for the last requirement", annotations)
	}
	if got := strings.Count(junit.String(), "<failure"); got != 1 {
		t.Errorf("the JUnit file has %d failures, want 1", got)
	}
}
