package table

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/text"
)

// block sorts a run of lines, with no blank one between them, into headers, rows and prose.
// first has the marks of the first line.
func (m *markdownReader) block(lines []text.Segment, first Line) {
	// lastRow is the block's last header or row, until prose follows it.
	var lastRow string
	inTable := false
	for i := 0; i < len(lines) && m.overLimit == nil; i++ {
		line := m.text(lines[i])
		number := m.lineOf(lines[i].Start)
		if line == "" || IsDelimiter(line) {
			continue
		}
		cells := splitCells(line)
		ruled := i+1 < len(lines) && IsDelimiter(m.text(lines[i+1]))
		switch {
		case cells != nil && m.isHeader(line, cells, ruled, inTable):
			m.openTable(number, cells)
			if ruled {
				number++
			}
		case cells != nil && m.open != nil && (inTable || line[0] == '|' || m.resumes(cells, number)):
			m.row(line, number, cells)
		default:
			if inTable && m.openWanted {
				m.reportLineInTable(line, number, lastRow)
			}
			m.Prose = append(m.Prose, m.line(lines, i, first))
			lastRow = ""
			continue
		}
		inTable = true
		lastRow = line
		m.open.End = m.lineStarts[number]
	}
}

// isHeader reports whether a line opens a table. ruled says that a rule follows it.
func (m *markdownReader) isHeader(line string, cells []string, ruled, inTable bool) bool {
	if !inTable {
		return ruled || (line[0] == '|' && m.wanted(cells))
	}
	// An export of a wiki or a spreadsheet has at most a title in its header. The real one is a row.
	untitled := !m.openWanted && filled(m.open.Header) <= 1
	return (ruled || untitled) && m.wanted(cells)
}

func (m *markdownReader) openTable(number int, header []string) {
	m.count(number, len(header))
	m.open = m.tableAt(number, header)
	m.openWanted = m.wanted(header)
	if m.openWanted {
		m.Tables = append(m.Tables, m.open)
	} else {
		m.Others = append(m.Others, m.open)
		m.Strays = append(m.Strays, Stray{Row: Row{number, header}, Ruled: true})
	}
}

func (m *markdownReader) tableAt(number int, header []string) *Table {
	return &Table{Header: header, Line: number, Section: len(m.Headings) - 1, Start: m.lineStarts[number-1]}
}

// reportLineInTable reports a line with no cells that stands among the rows of a wanted table.
func (m *markdownReader) reportLineInTable(line string, number int, lastRow string) {
	if strings.HasPrefix(lastRow, "|") && !strings.HasSuffix(lastRow, "|") {
		m.diags.Errorf("ragged-row", m.name, number, "the row above goes on in this line; keep each row on one line")
	} else if line[0] != '<' {
		m.diags.Warnf("ragged-row", m.name, number, "this line is in a table but has no cells, so it is not read; "+
			"write it as a row, or put an empty line before it")
	}
}

// resumes reports whether a line with no outer pipes is a row of the open table,
// with only blank lines between the two.
func (m *markdownReader) resumes(cells []string, number int) bool {
	if len(cells) != len(m.open.Header) || m.Source[m.open.Start] == '|' {
		return false
	}
	return strings.TrimSpace(m.Source[m.open.End:m.lineStarts[number-1]]) == ""
}

func (m *markdownReader) row(line string, number int, cells []string) {
	if !m.openWanted {
		m.count(number, len(cells))
		m.Strays = append(m.Strays, Stray{Row: Row{number, cells}})
		return
	}
	// Rows under a later heading are a table of their own with the same header.
	if m.open.Section != len(m.Headings)-1 {
		m.open = m.tableAt(number, m.open.Header)
		m.Tables = append(m.Tables, m.open)
	}
	if strings.Contains(line, "`") && splitsCodeSpan(cells) {
		m.diags.Warnf("split-code-span", m.name, number,
			`a pipe splits a code span, and shifts the cells after it; write it as \|`)
	}
	m.addRow(m.open, number, cells, `write a pipe inside a cell as \|`)
}

// splitsCodeSpan reports whether one cell opens a code span, and a later one closes it.
func splitsCodeSpan(cells []string) bool {
	isOdd := func(cell string) bool { return strings.Count(cell, "`")%2 == 1 }
	i := slices.IndexFunc(cells, isOdd)
	return i >= 0 && slices.ContainsFunc(cells[i+1:], isOdd)
}

// IsDelimiter reports whether a line is the rule under the header of a Markdown table.
func IsDelimiter(line string) bool {
	return strings.Contains(line, "|") && strings.Trim(line, "|:- \t") == "" && strings.Contains(line, "-")
}

// splitCells splits a line at the pipes that are not escaped. It is nil for a line with no pipe.
func splitCells(line string) []string {
	if !strings.Contains(line, "|") {
		return nil
	}
	// textfile.Read refuses a NUL, so one can stand in for an escaped pipe.
	const escapedPipe = "\x00"
	line = strings.ReplaceAll(line, `\|`, escapedPipe)
	line = strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|")
	cells := strings.Split(line, "|")
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(strings.ReplaceAll(cell, escapedPipe, "|"))
	}
	return cells
}
