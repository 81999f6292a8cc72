package textfile

import (
	"strings"
	"unicode"
)

// simpleYAML reads the YAML that tools write and most people type, several times as
// fast as the library and in a fraction of its memory. It gives up on anything else,
// and on any fault, so the library decides every case that is in doubt. A fuzz test
// holds the two to the same result.
type simpleYAML struct {
	builder
	// text is what is unread of the present line, and starts in the column indent.
	// At the end of the file, indent is -1.
	text         string
	indent, line int
	// rest is the lines after the present one.
	rest   string
	gaveUp bool
}

func simpleYAMLValue(text string) (_ Value, ok bool) {
	if strings.ContainsFunc(text, isUnusual) {
		return Value{}, false
	}
	p := simpleYAML{rest: text}
	p.next()
	if p.text == "---" && p.indent == 0 {
		p.next()
	}
	v := p.block(0)
	return v, !p.gaveUp && p.indent < 0
}

// isUnusual is true for a tab, and for what YAML forbids or takes for a line end.
func isUnusual(r rune) bool {
	if r < '\x7f' {
		return r < ' ' && r != '\n'
	}
	return unicode.IsControl(r) || strings.ContainsRune("\u2028\u2029\ufeff\ufffd\ufffe\uffff", r)
}

// peek returns the line after the present one, less its indent, and what follows it.
func (p *simpleYAML) peek() (text string, indent int, rest string) {
	line, rest, _ := strings.Cut(p.rest, "\n")
	text = strings.TrimLeft(line, " ")
	return text, len(line) - len(text), rest
}

// next moves to the next line that is neither blank nor a comment.
func (p *simpleYAML) next() {
	for p.rest != "" {
		p.text, p.indent, p.rest = p.peek()
		p.line++
		if p.text != "" && p.text[0] != '#' {
			p.text = strings.TrimRight(p.text, " ")
			return
		}
	}
	p.text = ""
	p.indent = -1
}

// skip passes over some bytes of the present line, and the spaces and comment after them.
func (p *simpleYAML) skip(bytes int) {
	after := strings.TrimLeft(p.text[bytes:], " ")
	p.indent += len(p.text) - len(after)
	p.text = after
	if strings.HasPrefix(after, "#") {
		p.text = ""
	}
}

func (p *simpleYAML) isAtItem() bool { return p.text == "-" || strings.HasPrefix(p.text, "- ") }

// block reads the list or mapping that starts here.
func (p *simpleYAML) block(depth int) Value {
	v := Value{Kind: Mapping, Line: int32(p.line)}
	if p.isAtItem() {
		v.Kind = List
	}
	indent := p.indent
	start := len(p.open)
	p.gaveUp = p.gaveUp || indent < 0
	for !p.gaveUp && p.indent == indent && p.isAtItem() == (v.Kind == List) {
		switch {
		case p.check(p.line, depth+1) != nil:
			p.gaveUp = true
		case v.Kind == List:
			p.add(p.listItem(depth + 1))
		default:
			p.add(p.member(depth + 1))
		}
	}
	v, err := p.close(v, start)
	p.gaveUp = p.gaveUp || err != nil || p.indent > indent
	return v
}

func (p *simpleYAML) listItem(depth int) Value {
	indent := p.indent
	p.skip(len("-"))
	if keyLength(p.text) > 0 {
		return p.block(depth)
	}
	return p.scalar(indent)
}

func (p *simpleYAML) member(depth int) Value {
	indent := p.indent
	line := p.line
	key := p.text[:keyLength(p.text)]
	if key == "" {
		p.gaveUp = true
		return Value{}
	}
	p.skip(len(key) + len(":"))
	var v Value
	if p.text != "" {
		v = p.scalar(indent)
	} else {
		p.next()
		if p.indent > indent || (p.indent == indent && p.isAtItem()) {
			v = p.block(depth)
		}
	}
	v.Key = key
	v.Line = int32(line)
	return v
}

// keyLength returns the length of the key that opens a line, or 0.
func keyLength(text string) int {
	const longest = 200
	key, after, found := strings.Cut(text, ":")
	if !found || len(key) > longest || (after != "" && after[0] != ' ') || !isPlain(key) {
		return 0
	}
	return len(key)
}

// isPlain reports whether a text with no quotes around it can only stand for itself.
func isPlain(text string) bool {
	if text == "" || strings.IndexByte("-?:,[]{}#&*!|>'\"%@`<.", text[0]) >= 0 {
		return false
	}
	last := text[len(text)-1]
	return last != ':' && last != ' ' && !strings.Contains(text, ": ") && !strings.Contains(text, " #")
}

// scalar reads a value that starts on the present line, in a block of that indent.
func (p *simpleYAML) scalar(indent int) Value {
	v := Value{Line: int32(p.line)}
	switch {
	case p.text == "|" || p.text == "|-" || p.text == ">" || p.text == ">-":
		v.Text = p.blockText(indent)
	case strings.HasPrefix(p.text, "[") && strings.HasSuffix(p.text, "]"):
		v.Kind = List
		v.Items = p.shortList(p.text[1 : len(p.text)-1])
	case isPlain(p.text):
		v.Text = p.wrappedText(indent)
	default:
		v.Text = p.oneLine(p.text)
	}
	p.next()
	return v
}

// oneLine reads a text that is plain, or has quotes and no escapes.
func (p *simpleYAML) oneLine(text string) string {
	switch text {
	case "~", "null", "Null", "NULL":
		return ""
	}
	if isPlain(text) {
		return text
	}
	isQuoted := len(text) > 1 && (text[0] == '"' || text[0] == '\'') && text[len(text)-1] == text[0]
	if !isQuoted || strings.Count(text, text[:1]) > 2 || strings.Contains(text, `\`) {
		p.gaveUp = true
		return ""
	}
	return text[1 : len(text)-1]
}

// shortList reads what stands between the brackets of [a, b].
func (p *simpleYAML) shortList(text string) (items []Value) {
	if text == "" {
		return nil
	}
	p.values += strings.Count(text, ",") + 1
	if strings.ContainsAny(text, "[]{}:?") || p.values > MaxValues {
		p.gaveUp = true
		return nil
	}
	for item := range strings.SplitSeq(text, ",") {
		items = append(items, Value{Text: p.oneLine(strings.Trim(item, " ")), Line: int32(p.line)})
	}
	return items
}

// wrappedText reads a plain text, which goes on in the lines that are indented under it.
func (p *simpleYAML) wrappedText(indent int) string {
	var lines []string
	for {
		text, deeper, rest := p.peek()
		if deeper <= indent || !isPlain(text) {
			break
		}
		lines = append(lines, text)
		p.rest = rest
		p.line++
	}
	if lines == nil {
		return p.oneLine(p.text)
	}
	return p.text + " " + strings.Join(lines, " ")
}

// blockText reads the lines under a | or a >.
func (p *simpleYAML) blockText(indent int) string {
	first, margin, _ := p.peek()
	p.gaveUp = p.gaveUp || first == "" || margin <= indent
	isFolded := p.text[0] == '>'
	var all strings.Builder
	lineEnds := 0 // since the last line with text
	for !p.gaveUp && p.rest != "" {
		text, deeper, rest := p.peek()
		if text != "" && deeper < margin {
			break
		}
		line := p.rest[:deeper+len(text)]
		p.gaveUp = len(line) == len(p.rest) || (deeper > margin && (isFolded || text == ""))
		if text != "" {
			all.WriteString(lineBreaks(lineEnds, isFolded))
			all.WriteString(line[margin:])
			lineEnds = 0
		}
		lineEnds++
		p.rest = rest
		p.line++
	}
	if !strings.HasSuffix(p.text, "-") {
		all.WriteByte('\n')
	}
	return all.String()
}

// lineBreaks returns what some line ends in a row stand for.
func lineBreaks(count int, isFolded bool) string {
	switch {
	case !isFolded || count == 0:
		return strings.Repeat("\n", count)
	case count == 1:
		return " "
	default:
		return strings.Repeat("\n", count-1)
	}
}
