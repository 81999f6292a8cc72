package table

import (
	"encoding/csv"
	"errors"
	"io"
	"strings"
)

// maxTitleRows is how many rows may stand above a header.
const maxTitleRows = 1000

// separated reads CSV or TSV. The separator is the one that yields a wanted header.
func (r *reader) separated() {
	lines := strings.SplitAfterN(r.Source, "\n", maxTitleRows+1)
	offset := 0
	for n, line := range lines[:min(len(lines), maxTitleRows)] {
		for _, comma := range ",;\t|" {
			if !strings.ContainsRune(line, comma) {
				continue
			}
			// A header may hold a line break, so it is read from the rest of the file.
			rows := newCSV(r.Source[offset:min(len(r.Source), offset+len(line)+4096)], comma)
			if header, err := rows.Read(); err == nil && r.wanted(sheetCells(header)) {
				r.titleRows(lines[:n], comma)
				r.records(r.Source[offset:], comma, n)
				return
			}
		}
		offset += len(line)
	}
}

// titleRows keeps the lines above the header as strays.
func (r *reader) titleRows(lines []string, comma rune) {
	for i, line := range lines {
		row := newCSV(line, comma)
		row.LazyQuotes = true
		if cells, err := row.Read(); err == nil {
			r.Strays = append(r.Strays, Stray{Row: Row{i + 1, sheetCells(cells)}})
		}
	}
}

func newCSV(text string, comma rune) *csv.Reader {
	rows := csv.NewReader(strings.NewReader(text))
	rows.Comma, rows.FieldsPerRecord, rows.TrimLeadingSpace = comma, -1, comma != '\t'
	return rows
}

// records reads text that starts with the header, below a number of title rows.
func (r *reader) records(text string, comma rune, above int) {
	var t *Table
	for rows := newCSV(text, comma); r.excess == nil; {
		start := rows.InputOffset()
		cells, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return
		}
		var line int
		if fault, ok := errors.AsType[*csv.ParseError](err); !ok {
			line, _ = rows.FieldPos(0)
		} else if line = fault.StartLine; errors.Is(err, csv.ErrBareQuote) {
			// A quote inside a cell, as in 5" screen, is text. Only this row is
			// read leniently, so that a stray quote cannot swallow later ones.
			lenient := newCSV(text[start:rows.InputOffset()], comma)
			lenient.LazyQuotes = true
			cells, err = lenient.Read()
		}
		switch {
		case err != nil:
			r.diags.Errorf("table", r.name, above+line, `a quoted cell is not closed where it ends; put the whole cell in quotes, and write a quote inside it as ""`)
		case t == nil:
			t = &Table{Header: sheetCells(cells), Line: above + line, Section: -1}
			r.Tables = append(r.Tables, t)
		default:
			r.addRow(t, above+line, sheetCells(cells), "put a cell that holds the separator in quotes")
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

func needsGuard(cell string) bool {
	rest := strings.TrimLeft(cell, "' \t\r\n")
	return rest != "" && strings.ContainsAny(rest[:1], "=+-@")
}

func sheetCells(cells []string) []string {
	for i, cell := range cells {
		if cell = strings.TrimSpace(cell); strings.HasPrefix(cell, "'") && needsGuard(cell) {
			cell = cell[1:]
		}
		cells[i] = cell
	}
	return cells
}
