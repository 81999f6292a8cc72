package source

import (
	"slices"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/read/table"
)

// numbering follows the numbered lists under a requirement's heading.
type numbering struct {
	// owner is the requirement that the lines stand under, or nil.
	owner *entry
	// criteria is the heading "Acceptance Criteria" that they stand under, or nil.
	criteria *heading
	// afterLeadIn says that a paragraph of those words stands above them, and
	// afterOther that another, such as "Notes:", has come since.
	afterLeadIn, afterOther bool
	// titleLines are the lines of that heading or paragraph, until an item is read.
	titleLines []int
	// written is the number that the last item has in the source.
	written int
}

// enter starts on the lines under a heading, which may be nil.
func (n *numbering) enter(h *heading) {
	if h == nil {
		return
	}
	if h.owner != n.owner || (n.criteria != nil && h.Level <= n.criteria.Level) {
		n.criteria = nil
	}
	n.owner = h.owner
	n.afterLeadIn = false
	if n.criteria == nil {
		n.titleLines = n.titleLines[:0]
	}
	if isCriteriaTitle(h.Text) {
		n.criteria = h
		for number := h.Line; number < bodyStart(h.Heading); number++ {
			n.titleLines = append(n.titleLines, number)
		}
	}
}

// note looks at a line that is part of no item.
func (n *numbering) note(line table.Line) {
	switch {
	case isCriteriaTitle(line.Text):
		n.afterLeadIn = true
		n.afterOther = false
		n.titleLines = append(n.titleLines[:0], line.Number)
	case !line.Item && isLeadIn(line.Text):
		n.afterOther = true
	case line.Numbered && !line.Nested && n.owner != nil:
		n.owner.hasNumbers = true
	}
}

// numberedOpening returns the opening of a numbered item that is a child of its
// heading's requirement, or nil for any other line.
func (r *itemReader) numberedOpening(line table.Line) *opening {
	n := &r.numbers
	if !line.Numbered || n.owner == nil {
		return nil
	}
	if n.afterOther && line.Ordinal == 1 && n.owner.hasChildren {
		n.afterLeadIn = false // another list starts
	}
	inCriteria := n.criteria != nil || n.afterLeadIn
	if line.Nested && (!inCriteria || r.isInOpenItem(line)) {
		return nil
	}
	isCriterion := n.owner.isForm(kiroForm) && (inCriteria || !n.owner.hasCriteria)
	// Over REQ-1.1, the numbers under REQ-1 are taken.
	isChild := r.named.Numbered && !n.owner.hasSubheadings
	if !isCriterion && !isChild {
		return nil
	}
	id := n.owner.id + "." + strconv.Itoa(int(line.Ordinal))
	r.checkNumber(line, id)
	return &opening{id: id, text: line.Text, isNumbered: true}
}

func (r *itemReader) isInOpenItem(line table.Line) bool {
	return len(r.open) > 0 && marginOf(r.lines().lines[line.Number]) > r.open[0].margin
}

// checkNumber warns where the number in the source is another than the one that is
// shown, since a test may name either. A list that repeats one number means to be counted.
func (r *itemReader) checkNumber(line table.Line, id string) {
	mark := strings.TrimRight(r.lines().lines[line.Number][:line.Indent], " \t.)")
	written, _ := strconv.Atoi(mark[len(strings.TrimRight(mark, "0123456789")):]) // a numbered item has digits
	if written != int(line.Ordinal) && written != r.numbers.written {
		r.diags.Warnf("item-number", r.name, line.Number,
			"this item is written as %d, but Markdown shows it as %d, so it is %s; "+
				"number the list without gaps, and check the tests that name it", written, line.Ordinal, id)
	}
	r.numbers.written = written
}

// tellItemsApart adds a letter to the ID of each numbered item that shares it, as where a list
// starts again, or a heading has that number. A test that names the number could mean either.
func (r *markdownReader) tellItemsApart() {
	if !slices.ContainsFunc(r.entries, func(e *entry) bool { return e.isNumbered }) {
		return
	}
	uses := make(map[string]int, len(r.entries))
	for _, e := range r.entries {
		uses[e.id]++
	}
	const letters = "abcdefghijklmnopqrstuvwxyz"
	lettered := map[string]int{}
	for _, e := range r.entries {
		if !e.isNumbered || uses[e.id] == 1 || lettered[e.id] == len(letters) {
			continue
		}
		// A heading keeps the ID. With no children, it could be verified by a test that means the item.
		if h := r.byID[e.id]; h != nil && !h.hasChildren {
			continue
		}
		shared := e.id
		e.id += string(letters[lettered[shared]])
		lettered[shared]++
		r.diags.Warnf("item-number", r.name, e.line, "another requirement would be %s too, so this item is %s; "+
			"name that in its tests, or number the two apart", shared, e.id)
	}
}

// takeCriteriaTitle keeps "Acceptance Criteria" out of a statement whose criteria are its children.
func (r *itemReader) takeCriteriaTitle() {
	r.lines().take(r.numbers.titleLines)
	r.numbers.titleLines = r.numbers.titleLines[:0]
}

// needsNumbered reports whether most of the requirements' headings are over numbered items that are only text.
func (r *markdownReader) needsNumbered() bool {
	headings, numbered := 0, 0
	for _, e := range r.entries {
		if e.heading == nil || e.hasSubheadings {
			continue
		}
		headings++
		if e.hasNumbers && !e.isForm(kiroForm) {
			numbered++
		}
	}
	return numbered > headings/2
}
