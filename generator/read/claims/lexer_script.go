package claims

import (
	"slices"
	"strings"
)

// startsExpression reports whether JavaScript expects a value at the lexer's place.
// There, "/" opens a regular expression and "<" opens markup.
func (l *lexer) startsExpression() bool {
	if len(l.tokens) == 0 {
		return true
	}
	last := l.tokens[len(l.tokens)-1]
	switch {
	case last.kind == word:
		return slices.Contains([]string{"return", "typeof", "case", "of", "in", "else", "yield", "await", "void"}, last.text)
	case last.kind == literal || last.text == "]":
		return false
	case last.text == ")":
		return last.pair > 0 && slices.Contains([]string{"if", "while", "for"}, l.tokens[last.pair-1].text)
	case last.text == "!" || last.text == "+" || last.text == "-":
		return !l.endsPostfix()
	}
	return true
}

// endsPostfix reports whether the last token ends n++, n-- or TypeScript's n!.
func (l *lexer) endsPostfix() bool {
	before := strings.TrimRight(l.src[:l.at], " ")
	operand := strings.TrimRight(before, "!+-")
	operator := before[len(operand):]
	if operand == "" || (operator != "!" && operator != "++" && operator != "--") {
		return false
	}
	end := operand[len(operand)-1]
	return l.isInWord(end) || end == ')' || end == ']'
}

func (l *lexer) regularExpression() bool {
	if l.src[l.at] != '/' || !l.startsExpression() {
		return false
	}
	return l.attempt(func() (string, bool) {
		inClass := false
		for l.at++; l.at < len(l.src) && l.src[l.at] != '\n'; l.at++ {
			switch c := l.src[l.at]; {
			case c == '\\':
				l.at++
			case c == '[' || c == ']':
				inClass = c == '['
			case c == '/' && !inClass:
				l.at++
				return wildcard, true
			}
		}
		return "", false
	})
}

// markup reads an element of JSX, whose text may hold apostrophes and slashes.
func (l *lexer) markup() bool {
	if l.src[l.at] != '<' || !l.startsExpression() {
		return false
	}
	name := l.src[l.at+1 : l.wordEnd(l.at+1)]
	after := l.src[l.at+1+len(name):]
	isType := strings.HasPrefix(after, ",") || strings.HasPrefix(after, " extends ")
	isShift := l.at > 0 && l.src[l.at-1] == '<'
	if isType || isShift || (name == "" && !strings.HasPrefix(after, ">")) {
		return false
	}
	return l.attempt(func() (string, bool) { return wildcard, l.elements() })
}

// elements reads tags and text up to the tag that closes the first, and reports whether there is one.
func (l *lexer) elements() bool {
	depth := 0
	for l.at < len(l.src) {
		c := l.src[l.at]
		l.at++
		switch c {
		case '>', '}':
			return false // text has neither
		case '{':
			if !l.skipHole() {
				return false
			}
		case '<':
			change, closed := l.tag()
			depth += change
			if !closed || depth <= 0 {
				return closed
			}
		}
	}
	return false
}

// tag reads the rest of a tag. change is 1 for one that opens an element, and -1 for one that closes it.
func (l *lexer) tag() (change int, closed bool) {
	change = 1
	if l.peek(l.at) == '/' {
		change = -1
		l.at++
	}
	for types := 0; l.at < len(l.src); {
		rest := l.src[l.at:]
		switch c := rest[0]; {
		case strings.HasPrefix(rest, "/>"):
			l.at += len("/>")
			return 0, true
		case c == '>' && types == 0:
			l.at++
			return change, true
		case c == '<': // <List<Item> />
			types++
			l.at++
		case c == '>':
			types--
			l.at++
		case c == '{':
			l.at++
			l.skipHole()
		case (c == '"' || c == '\'') && l.quoted(l.at+1, quote{close: rest[:1], raw: true, multiline: true}):
		case strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*"):
			l.step()
		default:
			l.at++
		}
	}
	return 0, false
}
