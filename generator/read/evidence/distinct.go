package evidence

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/provedby/provedby/generator/trace"
)

// Distinct holds each test of some sets once, though several sets may have a
// record of it. Records of one title within a set are different tests.
type Distinct struct {
	// Tests have the modules whose sets hold them.
	Tests []*trace.Test

	// places holds, for each record of a set, the place of its test in Tests, or noTest.
	places map[*Set][]int32
	// copied marks the places that hold a copy of a record, which may be changed.
	copied map[int32]bool
}

// noTest is the place of a review's stored copy. Only the review itself counts, so
// that deleting it takes its proof away.
const noTest = -1

// NewDistinct finds the tests of the sets, which stay as they are. A test in the set
// named shared belongs to no module. sharedCopied says that such tests are instead
// repeated in every set, so that one which every set holds belongs to no module.
func NewDistinct(sets []*Set, shared string, sharedCopied bool) *Distinct {
	total := 0
	for _, set := range sets {
		total += len(set.Tests)
	}
	d := &Distinct{
		Tests: make([]*trace.Test, 0, total), places: make(map[*Set][]int32, len(sets)), copied: map[int32]bool{},
	}
	known := &alikeTests{seed: maphash.MakeSeed(), first: make(map[uint64]use, total), more: map[uint64][]int32{}}
	for n, set := range sets {
		places := make([]int32, len(set.Tests))
		for i := range set.Tests {
			places[i] = d.add(&set.Tests[i], int32(n), known)
		}
		d.places[set] = places
	}
	for i, t := range d.Tests {
		inEverySet := len(t.Modules) > 1 && len(t.Modules) == len(sets)
		if slices.Contains(t.Modules, shared) || (sharedCopied && inEverySet) {
			d.editable(int32(i)).Modules = nil
		}
	}
	return d
}

// TestOf returns the test that a set's record stands for. It is nil for a review's copy.
func (d *Distinct) TestOf(set *Set, record int) *trace.Test {
	place := d.places[set][record]
	if place == noTest {
		return nil
	}
	return d.Tests[place]
}

// add takes in a record of the set with that number, and returns the place of its test.
func (d *Distinct) add(record *trace.Test, set int32, known *alikeTests) int32 {
	if record.Review() != nil && record.Review().Live {
		return noTest
	}
	next := int32(len(d.Tests))
	place := known.take(record, set, next)
	if place == next {
		d.Tests = append(d.Tests, record)
		return place
	}
	t := d.editable(place)
	t.Modules = append(t.Modules, record.Modules...)
	t.SetChain(cmp.Or(t.Chain(), record.Chain()))
	t.SetScreenshots(union(t.Screenshots(), record.Screenshots()))
	t.SetArtifacts(union(t.Artifacts(), record.Artifacts()))
	return place
}

// editable returns the test at a place, as a copy that no set holds.
func (d *Distinct) editable(place int32) *trace.Test {
	if !d.copied[place] {
		d.copied[place] = true
		t := *d.Tests[place]
		t.Modules = slices.Clone(t.Modules)
		d.Tests[place] = &t
	}
	return d.Tests[place]
}

// union returns the names of have, and then the others of more. It changes neither list.
func union(have, more []string) []string {
	for _, name := range more {
		if !slices.Contains(have, name) {
			have = append(slices.Clip(have), name)
		}
	}
	return have
}

// alikeTests finds the tests that a record could be a copy of, by their fingerprint.
type alikeTests struct {
	seed  maphash.Seed
	first map[uint64]use
	// more holds the places of the second test of a fingerprint, the third, and so on.
	more map[uint64][]int32
}

// use says how the tests of one fingerprint have been matched so far.
type use struct {
	// place is that of the first such test.
	place int32
	// set is the last set that had such records, and taken how many it had.
	set, taken int32
}

// take returns the place of an alike test that the set has not taken yet. If
// there is none, the record is a new test, at the place next.
func (a *alikeTests) take(record *trace.Test, set, next int32) int32 {
	key := a.fingerprint(record)
	u, known := a.first[key]
	if !known {
		u.place = next
	}
	if u.set != set {
		u.set = set
		u.taken = 0
	}
	place := u.place
	if u.taken > 0 {
		if int(u.taken) > len(a.more[key]) {
			a.more[key] = append(a.more[key], next)
		}
		place = a.more[key][u.taken-1]
	}
	u.taken++
	a.first[key] = u
	return place
}

// fingerprint is the same for the copies of a record: they have one key and say
// the same, so that a failure in one set is never hidden by a pass in another.
func (a *alikeTests) fingerprint(t *trace.Test) uint64 {
	var h maphash.Hash
	h.SetSeed(a.seed)
	maphash.WriteComparable(&h, t.Key())
	maphash.WriteComparable(&h, t.Status)
	for _, tag := range t.Tags() {
		maphash.WriteComparable(&h, tag)
	}
	// The order of the IDs does not matter.
	sum := h.Sum64()
	for _, id := range AllIDs(t) {
		sum += maphash.String(a.seed, id)
	}
	return sum
}
