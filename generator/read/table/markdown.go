package table

import (
	"regexp"
	"slices"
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
	m, err := newMarkdownReader(r)
	if err != nil {
		return err
	}
	for start := 0; start < len(r.Source); {
		end := m.nextHeading(start)
		if !m.readPlain(start, end) {
			end = m.readBlocks(start, end)
		}
		start = end
	}
	return nil
}

func newMarkdownReader(r *reader) (*markdownReader, error) {
	m := &markdownReader{reader: r, lineStarts: make([]int, 1, strings.Count(r.Source, "\n")+2), lastLine: 1}
	offset, headings, prose := 0, 0, 0
	for line := range strings.Lines(r.Source) {
		if err := checkNesting(line, len(m.lineStarts)); err != nil {
			return nil, err
		}
		offset += len(line)
		m.lineStarts = append(m.lineStarts, offset)
		switch line[0] {
		case '#':
			headings++
		case '\n', '|':
		default:
			prose++
		}
	}
	m.Headings = slices.Grow(m.Headings, headings)
	m.Prose = slices.Grow(m.Prose, prose)
	m.parser = parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithParagraphTransformers(util.Prioritized(m, 0)))
	return m, nil
}

// nextHeading returns the start of the first line after an offset that looks like a
// heading, or the end of the text. If it is one, it closes every block above it.
func (m *markdownReader) nextHeading(offset int) int {
	for offset < len(m.Source) {
		found := strings.Index(m.Source[offset:], "\n#")
		if found < 0 {
			break
		}
		offset += found + 1
		if headingLevel(m.Source[offset:]) > 0 {
			return offset
		}
	}
	return len(m.Source)
}

// readBlocks has goldmark read from start up to the heading at end. Where that turns out
// to be inside a fence or HTML, it goes on to a later one. It returns where it stopped.
func (m *markdownReader) readBlocks(start, end int) int {
	m.start = start
	for {
		nextLine, _, _ := strings.Cut(m.Source[end:], "\n")
		m.held = map[ast.Node][]text.Segment{}
		root := m.parser.Parse(text.NewReader([]byte(m.Source[start : end+len(nextLine)])))
		if end < len(m.Source) {
			if root.LastChild().Kind() != ast.KindHeading {
				end = m.nextHeading(end + (end - start))
				continue
			}
			root.RemoveChild(root, root.LastChild())
		}
		_ = ast.Walk(root, m.visit) // which returns no error
		return end
	}
}

// checkNesting refuses what goldmark would take quadratic time over. It estimates the
// depth from the marks of quotes and list items that open the line, and from its indent.
func checkNesting(line string, number int) error {
	if len(line) < MaxNesting {
		return nil
	}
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
	// lastLine is the number that lineOf found last. The next one is near it.
	lastLine int
	plain    plainSection
	parser   parser.Parser
	// start is the offset of the text that goldmark reads.
	start int
	// ordinals has the next number of each open list, outermost first.
	ordinals []int32
	// held is the lines of the blocks that were taken from goldmark.
	held map[ast.Node][]text.Segment
	// open is the last table, wanted or not, which rows after a gap go on with.
	open       *Table
	openWanted bool
}

// Transform takes a paragraph that may hold a table out of goldmark's hands,
// before a rule under it makes it a heading, and before its text is scanned.
func (m *markdownReader) Transform(node *ast.Paragraph, _ text.Reader, _ parser.Context) {
	lines := m.linesOf(node)
	hasPipe := func(line text.Segment) bool { return strings.Contains(m.text(line), "|") }
	if slices.ContainsFunc(lines, hasPipe) {
		block := ast.NewTextBlock()
		m.held[block] = lines
		node.Parent().ReplaceChild(node.Parent(), node, block)
	}
}

// linesOf returns a block's lines, with their offsets in the whole text.
func (m *markdownReader) linesOf(node ast.Node) []text.Segment {
	lines := slices.Clone(node.Lines().Sliced(0, node.Lines().Len()))
	for i := range lines {
		lines[i].Start += m.start
		lines[i].Stop += m.start
	}
	return lines
}

// countItems keeps the numbers of the open lists.
func (m *markdownReader) countItems(node ast.Node, entering bool) {
	list, isList := node.(*ast.List)
	switch {
	case isList && entering:
		m.ordinals = append(m.ordinals, int32(list.Start))
	case isList:
		m.ordinals = m.ordinals[:len(m.ordinals)-1]
	case node.Kind() == ast.KindListItem && !entering:
		m.ordinals[len(m.ordinals)-1]++
	}
}

// marksOf returns the marks of a block's first line.
func (m *markdownReader) marksOf(block ast.Node) Line {
	first := Line{Code: block.Kind() == ast.KindCodeBlock}
	if block.Parent().Kind() != ast.KindListItem || block.PreviousSibling() != nil {
		return first
	}
	first.Item = true
	first.Nested = len(m.ordinals) > 1
	if list, ok := block.Parent().Parent().(*ast.List); ok && list.IsOrdered() {
		first.Numbered = true
		first.Ordinal = m.ordinals[len(m.ordinals)-1]
	}
	return first
}

func (m *markdownReader) visit(node ast.Node, entering bool) (ast.WalkStatus, error) {
	m.countItems(node, entering)
	if !entering || node.Type() != ast.TypeBlock {
		return ast.WalkContinue, nil
	}
	lines, held := m.held[node]
	if !held {
		lines = m.linesOf(node)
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
		m.Fenced = append(m.Fenced, Span{First: number, Last: number + len(lines) - 1})
		unclosed := strings.TrimSpace(m.Source[lines[len(lines)-1].Stop:]) == ""
		if unclosed && (strings.Contains(rest, "|") || strings.Contains(rest, "\n#")) {
			m.fault(number-1, "this code fence is never closed, and hides the rest of the file; close it")
		}
	case *ast.HTMLBlock:
		switch node.HTMLBlockType {
		case ast.HTMLBlockType6, ast.HTMLBlockType7: // any tag but those of scripts and the like
			m.checkHTMLTable(lines)
			m.block(lines, Line{})
		case ast.HTMLBlockType2: // a comment
			if !strings.Contains(rest, "-->") {
				m.fault(number, "this comment is never closed, and hides the rest of the file; close it with -->")
			}
		}
	default:
		m.block(lines, m.marksOf(node))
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

func (m *markdownReader) lineOf(offset int) int {
	for m.lastLine < len(m.lineStarts) && m.lineStarts[m.lastLine] <= offset {
		m.lastLine++
	}
	for m.lineStarts[m.lastLine-1] > offset {
		m.lastLine--
	}
	return m.lastLine
}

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
			h.Underlined = append(h.Underlined, m.line(lines, i, Line{}))
		}
	}
	h.End = m.lineStarts[min(last, len(m.lineStarts)-1)]
	m.Headings = append(m.Headings, h)
}

// line returns one of a block's lines as prose. first has the marks of the block's first line.
func (m *markdownReader) line(lines []text.Segment, i int, first Line) Line {
	line := first
	if i > 0 {
		line = Line{Continues: true, Code: first.Code}
	}
	written := m.Source[lines[i].Start:lines[i].Stop]
	spaces := len(written) - len(strings.TrimLeft(written, " \t"))
	line.Number = m.lineOf(lines[i].Start)
	line.Text = strings.TrimSpace(written)
	line.Indent = lines[i].Start + spaces - m.lineStarts[line.Number-1]
	return line
}
