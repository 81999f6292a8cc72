package trace

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// CaseName returns what the cases of one parameterised test have in common: a title
// less its parameters. It goes by the title alone, and is only for showing tests
// together. No verdict rests on it.
//
//	TestParse/empty_input          TestParse      Go, GoogleTest
//	test_parse[utf-8-3]            test_parse     pytest, JUnit
//	Parses(text: "a", size: 3)     Parses         NUnit, xUnit.net, MSTest
//	testParse with data set #0     testParse      PHPUnit
//	parse "a/b" gives 2 parts      parse * gives * parts     it.each, and tests made in a loop
func CaseName(title string) string {
	name, _, hasData := strings.Cut(title, " with data set ")
	if hasData {
		return name
	}
	end := strings.IndexFunc(title, func(r rune) bool { return !isWordRune(r) && !strings.ContainsRune("_.:$+-", r) })
	if end > 0 && areParameters(title, end) {
		return title[:end]
	}
	return withoutValues(title)
}

// areParameters reports whether all that follows the identifier title[:end] is its parameters.
func areParameters(title string, end int) bool {
	rest := title[end:]
	switch rest[0] {
	case '/':
		return isGoName(title) || strings.Trim(rest, "/0123456789") == ""
	case '[': // pytest quotes nothing, so its brackets need not pair up
		return strings.HasSuffix(rest, "]")
	case ' ':
		return strings.HasPrefix(rest, " (") && strings.Index(rest, ")") == len(rest)-1
	case '(', '<':
		return pieceEnd(title) == len(title)
	default:
		return false
	}
}

// withoutValues writes * for each run of values in a sentence.
func withoutValues(title string) string {
	kept := make([]string, 0, 32) // this stays on the stack
	changed := false
	for rest := strings.TrimSpace(title); rest != ""; {
		end := pieceEnd(rest)
		piece := rest[:end]
		rest = strings.TrimLeft(rest[end:], " ")
		if isPlainWord(piece) {
			kept = append(kept, piece)
			continue
		}
		changed = true
		if call := strings.IndexByte(piece, '('); call > 0 && isPlainWord(piece[:call]) {
			kept = append(kept, piece[:call]+"*")
		} else if len(kept) == 0 || !strings.HasSuffix(kept[len(kept)-1], "*") {
			kept = append(kept, "*")
		}
	}
	if !changed {
		return title
	}
	return strings.Join(kept, " ")
}

// pieceEnd returns where the first word or value of a text ends: at a space that is
// outside quotes, brackets, braces and the arguments of a call.
func pieceEnd(text string) int {
	depth := 0
	var quote byte
	for i := range len(text) {
		c := text[i]
		switch {
		case quote != 0:
			if c == quote && text[i-1] != '\\' {
				quote = 0
			}
		case c == '"' || (c == '\'' && (i == 0 || depth > 0)):
			quote = c
		case c == '[' || c == '{' || (c == '(' && i > 0):
			depth++
		case c == ']' || c == '}' || c == ')':
			depth = max(0, depth-1)
		case c == ' ' && depth == 0:
			return i
		}
	}
	return len(text)
}

// isPlainWord reports whether a piece of a sentence is a word, an identifier or an
// ID, with the punctuation around it, or a mark between groups.
func isPlainWord(piece string) bool {
	if piece == ">" || piece == "›" {
		return true
	}
	word := strings.TrimRight(strings.TrimLeft(piece, "(`@"), "()`,.:;!?")
	first, _ := utf8.DecodeRuneInString(word)
	isSentence := unicode.IsDigit(first) && strings.ContainsFunc(word, IsUnspaced)
	if !unicode.IsLetter(first) && first != '_' && !isSentence {
		return false
	}
	return !strings.ContainsFunc(word, func(r rune) bool {
		return !isWordRune(r) && !unicode.IsMark(r) && !strings.ContainsRune("_-.'’", r) && r < utf8.RuneSelf
	})
}

// IsUnspaced reports whether a letter is of a script that puts no spaces between words.
func IsUnspaced(r rune) bool {
	return r >= 0xE00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}
