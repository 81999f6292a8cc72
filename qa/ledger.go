package qa

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/qa/store"
)

// header is what a batch says of its run. It is stored as JSON.
type header struct {
	Origin
	ReceivedAt time.Time `json:"received_at"`
	// Starts has, for each tier, when its newest report says that it began.
	Starts map[string]time.Time `json:"starts,omitempty"`
	// Timed says that the sender gave the run's start and its end.
	Timed      bool    `json:"timed,omitzero"`
	Listing    bool    `json:"listing,omitzero"`
	DispatchID string  `json:"dispatch_id,omitempty"`
	Sweeps     []sweep `json:"sweeps,omitempty"`
	Progress
}

type batch = store.Batch[header]

// run is the sum of a run's batches.
type run struct {
	header
	id string
	// number is its place in ledger.runs.
	number  uint32
	digests []string
	// placedAt is its start or, if that is later, that of the run which it follows.
	placedAt time.Time
	// results has one result for each test that ran. Those that failed, then
	// those that were flaky, are in failures too.
	results, failures []store.Result
	counts            Counts
	testTime          time.Duration
}

// before reports whether r says less about today's code than other does: it
// tested an older commit or, failing that, started earlier. Only the tiers that
// both have are compared, since a run's browser tests may start long after its unit tests.
func (r *run) before(other *run) bool {
	if !r.CommittedAt.IsZero() && !other.CommittedAt.IsZero() && !r.CommittedAt.Equal(other.CommittedAt) {
		return r.CommittedAt.Before(other.CommittedAt)
	}
	var mine, theirs []time.Time
	for tier, start := range r.Starts {
		if at, ok := other.Starts[tier]; ok {
			mine, theirs = append(mine, start), append(theirs, at)
		}
	}
	if len(mine) > 0 {
		return slices.MaxFunc(mine, time.Time.Compare).Before(slices.MaxFunc(theirs, time.Time.Compare))
	}
	return r.StartedAt.Before(other.placedAt)
}

// mark is a test's appearance in a run or a catalog.
type mark struct {
	store.Result
	run uint32
}

// record is all that is stored of one test.
type record struct {
	definitions []uint32
	// marks are in the order of their runs, oldest first.
	marks []mark
}

type definition struct {
	*store.Definition
	record uint32
}

// ledger is the stored runs in memory. One that readers can see never changes:
// a writer adds to a clone, which shares the lists that only grow.
type ledger struct {
	seq         int64
	definitions []definition
	records     []record
	recordByID  map[string]uint32
	runs        []*run
	runByID     map[string]uint32
	// order lists the runs' numbers, oldest first, and rank is its inverse.
	order []uint32
	rank  []int
}

func newLedger() *ledger {
	return &ledger{recordByID: map[string]uint32{}, runByID: map[string]uint32{}}
}

func (l *ledger) clone() *ledger {
	return &ledger{l.seq, l.definitions, slices.Clone(l.records), maps.Clone(l.recordByID),
		slices.Clone(l.runs), maps.Clone(l.runByID), slices.Clone(l.order), slices.Clone(l.rank)}
}

func (l *ledger) run(id string) *run {
	if n, ok := l.runByID[id]; ok {
		return l.runs[n]
	}
	return nil
}

// newestFirst lists the runs and the catalogs.
func (l *ledger) newestFirst() []*run {
	runs := mapped(l.order, func(n uint32) *run { return l.runs[n] })
	slices.Reverse(runs)
	return runs
}

// marks returns a test's marks, oldest first.
func (l *ledger) marks(id string) []mark {
	if n, ok := l.recordByID[id]; ok {
		return l.records[n].marks
	}
	return nil
}

func (l *ledger) apply(b *batch) {
	l.seq = b.Seq
	l.definitions = slices.Grow(l.definitions, len(b.Definitions))
	for i := range b.Definitions {
		d := &b.Definitions[i]
		n, ok := l.recordByID[d.ID]
		if !ok {
			n = uint32(len(l.records))
			l.recordByID[d.ID], l.records = n, append(l.records, record{})
		}
		l.records[n].definitions = append(l.records[n].definitions, uint32(len(l.definitions)))
		l.definitions = append(l.definitions, definition{d, n})
	}
	r := l.open(b)
	// A result that a worse one of the same run replaces is taken out again.
	results, replaced := slices.Grow(slices.Clone(r.results), len(b.Results)), map[store.Result]bool{}
	for _, result := range b.Results {
		if old, kept := l.mark(mark{result, r.number}); kept && result.Outcome != 0 {
			results = append(results, result)
			if old.Outcome != 0 {
				replaced[old] = true
			}
		}
	}
	r.results = slices.DeleteFunc(results, func(result store.Result) bool { return len(replaced) > 0 && replaced[result] })
	r.counts, r.testTime, r.failures = Counts{}, 0, nil
	for _, result := range r.results {
		status := result.Outcome.Status()
		r.counts.add(status)
		r.testTime += time.Duration(result.Millis) * time.Millisecond
		if status == trace.Fail || status == trace.Flaky {
			r.failures = append(r.failures, result)
		}
	}
	r.failures = highestFirst(r.failures, func(result store.Result) int { return int(result.Outcome) })
}

// open returns a copy of the batch's run with the batch's header added, or a
// new run in its place among the others.
func (l *ledger) open(b *batch) *run {
	if old := l.run(b.Run); old != nil {
		r := *old
		r.digests = append(slices.Clip(r.digests), b.Digest)
		r.merge(&b.Header)
		l.runs[r.number] = &r
		return &r
	}
	r := &run{header: b.Header, id: b.Run, number: uint32(len(l.runs)), digests: []string{b.Digest}, placedAt: b.Header.StartedAt}
	at := len(l.order)
	for i, n := range slices.Backward(l.order) {
		if other := l.runs[n]; other.Branch == r.Branch {
			if !r.before(other) {
				if other.placedAt.After(r.placedAt) {
					r.placedAt = other.placedAt
				}
				break
			}
			at = i
		}
	}
	l.runs, l.runByID[r.id] = append(l.runs, r), r.number
	l.order, l.rank = slices.Insert(l.order, at, r.number), append(l.rank, 0)
	for i := at; i < len(l.order); i++ {
		l.rank[l.order[i]] = i
	}
	return r
}

// mark adds to a test's history. Within one run, such as over the jobs of a
// matrix, the worst result stands. It returns the result that m replaced.
func (l *ledger) mark(m mark) (old store.Result, kept bool) {
	rec := &l.records[l.definitions[m.Definition].record]
	at := len(rec.marks)
	for at > 0 && l.rank[rec.marks[at-1].run] > l.rank[m.run] {
		at--
	}
	switch {
	case at > 0 && rec.marks[at-1].run == m.run:
		if old = rec.marks[at-1].Result; old.Outcome >= m.Outcome {
			return old, false
		}
		rec.marks = slices.Clone(rec.marks)
		rec.marks[at-1] = m
	case at < len(rec.marks):
		rec.marks = slices.Insert(slices.Clip(rec.marks), at, m)
	default:
		rec.marks = append(rec.marks, m)
	}
	return old, true
}

func (r *run) merge(h *header) {
	r.URL, r.DispatchID = cmp.Or(r.URL, h.URL), cmp.Or(r.DispatchID, h.DispatchID)
	r.Listing, r.Timed, r.Dirty, r.ReceivedAt = r.Listing && h.Listing, r.Timed || h.Timed, r.Dirty || h.Dirty, h.ReceivedAt
	if h.FinishedAt.After(r.FinishedAt) {
		r.FinishedAt = h.FinishedAt
	}
	// No later word of one job hides that another failed.
	if h.Status != "" && r.Status != RunFailed && (r.Status == "" || h.Status != RunRunning) {
		r.Status = h.Status
	}
	r.Sweeps = slices.Concat(r.Sweeps, h.Sweeps)
	r.Workflows = updated(r.Workflows, h.Workflows, func(j Job) [2]string { return [2]string{j.ID, j.Name} })
	r.Jobs = updated(r.Jobs, h.Jobs, func(j Job) [2]string { return [2]string{j.ID, j.Name} })
	r.Artifacts = updated(r.Artifacts, h.Artifacts, func(a Artifact) [2]string { return [2]string{a.Job, a.Path} })
	r.GateEvents = updated(r.GateEvents, h.GateEvents, func(e GateEvent) [2]string { return [2]string{e.Gate, string(e.Status) + e.Message} })
}

// updated returns old with its items replaced by, and followed by, those of fresh.
func updated[T any](old, fresh []T, key func(T) [2]string) []T {
	keys := map[[2]string]bool{}
	for _, item := range fresh {
		keys[key(item)] = true
	}
	return append(slices.DeleteFunc(slices.Clone(old), func(item T) bool { return keys[key(item)] }), fresh...)
}

// Counts counts tests by their status.
type Counts struct {
	Total    int `json:"total"`
	Pass     int `json:"pass"`
	Fail     int `json:"fail"`
	Flaky    int `json:"flaky"`
	Skip     int `json:"skip"`
	NeverRun int `json:"never_run,omitzero"`
}

func (c *Counts) add(status trace.Status) {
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
