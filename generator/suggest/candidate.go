package suggest

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/internal/shell"
)

// maxWords is how many matched words a candidate lists.
const maxWords = 8

// Candidate is a test that may prove a requirement. Nobody has confirmed that it does.
type Candidate struct {
	Title  string   `json:"title" jsonschema:"The title, less what stands in groups. Of several cases, the first one's."`
	Groups []string `json:"groups,omitempty"`
	Tier   string   `json:"tier"`
	File   string   `json:"file"`
	// Status is the worst of Tests.
	Status trace.Status `json:"status"`
	Score  float64      `json:"score" jsonschema:"From 0 to 1. It ranks, and is no probability."`
	Words  []string     `json:"words" jsonschema:"The requirement's words that the test has too, the weightiest first."`
	// Name is the full title, less the parameters where there are Cases.
	Name  string `json:"name" jsonschema:"What to give to the command link, after FILE:: if other files have it too."`
	Cases int    `json:"cases,omitzero" jsonschema:"How many cases of one parameterised test it stands for."`
	// Failing are those of the cases that fail or are flaky.
	Failing []string `json:"failing,omitempty" jsonschema:"The titles of the cases that fail or are flaky."`

	// Tests are all that it stands for.
	Tests []*trace.Test `json:"-"`
	// hasNamesakes says that a test of another file or tier has its Name too.
	hasNamesakes bool
}

// String is Name with the number of cases, if any.
func (c Candidate) String() string { return view.WithCases(c.Name, c.Cases) }

// Argument is the name that tells the test from all others of its tier.
func (c Candidate) Argument() string { return view.Join("::", c.File, c.Name) }

// LinkCommand is the command line that links the test to a requirement.
func (c Candidate) LinkCommand(id string) string {
	name := c.Name
	if c.hasNamesakes {
		name = c.Argument()
	}
	words := []string{"provedby", "link", shell.Quote(id)}
	if c.hasNamesakes {
		words = append(words, "--tier", shell.Quote(c.Tier))
	}
	if strings.HasPrefix(name, "-") {
		words = append(words, "--")
	}
	return strings.Join(append(words, shell.Quote(name)), " ")
}

// candidates returns the first offers of a sorted pool that are worth showing. A single
// case is shown where its own words add to the match, and else all cases are, as one.
func (q *query) candidates(pool []hit, limit int) (found []Candidate) {
	const mostCases = 2
	words := q.ownWords()
	shown := map[int32]int{}
	isWholeShown := map[int32]bool{}
	for _, h := range pool {
		o := &q.offers[h.text]
		matched := words.in(o.vector)
		whole := &q.offers[o.whole]
		if o != whole && (shown[o.whole] >= mostCases || len(matched) == len(words.in(whole.vector))) {
			o = whole
			matched = words.in(o.vector)
		}
		isLinked := slices.ContainsFunc(o.tests, func(t *trace.Test) bool { return q.linked[t] })
		if len(matched) == 0 || isLinked || isWholeShown[o.whole] {
			continue
		}
		shown[o.whole]++
		isWholeShown[o.whole] = o == whole
		found = append(found, q.candidate(o, h.score, matched))
		if len(found) == limit {
			break
		}
	}
	return found
}

func (x *Index) candidate(o *offer, score float32, matched []string) Candidate {
	c := Candidate{
		Title: o.Title, Groups: o.Groups, Tier: o.Tier, File: o.File, Status: o.Status, Tests: o.tests,
		Name:  (&trace.Test{Groups: o.Groups, Title: o.title}).FullTitle(),
		Score: math.Round(1000*math.Tanh(float64(score))) / 1000,
		Words: matched[:min(len(matched), maxWords)],
	}
	c.hasNamesakes = x.repeatedTitles()[o.title]
	if o.isWhole {
		c.Cases = view.CountCases(o.tests)
	}
	for _, t := range o.tests {
		if t.Status.WorseThan(c.Status) {
			c.Status = t.Status
		}
		if o.isWhole && t.Status.WorseThan(trace.Skip) {
			c.Failing = append(c.Failing, t.Title)
		}
	}
	return c
}

// ownWord is a word of a requirement.
type ownWord struct {
	text string
	entry
}

type ownWords []ownWord

// ownWords returns the words of the statement that carry meaning, one for each stem.
func (q *query) ownWords() (words ownWords) {
	seen := map[term]bool{}
	for written := range wordsOf(q.Statement()) {
		t := q.words.words[written].stem
		if q.words.kinds[t] == stem && !seen[t] {
			seen[t] = true
			words = append(words, ownWord{strings.ToLower(written), entry{t, q.vector.weightOf(t)}})
		}
	}
	return words
}

// in returns the words that a test has, those that add most to its score first.
func (words ownWords) in(test vector) []string {
	var matched ownWords
	for _, w := range words {
		w.weight *= test.weightOf(w.term)
		if w.weight > 0 {
			matched = append(matched, w)
		}
	}
	slices.SortStableFunc(matched, func(a, b ownWord) int { return cmp.Compare(b.weight, a.weight) })
	return view.Map(matched, func(w ownWord) string { return w.text })
}
