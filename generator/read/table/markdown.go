package table

import (
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/provedby/provedby/internal/textfile"
)

// MaxNesting is how deep Markdown may nest quotes and lists on one line.
const MaxNesting = 100

// markdown lets goldmark find the blocks, so that fences, comments, lists and
// quotes mean what they do anywhere else. The cells are split here, because
// goldmark's table extension silently cuts a row that is too long.
func (r *reader) markdown() error {
	m := &markdownReader{reader: r, lineStarts: []int{0}, held: map[ast.Node][]text.Segment{}}
	for line := range strings.Lines(r.Source) {
		if err := checkNesting(line, len(m.lineStarts)); err != nil {
			return err
		}
		m.lineStarts = append(m.lineStarts, m.lineStarts[len(m.lineStarts)-1]+len(line))
	}
	blocks := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithParagraphTransformers(util.Prioritized(m, 0)))
	return ast.Walk(blocks.Parse(text.NewReader([]byte(r.Source))), m.visit)
}

// checkNesting refuses what goldmark would take quadratic time over.
func checkNesting(line string, number int) error {
	depth := 0
	for i := 0; i < len(line) && strings.IndexByte("> \t-+*.)0123456789", line[i]) >= 0; i++ {
		if line[i] == '>' || (i > 0 && line[i] == ' ' && line[i-1] != ' ' && line[i-1] != '>') {
			depth++
		}
	}
	if item := strings.TrimLeft(line, " \t"); depth > 0 && item != "" && strings.IndexByte(">-+*0123456789", item[0]) >= 0 {
		indent := line[:len(line)-len(item)]
		depth += (len(indent) + 3*strings.Count(indent, "\t")) / 4
	}
	if depth > MaxNesting {
		return &textfile.LineError{Line: number, Err: fmt.Errorf("this line nests over the limit of %d quotes or lists; flatten it", MaxNesting)}
	}
	return nil
}

type markdownReader struct {
	*reader
	lineStarts []int
	// held is the lines of the blocks that were taken from goldmark.
	held map[ast.Node][]text.Segment
	// open is the last table, wanted or not, which rows after a gap go on with.
	open       *Table
	openWanted bool
}

// Transform takes a paragraph that may hold a table out of goldmark's hands,
// before a rule under it makes it a heading, and before its text is scanned.
func (m *markdownReader) Transform(node *ast.Paragraph, _ text.Reader, _ parser.Context) {
	lines := node.Lines().Sliced(0, node.Lines().Len())
	if slices.ContainsFunc(lines, func(s text.Segment) bool { return strings.Contains(m.Source[s.Start:s.Stop], "|") }) {
		block := ast.NewTextBlock()
		m.held[block] = lines
		node.Parent().ReplaceChild(node.Parent(), node, block)
	}
}

func (m *markdownReader) visit(node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering || node.Type() != ast.TypeBlock {
		return ast.WalkContinue, nil
	}
	lines, held := m.held[node]
	if !held {
		lines = node.Lines().Sliced(0, node.Lines().Len())
	}
	if len(lines) == 0 {
		return ast.WalkContinue, nil
	}
	switch node := node.(type) {
	case *ast.Heading:
		m.heading(node.Level, lines)
	case *ast.FencedCodeBlock:
		unclosed := strings.TrimSpace(m.Source[lines[len(lines)-1].Stop:]) == ""
		hidden := m.Source[lines[0].Start:]
		if unclosed && (strings.Contains(hidden, "|") || strings.Contains(hidden, "\n#")) {
			m.diags.Errorf("table", m.name, m.lineOf(lines[0].Start)-1, "this code fence is never closed, and hides the rest of the file; close it")
		}
	case *ast.HTMLBlock:
		if node.HTMLBlockType == ast.HTMLBlockType6 || node.HTMLBlockType == ast.HTMLBlockType7 {
			m.htmlTable(lines)
			m.block(lines, false)
		} else if node.HTMLBlockType == ast.HTMLBlockType2 && !strings.Contains(m.Source[lines[0].Start:], "-->") {
			m.diags.Errorf("table", m.name, m.lineOf(lines[0].Start), "this comment is never closed, and hides the rest of the file; close it with -->")
		}
	default:
		m.block(lines, node.Parent().Kind() == ast.KindListItem && node.PreviousSibling() == nil)
	}
	return ast.WalkSkipChildren, nil
}

var htmlCell = regexp.MustCompile(`(?is)<t[hd]\b[^>]*>(.*?)</t[hd]>`)

// htmlTable reports a wanted table that is written in HTML, which is not read.
func (m *markdownReader) htmlTable(lines []text.Segment) {
	first, _, _ := strings.Cut(m.Source[lines[0].Start:lines[len(lines)-1].Stop], "</tr>")
	var header []string
	for _, cell := range htmlCell.FindAllStringSubmatch(first, MaxColumns) {
		header = append(header, cell[1])
	}
	if header != nil && m.wanted(header) {
		m.diags.Errorf("table", m.name, m.lineOf(lines[0].Start), "this table is HTML, and its rows cannot be read; write it with pipes, or export it as CSV")
	}
}

func (m *markdownReader) lineOf(offset int) int { return sort.SearchInts(m.lineStarts, offset+1) }

func (m *markdownReader) text(s text.Segment) string {
	return strings.TrimSpace(m.Source[s.Start:s.Stop])
}

func (m *markdownReader) heading(level int, lines []text.Segment) {
	first, last := m.lineOf(lines[0].Start), m.lineOf(lines[len(lines)-1].Start)
	h := Heading{Level: level, Text: m.text(lines[0]), Line: first, Start: m.lineStarts[first-1]}
	if !strings.Contains(m.Source[h.Start:lines[0].Start], "#") {
		last++ // its underline
		for i := range lines {
			h.Underlined = append(h.Underlined, m.line(lines, i, false))
		}
	}
	h.End = m.lineStarts[min(last, len(m.lineStarts)-1)]
	m.Headings = append(m.Headings, h)
}

// line returns one of a block's lines as prose.
func (m *markdownReader) line(lines []text.Segment, i int, opensItem bool) Line {
	number := m.lineOf(lines[i].Start)
	return Line{
		Number: number, Text: m.text(lines[i]), Indent: lines[i].Start - m.lineStarts[number-1],
		Item: opensItem && i == 0, Continues: i > 0,
	}
}

// block reads a run of lines with no blank one between them.
func (m *markdownReader) block(lines []text.Segment, opensItem bool) {
	inTable, unclosed := false, false
	for i := 0; i < len(lines) && m.excess == nil; i++ {
		line, number := m.text(lines[i]), m.lineOf(lines[i].Start)
		if line == "" || IsDelimiter(line) {
			continue
		}
		var cells []string
		if strings.Contains(line, "|") {
			cells = splitCells(line, m.open)
		}
		ruled := i+1 < len(lines) && IsDelimiter(m.text(lines[i+1]))
		switch {
		case cells == nil:
			if inTable && unclosed && m.openWanted {
				m.diags.Errorf("ragged-row", m.name, number, "the row above goes on in this line; keep each row on one line")
			} else if inTable && m.openWanted && line[0] != '<' {
				m.diags.Warnf("ragged-row", m.name, number, "this line is in a table but has no cells, so it is not read; write it as a row, or put an empty line before it")
			}
			m.Prose = append(m.Prose, m.line(lines, i, opensItem))
			unclosed = false
			continue
		case (ruled && !inTable) || ((ruled || (!inTable && line[0] == '|') || (inTable && m.untitled())) && m.wanted(cells)):
			m.fits(number, len(cells))
			m.open = &Table{Header: cells, Line: number, Section: len(m.Headings) - 1, Start: m.lineStarts[number-1]}
			if m.openWanted = m.wanted(cells); m.openWanted {
				m.Tables = append(m.Tables, m.open)
			} else {
				m.Others = append(m.Others, m.open)
				m.Strays = append(m.Strays, Stray{Row: Row{number, cells}, Ruled: true})
			}
			if ruled {
				number++
			}
		case m.open != nil && (inTable || line[0] == '|' || m.resumes(cells, number)):
			m.row(line, number, cells)
		default:
			m.Prose = append(m.Prose, m.line(lines, i, opensItem))
			continue
		}
		inTable, unclosed = true, line[0] == '|' && line[len(line)-1] != '|'
		m.open.End = m.lineStarts[number]
	}
}

// untitled reports whether the open table has at most a title for its header, as
// when a wiki or a spreadsheet was exported. Its real header is then a row.
func (m *markdownReader) untitled() bool {
	return !m.openWanted && filled(m.open.Header) <= 1
}

// resumes reports whether a line with no outer pipes is a row of the open table
// that only blank lines part from it.
func (m *markdownReader) resumes(cells []string, number int) bool {
	return len(cells) == len(m.open.Header) && m.Source[m.open.Start] != '|' && strings.TrimSpace(m.Source[m.open.End:m.lineStarts[number-1]]) == ""
}

func (m *markdownReader) row(line string, number int, cells []string) {
	if !m.openWanted {
		m.fits(number, len(cells))
		m.Strays = append(m.Strays, Stray{Row: Row{number, cells}})
		return
	}
	// Rows under a later heading are a table of their own with the same header.
	if section := len(m.Headings) - 1; section != m.open.Section {
		m.open = &Table{Header: m.open.Header, Line: number, Section: section, Start: m.lineStarts[number-1]}
		m.Tables = append(m.Tables, m.open)
	}
	if strings.Contains(line, "`") {
		odd := func(cell string) bool { return strings.Count(cell, "`")%2 == 1 }
		if i := slices.IndexFunc(cells, odd); i >= 0 && slices.ContainsFunc(cells[i+1:], odd) {
			m.diags.Warnf("split-code-span", m.name, number, `a pipe splits a code span, and shifts the cells after it; write it as \|`)
		}
	}
	m.addRow(m.open, number, cells, `write a pipe inside a cell as \|`)
}

// IsDelimiter reports whether a line is the rule under the header of a Markdown table.
func IsDelimiter(line string) bool {
	return strings.Trim(line, "|:- \t") == "" && strings.Contains(line, "-") && strings.Contains(line, "|")
}

// splitCells splits a line at the pipes that are not escaped.
func splitCells(line string, like *Table) []string {
	var cells []string
	if like != nil {
		cells = make([]string, 0, min(len(like.Header), 32))
	}
	line = strings.TrimPrefix(line, "|")
	for from := 0; ; {
		i := strings.IndexByte(line[from:], '|')
		if i >= 0 && from+i > 0 && line[from+i-1] == '\\' {
			from += i + 1
			continue
		}
		cell := line
		if i >= 0 {
			cell, line = line[:from+i], line[from+i+1:]
		}
		if from > 0 {
			cell = strings.ReplaceAll(cell, `\|`, "|")
		}
		if cells, from = append(cells, strings.TrimSpace(cell)), 0; i < 0 || line == "" {
			return cells
		}
	}
}
