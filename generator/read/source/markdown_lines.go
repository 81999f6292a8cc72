package source

import (
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/provedby/provedby/generator/read/table"
)

// sourceLines is a Markdown file line by line, from which statements are cut. Tables
// and quotes are rewritten in one style, so that their layout is no part of a statement.
type sourceLines struct {
	// lines is indexed by line number, from 1.
	lines []string
	// taken marks the lines that were read as something else: a label, a step, a row or an item.
	taken lineSet
	// buffer serves each call of text.
	buffer []string
}

func newSourceLines(doc *table.Document) *sourceLines {
	lines := make([]string, 1, strings.Count(doc.Source, "\n")+3)
	lines = slices.AppendSeq(lines, strings.SplitSeq(doc.Source, "\n"))
	lines = append(lines, "")
	s := &sourceLines{lines: lines, taken: make([]bool, len(lines))}
	s.unwrapQuotes(doc.Prose)
	s.tidyTables(doc.Strays)
	for _, t := range doc.Tables {
		s.takeTable(t)
	}
	return s
}

func (s *sourceLines) take(numbers []int) {
	for _, number := range numbers {
		s.taken[number] = true
	}
}

// takeTable takes the lines of a matrix's table, whose rows are requirements of their own.
func (s *sourceLines) takeTable(t *table.Table) {
	s.taken[t.Line] = true
	if table.IsDelimiter(s.lines[t.Line+1]) {
		s.taken[t.Line+1] = true
	}
	for _, row := range t.Rows {
		s.taken[row.Line] = true
	}
}

// unwrapQuotes drops the ">" before the later lines of a paragraph, which Markdown does not need.
func (s *sourceLines) unwrapQuotes(prose []table.Line) {
	for _, line := range prose {
		if line.Continues && strings.Contains(s.lines[line.Number][:line.Indent], ">") {
			s.lines[line.Number] = line.Text
		}
	}
}

// tidyTables writes each row with one space around its cells, and each rule short.
func (s *sourceLines) tidyTables(rows []table.Stray) {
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

// isSeparator reports whether a line is blank, or only leads to the next heading.
func isSeparator(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || (strings.IndexByte("-*_=<", line[0]) >= 0 && separator.MatchString(line))
}

// text returns the lines from one number up to another, less those that are taken.
func (s *sourceLines) text(from, to int) string {
	lines := s.buffer[:0]
	for number := from; number < min(to, len(s.lines)); number++ {
		line := s.lines[number]
		afterGap := len(lines) == 0 || (s.taken[number-1] && lines[len(lines)-1] == "")
		if !s.taken[number] && (!afterGap || strings.TrimSpace(line) != "") {
			lines = append(lines, line)
		}
	}
	s.buffer = lines
	return joinLines(lines)
}

// joinLines makes a text of lines, less the blank ones at its start and the separators at its end.
func joinLines(lines []string) string {
	for len(lines) > 0 && isSeparator(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	for len(lines) > 0 && strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	return strings.TrimRight(strings.Join(lines, "\n"), " \t")
}

// isFenced reports whether a line is inside a code fence.
func isFenced(doc *table.Document, number int) bool {
	i := sort.Search(len(doc.Fenced), func(i int) bool { return doc.Fenced[i].Last >= number })
	return i < len(doc.Fenced) && doc.Fenced[i].First <= number
}
