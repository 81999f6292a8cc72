package source

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

var (
	storyHeading = regexp.MustCompile(`^(\S+?)(?:[*_]*\s*:[*_]*|\s[-–—])\s+(.+)$`)
	digits       = regexp.MustCompile(`\d+`)
)

// headingReader reads the requirements that are written as headings, and gives
// each requirement what stands under its headings.
type headingReader struct {
	// The collector's requirements are the rows of the file's tables, and then its stories.
	*collector
	doc *table.Document
	// ids and titles have the two parts of each heading of the form "ID: title".
	ids, titles []string
	// places finds a requirement by its ID.
	places map[string]int
	// own maps a heading to the requirement that it declares or elaborates.
	own map[int]int
	// owners has, for each heading, the requirement whose statement its section is part of, or -1.
	owners []int
	// overTable holds the headings that have a matrix's table in their section.
	overTable map[int]bool
	lines     func() *sourceLines
}

// addHeadings adds a document's stories, and the statements under its headings. It returns
// the place of a requirement for each heading that declares or elaborates one.
func (c *collector) addHeadings(doc *table.Document) (own map[int]int) {
	if len(doc.Headings) == 0 {
		return nil
	}
	rows := len(c.requirements)
	r := &headingReader{
		collector: c, doc: doc,
		places: make(map[string]int, rows), own: map[int]int{}, overTable: map[int]bool{},
		lines: sync.OnceValue(func() *sourceLines { return newSourceLines(doc) }),
	}
	for i := range rows {
		r.places[c.requirements[i].ID] = i
	}
	for _, h := range doc.Headings {
		id, title := storyTitle(h)
		r.ids = append(r.ids, id)
		r.titles = append(r.titles, title)
	}
	for _, t := range doc.Tables {
		r.overTable[t.Section] = true
	}
	r.declareStories()
	r.checkSlips(r.requirements[rows:])
	r.findElaborations()
	r.findOwners()
	r.addStatements()
	stories := slices.DeleteFunc(c.requirements[rows:], func(story trace.Requirement) bool {
		return !c.filter.admitsRequirement(&story)
	})
	c.requirements = c.requirements[:rows+len(stories)]
	return r.own
}

// declareStories reads the headings of the form "ID: title" that repeat no row's ID.
func (r *headingReader) declareStories() {
	rows := len(r.requirements)
	stories := map[int]*story{}
	// groups holds the headings that are written as stories, and only group others.
	groups := map[int]bool{}
	for i, id := range r.ids {
		_, isRow := r.places[id]
		if id == "" || isRow || r.filter.leftOut[id] {
			continue
		}
		end, overStories := r.storyEnd(i)
		s := r.storyIn(i, end)
		stories[i] = s
		// A heading over other stories, or over a table, only names a section. So does
		// a bare number, version or date in a file that has tables.
		isWord := !strings.Contains(id, "-") || !hasLetter(id)
		isSection := overStories || (rows > 0 && ((len(s.parts) == 0 && isWord) || r.overTable[i]))
		if isSection && !s.hasSteps() {
			groups[i] = true
		}
	}
	r.keepGroupsWithText(stories, groups)
	for i, h := range r.doc.Headings {
		s := stories[i]
		if s == nil || groups[i] {
			continue
		}
		r.own[i] = len(r.requirements)
		r.places[r.ids[i]] = len(r.requirements)
		story := trace.Requirement{ID: r.ids[i], Text: r.titles[i], File: r.name, Line: h.Line, Columns: s.columns()}
		r.requirements = append(r.requirements, story)
		r.lines().take(s.stepLines)
		r.lines().take(s.labelLines)
	}
}

// keepGroupsWithText makes a story of a group that has text of its own, and an ID
// of the same family as a requirement of the file: REQ-1 over REQ-1.1.
func (r *headingReader) keepGroupsWithText(stories map[int]*story, groups map[int]bool) {
	if len(groups) == 0 {
		return
	}
	ids := idSet(r.requirements)
	for i := range stories {
		if !groups[i] {
			ids[r.ids[i]] = true
		}
	}
	declared := trace.Declare(slices.Collect(maps.Keys(ids)))
	for i := range groups {
		id := r.ids[i]
		end, _ := r.storyEnd(i)
		if !ids[id] && declared.Opening(id) == id && r.lines().text(bodyStart(r.doc.Headings[i]), end) != "" {
			delete(groups, i)
		}
	}
}

// storyEnd returns the line of the heading that ends the labels and steps of heading i.
// overStories says that this is a story's heading, nested under i.
func (r *headingReader) storyEnd(i int) (line int, overStories bool) {
	level := r.doc.Headings[i].Level
	for n := i + 1; n < len(r.ids); n++ {
		next := r.doc.Headings[n]
		if r.ids[n] != "" || next.Level <= level {
			return next.Line, next.Level > level
		}
	}
	return math.MaxInt, false
}

// storyIn reads the labels and steps from a heading up to the line end.
func (r *headingReader) storyIn(i, end int) *story {
	h := r.doc.Headings[i]
	prose := r.doc.Prose
	from := sort.Search(len(prose), func(n int) bool { return prose[n].Number > h.Line })
	to := sort.Search(len(prose), func(n int) bool { return prose[n].Number >= end })
	var underlined []table.Line
	for _, next := range r.doc.Headings[i+1:] {
		if next.Line > end {
			break
		}
		if isRuledOff(next, h) {
			underlined = append(underlined, next.Underlined...)
		}
	}
	return readStory(prose[from:to], underlined)
}

// isRuledOff reports whether a heading may be the last paragraph under another.
// People end a story with "---", which makes a heading of the text just above it.
func isRuledOff(h, under table.Heading) bool {
	if h.Underlined == nil || h.Level != 2 || under.Underlined != nil {
		return false
	}
	id, _ := storyTitle(h)
	return id == ""
}

// checkSlips reports what opens with an ID like those of the stories, and is no
// story for want of a colon, a title or a space.
func (r *headingReader) checkSlips(stories []trace.Requirement) {
	if len(stories) == 0 {
		return
	}
	patterns := map[string]bool{}
	for _, story := range stories {
		patterns[digits.ReplaceAllString(story.ID, "0")] = true
	}
	check := func(text string, line int) {
		word, _, _ := strings.Cut(text, " ")
		id := leadingID(word)
		_, known := r.places[id]
		if !known && patterns[digits.ReplaceAllString(id, "0")] && hasLetter(id) {
			r.diags.Errorf("bad-story", r.name, line,
				"%s is not read as a story; write its heading as `### %s: title`", id, id)
		}
	}
	headings := r.doc.Headings
	for i, h := range headings {
		isGroup := i+1 < len(headings) && headings[i+1].Level > h.Level
		if r.ids[i] == "" && !isGroup {
			check(h.Text, h.Line)
		}
	}
	for _, line := range r.doc.Prose {
		if strings.HasPrefix(line.Text, "##") {
			check(strings.TrimLeft(line.Text, "#\u00a0"), line.Number)
		}
	}
}

// leadingID drops the markup and the punctuation around the first word of a heading.
func leadingID(word string) string {
	word, _, _ = strings.Cut(word, ":")
	return strings.TrimRight(plainID(strings.TrimRight(word, ".,;")), ".,;")
}

// storyTitle splits a heading of the form "ID: title". Both parts are empty for any other.
func storyTitle(h table.Heading) (id, title string) {
	if !hasDigit(h.Text) {
		return "", ""
	}
	m := storyHeading.FindStringSubmatch(strings.ReplaceAll(h.Text, "\u00a0", " "))
	if m == nil {
		return "", ""
	}
	id = plainID(m[1])
	if !validID(id) || !hasDigit(id) {
		return "", ""
	}
	return id, m[2]
}
