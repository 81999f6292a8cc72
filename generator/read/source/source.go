package source

import (
	"regexp"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/table"
)

// source is a document's Markdown, line by line, as a statement holds it. Tables
// and quotes are written in one way, so that their layout is no part of it.
type source struct {
	// lines and taken are by line number. A label, a step and a row are taken.
	lines []string
	taken []bool
}

func newSource(doc *table.Document) *source {
	lines := strings.Split("\n"+doc.Source+"\n", "\n")
	s := &source{lines: lines, taken: make([]bool, len(lines))}
	s.unwrapQuotes(doc.Prose)
	s.tidyTables(doc.Strays)
	for _, t := range doc.Tables {
		s.takeTable(t)
	}
	return s
}

func (s *source) take(numbers []int) {
	for _, number := range numbers {
		s.taken[number] = true
	}
}

// takeTable takes the lines of a matrix's table, whose rows are requirements of their own.
func (s *source) takeTable(t *table.Table) {
	s.taken[t.Line] = true
	if table.IsDelimiter(s.lines[t.Line+1]) {
		s.taken[t.Line+1] = true
	}
	for _, row := range t.Rows {
		s.taken[row.Line] = true
	}
}

// unwrapQuotes drops the ">" before the later lines of a paragraph, which Markdown does not need.
func (s *source) unwrapQuotes(prose []table.Line) {
	for _, line := range prose {
		if line.Continues && strings.Contains(s.lines[line.Number][:line.Indent], ">") {
			s.lines[line.Number] = line.Text
		}
	}
}

// tidyTables writes each row with one space around its cells, and each rule short.
func (s *source) tidyTables(rows []table.Stray) {
	width := 0
	for _, row := range rows {
		line := s.lines[row.Line]
		margin := line[:len(line)-len(strings.TrimLeft(line, "> \t"))]
		if row.Ruled {
			width = len(row.Cells)
			s.lines[row.Line+1] = margin + strings.Repeat("| --- ", width) + "|"
		}
		cells := slices.Clone(row.Cells)
		if len(cells) > width {
			// Markdown would not show the cells that have no header.
			cells = append(cells[:width-1], strings.Join(cells[width-1:], " | "))
		}
		for i, cell := range cells {
			cells[i] = strings.ReplaceAll(cell, "|", `\|`)
		}
		s.lines[row.Line] = margin + "| " + strings.Join(cells, " | ") + " |"
	}
}

// separator matches a line that only leads to the next heading: a rule or an anchor.
var separator = regexp.MustCompile(`^\s*(?:(?:[-*_=]\s*){3,}|<a\s+(?:id|name)=[^<>]*>(?:</a>)?\s*)?$`)

// text returns the lines from one number up to another, less those that are taken.
func (s *source) text(from, to int) string {
	var lines []string
	for number := from; number < min(to, len(s.lines)); number++ {
		line := s.lines[number]
		afterGap := len(lines) == 0 || (s.taken[number-1] && lines[len(lines)-1] == "")
		if !s.taken[number] && (!afterGap || strings.TrimSpace(line) != "") {
			lines = append(lines, line)
		}
	}
	for len(lines) > 0 && separator.MatchString(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	return strings.TrimRight(strings.Join(lines, "\n"), " \t")
}
