// Package ledger holds the QA service's stored runs in memory, in the order of the
// code that they tested. A test has a definition, which says what it is, and a
// history of results, each of which says how it ended in one run.
package ledger

import (
	"context"
	"maps"
	"slices"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/store"
)

// Ledger is the stored runs in memory. One that readers can see never changes:
// a writer adds to a clone, which shares the lists that only grow.
type Ledger struct {
	// Seq is the number of the last batch that it holds.
	Seq int64
	// Definitions are numbered as results refer to them.
	Definitions []*store.Definition
	// historyOf has the number of each definition's history.
	historyOf   []int
	histories   []history
	historyByID map[string]int

	// runs are in the order of their arrival.
	runs    []*Run
	runByID map[string]int
	// order lists the runs' numbers, oldest first, and rank is its inverse.
	order, rank []int
	// isClone says that readers may share its lists.
	isClone bool
}

// history is all that is stored under one test ID.
type history struct {
	definitions []uint32
	// results are in the order of their runs, oldest first.
	results []Result
}

// Result is how a test ended in one run.
type Result struct {
	store.Result
	run uint32
}

type batch = store.Batch[Header]

// New returns an empty ledger.
func New() *Ledger {
	return &Ledger{historyByID: map[string]int{}, runByID: map[string]int{}}
}

// Clone returns a ledger to add to.
func (l *Ledger) Clone() *Ledger {
	next := *l
	next.isClone = true
	next.histories = slices.Clone(l.histories)
	next.historyByID = maps.Clone(l.historyByID)
	next.runs = slices.Clone(l.runs)
	next.runByID = maps.Clone(l.runByID)
	next.order = slices.Clone(l.order)
	next.rank = slices.Clone(l.rank)
	return &next
}

// CatchUp adds what any process has stored since.
func (l *Ledger) CatchUp(ctx context.Context, db *store.Store) error {
	return store.Since(ctx, db, l.Seq, l.apply)
}

// Run returns the run or catalog of an ID, or nil.
func (l *Ledger) Run(id string) *Run {
	if n, ok := l.runByID[id]; ok {
		return l.runs[n]
	}
	return nil
}

// RunOf returns the run that a result is from.
func (l *Ledger) RunOf(result Result) *Run { return l.runs[result.run] }

// Rank is higher for a newer run.
func (l *Ledger) Rank(r *Run) int { return l.rank[r.Number] }

// NewestFirst lists the runs and the catalogs.
func (l *Ledger) NewestFirst() []*Run {
	runs := view.Map(l.order, func(n int) *Run { return l.runs[n] })
	slices.Reverse(runs)
	return runs
}

// Last returns the last run to arrive of those that are wanted, or nil.
func (l *Ledger) Last(wanted func(*Run) bool) *Run {
	for _, r := range slices.Backward(l.runs) {
		if wanted(r) {
			return r
		}
	}
	return nil
}

func (l *Ledger) history(id string) history {
	if n, ok := l.historyByID[id]; ok {
		return l.histories[n]
	}
	return history{}
}

func (l *Ledger) apply(b *batch) {
	l.Seq = b.Seq
	l.makeRoom(len(b.Definitions))
	for i := range b.Definitions {
		l.define(&b.Definitions[i])
	}
	r := l.open(b)
	r.Tiers = slices.Clone(r.Tiers)
	l.addTiers(r, b.Results)
	for _, result := range b.Results {
		tier := r.Tier(l.Definitions[result.Definition].Tier)
		if result.Outcome == 0 {
			tier.Listed = append(tier.Listed, result)
		} else if l.keepWorst(Result{result, uint32(r.Number)}, tier) {
			tier.Results = append(tier.Results, result)
		}
	}
	r.sumUp()
}

// makeRoom grows the lists once for so many new definitions.
func (l *Ledger) makeRoom(definitions int) {
	l.Definitions = slices.Grow(l.Definitions, definitions)
	l.historyOf = slices.Grow(l.historyOf, definitions)
	l.histories = slices.Grow(l.histories, definitions)
	if len(l.historyByID) == 0 {
		l.historyByID = make(map[string]int, definitions)
	}
}

// addTiers gives a run the tiers of some results, each with room for its own.
func (l *Ledger) addTiers(r *Run, results []store.Result) {
	var counts []int
	for _, result := range results {
		at := r.addTier(l.Definitions[result.Definition].Tier)
		counts = append(counts, make([]int, len(r.Tiers)-len(counts))...)
		if result.Outcome != 0 {
			counts[at]++
		}
	}
	for at, count := range counts {
		r.Tiers[at].Results = slices.Grow(r.Tiers[at].Results, count)
	}
}

func (l *Ledger) define(d *store.Definition) {
	n, known := l.historyByID[d.ID]
	if !known {
		n = len(l.histories)
		l.historyByID[d.ID] = n
		l.histories = append(l.histories, history{})
	}
	l.histories[n].definitions = append(l.histories[n].definitions, uint32(len(l.Definitions)))
	l.Definitions = append(l.Definitions, d)
	l.historyOf = append(l.historyOf, n)
}

// open returns a copy of the batch's run with the batch's header added, or a
// new run in its place among the others.
func (l *Ledger) open(b *batch) *Run {
	if old := l.Run(b.Run); old != nil {
		r := new(*old)
		r.digests = append(slices.Clip(r.digests), b.Digest)
		r.merge(&b.Header)
		l.runs[r.Number] = r
		return r
	}
	r := &Run{Header: b.Header, ID: b.Run, Number: len(l.runs), digests: []string{b.Digest}}
	at := l.place(r)
	l.runs = append(l.runs, r)
	l.runByID[r.ID] = r.Number
	l.order = slices.Insert(l.order, at, r.Number)
	l.rank = append(l.rank, 0)
	for i := at; i < len(l.order); i++ {
		l.rank[l.order[i]] = i
	}
	return r
}

// place returns where in the order a new run goes: before the newer runs of its branch.
func (l *Ledger) place(r *Run) int {
	r.placedAt = r.StartedAt
	r.Doubted = r.isDoubted()
	at := len(l.order)
	for i, n := range slices.Backward(l.order) {
		other := l.runs[n]
		if other.Branch != r.Branch || other.Again && other.Doubted {
			continue
		}
		if !r.before(other) {
			r.placedAt = latest(r.placedAt, other.placedAt)
			break
		}
		if r.Again {
			// Its reports say that it is older, and its arrival that it is newer.
			r.Doubted = true
			break
		}
		at = i
	}
	return at
}

// keepWorst adds a result to its test's history, and reports whether it did. Within
// one run, such as over the jobs of a matrix, a test's worst result stands.
func (l *Ledger) keepWorst(result Result, tier *Tier) bool {
	h := &l.histories[l.historyOf[result.Definition]]
	at := len(h.results)
	for at > 0 && l.rank[h.results[at-1].run] > l.rank[result.run] {
		at--
	}
	for i := at - 1; i >= 0 && h.results[i].run == result.run; i-- {
		other := h.results[i]
		if !sameClaims(l.Definitions[other.Definition], l.Definitions[result.Definition]) {
			continue
		}
		if other.Outcome >= result.Outcome {
			return false
		}
		tier.replaced = append(tier.replaced, other.Result)
		h.results = slices.Clone(h.results)
		h.results[i] = result
		return true
	}
	if at < len(h.results) && l.isClone {
		h.results = slices.Clip(h.results) // readers share the list, so it is copied
	} else if n := len(h.results); n == cap(h.results) && n < 8 {
		h.results = slices.Grow(h.results, 3*n) // doubling copies a short history too often
	}
	h.results = slices.Insert(h.results, at, result)
	return true
}

// sameClaims reports whether two tests of one title can name only the same requirements.
func sameClaims(a, b *store.Definition) bool {
	return slices.Equal(a.Tags, b.Tags) && slices.Equal(a.IDs, b.IDs) && slices.Equal(a.Annotations, b.Annotations)
}

// Counts counts tests by their status.
type Counts struct {
	Total    int `json:"total"`
	Pass     int `json:"pass"`
	Fail     int `json:"fail"`
	Flaky    int `json:"flaky"`
	Skip     int `json:"skip"`
	NeverRun int `json:"never_run,omitzero" doc:"The tests that are not run."`
}

// Add counts a test. One that is not run has the empty status.
func (c *Counts) Add(status trace.Status) {
	c.Total++
	switch status {
	case trace.Pass:
		c.Pass++
	case trace.Fail:
		c.Fail++
	case trace.Flaky:
		c.Flaky++
	case trace.Skip:
		c.Skip++
	default:
		c.NeverRun++
	}
}
