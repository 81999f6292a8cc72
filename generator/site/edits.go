package site

import (
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/internal/markdown"
)

// lineEnd stands for the end of a line in a word diff, which knows only words. It is of private use.
const lineEnd = "\uE002"

// edit returns the word diff of two statements as they read: with their lines, and with no
// markup. An edit to the markup alone, or to where a link leads, is shown as it was written.
func (c *cells) edit(before, after string) []trace.Words {
	if !c.plain {
		old, oldLinks := markdown.Lines(before)
		current, links := markdown.Lines(after)
		if !trace.SameText(old, current) && slices.Equal(oldLinks, links) {
			before = old
			after = current
		}
	}
	runs := trace.WordDiff(markLineEnds(before), markLineEnds(after))
	for i := range runs {
		runs[i].Text = strings.ReplaceAll(runs[i].Text, lineEnd, "\n")
	}
	return runs
}

// cellEdit takes the markup off "before → after", unless the two would then read alike.
func cellEdit(written string) string {
	const arrow = " → "
	sides := view.Map(strings.Split(written, arrow), markdown.Words)
	if len(sides) == 2 && sides[0] == sides[1] {
		return written
	}
	return strings.Join(sides, arrow)
}

func markLineEnds(text string) string {
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
	return strings.Join(lines, " "+lineEnd+" ")
}
