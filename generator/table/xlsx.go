package table

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/xuri/excelize/v2"
)

// MaxWorkbook is the most that a workbook may unpack to.
const MaxWorkbook = 200 << 20

// workbook reads the wanted table of every sheet, hidden ones too.
func (r *reader) workbook(data []byte) (err error) {
	defer func() {
		// excelize indexes without checks where a file is damaged.
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%v", fault)
		}
		if err != nil {
			err = fmt.Errorf("the workbook cannot be read (%w); save it again as XLSX, with no password and under %d MiB unpacked", err, MaxWorkbook>>20)
		}
	}()
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{
		UnzipSizeLimit: MaxWorkbook, UnzipXMLSizeLimit: MaxWorkbook, ShortDatePattern: "yyyy-mm-dd",
	})
	if err != nil {
		return err
	}
	defer func() { _ = book.Close() }() // it was only read
	for _, sheet := range book.GetSheetList() {
		if err := r.sheet(book, sheet); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) sheet(book *excelize.File, name string) error {
	rows, err := book.Rows(name)
	if err != nil {
		return err
	}
	var t *Table
	for line := 1; rows.Next() && (t != nil || line <= maxTitleRows); line++ {
		cells, err := rows.Columns()
		if err != nil {
			return err
		}
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(strings.ReplaceAll(cell, "\r\n", "\n"))
		}
		if t != nil {
			r.addRow(t, line, cells, "give each column a header")
		} else if r.wanted(cells) {
			t = &Table{Header: cells, Line: line, Sheet: name, Section: -1}
			r.Tables = append(r.Tables, t)
		}
	}
	if err := rows.Error(); err != nil {
		return err
	}
	return rows.Close()
}
