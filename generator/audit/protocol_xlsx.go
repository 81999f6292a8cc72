package audit

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"strconv"

	"github.com/xuri/excelize/v2"

	"github.com/provedby/provedby/generator/view"
)

const protocolSheet = "Protocol"

// protocolColumns are those of a blank protocol.
var protocolColumns = []column{
	{"Test", 18}, {"Requirements", 18}, {"Requirement text", 45}, {"Steps", 40}, {"Expected", 30}, {"Actual", 30},
	{"Result", 10}, {"Tester", 16}, {"Date", 12}, {"Build", 12}, {"Attachments", 22},
}

// resultLetter is the place of Result among them.
const resultLetter = "G"

// WriteXLSX writes the protocol as a workbook to fill in, on screen or on paper.
func (protocol *Protocol) WriteXLSX(w io.Writer) (err error) {
	book := &workbook{File: excelize.NewFile()}
	defer func() { err = errors.Join(err, book.Close()) }()
	err = errors.Join(
		book.SetSheetName(book.GetSheetName(0), protocolSheet),
		book.SetDocProps(&excelize.DocProperties{Title: protocol.p.Registry.SiteTitle, Creator: "provedby"}),
		book.setUpForPrint(),
		book.offerResults(len(protocol.rows)),
		book.writeProtocol(protocol.rows),
	)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	if err := book.writeSorted(&packed); err != nil {
		return err
	}
	return writeAsBlank(w, packed.Bytes())
}

// setUpForPrint fits the sheet to the width of a page, with its header on each.
func (b *workbook) setUpForPrint() error {
	return errors.Join(
		b.SetSheetProps(protocolSheet, &excelize.SheetPropsOptions{FitToPage: new(true)}),
		b.SetPageLayout(protocolSheet, &excelize.PageLayoutOptions{Orientation: new("landscape"), FitToHeight: new(0)}),
		b.SetDefinedName(&excelize.DefinedName{
			Name: "_xlnm.Print_Titles", RefersTo: protocolSheet + "!$1:$1", Scope: protocolSheet,
		}),
	)
}

// offerResults gives the Result cells a list to pick from, also in the rows that a tester adds.
func (b *workbook) offerResults(rows int) error {
	const spare = 1000
	list := excelize.NewDataValidation(true)
	list.Sqref = fmt.Sprintf("%s2:%[1]s%d", resultLetter, min(rows+spare, excelize.TotalRows))
	return errors.Join(list.SetDropList([]string{"Pass", "Fail", "Blocked"}), b.AddDataValidation(protocolSheet, list))
}

// ruledStyles returns the styles of the header, of a text and of a date, each with a border.
func (b *workbook) ruledStyles() (header, text, date int, err error) {
	ruled := func(style excelize.Style) int {
		style.Alignment = &excelize.Alignment{Vertical: "top", WrapText: true}
		for _, side := range []string{"left", "right", "top", "bottom"} {
			style.Border = append(style.Border, excelize.Border{Type: side, Style: 1, Color: "999999"})
		}
		id, fault := b.NewStyle(&style)
		err = errors.Join(err, fault)
		return id
	}
	header = ruled(excelize.Style{
		Font: &excelize.Font{Bold: true}, Fill: excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{headerFill}},
	})
	text = ruled(excelize.Style{NumFmt: asText})
	// However a date is typed, it is then shown, and read back, in one way.
	date = ruled(excelize.Style{CustomNumFmt: new("yyyy-mm-dd")})
	return header, text, date, err
}

func (b *workbook) writeProtocol(rows [][]string) error {
	header, text, date, err := b.ruledStyles()
	if err != nil {
		return err
	}
	out, err := b.NewStreamWriter(protocolSheet)
	if err != nil {
		return err
	}
	styles := make([]int, len(protocolColumns))
	err = out.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"})
	for i, c := range protocolColumns {
		styles[i] = text
		if c.name == "Date" {
			styles[i] = date
		}
		err = errors.Join(err, out.SetColWidth(i+1, i+1, c.width), out.SetColStyle(i+1, i+1, styles[i]))
	}
	names := view.Map(protocolColumns, func(c column) any { return excelize.Cell{StyleID: header, Value: c.name} })
	err = errors.Join(err, out.SetRow("A1", names))
	for number := 0; err == nil && number < len(rows); number++ {
		cells := make([]any, len(styles))
		for i, style := range styles {
			cell := excelize.Cell{StyleID: style}
			if i < len(rows[number]) && rows[number][i] != "" {
				cell.Value = rows[number][i]
			}
			cells[i] = cell
		}
		err = out.SetRow("A"+strconv.Itoa(number+2), cells)
	}
	return errors.Join(err, out.Flush())
}

// blankMark is the zip comment of a blank protocol. It fits only the parts as they were written.
func blankMark(parts []*zip.File) string {
	sum := crc32.NewIEEE()
	for _, part := range parts {
		_, _ = fmt.Fprintln(sum, part.Name, part.CRC32) // a hash never fails
	}
	return fmt.Sprintf("provedby blank protocol %08x", sum.Sum32())
}

// writeAsBlank writes a workbook with its blankMark.
func writeAsBlank(w io.Writer, packed []byte) error {
	parts, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return err
	}
	marked := zip.NewWriter(w)
	for _, part := range parts.File {
		err = errors.Join(err, marked.Copy(part))
	}
	return errors.Join(err, marked.SetComment(blankMark(parts.File)), marked.Close())
}

// CheckBlank fails if a file is there, unless it is a blank protocol that nobody has saved since.
// Any other may hold a tester's work, even with no result in it yet.
func CheckBlank(file string) error {
	info, err := os.Stat(file)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && info.Mode().IsRegular() && (info.Size() == 0 || isBlank(file))) {
		return nil
	}
	return fmt.Errorf("%s is there already, and may be filled in; write the blank protocol to a new file", file)
}

func isBlank(file string) bool {
	parts, err := zip.OpenReader(file)
	return err == nil && parts.Close() == nil && parts.Comment == blankMark(parts.File)
}
