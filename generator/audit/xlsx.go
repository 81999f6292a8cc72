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

// The fills of verdicts and statuses. Any other is a gap.
var fills = map[string]string{
	string(trace.Verified): "C6EFCE", string(trace.Pass): "C6EFCE",
	string(trace.Failing): "FFC7CE", string(trace.Fail): "FFC7CE",
	string(trace.Retired): "E7E6E6",
}

const gapFill, headerFill = "FFEB9C", "D9E1F2"

// XLSX writes a workbook with both directions of the matrix, and a sheet that
// says where the results come from. Every cell is text, and none a formula.
func XLSX(w io.Writer, p *project.Project, opts Options) (err error) {
	book := &workbook{excelize.NewFile(), map[string]int{}}
	defer func() { err = errors.Join(err, book.Close()) }()
	sheets := []*sheet{byRequirement(p), byTest(p), about(p, opts)}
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
		if err := book.fill(s); err != nil {
			return fmt.Errorf("the sheet %s: %w", s.name, err)
		}
	}
	return book.writeSorted(w)
}

func about(p *project.Project, opts Options) *sheet {
	totals := trace.Tally(p.Requirements)
	rows := [][]string{{"Project", p.Registry.SiteTitle}, {"Results", p.ResultsFrom()}, {"Commit", sourceOf(p, opts).Checkout()}, {"Written by", "provedby " + opts.Version}}
	for _, v := range trace.Verdicts {
		rows = append(rows, []string{string(v), strconv.Itoa(totals[v])})
	}
	return &sheet{name: "About", columns: []column{{"Fact", 16}, {"Value", 70}}, judged: -1, size: len(rows), rows: slices.Values(rows)}
}

type workbook struct {
	*excelize.File
	// styles are keyed by fill, with "" for none.
	styles map[string]int
}

func (b *workbook) addStyles() (err error) {
	const asText = 49 // the number format "@", which keeps an edited cell from becoming a formula
	for _, fill := range []string{"", headerFill, gapFill, fills[string(trace.Verified)], fills[string(trace.Failing)], fills[string(trace.Retired)]} {
		style := &excelize.Style{NumFmt: asText, Alignment: &excelize.Alignment{Vertical: "top", WrapText: true}}
		if fill != "" {
			style.Fill = excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{fill}}
		}
		if fill == headerFill {
			style.Font = &excelize.Font{Bold: true}
		}
		if b.styles[fill], err = b.NewStyle(style); err != nil {
			return err
		}
	}
	return nil
}

func (b *workbook) prepare(s *sheet) error {
	last, err := excelize.CoordinatesToCellName(len(s.columns), s.size+1)
	if err != nil {
		return fmt.Errorf("a workbook cannot hold %d rows of %d columns; export CSV or JSON", s.size+1, len(s.columns))
	}
	if _, err := b.NewSheet(s.name); err != nil || s.judged < 0 {
		return err
	}
	return b.AutoFilter(s.name, "A1:"+last, nil)
}

func (b *workbook) fill(s *sheet) error {
	stream, err := b.NewStreamWriter(s.name)
	if err != nil {
		return err
	}
	err = stream.SetPanes(&excelize.Panes{Freeze: true, XSplit: 1, YSplit: 1, TopLeftCell: "B2", ActivePane: "bottomRight"})
	for i, c := range s.columns {
		err = errors.Join(err, stream.SetColWidth(i+1, i+1, c.width))
	}
	line, values := 0, make([]any, len(s.columns))
	write := func(cells []string) error {
		line++
		for i, cell := range cells {
			if len(cell) > maxCell && len(utf16.Encode([]rune(cell))) > maxCell {
				return fmt.Errorf("the %s of %.40q is over a cell's limit of %d characters; shorten it, or export CSV", s.columns[i].name, cells[0], maxCell)
			}
			if values[i] = nil; cell != "" {
				values[i] = excelize.Cell{StyleID: b.styles[fillOf(line == 1, i == s.judged, cell)], Value: cell}
			}
		}
		return stream.SetRow("A"+strconv.Itoa(line), values)
	}
	if err := errors.Join(err, write(s.header())); err != nil {
		return err
	}
	for cells := range s.rows {
		if err := write(cells); err != nil {
			return err
		}
	}
	return stream.Flush()
}

// writeSorted puts the workbook's parts in order, since excelize writes
// streamed sheets in that of a map.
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

func fillOf(header, judged bool, cell string) string {
	switch {
	case header:
		return headerFill
	case !judged:
		return ""
	case fills[cell] != "":
		return fills[cell]
	default:
		return gapFill
	}
}
