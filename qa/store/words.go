package store

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/provedby/provedby/qa/internal/lists"
)

// maxWord keeps a pasted hash or blob from becoming a phrase of many tokens.
const maxWord = 200

func isToken(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// Words splits typed text into distinct words for Find. No character is an
// operator, so any text is a valid query.
func Words(text string) []string {
	separates := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) || r == '"' }
	var words []string
	for word := range strings.FieldsFuncSeq(strings.ToValidUTF8(text, " "), separates) {
		word = strings.ToValidUTF8(word[:min(len(word), maxWord)], "")
		words = append(words, strings.TrimFunc(word, func(r rune) bool { return !isToken(r) && !unicode.IsMark(r) }))
	}
	return lists.Except(lists.Distinct(words), "")
}

// phrase quotes a word for FTS5. It matches as a prefix unless it ends in a
// digit, so that "kett" finds the kettle and REQ-1 does not find REQ-10.
func phrase(word string) string {
	quoted := `"` + spaced(word) + `"`
	last, _ := utf8.DecodeLastRuneInString(word)
	if unicode.IsDigit(last) {
		return quoted
	}
	return quoted + "*"
}

// spaced makes a token of each character of the scripts that put no spaces
// between words.
func spaced(text string) string {
	unspaced := func(r rune) bool {
		return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	}
	if !strings.ContainsFunc(text, unspaced) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if unspaced(r) {
			b.WriteString(" " + string(r) + " ")
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// searchable is a text followed by the parts of its CamelCase names, so that
// both "testexport" and "csv" find TestExportCSV.
func searchable(text string) string {
	text = strings.ReplaceAll(text, "\x00", " ")
	var parts strings.Builder
	for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isToken(r) }) {
		start := 0
		before := ' '
		for i, r := range name {
			next, _ := utf8.DecodeRuneInString(name[i+utf8.RuneLen(r):])
			if i > 0 && unicode.IsUpper(r) && (unicode.IsLower(before) || unicode.IsLower(next)) {
				parts.WriteString(" " + name[start:i])
				start = i
			}
			before = r
		}
		if start > 0 {
			parts.WriteString(" " + name[start:])
		}
	}
	return spaced(text + parts.String())
}
