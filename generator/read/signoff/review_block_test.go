package signoff

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/provedby/provedby/generator/trace"
)

func readBlock(text string) ([]*trace.Test, trace.Diagnostics) {
	reviews, diags := ReadBlock(
		fstest.MapFS{"b.md": {Data: []byte(text)}},
		"b.md",
		trace.Declare([]string{"R-1"}),
	)
	return Standing(reviews), diags
}

const approval = "approval: {state: ok, by: Ann, at: 2026-01-02}\n"

func TestFrontMatter(t *testing.T) {
	const listed = "---\nrequirements: [R-1, R-2]\n" + approval
	for text, want := range map[string]string{
		listed + "---\nText.":                                            "2 [R-1 R-2] Review of “b.md”: approved",
		listed + "title: Dose\n...":                                      "2 [R-1 R-2] Review of “Dose”: approved",
		"\ufeff" + strings.ReplaceAll(listed+"---\n", "\n", "\r\n"):      "2 [R-1 R-2] Review of “b.md”: approved",
		"---\nx: &s fail\nrequirements: R-1\napproval: {state: *s}\n---": "3 [R-1] Review of “b.md”: fail",

		"Only text.":               "",
		"---\n# a comment\n---":    "",
		"---\n" + approval + "---": "",

		listed:                             "b.md:1: error: the front matter is never closed",
		"---\nrequirements: [R-1\n---":     "b.md:1: error: the front matter cannot be read",
		"---\nrequirements: {R-1: a}\n---": "b.md:1: error: the front matter cannot be read",
		listed + "=======\n>>>>>>> b\n---": "b.md:5: error: line 5 is a git conflict marker",
	} {
		tests, diags := readBlock(text)
		got := diags.Error()
		for _, test := range tests {
			got += fmt.Sprint(test.Line, " ", test.IDs, " ", test.Title)
		}
		if !strings.HasPrefix(got, want) || (got == "") != (want == "") {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestOnlyOtherWordsChangeABlocksHash(t *testing.T) {
	hash := func(more, body string) string {
		tests, diags := readBlock("---\nrequirements: R-1\n" + approval + more + "---\n" + body)
		if len(tests) != 1 {
			t.Fatal(diags)
		}
		return tests[0].Review().Hash
	}
	first := hash("", "Take 10 ml a day.")
	if hash("title: Dose\n", "\nTake  10 ml\r\na day.\n") != first {
		t.Error("a title or the layout changes the hash")
	}
	if hash("", "Take 100 ml a day.") == first {
		t.Error("another dose has the same hash")
	}
}
