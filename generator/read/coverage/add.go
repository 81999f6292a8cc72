package coverage

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// Addition is some rows to add for one requirement and tier.
type Addition struct {
	ID, Tier string
	// Tests has the Test cell of each row, and File is for a table with a column Test file.
	Tests []string
	File  string
}

// Insertion is text to put into a document's Source. Its lines end in "\n".
type Insertion struct {
	Offset int
	Text   string
}

// Empty returns the document of a module that has none yet. Insert gives it its title.
func Empty(file string) *Document { return &Document{File: file, Document: &table.Document{}} }

// WithCells reads the document again, with the cells of its tables, which Read lets go of and Insert needs.
func (d *Document) WithCells(fsys fs.FS) (*Document, error) {
	tables, diags := table.Read(fsys, d.File, isCoverage)
	if tables == nil || tables.Source != d.Source {
		return nil, cmp.Or(diags.Err(), errors.New("it changed while it was read"))
	}
	return &Document{File: d.File, Document: tables, generated: d.generated}, nil
}

// Insert returns the insertion that adds rows. They go into a hand-written table of their
// tier, in its style, or else into a new one. title is the module's, for a new document.
func (d *Document) Insert(title string, a Addition) (Insertion, error) {
	var in Insertion
	t := d.tableFor(a)
	switch extension := strings.ToLower(path.Ext(d.File)); {
	case extension == ".xlsx" || extension == ".xlsm":
		return in, errors.New("it is a workbook, which provedby does not write")
	case extension == ".csv" || extension == ".tsv" || extension == ".tab":
		if a.Tier != trace.TierUnit {
			return in, fmt.Errorf("its rows see only unit tests, and only Markdown can have a table for the tier %s", a.Tier)
		}
		return d.separatedRows(t, a, extension == ".csv")
	case t != nil:
		in = Insertion{min(t.End, len(d.Source)), d.styleOf(t).rows(t.Header, a)}
	default:
		in = d.newTable(title, a)
	}
	return d.onOwnLine(in), nil
}

// onOwnLine ends the last line of a file first, if the insertion follows one that has no end.
func (d *Document) onOwnLine(in Insertion) Insertion {
	if in.Offset > 0 && d.Source[in.Offset-1] != '\n' {
		in.Text = "\n" + in.Text
	}
	return in
}

// tableFor returns the hand-written table of the tier that has the ID already, or else the last, or nil.
func (d *Document) tableFor(a Addition) (found *table.Table) {
	tiers := d.tiers()
	for _, t := range d.Tables {
		isOfTier := cmp.Or(tiers[t.Section], trace.TierUnit) == a.Tier
		if !isOfTier || d.generated.holds(t.Start) || table.Column(t.Header, titleHeaders...) < 0 {
			continue
		}
		found = t
		ids := table.Column(t.Header, idHeaders...)
		if slices.ContainsFunc(t.Rows, func(row table.Row) bool { return table.Plain(row.Cell(ids)) == a.ID }) {
			break
		}
	}
	return found
}

var newHeader = []string{idHeaders[0], titleHeaders[0]}

// newTable puts a table with a heading above the generated tables, or at the end.
func (d *Document) newTable(title string, a Addition) Insertion {
	headings := map[string]string{
		trace.TierUnit: "Unit evidence", trace.TierBrowser: "Browser evidence", trace.TierRUnit: "R unit evidence",
	}
	text := "## " + cmp.Or(headings[a.Tier], anyTierHeading+"`"+a.Tier+"`") + "\n\n" +
		"| " + strings.Join(newHeader, " | ") + " |\n|---|---|\n" + rowStyle{open: "| ", close: " |"}.rows(newHeader, a)
	in := Insertion{len(d.Source), text}
	if d.generated != (span{}) {
		in = Insertion{strings.LastIndexByte(d.Source[:d.generated.start], '\n') + 1, text + "\n"}
	}
	if d.Source == "" {
		in.Text = titleLine(title) + in.Text
	} else if !strings.HasSuffix(d.Source[:in.Offset], "\n\n") && in.Offset > 0 {
		in.Text = "\n" + in.Text
	}
	return in
}

// cells returns a row under a header.
func cells(header []string, id, test, file string) []string {
	row := make([]string, len(header))
	row[table.Column(header, idHeaders...)] = id
	row[table.Column(header, titleHeaders...)] = test
	if column := table.Column(header, fileHeaders...); column >= 0 {
		row[column] = file
	}
	return row
}

// rowStyle is how a Markdown table writes its rows.
type rowStyle struct {
	// open and close stand around a row: any indent, and the outer pipes.
	open, close string
	// widths are those of the columns, where they are lined up.
	widths []int
	// idMark stands around an ID, and testMark around a title: a backtick, or nothing.
	idMark, testMark string
}

// styleOf takes the style from a table's last line.
func (d *Document) styleOf(t *table.Table) (s rowStyle) {
	lines := strings.Split(strings.TrimRight(d.Source[t.Start:min(t.End, len(d.Source))], " \n"), "\n")
	last := lines[len(lines)-1]
	rest := strings.TrimLeft(last, " \t>")
	s.open = strings.TrimSuffix(last, rest)
	if strings.HasPrefix(rest, "|") {
		s.open += "| "
	}
	if strings.HasSuffix(rest, "|") {
		s.close = " |"
	}
	if widths := columnWidths(lines[0]); len(lines) > 1 && slices.Equal(widths, columnWidths(lines[1])) {
		s.widths = widths
	}
	if len(t.Rows) > 0 {
		row := t.Rows[len(t.Rows)-1]
		s.idMark = codeMark(row.Cell(table.Column(t.Header, idHeaders...)))
		s.testMark = codeMark(row.Cell(table.Column(t.Header, titleHeaders...)))
	}
	return s
}

// columnWidths returns the room for text in each cell of a header or its rule.
func columnWidths(line string) (widths []int) {
	for cell := range strings.SplitSeq(strings.Trim(strings.TrimLeft(line, " \t>"), "|"), "|") {
		widths = append(widths, shownWidth(cell)-len("  "))
	}
	return widths
}

func shownWidth(text string) (columns int) {
	for _, r := range text {
		columns++
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			columns++
		}
	}
	return columns
}

func codeMark(cell string) string {
	if len(cell) > 1 && strings.HasPrefix(cell, "`") && strings.HasSuffix(cell, "`") {
		return "`"
	}
	return ""
}

func (s rowStyle) rows(header []string, a Addition) string {
	var out strings.Builder
	for _, test := range a.Tests {
		if test == strings.Trim(test, "\"“”") && !strings.Contains(test, "`") { // or the mark would take more with it
			test = s.testMark + test + s.testMark
		}
		row := cells(header, s.idMark+a.ID+s.idMark, test, a.File)
		for i := range row {
			row[i] = strings.ReplaceAll(row[i], "|", `\|`)
			if i < len(s.widths) {
				row[i] += strings.Repeat(" ", max(0, s.widths[i]-shownWidth(row[i])))
			}
		}
		out.WriteString(strings.TrimRight(s.open+strings.Join(row, " | ")+s.close, " ") + "\n")
	}
	return out.String()
}

// separatedRows adds rows at the end of a CSV or TSV file. t is its table, or nil.
func (d *Document) separatedRows(t *table.Table, a Addition, isCSV bool) (Insertion, error) {
	var out strings.Builder
	w := csv.NewWriter(&out)
	if !isCSV {
		w.Comma = '\t'
	}
	header := newHeader
	var rows [][]string
	switch {
	case t != nil:
		header = t.Header
		line := strings.SplitN(d.Source, "\n", t.Line+1)[t.Line-1]
		w.Comma = slices.MaxFunc([]rune(",;\t|"), func(a, b rune) int {
			return strings.Count(line, string(a)) - strings.Count(line, string(b))
		})
	case strings.TrimSpace(d.Source) == "":
		rows = append(rows, header)
	default:
		return Insertion{}, fmt.Errorf("it has no table with the columns %s", strings.Join(newHeader, " and "))
	}
	for _, test := range a.Tests {
		rows = append(rows, cells(header, table.Guard(a.ID), table.Guard(test), table.Guard(a.File)))
	}
	err := w.WriteAll(rows)
	return d.onOwnLine(Insertion{len(d.Source), out.String()}), err
}
