package source

import (
	"slices"
	"sort"
	"strings"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/table"
)

// isOpenFastTrace reports whether a line of a document declares or forwards an item of OpenFastTrace.
func isOpenFastTrace(doc *table.Document) bool {
	if !strings.Contains(doc.Source, "~") {
		return false
	}
	declares := func(line table.Line) bool {
		_, _, opens := cutItemID(line.Text)
		return (opens && line.Indent == 0) || forwardIn(line.Text) != nil
	}
	return slices.ContainsFunc(doc.Prose, declares) ||
		slices.ContainsFunc(doc.Headings, func(h table.Heading) bool { return slices.ContainsFunc(h.Underlined, declares) })
}

// keepOpenFastTraceText undoes two readings that would take text from the items: a rule
// under a keyword makes no heading, and a table whose keys are words is no matrix.
func keepOpenFastTraceText(doc *table.Document, named registry.Reading) {
	doc.Headings = slices.DeleteFunc(doc.Headings, func(h table.Heading) bool {
		return slices.ContainsFunc(h.Underlined, func(line table.Line) bool {
			_, _, opens := cutItemID(line.Text)
			field, _ := cutKeyword(line.Text)
			return opens || field != oftID
		})
	})
	doc.Tables = slices.DeleteFunc(doc.Tables, func(t *table.Table) bool {
		id, _ := columnsOf(t.Header, named)
		return !slices.ContainsFunc(t.Rows, func(row table.Row) bool { return shapeOf(plainID(row.Cells[id])) != noShape })
	})
	for _, t := range doc.Tables {
		t.Section = sort.Search(len(doc.Headings), func(i int) bool { return doc.Headings[i].Line > t.Line }) - 1
	}
}

// oftField is a part of an item, and its place in oftColumns.
type oftField int

const (
	oftID oftField = iota
	oftTitle
	oftDescription
	oftRevision
	oftStatus
	oftCovers
	oftNeeds
	oftDepends
	oftTags
	oftRationale
	oftComment
	oftFields
)

var oftColumns = []string{
	"ID", "Text", statementColumn, "Revision", "Status", parentsColumn, "Needs", "Depends", "Tags", "Rationale", "Comment",
}

func (f oftField) isList() bool { return f >= oftCovers && f <= oftTags }

// oftReader reads the items line by line, as OpenFastTrace does.
type oftReader struct {
	*markdownReader
	// under is the last heading, and isTitled says that only blank lines have followed it.
	under    *heading
	isTitled bool
	// isOff is set between oft:off and oft:on.
	isOff bool
	// line is that of the open item, or 0. field is the part that its next line adds to.
	line    int
	field   oftField
	parts   [oftFields][]string
	section []string
}

// addOpenFastTrace adds the items of the document.
func (r *markdownReader) addOpenFastTrace() {
	oft := oftReader{markdownReader: r}
	lines := r.lines().lines
	r.requirements = slices.Grow(r.requirements, countItems(r.doc))
	next := 0
	for number := 1; number < len(lines); number++ {
		if next < len(r.headings) && r.headings[next].Line == number {
			h := &r.headings[next]
			next++
			number += len(h.Underlined)
			oft.readHeading(h)
		} else {
			oft.read(lines[number], number)
		}
	}
	oft.close()
}

// countItems estimates the number of items.
func countItems(doc *table.Document) (n int) {
	for _, line := range doc.Prose {
		if line.Indent == 0 && strings.Count(line.Text, "~") == 2 {
			n++
		}
	}
	return n
}

func (r *oftReader) readHeading(h *heading) {
	if r.isOff {
		return
	}
	r.close()
	r.under = h
	r.isTitled = true
}

func (r *oftReader) read(line string, number int) {
	if isFenced(r.doc, number) {
		if !r.isOff {
			r.addText(line)
		}
		return
	}
	if r.switches(line) {
		return
	}
	if strings.TrimSpace(line) == "" {
		if !r.field.isList() {
			r.addText("")
		}
		return
	}
	if !r.readItemID(line, number) && !r.readForward(line, number) && r.line > 0 {
		r.readPart(line, number)
	}
	r.isTitled = r.isTitled && isSeparator(line) // an anchor may stand under a title
}

// switches follows oft:off and oft:on, and reports whether the line is to be passed over.
func (r *oftReader) switches(line string) bool {
	if r.isOff {
		r.isOff = !hasSwitch(line, "oft:on")
		return true
	}
	r.isOff = hasSwitch(line, "oft:off")
	return r.isOff
}

// readItemID opens an item, if the line opens with an ID.
func (r *oftReader) readItemID(line string, number int) bool {
	id, rest, opens := cutItemID(line)
	if !opens {
		if !r.field.isList() && isBrokenItemID(line) {
			r.diags.Warnf("unread-requirement", r.name, number, "%.120s is not read as an item; "+
				"write it at the start of its line, as `kind~name~1`", strings.TrimSpace(line))
		}
		return false
	}
	r.open(id, number)
	if r.isTitled {
		r.under.titlesItem = true
		r.under.overRows = true
		r.declaring.add(r.under.Line)
		r.parts[oftTitle] = append(r.parts[oftTitle], withoutAnchor(r.under.Text))
		r.section = r.sectionUnder(r.under.above)
	}
	r.addText(strings.TrimSpace(rest))
	return true
}

// readForward adds the item that a line such as "arch --> dsn : req~name~1" stands for.
func (r *oftReader) readForward(line string, number int) bool {
	f := forwardIn(line)
	inText := r.line > 0 && !r.field.isList()
	if f == nil || (inText && (r.field != oftDescription || !f.isAlone)) {
		return false
	}
	r.open(itemID{kind: f.skipped, name: f.original.name, revision: f.original.revision}, number)
	r.parts[oftTitle] = append(r.parts[oftTitle], "Forwards `"+f.original.String()+"` to "+f.targets+".")
	r.parts[oftCovers] = append(r.parts[oftCovers], f.original.String())
	r.parts[oftNeeds] = append(r.parts[oftNeeds], f.targets)
	r.close()
	return true
}

func (r *oftReader) open(id itemID, number int) {
	r.close()
	r.line = number
	r.field = oftDescription
	r.section = r.sectionUnder(r.under)
	r.parts[oftID] = append(r.parts[oftID], id.kind+"~"+id.name)
	r.parts[oftRevision] = append(r.parts[oftRevision], id.revision)
	r.declaring.add(number)
}

// readPart adds a line that is not blank to the open item.
func (r *oftReader) readPart(line string, number int) {
	field, value := cutKeyword(line)
	isLateStatus := field == oftStatus && !isItemStatus(value) && joinLines(r.parts[oftDescription]) != ""
	entry, isBullet := cutBullet(line)
	switch {
	case field != oftID && !isLateStatus:
		r.field = field
		if value != "" {
			r.parts[field] = append(r.parts[field], value)
			r.field = oftDescription
		}
	case r.field.isList() && isBullet:
		r.addListed(listEntry(r.field, entry), number)
	case r.field.isList() && line[0] == ' ':
		r.parts[oftDescription] = append(r.parts[oftDescription], line) // a bullet is wrapped
	default:
		r.addText(line)
	}
}

// addListed adds an entry to the open list. OpenFastTrace passes over a link
// with no revision, which could never tell that its parent has changed.
func (r *oftReader) addListed(entry string, number int) {
	r.declaring.add(number)
	if r.field == oftCovers && strings.Count(entry, "~") == 1 {
		r.diags.Warnf("no-revision", r.name, number,
			"%.120s has no revision, so it is no parent; write it as `kind~name~1`", entry)
		return
	}
	r.parts[r.field] = append(r.parts[r.field], entry)
}

// addText adds a line to the description, the rationale or the comment. It ends a list.
func (r *oftReader) addText(line string) {
	if r.line == 0 {
		return
	}
	if r.field.isList() {
		r.field = oftDescription
	}
	r.parts[r.field] = append(r.parts[r.field], line)
}

// close adds the open item, if there is one.
func (r *oftReader) close() {
	if r.line == 0 {
		return
	}
	var values [oftFields]string
	for field := range oftFields {
		if field.isList() {
			values[field] = strings.Join(r.parts[field], ", ")
		} else {
			values[field] = joinLines(r.parts[field])
		}
		r.parts[field] = r.parts[field][:0]
	}
	if values[oftTitle] == "" {
		values[oftTitle] = values[oftDescription]
		values[oftDescription] = ""
	}
	r.add(declaration{file: r.name, line: r.line, section: r.section, names: oftColumns, values: values[:]})
	r.line = 0
	r.field = oftID
}
