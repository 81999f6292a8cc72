package evidence

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/provedby/provedby/generator/trace"
)

// Distinct returns each test of the sets once, with the modules whose sets hold
// it. Tests of one title within a set are different tests, and are all kept.
// A test of the set named shared belongs to no module; nor, where scaffold is
// copied, does one that every set holds. The sets stay as they are.
func Distinct(sets []*Set, shared string, copied bool) []*trace.Test {
	total := 0
	for _, set := range sets {
		total += len(set.Tests)
	}
	// copies are the tests that are alike, and how many of them the last set has used.
	type copies struct {
		first, set, used int32
	}
	tests := make([]*trace.Test, 0, total)
	seen := make(map[uint64]copies, total)
	others := map[uint64][]int32{}
	owned := map[int32]bool{}
	own := func(i int32) *trace.Test {
		if !owned[i] {
			owned[i], tests[i] = true, new(*tests[i])
			tests[i].Modules = slices.Clone(tests[i].Modules)
		}
		return tests[i]
	}
	seed := maphash.MakeSeed()
	for s, set := range sets {
		for i := range set.Tests {
			t, next := &set.Tests[i], int32(len(tests))
			if t.Review != nil && t.Review.Live {
				continue // its source counts, and once that is gone, nothing does
			}
			key := identity(seed, t)
			c, known := seen[key]
			if !known {
				seen[key], tests = copies{next, int32(s), 1}, append(tests, t)
				continue
			}
			if c.set != int32(s) {
				c.set, c.used = int32(s), 0
			}
			if int(c.used) > len(others[key]) {
				others[key], tests = append(others[key], next), append(tests, t)
			} else if c.used == 0 {
				merge(own(c.first), t)
			} else {
				merge(own(others[key][c.used-1]), t)
			}
			c.used++
			seen[key] = c
		}
	}
	for i, t := range tests {
		if slices.Contains(t.Modules, shared) || (copied && len(t.Modules) > 1 && len(t.Modules) == len(sets)) {
			own(int32(i)).Modules = nil
		}
	}
	return tests
}

// identity tells tests apart. The status is part of it, so that a failure in
// one set is never hidden by a pass in another.
func identity(seed maphash.Seed, t *trace.Test) uint64 {
	var h maphash.Hash
	h.SetSeed(seed)
	for _, parts := range [...][]string{{t.Tier, t.Title, t.File, string(t.Status)}, t.Groups, t.Tags} {
		for _, part := range parts {
			_, _ = h.WriteString(part) // it never fails
			_ = h.WriteByte(0)
		}
		_ = h.WriteByte(1)
	}
	// The order of the IDs does not matter.
	sum := h.Sum64()
	for _, id := range t.IDs {
		sum += maphash.String(seed, id)
	}
	return sum
}

func merge(into, repeat *trace.Test) {
	into.Modules = append(into.Modules, repeat.Modules...)
	into.Chain = cmp.Or(into.Chain, repeat.Chain)
	for _, files := range [...]struct{ have, more *[]string }{{&into.Screenshots, &repeat.Screenshots}, {&into.Artifacts, &repeat.Artifacts}} {
		for _, name := range *files.more {
			if !slices.Contains(*files.have, name) {
				*files.have = append(slices.Clip(*files.have), name)
			}
		}
	}
}
