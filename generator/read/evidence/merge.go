package evidence

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/provedby/provedby/generator/trace"
)

// Merge resolves a git conflict in a set. It keeps every tier of both sides, and
// the worse result of a test that both have. base is nil where both sides added
// the set. The sets stay as they are.
func Merge(base, ours, theirs *Set) *Set {
	base = cmp.Or(base, &Set{})
	merged := ours.Successor()
	merged.Tests = mergeTests(base, ours, theirs)
	merged.Tiers = mergeProvenance(ours, theirs)
	merged.Chain = changedOf(base.Chain, ours.Chain, theirs.Chain)
	merged.Hashes = mergeMaps(base.Hashes, ours.Hashes, theirs.Hashes)
	merged.other = mergeMaps(base.other, ours.other, theirs.other)
	merged.chains = mergeMaps(nil, ours.chains, theirs.chains)
	merged.NotRun = distinctNotRun(slices.Concat(ours.NotRun, theirs.NotRun))
	merged.External = nil
	if ours.External != nil && theirs.External != nil {
		merged.External = union(ours.External, theirs.External)
	}
	return merged
}

func mergeTests(base, ours, theirs *Set) []trace.Test {
	// A record lists the IDs that it names, so no matrix is needed to match it.
	matcher := trace.Declare(nil)
	baseOf := map[*trace.Test]*trace.Test{}
	for _, side := range []*Set{ours, theirs} {
		for _, pair := range matcher.Match(base.pointers(), side.pointers()).Pairs {
			baseOf[pair.Later] = pair.Earlier
		}
	}
	var tests []trace.Test
	// A pass that one side has dropped must not come back with the other.
	keepUnlessDropped := func(own []*trace.Test, other *Set) {
		otherTiers := other.tierNames()
		for _, t := range own {
			dropped := baseOf[t] != nil && slices.Contains(otherTiers, t.Tier)
			if !dropped || t.Status != trace.Pass {
				tests = append(tests, *t)
			}
		}
	}
	sides := matcher.Match(ours.pointers(), theirs.pointers())
	keepUnlessDropped(sides.Missing, theirs)
	keepUnlessDropped(sides.Added, ours)
	for _, pair := range sides.Pairs {
		tests = append(tests, mergeRecord(baseOf[pair.Earlier], pair.Earlier, pair.Later))
	}
	return tests
}

// mergeRecord returns the record of a test that both sides have. base may be nil.
func mergeRecord(base, ours, theirs *trace.Test) trace.Test {
	base = cmp.Or(base, &trace.Test{})
	merged := *ours
	if theirs.Status.WorseThan(ours.Status) {
		merged.Status = theirs.Status // the worse one
	}
	merged.File = changedOf(base.File, ours.File, theirs.File)
	merged.Groups = changedOf(base.Groups, ours.Groups, theirs.Groups)
	merged.SetChain(changedOf(base.Chain(), ours.Chain(), theirs.Chain()))
	merged.SetOther(changedOf(base.Other(), ours.Other(), theirs.Other()))
	merged.SetReview(changedOf(base.Review(), ours.Review(), theirs.Review()))
	merged.SetScreenshots(mergeNames(base.Screenshots(), ours.Screenshots(), theirs.Screenshots()))
	merged.SetArtifacts(mergeNames(base.Artifacts(), ours.Artifacts(), theirs.Artifacts()))
	if merged.Status != trace.Pass {
		base = &trace.Test{} // a bad result reaches all that either side names
	}
	merged.SetTags(mergeNames(base.Tags(), ours.Tags(), theirs.Tags()))
	merged.IDs = mergeNames(base.IDs, ours.IDs, theirs.IDs)
	merged.SetClaims(mergeClaims(base.Claims(), ours.Claims(), theirs.Claims()))
	return merged
}

// changedOf returns theirs where only they have changed a value, and otherwise ours.
func changedOf[V any](base, ours, theirs V) V {
	if reflect.DeepEqual(base, ours) {
		return theirs
	}
	return ours
}

// mergeNames returns the names of both sides, less those that either has taken out.
func mergeNames(base, ours, theirs []string) []string {
	takenOut := slices.Concat(lacking(base, ours), lacking(base, theirs))
	return lacking(union(ours, theirs), takenOut)
}

// mergeMaps keeps the keys of both sides.
func mergeMaps[K comparable, V any](base, ours, theirs map[K]V) map[K]V {
	merged := map[K]V{}
	maps.Copy(merged, theirs)
	for key, our := range ours {
		merged[key] = our
		if their, both := theirs[key]; both {
			merged[key] = changedOf(base[key], our, their)
		}
	}
	return merged
}

// mergeProvenance gives each tier the older of its two runs, since results of both may stand.
func mergeProvenance(ours, theirs *Set) map[string]Provenance {
	tiers := map[string]Provenance{}
	for _, side := range []*Set{ours, theirs} {
		for _, tier := range side.tierNames() {
			other, both := tiers[tier]
			if !both || side.Of(tier).GeneratedAt < other.GeneratedAt {
				tiers[tier] = side.Of(tier)
			}
		}
	}
	return tiers
}

func (s *Set) pointers() []*trace.Test {
	tests := make([]*trace.Test, len(s.Tests))
	for i := range s.Tests {
		tests[i] = &s.Tests[i]
	}
	return tests
}

func (s *Set) tierNames() []string {
	var names []string
	for i := range s.Tests {
		if !slices.Contains(names, s.Tests[i].Tier) {
			names = append(names, s.Tests[i].Tier)
		}
	}
	return names
}
