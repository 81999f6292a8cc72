package table

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// ReadForm reads a file whose tables must have the given columns, each known by
// one of several names. The rows hold just those cells, in that order. A
// Markdown file may have no table at all.
func ReadForm(fsys fs.FS, name string, columns ...[]string) ([]Row, trace.Diagnostics) {
	places := func(header []string) []int {
		found := make([]int, len(columns))
		for i, names := range columns {
			found[i] = Column(header, names...)
		}
		return found
	}
	doc, diags := Read(fsys, name, func(header []string) bool { return !slices.Contains(places(header), -1) })
	if doc == nil {
		return nil, diags
	}
	var names []string
	for _, column := range columns {
		names = append(names, column[0])
	}
	remedy := "give it the columns " + strings.Join(names, ", ")
	for _, other := range doc.Others {
		// Beside a good table, only one that has the first column is meant as another.
		found := places(other.Header)
		if len(doc.Tables) == 0 || found[0] >= 0 {
			missing := names[slices.Index(found, -1)]
			diags.Errorf("table", name, other.Line, "%sthis table has no %s column; %s", other.Where, missing, remedy)
		}
	}
	if len(doc.Tables) == 0 && !strings.EqualFold(path.Ext(name), ".md") && len(diags) == 0 {
		diags.Errorf("table", name, 1, "no row of this file is the header; %s", remedy)
	}
	var rows []Row
	for _, t := range doc.Tables {
		found := places(t.Header)
		for _, row := range t.Rows {
			cells := make([]string, len(found))
			for i, place := range found {
				cells[i] = row.Cells[place]
			}
			rows = append(rows, Row{row.Line, cells})
		}
	}
	return rows, diags
}
