package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// entry is a requirement that a heading or a line of prose declares, while its file is
// read. A row that a heading elaborates has one too.
type entry struct {
	id, text string
	line     int
	section  []string
	columns  []trace.Column
	// statement is what it says beside its text and its steps.
	statement   []string
	formerSteps *string
	// heading is the one that declares it, if one does.
	heading *heading
	// parent is the requirement that it is a part of, by its place in the file.
	parent *entry
	isRow  bool
	// isNumbered says that its ID is made of its place in a list.
	isNumbered bool
	// hasChildren says that it is a parent, and hasSubheadings that of a heading.
	hasChildren, hasSubheadings bool
	// hasNumbers says that a numbered list under it is only text.
	hasNumbers bool
	// hasCriteria says that the title "Acceptance Criteria" stands under it.
	hasCriteria bool
}

// isForm reports whether a heading of that form declares the entry.
func (e *entry) isForm(form headingForm) bool { return e.heading != nil && e.heading.form == form }

// linkTo makes an entry a child of the one that it stands under, unless their IDs
// show them to be equals, as REQ-1 and REQ-2 are.
func (e *entry) linkTo(above *entry) {
	if above != nil && (extends(e.id, above.id) || trace.FamilyOf(e.id) != trace.FamilyOf(above.id)) {
		e.parent = above
		above.hasChildren = true
	}
}

// find returns the entry of an ID that a heading or a row declares, or nil.
func (r *markdownReader) find(id string) *entry {
	if e := r.byID[id]; e != nil {
		return e
	}
	place, isRow := r.rows()[id]
	if !isRow {
		return nil
	}
	row := &r.requirements[place]
	e := &entry{id: id, text: row.Text, line: row.Line, section: row.Section, columns: row.Columns, isRow: true}
	r.byID[id] = e
	r.entries = append(r.entries, e)
	return e
}

// addEntries hands the entries to the collector, in the order of the file.
func (r *markdownReader) addEntries() {
	slices.SortFunc(r.entries, func(a, b *entry) int { return cmp.Compare(a.line, b.line) })
	r.requirements = slices.Grow(r.requirements, len(r.entries))
	for _, e := range r.entries {
		e.addColumn(statementColumn, "\n\n", strings.Join(e.statement, "\n\n"))
		if e.isRow {
			r.requirements[r.rows()[e.id]].Columns = e.columns
		} else if r.admits(e) {
			r.addEntry(e)
		}
	}
}

func (r *markdownReader) addEntry(e *entry) {
	if e.text == "" && len(e.statement) == 0 && !e.hasChildren && !hasSteps(e.columns) {
		r.diags.Warnf("no-text", r.name, e.line, "%s has no text; write what it requires", e.id)
	}
	if e.parent != nil && e.heading == nil && e.column("Status") < 0 {
		// An item is retired with the requirement that it is a part of.
		if status := e.parent.column("Status"); status >= 0 {
			e.columns = append(e.columns, e.parent.columns[status])
		}
	}
	if e.parent != nil && !r.filter.leftOut[e.parent.id] {
		e.addColumn(parentsColumn, ", ", e.parent.id)
	}
	r.requirements = append(r.requirements, trace.Requirement{
		ID: e.id, Text: e.text, File: r.name, Line: e.line, Section: e.section,
		Columns: e.columns, FormerSteps: e.formerSteps,
	})
}

// admits asks `where` about an entry. A column that it lacks is that of its parent.
func (r *markdownReader) admits(e *entry) bool {
	if len(r.filter.conditions) == 0 {
		return true
	}
	names := []string{"ID"}
	values := []string{e.id}
	for from := e; from != nil; from = from.parent {
		for _, column := range from.columns {
			if !slices.Contains(names, column.Name) {
				names = append(names, column.Name)
				values = append(values, column.Value)
			}
		}
	}
	return r.filter.admits(e.id, names, values)
}

// column returns the place of the named column, or -1.
func (e *entry) column(name string) int {
	return slices.IndexFunc(e.columns, func(c trace.Column) bool { return strings.EqualFold(c.Name, name) })
}

// addColumn adds a value to a column. joint parts it from an earlier value.
func (e *entry) addColumn(name, joint, value string) {
	i := e.column(name)
	switch {
	case value == "":
	case i < 0:
		e.columns = append(e.columns, trace.Column{Name: name, Value: value})
	case !trace.SameText(e.columns[i].Value, value):
		e.columns[i].Value += joint + value
	}
}

func (e *entry) addStatement(text string) {
	if text != "" {
		e.statement = append(e.statement, text)
	}
}
