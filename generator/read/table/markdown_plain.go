package table

import (
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/text"
)

// Most sections of a specification hold only a heading, paragraphs and lists. Those
// are read here, several times faster than goldmark builds its tree, to the same result.

// plainSection is the blocks of such a section. Its slices serve one section after another.
type plainSection struct {
	blocks []plainBlock
	lines  []text.Segment
	// items are the list items that are open, outermost first.
	items       []plainItem
	inParagraph bool
}

// plainBlock is a heading or a paragraph, whose lines go up to those of the next block.
type plainBlock struct {
	// level is 0 for a paragraph.
	level int
	first int
	// marks are those of its first line.
	marks Line
}

type plainItem struct {
	// indent is that of its content, and mark the last character of its bullet or number.
	indent  int
	mark    byte
	ordinal int
}

// readPlain reads the section between two offsets, if it is plain.
func (m *markdownReader) readPlain(start, end int) bool {
	s := &m.plain
	*s = plainSection{blocks: s.blocks[:0], lines: s.lines[:0], items: s.items[:0]}
	count := strings.Count(m.Source[start:end], "\n") + 1
	s.blocks = slices.Grow(s.blocks, count)
	s.lines = slices.Grow(s.lines, count)
	for line := range strings.Lines(m.Source[start:end]) {
		if !s.add(strings.TrimSuffix(line, "\n"), start) {
			return false
		}
		start += len(line)
	}
	for i, block := range s.blocks {
		last := len(s.lines)
		if i+1 < len(s.blocks) {
			last = s.blocks[i+1].first
		}
		if block.level > 0 {
			m.heading(block.level, s.lines[block.first:last])
		} else {
			m.block(s.lines[block.first:last], block.marks)
		}
	}
	return true
}

// add takes the line at an offset, and reports whether the section is still plain.
func (s *plainSection) add(line string, offset int) bool {
	content := strings.TrimLeft(line, " ")
	indent := len(line) - len(content)
	depth, extraIndent := s.depthAt(indent)
	whole := text.NewSegment(offset+indent, offset+len(line))
	switch {
	case content == "":
		s.inParagraph = false
	case extraIndent >= codeIndent:
		return false
	case isText(content) && s.inParagraph:
		s.lines = append(s.lines, whole)
	case isText(content):
		s.items = s.items[:depth]
		s.open(plainBlock{}, whole)
	case line == "---" && !s.inParagraph:
		s.items = s.items[:0]
	case headingLevel(line) > 0:
		return s.addHeading(line, whole)
	default:
		return s.addItem(content, indent, whole)
	}
	return true
}

// codeIndent is the indent that makes a line code.
const codeIndent = 4

// depthAt returns how many of the open items hold a line with that indent, and how much of it is left.
func (s *plainSection) depthAt(indent int) (depth, left int) {
	left = indent
	for depth < len(s.items) && s.items[depth].indent <= indent {
		left = indent - s.items[depth].indent
		depth++
	}
	return depth, left
}

func (s *plainSection) open(block plainBlock, line text.Segment) {
	block.first = len(s.lines)
	s.blocks = append(s.blocks, block)
	s.lines = append(s.lines, line)
	s.inParagraph = block.level == 0
}

func (s *plainSection) addHeading(line string, whole text.Segment) bool {
	level := headingLevel(line)
	title := strings.TrimSpace(line[level:])
	s.open(plainBlock{level: level}, whole.WithStart(whole.Start+level+1))
	return title != "" && !strings.HasSuffix(title, "#")
}

// addItem takes a line that can only be plain as the start of a list item.
func (s *plainSection) addItem(content string, indent int, whole text.Segment) bool {
	mark := listMark(content)
	rest := strings.TrimLeft(content[len(mark):], " ")
	width := len(content) - len(rest)
	if mark == "" || width == len(mark) || width-len(mark) > codeIndent || !isText(rest) {
		return false
	}
	item := plainItem{indent: indent + width, mark: mark[len(mark)-1]}
	isNumbered := len(mark) > 1
	if isNumbered {
		item.ordinal, _ = strconv.Atoi(mark[:len(mark)-1]) // it is a few digits
	}
	depth, _ := s.depthAt(indent)
	switch {
	case depth < len(s.items) && s.items[depth].mark == item.mark:
		item.ordinal = s.items[depth].ordinal + 1
	case s.inParagraph && isNumbered && item.ordinal != 1:
		return false // it may only be a number in a wrapped sentence
	}
	s.items = append(s.items[:depth], item)
	marks := Line{Item: true, Nested: depth > 0, Numbered: isNumbered}
	if isNumbered {
		marks.Ordinal = int32(item.ordinal)
	}
	s.open(plainBlock{marks: marks}, whole.WithStart(whole.Start+width))
	return true
}

// headingLevel returns the number of "#" that open a heading's line, or 0 for any other line.
func headingLevel(line string) int {
	const deepest = 6
	level := len(line) - len(strings.TrimLeft(line, "#"))
	if level > deepest || !strings.HasPrefix(line[level:], " ") {
		return 0
	}
	return level
}

// listMark returns the bullet or number that a list item would open with, or "".
func listMark(content string) string {
	const mostDigits = 9
	digits := 0
	for digits < len(content) && content[digits] >= '0' && content[digits] <= '9' {
		digits++
	}
	marks := "-+*"
	if digits > 0 {
		marks = ".)"
	}
	if digits > mostDigits || digits == len(content) || strings.IndexByte(marks, content[digits]) < 0 {
		return ""
	}
	after := content[digits+1:]
	if after != "" && after[0] > ' ' {
		return ""
	}
	return content[:digits+1]
}

// isText reports whether a line's content can be nothing but a line of a paragraph.
func isText(content string) bool {
	if content == "" || content[0] <= ' ' {
		return false
	}
	switch content[0] {
	case '#', '>', '<':
		return false
	case '`', '~':
		return !strings.HasPrefix(content, "```") && !strings.HasPrefix(content, "~~~")
	case '-', '*', '_', '=':
		if strings.Trim(content, "-*_= \t") == "" {
			return false
		}
	}
	return listMark(content) == ""
}
