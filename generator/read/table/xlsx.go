package table

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/sync/errgroup"
)

// MaxWorkbook is the most that a workbook may unpack to.
const MaxWorkbook = 200 << 20

// readWorkbook reads the wanted table of every sheet, hidden ones too.
func (r *reader) readWorkbook(data []byte) (err error) {
	defer func() {
		// excelize indexes without checks where a file is damaged.
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%v", fault)
		}
		if err != nil {
			err = fmt.Errorf("the workbook cannot be read (%w); "+
				"save it again as XLSX, with no password and under %d MiB unpacked", err, MaxWorkbook>>20)
		}
	}()
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{
		UnzipSizeLimit: MaxWorkbook, UnzipXMLSizeLimit: MaxWorkbook, ShortDatePattern: "yyyy-mm-dd",
	})
	if err != nil {
		return err
	}
	defer func() { _ = book.Close() }() // it was only read
	parts, err := sheetParts(book)
	if err != nil {
		return err
	}
	for _, sheet := range book.WorkBook.Sheets.Sheet {
		err := r.readSheet(book, sheet.Name, parts[sheet.ID])
		if err != nil || r.overLimit != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readSheet(book *excelize.File, name string, part []byte) error {
	// excelize ends a sheet silently at broken XML, so the XML is checked beside it.
	var scan sheetScan
	var check errgroup.Group
	check.Go(func() (err error) {
		scan, err = scanSheet(part)
		return err
	})
	rows, err := r.sheetRows(book, name)
	if err != nil || r.overLimit != nil {
		return err
	}
	if err := check.Wait(); err != nil {
		return fmt.Errorf("the sheet %s is damaged: %w", name, err)
	}
	where := InSheet(name)
	top := slices.IndexFunc(rows, func(row Row) bool { return row.Line > maxTitleRows || r.wanted(row.Cells) })
	if top < 0 || rows[top].Line > maxTitleRows {
		// The first row of several cells is the header of some other table.
		i := slices.IndexFunc(rows, func(row Row) bool { return filled(row.Cells) > 1 })
		if i >= 0 {
			r.Others = append(r.Others, &Table{Header: rows[i].Cells, Line: rows[i].Line, Where: where, Section: -1})
		}
		r.addStrays(where, rows)
		return nil
	}
	r.addStrays(where, rows[:top])
	t := &Table{Header: rows[top].Cells, Line: rows[top].Line, Where: where, Section: -1}
	r.Tables = append(r.Tables, t)
	for _, row := range rows[top+1:] {
		r.cells -= len(row.Cells) // addRow counts them again
		r.addRow(t, row.Line, row.Cells, "give each column a header")
	}
	r.fillDown(t, scan.merged)
	r.refuseUncomputed(t, scan.uncomputed)
	return nil
}

// InSheet is the Where of a sheet's table.
func InSheet(name string) string { return "in the sheet " + name + ", " }

func (r *reader) addStrays(where string, rows []Row) {
	for _, row := range rows {
		r.Strays = append(r.Strays, Stray{Row: row, Where: where})
	}
}

// refuseUncomputed reports the table's first formula that has no saved value, as
// scripts write them. It would read as empty, and a row of them as no row.
func (r *reader) refuseUncomputed(t *Table, cells []string) {
	for _, cell := range cells {
		// A cell with no name could be anywhere, so it counts.
		column, line, err := excelize.CellNameToCoordinates(cell)
		if err != nil || (line >= t.Line && column <= len(t.Header)) {
			r.diags.Errorf("formula", r.name, max(line, 0), "%sthe formula in %s has no saved value; "+
				"open the workbook in a spreadsheet program and save it, or write values in place of formulas",
				t.Where, cmp.Or(cell, "a cell"))
			return
		}
	}
}

// sheetRows returns the rows that have cells, each as the sheet shows it.
func (r *reader) sheetRows(book *excelize.File, name string) (found []Row, err error) {
	rows, err := book.Rows(name)
	if err != nil {
		return nil, err
	}
	for line := 1; rows.Next(); line++ {
		cells, err := rows.Columns()
		if err != nil || !r.count(line, len(cells)) {
			return nil, err
		}
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(strings.ReplaceAll(cell, "\r\n", "\n"))
		}
		if len(cells) > 0 {
			found = append(found, Row{line, cells})
		}
	}
	return found, rows.Close()
}

// fillDown gives a cell that is merged over several rows to each of them, as a
// reader of the sheet does with an evidence type or a status.
func (r *reader) fillDown(t *Table, merged []area) {
	for _, a := range merged {
		i, ok := slices.BinarySearchFunc(t.Rows, a.top, func(row Row, line int) int { return row.Line - line })
		if !ok || a.column >= len(t.Header) {
			continue
		}
		for below := i + 1; below < len(t.Rows) && t.Rows[below].Line <= a.bottom && r.count(a.top, 1); below++ {
			t.Rows[below].Cells[a.column] = t.Rows[i].Cells[a.column]
		}
	}
}
