package table

import (
	"encoding/csv"
	"errors"
	"io"
	"strings"
)

const separators = ",;\t|"

// readSeparated reads CSV or TSV. The separator is the one that yields a wanted header.
func (r *reader) readSeparated() {
	lines := strings.SplitAfterN(r.Source, "\n", maxTitleRows+1)
	offset := 0
	for n, line := range lines[:min(len(lines), maxTitleRows)] {
		for _, comma := range separators {
			if !strings.ContainsRune(line, comma) {
				continue
			}
			// A header may hold a line break, so it is read with some of the text after it.
			end := min(len(r.Source), offset+len(line)+4096)
			header, err := newCSV(r.Source[offset:end], comma).Read()
			if err == nil && r.wanted(sheetCells(header)) {
				r.readTitleRows(lines[:n], comma)
				r.readRows(r.Source[offset:], comma, n)
				return
			}
		}
		offset += len(line)
	}
	r.keepOtherHeader(lines[:min(len(lines), maxTitleRows)])
}

// keepOtherHeader notes the header of a file that has no wanted one: its first row of
// several cells, with as many in the line below. A title with a comma has not.
func (r *reader) keepOtherHeader(lines []string) {
	for i := range len(lines) - 1 {
		for _, comma := range separators {
			header, _ := readLeniently(lines[i], comma)
			below, _ := readLeniently(lines[i+1], comma)
			if filled(header) > 1 && len(below) == len(header) {
				r.Others = append(r.Others, &Table{Header: sheetCells(header), Line: i + 1, Section: -1})
				return
			}
		}
	}
}

// readTitleRows keeps the lines above the header as strays.
func (r *reader) readTitleRows(lines []string, comma rune) {
	for i, line := range lines {
		if cells, err := readLeniently(line, comma); err == nil {
			r.Strays = append(r.Strays, Stray{Row: Row{i + 1, sheetCells(cells)}})
		}
	}
}

func newCSV(text string, comma rune) *csv.Reader {
	rows := csv.NewReader(strings.NewReader(text))
	rows.Comma = comma
	rows.FieldsPerRecord = -1
	rows.TrimLeadingSpace = comma != '\t'
	return rows
}

// readLeniently reads one row, in which a quote inside a cell is text, as in 5" screen.
func readLeniently(text string, comma rune) ([]string, error) {
	row := newCSV(text, comma)
	row.LazyQuotes = true
	return row.Read()
}

// readRows reads text that starts with the header, below a number of title rows.
func (r *reader) readRows(text string, comma rune, above int) {
	var t *Table
	rows := newCSV(text, comma)
	for r.overLimit == nil {
		start := rows.InputOffset()
		cells, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return
		}
		var line int
		if fault, ok := errors.AsType[*csv.ParseError](err); ok {
			line = fault.StartLine
		} else {
			line, _ = rows.FieldPos(0)
		}
		line += above
		if errors.Is(err, csv.ErrBareQuote) {
			// Only this row is read so, or a stray quote could swallow later ones.
			cells, err = readLeniently(text[start:rows.InputOffset()], comma)
		}
		switch {
		case err != nil:
			r.fault(line, "a quoted cell is not closed where it ends; "+
				`put the whole cell in quotes, and write a quote inside it as ""`)
		case t == nil:
			t = &Table{Header: sheetCells(cells), Line: line, Section: -1}
			r.Tables = append(r.Tables, t)
		default:
			r.addRow(t, line, sheetCells(cells), "put a cell that holds the separator in quotes")
		}
	}
}

// Guard keeps a spreadsheet from taking a CSV cell for a formula. Reading the
// cell again takes the guard off.
func Guard(cell string) string {
	if needsGuard(cell) {
		return "'" + cell
	}
	return cell
}

// Unguard takes off what Guard put on.
func Unguard(cell string) string {
	if strings.HasPrefix(cell, "'") && needsGuard(cell) {
		return cell[1:]
	}
	return cell
}

func needsGuard(cell string) bool {
	rest := strings.TrimLeft(cell, "' \t\r\n")
	return rest != "" && strings.ContainsAny(rest[:1], "=+-@")
}

// sheetCells trims cells in place, and takes their guards off.
func sheetCells(cells []string) []string {
	for i, cell := range cells {
		cells[i] = Unguard(strings.TrimSpace(cell))
	}
	return cells
}
