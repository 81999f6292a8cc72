package suggest

import (
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"

	"github.com/provedby/provedby/generator/trace"
)

const (
	// maxText is how many bytes of a statement, a title or a test's code are read.
	maxText = 8 << 10
	// maxWord is the length from which a word is taken for data, such as a hash.
	maxWord = 40
	// startLength is how many letters two words must open with to be akin, as config and configuration are.
	startLength = 4
)

var linkTarget = regexp.MustCompile(`\]\([^)\s]*\)`)

// wordsOf returns the words of a text as they are written. It splits identifiers such as
// parseHTTPHeader2, and gives each pair of letters in a script that has no spaces.
func wordsOf(text string) iter.Seq[string] {
	text = norm.NFKC.String(text[:min(len(text), maxText)])
	if strings.Contains(text, "](") {
		text = linkTarget.ReplaceAllString(text, " ")
	}
	return func(yield func(string) bool) {
		for rest := text; rest != ""; {
			length, step := wordAt(rest)
			if length > 0 && length < maxWord && !yield(rest[:length]) {
				return
			}
			rest = rest[step:]
		}
	}
}

// class is a kind of character. A word ends where the kind changes.
type class int

const (
	other class = iota
	lower
	upper
	digit
	unspaced
)

// classAt returns the class and the size of a text's first character.
func classAt(text string) (class, int) {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case 'a' <= r && r <= 'z':
		return lower, size
	case unicode.IsUpper(r):
		return upper, size
	case unicode.IsDigit(r):
		return digit, size
	case r < utf8.RuneSelf:
		return other, size
	case trace.IsUnspaced(r):
		return unspaced, size
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return lower, size
	default:
		return other, size
	}
}

// wordAt returns the length of the word that opens a text, or 0, and where the next may start.
func wordAt(text string) (length, step int) {
	first, end := classAt(text)
	next, size := classAt(text[end:])
	switch {
	case first == other:
		return 0, end
	case first == unspaced && next == unspaced:
		return end + size, end
	case first == upper && next == lower:
		first = lower
	}
	for ; next == first; next, size = classAt(text[end:]) {
		if first == upper && opensWord(text[end+size:]) {
			break
		}
		end += size
	}
	if first == upper && strings.HasPrefix(text[end:], "s") { // IDs
		end++
	}
	return end, end
}

// opensWord reports whether the capital before a text opens a word, and is not the end of a plural such as IDs.
func opensWord(text string) bool {
	first, size := classAt(text)
	second, _ := classAt(text[size:])
	return first == lower && (text[0] != 's' || second == lower)
}

// term is the number of something that two texts can have in common.
type term int32

// kind is a sort of term.
type kind uint8

const (
	stem   kind = iota // a word less its ending
	filler             // a word such as "the", or one letter or digit
	start              // the first letters of a word
	pair               // two stems in a row
)

// none is the term of a word that has no start.
const none term = -1

// word is the terms of one word.
type word struct{ stem, start term }

type spelling struct {
	kind kind
	text string
}

// vocabulary numbers the terms of a project. Once the index is built, it is only read.
type vocabulary struct {
	words     map[string]word
	spellings map[spelling]term
	pairs     map[[2]term]term
	kinds     []kind
}

func newVocabulary() *vocabulary {
	return &vocabulary{words: map[string]word{}, spellings: map[spelling]term{}, pairs: map[[2]term]term{}}
}

func (v *vocabulary) newTerm(k kind) term {
	v.kinds = append(v.kinds, k)
	return term(len(v.kinds) - 1)
}

func (v *vocabulary) term(s spelling) term {
	t, known := v.spellings[s]
	if !known {
		t = v.newTerm(s.kind)
		v.spellings[s] = t
	}
	return t
}

// known returns the stems and starts of a text's words that the project has too.
func (v *vocabulary) known(text string) (terms vector) {
	for written := range wordsOf(text) {
		for _, s := range spellingsOf(written) {
			if t, known := v.spellings[s]; known && s.kind != filler {
				terms = append(terms, entry{t, 1})
			}
		}
	}
	return terms.summed()
}

// spellingsOf returns a word's stem, and its start if it has one.
func spellingsOf(written string) []spelling {
	text := strings.ToLower(written)
	letters := []rune(text)
	switch {
	case english.IsStopWord(text) || len(text) == 1:
		return []spelling{{filler, text}}
	case unicode.IsDigit(letters[0]):
		return []spelling{{stem, text}}
	case len(letters) < startLength:
		return []spelling{{stem, english.Stem(text, true)}}
	default:
		return []spelling{{stem, english.Stem(text, true)}, {start, string(letters[:startLength])}}
	}
}

func (v *vocabulary) word(written string) word {
	w, known := v.words[written]
	if known {
		return w
	}
	written = strings.Clone(written) // so that the index holds on to no source file
	spellings := spellingsOf(written)
	w = word{v.term(spellings[0]), none}
	if len(spellings) > 1 {
		w.start = v.term(spellings[1])
	}
	v.words[written] = w
	return w
}

// count returns how often a text has each term. A word counts for less the later it
// comes, by fade. Only a requirement's text adds new pairs, since no others can match.
func (v *vocabulary) count(text string, fade float32, addPairs bool) vector {
	counts := make(vector, 0, 8+min(len(text), maxText)/3)
	previous := none
	place := float32(0)
	for written := range wordsOf(text) {
		w := v.word(written)
		weight := 1 / (1 + fade*place)
		counts = append(counts, entry{w.stem, weight})
		if v.kinds[w.stem] == filler {
			continue
		}
		if w.start != none {
			counts = append(counts, entry{w.start, weight})
		}
		both := [2]term{previous, w.stem}
		t, known := v.pairs[both]
		if !known && addPairs && previous != none {
			t, known = v.newTerm(pair), true
			v.pairs[both] = t
		}
		if known {
			counts = append(counts, entry{t, weight})
		}
		previous = w.stem
		place++
	}
	return counts.summed()
}
