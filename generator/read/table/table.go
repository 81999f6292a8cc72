// Package table reads the tables that users write, in Markdown, CSV, TSV or
// XLSX, as rows with line numbers. A row is read or reported, never dropped.
package table

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// Table is a header with its rows.
type Table struct {
	Header []string
	Line   int
	// Rows have as many cells as Header, and at least one that is not empty.
	Rows []Row
	// Sheet names the worksheet of a table in a workbook.
	Sheet string
	// Section is the index in Document.Headings of the heading above it, or -1.
	Section int
	// Start and End are its bytes in Document.Source.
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
	// Others are the tables that are not wanted, with no rows.
	Others []*Table
	// Strays are the rows that are in no wanted table: those of Others, with their
	// headers, and those above a spreadsheet's header.
	Strays []Stray
	// Source is the text, with "\n" for every line end.
	Source   string
	Headings []Heading
	// Prose is the lines of the paragraphs and list items.
	Prose []Line
}

// Stray is a row that is in no wanted table. Its cells are as many as it has.
type Stray struct {
	Row
	Sheet string
	// Ruled marks the header of a Markdown table, whose next line is its rule.
	Ruled bool
}

// Heading is a Markdown heading. Start and End are the bytes of its lines.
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
}

// Wanted says whether a row is the header of a table that the caller reads.
type Wanted func(header []string) bool

// Column returns the place in header of the first of the names that it has, in
// any letter case and punctuation, or -1.
func Column(header []string, names ...string) int {
	folded := make([]string, len(header))
	for i, cell := range header {
		folded[i] = trace.Fold(Plain(cell))
	}
	for _, name := range names {
		name = trace.Fold(name)
		if i := slices.Index(folded, name); i >= 0 && name != "" {
			return i
		}
	}
	return -1
}

// Read returns the wanted tables of a file, by its extension. The document is
// nil if the file cannot be read at all.
func Read(fsys fs.FS, name string, wanted Wanted) (*Document, trace.Diagnostics) {
	r := &reader{name: name, wanted: wanted}
	var data []byte
	var err error
	switch ext := strings.ToLower(path.Ext(name)); ext {
	case ".xlsx", ".xlsm":
		if data, err = textfile.Bytes(fsys, name); err == nil {
			err = r.workbook(data)
		}
	case ".xls", ".ods", ".numbers", ".doc", ".docx", ".pdf":
		r.diags.Errorf("table", name, 0, "%s files cannot be read; save the table as XLSX, CSV or Markdown", ext)
		return nil, r.diags
	default:
		if data, err = textfile.Read(fsys, name); err != nil {
			break
		}
		r.Source = strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
		if err = checkLines(r.Source); err != nil {
			break
		}
		if ext == ".csv" || ext == ".tsv" || ext == ".tab" {
			r.separated()
		} else {
			err = r.markdown()
		}
	}
	if err = cmp.Or(r.excess, err); err != nil {
		r.diags.Errorf("table", name, textfile.LineOf(err), "%v", err)
		return nil, r.diags
	}
	return &r.Document, r.diags
}

type reader struct {
	Document
	name   string
	wanted Wanted
	diags  trace.Diagnostics
	// cells counts the cells so far, empty ones too. Once it or a row is over
	// its limit, excess says so and nothing more is read.
	cells  int
	excess error
}

// The most bytes in a line, lines in a file, cells in a row and cells in a file.
const (
	MaxLine    = 8 << 20
	MaxLines   = 5_000_000
	MaxColumns = 5000
	MaxCells   = 10_000_000
)

// checkLines refuses a line before it is split, which can take many times its size.
func checkLines(text string) error {
	number := 0
	for line := range strings.Lines(text) {
		if number++; len(line) > MaxLine {
			return &textfile.LineError{Line: number, Err: fmt.Errorf("this line is over the limit of %d MiB; move what it embeds to a file, and link that", MaxLine>>20)}
		} else if number > MaxLines {
			return fmt.Errorf("the file is over the limit of %d lines; split it", MaxLines)
		}
	}
	return nil
}

// fits counts a row of that many cells against the limits.
func (r *reader) fits(line, cells int) bool {
	if r.cells += cells; r.excess == nil && (cells > MaxColumns || r.cells > MaxCells) {
		r.excess = &textfile.LineError{Line: line, Err: fmt.Errorf("the table is over the limit of %d columns or %d cells; delete the columns that you do not need, or split the file", MaxColumns, MaxCells)}
	}
	return r.excess == nil
}

// addRow takes a row of any format into t.
func (r *reader) addRow(t *Table, line int, cells []string, remedy string) {
	if !r.fits(line, max(len(cells), len(t.Header))) {
		return
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	if len(cells) > len(t.Header) {
		r.diags.Errorf("ragged-row", r.name, line, "%sthis row has %d cells and its header %d; %s", t.Where(), len(cells), len(t.Header), remedy)
		return
	}
	if len(cells) == 0 {
		return
	}
	cells = append(cells, make([]string, len(t.Header)-len(cells))...)
	if !slices.Equal(cells, t.Header) { // printed lists repeat their header
		t.Rows = append(t.Rows, Row{line, cells})
	}
}

// filled counts the cells that are not empty.
func filled(cells []string) (n int) {
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// Where opens a message about a row with its worksheet, if it has one.
func (t *Table) Where() string { return inSheet(t.Sheet) }

// Where opens a message about the row with its worksheet, if it has one.
func (s Stray) Where() string { return inSheet(s.Sheet) }

func inSheet(sheet string) string {
	if sheet == "" {
		return ""
	}
	return "in the sheet " + sheet + ", "
}

var (
	link    = regexp.MustCompile(`^\[([^\]]*)\](\((?:[^()]|\([^()]*\))*\)|\[[^\]]*\])?$`)
	tag     = regexp.MustCompile(`</?[a-zA-Z][^>]*>`)
	typeset = strings.NewReplacer("\u2010", "-", "\u2011", "-", "\u2013", "-", "\u2212", "-", "\u00a0", " ",
		"\u200b", "", "\u00ad", "", "\ufeff", "", `\_`, "_", `\-`, "-", `\.`, ".",
		"<s>", "~~", "</s>", "~~", "<del>", "~~", "</del>", "~~", "<strike>", "~~", "</strike>", "~~")
)

// Plain drops the bold, code or link markup around an ID or a keyword, and the
// dashes and invisible characters that a word processor puts in. What is struck
// out stays between "~~", since that changes its meaning.
func Plain(cell string) string {
	if !strings.ContainsFunc(cell, func(r rune) bool {
		return r > '~' || r == '*' || r == '_' || r == '`' || r == '[' || r == '<' || r == '\\'
	}) {
		return cell
	}
	cell = tag.ReplaceAllString(typeset.Replace(cell), "")
	for before := ""; before != cell; {
		before = cell
		cell = link.ReplaceAllString(strings.Trim(cell, "*_` "), "$1")
	}
	return cell
}
