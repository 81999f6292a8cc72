package source

import (
	"io/fs"
	"slices"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// readSheet reads a matrix in CSV, TSV or XLSX.
func readSheet(fsys fs.FS, name string, named registry.Reading) (File, trace.Diagnostics) {
	c := newCollector(name, named)
	doc := c.readTables(fsys)
	if doc == nil {
		return File{}, c.diags
	}
	if len(doc.Tables) == 0 && len(doc.Others) > 0 {
		c.diags.Errorf("not-a-matrix", name, doc.Others[0].Line,
			"this matrix has no rows, since it lacks an ID or a text column; %s", headersRemedy(doc.Others))
		return File{}, c.diags
	}
	for _, t := range doc.Tables {
		c.addRows(t, nil)
	}
	return c.finishMatrix(doc, nil)
}

// readTables reads the source. The tables that it wants have an ID and a text column.
// It returns nil if the file cannot be read.
func (c *collector) readTables(fsys fs.FS) *table.Document {
	doc, diags := table.Read(fsys, c.name, func(names []string) bool {
		id, text := columnsOf(names, c.named)
		return id >= 0 && text >= 0
	})
	c.diags = append(c.diags, diags...)
	return doc
}

func (c *collector) addRows(t *table.Table, section []string) {
	c.useHeader(t.Header) // it counts even with no row under it
	if column := c.filter.lackedBy(t.Header); column != "" && len(t.Rows) > 0 {
		c.diags.Warnf("unfiltered-table", c.name, t.Line, "%sthis table has no column %q, so `where` leaves out all of "+
			"its rows; add the column, or put \"\" among the values to read them", t.Where, column)
	}
	c.requirements = slices.Grow(c.requirements, len(t.Rows))
	for _, row := range t.Rows {
		c.add(declaration{
			file: c.name, line: row.Line, where: t.Where, section: section, names: t.Header, values: row.Cells,
		})
	}
}

// finishMatrix is finish for a file of tables or prose. It also looks at what was not
// read. declaring holds the headings and lines that were.
func (c *collector) finishMatrix(doc *table.Document, declaring lineSet) (File, trace.Diagnostics) {
	c.checkOtherTables(doc)
	remedy := "it needs a table with the columns ID and Requirement, " +
		"headings such as `### REQ-1: text`, or list items such as `- REQ-1: text`"
	switch {
	case len(doc.Tables) > 0:
		remedy = "add a row under the header"
	case len(doc.Others) > 0:
		remedy += "; " + headersRemedy(doc.Others)
	}
	file, diags := c.finish(remedy)
	file.Mentions = mentionsOf(doc, c.named, declaring).without(c.filter.leftOut)
	return file, diags
}

// headersRemedy lists the headers of tables that are not read, and says how to have them read.
func headersRemedy(tables []*table.Table) string {
	var names []string
	for _, t := range tables {
		for _, name := range t.Header {
			names = withListed(names, name)
		}
	}
	return "its headers are " + listed(names) +
		"; name those of the ID and the text in the registry, as in `columns: {id: Ref, text: Need}`"
}
