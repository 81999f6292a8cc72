package coverage

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/seeded"
)

const oneRow = "| ID | Test |\n|-|-|\n| R-1 | adds |\n\n"

func read(text string) (*Document, trace.Diagnostics) {
	return Read(fstest.MapFS{"c.md": {Data: []byte(text)}}, "c.md", "cart")
}

func mustRead(t interface{ Fatal(...any) }, text string) *Document {
	doc, diags := read(text)
	if len(diags) > 0 {
		t.Fatal(diags)
	}
	return doc
}

// tracing returns R-1, which these tests name.
func tracing(tests ...*trace.Test) []*trace.Requirement {
	r := &trace.Requirement{ID: "R-1"}
	for _, test := range tests {
		r.Traces = append(r.Traces, trace.Trace{Test: test, Via: trace.ViaTitle})
	}
	return []*trace.Requirement{r}
}

func TestColumnsAreFoundInAnyOrder(t *testing.T) {
	doc := mustRead(t, "| test FILE | Issues | Tests | Source rows | Req ID |\n|-|-|-|-|-|\n"+
		"| a.js | #7 | adds *one* | `S-1` | **R-1** |\n\n| ID | Owner |\n|-|-|\n| R-2 | Ann |\n")
	want := []trace.CoverageRow{{
		Module: "cart", Tier: trace.TierUnit, File: "c.md", Line: 3,
		IDs: "R-1", Sources: "S-1", Issue: "#7", Test: "adds *one*", TestFile: "a.js",
	}}
	if diff := cmp.Diff(doc.Rows, want); diff != "" {
		t.Errorf("(-got +want):\n%s", diff)
	}
}

func TestHeadingsTellTheTier(t *testing.T) {
	generated := beginGenerated + "\n## Traced unit tests\n\n" + oneRow + endGenerated
	for above, want := range map[string]string{
		"":                                trace.TierUnit,
		"## Playwright evidence":          trace.TierBrowser,
		"## R unit tests":                 trace.TierRUnit,
		"## Unit tests in a browser":      trace.TierBrowser,
		"## Unit (`tests/browser`)":       trace.TierUnit,
		"## Evidence (`tests/testthat`)":  trace.TierRUnit,
		"## Browser\n### Filters":         trace.TierBrowser,
		"## Browser\n### Unit":            trace.TierUnit,
		"## Browser\n## Filters":          trace.TierUnit,
		"# Browser coverage\n## Filters":  trace.TierUnit,
		"## Browser\n" + generated + "\n": trace.TierBrowser,
	} {
		rows := mustRead(t, above+"\n"+oneRow).Rows
		if len(rows) != 1 || rows[0].Tier != want {
			t.Errorf("%q: got %+v, want one row of the tier %s", above, rows, want)
		}
	}
}

func TestALostMarkerIsAnError(t *testing.T) {
	for _, markers := range []string{beginGenerated, endGenerated, endGenerated + beginGenerated} {
		doc, diags := read(oneRow + markers)
		if doc != nil ||
			!strings.HasPrefix(
				diags.Error(),
				"c.md:5: error: the generated tables have lost a marker",
			) {
			t.Errorf("%s: got %v", markers, diags)
		}
	}
}

func TestGeneratedTables(t *testing.T) {
	tied := &trace.Test{Tier: "unit", Title: "a|b my_name _c_ (#7)"}
	requirements := tracing(
		&trace.Test{Tier: "browser", Title: "shows", Details: trace.Details{Project: "chromium"}.OrNil()},
		&trace.Test{Tier: "browser", Title: "shows", Details: trace.Details{Project: "firefox"}.OrNil()},
		&trace.Test{Tier: "unit", Title: "did not load", Outside: true},
		tied,
	)
	byRow := &trace.Requirement{
		ID:     "R-2",
		Traces: []trace.Trace{{Test: tied, Via: trace.ViaCoverage}},
	}
	want := "\n## Traced browser tests\n\n" + generatedHeader + "| R-1 |  |  | shows |\n" +
		"\n## Traced unit tests\n\n" + generatedHeader + `| R-1 | R-2 | #7 | a\|b my_name \_c\_ (#7) |` + "\n"
	if diff := cmp.Diff(Tables(append(requirements, byRow)), want); diff != "" {
		t.Errorf("(-got +want):\n%s", diff)
	}
}

func TestOnlyOtherTablesAreStale(t *testing.T) {
	tables := Tables(tracing(&trace.Test{Tier: "unit", Title: "adds"}))
	var none *Document
	if _, stale := none.With("Cart", ""); stale {
		t.Error("a module with no traces needs a document")
	}
	text, stale := none.With("Cart", tables)
	if !stale || !strings.HasPrefix(text, "# Cart requirement coverage\n") {
		t.Errorf("a new document is %q, stale: %v", text, stale)
	}
	formatted := mustRead(t, strings.ReplaceAll(text, "| --- ", "|   ------ ")+"After.\n")
	if _, stale := formatted.With("Cart", tables); stale {
		t.Error("a formatter's padding makes the tables stale")
	}
	next, stale := formatted.With("Cart", strings.ReplaceAll(tables, "adds", "sums"))
	if want := strings.ReplaceAll(text, "adds", "sums") + "After.\n"; !stale || next != want {
		t.Errorf("got %q, stale: %v, want %q", next, stale, want)
	}
}

// No title can end the generated part, or become a hand-written row that would make a trace.
func TestGeneratedTablesMakeNoRows(t *testing.T) {
	t.Attr("requirement", "PB-EVID-018")
	pieces := rapid.SampledFrom(
		[]string{"a", "|", "\\", "`", "\n", "\r", "## b", endGenerated, beginGenerated, oneRow},
	)
	seeded.Check(t, func(t *rapid.T) {
		title := strings.Join(rapid.SliceOfN(pieces, 1, 6).Draw(t, "title"), "")
		tables := Tables(tracing(&trace.Test{Tier: "unit", Title: title}))
		text, _ := mustRead(t, oneRow).With("Cart", tables)
		doc := mustRead(t, text)
		again, stale := doc.With("Cart", tables)
		if len(doc.Rows) != 1 || stale || again != text {
			t.Fatalf("%q has %d rows, and is written again as %q", text, len(doc.Rows), again)
		}
	})
}

func TestTextKeepsItsLineNumbers(t *testing.T) {
	numbered := func(text string) (lines []string) {
		for i, line := range strings.Split(text, "\n") {
			if line != "" {
				lines = append(lines, fmt.Sprint(i+1, " ", line))
			}
		}
		return lines
	}
	doc := mustRead(
		t,
		"# Title\nIntro.\n## Bare\n"+oneRow+"## Outer\n### Noted\n"+oneRow+"A note.\n",
	)
	text, _ := doc.With("Cart", Tables(tracing(&trace.Test{Tier: "unit", Title: "adds"})))
	intro, notes := mustRead(t, text).Text()
	got := [][]string{numbered(intro), numbered(notes)}
	want := [][]string{{"2 Intro."}, {"8 ## Outer", "9 ### Noted", "14 A note."}}
	if diff := cmp.Diff(got, want); diff != "" {
		t.Errorf("(-got +want):\n%s", diff)
	}
}
