package trace

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// startsWhole reports whether no longer ID or word runs into position i.
func startsWhole(text string, i int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	switch before {
	case '-':
		earlier, _ := utf8.DecodeLastRuneInString(text[:i-1])
		return !isWordRune(earlier)
	case '.': // SYS.REQ-1 is another ID, but suite.REQ-1 is REQ-1 in a suite
		return !isUpper(at(text, i-2)) && !isDigit(at(text, i-2))
	}
	return !isWordRune(before)
}

// endsWhole reports whether an ID that ends at i is not the start of a longer one.
func endsWhole(text string, i int) bool {
	after, _ := utf8.DecodeRuneInString(text[i:])
	if after != '-' && after != '.' {
		return !isWordRune(after)
	}
	// REQ-1.2, REQ-1-A and REQ-1.a go on. REQ-1-based and REQ-1.test.js do not.
	next := at(text, i+1)
	startsWord := isLetter(next) && isLower(at(text, i+2))
	return startsWord || (!isLetter(next) && !isDigit(next))
}

// isWordRune leaves out the scripts that put no space between words.
func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return isLetter(byte(r)) || isDigit(byte(r))
	}
	return unicode.IsDigit(r) || unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic)
}

// at returns the byte at i, or 0 outside the text.
func at(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

// skip returns the first place from i on whose byte is not one to skip over.
func skip(text string, i int, over func(byte) bool) int {
	for i < len(text) && over(text[i]) {
		i++
	}
	return i
}

func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return isUpper(c) || isLower(c) }

// The characters that stand for "-": hyphens always, and dashes inside an ID.
const (
	hyphens = "\u2010\u2011\u2012\u2043\u2212\ufe63\uff0d"
	dashes  = "\u00ad\u2013\u2014\u2015"
)

func plainHyphens(text string) string {
	if isASCII(text) {
		return text
	}
	return replaceWithHyphen(text, hyphens)
}

func replaceWithHyphen(text, characters string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(characters, r) {
			return '-'
		}
		return r
	}, text)
}

func isASCII(text string) bool {
	return skip(text, 0, func(c byte) bool { return c < utf8.RuneSelf }) == len(text)
}
