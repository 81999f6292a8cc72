package source

import (
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// itemReader reads the requirements that are list items or paragraphs, and takes their
// lines out of the statement of the heading above.
type itemReader struct {
	*markdownReader
	// under is the heading above, or nil.
	under *heading
	// open are the items that the next line may belong to, outermost first.
	open []openItem
	// next is the number of the first line that no item was offered.
	next    int
	numbers numbering
}

// openItem is an item whose end is not yet found.
type openItem struct {
	entry *entry
	// margin is the column of its bullet, or of its first word. indent is that of its text.
	margin, indent int
	isListed       bool
	// isOpenEnded says that what follows at its own margin belongs to it too, as
	// after a paragraph, or after a list item that ends in a colon.
	isOpenEnded bool
	// text is the lines of its first paragraph, and rest the others.
	text, rest []string
	// introduces says that its text ends in a colon.
	introduces bool
	story      story
}

// readItems reads the items under each heading. openings has a place for each line of prose, or none.
func (r *markdownReader) readItems(openings []*opening) {
	if openings == nil {
		openings = make([]*opening, len(r.doc.Prose))
	}
	r.findCriteria()
	items := itemReader{markdownReader: r}
	for i := -1; i < len(r.headings); i++ {
		items.under = r.heading(i)
		items.numbers.enter(items.under)
		end := sectionEnd(r.doc, i)
		prose := r.proseFrom(i, end)
		found := openings[r.proseStart(i):]
		for n, line := range prose {
			leadsToItem := n+1 < len(prose) && found[n+1] != nil
			items.offerUpTo(line.Number)
			items.read(line, found[n], leadsToItem)
		}
		items.offerUpTo(end)
		items.closeTo(0)
	}
}

// read takes a line of prose. leadsToItem says that the next one declares a requirement.
func (r *itemReader) read(line table.Line, o *opening, leadsToItem bool) {
	if o == nil {
		o = r.numberedOpening(line)
	}
	if o == nil && len(r.open) == 0 {
		r.numbers.note(line)
		return
	}
	r.next = line.Number + 1
	margin := marginOf(r.lines().lines[line.Number])
	switch {
	case o != nil:
		r.closeBefore(margin, func(item *openItem) bool { return extends(o.id, item.entry.id) })
	case !line.Continues:
		leadsOn := !line.Item && isLeadIn(line.Text) && (leadsToItem || isCriteriaTitle(line.Text))
		r.closeBefore(margin, func(*openItem) bool { return !leadsOn })
	}
	if o != nil && r.openItem(line, o, margin) {
		return
	}
	if len(r.open) == 0 {
		r.numbers.note(line)
		return
	}
	r.addProse(line)
}

// offerUpTo offers the open items the lines that are no prose, up to the line end.
func (r *itemReader) offerUpTo(end int) {
	for ; len(r.open) > 0 && r.next < min(end, len(r.lines().lines)); r.next++ {
		line := r.lines().lines[r.next]
		if strings.Trim(line, "> \t") != "" {
			isRule := isSeparator(line) && !isFenced(r.doc, r.next)
			r.closeBefore(marginOf(line), func(*openItem) bool { return !isRule })
		}
		if len(r.open) > 0 && !r.lines().taken[r.next] {
			r.addLine(r.next)
		}
	}
}

// closeBefore closes the items that a line at a margin is not part of. goesOn says
// whether it may be part of an open-ended one with the same margin.
func (r *itemReader) closeBefore(margin int, goesOn func(*openItem) bool) {
	depth := len(r.open)
	for ; depth > 0; depth-- {
		item := &r.open[depth-1]
		if margin > item.margin {
			item.isOpenEnded = item.isOpenEnded && !item.isListed // its colon led to this line
			break
		}
		if margin == item.margin && item.isOpenEnded && goesOn(item) {
			break
		}
	}
	r.closeTo(depth)
}

// openItem starts the item of a line, and reports whether it is one. A line that repeats
// a heading's ID cites it, unless it is the requirement, and the heading only says more.
func (r *itemReader) openItem(line table.Line, o *opening, margin int) bool {
	above := r.above()
	e := r.byID[o.id]
	switch {
	case e == nil || o.isNumbered:
		e = &entry{id: o.id, line: line.Number, section: r.sectionUnder(r.under), isNumbered: o.isNumbered}
		e.linkTo(above)
		if e.parent != nil && (e.parent.heading == nil || !e.parent.heading.isTitle) {
			e.section = e.parent.section
		}
		r.entries = append(r.entries, e)
		r.takeCriteriaTitle()
	case !e.isForm(looseForm) || (above != nil && (above.heading == nil || !above.heading.isTitle)):
		return false
	}
	r.declaring.add(line.Number)
	r.lines().taken[line.Number] = true
	// The slices of the item that was here before serve this one.
	r.open = slices.Grow(r.open, 1)[:len(r.open)+1]
	item := &r.open[len(r.open)-1]
	*item = openItem{
		entry: e, margin: margin, indent: line.Indent, isListed: line.Item,
		story: story{fields: &r.fields}, text: item.text[:0], rest: item.rest[:0],
	}
	item.story.readLooseParents(o.text)
	item.addText(o.text)
	return true
}

// above returns the requirement that the next line stands under, or nil.
func (r *itemReader) above() *entry {
	switch {
	case len(r.open) > 0:
		return r.open[len(r.open)-1].entry
	case r.under != nil:
		return r.under.owner
	}
	return nil
}

func (item *openItem) addText(line string) {
	item.text = append(item.text, line)
	item.introduces = strings.HasSuffix(strings.TrimRight(line, "*_"), ":")
	item.isOpenEnded = !item.isListed || item.introduces || line == ""
}

// addProse adds a line to the innermost item: to its labels, its text or the rest.
func (r *itemReader) addProse(line table.Line) {
	item := &r.open[len(r.open)-1]
	// After "It shows:", a line such as "Status: deleted" is what it shows.
	isLabel := !item.introduces && item.story.labels.read(&item.story, line)
	switch {
	case isLabel:
		r.lines().taken[line.Number] = true
	case line.Continues && len(item.rest) == 0:
		item.addText(line.Text)
		r.lines().taken[line.Number] = true
	default:
		r.addLine(line.Number)
	}
}

// addLine adds a line to the rest of the innermost item, less that item's indent.
func (r *itemReader) addLine(number int) {
	item := &r.open[len(r.open)-1]
	line := r.lines().lines[number]
	for column := 0; line != "" && column < item.indent; line = line[1:] {
		if line[0] != ' ' && line[0] != '\t' && (line[0] != '>' || column >= item.margin) {
			break
		}
		column = columnAfter(column, line[0])
	}
	item.rest = append(item.rest, line)
	// A blank line also parts the paragraphs around the item.
	r.lines().taken[number] = strings.TrimSpace(line) != ""
}

// closeTo closes the open items but for the outermost depth.
func (r *itemReader) closeTo(depth int) {
	for i := depth; i < len(r.open); i++ {
		item := &r.open[i]
		e := item.entry
		text := joinLines(item.text)
		rest := joinLines(item.rest)
		switch {
		case e.heading != nil && !trace.SameText(text, e.text):
			e.addStatement(text)
		case e.heading == nil:
			e.text = text
		}
		e.addBody(rest)
		for _, c := range item.story.columns() {
			e.addColumn(c.Name, ", ", c.Value)
		}
	}
	r.open = r.open[:depth]
}

// marginOf returns the column at which a line's first word or bullet stands.
func marginOf(line string) (column int) {
	for i := 0; i < len(line) && strings.IndexByte(" \t>", line[i]) >= 0; i++ {
		column = columnAfter(column, line[i])
	}
	return column
}

func columnAfter(column int, c byte) int {
	const tabStop = 4
	if c == '\t' {
		return column + tabStop - column%tabStop
	}
	return column + 1
}
