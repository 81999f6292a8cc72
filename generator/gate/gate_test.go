package gate_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/gate"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/signoff"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/gittest"
)

// files are a project's files. The empty text deletes one.
type files map[string]string

const (
	registryFile = "provedby.yaml"
	matrixFile   = "matrices/app.md"
	evidenceFile = "docs/evidence/app/evidence.json"
	acceptedFile = "docs/accepted.json"
	waiversFile  = "docs/waivers.md"
)

// matrix takes rows of the form "ID|text|status".
func matrix(rows ...string) string {
	return "| ID | Requirement | Status |\n|---|---|---|\n| " + strings.Join(rows, " |\n| ") + " |\n"
}

// stored takes tests of the form "status title".
func stored(tests ...string) string {
	var records []string
	for _, test := range tests {
		status, title, _ := strings.Cut(test, " ")
		records = append(records, fmt.Sprintf(`{"test": %q, "suite": "unit", "status": %q}`, title, status))
	}
	return `{"records": [` + strings.Join(records, ",") + `]}`
}

// bare is the shop with an extract in place of its matrix, and more keys in it.
func bare(keys string) files {
	return files{
		matrixFile:                   "",
		"docs/requirements/app.json": `{"requirements": {"R-1": "It adds.", "R-2": "It prints."}` + keys + `}`,
	}
}

func entries(lines ...string) string {
	return `{"version": 1, "requirements": [` + strings.Join(lines, ",") + `]}`
}

func waivers(ids, expires string) string {
	return "| ID | Reason | Owner | Expires |\n|---|---|---|---|\n| " + ids + " | Known | Ada | " + expires + " |\n"
}

func block(body string) string {
	return "---\nrequirements: [R-2]\napproval: {state: approved, by: Ada, at: 2026-01-31}\n---\n" + body
}

// shop has one requirement verified and one gap, beside a module that is queued.
func shop() files {
	return files{
		registryFile:        "modules: [{module: app, matrix: app.md}, {module: later, matrix: later.md, status: planned}]",
		matrixFile:          matrix("R-1|It adds.", "R-2|It prints."),
		"matrices/later.md": matrix("L-1|It flies."),
		evidenceFile:        stored("pass R-1: adds"),
		acceptedFile:        entries(`{"id": "R-1", "text": "It adds."}`),
	}
}

func edit(t *testing.T, dir string, edits files) {
	t.Helper()
	gittest.Write(t, dir, edits)
	for name, text := range edits {
		if text == "" {
			if err := os.Remove(filepath.Join(dir, name)); err != nil {
				t.Fatal(err)
			}
		}
	}
}

var today = time.Date(2027, 3, 31, 23, 59, 0, 0, time.UTC)

func open(t *testing.T, dir string) (*change.Base, *project.Project) {
	t.Helper()
	base, p, err := change.Open(t.Context(), dir, "main", project.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := base.Close(); err != nil {
		t.Fatal(err)
	}
	return base, p
}

// check returns the failures as "rule ID, rule ID".
func check(t *testing.T, p *project.Project, opts gate.Options) string {
	t.Helper()
	result, err := gate.Check(t.Context(), p, opts)
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, f := range result.Failures {
		found = append(found, strings.Join(append([]string{string(f.Rule)}, f.IDs...), " "))
	}
	if result.Passed != (len(found) == 0) {
		t.Errorf("Passed = %v beside the failures %q", result.Passed, found)
	}
	return strings.Join(found, ", ")
}

func accept(t *testing.T, dir string, ids ...string) {
	t.Helper()
	_, p := open(t, dir)
	all, _, err := gate.Accept(p, ids, gate.Signature{By: "Ada", Now: today}, change.Earlier(t.Context(), p))
	if err != nil {
		t.Fatal(err)
	}
	store(t, dir, all)
}

// storeAfterRun does to accepted.json what `evidence` does.
func storeAfterRun(t *testing.T, dir string) {
	t.Helper()
	p, err := project.Open(dir, project.Options{})
	if err != nil {
		t.Fatal(err)
	}
	all, _ := signoff.AcceptedAfterRun(p.Accepted, p.Model)
	store(t, dir, all)
}

func store(t *testing.T, dir string, all trace.Accepted) {
	t.Helper()
	data, err := signoff.EncodeAccepted(all)
	if err != nil {
		t.Fatal(err)
	}
	edit(t, dir, files{acceptedFile: string(data)})
}

// ratchetCase is a change to the shop. base is committed, and head is not.
type ratchetCase struct {
	name       string
	base, head files
	want       string
	// accept are the IDs whose acceptance must turn the gate green.
	accept string
}

func runRatchet(t *testing.T, cases []ratchetCase) {
	t.Helper()
	for _, tt := range cases {
		t.Run(tt.name, func(t *testing.T) {
			dir, base := gittest.New(t), shop()
			maps.Copy(base, tt.base)
			edit(t, dir, base)
			gittest.Commit(t, dir, nil)
			edit(t, dir, tt.head)
			ratchet := func() string {
				base, p := open(t, dir)
				return check(t, p, gate.Options{Now: today, Base: base})
			}
			if got := ratchet(); got != tt.want {
				t.Errorf("the failures are %q, want %q", got, tt.want)
			}
			storeAfterRun(t, dir)
			if got := ratchet(); got != tt.want {
				t.Errorf("after evidence, the failures are %q, want %q", got, tt.want)
			}
			for run := 1; tt.accept != "" && run <= 2; run++ {
				accept(t, dir, strings.Fields(tt.accept)...)
				if got := ratchet(); got != "" {
					t.Errorf("after run %d of accept, the failures are %q, want none", run, got)
				}
			}
		})
	}
}

func TestRatchet(t *testing.T) {
	reworded := matrix("R-1|It subtracts.", "R-2|It prints.")
	blockEntry := `{"version": 1, "blocks": [{"file": "library/text/a.md", "hash": "sha256:00"}]}`
	runRatchet(t, []ratchetCase{
		{"PB-GATE-008: an old gap stands", nil, nil, "", ""},
		{
			"PB-GATE-008: an old gap may be reworded",
			nil,
			files{matrixFile: matrix("R-1|It *adds*.", "R-2|It plots.")},
			"",
			"",
		},
		{"PB-GATE-008: a test is skipped", nil, files{evidenceFile: stored("skip R-1: adds")}, "regressed R-1", ""},
		{"PB-GATE-008: a test turns flaky", nil, files{evidenceFile: stored("flaky R-1: adds")}, "regressed R-1", ""},
		{"PB-GATE-008: the evidence is deleted", nil, files{evidenceFile: ""}, "regressed R-1", ""},
		{
			"PB-GATE-008: a new one is verified",
			nil,
			files{matrixFile: matrix("R-1|It adds.", "R-2|It prints.", "R-3|New."), evidenceFile: stored("pass R-1, R-3")},
			"",
			"",
		},
		{
			"PB-GATE-008: a gap comes out of retirement",
			files{matrixFile: matrix("R-1|It adds.", "R-2|It prints.|retired")},
			shop(),
			"new-gap R-2",
			"",
		},
		{
			"PB-GATE-008: a gap leaves the queue",
			nil,
			files{registryFile: "modules: [{module: app, matrix: app.md}, {module: later, matrix: later.md}]"},
			"new-gap L-1",
			"",
		},
		{
			"PB-GATE-008: the tier that it asks for is gone",
			files{
				matrixFile: "| ID | Requirement | Evidence Type |\n|---|---|---|\n| R-1 | It adds. | hardware |\n",
				evidenceFile: `{"records": [{"test": "R-1", "suite": "unit", "status": "pass"}, ` +
					`{"test": "R-1", "suite": "hardware", "status": "pass"}]}`,
			},
			files{evidenceFile: stored("pass R-1")},
			"regressed R-1",
			"",
		},
		{
			"PB-GATE-008: a regression is waived",
			nil,
			files{evidenceFile: "", waiversFile: waivers("R-1", "2027-03-31")},
			"",
			"",
		},

		{"PB-GATE-009: a verified one is removed", nil, files{matrixFile: matrix("R-2|It prints.")}, "removed R-1", "R-1"},
		{"PB-GATE-009: a gap is removed", nil, files{matrixFile: matrix("R-1|It adds.")}, "removed R-2", "R-2"},
		{
			"PB-GATE-009: a removal cannot be waived",
			nil,
			files{matrixFile: matrix("R-1|It adds.", "R-2|It prints.|obsolete"), waiversFile: waivers("R-2", "2999-01-01")},
			"removed R-2",
			"R-2",
		},
		{
			"PB-GATE-009: it gets another ID",
			nil,
			files{matrixFile: matrix("R-1|It adds.", "R-3|It prints.")},
			"removed R-2, new-gap R-3",
			"",
		},
		{
			"PB-GATE-009: it moves into a code fence",
			nil,
			files{matrixFile: matrix("R-1|It adds.") + "\n```\n" + matrix("R-2|It prints.") + "```\n"},
			"removed R-2",
			"R-2",
		},
		{
			"PB-GATE-009: it moves to a planned module",
			nil,
			files{matrixFile: matrix("R-1|It adds."), "matrices/later.md": matrix("R-2|It prints.")},
			"removed R-2",
			"R-2",
		},
		{
			"PB-GATE-009: its module is planned again",
			nil,
			files{registryFile: "modules: [{module: app, matrix: app.md, status: planned}]", evidenceFile: ""},
			"removed R-1, removed R-2",
			"R-1 R-2",
		},
		{
			"PB-GATE-009: its module is dropped",
			nil,
			files{registryFile: "modules: [{module: other}]"},
			"removed R-1, removed R-2",
			"R-1 R-2",
		},
		{
			"PB-GATE-009: its matrix is dropped",
			nil,
			files{registryFile: "modules: [{module: app}]"},
			"removed R-1, removed R-2",
			"R-1 R-2",
		},
		{
			"PB-GATE-009: nobody signed its leaving",
			nil,
			files{
				matrixFile:   matrix("R-2|It prints."),
				acceptedFile: entries(`{"id": "R-1", "text": "It adds.", "gone": true}`),
			},
			"removed R-1",
			"R-1",
		},
		{
			"PB-GATE-009: a retired one is removed",
			files{matrixFile: matrix("R-1|It adds.", "R-2|It prints.|retired")},
			files{matrixFile: matrix("R-1|It adds.")},
			"",
			"",
		},
		{
			"PB-GATE-022: the matrices move as one is removed",
			nil,
			files{
				registryFile:   "{modules: [{module: app, matrix: app.md}], paths: {matrices: specs}}",
				"specs/app.md": matrix("R-1|It adds."),
			},
			"removed R-2",
			"R-2",
		},
		{
			"PB-GATE-022: another registry takes over", files{registryFile: "", "config.yaml": shop()[registryFile]},
			files{registryFile: "modules: [{module: other}]"}, "removed R-1, removed R-2", "R-1 R-2",
		},

		{
			"PB-GATE-022: an extract with no columns has a retired row",
			bare(""),
			files{matrixFile: matrix("R-1|It adds.", "R-2|It prints.|retired")},
			"",
			"",
		},
		{
			"PB-GATE-022: its verified row is retired",
			bare(""),
			files{matrixFile: matrix("R-1|It adds.|retired", "R-2|It prints.")},
			"removed R-1",
			"R-1",
		},
		{
			"PB-GATE-022: its row is reworded and retired",
			bare(""),
			files{matrixFile: matrix("R-1|It adds.", "R-2|Gone.|retired")},
			"removed R-2",
			"R-2",
		},
		{
			"PB-GATE-022: an extract says that no row was retired",
			bare(`, "columns": {}`),
			files{matrixFile: matrix("R-1|It adds.", "R-2|It prints.|retired")},
			"removed R-2",
			"R-2",
		},
		{
			"PB-GATE-022: an extract with no columns has a partial row",
			bare(""),
			files{
				matrixFile: "| ID | Requirement | Evidence Type |\n|---|---|---|\n" +
					"| R-1 | It adds. | browser |\n| R-2 | It prints. | |\n",
			},
			"",
			"",
		},

		{"PB-GATE-010: it is reworded", nil, files{matrixFile: reworded}, "suspect R-1", "R-1"},
		{"PB-GATE-010: it never had an entry", files{acceptedFile: ""}, files{matrixFile: reworded}, "reworded R-1", "R-1"},
		{"PB-GATE-010: its entry is deleted", nil, files{matrixFile: reworded, acceptedFile: ""}, "reworded R-1", "R-1"},
		{
			"PB-GATE-010: its entry is added again",
			nil,
			files{matrixFile: reworded, acceptedFile: entries(`{"id": "R-1", "text": "It subtracts."}`)},
			"reworded R-1",
			"R-1",
		},
		{
			"PB-GATE-010: it was suspect, and its entry is deleted",
			files{matrixFile: reworded},
			files{acceptedFile: ""},
			"reworded R-1",
			"R-1",
		},
		{
			"PB-GATE-010: it was a gap, and is proved by losing its entry", files{evidenceFile: stored("skip R-1: adds")},
			files{matrixFile: reworded, acceptedFile: "", evidenceFile: stored("pass R-1: adds")}, "reworded R-1", "R-1",
		},
		{"PB-GATE-010: its text is put back", files{matrixFile: reworded}, shop(), "", ""},
		{
			"PB-GATE-010: a story's steps change", files{matrixFile: "### R-1: It adds.\n\nThen it shows 2\n", acceptedFile: ""},
			files{matrixFile: "### R-1: It adds.\n\nThen it shows 3\n"}, "reworded R-1", "R-1",
		},

		{
			"PB-GATE-011: a signed entry is rewritten",
			files{acceptedFile: entries(`{"id": "R-1", "text": "It adds.", "by": "Ada", "was": "It sums."}`)},
			files{
				matrixFile:   reworded,
				acceptedFile: entries(`{"id": "R-1", "text": "It subtracts.", "by": "Ada", "was": "It sums."}`),
			},
			"reworded R-1",
			"R-1",
		},
		{
			"PB-GATE-011: its text was signed, and it is removed",
			files{acceptedFile: entries(`{"id": "R-1", "text": "It adds.", "by": "Ada"}`)},
			files{matrixFile: matrix("R-2|It prints.")},
			"removed R-1",
			"R-1",
		},
		{
			"PB-GATE-011: it leaves a second time",
			files{acceptedFile: entries(`{"id": "R-1", "text": "It adds.", "by": "Ada", "gone": true}`)},
			files{matrixFile: matrix("R-2|It prints.")},
			"removed R-1",
			"R-1",
		},
		{
			"PB-GATE-011: it leaves a third time",
			files{acceptedFile: entries(`{"id": "R-1", "text": "It adds.", "by": "Ada", "was": "It adds.", "gone": true}`)},
			files{matrixFile: matrix("R-2|It prints.")},
			"removed R-1",
			"R-1",
		},
		{
			"PB-GATE-011: it returns with another text",
			files{
				matrixFile:   matrix("R-2|It prints."),
				acceptedFile: entries(`{"id": "R-1", "text": "It adds.", "by": "Ada", "gone": true}`),
			},
			files{matrixFile: reworded},
			"suspect R-1",
			"R-1",
		},

		{
			"PB-GATE-004: a block differs from its entry",
			files{"library/text/a.md": block("Safe."), acceptedFile: blockEntry},
			nil,
			"suspect R-2",
			"R-2",
		},
		{
			"PB-GATE-004: its entry is deleted",
			files{"library/text/a.md": block("Safe."), acceptedFile: blockEntry},
			files{acceptedFile: ""},
			"reworded R-2",
			"R-2",
		},
		{
			"PB-GATE-004: it never had an entry",
			files{"library/text/a.md": block("Safe.")},
			files{"library/text/a.md": block("Unsafe.")},
			"reworded R-2",
			"R-2",
		},
		{
			"PB-GATE-004: it is renamed and changed",
			files{"library/text/a.md": block("Safe.")},
			files{"library/text/a.md": "", "library/text/b.md": block("Unsafe.")},
			"reworded R-2",
			"R-2",
		},
		{
			"PB-GATE-004: it is only renamed",
			files{"library/text/a.md": block("Safe.")},
			files{"library/text/a.md": "", "library/text/b.md": block("Safe.")},
			"",
			"",
		},
		{
			"PB-GATE-004: a second block is approved",
			files{"library/text/a.md": block("Safe.")},
			files{"library/text/b.md": block("Sound.")},
			"",
			"",
		},
	})
}

func TestAcceptingALeavingAcceptsNoNewText(t *testing.T) {
	t.Attr("requirement", "PB-GATE-010")
	dir := gittest.New(t)
	gittest.Commit(t, dir, shop())
	edit(t, dir, files{matrixFile: matrix("R-1|It subtracts.|retired", "R-2|It prints."), acceptedFile: ""})
	accept(t, dir, "R-1")
	edit(t, dir, files{matrixFile: matrix("R-1|It subtracts.", "R-2|It prints.")})
	_, p := open(t, dir)
	if got, want := check(t, p, gate.Options{}), "suspect R-1"; got != want {
		t.Errorf("the failures are %q, want %q", got, want)
	}
}

func TestWaivers(t *testing.T) {
	t.Attr("requirement", "PB-GATE-005")
	ahead := time.FixedZone("east", 14*60*60)
	for _, tt := range []struct {
		name, test string
		now        time.Time
		want       string
	}{
		{"on the last day", "fail R-1", today, ""},
		{"on the last day in UTC", "fail R-1", today.In(ahead), ""},
		{"a minute later", "fail R-1", today.Add(time.Minute), "failing-test R-1, expired-waiver R-1"},
		{"expired and not needed", "pass R-1", today.Add(time.Minute), "expired-waiver R-1"},
		{"beside one that is not waived", "fail R-1 R-2", today, "failing-test R-2"},
		{"beside one that is queued", "fail R-1 L-1", today, "failing-test"},
		{"beside one that is not declared", "fail R-1 AB-CD-001", today, "failing-test"},
		{"with no ID", "fail helps", today, "failing-test"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			dir := t.TempDir()
			edit(t, dir, shop())
			edit(t, dir, files{evidenceFile: stored(tt.test), waiversFile: waivers("R-1", "2027-03-31")})
			p, err := project.Open(dir, project.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if got := check(t, p, gate.Options{Now: tt.now}); got != tt.want {
				t.Errorf("the failures are %q, want %q", got, tt.want)
			}
		})
	}
}

func TestAnnotationsKeepTextInItsPlace(t *testing.T) {
	t.Attr("requirement", "PB-GATE-016")
	result := gate.Result{Failures: []gate.Finding{
		{Subject: "a, b: c", File: "m,1.md", Line: 3, Message: "100%\n::warning::##[error]"},
		{Subject: "R-1", File: "../../elsewhere/app.md", Line: 3, Message: "outside"},
	}}
	want := "::error file=shop/m%2C1.md,line=3,title=a%2C b%3A c::100%25%0A::warning::## [error]\n" +
		"::error title=R-1::outside"
	if got := strings.Join(result.Annotations("shop/"), "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
