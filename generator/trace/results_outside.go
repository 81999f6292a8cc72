package trace

import "slices"

// openFailure is a failure outside any test that is not over.
type openFailure struct {
	place int
	// ranAgain says that a test that it stands for has run since.
	ranAgain bool
	// waitsFor is the slot of such a test that had not, when that was last asked.
	// It spares most runs a search of all slots.
	waitsFor int
}

// withHiddenIDs returns a run's tests, in which each failure outside any test also
// names what the earlier tests name that it kept from running.
func (r *Results) withHiddenIDs(tests []*Test) []*Test {
	if !slices.ContainsFunc(tests, func(t *Test) bool { return t.Outside }) {
		return tests
	}
	tests = slices.Clone(tests)
	var failures []*Test
	byKey := map[Key]*Test{}
	for i, t := range tests {
		if t.Outside {
			failure := *t
			failure.IDs = slices.Clone(t.IDs)
			tests[i] = &failure
			failures = append(failures, &failure)
			byKey[t.Key()] = &failure
		}
	}
	for _, open := range r.outside {
		if t := r.slots[open.place].Test; t != nil && byKey[t.Key()] != nil {
			again := byKey[t.Key()]
			again.IDs = append(again.IDs, t.IDs...)
		}
	}
	r.declared.NameOutside(failures, r.Tests())
	return tests
}

// withoutListedFailures leaves out of a listing's missing tests the failures outside
// any test that stand for a listed one. Only a run can show that they are over.
func withoutListedFailures(missing, listed []*Test) []*Test {
	index := indexOutside(missing)
	if !index.empty() {
		stands := map[*Test]bool{}
		for _, t := range listed {
			for _, failure := range index.over(t) {
				stands[failure] = true
			}
		}
		missing = slices.DeleteFunc(missing, func(t *Test) bool { return stands[t] })
	}
	return slices.DeleteFunc(missing, (*Test).failsWholeRun)
}

// endOutsideFailures takes out, and returns, each failure outside any test once
// every test that it stands for has run again. No report says that one is over.
func (r *Results) endOutsideFailures(run *Run, tests []*Test) (ended []*Test) {
	r.outside = slices.DeleteFunc(r.outside, func(f openFailure) bool { return r.isEmpty(f.place) })
	over := r.finder(func(f *openFailure) bool { return !f.ranAgain && r.slots[f.place].From.Run < r.runs })
	if over != nil && !run.Listing && !run.Doubted {
		for _, t := range tests {
			for _, f := range over(t) {
				f.ranAgain = true
			}
		}
	}

	mayBeOver := func(f *openFailure) bool { return f.ranAgain && !r.holdsUp(f.waitsFor, f) }
	over = r.finder(mayBeOver)
	if over == nil {
		return nil
	}
	for place := range r.slots {
		for _, f := range over(r.slots[place].Test) {
			if r.holdsUp(place, f) {
				f.waitsFor = place
			}
		}
	}
	for _, f := range r.outside {
		if mayBeOver(&f) {
			ended = append(ended, r.slots[f.place].Test)
			r.put(f.place, nil)
		}
	}
	return ended
}

// holdsUp reports whether a slot has a test that has not run since a failure.
func (r *Results) holdsUp(place int, f *openFailure) bool {
	s := &r.slots[place]
	return s.Test != nil && !s.Test.Outside && s.ran <= r.slots[f.place].From.Run
}

// finder returns a function that gives those of the chosen failures that stand
// for a test. It is nil if none is chosen.
func (r *Results) finder(chosen func(*openFailure) bool) func(*Test) []*openFailure {
	var failures []*Test
	open := map[*Test]*openFailure{}
	wholeRuns := map[string][]*openFailure{}
	for i := range r.outside {
		f := &r.outside[i]
		if !chosen(f) {
			continue
		}
		failure := r.slots[f.place].Test
		failures = append(failures, failure)
		open[failure] = f
		if failure.failsWholeRun() {
			wholeRuns[failure.Tier] = append(wholeRuns[failure.Tier], f)
		}
	}
	if len(failures) == 0 {
		return nil
	}
	index := indexOutside(failures)
	return func(t *Test) []*openFailure {
		if t == nil || t.Outside {
			return nil
		}
		found := slices.Clip(wholeRuns[t.Tier])
		for _, failure := range index.over(t) {
			found = append(found, open[failure])
		}
		return found
	}
}
