package change_test

import (
	"strings"
	"testing"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/gittest"
)

func TestWhatIsListed(t *testing.T) {
	t.Attr("requirement", "PB-GATE-018")
	type files = map[string]string
	row := func(headers, cells string) files {
		rule := strings.Repeat("|-", 3+strings.Count(headers, "|"))
		table := "|ID|Requirement|" + headers + "|\n" + rule + "|\n|R-1|It adds.|" + cells + "|\n"
		return files{"matrices/app.md": table}
	}
	story := func(body string) files { return files{"matrices/app.md": "### R-1: It adds.\n\n" + body + "\n"} }
	review := func(outcome string) files {
		return files{"docs/reviews.md": "|ID|Reviewer|Date|Outcome|\n|-|-|-|-|\n|R-1|Ada|2026-01-31|" + outcome + "|\n"}
	}
	log := func(entries ...string) files {
		return files{"docs/accepted.json": `{"version": 2, "requirements": [` + strings.Join(entries, ",") + `]}`}
	}
	const (
		narrow = `{"id": "R-1", "text": "It adds.", "by": "Ada"}`
		first  = `{"id": "R-1", "number": 1, "text": "It adds."}`
		signed = `{"id": "R-1", "number": 2, "text": "It adds.", "by": "Ada", "date": "2026-01-31"}`
	)
	for _, tt := range []struct {
		name          string
		before, after files
		// want is a part of the text, or empty for no change at all.
		want string
	}{
		{"any column", row("Safety class", "C"), row("Safety class", "A"), "R-1: Safety class: C → A"},
		{"a column that goes", row("Owner", "Ada"), row("Risk", ""), "R-1: Owner: Ada → (none)"},
		{"a header that stands twice", row("Label|Label", "a|b"), row("Label|Label", "a|c"), "(1)\n  R-1: Label"},
		{"columns change places", row("Owner|Risk", "Ada|low"), row("Risk|owner", "*low*|Ada"), ""},
		{
			"an evidence type under any header",
			row("Verification Method", "unit"), row("Verification Method", "browser"),
			"columns (1)\n  R-1: Evidence Type: unit → browser",
		},
		{"a body", story("Up to 10."), story("Up to 100."), "It adds. Up to [-10.-] {+100.+}\n\n0 of 1"},
		{"a new story", nil, files{"matrices/app.md": "### R-2: Prints\n\nIn ink.\n"}, "R-2: untested. Prints In ink."},
		{
			"a move",
			nil, files{"provedby.yaml": "modules: [{module: cart, matrix: app.md}]"}, "module (1)\n  R-1: app → cart",
		},
		{"a pending review", nil, review("pending"), "added, pending review"},
		{"a first entry", nil, log(first), ""},
		{"an extended entry", log(narrow), log(narrow, `{"id": "R-1", "number": 2, "text": "It *adds*."}`), ""},
		{"a signature", log(first), log(first, signed), "R-1: accepted by Ada on 2026-01-31"},
		{"a deleted entry", log(first, signed), log(first), "R-1: its entry was deleted"},
		{
			"a rewritten entry", log(first, signed), log(first, strings.Replace(signed, "adds", "sums", 1)),
			"R-1: its entry changed, and nobody accepted that",
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			dir := gittest.New(t)
			gittest.Write(t, dir, shop(""))
			gittest.Commit(t, dir, tt.before)
			gittest.Write(t, dir, tt.after)
			c := compare(t, dir, project.Options{})
			if got := c.Text(); !strings.Contains(got, tt.want) || c.Empty() != (tt.want == "") {
				t.Errorf("got\n%s\nwant %q", got, tt.want)
			}
		})
	}
}
