package store

import (
	"slices"

	"github.com/provedby/provedby/generator/read/evidence"
	"github.com/provedby/provedby/generator/trace"
)

// findClaims notes how the source's claims differ from the stored ones, and which of its tests have no result.
func (r *run) findClaims() {
	r.notRun = r.p.NotRunWith(slices.Concat(r.kept, r.Tests))
	r.recorded = map[*trace.Test]*trace.Test{}
	for _, set := range r.p.Sets {
		for i := range set.Tests {
			record := &set.Tests[i]
			if t := r.p.StoredAs(set, i); t != nil && t != record && !evidence.SameClaims(t.Claims(), record.Claims()) {
				r.recorded[t] = record
			}
		}
	}
}

// asRecorded returns a stored test with the claims of its record, and not those that its source has today.
func (r *run) asRecorded(t *trace.Test) *trace.Test {
	if r.recorded[t] == nil {
		return t
	}
	old := *t
	old.SetClaims(r.recorded[t].Claims())
	return &old
}

// drift lists how the stored tests differ from the run, and from the source's claims.
func (r *run) drift() []evidence.Change {
	// A test that was not run may have its first result.
	notRun := evidence.NotRunTests(evidence.NotRunOf(r.notRun))
	all := r.p.Declared.Match(r.p.StoredNotRun(), slices.Concat(r.laid.Added, notRun))
	all.Missing = slices.Concat(r.laid.Missing, all.Missing)
	for _, pair := range r.laid.Pairs {
		pair.Earlier = r.asRecorded(pair.Earlier)
		all.Pairs = append(all.Pairs, pair)
	}
	for _, t := range r.kept {
		if r.recorded[t] != nil {
			all.Pairs = append(all.Pairs, trace.Pair{Earlier: r.asRecorded(t), Later: t})
		}
	}
	return evidence.Drift(all, r.p.IsDeleted)
}

// splitNotRun parts the tests of a set into those with results, and the entries of the others.
func splitNotRun(tests []*trace.Test) (results []*trace.Test, notRun []evidence.NotRun) {
	var unseen []*trace.Test
	for _, t := range tests {
		if t.NotRun {
			unseen = append(unseen, t)
		} else {
			results = append(results, t)
		}
	}
	return results, evidence.NotRunOf(unseen)
}
