package table

import (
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

// readMarkdown lets goldmark find the blocks, so that fences, comments, lists and
// quotes mean what they do anywhere else. The cells are split here, because
// goldmark's table extension silently cuts a row that is too long.
func (r *reader) readMarkdown() error {
	m := &markdownReader{reader: r, lineStarts: []int{0}, held: map[ast.Node][]text.Segment{}}
	offset := 0
	for line := range strings.Lines(r.Source) {
		if err := checkNesting(line, len(m.lineStarts)); err != nil {
			return err
		}
		offset += len(line)
		m.lineStarts = append(m.lineStarts, offset)
	}
	blocks := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithParagraphTransformers(util.Prioritized(m, 0)))
	return ast.Walk(blocks.Parse(text.NewReader([]byte(r.Source))), m.visit)
}

// checkNesting refuses what goldmark would take quadratic time over. It estimates the
// depth from the marks of quotes and list items that open the line, and from its indent.
func checkNesting(line string, number int) error {
	depth := 0
	previous := ' '
	for _, c := range line {
		if !strings.ContainsRune("> \t-+*.)0123456789", c) {
			break
		}
		endsListMark := c == ' ' && previous != ' ' && previous != '>'
		if c == '>' || endsListMark {
			depth++
		}
		previous = c
	}
	item := strings.TrimLeft(line, " \t")
	if depth > 0 && strings.IndexAny(item, ">-+*0123456789") == 0 {
		indent := strings.TrimSuffix(line, item)
		depth += len(strings.ReplaceAll(indent, "\t", "    ")) / 4
	}
	if depth > MaxNesting {
		return textfile.Faultf(number, "this line nests over the limit of %d quotes or lists; flatten it", MaxNesting)
	}
	return nil
}

type markdownReader struct {
	*reader
	// lineStarts has the offset of each line, and then the end of the text.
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
	hasPipe := func(line text.Segment) bool { return strings.Contains(m.text(line), "|") }
	if slices.ContainsFunc(lines, hasPipe) {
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
	number := m.lineOf(lines[0].Start)
	rest := m.Source[lines[0].Start:]
	switch node := node.(type) {
	case *ast.Heading:
		m.heading(node.Level, lines)
	case *ast.FencedCodeBlock:
		unclosed := strings.TrimSpace(m.Source[lines[len(lines)-1].Stop:]) == ""
		if unclosed && (strings.Contains(rest, "|") || strings.Contains(rest, "\n#")) {
			m.fault(number-1, "this code fence is never closed, and hides the rest of the file; close it")
		}
	case *ast.HTMLBlock:
		switch node.HTMLBlockType {
		case ast.HTMLBlockType6, ast.HTMLBlockType7: // any tag but those of scripts and the like
			m.checkHTMLTable(lines)
			m.block(lines, false)
		case ast.HTMLBlockType2: // a comment
			if !strings.Contains(rest, "-->") {
				m.fault(number, "this comment is never closed, and hides the rest of the file; close it with -->")
			}
		}
	default:
		opensItem := node.Parent().Kind() == ast.KindListItem && node.PreviousSibling() == nil
		m.block(lines, opensItem)
	}
	return ast.WalkSkipChildren, nil
}

var htmlCell = regexp.MustCompile(`(?is)<t[hd]\b[^>]*>(.*?)</t[hd]>`)

// checkHTMLTable reports a wanted table that is written in HTML, which is not read.
func (m *markdownReader) checkHTMLTable(lines []text.Segment) {
	first, _, _ := strings.Cut(m.Source[lines[0].Start:lines[len(lines)-1].Stop], "</tr>")
	var header []string
	for _, cell := range htmlCell.FindAllStringSubmatch(first, MaxColumns) {
		header = append(header, cell[1])
	}
	if header != nil && m.wanted(header) {
		m.fault(m.lineOf(lines[0].Start),
			"this table is HTML, and its rows cannot be read; write it with pipes, or export it as CSV")
	}
}

func (m *markdownReader) lineOf(offset int) int { return sort.SearchInts(m.lineStarts, offset+1) }

func (m *markdownReader) text(s text.Segment) string {
	return strings.TrimSpace(m.Source[s.Start:s.Stop])
}

func (m *markdownReader) heading(level int, lines []text.Segment) {
	first := m.lineOf(lines[0].Start)
	last := m.lineOf(lines[len(lines)-1].Start)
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
