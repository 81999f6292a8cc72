package source

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// findElaborations finds the headings that say more about a requirement: they open
// with its ID, and do not declare it.
func (r *headingReader) findElaborations() {
	for i := range r.doc.Headings {
		if _, isStory := r.own[i]; isStory {
			continue
		}
		id, _ := r.elaborated(i)
		if id != "" {
			r.own[i] = r.places[id]
		}
	}
}

// linkEnd matches what follows the text of a link.
var linkEnd = regexp.MustCompile(`\]\([^()]*\)`)

// elaborated returns the ID of the requirement that a heading opens with, and the rest of it.
func (r *headingReader) elaborated(i int) (id, title string) {
	if _, known := r.places[r.ids[i]]; known {
		return r.ids[i], r.titles[i]
	}
	text := fromFirstWord(linkEnd.ReplaceAllString(r.doc.Headings[i].Text, ""))
	return knownOpening(text, func(id string) bool {
		_, known := r.places[id]
		return known
	})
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
func (r *headingReader) findOwners() {
	r.owners = make([]int, len(r.doc.Headings))
	var enclosing []int
	for i, h := range r.doc.Headings {
		place, isOwn := r.own[i]
		for len(enclosing) > 0 {
			last := r.doc.Headings[enclosing[len(enclosing)-1]]
			if last.Level < h.Level || (!isOwn && isRuledOff(h, last)) {
				break
			}
			enclosing = enclosing[:len(enclosing)-1]
		}
		switch {
		case isOwn:
			enclosing = append(enclosing, i)
			r.owners[i] = place
		case len(enclosing) > 0:
			r.owners[i] = r.own[enclosing[len(enclosing)-1]]
		default:
			r.owners[i] = -1
		}
	}
}

// addStatements puts all that no label or step holds in the column Statement.
func (r *headingReader) addStatements() {
	sections := map[int][]string{}
	for i := 0; i < len(r.doc.Headings); {
		next := r.runEnd(i)
		if owner := r.owners[i]; owner >= 0 {
			sections[owner] = append(sections[owner], r.sectionText(i, next)...)
		}
		i = next
	}
	for owner, texts := range sections {
		texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
		addToColumn(&r.requirements[owner], statementColumn, "\n\n", strings.Join(texts, "\n\n"))
	}
}

// runEnd returns the first heading after i that is a requirement's, or has another owner.
func (r *headingReader) runEnd(i int) int {
	for next := i + 1; next < len(r.owners); next++ {
		if _, isOwn := r.own[next]; isOwn || r.owners[next] != r.owners[i] {
			return next
		}
	}
	return len(r.owners)
}

// sectionText returns the parts of a statement from heading i up to heading next.
// Where heading i elaborates a requirement, it also adds its labels to that one's columns.
func (r *headingReader) sectionText(i, next int) []string {
	h := r.doc.Headings[i]
	end := math.MaxInt
	if next < len(r.doc.Headings) {
		end = r.doc.Headings[next].Line
	}
	requirement := &r.requirements[r.owners[i]]
	if _, isOwn := r.own[i]; !isOwn {
		return []string{r.lines().text(h.Line, end)}
	}
	if requirement.Line == h.Line {
		return []string{r.lines().text(bodyStart(h), end)}
	}
	// Its steps stay text: those of a row are its columns Given, When and Then.
	s := r.storyIn(i, end)
	r.lines().take(s.labelLines)
	for _, c := range s.columns() {
		if c.Step() == "" {
			addToColumn(requirement, c.Name, ", ", c.Value)
		}
	}
	_, title := r.elaborated(i)
	if trace.Fold(title) == "" || trace.SameText(title, requirement.Text) {
		title = ""
	}
	return []string{title, r.lines().text(bodyStart(h), end)}
}

// bodyStart is the first line after a heading's own. Where an underlined heading
// has several lines, only the first is its title.
func bodyStart(h table.Heading) int {
	if len(h.Underlined) == 1 {
		return h.Line + 2
	}
	return h.Line + 1
}

// addToColumn adds a value to a requirement's column. joint parts it from an earlier value.
func addToColumn(r *trace.Requirement, name, joint, value string) {
	i := slices.IndexFunc(r.Columns, func(c trace.Column) bool { return strings.EqualFold(c.Name, name) })
	switch {
	case value == "":
	case i < 0:
		r.Columns = append(r.Columns, trace.Column{Name: name, Value: value})
	case !trace.SameText(r.Columns[i].Value, value):
		r.Columns[i].Value += joint + value
	}
}
