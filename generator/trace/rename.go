package trace

import (
	"slices"

	"github.com/agnivade/levenshtein"
)

// maxTitleComparisons bounds the search for like titles, which is slow.
const maxTitleComparisons = 50_000

// GuessRenames pairs missing tests with added ones that have the same title in
// another place, whose group was renamed, that alone name the same IDs,
// or that have a like title.
func (m *Matching) GuessRenames() {
	m.eachGroup(ownTitleKey, func(g *group) {
		g.putBestFirst()
		m.pair(g, true, m.mayRename)
	})

	m.eachGroup(func(t *Test) Key { return Key{Tier: t.Tier, File: t.File} }, m.pairRegrouped)

	comparisons := 0
	pairLikeTitles := func(g *group) {
		for _, least := range []float64{0.9, 0.7} {
			m.pair(g, true, func(earlier, later *Test) bool {
				comparisons++
				return comparisons <= maxTitleComparisons &&
					likeness(earlier.Title, later.Title) >= least && m.mayRename(earlier, later)
			})
		}
	}
	m.eachGroup(func(t *Test) Key { return Key{Tier: t.Tier, Title: m.sortedIDs(t)} }, func(g *group) {
		if len(g.earlier) == 1 && len(g.later) == 1 && m.sortedIDs(g.earlier[0]) != "" {
			m.pair(g, true, m.mayRename)
		}
		pairLikeTitles(g)
	})
	m.eachGroup(func(t *Test) Key { return Key{Tier: t.Tier, File: t.File} }, pairLikeTitles)
	m.eachGroup(func(t *Test) Key { return Key{Tier: t.Tier} }, pairLikeTitles)
}

// mayRename reports whether a rename is safe to guess. A wrong guess would drop
// a bad result, so a test that did not pass must keep its IDs, and either its
// title or its place.
func (m *Matching) mayRename(earlier, later *Test) bool {
	if earlier.Outside || later.Outside {
		return false
	}
	if earlier.Project() != "" && later.Project() != "" && earlier.Project() != later.Project() {
		return false
	}
	if earlier.Status == Pass {
		return true
	}
	samePlace := earlier.File == later.File && (earlier.File != "" || slices.Equal(earlier.Groups, later.Groups))
	unplaced := earlier.File == "" && len(earlier.Groups) == 0
	if earlier.Title != later.Title && !samePlace && !unplaced {
		return false
	}
	kept := m.declared.Named(later)
	return !slices.ContainsFunc(m.declared.Named(earlier), func(id string) bool { return !slices.Contains(kept, id) })
}

// likeness is 1 for equal titles, and 0 for titles with nothing in common. Only
// the ends of long titles are compared.
func likeness(a, b string) float64 {
	const most = 120
	a = a[max(0, len(a)-most):]
	b = b[max(0, len(b)-most):]
	return 1 - float64(levenshtein.ComputeDistance(a, b))/float64(max(len(a), len(b), 1))
}
