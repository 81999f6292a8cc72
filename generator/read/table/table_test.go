package table

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/provedby/provedby/internal/seeded"
)

// read returns a file's rows as "line:ID=text", and then its diagnostics.
func read(name, content string) string {
	doc, diags := Read(
		fstest.MapFS{name: {Data: []byte(content)}},
		name,
		func(header []string) bool {
			return Column(header, "id") >= 0 && Column(header, "text") >= 0
		},
	)
	var lines []string
	if doc != nil {
		for _, t := range doc.Tables {
			for _, row := range t.Rows {
				lines = append(
					lines,
					fmt.Sprintf(
						"%d:%s=%s",
						row.Line,
						Plain(row.Cell(Column(t.Header, "id"))),
						row.Cell(Column(t.Header, "text")),
					),
				)
			}
		}
	}
	for _, d := range diags {
		lines = append(lines, fmt.Sprintf("%d:%s:%s", d.Line, d.Severity, d.Code))
	}
	return strings.Join(lines, " ")
}

func TestMarkdown(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-010")
	const head = "| ID | Text |\n|---|---|\n"
	for name, tt := range map[string][2]string{
		"empty": {"", ""},
		"plain": {head + "| R-1 | a |\n", "3:R-1=a"},
		"no outer pipes": {"text | **id**\r\n:-- | --:\r\na \\| b | [`R-1`](x.md)\r\n\r\nc | R\u20112",
			"3:R-1=a | b 5:R-2=c"},
		"prose just above": {"Intro\n" + head + "| R-1 | a |\n---\n", "4:R-1=a"},
		"a gap in the table": {head + "| R-1 | a |\n\n| | |\n<!-- later -->\n| R-2 | b |\n## More\n| R-3 | c |",
			"3:R-1=a 7:R-2=b 9:R-3=c"},
		"no rule":               {"| ID | Text |\n| R-1 | a |\n", "2:R-1=a"},
		"a repeated header":     {head + "| R-1 | a |\n" + head + "| R-2 | b |", "3:R-1=a 6:R-2=b"},
		"in a quote":            {"> | ID | Text |\n> |-|-|\n> | R-1 | a |", "3:R-1=a"},
		"indented":              {"    | ID | Text |\n    |-|-|\n    | R-1 | a |", "3:R-1=a"},
		"in details":            {"<details>\n" + head + "| R-1 | a |\n</details>\n", "4:R-1=a"},
		"in a fence":            {"~~~\n" + head + "| R-1 | a |\n~~~", ""},
		"in a comment":          {"<!--\n" + head + "| R-1 | a |\n-->\n", ""},
		"another table":         {head + "| R-1 | a |\n\n| Name | Use |\n|-|-|\n| x | y |", "3:R-1=a"},
		"a short row":           {head + "| R-1 |\n", "3:R-1="},
		"a long row":            {head + "| R-1 | a | b |\n| R-2 | c | |", "4:R-2=c 3:error:ragged-row"},
		"a wrapped row":         {head + "| R-1 | shall\nnot work\n", "3:R-1=shall 4:error:ragged-row"},
		"a row with no pipe":    {head + "| R-1 | a |\nR-2 b\n| R-3 | c |", "3:R-1=a 5:R-3=c 4:warning:ragged-row"},
		"a split code span":     {"| ID | Text | Notes |\n|-|-|-|\n| R-1 | `a|b` |", "3:R-1=`a 3:warning:split-code-span"},
		"an open fence":         {head + "| R-1 | a |\n```\n| R-2 | b |\n", "3:R-1=a 4:error:table"},
		"an open comment":       {head + "| R-1 | a |\n<!--\n| R-2 | b |\n", "3:R-1=a 4:error:table"},
		"a wiki's empty header": {"| | |\n|-|-|\n| <b>ID</b> | **Text** |\n| [R-1](a_(b).md) | a |", "4:R-1=a"},
		"an HTML table": {head + "| R-1 | a |\n\n<table><tr>\n<th>ID</th><th>Text</th></tr></table>",
			"3:R-1=a 5:error:table"},
		"Latin-1": {head + "| R-1 | Gr\xf6\xdfe |\n", "3:error:table"},
	} {
		if got := read("m.md", tt[0]); got != tt[1] {
			t.Errorf("%s: got %q, want %q", name, got, tt[1])
		}
	}
}

func TestSeparated(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-011")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).
		NewEncoder().
		String("ID\tText\r\nR-1\tGröße\r\n")
	for name, tt := range map[string][2]string{
		"title rows": {"\ufeffPayments, v2;\r\n;\r\nId;Text\r\nR-1;\"a, then\r\nb\"\r\n;\r\nR-2;c\r\n",
			"4:R-1=a, then\nb 7:R-2=c"},
		"UTF-16 with tabs":   {utf16, "2:R-1=Größe"},
		"old Mac line ends":  {"sep=|\rID|Text\rR-1|a\r", "3:R-1=a"},
		"spaces and inches":  {"ID, Text\nR-1, \"a, b\"\nR-2, a 5\" screen\nR-3,c", "2:R-1=a, b 3:R-2=a 5\" screen 4:R-3=c"},
		"an unquoted comma":  {"ID,Text\nR-1,a,b\n", "2:error:ragged-row"},
		"a quote left open":  {"ID,Text\nR-1,\"a\nR-2,b\n", "2:error:table"},
		"a guarded formula":  {"ID,Text\nR-1,'=1+1\nR-2,'tis so\n", "2:R-1==1+1 3:R-2='tis so"},
		"no header anywhere": {"a,b\nR-1,c\n", ""},
	} {
		if got := read("m.csv", tt[0]); got != tt[1] {
			t.Errorf("%s: got %q, want %q", name, got, tt[1])
		}
	}
}

func workbook(t interface{ Fatal(...any) }, rows [][]string) string {
	book := excelize.NewFile()
	for i, row := range rows {
		if err := book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row); err != nil {
			t.Fatal(err)
		}
	}
	out, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestEveryFormatGivesTheSameRows(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-011")
	seeded.Check(t, func(t *rapid.T) {
		rows, markdown := [][]string{{"Title"}, {"Text", "ID"}}, "| Text | ID |\n|-|-|\n"
		var want []string
		cell := rapid.StringMatching(`[a-zé=@']([a-z ,;|"'#<>-]{0,12}[a-z|"])?`)
		for i, text := range rapid.SliceOfN(cell, 1, 5).Draw(t, "texts") {
			id := fmt.Sprint("R-", i)
			rows, want = append(
				rows,
				[]string{text, id},
			), append(
				want,
				fmt.Sprintf("%d:%s=%s", i+3, id, text),
			)
			markdown += "| " + strings.ReplaceAll(text, "|", `\|`) + " | " + id + " |\n"
		}
		var separated bytes.Buffer
		w := csv.NewWriter(&separated)
		w.Comma, w.UseCRLF = rapid.SampledFrom([]rune(",;\t")).
			Draw(t, "comma"),
			rapid.Bool().
				Draw(t, "crlf")
		files := map[string]string{"m.md": markdown, "m.xlsx": workbook(t, rows)}
		for _, row := range rows {
			row[0] = Guard(row[0])
		}
		if err := w.WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		files["m.csv"] = separated.String()
		for name, content := range files {
			if got := read(name, content); got != strings.Join(want, " ") {
				t.Fatalf("%s: got %q, want %q", name, got, want)
			}
		}
	})
}

func TestLimitsAndDamage(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-024")
	whole := workbook(t, [][]string{{"ID", "Text"}, {"R-1", "a"}})
	for name, tt := range map[string][2]string{
		"deep.md":     {strings.Repeat("> - ", MaxNesting) + "a", "1:error:table"},
		"indented.md": {strings.Repeat("\t", MaxNesting) + "- a", "1:error:table"},
		"long.csv":    {"ID,Text\n" + strings.Repeat("a", MaxLine+1), "2:error:table"},
		"wide.md":     {"| ID | Text " + strings.Repeat("| a ", MaxColumns) + "\n|-|-|", "1:error:table"},
		"cut.xlsx":    {whole[:len(whole)/2], "0:error:table"},
		"old.xls":     {whole, "0:error:table"},
	} {
		if got := read(name, tt[0]); got != tt[1] {
			t.Errorf("%s: got %q, want %q", name, got, tt[1])
		}
	}
}

func TestDate(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-012")
	for _, cell := range []string{
		"2027-03-31", "2027/3/31", "31.03.2027", "3/31/2027", "31 March 2027", "Mar 31st, 2027", "31-MAR-2027",
		"2027-03-31T00:00:00Z", "3/31/2027 12:00 AM", "Wednesday, March 31, 2027", "`2027-03-31`", "20270331",
		"31MAR2027",
	} {
		if day, err := Date(cell); err != nil || day.Format(time.DateOnly) != "2027-03-31" {
			t.Errorf("Date(%q) = %v, %v, want 2027-03-31", cell, day, err)
		}
	}
	for cell, want := range map[string]string{
		"01/02/2027": "two ways", "1.2.2027": "two ways",
		"31/03/27": "four digits", "2027-02-30": "no date", "soon": "no date",
	} {
		if _, err := Date(cell); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Date(%q): got %v, want %q", cell, err, want)
		}
	}
}
