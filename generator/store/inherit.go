package store

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/evidence"
	"github.com/provedby/provedby/generator/trace"
)

// annotatedRecords returns the records of a set that hold a chain or another
// program's keys. The key is the stored test, or the live review, that the record
// stands for. It is asked for each set, since a test's records may differ between sets.
func (r *run) annotatedRecords(set *evidence.Set) map[*trace.Test]*trace.Test {
	if r.p.Sets[set.Module] == nil {
		return nil
	}
	records := map[*trace.Test]*trace.Test{}
	var reviews []*trace.Test
	for i := range set.Tests {
		record := &set.Tests[i]
		switch {
		case record.Chain() == nil && record.Other() == "":
		case record.Tier == trace.TierReview:
			reviews = append(reviews, record)
		default:
			records[r.p.StoredAs(set, i)] = record
		}
	}
	// A review's title holds its outcome, so a new outcome is a rename.
	matching := r.p.Declared.Match(reviews, r.reviews)
	matching.GuessRenames()
	for _, pair := range matching.Pairs {
		if !pair.Renamed || (pair.Earlier.File == pair.Later.File && sameIDs(pair.Earlier, pair.Later)) {
			records[pair.Later] = pair.Earlier
		}
	}
	return records
}

func sameIDs(a, b *trace.Test) bool {
	return slices.Equal(slices.Sorted(slices.Values(a.IDs)), slices.Sorted(slices.Values(b.IDs)))
}

// inherit returns a test's record in one set, with what only its old record had:
// a chain, another program's keys, and files that were attached by hand.
func (r *run) inherit(set string, t *trace.Test, annotated map[*trace.Test]*trace.Test) trace.Test {
	was := cmp.Or(r.was[t], t)
	from := cmp.Or(annotated[was], was)
	record := *t
	record.SetChain(from.Chain())
	record.SetOther(from.Other())
	record.SetScreenshots(r.attached(set, t.Screenshots(), was.Screenshots(), evidence.AllIDs(was)))
	record.SetArtifacts(r.attached(set, t.Artifacts(), was.Artifacts(), evidence.AllIDs(was)))
	return record
}

// keepReviewTitles gives the reviews among records the titles that they have in another
// program's set, while they say the same. That program tells its records apart by title.
func keepReviewTitles(old *evidence.Set, records []trace.Test) {
	if old.Shape == (evidence.Shape{}) {
		return
	}
	keyOf := func(t *trace.Test) string {
		signed := cmp.Or(t.Review(), &trace.Review{})
		ids := slices.Sorted(slices.Values(t.IDs))
		return fmt.Sprintf("%q %q %t %q %q", t.File, ids, t.Status == trace.Pass, signed.By, signed.At)
	}
	titles := map[string][]string{}
	for i := range old.Tests {
		if t := &old.Tests[i]; t.Tier == trace.TierReview {
			titles[keyOf(t)] = append(titles[keyOf(t)], t.Title)
		}
	}
	for i := range records {
		if t := &records[i]; isLiveReview(t) && len(titles[keyOf(t)]) == 1 {
			t.Title = titles[keyOf(t)][0]
		}
	}
}

// attached returns a record's files: those of the run, and the stored ones that were
// attached by hand. It leaves out a file that is neither in the set's folder nor in the shared one.
func (r *run) attached(set string, fresh, stored, wasIDs []string) []string {
	if len(fresh)+len(stored) == 0 {
		return nil
	}
	byHand := slices.DeleteFunc(slices.Clone(stored), func(name string) bool {
		// A file that is named after one of the test's IDs was attached by that name.
		id := r.p.ArtifactID(project.Artifact{Set: set, Name: name})
		return id != "" && slices.Contains(wasIDs, id)
	})
	names := slices.DeleteFunc(slices.Concat(fresh, byHand), func(name string) bool {
		_, found := r.artifacts.find(set, name)
		return !found
	})
	slices.Sort(names)
	return slices.Compact(names)
}
