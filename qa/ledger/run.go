package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/store"
)

// Run is the sum of a run's batches.
type Run struct {
	Header
	ID string
	// Number counts the runs in the order of their arrival.
	Number int
	// Doubted says that nothing tells which code the run tested, or when.
	Doubted bool
	Tiers   []Tier
	// Failures are the results that failed, then those that were flaky.
	Failures []store.Result
	Counts   Counts

	digests  []string
	testTime time.Duration
	// placedAt is its start or, if that is later, that of the run which it follows.
	placedAt time.Time
}

// Tier is the part of a run that has one tier.
type Tier struct {
	Name string
	// Results has the tests that ran, and Listed those of the catalogs.
	Results, Listed []store.Result
	// replaced holds the results that a worse one replaces, while a batch is added.
	replaced []store.Result
}

// Tier returns the run's part of a tier, or nil.
func (r *Run) Tier(name string) *Tier {
	for i := range r.Tiers {
		if r.Tiers[i].Name == name {
			return &r.Tiers[i]
		}
	}
	return nil
}

// addTier returns the place of a tier, which it adds if the run lacks it.
func (r *Run) addTier(name string) int {
	at := slices.IndexFunc(r.Tiers, func(tier Tier) bool { return tier.Name == name })
	if at < 0 {
		at = len(r.Tiers)
		r.Tiers = append(r.Tiers, Tier{Name: name})
	}
	return at
}

// Results lists the results of all tiers.
func (r *Run) Results() (all []store.Result) {
	for _, tier := range r.Tiers {
		all = append(all, tier.Results...)
	}
	return all
}

// sumUp drops what a batch replaced or listed again, and counts the rest.
func (r *Run) sumUp() {
	r.Counts = Counts{}
	r.testTime = 0
	r.Failures = nil
	for i := range r.Tiers {
		tier := &r.Tiers[i]
		if len(tier.replaced) > 0 {
			tier.Results = lists.Except(tier.Results, tier.replaced...)
			tier.replaced = nil
		}
		tier.Listed = lists.Distinct(tier.Listed)
		for _, result := range tier.Results {
			status := result.Outcome.Status()
			r.Counts.Add(status)
			r.testTime += result.Duration()
			if status == trace.Fail || status == trace.Flaky {
				r.Failures = append(r.Failures, result)
			}
		}
	}
	r.Failures = lists.HighestFirst(r.Failures, func(result store.Result) int { return int(result.Outcome) })
}

// before reports whether r says less about today's code than other does: it
// tested an older commit or, failing that, started earlier. Only the tiers that
// both have are compared, since a run's browser tests may start long after its unit tests.
func (r *Run) before(other *Run) bool {
	if !r.CommittedAt.IsZero() && !other.CommittedAt.IsZero() && !r.CommittedAt.Equal(other.CommittedAt) {
		return r.CommittedAt.Before(other.CommittedAt)
	}
	var mine, theirs time.Time
	for tier, start := range r.Starts {
		if otherStart, ok := other.Starts[tier]; ok {
			mine = latest(mine, start)
			theirs = latest(theirs, otherStart)
		}
	}
	if mine.IsZero() {
		return r.StartedAt.Before(other.placedAt)
	}
	return mine.Before(theirs)
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// merge adds the header of a later batch.
func (r *Run) merge(h *Header) {
	r.URL = cmp.Or(r.URL, h.URL)
	r.DispatchID = cmp.Or(r.DispatchID, h.DispatchID)
	r.Listing = r.Listing && h.Listing
	r.Timed = r.Timed || h.Timed
	r.Dirty = r.Dirty || h.Dirty
	r.Doubted = r.Doubted || h.isDoubted()
	r.ReceivedAt = h.ReceivedAt
	r.FinishedAt = latest(r.FinishedAt, h.FinishedAt)
	evidence := map[string]string{}
	maps.Copy(evidence, h.Evidence)
	maps.Copy(evidence, r.Evidence)
	r.Evidence = evidence
	// No later word of one job hides that another failed.
	if h.Status != "" && r.Status != RunFailed && (r.Status == "" || h.Status != RunRunning) {
		r.Status = h.Status
	}
	r.Sweeps = slices.Concat(r.Sweeps, h.Sweeps)
	r.Workflows = updated(r.Workflows, h.Workflows)
	r.Jobs = updated(r.Jobs, h.Jobs)
	r.Artifacts = updated(r.Artifacts, h.Artifacts)
	r.GateEvents = updated(r.GateEvents, h.GateEvents)
}

// updated returns old with its items replaced by, and followed by, those of fresh.
func updated[T interface{ key() any }](old, fresh []T) []T {
	keys := map[any]bool{}
	for _, item := range fresh {
		keys[item.key()] = true
	}
	return append(lists.Without(old, func(item T) bool { return keys[item.key()] }), fresh...)
}

func (j Job) key() any       { return [2]string{j.ID, j.Name} }
func (a Artifact) key() any  { return [2]string{a.Job, a.Path} }
func (e GateEvent) key() any { return e }

// Outcome is how the run stands, by its tests, jobs and gates and by what CI said.
func (r *Run) Outcome() RunStatus {
	hasJob := func(status RunStatus) bool {
		return slices.ContainsFunc(r.Jobs, func(j Job) bool { return j.Status == status })
	}
	gateFailed := slices.ContainsFunc(r.GateEvents, func(e GateEvent) bool { return e.Status == RunFailed })
	switch {
	case r.Status == RunRunning || r.Status == RunCanceled && r.Counts.Fail == 0:
		return r.Status
	case r.Counts.Fail > 0 || hasJob(RunFailed) || gateFailed:
		return RunFailed
	case r.Status == RunFailed:
		return RunFailed
	case r.Status == "" && (hasJob(RunRunning) || hasJob("queued")):
		return RunRunning
	case r.Status == "" && hasJob(RunCanceled):
		return RunCanceled
	case r.Counts.Skip > 0 && r.Counts.Pass+r.Counts.Flaky == 0:
		return RunSkipped
	default:
		return RunPassed
	}
}

// Duration is from start to finish where both are known, else the sum of its tests.
func (r *Run) Duration() time.Duration {
	if r.Timed {
		return max(r.FinishedAt.Sub(r.StartedAt), 0)
	}
	return r.testTime
}
