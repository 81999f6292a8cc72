package source

import (
	"math"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// headingForm is the way in which a heading opens with an ID.
type headingForm uint8

const (
	noID headingForm = iota
	// storyForm is "ID: title", which declares in any file.
	storyForm
	// looseForm has a number or an emoji before its ID, or no colon after it.
	looseForm
	// kiroForm is "Requirement 7".
	kiroForm
)

// heading is a Markdown heading, with what it means for the requirements.
type heading struct {
	*table.Heading
	// above is the heading that it stands under, if any.
	above *heading
	// prose is the place in the document's Prose of the first line after it.
	prose int
	// section is what sectionUnder returns for it, once that is known.
	section []string
	// id and title are its two parts, if it has a form.
	id, title string
	// entry is the requirement that it declares or elaborates. owner is the one whose
	// statement its text is part of: that one, or else the one that it stands under.
	entry, owner *entry
	form         headingForm
	// isTitle marks the title of the whole document.
	isTitle bool
	// overRows says that a matrix's table stands directly under it, or else an
	// OpenFastTrace item, in which case titlesItem is set too.
	overRows, titlesItem bool
	// isText marks front matter, and a paragraph that a rule under it has made a heading.
	isText bool
}

// headingsOf returns a document's headings, each with its place among the others.
func headingsOf(doc *table.Document) []heading {
	headings := make([]heading, len(doc.Headings))
	var last *heading
	var tops []*heading
	prose := 0
	for i := range headings {
		h := &headings[i]
		h.Heading = &doc.Headings[i]
		prose += countBefore(doc.Prose[prose:], h.Line)
		h.prose = prose
		isFrontMatter := i == 0 && h.Underlined != nil && h.Line == 2 && strings.HasPrefix(doc.Source, "---\n")
		h.isText = isFrontMatter || (last != nil && last.Level > 1 && isRuledOff(h.Heading, last.Heading))
		h.above = last
		if h.isText {
			continue
		}
		for h.above != nil && h.above.Level >= h.Level {
			h.above = h.above.above
		}
		last = h
		if h.above == nil && len(tops) < 2 {
			tops = append(tops, h)
		}
	}
	if len(tops) == 1 && tops[0].Level == 1 {
		tops[0].isTitle = true
	}
	for _, t := range doc.Tables {
		if t.Section >= 0 {
			headings[t.Section].overRows = true
		}
	}
	return headings
}

// sectionEnd returns the line of the heading after heading i, which is -1 for the start of the file.
func sectionEnd(doc *table.Document, i int) int {
	if i+1 < len(doc.Headings) {
		return doc.Headings[i+1].Line
	}
	return math.MaxInt
}

// countBefore counts the prose above a line.
func countBefore(prose []table.Line, number int) int {
	n := 0
	for n < len(prose) && prose[n].Number < number {
		n++
	}
	return n
}

// proseFrom returns the prose from heading i up to the line end.
func (r *markdownReader) proseFrom(i, end int) []table.Line {
	prose := r.doc.Prose[r.proseStart(i):]
	return prose[:countBefore(prose, end)]
}

// proseStart returns the place in the document's Prose of the first line after heading i.
func (r *markdownReader) proseStart(i int) int {
	if i < 0 {
		return 0
	}
	return r.headings[i].prose
}

// heading returns heading i, or nil for -1.
func (r *markdownReader) heading(i int) *heading {
	if i < 0 {
		return nil
	}
	return &r.headings[i]
}

// sectionUnder returns the Section of what stands directly under a heading, which may be nil.
func (r *markdownReader) sectionUnder(h *heading) []string {
	switch {
	case h == nil:
		return nil
	case h.isText:
		return r.sectionUnder(h.above)
	case h.section == nil:
		h.section = slices.Concat(r.sectionUnder(h.above), []string{plainHeading(h.Text)})
	}
	return h.section
}

// plainHeading drops a heading's links, tags, emphasis and anchor.
func plainHeading(text string) string {
	text = withoutAnchor(text)
	if strings.Contains(text, "](") {
		text = strings.ReplaceAll(linkEnd.ReplaceAllString(text, ""), "[", "")
	}
	if strings.Contains(text, "</") {
		text = htmlTag.ReplaceAllString(text, "")
	}
	if strings.ContainsAny(text, "*_") {
		text = trace.Wording(text)
	}
	return strings.TrimSpace(strings.ReplaceAll(text, "`", ""))
}

// withoutAnchor drops the {#name} at the end of a heading.
func withoutAnchor(text string) string {
	start := strings.LastIndex(text, "{#")
	if start < 0 || !strings.HasSuffix(text, "}") {
		return text
	}
	return strings.TrimSpace(text[:start])
}

// idAbove returns the ID of the nearest of a heading and those above it that has one.
// The ID of a document's title does not count.
func idAbove(h *heading) string {
	for ; h != nil; h = h.above {
		if h.form != noID && !h.isTitle {
			return h.id
		}
	}
	return ""
}

// isRuledOff reports whether a heading may be the last paragraph under another.
// People end a story with "---", which makes a heading of the text just above it.
func isRuledOff(h, under *table.Heading) bool {
	if h.Underlined == nil || h.Level != 2 || under.Underlined != nil {
		return false
	}
	id, _ := storyTitle(h.Text)
	return id == ""
}

// bodyStart is the first line after a heading's own. Where an underlined heading
// has several lines, only the first is its title.
func bodyStart(h *table.Heading) int {
	if len(h.Underlined) == 1 {
		return h.Line + 2
	}
	return h.Line + 1
}
