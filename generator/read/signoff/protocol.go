package signoff

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// CodeProtocol is the code of an error in a protocol. Its other rows are still returned.
const CodeProtocol = "protocol"

// The columns of a protocol, by their place in protocolHeaders.
const (
	testColumn = iota
	requirementsColumn
	resultColumn
	testerColumn
	dateColumn
)

// protocolHeaders has the names of each column, in order of preference.
var protocolHeaders = [][]string{
	{"Test", "Test ID", "Test case ID", "Test case", "Test name", "Test no", "Test number"},
	{
		"Requirements", "Requirement IDs", "Requirement ID", "Req IDs", "Req ID", "Reqs", "Requirement",
		"Traces to", "Covers", "Verifies",
	},
	{"Result", "Pass/Fail", "Test result", "Outcome", "Verdict", "Status"},
	{"Tester", "Tested by", "Executed by", "Performed by", "Run by"},
	{"Date", "Test date", "Date tested", "Tested on", "Executed on", "Execution date"},
}

const protocolRemedy = "give it the columns Test, Requirements, Result, Tester and Date"

// protocolPlaces returns where a header has each column of a protocol, or -1.
func protocolPlaces(header []string) []int {
	places := make([]int, len(protocolHeaders))
	for i, names := range protocolHeaders {
		places[i] = table.Column(header, names...)
	}
	// Beside these, a Result is what the tester saw.
	if judged := table.Column(header, "Pass/Fail", "Verdict"); judged >= 0 {
		places[resultColumn] = judged
	}
	// Beside an ID, a Test is a title, which two tests may share.
	if id := table.Column(header, "Test ID", "Test case ID"); id >= 0 {
		places[testColumn] = id
	}
	return places
}

// meansProtocol reports whether a header is that of a protocol, even if it lacks
// a column or two. The folder may also hold tables of measurements.
func meansProtocol(header []string) bool {
	places := protocolPlaces(header)
	if places[requirementsColumn] < 0 && places[testerColumn] < 0 {
		return false
	}
	const enough = 3
	return len(slices.DeleteFunc(places, func(place int) bool { return place < 0 })) >= enough
}

// Protocol is a file of manual tests. ManualTests makes tests of its rows.
type Protocol struct {
	File string
	// HasTable is false for a file that holds no table of manual tests. HasResults
	// says that some other table of it has tests and results.
	HasTable, HasResults bool
	rows                 []*protocolRow
}

// protocolRow is a row with what places it among the others.
type protocolRow struct {
	trace.ManualRow
	table *table.Table
	test  string
	ids   []string
	// step tells the steps of a test apart. It is empty where the row is all of the test.
	step string
	// runDate is the last day of the run that the row is a part of.
	runDate string
}

// ReadProtocol reads the tables of manual tests in a file, and passes over any other.
func ReadProtocol(fsys fs.FS, name string, declared *trace.Declared) (*Protocol, trace.Diagnostics) {
	doc, diags := table.Read(fsys, name, meansProtocol)
	r := &protocolReader{Protocol: &Protocol{File: name}, declared: declared, diags: diags}
	if doc == nil {
		return r.Protocol, diags
	}
	for _, t := range doc.Tables {
		r.HasTable = true
		r.readTable(t)
	}
	r.HasResults = slices.ContainsFunc(doc.Others, func(t *table.Table) bool {
		places := protocolPlaces(t.Header)
		return places[testColumn] >= 0 && places[resultColumn] >= 0
	})
	if r.HasTable && strings.HasPrefix(strings.ToLower(path.Ext(name)), ".xls") {
		if err := r.addHyperlinks(fsys); err != nil {
			r.diags.Errorf(CodeProtocol, name, 0, "its links cannot be read (%v); save the workbook again", err)
		}
	}
	return r.Protocol, r.diags
}

type protocolReader struct {
	*Protocol
	declared *trace.Declared
	diags    trace.Diagnostics
}

func (r *protocolReader) readTable(t *table.Table) {
	places := protocolPlaces(t.Header)
	if missing := slices.Index(places, -1); missing >= 0 {
		r.diags.Errorf(CodeProtocol, r.File, t.Line,
			"%sthis table has no %s column; %s", t.Where, protocolHeaders[missing][0], protocolRemedy)
		return
	}
	result := t.Header[places[resultColumn]]
	if table.Column(t.Header[places[resultColumn]+1:], result) >= 0 {
		r.diags.Errorf(CodeProtocol, r.File, t.Line,
			"%sthis table has two columns named %s; write each run in a row of its own", t.Where, result)
		return
	}
	form := protocolForm{Table: t, places: places, steps: stepColumnsOf(t.Header)}
	// run is the last row that names its test, and the steps below it that do not.
	var run []*protocolRow
	for _, cells := range t.Rows {
		if form.plain(cells, testColumn) != "" {
			dateRun(run)
			run = nil
		} else if run == nil {
			r.diags.Errorf(CodeProtocol, r.File, cells.Line, "%sthis row has no test; fill in its Test cell", t.Where)
			continue
		}
		row := r.readRow(form, cells, run)
		run = append(run, row)
		r.rows = append(r.rows, row)
	}
	dateRun(run)
}

// dateRun gives the rows of one run its last day, so that none of them replaces another.
func dateRun(run []*protocolRow) {
	last := ""
	for _, row := range run {
		last = max(last, row.Date)
	}
	for _, row := range run {
		row.runDate = last
	}
}

// readRow reads a row. One that goes on with a run takes what it lacks from the row above.
func (r *protocolReader) readRow(form protocolForm, cells table.Row, run []*protocolRow) *protocolRow {
	row := &protocolRow{
		ManualRow: trace.ManualRow{File: r.File, Line: cells.Line, Columns: form.others(cells)},
		table:     form.Table,
		test:      strings.Join(strings.Fields(form.plain(cells, testColumn)), " "),
		ids:       r.declared.ListedWithRevisions(form.plain(cells, requirementsColumn)),
		step:      form.steps.of(cells),
	}
	if doubt := trace.DoubtOfList(form.plain(cells, requirementsColumn)); doubt != "" {
		r.diags.Errorf(CodeProtocol, r.File, cells.Line, "%sin the list of requirements, %s", form.Where, doubt)
	}
	if tester := form.plain(cells, testerColumn); !isBlank(tester) {
		row.Tester = tester
	}
	date := form.plain(cells, dateColumn)
	if len(run) > 0 {
		above := run[len(run)-1]
		row.test = above.test
		row.Tester = cmp.Or(row.Tester, above.Tester)
		date = cmp.Or(date, above.Date)
	}
	if err := row.setResult(form.plain(cells, resultColumn), date); err != nil {
		r.diags.Errorf(CodeProtocol, r.File, cells.Line, "%s%v", form.Where, err)
	}
	return row
}

// protocolForm is a table with the places of its columns.
type protocolForm struct {
	*table.Table
	places []int
	steps  stepColumns
}

// lineBreak is how a cell of a Markdown table holds several lines.
var lineBreak = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\s*<br\s*/?>\s*`) })

func withLineBreaks(cell string) string {
	if !strings.Contains(cell, "<") {
		return cell
	}
	return lineBreak().ReplaceAllString(cell, "\n")
}

// plain returns the cell of one of the five columns, without its markup.
func (f protocolForm) plain(row table.Row, column int) string {
	return strings.TrimSpace(table.Plain(withLineBreaks(row.Cells[f.places[column]])))
}

// others returns the rest of a row's cells.
func (f protocolForm) others(row table.Row) (columns []trace.Column) {
	for i, cell := range row.Cells {
		if cell != "" && !slices.Contains(f.places, i) {
			columns = append(columns, trace.Column{Name: table.Plain(f.Header[i]), Value: withLineBreaks(cell)})
		}
	}
	return columns
}

// stepColumns are the places of the column that holds one step, and of the one that may hold many.
type stepColumns struct{ one, many int }

func stepColumnsOf(header []string) stepColumns {
	return stepColumns{
		one:  table.Column(header, "Step no", "Step number", "Step", "Test step"),
		many: table.Column(header, "Steps", "Test steps"),
	}
}

// of says which step a row is: its number, or else the words of its Step cell.
func (c stepColumns) of(row table.Row) string {
	cell := table.Plain(cmp.Or(row.Cell(c.one), row.Cell(c.many)))
	number := strings.TrimSuffix(cell, strings.TrimLeft(cell, "0123456789."))
	return cmp.Or(strings.Trim(number, "."), trace.Fold(row.Cell(c.one)))
}
