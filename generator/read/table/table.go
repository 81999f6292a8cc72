// Package table reads the tables that users write, in Markdown, CSV, TSV or
// XLSX, as rows with line numbers. A row is read or reported, never dropped.
package table

// Table is a header with its rows.
type Table struct {
	Header []string
	Line   int
	// Rows have as many cells as Header, and at least one that is not empty.
	Rows []Row
	// Where opens a message about a table in a workbook: "in the sheet NAME, ". It is empty elsewhere.
	Where string
	// Section is the index in Document.Headings of the heading above it, or -1.
	Section int
	// Start and End are its byte offsets in Document.Source.
	Start, End int
}

// Row is a row's cells, trimmed.
type Row struct {
	Line  int
	Cells []string
}

// Cell returns the cell in a column, or "" for the column -1.
func (r Row) Cell(column int) string {
	if column < 0 {
		return ""
	}
	return r.Cells[column]
}

// Document is what a file holds. Only Markdown has more than tables.
type Document struct {
	Tables []*Table
	// Others are the headers of the tables that are not wanted.
	Others []*Table
	// Strays are the rows that are in no wanted table: those of Others, with their
	// headers, and those above a spreadsheet's header.
	Strays []Stray
	// Source is the text, with "\n" for every line end.
	Source   string
	Headings []Heading
	// Prose is the lines of the paragraphs and list items.
	Prose []Line
	// Fenced is the lines inside each code fence.
	Fenced []Span
}

// Span is the lines from First to Last, by their numbers.
type Span struct{ First, Last int }

// Stray is a row that is in no wanted table. It may have any number of cells.
type Stray struct {
	Row
	// Where is as that of a Table.
	Where string
	// Ruled marks the header of a Markdown table, whose next line is its rule.
	Ruled bool
}

// Heading is a Markdown heading. Start and End are the byte offsets of its lines.
type Heading struct {
	Level int
	// Text is its first line.
	Text       string
	Line       int
	Start, End int
	// Underlined holds the lines of a heading that is written with a rule under it.
	Underlined []Line
}

// Line is a line of prose.
type Line struct {
	Number int
	// Text is the line less its indent, and the marks of its quotes and list items.
	Text string
	// Indent is how many bytes stand before Text.
	Indent int
	// Item marks the first line of a list item, and Continues any later line of a paragraph.
	Item, Continues bool
	// Nested marks an Item that is inside another, and Numbered one of a numbered list.
	Nested, Numbered bool
	// Code marks a line of an indented code block.
	Code bool
	// Ordinal is the number that Markdown shows for a Numbered item, whichever is written.
	Ordinal int32
}

// Wanted says whether a row is the header of a table that the caller reads.
type Wanted func(header []string) bool
