package qa

import (
	"cmp"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/catalog"
	"github.com/provedby/provedby/qa/internal/lists"
)

// maxRelatives is how many IDs of parents, or of children, a Behaviour holds.
const maxRelatives = 100

func relativeIDs(relatives []*trace.Requirement) []string {
	return view.Map(lists.First(relatives, maxRelatives), view.ID)
}

// Relative is a parent or a child.
type Relative struct {
	ID      string        `json:"id"`
	Title   string        `json:"title"`
	Verdict trace.Verdict `json:"verdict"`
}

// relatives lists the worst first.
func relatives(all []*trace.Requirement, limit int) []Relative {
	worst := lists.First(slices.SortedStableFunc(slices.Values(all), view.WorstFirst), limit)
	return view.Map(worst, func(r *trace.Requirement) Relative { return Relative{r.ID, r.FullText(), r.Verdict} })
}

// keepRelatives keeps the matches that are related to the behaviour of an ID, if one is given.
func (v reading) keepRelatives(
	matches *bitset.BitSet, id string, related func(*catalog.Behaviour) []*catalog.Behaviour,
) error {
	if id == "" {
		return nil
	}
	b, err := v.behaviour(id)
	if err != nil {
		return err
	}
	kept := bitset.New(matches.Len())
	for _, relative := range related(b) {
		kept.Set(uint(relative.Number))
	}
	matches.InPlaceIntersection(kept)
	return nil
}

// topFirst sorts the facets of the levels by their numbers.
func topFirst(levels []Facet) []Facet {
	slices.SortFunc(levels, func(a, b Facet) int { return cmp.Or(len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID)) })
	return levels
}
