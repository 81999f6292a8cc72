package audit

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
)

// The colours that fill a cell.
const (
	noFill      = ""
	headerFill  = "D9E1F2"
	gapFill     = "FFEB9C"
	passFill    = "C6EFCE"
	failFill    = "FFC7CE"
	retiredFill = "E7E6E6"
)

// fillOf returns the colour of a verdict or a status.
func fillOf(judgement string) string {
	switch judgement {
	case string(trace.Verified), string(trace.Pass):
		return passFill
	case string(trace.Failing), string(trace.Fail):
		return failFill
	case string(trace.Retired):
		return retiredFill
	default:
		return gapFill
	}
}

// XLSX writes a workbook with both directions of the matrix, the chain where there are
// levels, any acceptances, and a sheet that says where the results come from. Every
// cell is text, and none a formula.
func XLSX(w io.Writer, p *project.Project, opts Options) (err error) {
	book := &workbook{excelize.NewFile(), map[string]int{}}
	defer func() { err = errors.Join(err, book.Close()) }()
	sheets := []*sheet{byRequirement(p), byTest(p)}
	if p.HasLevels() {
		sheets = append(sheets, chainOrRefusal(p))
	}
	if log := byAcceptance(p); log.size > 0 {
		sheets = append(sheets, log)
	}
	sheets = append(sheets, about(p, opts))
	if err := book.SetSheetName(book.GetSheetName(0), sheets[0].name); err != nil {
		return err
	}
	if err := book.SetDocProps(&excelize.DocProperties{Title: p.Registry.SiteTitle, Creator: "provedby"}); err != nil {
		return err
	}
	if err := book.addStyles(); err != nil {
		return err
	}
	// A filter has to be set before its sheet is streamed.
	for _, s := range sheets {
		if err := book.prepare(s); err != nil {
			return fmt.Errorf("the sheet %s: %w", s.name, err)
		}
	}
	for _, s := range sheets {
		if err := book.stream(s); err != nil {
			return fmt.Errorf("the sheet %s: %w", s.name, err)
		}
	}
	return book.writeSorted(w)
}

type workbook struct {
	*excelize.File
	// styles are keyed by fill.
	styles map[string]int
}

// asText is the number format "@", which keeps an edited cell from becoming a formula.
const asText = 49

func (b *workbook) addStyles() (err error) {
	for _, fill := range []string{noFill, headerFill, gapFill, passFill, failFill, retiredFill} {
		style := &excelize.Style{NumFmt: asText, Alignment: &excelize.Alignment{Vertical: "top", WrapText: true}}
		if fill != noFill {
			style.Fill = excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{fill}}
		}
		if fill == headerFill {
			style.Font = &excelize.Font{Bold: true}
		}
		b.styles[fill], err = b.NewStyle(style)
		if err != nil {
			return err
		}
	}
	return nil
}

// prepare adds an empty sheet, with a filter if it holds verdicts or statuses.
func (b *workbook) prepare(s *sheet) error {
	last, err := excelize.CoordinatesToCellName(len(s.columns), s.size+1)
	if err != nil {
		return fmt.Errorf("a workbook cannot hold %d rows of %d columns; export CSV or JSON", s.size+1, len(s.columns))
	}
	_, err = b.NewSheet(s.name)
	if err != nil || len(s.judged) == 0 {
		return err
	}
	return b.AutoFilter(s.name, "A1:"+last, nil)
}

// stream writes the rows of a sheet, with its header and first column frozen.
func (b *workbook) stream(s *sheet) error {
	out, err := b.NewStreamWriter(s.name)
	if err != nil {
		return err
	}
	err = out.SetPanes(&excelize.Panes{
		Freeze: true, XSplit: 1, YSplit: 1, TopLeftCell: "B2", ActivePane: "bottomRight",
	})
	for i, c := range s.columns {
		err = errors.Join(err, out.SetColWidth(i+1, i+1, c.width))
	}
	if err := errors.Join(err, b.writeRow(out, s, 1, s.header())); err != nil {
		return err
	}
	number := 1
	for row := range s.rows {
		number++
		if err := b.writeRow(out, s, number, row); err != nil {
			return err
		}
	}
	return out.Flush()
}

// writeRow writes a row, of which the header is number 1. It refuses a text that excelize would cut.
func (b *workbook) writeRow(out *excelize.StreamWriter, s *sheet, number int, row []string) error {
	cells := make([]any, len(row))
	for i, text := range row {
		if len(text) > maxCell && len(utf16.Encode([]rune(text))) > maxCell {
			return fmt.Errorf("the %s of %.40q is over a cell's limit of %d characters; shorten it, or export CSV",
				s.columns[i].name, row[0], maxCell)
		}
		fill := noFill
		if number == 1 {
			fill = headerFill
		} else if slices.Contains(s.judged, s.columns[i].name) {
			fill = fillOf(text)
		}
		if text != "" {
			cells[i] = excelize.Cell{StyleID: b.styles[fill], Value: text}
		}
	}
	return out.SetRow("A"+strconv.Itoa(number), cells)
}

// writeSorted writes the workbook with its parts sorted by name. excelize writes
// streamed sheets in a random order, and two exports would differ.
func (b *workbook) writeSorted(w io.Writer) error {
	b.SetZipWriter(func(w io.Writer) excelize.ZipWriter { return newZip(w) })
	packed, err := b.WriteToBuffer()
	if err != nil {
		return err
	}
	parts, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	if err != nil {
		return err
	}
	slices.SortFunc(parts.File, func(a, b *zip.File) int { return cmp.Compare(a.Name, b.Name) })
	sorted := zip.NewWriter(w)
	for _, part := range parts.File {
		if err := sorted.Copy(part); err != nil {
			return err
		}
	}
	return sorted.Close()
}
