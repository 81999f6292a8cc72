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
	slices.SortFunc(cuts, byStart)
	cuts = append(cuts, d.bareHeadings(cuts)...)
	slices.SortFunc(cuts, byStart)
	introEnd := len(d.Source)
	for i, h := range d.Headings {
		if !d.isTitle(i) {
			introEnd = h.Start
			break
		}
	}
	intro = blank(d.Source, span{0, introEnd}, cuts)
	return intro, lineEnds(intro) + blank(d.Source, span{introEnd, len(d.Source)}, cuts)
}

func byStart(a, b span) int { return a.start - b.start }

func (d *Document) isTitle(heading int) bool { return heading == 0 && d.Headings[0].Level == 1 }

// bareHeadings returns the title, and the headings that stand over nothing but the sorted cuts.
func (d *Document) bareHeadings(cuts []span) (bare []span) {
	for i, h := range d.Headings {
		body := span{h.End, len(d.Source)}
		hasSubheading := false
		if i+1 < len(d.Headings) {
			body.end = d.Headings[i+1].Start
			hasSubheading = d.Headings[i+1].Level > h.Level
		}
		for len(cuts) > 0 && cuts[0].end <= body.start {
			cuts = cuts[1:]
		}
		if d.isTitle(i) || (!hasSubheading && strings.TrimSpace(blank(d.Source, body, cuts)) == "") {
			bare = append(bare, span{h.Start, h.End})
		}
	}
	return bare
}

func lineEnds(text string) string { return strings.Repeat("\n", strings.Count(text, "\n")) }

// blank returns a part of source, in which each of the sorted cuts is reduced to its line ends.
func blank(source string, part span, cuts []span) string {
	var out strings.Builder
	at := part.start
	for _, cut := range cuts {
		if cut.start >= part.end {
			break
		}
		start := max(cut.start, at)
		end := min(cut.end, part.end)
		if start < end {
			out.WriteString(source[at:start])
			out.WriteString(lineEnds(source[start:end]))
			at = end
		}
	}
	out.WriteString(source[at:part.end])
	return out.String()
}
