package table

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestWorkbookIsReadAsItShows(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-011")
	const s = "Sheet1"
	book := excelize.NewFile()
	decimals, err := book.NewStyle(&excelize.Style{NumFmt: 2})
	date, err2 := book.NewStyle(&excelize.Style{NumFmt: 14})
	_, err3 := book.NewSheet("More")
	if err := errors.Join(
		err,
		err2,
		err3,
		book.SetCellStr(s, "A1", "Title"),
		book.MergeCell(s, "A1", "B1"),
		book.SetSheetRow(s, "A2", &[]any{"ID", "Text"}),
		book.SetSheetRow(
			s,
			"A3",
			&[]any{1.1, "merged"},
		),
		book.SetCellStyle(s, "A3", "A3", decimals),
		book.SetCellStr(
			s,
			"A4",
			"R-2",
		),
		book.MergeCell(s, "B3", "B4"),
		book.SetRowVisible(s, 4, false),
		book.SetCellRichText(
			s,
			"A5",
			[]excelize.RichTextRun{{Text: "R-", Font: &excelize.Font{Bold: true}}, {Text: "3"}},
		),
		book.SetCellInt(s, "B5", 46477),
		book.SetCellStyle(s, "B5", "B5", date),
		book.SetSheetRow(
			"More",
			"B1",
			&[]any{"Text", "ID"},
		),
		book.SetSheetRow("More", "B2", &[]any{"d", 4}),
		book.SetCellFormula("More", "C2", "2+2"),
	); err != nil {
		t.Fatal(err)
	}
	out, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	if got, want := read(
		"m.xlsx",
		out.String(),
	), "3:1.10=merged 4:R-2=merged 5:R-3=2027-03-31 2:4=d"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// edited returns a workbook with a text of its XML replaced.
func edited(t *testing.T, whole, before, after string) string {
	t.Helper()
	parts, err := zip.NewReader(strings.NewReader(whole), int64(len(whole)))
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	rewritten := zip.NewWriter(&out)
	for _, part := range parts.File {
		from, err := part.Open()
		to, err2 := rewritten.Create(part.Name)
		if err := errors.Join(err, err2); err != nil {
			t.Fatal(err)
		}
		data, err := io.ReadAll(from)
		_, err2 = to.Write(bytes.Replace(data, []byte(before), []byte(after), 1))
		if err := errors.Join(err, err2); err != nil {
			t.Fatal(err)
		}
	}
	if err := rewritten.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestBrokenSheetLosesNoRows(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-024")
	broken := edited(
		t,
		workbook(t, [][]string{{"ID", "Text"}, {"R-1", "a"}, {"R-2", "b"}}),
		`<row r="3"`,
		`&<row r="3"`,
	)
	if got, want := read("m.xlsx", broken), "0:error:table"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFormulaWithNoValueLosesNoRow(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-011")
	for row, want := range map[string]string{
		`<c r="A3"><f>"R-2"</f></c><c r="B3"><f>B2</f></c>`:                      "2:R-1=a 3:error:formula",
		`<c r="A3"><f>"R-2"</f><v/></c>`:                                         "2:R-1=a 3:error:formula",
		`<c r="A3" t="str"><f>"R-2"</f></c>`:                                     "2:R-1=a 3:error:formula",
		`<c><f>"R-2"</f></c>`:                                                    "2:R-1=a 0:error:formula",
		`<c r="A3" t="str"><f>""</f><v></v></c>`:                                 "2:R-1=a",
		`<c r="D3"><f>COUNTA(A:A)</f></c>`:                                       "2:R-1=a",
		`<c r="A3" t="str"><f>"R-2"</f><v>R-2</v></c><c r="B3"><f/><v>4</v></c>`: "2:R-1=a 3:R-2=4",
	} {
		book := edited(
			t,
			workbook(t, [][]string{{"ID", "Text"}, {"R-1", "a"}}),
			`</sheetData>`,
			`<row r="3">`+row+`</row></sheetData>`,
		)
		if got := read("m.xlsx", book); got != want {
			t.Errorf("%s: got %q, want %q", row, got, want)
		}
	}
}
