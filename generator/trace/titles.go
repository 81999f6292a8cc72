package trace

import (
	"bytes"
	"index/suffixarray"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"
)

// titleIndex finds words in the titles of tests, without a pass over every test.
type titleIndex struct {
	tests []*Test
	// titles holds the full title of each test, from its place in starts on.
	titles string
	starts []int
	index  *suffixarray.Index
	files  func() fileIndex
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
	x.files = sync.OnceValue(func() fileIndex { return newFileIndex(tests) })
	return x
}

func (x *titleIndex) title(i int) string { return x.titles[x.starts[i] : x.starts[i+1]-1] }

// holding returns the places in tests of those whose titles hold the text, in order.
func (x *titleIndex) holding(text string) []int {
	places := x.index.Lookup([]byte(text), -1)
	for i, offset := range places {
		places[i] = sort.SearchInts(x.starts, offset+1) - 1
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// containing returns the tests whose titles hold the text as whole words.
func (x *titleIndex) containing(text string) (tests []*Test) {
	for _, i := range x.holding(text) {
		if (pattern{text}).isIn(x.title(i)) {
			tests = append(tests, x.tests[i])
		}
	}
	return tests
}

// startsWords reports whether no word, identifier or ID runs into title[start:end].
func startsWords(title string, start, end int) bool {
	text := title[start:end]
	first, _ := utf8.DecodeRuneInString(text)
	before, _ := utf8.DecodeLastRuneInString(title[:start])
	if !joins(first, text, title[:start]) {
		return true
	}
	return !joins(before, text, title[:start]) && (before != '-' || startsWhole(title, start))
}

// endsWords reports whether title[start:end] is not the start of a longer word,
// identifier or ID: TC-1 is not in TC-10 or TC-1.2, nor test_flag in test_flag_set.
func endsWords(title string, start, end int) bool {
	text := title[start:end]
	last, _ := utf8.DecodeLastRuneInString(text)
	after, _ := utf8.DecodeRuneInString(title[end:])
	if joins(last, text, title[:end]) && joins(after, text, title[:end]) {
		return false
	}
	return !isDigit(title[end-1]) || endsWhole(title, end)
}

// joins reports whether a character at an edge of the text is part of a word. An
// underscore is, unless the text has a dash and so is no identifier, or the title
// so far has reached a Go subtest, in which it stands for a space.
func joins(r rune, text, titleSoFar string) bool {
	if r != '_' {
		return isWordRune(r)
	}
	inSubtest := isGoName(titleSoFar) && strings.Contains(titleSoFar, "/")
	return !inSubtest && !strings.Contains(text, "-")
}
