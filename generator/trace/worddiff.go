package trace

import (
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// Words is a run of words in a comparison of two texts. Runs are parted by a space.
type Words struct {
	Text           string
	Removed, Added bool
}

// WordDiff compares the wording of two texts, word by word.
func WordDiff(before, after string) []Words {
	// The library compares characters, so each distinct word stands in as one.
	var words []string
	numbers := map[string]rune{}
	const first = 0x10000 // above the surrogates, which are no runes
	encode := func(text string) (runes []rune) {
		for word := range strings.FieldsSeq(Wording(text)) {
			if numbers[word] == 0 {
				numbers[word] = first + rune(len(words))
				words = append(words, word)
			}
			runes = append(runes, numbers[word])
		}
		return runes
	}
	old := encode(before)
	current := encode(after)
	const most = 5000
	if len(old)+len(current) > most {
		return []Words{{Text: Wording(before), Removed: true}, {Text: Wording(after), Added: true}}
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // a timeout would read the clock
	var runs []Words
	for _, d := range differ.DiffMainRunes(old, current, false) {
		var run []string
		for _, n := range d.Text {
			run = append(run, words[n-first])
		}
		runs = append(runs, Words{
			Text:    strings.Join(run, " "),
			Removed: d.Type == diffmatchpatch.DiffDelete,
			Added:   d.Type == diffmatchpatch.DiffInsert,
		})
	}
	return runs
}

// MarkedDiff writes a word diff as git does: [-removed-] {+added+}.
func MarkedDiff(before, after string) string {
	var parts []string
	for _, run := range WordDiff(before, after) {
		switch {
		case run.Removed:
			parts = append(parts, "[-"+run.Text+"-]")
		case run.Added:
			parts = append(parts, "{+"+run.Text+"+}")
		default:
			parts = append(parts, run.Text)
		}
	}
	return strings.Join(parts, " ")
}
