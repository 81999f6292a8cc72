package source

import (
	"slices"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// The codes of the errors that callers tell apart.
const (
	// CodeNoColumn is for a column that the registry names and a source lacks.
	CodeNoColumn = "no-column"
	// CodeEmpty is for a source that declares nothing, or nothing that `where` admits.
	// It is then the only error.
	CodeEmpty = "empty-matrix"
	// CodeUnknownKind is for a file in no format that is read.
	CodeUnknownKind = "unknown-kind"
)

// declaration is what a source says of one requirement: named fields, at a line.
// A table's row is one, with the header for its names.
type declaration struct {
	file string
	line int
	// where, if set, opens a message about it, as in "in the sheet Pump, ".
	where string
	// section is the headings above it, outermost first. Declarations may share one slice.
	section []string
	// values has one for each of names, and any may be empty.
	names, values []string
}

// collector turns the declarations of one source into requirements. A format calls
// add for each of them, and returns what finish returns.
type collector struct {
	// name is the source, and named the columns that the registry names for it.
	name  string
	named registry.Reading

	requirements []trace.Requirement
	diags        trace.Diagnostics
	// header is that of the last declaration. The next one mostly has the same.
	header header
	// unseen are the names under `columns.statement` that no header has had.
	unseen []string
	filter filter
}

func newCollector(name string, named registry.Reading) *collector {
	return &collector{
		name: name, named: named,
		header: headerOf(nil, named), unseen: slices.Clone(named.Statement), filter: newFilter(named.Where),
	}
}

// useHeader notes the names of the fields that come next.
func (c *collector) useHeader(names []string) {
	if slices.Equal(names, c.header.written) {
		return
	}
	c.header = headerOf(names, c.named)
	c.unseen = slices.DeleteFunc(c.unseen, func(want string) bool {
		return table.Column(names, want) >= 0 || slices.Contains(names, want)
	})
}

// add makes a requirement of a declaration, or reports why it is none, unless `where`
// leaves it out. The names of the fields tell which is the ID and which the text. The
// others become its columns.
func (c *collector) add(d declaration) {
	c.useHeader(d.names)
	r := c.header.requirement(d.values)
	if !c.filter.admits(r.ID, d.names, d.values) {
		return
	}
	r.File = d.file
	r.Section = d.section
	r.Line = d.line
	isValid := validID(r.ID)
	switch {
	case r.Text == "" && len(r.Columns) == 0 && (!isValid || !hasDigit(r.ID)):
		c.diags.Warnf("label-row", d.file, d.line,
			"%sthis row holds only %q, and is taken for a label; if it is a requirement, give it an ID and a text",
			d.where, r.ID)
	case r.ID == "":
		c.diags.Errorf("bad-id", d.file, d.line,
			"%sthis row has no ID; give it one, or move it out of the table", d.where)
	case !isValid:
		c.diags.Errorf("bad-id", d.file, d.line,
			"%s%.120q cannot be an ID; give each row one ID of at most %d characters, such as REQ-1",
			d.where, r.ID, maxID)
	default:
		if r.Text == "" && !slices.ContainsFunc(r.Columns, c.isInStatement) {
			c.diags.Warnf("no-text", d.file, d.line, "%s%s has no text; write what it requires", d.where, r.ID)
		}
		c.requirements = append(c.requirements, r)
	}
}

func (c *collector) isInStatement(column trace.Column) bool {
	return roleOf(column.Name, c.named).inStatement
}

// isEmpty reports whether the source has no requirement, and no error that says why.
func (c *collector) isEmpty() bool { return len(c.requirements) == 0 && c.diags.Err() == nil }

// finish gives each requirement its statement columns, Evidence Type and Status.
// A source with no requirements is an error, and remedy says what it should hold.
func (c *collector) finish(remedy string) (File, trace.Diagnostics) {
	c.diags = append(c.diags, c.filter.check(c.name)...)
	if c.isEmpty() {
		if len(c.filter.leftOut) > 0 {
			remedy = c.filter.remedy()
		}
		c.diags.Errorf(CodeEmpty, c.name, 1, "this matrix has no rows; %s", remedy)
		return File{}, c.diags
	}
	// A slip in one of these names would leave the real column out of the statement.
	for _, want := range c.unseen {
		if !slices.ContainsFunc(c.requirements, func(r trace.Requirement) bool { return r.Column(want) != "" }) {
			c.diags.Errorf(CodeNoColumn, c.name, 1,
				"`columns.statement` names %q, and this matrix has no such column; "+
					"mend the name, or name it only under the modules that have it", want)
		}
	}
	applyRoles(c.requirements, c.named)
	return File{Requirements: c.requirements}, c.diags
}
