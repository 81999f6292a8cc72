package catalog

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/bits-and-blooms/bitset"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/store"
)

const (
	// maxWords is how many words of a query or of free text are looked up.
	maxWords = 64
	// maxHits is how many tests and behaviours free text can select.
	maxHits = 50
)

// Search hands use the documents that hold each word of a query.
func (v *View) Search(ctx context.Context, query string, use func(word string, hits *bitset.BitSet)) error {
	for _, word := range lists.First(store.Words(query), maxWords) {
		if v.unindexed != nil {
			v.Retry.Store(true)
			return v.unindexed
		}
		hits, err := v.catalog.db.Find(ctx, word)
		if err != nil {
			return err
		}
		use(word, hits)
	}
	return nil
}

// Filter has the values of each kind of facet that must all match. An empty one asks nothing.
type Filter map[string][]string

// apply returns the numbers below n that have every value.
func (f Filter) apply(n int, members map[Facet][]uint32) *bitset.BitSet {
	matches := bitset.New(uint(n)).SetAll()
	for kind, values := range f {
		for _, value := range values {
			if value != "" {
				having := bitset.New(uint(n))
				for _, i := range members[Facet{kind, value}] {
					having.Set(uint(i))
				}
				matches.InPlaceIntersection(having)
			}
		}
	}
	return matches
}

// FindTests returns the numbers of the tests that a query and a filter choose.
func (v *View) FindTests(ctx context.Context, query string, filter Filter) (*bitset.BitSet, error) {
	matches := filter.apply(len(v.Tests), v.TestsWith)
	// An ID such as #12 or REQ 001 is no word of a search.
	id := strings.TrimSpace(query)
	if b := v.Behaviour(id); b != nil && !slices.Contains(store.Words(id), id) {
		return matches.Intersection(v.testsOf(b)), nil
	}
	return matches, v.Search(ctx, query, func(word string, hits *bitset.BitSet) {
		found := Gather(hits, v.testDocuments)
		for _, i := range v.failed {
			if hits.Test(uint(v.origins[i].Failure)) {
				found.Set(uint(i))
			}
		}
		if b := v.Behaviour(word); b != nil {
			found.InPlaceUnion(v.testsOf(b))
		}
		if t := v.Test(word); t != nil {
			found.Set(uint(t.Number))
		}
		matches.InPlaceIntersection(found)
	})
}

// testsOf returns the numbers of the tests of a behaviour, and of those below it.
func (v *View) testsOf(b *Behaviour) *bitset.BitSet {
	tests := bitset.New(uint(len(v.Tests)))
	for _, e := range b.Evidence() {
		tests.Set(uint(v.TestOf(e.Trace).Number))
	}
	return tests
}

// FindBehaviours is FindTests for behaviours. A query that is an ID finds that one alone.
func (v *View) FindBehaviours(ctx context.Context, query string, filter Filter) (*bitset.BitSet, error) {
	matches := filter.apply(len(v.Behaviours), v.BehavioursWith)
	if exact := v.Behaviour(strings.TrimSpace(query)); exact != nil {
		return matches.Intersection(bitset.New(0).Set(uint(exact.Number))), nil
	}
	return matches, v.narrow(ctx, matches, query, v.behaviourDocuments)
}

// FindSuites returns the numbers of the suites that a query chooses.
func (v *View) FindSuites(ctx context.Context, query string) (*bitset.BitSet, error) {
	matches := Filter{}.apply(len(v.Suites), nil)
	return matches, v.narrow(ctx, matches, query, v.suiteDocuments)
}

// narrow keeps the matches whose documents hold every word of a query.
func (v *View) narrow(ctx context.Context, matches *bitset.BitSet, query string, documents []store.Document) error {
	return v.Search(ctx, query, func(_ string, hits *bitset.BitSet) {
		matches.InPlaceIntersection(Gather(hits, documents))
	})
}

// Gather returns the positions in a list of the numbers that a set holds.
func Gather[N ~uint32](set *bitset.BitSet, list []N) *bitset.BitSet {
	found := bitset.New(uint(len(list)))
	from, to := set.Words(), found.Words()
	for i, n := range list {
		// No branch depends on a bit, since the processor would guess half of them wrong.
		if int(n/64) < len(from) {
			to[uint(i)/64] |= (from[n/64] >> (n % 64) & 1) << (uint(i) % 64)
		}
	}
	return found
}

// filler are the words that say nothing of what a text is about.
var filler = strings.Fields("the and for with that this from not was were are has have but when then should shall")

// about finds what free text is about: the behaviours, tests and past failures
// that share the most of its rarer words.
func (v *View) about(ctx context.Context, text string) ([]plan.Hit, error) {
	scores, err := v.score(ctx, text)
	if err != nil {
		return nil, err
	}
	type scored struct {
		plan.Hit
		score float32
	}
	const nearBest = 0.7
	var found []scored
	var best float32
	consider := func(d store.Document, hit plan.Hit) {
		if int(d) < len(scores) && scores[d] > 0 && scores[d] >= nearBest*best {
			found = append(found, scored{hit, scores[d]})
			best = max(best, scores[d])
		}
	}
	for _, r := range v.Ledger.NewestFirst() {
		for _, f := range r.Failures {
			if id := v.Definitions[f.Definition].ID; v.Test(id) != nil {
				consider(f.Failure, plan.Hit{TestID: id, Reason: "a past failure of it matches the text"})
			}
		}
	}
	for i, d := range v.behaviourDocuments {
		consider(d, plan.Hit{BehaviourID: v.Behaviours[i].ID, Reason: "its words match the text"})
	}
	for i, d := range v.testDocuments {
		consider(d, plan.Hit{TestID: v.Tests[i].ID, Reason: "its title or file matches the text"})
	}
	found = slices.DeleteFunc(found, func(s scored) bool { return s.score < nearBest*best })
	slices.SortStableFunc(found, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	return lists.First(lists.Distinct(view.Map(found, func(s scored) plan.Hit { return s.Hit })), maxHits), nil
}

// score gives each document the sum of the weights of the text's words in it.
// A word weighs more the fewer documents have it.
func (v *View) score(ctx context.Context, text string) (scores []float32, err error) {
	// A stack frame or a call is split into its names. An ID stays whole.
	words := store.Words(strings.Map(func(r rune) rune {
		if unicode.IsPunct(r) && r != '-' || unicode.IsSymbol(r) {
			return ' '
		}
		return r
	}, text[:min(len(text), 64<<10)]))
	words = slices.DeleteFunc(words, func(w string) bool {
		return len(w) < 3 && !strings.ContainsFunc(w, unicode.IsDigit) || slices.Contains(filler, strings.ToLower(w))
	})
	err = v.Search(ctx, strings.Join(words, " "), func(_ string, hits *bitset.BitSet) {
		scores = append(scores, make([]float32, max(0, int(hits.Len())-len(scores)))...)
		weight := float32(math.Log(1 + float64(len(v.Tests)+len(v.Behaviours))/float64(1+hits.Count())))
		for d := range hits.EachSet() {
			scores[d] += weight
		}
	})
	return scores, err
}
