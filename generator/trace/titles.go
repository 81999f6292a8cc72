package trace

import (
	"bytes"
	"index/suffixarray"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"
)

// titleIndex finds words in the titles of tests, without a pass over every test.
type titleIndex struct {
	tests []*Test
	// titles holds the full title of each test, from its place in starts on.
	titles string
	starts []int
	index  *suffixarray.Index
}

func newTitleIndex(tests []*Test) *titleIndex {
	x := &titleIndex{tests: tests, starts: make([]int, len(tests)+1)}
	var titles bytes.Buffer
	for i, t := range tests {
		titles.WriteString(t.FullTitle())
		titles.WriteByte(0)
		x.starts[i+1] = titles.Len()
	}
	x.titles = titles.String()
	x.index = suffixarray.New(titles.Bytes())
	return x
}

// containing returns the tests whose titles hold the text as whole words.
func (x *titleIndex) containing(text string) []*Test {
	offsets := x.index.Lookup([]byte(text), -1)
	slices.Sort(offsets)
	var tests []*Test
	for _, offset := range offsets {
		i := sort.SearchInts(x.starts, offset+1) - 1
		title := x.titles[x.starts[i] : x.starts[i+1]-1]
		start := offset - x.starts[i]
		if start+len(text) <= len(title) && isWholeWords(title, start, start+len(text)) {
			tests = append(tests, x.tests[i])
		}
	}
	return slices.Compact(tests)
}

// isWholeWords reports whether title[start:end] is no part of a longer word,
// identifier or ID: TC-1 is not in TC-10 or TC-1.2, nor test_flag in test_flag_set.
func isWholeWords(title string, start, end int) bool {
	text := title[start:end]
	// An underscore joins an identifier. Text with a dash is none, and in a Go
	// subtest an underscore stands for a space.
	joins := func(r rune, at int) bool {
		isSpace := strings.Contains(text, "-") || (isGoName(title) && strings.Contains(title[:at], "/"))
		return isWordRune(r) || (r == '_' && !isSpace)
	}
	first, _ := utf8.DecodeRuneInString(text)
	before, _ := utf8.DecodeLastRuneInString(title[:start])
	if joins(first, start) && (joins(before, start) || (before == '-' && !startsWhole(title, start))) {
		return false
	}
	last, _ := utf8.DecodeLastRuneInString(text)
	after, _ := utf8.DecodeRuneInString(title[end:])
	if joins(last, end) && joins(after, end) {
		return false
	}
	return !isDigit(title[end-1]) || endsWhole(title, end)
}
