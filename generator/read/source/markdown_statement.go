package source

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/provedby/provedby/generator/trace"
)

// findElaborations finds the headings that say more about a requirement: they open
// with its ID, and do not declare it.
func (r *markdownReader) findElaborations() {
	for i := range r.headings {
		h := &r.headings[i]
		if h.entry != nil || h.titlesItem {
			continue
		}
		id, _ := r.elaborated(h)
		if id != "" {
			h.entry = r.find(id)
			r.declaring.add(h.Line)
		}
	}
}

// linkEnd matches what follows the text of a link.
var linkEnd = regexp.MustCompile(`\]\([^()]*\)`)

// elaborated returns the ID of the requirement that a heading opens with, and the rest of it.
func (r *markdownReader) elaborated(h *heading) (id, title string) {
	if h.form != noID && r.isKnown(h.id) {
		return h.id, h.title
	}
	text := h.Text
	if strings.Contains(text, "](") {
		text = linkEnd.ReplaceAllString(text, "")
	}
	return knownOpening(fromFirstWord(text), r.isKnown)
}

// knownOpening splits a text that opens with a known ID. Both parts are empty for any other.
func knownOpening(text string, isKnown func(id string) bool) (id, rest string) {
	words := strings.Fields(text)
	// An ID may hold a space.
	for n := min(2, len(words)); n > 0; n-- {
		opening := strings.Join(words[:n], " ")
		id = leadingID(opening)
		if isKnown(id) {
			_, joined, _ := strings.Cut(opening, ":")
			return id, strings.TrimSpace(joined + " " + strings.Join(words[n:], " "))
		}
	}
	return "", ""
}

// findOwners finds the requirement that each heading's section belongs to: the heading's
// own, or else that of the nearest heading that encloses it.
func (r *markdownReader) findOwners() {
	var enclosing []*heading
	for i := range r.headings {
		h := &r.headings[i]
		for len(enclosing) > 0 {
			last := enclosing[len(enclosing)-1]
			if last.Level < h.Level || (h.entry == nil && isRuledOff(h.Heading, last.Heading)) {
				h.owner = last.entry
				break
			}
			enclosing = enclosing[:len(enclosing)-1]
		}
		if h.declares() && h.owner != nil {
			h.owner.hasSubheadings = true
		}
		if h.entry != nil {
			enclosing = append(enclosing, h)
			h.owner = h.entry
		}
	}
}

// addStatements gives each requirement all under its headings that no label, step or child holds.
func (r *markdownReader) addStatements() {
	for i := 0; i < len(r.headings); {
		h := &r.headings[i]
		next := r.runEnd(i)
		end := sectionEnd(r.doc, next-1)
		switch {
		case h.owner == nil:
		case h.entry == nil:
			h.owner.addStatement(r.lines().text(h.Line, end))
		case h.declares():
			h.entry.addBody(r.lines().text(bodyStart(h.Heading), end))
		default:
			r.addElaboration(i, end)
		}
		i = next
	}
}

// runEnd returns the first heading after i that is a requirement's, or has another owner.
func (r *markdownReader) runEnd(i int) int {
	for next := i + 1; next < len(r.headings); next++ {
		if r.headings[next].entry != nil || r.headings[next].owner != r.headings[i].owner {
			return next
		}
	}
	return len(r.headings)
}

// addBody adds what stands under the entry's own heading. Where that has no title, the
// first paragraph is its text.
func (e *entry) addBody(body string) {
	if e.text == "" {
		first, rest, _ := strings.Cut(body, "\n\n")
		if !isParagraph(first) {
			first = body
			rest = ""
		}
		e.text = withoutStoryLabel(first)
		body = rest
	}
	if e.text == "" && e.isForm(kiroForm) {
		e.text = e.heading.Text
	}
	e.addStatement(strings.TrimLeft(body, "\n"))
}

// isParagraph reports whether a text with no blank line opens with a word, and holds no fence.
func isParagraph(text string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(text, "*_"))
	return unicode.IsLetter(first) && !strings.Contains(text, "```") && !strings.Contains(text, "~~~")
}

// withoutStoryLabel drops the "User Story:" that Kiro puts before each text.
func withoutStoryLabel(text string) string {
	for _, label := range []string{"**User Story:**", "**User Story**:", "User Story:"} {
		if hasPrefixFold(text, label) {
			return strings.TrimSpace(text[len(label):])
		}
	}
	return text
}

// addElaboration adds the labels and the text under heading i, up to the line end, to the
// requirement that it elaborates.
func (r *markdownReader) addElaboration(i, end int) {
	h := &r.headings[i]
	// Its steps stay text: those of a row are its columns Given, When and Then.
	s := r.storyIn(i, end)
	r.lines().take(s.labelLines)
	for _, c := range s.columns() {
		if c.Step() == "" {
			h.entry.addColumn(c.Name, ", ", c.Value)
		}
	}
	_, title := r.elaborated(h)
	if trace.Fold(title) != "" && !trace.SameText(title, h.entry.text) {
		h.entry.addStatement(title)
	}
	h.entry.addStatement(r.lines().text(bodyStart(h.Heading), end))
}
