package source

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/provedby/provedby/generator/trace"
)

// findStories finds the headings of the form "ID: title".
func (r *markdownReader) findStories() {
	for i := range r.headings {
		h := &r.headings[i]
		h.id, h.title = storyTitle(h.Text)
		if h.id != "" {
			h.form = storyForm
		}
	}
}

// storyTitle splits a heading of the form "ID: title" or "ID - title". Both parts are
// empty for any other. It must not change: accepted texts of format 1 hold these titles.
func storyTitle(text string) (id, title string) {
	const spaces = " \t\f"
	text = strings.ReplaceAll(text, "\u00a0", " ")
	end := strings.IndexAny(text, spaces)
	if end < 0 || !hasDigit(text[:end]) {
		return "", ""
	}
	word, hasColon := strings.CutSuffix(strings.TrimRight(text[:end], "*_"), ":")
	rest := text[end:]
	if !hasColon {
		word = text[:end]
		rest = afterStoryMark(rest)
	}
	title = strings.TrimLeft(rest, spaces)
	if title == "" || title == rest {
		return "", ""
	}
	id = plainID(strings.TrimRight(word, "*_"))
	if !validID(id) || !hasDigit(id) {
		return "", ""
	}
	return id, title
}

// afterStoryMark returns what follows the colon or the dash in a text that starts
// with a space, or "" if it has neither.
func afterStoryMark(text string) string {
	if rest, found := strings.CutPrefix(strings.TrimLeft(text, " \t\f"), ":"); found {
		return strings.TrimLeft(rest, "*_")
	}
	for _, dash := range []string{"-", "–", "—"} {
		if rest, found := strings.CutPrefix(text[1:], dash); found {
			return rest
		}
	}
	return ""
}

// declareHeadings makes an entry for each heading with an ID that is no row's, unless
// it only groups others.
func (r *markdownReader) declareHeadings() {
	var candidates []int
	groups := map[int]bool{}
	for i := range r.headings {
		h := &r.headings[i]
		if h.form == noID || r.filter.leftOut[h.id] {
			continue
		}
		if _, isRow := r.rows()[h.id]; !isRow {
			candidates = append(candidates, i)
			if r.isGroup(i) {
				groups[i] = true
			}
		}
	}
	r.keepParents(candidates, groups)
	for _, i := range candidates {
		if h := &r.headings[i]; !groups[i] {
			h.entry = &entry{id: h.id, text: h.title, line: h.Line, section: r.sectionUnder(h.above), heading: h}
			r.entries = append(r.entries, h.entry)
			r.byID[h.id] = h.entry
			r.declaring.add(h.Line)
		}
	}
}

// isGroup reports whether a heading with an ID only names a section, as one over other
// stories or over a table does. So does a bare number, version or date in a file that
// has rows, and a version or date in prose that has other IDs.
func (r *markdownReader) isGroup(i int) bool {
	h := &r.headings[i]
	end, nested := r.storyEnd(i, h.form == storyForm)
	hasRows := len(r.requirements)+len(r.filter.leftOut) > 0
	isBare := !strings.Contains(h.id, "-") || !hasLetter(h.id)
	isWord := (hasRows && isBare) || (r.hasProseIDs && isDateOrVersion(h.id))
	isOverOthers := nested != nil || (hasRows && h.overRows)
	if h.form == kiroForm || (!isOverOthers && !isWord) {
		return false
	}
	if formerSteps(r.proseFrom(i, end)) != nil {
		return false
	}
	return isOverOthers || len(r.storyIn(i, end).parts) == 0
}

// keepParents makes a requirement of a group whose ID is of the same family as one in
// the file, as REQ-1 over REQ-1.1. It needs text of its own or, in prose, such a child.
func (r *markdownReader) keepParents(candidates []int, groups map[int]bool) {
	if len(groups) == 0 {
		return
	}
	ids := idSet(r.requirements)
	for _, i := range candidates {
		if !groups[i] {
			ids[r.headings[i].id] = true
		}
	}
	declared := trace.Declare(slices.Collect(maps.Keys(ids)))
	for i := range groups {
		h := &r.headings[i]
		if ids[h.id] || declared.Opening(h.id) != h.id {
			continue
		}
		end, nested := r.storyEnd(i, false)
		hasChild := r.isProse && nested != nil && extends(nested.id, h.id)
		if hasChild || r.lines().text(bodyStart(h.Heading), end) != "" {
			delete(groups, i)
		}
	}
}

// linkHeadings makes each requirement of a prose file a child of the one that its heading
// stands under. A story with steps needs proof of its own, and gets no children this way.
func (r *markdownReader) linkHeadings() {
	if !r.isProse {
		return
	}
	for i := range r.headings {
		h := &r.headings[i]
		if !h.declares() || h.above == nil || h.above.owner == nil {
			continue
		}
		parent := h.above.owner
		if parent.heading.isTitle || !hasSteps(parent.columns) {
			h.entry.linkTo(parent)
		}
	}
}

// declares reports whether the heading declares a requirement, and does not only elaborate one.
func (h *heading) declares() bool { return h.entry != nil && h.entry.heading == h }

// storyEnd returns the line of the heading that ends the labels and steps of heading i: the
// next with an ID, or of its level. If that stands under i, it is nested. onlyStories
// passes over the IDs of other forms than "ID: title".
func (r *markdownReader) storyEnd(i int, onlyStories bool) (line int, nested *heading) {
	for n := i + 1; n < len(r.headings); n++ {
		next := &r.headings[n]
		switch {
		case next.Level <= r.headings[i].Level:
			return next.Line, nil
		case next.form == storyForm || (next.form != noID && !onlyStories):
			return next.Line, next
		}
	}
	return math.MaxInt, nil
}

// storyIn reads the labels and steps from heading i up to the line end.
func (r *markdownReader) storyIn(i, end int) *story {
	h := &r.headings[i]
	s := &story{fields: &r.fields}
	s.readLooseParents(h.Text)
	s.read(r.proseFrom(i, end), r.lines().taken, h.form != kiroForm)
	s.readAttributes(r.straysBetween(h.Line, end))
	for n := i + 1; n < len(r.headings) && r.headings[n].Line <= end; n++ {
		next := r.headings[n].Heading
		if next.Line < end {
			s.readParentsSection(next.Text, r.proseFrom(n, sectionEnd(r.doc, n)))
		}
		if isRuledOff(next, h.Heading) {
			// A rule has made these lines a heading. They can be labels, but not steps.
			s.read(next.Underlined, nil, false)
		}
	}
	return s
}

// readStories gives each requirement the labels and steps under the heading that declares it.
func (r *markdownReader) readStories() {
	for i := range r.headings {
		h := &r.headings[i]
		if !h.declares() {
			continue
		}
		end, nested := r.storyEnd(i, false)
		s := r.storyIn(i, end)
		h.entry.columns = append(s.columns(), h.entry.columns...)
		r.lines().take(s.stepLines)
		r.lines().take(s.labelLines)
		if h.form == storyForm && (s.passedOver || nested != nil) {
			formerEnd, _ := r.storyEnd(i, true)
			former := trace.StepsText(formerSteps(r.proseFrom(i, formerEnd)))
			if former != trace.StepsText(h.entry.columns) {
				h.entry.formerSteps = &former
			}
		}
	}
}

var digits = regexp.MustCompile(`\d+`)

// checkSlips reports what opens with an ID like those of the stories, and is no
// story for want of a colon, a title or a space.
func (r *markdownReader) checkSlips() {
	patterns := sync.OnceValue(func() map[string]bool {
		patterns := map[string]bool{}
		for _, e := range r.entries {
			if !e.isRow {
				patterns[digits.ReplaceAllString(e.id, "0")] = true
			}
		}
		return patterns
	})
	check := func(text string, line int) {
		word, _, _ := strings.Cut(text, " ")
		if !hasDigit(word) || !hasLetter(word) {
			return
		}
		id := leadingID(word)
		if patterns()[digits.ReplaceAllString(id, "0")] && hasLetter(id) && !r.isKnown(id) && !r.filter.leftOut[id] {
			r.diags.Errorf("bad-story", r.name, line,
				"%s is not read as a story; write its heading as `### %s: title`", id, id)
		}
	}
	for i := range r.headings {
		h := &r.headings[i]
		isGroup := i+1 < len(r.headings) && r.headings[i+1].Level > h.Level
		if h.form == noID && !isGroup {
			check(h.Text, h.Line)
		}
	}
	for _, line := range r.doc.Prose {
		if strings.HasPrefix(line.Text, "##") {
			check(strings.TrimLeft(line.Text, "#\u00a0"), line.Number)
		}
	}
}

// isKnown reports whether a heading or a row declares an ID.
func (r *markdownReader) isKnown(id string) bool {
	_, isRow := r.rows()[id]
	return isRow || r.byID[id] != nil
}

// leadingID drops the markup and the punctuation around the first word of a heading.
func leadingID(word string) string {
	word, _, _ = strings.Cut(word, ":")
	return strings.TrimRight(plainID(strings.TrimRight(word, ".,;")), ".,;")
}
