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
	// Listing says that the tests were only listed, and are NotRun. One that has
	// an earlier result keeps it.
	Listing bool
	// Doubted says that the run may be of other code than the earlier results,
	// so it makes none of them better.
	Doubted bool
}

// Laid says how a run differs from the results before it. Its Missing are the
// earlier tests that the run should have had, and the outside failures that are over.
// Its Pairs leave out a test that is given again, as the same pointer.
type Laid struct {
	*Matching
	// Lacking are the missing tests that make the run short: those of a file that
	// still exists or of a tier, where the run has none, and those that did not pass.
	Lacking []*Test
}

// Results are the results that count, as runs are laid over stored ones. This is
// the one way in which any command or service combines them. It changes no test
// that it is given.
//
// A test that is given again as the same pointer needs no matching, so a long
// history in which few results change is quick to lay.
type Results struct {
	declared *Declared
	// slots only grows. A result that no longer counts leaves its slot empty.
	slots []slot
	// places has the slot that each test was last put in, or was listed for.
	places map[*Test]int
	runs   int
	// byTitle lists slots by their tests' titles, up to the slot numbered indexed.
	byTitle map[Key][]int
	indexed int
	// outside follows the failures outside any test that are not over.
	outside []openFailure
}

// Source says where a test was given to Results.
type Source struct {
	// Run is 0 for the stored results, 1 for the first run, and so on. Index is
	// the test's place among those.
	Run, Index int
}

// Standing is a result that counts.
type Standing struct {
	// Test is the one that From names, or a changed copy of it.
	Test *Test
	From Source
	// Listed is the test in the last listing since, if its Run is not 0.
	Listed Source
}

type slot struct {
	Standing
	// first is the slot of the test's first result.
	first int
	// ran is the last run that gave a result beyond doubt, and renewed the last
	// that gave this very test again.
	ran, renewed int
}

// NewResults starts from the stored results.
func NewResults(declared *Declared, stored []*Test) *Results {
	r := &Results{declared: declared, slots: make([]slot, 0, len(stored)), places: make(map[*Test]int, len(stored))}
	for i, t := range stored {
		r.add(&Run{}, t, i)
	}
	return r
}

// Tests returns the results that count, the oldest first.
func (r *Results) Tests() []*Test {
	tests := make([]*Test, 0, len(r.slots))
	for i := range r.slots {
		if t := r.slots[i].Test; t != nil {
			tests = append(tests, t)
		}
	}
	return tests
}

// Standings returns the results that count with their sources, in the order in
// which their tests were first known.
func (r *Results) Standings() []Standing {
	all := make([]Standing, len(r.slots))
	for i := range r.slots {
		if s := &r.slots[i]; s.Test != nil {
			all[s.first] = s.Standing
		}
	}
	return slices.DeleteFunc(all, func(s Standing) bool { return s.Test == nil })
}

// Lay puts a run's results in place of the earlier results of the same tests.
//
// Unless the run is partial, a test that it should have and lacks is taken for
// deleted. If the run is short, that is in doubt, as when a shard is missing: a
// missing failure then still fails, and the other missing tests are not run.
func (r *Results) Lay(run Run) *Laid {
	r.runs++
	tests := r.withHiddenIDs(run.Tests)
	var changed []*Test
	var indexes []int
	for i, t := range tests {
		if !r.renew(&run, t, i) {
			changed = append(changed, t)
			indexes = append(indexes, i)
		}
	}
	laid := &Laid{Matching: r.declared.Match(r.rivals(&run, changed), changed)}
	laid.Missing = slices.DeleteFunc(slices.Clone(laid.Missing), func(t *Test) bool {
		return run.Partial || (run.Scope != nil && !run.Scope(t))
	})
	if run.Listing {
		laid.Missing = withoutListedFailures(laid.Missing, tests)
	}
	laid.GuessRenames()
	missing := laid.judgeMissing(run, tests) // first, since it can take back a guess
	r.slots = slices.Grow(r.slots, len(changed))
	for i, t := range changed {
		r.add(&run, t, indexes[i])
	}
	for i := range laid.Pairs {
		r.settle(&run, &laid.Pairs[i])
	}
	for t, remains := range missing {
		r.put(r.places[t], remains)
	}
	laid.Missing = append(laid.Missing, r.endOutsideFailures(&run, tests)...)
	return laid
}

func (r *Results) slotOf(t *Test) *slot { return &r.slots[r.places[t]] }

// put changes the test of a slot. With nil, it empties the slot.
func (r *Results) put(place int, t *Test) {
	r.slots[place].Test = t
	if t != nil {
		r.places[t] = place
	}
}

// add gives a test of the present run a new slot.
func (r *Results) add(run *Run, t *Test, index int) {
	place := len(r.slots)
	r.slots = append(r.slots, slot{Standing: Standing{From: Source{r.runs, index}}, first: place})
	r.put(place, t)
	r.note(run, &r.slots[place], index)
	if t.Outside {
		r.outside = append(r.outside, openFailure{place: place, waitsFor: place})
	}
}

// note records that the present run has a slot's test at an index.
func (r *Results) note(run *Run, s *slot, index int) {
	if run.Listing {
		s.Listed = Source{r.runs, index}
		return
	}
	s.From = Source{r.runs, index}
	s.Listed = Source{}
	if !run.Doubted {
		s.ran = r.runs
	}
}

// renew notes a test whose slot needs no change, and reports whether it is one.
func (r *Results) renew(run *Run, t *Test, index int) bool {
	place, known := r.places[t]
	if !known {
		return false
	}
	s := &r.slots[place]
	if s.Test == nil || s.renewed == r.runs || (s.Test != t && !run.Listing) {
		return false
	}
	s.renewed = r.runs
	r.note(run, s, index)
	return true
}

// settle empties one of the two slots of a pair: as a rule, the earlier.
func (r *Results) settle(run *Run, pair *Pair) {
	earlier, later := r.slotOf(pair.Earlier), r.slotOf(pair.Later)
	switch {
	case run.Listing && keepsResult(pair):
		later.Test = nil
		if !pair.Renamed {
			r.noteListed(pair, later.Listed)
		}
	case run.Doubted && pair.Earlier.Status.harm() > pair.Later.Status.harm():
		later.Test = nil
	default:
		earlier.Test = nil
		later.first = earlier.first
		later.ran = max(later.ran, earlier.ran)
		if run.Partial || run.Listing {
			r.keepClaims(run, pair)
		}
	}
}

// keepsResult reports whether an earlier result outlasts a listing of its test.
// Under a new name, a test has not run, but a failure still fails.
func keepsResult(pair *Pair) bool {
	return pair.Earlier.Status == Fail || (!pair.Earlier.NotRun && !pair.Renamed)
}

// noteListed ties a result to its listing, which also tells the file of a result that has none.
func (r *Results) noteListed(pair *Pair, listed Source) {
	place := r.places[pair.Earlier]
	r.places[pair.Later] = place
	r.slots[place].Listed = listed
	if pair.Earlier.File == "" {
		filed := *pair.Earlier
		filed.File = pair.Later.File
		r.put(place, &filed)
	}
}

// keepClaims lets a bad result reach what its test is known to prove, where its
// report has no place for tags, as JUnit has none, or its tags are in doubt.
func (r *Results) keepClaims(run *Run, pair *Pair) {
	t := pair.Later
	if t.Status == Pass || t.Outside || (len(t.Tags())+len(t.Annotations()) > 0 && !run.Doubted) {
		return
	}
	own := r.declared.Named(t)
	lost := slices.DeleteFunc(r.declared.Named(pair.Earlier), func(id string) bool { return slices.Contains(own, id) })
	if len(lost) > 0 {
		pair.Later = new(*t)
		pair.Later.IDs = slices.Concat(t.IDs, lost)
		r.put(r.places[t], pair.Later)
	}
}
