package source

import (
	"fmt"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/seeded"
)

// first returns the first requirement of a Markdown matrix, and holds its extract to the same.
func first(
	t interface{ Fatalf(string, ...any) },
	content string,
	more ...string,
) *trace.Requirement {
	named := registry.Reading{Columns: registry.Columns{Statement: more}}
	rows, diags := Read(fstest.MapFS{"m.md": {Data: []byte(content)}}, "m.md", named)
	if diags.Err() != nil {
		t.Fatalf("%q: %v", content, diags)
	}
	copied := NewExtract(&registry.Module{}, rows, path.Clean).Requirements("m.json", named, path.Clean)[0]
	if copied.Columns == nil {
		copied.Columns = rows[0].Columns[:0]
	}
	if diff := cmp.Diff(copied, rows[0], cmpopts.IgnoreUnexported(trace.Requirement{})); diff != "" {
		t.Fatalf("the extract of %q (-got +want):\n%s", content, diff)
	}
	return &rows[0]
}

const (
	dose     = "### R-1: Dose\n"
	doseRow  = "| ID | Text |\n|-|-|\n| R-1 | Dose |\n\n"
	doseThen = "Dose\n\n"
)

func TestWhatStandsUnderAHeading(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-043")
	const blocks = "- a\n  - b\n\n```\nGiven c\n```\n\n#### Limits\n\n> d\n\n<!-- e -->"
	for name, tt := range map[string][2]string{
		"nothing":            {dose + "\n---\n\n<a id=\"r-2\"></a>\n### R-2: b\nc", "Dose"},
		"blocks":             {dose + blocks + "\n\n## Notes\nf", doseThen + blocks},
		"labels":             {dose + "a\n\nPersona: p\n**Goal** g\nSeverity high\n\nb", doseThen + "a\n\nb"},
		"steps":              {dose + "a\nGiven b\nc\n\nd\nThen e", doseThen + "a\n\nd\nGiven b c\nThen e"},
		"no step before":     {dose + "But not twice.", doseThen + "But not twice."},
		"a step over a list": {dose + "Given:\n- a", doseThen + "Given:\n- a"},
		"a wrapped label":    {dose + "It shows the\nstatus code.", doseThen + "It shows the\nstatus code."},
		"an identifier":      {dose + "status_code is 200", doseThen + "status_code is 200"},
		"a wrapped when":     {dose + "It stops\nwhen full.", doseThen + "It stops\nwhen full."},
		"ruled off":          {dose + "It stops.\nStatus: new\n---\n### R-2: b", doseThen + "It stops."},
		"a long underline":   {"R-1: Dose\nin ml\n=====\n", doseThen + "in ml"},
		"a table": {
			dose + "a|b\n:-|--:\n1 \\| 2|3|4",
			doseThen + "| a | b |\n| --- | --- |\n| 1 \\| 2 | 3 \\| 4 |",
		},
		"around a story":  {"## R-1: Dose\na\n### R-1.1: b\nc\n### Notes\nd", doseThen + "a\n\n### Notes\nd"},
		"a row's heading": {doseRow + "### R-1: Dose\na\nGiven b", doseThen + "a\nGiven b"},
		"with no colon":   {doseRow + "## 3.1 [R-1](x.md) in ml\na\n## R-1\nb", doseThen + "in ml\n\na\n\nb"},
		"over its row":    {"## R-1: Dose\na\n\n" + doseRow, doseThen + "a"},
	} {
		if got := first(t, tt[0]).Statement(); got != tt[1] {
			t.Errorf("%s: got %q, want %q", name, got, tt[1])
		}
	}
}

func TestLayoutIsNoChange(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-009")
	before := first(t, dose+"It stops and\nalarms.\n\n> at 10 ml\n\n|a|b|\n|-|-|\n|1|2|\n")
	after := first(t, dose+"\r\nIt  stops\r\nand alarms.\n\n\n> at\n> 10 ml\n\n"+
		"| a  | b |\n|----|:-:|\n| 1  | 2 |\n\n---\n")
	if !trace.SameText(before.Statement(), after.Statement()) {
		t.Errorf("%q is not %q", before.Statement(), after.Statement())
	}
}

func TestNoWordEscapesTheStatement(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-043")
	shapes := rapid.SampledFrom([]string{
		"%s",
		"%s\n",
		"\n%s",
		"- %s",
		"  1. %s",
		"> %s",
		"    %s",
		"\n#### %s",
		"%s\n---",
		"\n```\n%s\n```",
		"<!-- %s -->",
		"\n| %s | b |\n|-|-|",
		"| c | %s |",
		"a | b | %s",
		"<p>%s</p>",
		"Given %s",
		"when %s",
		"**And** %s",
		"But %s",
		"Then\n%s",
		"Status: draft\n%s",
		"Goal:\n%s",
		"Evidence Type:\n- %s",
		"Type: %s",
		"[x]: %s",
	})
	seeded.Check(t, func(t *rapid.T) {
		content := rapid.SampledFrom([]string{dose, doseRow + "| x |\n|-|\n\n" + dose}).
			Draw(t, "head")
		lines := rapid.SliceOfN(shapes, 1, 8).Draw(t, "lines")
		for i, shape := range lines {
			content += fmt.Sprintf(shape, "word"+string(rune('a'+i))) + "\n"
		}
		statement := first(t, content).Statement()
		for i := range lines {
			if word := "word" + string(rune('a'+i)); !strings.Contains(statement, word) {
				t.Fatalf("%s of %q is not in %q", word, content, statement)
			}
		}
	})
}

// oneRow returns a matrix with R-1, and the given headers and cells after its ID.
func oneRow(headers, cells string) string {
	return "| ID | " + headers + " |\n|-|-|\n| R-1 | " + cells + " |\n"
}

func TestStatementColumns(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-044")
	for _, tt := range []struct{ headers, cells, text, want string }{
		{"Statement | Owner", "a | b", "a", "a"},
		{"Statement | Title", "a | b", "b", "b\n\na"},
		{"acceptance criteria | Description | Title", "a | b | c", "b", "c\n\nb\n\nAcceptance Criteria:\na"},
		{"Title | Requirement Text | User story", "a | b | c", "a", "a\n\nRequirement Text:\nb\n\nUser story:\nc"},
		{"Text | Text", "a | b", "a", "a\n\nText 3:\nb"},
		{"Text | Story points | Test description", "a | b | c", "a", "a"},
	} {
		if r := first(
			t,
			oneRow(tt.headers, tt.cells),
		); r.Text != tt.text ||
			r.Statement() != tt.want {
			t.Errorf(
				"%s: got %q of %q, want %q of %q",
				tt.headers,
				r.Text,
				r.Statement(),
				tt.text,
				tt.want,
			)
		}
	}
	limited := oneRow("Text | Safe limit", "a | b")
	if got := first(t, limited, "safe_limit").Statement(); got != "a\n\nSafe limit:\nb" {
		t.Errorf("a named column gives %q", got)
	}
	got := readLines("m.md", limited, registry.Reading{Columns: registry.Columns{Statement: []string{"Safe limits"}}})
	if got[len(got)-1] != "1 error no-column" {
		t.Errorf("a misspelt name gives %q", got)
	}
}

func TestEvidenceTypeColumns(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-045")
	for content, want := range map[string]string{
		oneRow("Text | Evidence Types | Verification method(s)", "a | `unit` | UI"):  "unit\nUI",
		oneRow("Text | Type | Verification Method", "a | UI | unit<br>manual<BR />"): "unit\nmanual",
		oneRow("Text | Type | Evidence Type", "a | UI | "):                           "bare UI",
		dose + "Evidence Type: unit\n- **Verification Methods:** UI":                 "unit\nUI",
		dose + "- Evidence Type:\n  - unit\n  - UI\n- It stops.":                     "unit\nUI",
		dose + "Evidence Type: unit and\nUI\nIt stops.":                              "unit and\nUI",
		dose + "Type: UI": "bare UI",
		oneRow("Text | Evidence Type", "a | unit") + "\n### R-1\nEvidence type: UI": "unit, UI",
	} {
		r := first(t, content)
		got := r.EvidenceType
		if r.BareType {
			got = "bare " + got
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", content, got, want)
		}
	}
}
