package trace

import "slices"

// Run is the results that one or more reports bring.
type Run struct {
	// Tiers are those that the run speaks for, with or without tests.
	Tiers []string
	// Tests include the failures outside any test.
	Tests []*Test
	// Partial says that the run is of some tests only, so the others keep their results.
	Partial bool
	// Scope, if set, says which earlier tests a run that is not partial should
	// have, such as those of one suite. Otherwise it should have all of its tiers.
	Scope func(*Test) bool
	// HasFile reports whether a file of tests still exists. It may be nil.
	HasFile func(file string) bool
	// Prune drops the missing tests of a run even where it is short.
	Prune bool
}

// Laid says how a run differs from the results before it. Its Missing are the
// earlier tests that the run should have had, and the outside failures that are over.
type Laid struct {
	*Matching
	// Lacking are the missing tests that make the run short: those of a file that
	// still exists or of a tier, where the run has none, and those that did not pass.
	Lacking []*Test
}

// Results are the results that count, as runs are laid over stored ones. This is
// the one way in which any command or service combines them. It changes no test
// that it is given.
type Results struct {
	declared *Declared
	// slots only grows. A result that no longer counts leaves its slot empty.
	slots []slot
	runs  int
	// byTitle lists slots by their tests' titles, up to the slot numbered indexed.
	byTitle map[Key][]int
	indexed int
	// outside lists the slots that were given a failure outside any test.
	outside []int
}

type slot struct {
	test *Test
	// run is 0 for a stored result, 1 for the first run, and so on.
	run int
}

// NewResults starts from the stored results.
func NewResults(declared *Declared, stored []*Test) *Results {
	r := &Results{declared: declared, slots: make([]slot, 0, len(stored)), byTitle: map[Key][]int{}}
	r.add(stored)
	return r
}

// Tests returns the results that count, the oldest first.
func (r *Results) Tests() []*Test {
	tests := make([]*Test, 0, len(r.slots))
	for _, s := range r.slots {
		if s.test != nil {
			tests = append(tests, s.test)
		}
	}
	return tests
}

func (r *Results) add(tests []*Test) {
	for _, t := range tests {
		if t.Outside {
			r.outside = append(r.outside, len(r.slots))
		}
		r.slots = append(r.slots, slot{test: t, run: r.runs})
	}
}

// Lay puts a run's results in place of the earlier results of the same tests.
//
// Unless the run is partial, a test that it should have and lacks is taken for
// deleted. If the run is short, that is in doubt, as when a shard is missing: a
// missing failure then still fails, and the other missing tests are not run.
func (r *Results) Lay(run Run) *Laid {
	r.runs++
	places := r.rivals(run)
	earlier := make([]*Test, len(places))
	placeOf := make(map[*Test]int, len(places))
	for i, place := range places {
		earlier[i] = r.slots[place].test
		placeOf[earlier[i]] = place
	}
	tests := r.withHiddenIDs(run.Tests)
	laid := &Laid{Matching: r.declared.Match(earlier, tests)}
	laid.Missing = slices.DeleteFunc(slices.Clone(laid.Missing), func(t *Test) bool {
		return run.Partial || (run.Scope != nil && !run.Scope(t))
	})
	laid.GuessRenames()
	if run.Partial {
		r.keepClaims(laid, tests)
	}
	for _, pair := range laid.Pairs {
		r.slots[placeOf[pair.Earlier]].test = nil
	}
	r.add(tests)

	for t, remains := range laid.judgeMissing(run, tests) {
		r.slots[placeOf[t]].test = remains
	}
	laid.Missing = append(laid.Missing, r.endOutsideFailures()...)
	return laid
}

// rivals returns the slots whose results the run may replace, in order.
func (r *Results) rivals(run Run) []int {
	var places []int
	if !run.Partial {
		for place, s := range r.slots {
			if s.test != nil && slices.Contains(run.Tiers, s.test.Tier) {
				places = append(places, place)
			}
		}
		return places
	}
	// An index keeps the cost of a small run small.
	for ; r.indexed < len(r.slots); r.indexed++ {
		if t := r.slots[r.indexed].test; t != nil {
			for _, title := range titleKeys(t) {
				r.byTitle[title] = append(r.byTitle[title], r.indexed)
			}
		}
	}
	looked := map[Key]bool{}
	for _, t := range run.Tests {
		for _, title := range titleKeys(t) {
			if looked[title] {
				continue
			}
			looked[title] = true
			r.byTitle[title] = slices.DeleteFunc(r.byTitle[title], r.isEmpty)
			places = append(places, r.byTitle[title]...)
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}

func (r *Results) isEmpty(place int) bool { return r.slots[place].test == nil }

// titleKeys returns the titles under which Match can find a test.
func titleKeys(t *Test) []Key {
	if len(t.Groups) == 0 {
		return []Key{ownTitleKey(t)}
	}
	return []Key{ownTitleKey(t), fullTitleKey(t)}
}

// withHiddenIDs returns a run's tests, in which each failure outside any test also
// names what the earlier tests name that it kept from running.
func (r *Results) withHiddenIDs(tests []*Test) []*Test {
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
	if len(failures) == 0 {
		return tests
	}
	for _, place := range r.outside {
		if t := r.slots[place].test; t != nil && byKey[t.Key()] != nil {
			again := byKey[t.Key()]
			again.IDs = append(again.IDs, t.IDs...)
		}
	}
	r.declared.NameOutside(failures, r.Tests())
	return tests
}

// keepClaims lets a bad result reach what its test is known to prove, where its
// report has no place for tags, as JUnit has none.
func (r *Results) keepClaims(laid *Laid, tests []*Test) {
	kept := map[*Test]*Test{}
	for i, pair := range laid.Pairs {
		t := pair.Later
		if t.Status == Pass || t.Outside || len(t.Tags)+len(t.Annotations) > 0 {
			continue
		}
		own := r.declared.Named(t)
		lost := slices.DeleteFunc(r.declared.Named(pair.Earlier), func(id string) bool { return slices.Contains(own, id) })
		if len(lost) > 0 {
			kept[t] = new(*t)
			kept[t].IDs = slices.Concat(t.IDs, lost)
			laid.Pairs[i].Later = kept[t]
		}
	}
	for i, t := range tests {
		if kept[t] != nil {
			tests[i] = kept[t]
		}
	}
}

// endOutsideFailures takes out, and returns, each failure outside any test once
// every test that it stands for has run again. No report says that one is over.
func (r *Results) endOutsideFailures() (ended []*Test) {
	r.outside = slices.DeleteFunc(r.outside, r.isEmpty)
	var failures []*Test
	since := map[*Test]int{}
	wholeRuns := map[string][]*Test{}
	for _, place := range r.outside {
		s := r.slots[place]
		if s.run == r.runs {
			continue
		}
		failures = append(failures, s.test)
		since[s.test] = s.run
		if s.test.failsWholeRun() {
			wholeRuns[s.test.Tier] = append(wholeRuns[s.test.Tier], s.test)
		}
	}
	if len(failures) == 0 {
		return nil
	}
	index := indexOutside(failures)
	ranAgain := map[*Test]bool{}
	waits := map[*Test]bool{}
	for _, s := range r.slots {
		if s.test == nil || s.test.Outside {
			continue
		}
		for _, failure := range append(index.over(s.test), wholeRuns[s.test.Tier]...) {
			if s.run <= since[failure] {
				waits[failure] = true
			} else if !s.test.NotRun {
				ranAgain[failure] = true
			}
		}
	}
	for _, place := range r.outside {
		if failure := r.slots[place].test; ranAgain[failure] && !waits[failure] {
			ended = append(ended, failure)
			r.slots[place].test = nil
		}
	}
	return ended
}
