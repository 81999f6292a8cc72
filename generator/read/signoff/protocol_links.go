package signoff

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/internal/textfile"
)

// addHyperlinks gives each row of a workbook the destinations of its cells' hyperlinks.
func (r *protocolReader) addHyperlinks(fsys fs.FS) (err error) {
	data, err := textfile.Bytes(fsys, r.File)
	if err != nil || !mayHaveHyperlinks(data) {
		return err
	}
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{
		UnzipSizeLimit: table.MaxWorkbook, UnzipXMLSizeLimit: table.MaxWorkbook,
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, book.Close()) }()
	for _, sheet := range book.GetSheetList() {
		rows := map[int]*protocolRow{}
		for _, row := range r.rows {
			if row.table.Where == table.InSheet(sheet) {
				rows[row.Line] = row
			}
		}
		if len(rows) > 0 {
			err = errors.Join(err, linkRows(book, sheet, rows))
		}
	}
	return err
}

// mayHaveHyperlinks spares most workbooks a second reading: a sheet keeps its links in a part of their own.
func mayHaveHyperlinks(workbook []byte) bool {
	parts, err := zip.NewReader(bytes.NewReader(workbook), int64(len(workbook)))
	return err == nil && slices.ContainsFunc(parts.File, func(part *zip.File) bool {
		return strings.Contains(part.Name, "worksheets/_rels/")
	})
}

// linkRows adds the links of a sheet to its rows, which are keyed by their line.
func linkRows(book *excelize.File, sheet string, rows map[int]*protocolRow) error {
	cells, err := book.GetHyperLinkCells(sheet, "External")
	for _, cell := range cells {
		first, _, _ := strings.Cut(cell, ":")
		_, line, _ := excelize.CellNameToCoordinates(first) // a cell with no name is in no row
		if row := rows[line]; row != nil {
			_, destination, fault := book.GetCellHyperLink(sheet, first)
			err = errors.Join(err, fault)
			row.Links = append(row.Links, destination)
		}
	}
	return err
}
