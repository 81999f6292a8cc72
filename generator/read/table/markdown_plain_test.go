package table

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/provedby/provedby/internal/seeded"
)

// diffFromGoldmark compares a text as it is read, section by section, with goldmark's reading of the whole.
func diffFromGoldmark(source string) string {
	newReader := func() *reader {
		return &reader{Document: Document{Source: source}, wanted: func(header []string) bool { return header[0] == "ID" }}
	}
	got := newReader()
	want := newReader()
	m, err := newMarkdownReader(want)
	if err != nil || got.readMarkdown() != nil {
		return ""
	}
	m.readBlocks(0, len(source))
	return cmp.Diff(got.Document, want.Document, cmpopts.EquateEmpty()) + cmp.Diff(got.diags, want.diags)
}

func TestPlainSectionsAreReadAsGoldmarkReadsThem(t *testing.T) {
	indents := rapid.SampledFrom([]string{"", "", "", "", " ", "  ", "   ", "    ", "      "})
	contents := rapid.SampledFrom([]string{
		"", "", "", "a", "**a**: b", "- a", "- a", "* a", "-   a", "1. a", "1. a", "2. a", "10) a", "1.5 a", "# a", "## a",
		"---", "===", "-", "| ID | a |", "|-|-|", "```", "<!--", "-->", "<p>", "> a", "- - a", "# a #", "\ta",
	})
	line := rapid.Custom(func(t *rapid.T) string { return indents.Draw(t, "indent") + contents.Draw(t, "content") })
	seeded.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(line, 0, 12).Draw(t, "lines"), "\n")
		if diff := diffFromGoldmark(source); diff != "" {
			t.Fatalf("%q (-got +want):\n%s", source, diff)
		}
	})
}

func FuzzPlainSections(f *testing.F) {
	f.Add("# a\n\n1. b\n   - c\nd\n\n1. e\n\n---\n## f\n```\n# g\n```\n### h\n| ID | a |\n|-|-|\n")
	f.Fuzz(func(t *testing.T, source string) {
		if diff := diffFromGoldmark(strings.NewReplacer("\r", "", "\x00", "").Replace(source)); diff != "" {
			t.Errorf("%q (-got +want):\n%s", source, diff)
		}
	})
}
