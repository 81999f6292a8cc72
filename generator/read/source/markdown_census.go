package source

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// census counts the openings of a prose file by family, since one alone may be a word.
type census struct {
	families map[string]*family
	// above has, for each ID under a requirement of another family, that requirement's ID.
	above map[string]string
}

// family is what a file has of the IDs that differ only in their numbers.
type family struct {
	first string
	// isPlural says that it has two IDs or more.
	isPlural bool
	// isLocal says that it starts again under each requirement, as AC-1 does under each story.
	isLocal bool
}

func (c *census) count(o *opening) {
	if o.shape == noShape {
		return
	}
	name := trace.FamilyOf(o.id)
	o.family = c.families[name]
	if o.family == nil {
		o.family = &family{first: o.id}
		c.families[name] = o.family
	}
	o.family.isPlural = o.family.isPlural || o.id != o.family.first
	if o.isUnderOtherFamily() {
		earlier, isRepeat := c.above[o.id]
		o.family.isLocal = o.family.isLocal || (isRepeat && earlier != o.above)
		c.above[o.id] = o.above
	}
}

func (o *opening) isUnderOtherFamily() bool {
	return o.above != "" && !extends(o.id, o.above) && trace.FamilyOf(o.id) != trace.FamilyOf(o.above)
}

// declares reports whether an opening has an ID, once all are counted.
func (o *opening) declares() bool {
	switch {
	case extends(o.id, o.above) && validID(o.id) && (o.shape != noShape || hasDigit(o.id)), o.isLoneCriterion():
		return true
	case o.shape == noShape:
		return false
	case o.isUnderOtherFamily():
		// A code such as E404 is part of what the requirement says.
		isCode := o.shape == weakShape && hasDigit(o.id[1:2])
		if isCode || o.family.isLocal {
			return false
		}
	}
	return o.shape == strongShape || o.family.isPlural
}

// findOpenings gives the headings of a prose file their forms. For each line of its
// prose, it returns the opening that declares a requirement, or nil.
func (r *markdownReader) findOpenings() []*opening {
	c := &census{families: map[string]*family{}, above: map[string]string{}}
	headings := r.countHeadings(c)
	lines := make([]*opening, len(r.doc.Prose))
	for i := -1; i < len(r.headings); i++ {
		r.countLines(c, i, lines[r.proseStart(i):])
	}
	for i := range headings {
		if h := &r.headings[i]; h.form > storyForm && !headings[i].declares() {
			h.form = noID
		}
	}
	for i, o := range lines {
		if o != nil && !o.declares() {
			lines[i] = nil
		}
	}
	dropRepeats(lines)
	r.hasProseIDs = slices.ContainsFunc(lines, func(o *opening) bool { return o != nil && o.shape != noShape }) ||
		slices.ContainsFunc(r.headings, func(h heading) bool { return h.form == looseForm })
	return lines
}

// dropRepeats drops each opening with no colon whose ID a line with one declares, since it only cites that.
func dropRepeats(lines []*opening) {
	declared := sync.OnceValue(func() map[string]bool {
		ids := map[string]bool{}
		for _, o := range lines {
			if o != nil && !o.lacksColon {
				ids[o.id] = true
			}
		}
		return ids
	})
	for i, o := range lines {
		if o != nil && o.lacksColon && declared()[o.id] {
			lines[i] = nil
		}
	}
}

// countHeadings returns the opening of each heading, and gives it the form that it would have.
func (r *markdownReader) countHeadings(c *census) []opening {
	openings := make([]opening, len(r.headings))
	stories := sync.OnceValue(func() map[string]bool {
		ids := map[string]bool{}
		for i := range r.headings {
			if r.headings[i].form == storyForm {
				ids[r.headings[i].id] = true
			}
		}
		return ids
	})
	for i := range r.headings {
		h := &r.headings[i]
		o, form := r.openingOf(i)
		o.above = idAbove(h.above)
		isElaboration := form == looseForm && (o.id == o.above || stories()[o.id])
		if form == noID || isElaboration || (form == looseForm && h.above.isRemovals()) {
			continue
		}
		h.form = form
		h.id = o.id
		h.title = o.text
		c.count(&o)
		openings[i] = o
	}
	return openings
}

// openingOf returns what heading i opens with, and the form that it has.
func (r *markdownReader) openingOf(i int) (opening, headingForm) {
	h := &r.headings[i]
	// "要件1: title" has both forms.
	if o, found := kiroOpening(h.Text); found && (h.form != storyForm || r.listsCriteria(i)) {
		return o, kiroForm
	}
	if h.form == storyForm {
		return opening{id: h.id, text: h.title, shape: strongShape}, storyForm
	}
	if o, found := headingOpening(h.Text); found && o.shape != noShape {
		return o, looseForm
	}
	if o, found := numberOpening(h.Text, ""); found && r.listsCriteria(i) {
		return o, kiroForm
	}
	return opening{}, noID
}

// isRemovals reports whether a heading, which may be nil, lists requirements that were taken out.
func (h *heading) isRemovals() bool {
	return h != nil && h.form == noID && removalsHeading.MatchString(trace.Fold(h.Text))
}

// countLines puts the opening of each line under heading i in found.
func (r *markdownReader) countLines(c *census, i int, found []*opening) {
	h := r.heading(i)
	isCited := sync.OnceValue(func() bool { return h.isRemovals() || (h != nil && r.fields.isCitation(h.Text)) })
	// enclosing are the places of the earlier openings that a line may stand under.
	var enclosing []int
	var citations citationList
	prose := r.proseFrom(i, sectionEnd(r.doc, i))
	for n, line := range prose {
		if citations.holds(line, &r.fields) || line.Code {
			continue
		}
		o, opens := lineOpening(line)
		if !opens || isCited() {
			continue
		}
		for len(enclosing) > 0 && prose[enclosing[len(enclosing)-1]].Indent >= line.Indent {
			enclosing = enclosing[:len(enclosing)-1]
		}
		o.above = idAbove(h)
		if len(enclosing) > 0 {
			o.above = found[enclosing[len(enclosing)-1]].id
		}
		c.count(&o)
		found[n] = &o
		enclosing = append(enclosing, n)
	}
}

// citationList follows a list under a line such as "See also:", whose IDs are only cited.
type citationList struct {
	isOpen bool
	// indent is that of the line above the list.
	indent int
}

// holds reports whether the next line is in such a list.
func (l *citationList) holds(line table.Line, fields *fieldNames) bool {
	if l.isOpen && (line.Indent > l.indent || line.Continues) {
		return true
	}
	l.isOpen = isLeadIn(line.Text) && fields.isCitation(line.Text)
	l.indent = line.Indent
	return false
}

// isLeadIn reports whether a line only introduces what follows: it ends in a colon, or is all bold.
func isLeadIn(text string) bool {
	isBold := strings.HasPrefix(text, "**") && strings.HasSuffix(text, "**") && strings.Count(text, "**") == 2
	return isBold || strings.HasSuffix(strings.TrimRight(text, "*_"), ":")
}

var citationTitle = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\d*(?:seealso|related(?:to|requirements|stories|issues|documents)?|references?|` +
		`dependson|blockedby|blocks|(?:requirements?)?traceability(?:matrix)?|testcoverage|` +
		`changelog|(?:revision|change)history)$`)
})

// isCitation reports whether a heading or a lead-in says that the IDs under it are declared elsewhere.
func (f *fieldNames) isCitation(title string) bool {
	const longest = 50
	return len(title) <= longest && (citationTitle().MatchString(trace.Fold(title)) || roleOf(title, f.named).parents)
}
