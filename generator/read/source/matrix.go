// Package source reads requirements from matrices, story catalogs and the
// extracts that stand in for them.
package source

import (
	"cmp"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// MaxID is the most bytes that an ID may have.
const MaxID = 100

// IDHeaders are the usual names of an ID column, in order of preference.
var IDHeaders = []string{"ID", "Req ID", "Requirement ID", "Key"}

// textHeaders are the usual names of the text column, in order of preference. A
// new one goes last: accepted texts of format 1 hold the column that this picks.
var textHeaders = []string{
	"Requirement", "Text", "Description", "Summary", "Title", "Story",
	"Requirements", "Requirement Text", "Requirement Description", statementColumn,
}

// columnsOf finds the ID and text columns. A configured name comes first.
func columnsOf(header []string, named registry.Columns) (id, text int) {
	id = table.Column(header, append([]string{named.ID}, IDHeaders...)...)
	if named.ID != "" && slices.Contains(header, named.ID) {
		id = slices.Index(header, named.ID) // a name such as "#" has no letters to compare
	}
	others := slices.Clone(header)
	if id >= 0 {
		others[id] = ""
	}
	return id, table.Column(others, append([]string{named.Text}, textHeaders...)...)
}

// File is what one matrix holds.
type File struct {
	// Requirements are those that it declares, in order.
	Requirements []trace.Requirement
	// Mentions are the other places that may open with an ID.
	Mentions Mentions
}

// Read returns the requirements that a file declares, in order. It does not
// look for an ID that is declared twice: that takes the whole project.
func Read(fsys fs.FS, name string, named registry.Columns) ([]trace.Requirement, trace.Diagnostics) {
	file, diags := ReadFile(fsys, name, named)
	return file.Requirements, diags
}

// ReadFile is Read for a caller that goes on to check the file's mentions.
func ReadFile(fsys fs.FS, name string, named registry.Columns) (File, trace.Diagnostics) {
	doc, diags := table.Read(fsys, name, func(header []string) bool {
		id, text := columnsOf(header, named)
		return id >= 0 && text >= 0
	})
	if doc == nil {
		return File{}, diags
	}
	var requirements []trace.Requirement
	for _, t := range doc.Tables {
		requirements = appendRows(requirements, t, name, named, &diags)
	}
	headings := readHeadings(doc, name, requirements, &diags)
	requirements = headings.requirements
	if len(requirements) == 0 && diags.Err() == nil {
		remedy := "it needs a table with the columns ID and Requirement, or headings such as `### REQ-1: text`; " +
			"name other columns in the registry, as in `columns: {id: Issue key, text: Summary}`"
		if len(doc.Tables) > 0 {
			remedy = "add a row under the header"
		}
		diags.Errorf("empty-matrix", name, 1, "this matrix has no rows; %s", remedy)
		return File{}, diags
	}
	checkOthers(doc, name, named, requirements, &diags)
	checkStatementColumns(doc, name, named, requirements, &diags)
	applyRoles(requirements, named)
	return File{Requirements: requirements, Mentions: mentionsOf(doc, named, headings.own)}, diags
}

func appendRows(requirements []trace.Requirement, t *table.Table, file string, named registry.Columns, diags *trace.Diagnostics) []trace.Requirement {
	id, text := columnsOf(t.Header, named)
	names := make([]string, len(t.Header))
	for i, cell := range t.Header {
		if names[i] = cmp.Or(table.Plain(cell), "Column"); slices.Contains(names[:i], names[i]) || cell == "" {
			names[i] += " " + strconv.Itoa(i+1)
		}
	}
	requirements = slices.Grow(requirements, len(t.Rows))
	for _, row := range t.Rows {
		r := trace.Requirement{
			ID: plainID(row.Cells[id]), Text: row.Cells[text], File: file, Line: row.Line,
			Columns: make([]trace.Column, 0, min(len(names)-2, 16)),
		}
		for i, cell := range row.Cells {
			if cell != "" && i != id && i != text {
				r.Columns = append(r.Columns, trace.Column{Name: names[i], Value: cell})
			}
		}
		switch {
		case r.Text == "" && len(r.Columns) == 0 && (!validID(r.ID) || !strings.ContainsFunc(r.ID, unicode.IsDigit)):
			diags.Warnf("label-row", file, row.Line, "%sthis row holds only %q, and is taken for a label; if it is a requirement, give it an ID and a text", t.Where(), r.ID)
		case r.ID == "":
			diags.Errorf("bad-id", file, row.Line, "%sthis row has no ID; give it one, or move it out of the table", t.Where())
		case !validID(r.ID):
			diags.Errorf("bad-id", file, row.Line, "%s%.120q cannot be an ID; give each row one ID of at most %d characters, such as REQ-1", t.Where(), r.ID, MaxID)
		default:
			inStatement := func(c trace.Column) bool { return roleOf(c.Name, named).inStatement }
			if r.Text == "" && !slices.ContainsFunc(r.Columns, inStatement) {
				diags.Warnf("no-text", file, row.Line, "%s%s has no text; write what it requires", t.Where(), r.ID)
			}
			requirements = append(requirements, r)
		}
	}
	return requirements
}

func idSet(requirements []trace.Requirement) map[string]bool {
	ids := make(map[string]bool, len(requirements))
	for i := range requirements {
		ids[requirements[i].ID] = true
	}
	return ids
}

// plainID drops the markup around an ID. One that is struck out is still
// declared: only its status retires it.
func plainID(cell string) string { return table.Plain(strings.Trim(table.Plain(cell), "~")) }

// validID allows "REQ 1", but no sentence and no list of IDs.
func validID(id string) bool {
	if len(id) > MaxID || strings.ContainsAny(id, ",;") || strings.ContainsFunc(id, unicode.IsControl) ||
		!strings.ContainsFunc(id, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return false
	}
	word, number, spaced := strings.Cut(id, " ")
	return !spaced || (!strings.Contains(number, " ") && !strings.ContainsFunc(word, unicode.IsDigit) && strings.ContainsFunc(number, unicode.IsDigit))
}
