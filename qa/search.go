package qa

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/qa/internal/bitset"
	"github.com/provedby/provedby/qa/store"
)

const (
	// maxWords is how many words of a query or of free text are looked up.
	maxWords = 64
	// maxHits is how many tests and behaviours free text can select.
	maxHits = 50
)

// search hands use the documents that hold each word of a query.
func (v reading) search(ctx context.Context, query string, use func(word string, hits bitset.Set)) error {
	words := store.Words(query)
	if len(words) > 0 && v.unindexed != nil {
		v.forget()
		return v.unindexed
	}
	for _, word := range first(words, maxWords) {
		hits, err := v.store.Find(ctx, word)
		if err != nil {
			return err
		}
		use(word, hits)
	}
	return nil
}

func setOf(size int, members []int32) bitset.Set {
	set := bitset.New(size)
	for _, i := range members {
		set.Add(int(i))
	}
	return set
}

func countIn(set bitset.Set, members []int32) (n int) {
	for _, i := range members {
		if set.Has(int(i)) {
			n++
		}
	}
	return n
}

// filler are the words that say nothing of what a text is about.
var filler = strings.Fields("the and for with that this from not was were are has have but when then should shall")

// about finds what free text is about: the behaviours, tests and past failures
// that share the most of its rarer words.
func (v *view) about(ctx context.Context, text string) ([]plan.Hit, error) {
	if v.unindexed != nil {
		return nil, v.unindexed
	}
	scores, err := v.score(ctx, text)
	if err != nil {
		return nil, err
	}
	type scored struct {
		plan.Hit
		score float32
	}
	var found []scored
	var best float32
	consider := func(d store.Document, hit plan.Hit) {
		if int(d) < len(scores) && scores[d] > 0 && scores[d] >= 0.7*best {
			found, best = append(found, scored{hit, scores[d]}), max(best, scores[d])
		}
	}
	for _, r := range v.ledger.newestFirst() {
		for _, f := range r.failures {
			if id := v.entries[f.Definition].id; v.rowByID[id] != nil {
				consider(f.Failure, plan.Hit{TestID: id, Reason: "a past failure of it matches the text"})
			}
		}
	}
	for i, d := range v.behaviourDocuments {
		consider(d, plan.Hit{BehaviourID: v.behaviours[i].ID, Reason: "its words match the text"})
	}
	for i, d := range v.rowDocuments {
		consider(d, plan.Hit{TestID: v.rows[i].id, Reason: "its title or file matches the text"})
	}
	found = slices.DeleteFunc(found, func(s scored) bool { return s.score < 0.7*best })
	slices.SortStableFunc(found, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	var hits []plan.Hit
	for _, s := range found {
		if len(hits) < maxHits && !slices.Contains(hits, s.Hit) {
			hits = append(hits, s.Hit)
		}
	}
	return hits, nil
}

// score gives each document the sum of the weights of the text's words in it.
// A word weighs more the fewer documents have it.
func (v *view) score(ctx context.Context, text string) ([]float32, error) {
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
	var scores []float32
	for _, word := range first(words, maxWords) {
		hits, err := v.store.Find(ctx, word)
		if err != nil {
			return nil, err
		}
		scores = append(scores, make([]float32, max(0, 64*len(hits)-len(scores)))...)
		weight := float32(math.Log(1 + float64(len(v.rows)+len(v.behaviours))/float64(1+hits.Len())))
		for d := range hits.From(0) {
			scores[d] += weight
		}
	}
	return scores, nil
}
