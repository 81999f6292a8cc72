package claims

import (
	"strings"

	"github.com/provedby/provedby/internal/textfile"
)

// Chroma, which Hugo links, has lexers for these languages. They read under 1 MB a
// second, so 10,000 test files would take over a minute. This one knows only
// comments, strings, words and brackets.

// maxDepth is how deep brackets, or strings with code in them, may nest.
const maxDepth = 1000

// wildcard stands, in a string or a test's name, for text that only a run knows.
const wildcard = "\x00"

type tokenKind uint8

const (
	mark tokenKind = iota + 1
	word
	literal
)

// token is a word, a string or one mark of punctuation.
type token struct {
	// text is that of a string as it is written, less its quotes, and with a wildcard for each hole.
	text string
	kind tokenKind
	raw  bool
	// first says that no code stands before it on its line, whose indentation is indent.
	first          bool
	indent         int32
	line, lastLine int32
	// pair is the place of a bracket's partner, and for any other token its own place.
	pair int32
}

// comment is one comment with its marks.
type comment struct {
	text           string
	line, lastLine int32
	indent         int32
	// trailing says that code stands before it on its line.
	trailing bool
	// next is the place of the token after it.
	next int
}

type lexer struct {
	*language
	src      string
	at       int
	tokens   []token
	comments []comment
	// open holds the places of the brackets that are not closed yet.
	open []int32

	// line and indent are those of the place counted, and codeLine is the line on which the last token ended.
	counted                int
	line, indent, codeLine int32
	// holes counts the strings and markup that the place is in.
	holes int
	// retread counts the bytes that were read in vain, as of a quote that is never closed.
	retread int
	err     error
}

// lex splits a text. It reuses the lexer's lists.
func (l *lexer) lex(lang *language, src string) error {
	*l = lexer{language: lang, src: src, line: 1, tokens: l.tokens[:0], comments: l.comments[:0], open: l.open[:0]}
	l.indent = l.indentAt(0)
	for l.at < len(src) {
		l.step()
	}
	for _, place := range l.open {
		l.tokens[place].pair = int32(len(l.tokens) - 1)
	}
	return l.err
}

// step reads one token, comment or space.
func (l *lexer) step() {
	rest := l.src[l.at:]
	c := rest[0]
	switch {
	case c <= ' ':
		l.at++
	case strings.HasPrefix(rest, l.lineComment):
		l.addComment(l.lineEnd(l.at))
	case l.blockComments && strings.HasPrefix(rest, "/*"):
		l.addComment(l.blockCommentEnd())
	case l.special != nil && l.special(l):
	case l.isInWord(c):
		end := l.wordEnd(l.at)
		l.add(word, l.src[l.at:end], end)
	case !l.anyString(l.at, ""):
		l.add(mark, rest[:1], l.at+1)
		l.pairBracket(c)
	}
}

func (l *lexer) isInWord(c byte) bool {
	return isLetter(c) || isDigit(c) || c == '_' || c >= 0x80 || (l.inWords != "" && l.inWords[0] == c)
}

func (l *lexer) wordEnd(i int) int {
	for i < len(l.src) && l.isInWord(l.src[i]) {
		i++
	}
	return i
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }

// peek returns the byte at i, or 0 past the end.
func (l *lexer) peek(i int) byte {
	if i >= len(l.src) {
		return 0
	}
	return l.src[i]
}

// lineEnd returns the place of the first line feed from i on, or the end.
func (l *lexer) lineEnd(i int) int {
	if n := strings.IndexByte(l.src[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(l.src)
}

func (l *lexer) blockCommentEnd() int {
	depth := 1
	for i := l.at + len("/*"); i < len(l.src); i++ {
		if l.nests && strings.HasPrefix(l.src[i:], "/*") {
			depth++
			i++
		} else if strings.HasPrefix(l.src[i:], "*/") {
			depth--
			i++
		}
		if depth == 0 {
			return i + 1
		}
	}
	return len(l.src)
}

// countTo brings line and indent up to a place.
func (l *lexer) countTo(place int) {
	lineStart := -1
	for ; l.counted < place; l.counted++ {
		if l.src[l.counted] == '\n' {
			l.line++
			lineStart = l.counted + 1
		}
	}
	if lineStart >= 0 {
		l.indent = l.indentAt(lineStart)
	}
}

func (l *lexer) indentAt(lineStart int) int32 {
	end := lineStart
	for l.peek(end) == ' ' || l.peek(end) == '\t' {
		end++
	}
	return int32(end - lineStart)
}

// add adds the token that reaches from the lexer's place to end.
func (l *lexer) add(kind tokenKind, text string, end int) {
	l.finish(l.begin(), kind, text, end)
}

// begin returns a token that starts at the lexer's place.
func (l *lexer) begin() token {
	l.countTo(l.at)
	return token{first: l.codeLine < l.line, indent: l.indent, line: l.line, pair: int32(len(l.tokens))}
}

// finish adds a token in the place of all that were read since it began, as in its holes.
func (l *lexer) finish(t token, kind tokenKind, text string, end int) {
	l.countTo(end)
	t.kind = kind
	t.text = text
	t.lastLine = l.line
	l.dropTokens(int(t.pair))
	l.tokens = append(l.tokens, t)
	l.codeLine = l.line
	l.at = end
}

// dropTokens drops the tokens from a place on, and keeps the comments among them.
func (l *lexer) dropTokens(place int) {
	l.tokens = l.tokens[:place]
	for len(l.open) > 0 && int(l.open[len(l.open)-1]) >= place {
		l.open = l.open[:len(l.open)-1]
	}
	for i := len(l.comments) - 1; i >= 0 && l.comments[i].next > place; i-- {
		l.comments[i].next = place
	}
}

func (l *lexer) addComment(end int) {
	l.countTo(l.at)
	c := comment{
		text: l.src[l.at:end], line: l.line, indent: l.indent, trailing: l.codeLine == l.line, next: len(l.tokens),
	}
	l.countTo(end)
	c.lastLine = l.line
	l.comments = append(l.comments, c)
	l.at = end
}

// pairBracket opens or closes a bracket with the last token. Brackets in holes are not paired.
func (l *lexer) pairBracket(c byte) {
	kind := strings.IndexByte("([{)]}", c)
	place := int32(len(l.tokens) - 1)
	switch {
	case kind < 0 || l.holes > 0:
	case kind < 3 && len(l.open) == maxDepth:
		l.giveUp()
	case kind < 3:
		l.open = append(l.open, place)
	case len(l.open) > 0:
		opening := l.open[len(l.open)-1]
		l.open = l.open[:len(l.open)-1]
		l.tokens[opening].pair = place
		l.tokens[place].pair = opening
	}
}

// attempt reads a string or markup that may prove to be none. read starts at the lexer's
// place, and leaves it at the end. If it fails, the lexer is put back.
func (l *lexer) attempt(read func() (text string, ok bool)) bool {
	t := l.begin()
	start := l.at
	comments := len(l.comments)
	codeLine := l.codeLine
	l.holes++
	if l.holes > maxDepth {
		l.giveUp()
	}
	text, ok := read()
	l.holes--
	l.at = min(l.at, len(l.src))
	if ok && l.err == nil {
		l.finish(t, literal, text, l.at)
		return true
	}
	l.retread += l.at - start
	if l.retread > 16*len(l.src) {
		l.giveUp()
	}
	if l.err != nil {
		l.at = len(l.src)
		return true
	}
	l.comments = l.comments[:comments]
	l.dropTokens(int(t.pair))
	l.at = start
	l.counted = start
	l.line = t.line
	l.indent = t.indent
	l.codeLine = codeLine
	return false
}

// skipHole reads the code in a string or in markup, and the "}" that ends it.
func (l *lexer) skipHole() bool {
	l.add(mark, "{", l.at) // what follows starts an expression
	for depth := 1; l.at < len(l.src); l.step() {
		switch l.src[l.at] {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth == 0 {
			l.at++
			return true
		}
	}
	return false
}

func (l *lexer) giveUp() {
	if l.err == nil {
		l.err = textfile.Faultf(int(l.line),
			"this nests deeper than the limit of %d, or has too many quotes that are never closed", maxDepth)
	}
	l.at = len(l.src)
}
