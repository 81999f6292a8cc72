package outline_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/provedby/provedby/internal/outline"
)

func TestTextStaysText(t *testing.T) {
	t.Attr("requirement", "PB-GATE-020")
	pieces := []string{
		"@ada", "#7", "a/b#7", "https://example.org", "www.example.org", "ada@example.org", ":tada:", "<img src=x>",
		"<!--", "&#64;ada", "&amp;",
		"![a](b)", "[a]", "**", "_", "`", "```", "~~", "|", `\`, "$", "\n", "\n\n# ", " ", "a", "1.", "- ", "é",
	}
	live := regexp.MustCompile(`@\w|#\d|://|www\.|:\w+:`)
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		text := "a"
		for range random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		item := outline.Item{Name: text, Text: text, Link: "https://example.org/a b>)"}
		source := outline.Markdown("", []outline.Section{{Title: "T", Items: []outline.Item{item}}}, 0)
		var page bytes.Buffer
		if err := markdown.Convert([]byte(source), &page); err != nil {
			t.Fatal(err)
		}
		doc, err := goquery.NewDocumentFromReader(&page)
		if err != nil {
			t.Fatal(err)
		}
		shown, want := doc.Find("li").Text(), strings.Join(strings.Fields(text), " ")
		got := strings.ReplaceAll(shown, "\u2060", "")
		if got != want+": "+want || live.MatchString(shown) || doc.Find("li *").Length() != 2 {
			t.Fatalf("%q is written as %q, and shown as %q", text, source, shown)
		}
	}
}

func TestALongSectionLeavesRoomForAShortOne(t *testing.T) {
	t.Attr("requirement", "PB-GATE-020")
	sections := []outline.Section{
		{Title: "Tests", Items: slices.Repeat([]outline.Item{{Name: "a test", Text: strings.Repeat("long ", 500)}}, 1000)},
		{Title: "Empty"},
		{Title: "Waivers", Items: []outline.Item{{Name: "R-1"}}},
	}
	for limit := 10; limit < 5000; limit += 37 {
		got := outline.Markdown("Head\n", sections, limit)
		if len(got) > limit || strings.Contains(got, "Empty") {
			t.Fatalf("the limit %d gives %d bytes:\n%s", limit, len(got), got)
		}
		rest := fmt.Sprintf("- and %d more\n", 1000-strings.Count(got, "a test"))
		if limit > 1000 && (!strings.Contains(got, "R-1") || !strings.Contains(got, rest)) {
			t.Fatalf("the limit %d loses the waiver or the count:\n%s", limit, got)
		}
	}
}
