package claims

import (
	"slices"
	"strings"
)

// anyString reads a string of the language's table whose quote stands at start.
// A hole, if one is given, replaces that of the table.
func (l *lexer) anyString(start int, hole string) bool {
	for _, q := range l.quotes {
		if strings.HasPrefix(l.src[start:], q.open) {
			if hole != "" {
				q.hole = hole
			}
			return l.quoted(start+len(q.open), q)
		}
	}
	return false
}

// quoted reads a string whose text begins at start, and reports whether it is closed.
func (l *lexer) quoted(start int, q quote) bool {
	found := l.attempt(func() (string, bool) {
		l.at = max(l.at, start)
		return l.stringText(q)
	})
	if found && l.err == nil {
		l.tokens[len(l.tokens)-1].raw = q.raw
	}
	return found
}

func (l *lexer) stringText(q quote) (text string, closed bool) {
	var before strings.Builder // up to the last hole
	start := l.at
	for l.at < len(l.src) {
		rest := l.src[l.at:]
		switch c := rest[0]; {
		case c == '\\' && !q.raw && (q.hole != "{" || l.peek(l.at+1) != '{'):
			l.at += 2
		case c == '\n' && !q.multiline:
			return "", false
		case q.doubled && strings.HasPrefix(rest, `""`), q.hole == "{" && strings.HasPrefix(rest, "{{"):
			l.at += 2
		case c == q.close[0] && strings.HasPrefix(rest, q.close):
			for q.raw && q.close == `"""` && l.peek(l.at+len(q.close)) == '"' {
				l.at++ // Kotlin ends a string at the last of its quotes
			}
			text = before.String() + l.src[start:l.at]
			l.at += len(q.close)
			return text, true
		case q.hole != "" && strings.HasPrefix(rest, q.hole):
			before.WriteString(l.src[start:l.at] + wildcard)
			l.at += len(q.hole)
			if !l.skipStringHole(q) {
				return "", false
			}
			start = l.at
		default:
			l.at++
		}
	}
	return "", false
}

// skipStringHole is skipHole for a string. In Python and C#, a hole may end in a
// format such as :#x, which is no code, so only its braces and strings are read.
func (l *lexer) skipStringHole(q quote) bool {
	if q.hole != "{" {
		return l.skipHole()
	}
	for depth := 1; l.at < len(l.src); {
		c := l.src[l.at]
		if (c == '"' || c == '\'') && l.quoted(l.at+1, quote{close: string(c)}) {
			continue
		}
		l.at++
		switch c {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth == 0 {
			return true
		}
	}
	return false
}

// prefix returns the word at the lexer's place if it is short, and a quote or # follows it.
func (l *lexer) prefix() string {
	const longest = 3
	for end := l.at; end <= l.at+longest; end++ {
		c := l.peek(end)
		if c == '"' || c == '\'' || c == '#' {
			return l.src[l.at:end]
		}
		if !isLetter(c) && !isDigit(c) {
			break
		}
	}
	return ""
}

// pythonFormat reads a string with a prefix. That of f"..." and t"..." has holes.
func (l *lexer) pythonFormat() bool {
	prefix := strings.ToLower(l.prefix())
	if prefix == "" || strings.Trim(prefix, "rbuft") != "" {
		return false
	}
	hole := ""
	if strings.ContainsAny(prefix, "ft") {
		hole = "{"
	}
	return l.anyString(l.at+len(prefix), hole)
}

// quotedName reads a name in backticks, as Kotlin and R have them.
func (l *lexer) quotedName() bool {
	if l.src[l.at] != '`' || !l.quoted(l.at+1, quote{close: "`", raw: true}) {
		return false
	}
	if l.err == nil {
		l.tokens[len(l.tokens)-1].kind = word
	}
	return true
}

// cppRaw reads R"mark(...)mark".
func (l *lexer) cppRaw() bool {
	const longestMark = 16
	prefix := l.prefix()
	start := l.at + len(prefix) + 1
	if !slices.Contains([]string{"R", "LR", "uR", "UR", "u8R"}, prefix) || l.src[start-1] != '"' {
		return false
	}
	ending, _, found := strings.Cut(l.src[start:min(len(l.src), start+longestMark+1)], "(")
	return found && l.quoted(start+len(ending)+1, quote{close: ")" + ending + `"`, raw: true, multiline: true})
}

// cppNumber reads a number, in which an apostrophe starts no character: 1'000.
func (l *lexer) cppNumber() bool {
	if !isDigit(l.src[l.at]) {
		return false
	}
	end := l.wordEnd(l.at)
	for l.peek(end) == '\'' && l.isInWord(l.peek(end+1)) {
		end = l.wordEnd(end + 1)
	}
	l.add(word, l.src[l.at:end], end)
	return true
}

// csharpString reads a string: plain, verbatim with @, with holes after $, or raw in three quotes or more.
func (l *lexer) csharpString() bool {
	const longestPrefix = 8
	rest := l.src[l.at:]
	head := rest[:min(len(rest), longestPrefix)]
	prefix := head[:len(head)-len(strings.TrimLeft(head, "$@"))]
	rest = rest[len(prefix):]
	quotes := rest[:len(rest)-len(strings.TrimLeft(rest, `"`))]
	verbatim := strings.Contains(prefix, "@")
	if quotes == "" {
		return false
	}
	if len(quotes) >= len(`"""`) && !verbatim {
		return l.quoted(l.at+len(prefix)+len(quotes), quote{close: quotes, raw: true, multiline: true})
	}
	q := quote{close: `"`, raw: verbatim, multiline: verbatim, doubled: verbatim}
	if strings.Contains(prefix, "$") {
		q.hole = "{"
	}
	return l.quoted(l.at+len(prefix)+1, q)
}

// rustRaw reads r"..." and r#"..."#.
func (l *lexer) rustRaw() bool {
	prefix := l.prefix()
	if prefix != "r" && prefix != "br" && prefix != "cr" {
		return false
	}
	rest := l.src[l.at+len(prefix):]
	hashes := rest[:len(rest)-len(strings.TrimLeft(rest, "#"))]
	open := l.at + len(prefix) + len(hashes)
	return l.peek(open) == '"' && l.quoted(open+1, quote{close: `"` + hashes, raw: true, multiline: true})
}

// lifetime reads 'a, where that is not the start of the character 'a'.
func (l *lexer) lifetime() bool {
	if l.src[l.at] != '\'' {
		return false
	}
	end := l.wordEnd(l.at + 1)
	if end == l.at+1 || l.peek(end) == '\'' {
		return false
	}
	l.add(word, l.src[l.at:end], end)
	return true
}

// rRaw reads r"(...)", which may have dashes and other brackets.
func (l *lexer) rRaw() bool {
	if !strings.EqualFold(l.prefix(), "r") || l.src[l.at+1] == '#' {
		return false
	}
	rest := l.src[l.at+2:]
	dashes := rest[:len(rest)-len(strings.TrimLeft(rest, "-"))]
	open := l.at + 2 + len(dashes)
	bracket := strings.IndexByte("([{", l.peek(open))
	if bracket < 0 {
		return false
	}
	ending := ")]}"[bracket:bracket+1] + dashes + l.src[l.at+1:l.at+2]
	return l.quoted(open+1, quote{close: ending, raw: true, multiline: true})
}

// directive reads a line of the preprocessor as one ";", and passes over what #if 0 leaves out.
func (l *lexer) directive() bool {
	if l.src[l.at] != '#' || l.holes > 0 {
		return false
	}
	t := l.begin()
	if !t.first {
		return false
	}
	end := l.lineEnd(l.at)
	words := strings.Fields(l.src[l.at+1 : end])
	if len(words) > 1 && words[0] == "if" && (words[1] == "0" || words[1] == "false") {
		l.finish(t, mark, ";", l.disabledEnd(end))
		return true
	}
	for end < len(l.src) && l.src[end-1] == '\\' {
		end = l.lineEnd(end + 1)
	}
	l.codeLine = l.line
	l.holes++
	for l.at++; l.at < end; {
		l.step()
	}
	l.holes--
	l.finish(t, mark, ";", l.at)
	return true
}

// disabledEnd returns the end of the line that ends the #if 0 before i.
func (l *lexer) disabledEnd(i int) int {
	for depth := 1; i < len(l.src) && depth > 0; {
		start := i + 1
		i = l.lineEnd(start)
		name, isDirective := strings.CutPrefix(strings.TrimSpace(l.src[start:i]), "#")
		name = strings.TrimSpace(name)
		switch {
		case !isDirective:
		case strings.HasPrefix(name, "if"):
			depth++
		case strings.HasPrefix(name, "endif"), depth == 1 && strings.HasPrefix(name, "el"):
			depth--
		}
	}
	return i
}
