package table

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// The most bytes in a line, lines in a file, cells in a row and cells in a file.
const (
	MaxLine    = 8 << 20
	MaxLines   = 5_000_000
	MaxColumns = 5000
	MaxCells   = 10_000_000
)

// maxTitleRows is how many rows of a spreadsheet may stand above its header.
const maxTitleRows = 1000

// Read returns the wanted tables of a file, by its extension. The document is
// nil if the file cannot be read at all.
func Read(fsys fs.FS, name string, wanted Wanted) (*Document, trace.Diagnostics) {
	r := &reader{name: name, wanted: wanted}
	err := r.read(fsys)
	err = cmp.Or(r.overLimit, err)
	if err != nil {
		r.fault(textfile.LineOf(err), "%v", err)
		return nil, r.diags
	}
	return &r.Document, r.diags
}

type reader struct {
	Document
	name   string
	wanted Wanted
	diags  trace.Diagnostics
	// cells counts the cells so far, empty ones too.
	cells int
	// overLimit is set once there are too many cells. Nothing more is read then.
	overLimit error
}

func (r *reader) read(fsys fs.FS) error {
	extension := strings.ToLower(path.Ext(r.name))
	switch extension {
	case ".xls", ".ods", ".numbers", ".doc", ".docx", ".pdf":
		return fmt.Errorf("%s files cannot be read; save the table as XLSX, CSV or Markdown", extension)
	case ".xlsx", ".xlsm":
		data, err := textfile.Bytes(fsys, r.name)
		if err != nil {
			return err
		}
		return r.readWorkbook(data)
	}
	data, err := textfile.Read(fsys, r.name)
	if err != nil {
		return err
	}
	r.Source = textfile.WithLineFeeds(data)
	if err := checkLines(r.Source); err != nil {
		return err
	}
	if extension == ".csv" || extension == ".tsv" || extension == ".tab" {
		r.readSeparated()
		return nil
	}
	return r.readMarkdown()
}

func (r *reader) fault(line int, format string, args ...any) {
	r.diags.Errorf("table", r.name, line, format, args...)
}

// checkLines refuses a line before it is split, which can take many times its size.
func checkLines(text string) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if len(line) > MaxLine {
			return textfile.Faultf(number,
				"this line is over the limit of %d MiB; move what it embeds to a file, and link that", MaxLine>>20)
		}
		if number > MaxLines {
			return fmt.Errorf("the file is over the limit of %d lines; split it", MaxLines)
		}
	}
	return nil
}

// count adds a row of that many cells, and reports whether the file is still within the limits.
func (r *reader) count(line, cells int) bool {
	r.cells += cells
	if r.overLimit == nil && (cells > MaxColumns || r.cells > MaxCells) {
		r.overLimit = textfile.Faultf(line, "the table is over the limit of %d columns or %d cells; "+
			"delete the columns that you do not need, or split the file", MaxColumns, MaxCells)
	}
	return r.overLimit == nil
}

// addRow takes a row of any format into t. remedy is for a row that is longer than the header.
func (r *reader) addRow(t *Table, line int, cells []string, remedy string) {
	if !r.count(line, max(len(cells), len(t.Header))) {
		return
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	if len(cells) > len(t.Header) {
		r.diags.Errorf("ragged-row", r.name, line,
			"%sthis row has %d cells and its header %d; %s", t.Where, len(cells), len(t.Header), remedy)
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
