package coverage

import (
	"slices"
	"strings"
)

// Text returns the document's own words as Markdown: the introduction, and the
// sections after it. The title, the coverage tables and the headings that stand
// over nothing else are blanked, line for line, so that line numbers still hold.
func (d *Document) Text() (intro, notes string) {
	cuts := []span{d.generated}
	for _, t := range d.Tables {
		cuts = append(cuts, span{t.Start, t.End})
	}
	slices.SortFunc(cuts, func(a, b span) int { return a.start - b.start })
	ahead := cuts // those that do not end before the heading in hand
	isEmpty := func(s span) bool {
		for len(ahead) > 0 && ahead[0].end <= s.start {
			ahead = ahead[1:]
		}
		return strings.TrimSpace(blank(d.Source, s, ahead)) == ""
	}

	split := len(d.Source)
	var headings []span
	for i, h := range d.Headings {
		body, over := span{h.End, len(d.Source)}, false
		if i+1 < len(d.Headings) {
			body.end, over = d.Headings[i+1].Start, d.Headings[i+1].Level > h.Level
		}
		isTitle := i == 0 && h.Level == 1
		if isTitle || (!over && isEmpty(body)) {
			headings = append(headings, span{h.Start, h.End})
		}
		if !isTitle {
			split = min(split, h.Start)
		}
	}
	cuts = append(cuts, headings...)
	slices.SortFunc(cuts, func(a, b span) int { return a.start - b.start })
	intro = blank(d.Source, span{0, split}, cuts)
	return intro, strings.Repeat("\n", strings.Count(intro, "\n")) + blank(d.Source, span{split, len(d.Source)}, cuts)
}

// blank returns a part of source with only the line ends of the sorted cuts.
func blank(source string, part span, cuts []span) string {
	var out strings.Builder
	at := part.start
	for _, cut := range cuts {
		if cut.start >= part.end {
			break
		}
		if start, end := max(cut.start, at), min(cut.end, part.end); start < end {
			out.WriteString(source[at:start])
			out.WriteString(strings.Repeat("\n", strings.Count(source[start:end], "\n")))
			at = end
		}
	}
	out.WriteString(source[at:part.end])
	return out.String()
}
