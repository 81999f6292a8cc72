package evidence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/provedby/provedby/generator/trace"
)

// Kind is a way in which a fresh run differs from the stored evidence.
type Kind string

// The kinds of drift. Renamed is a guess that pairs a missing test with a new one.
const (
	Missing Kind = "missing"
	New     Kind = "new"
	Changed Kind = "changed"
	Renamed Kind = "renamed"
)

// Change is a test that differs. Stored is nil for a new one, and Fresh for one
// that is missing.
type Change struct {
	Kind          Kind
	Stored, Fresh *trace.Test
}

// Test is the fresh test, or the stored one where there is no other.
func (c Change) Test() *trace.Test { return cmp.Or(c.Fresh, c.Stored) }

// Detail says what changed, other than the title.
func (c Change) Detail() string {
	if c.Stored == nil || c.Fresh == nil {
		return ""
	}
	return strings.Join(differences(c.Stored, c.Fresh), "; ")
}

// differences compares groups and tags only where the record has them, since
// other programs store neither.
func differences(stored, fresh *trace.Test) (found []string) {
	if stored.Status != fresh.Status {
		found = append(found, "was "+string(stored.Status)+", is "+string(fresh.Status))
	}
	if len(stored.Groups) > 0 && !slices.Equal(stored.Groups, fresh.Groups) {
		found = append(found, "was in "+strings.Join(stored.Groups, " › "))
	}
	if len(stored.Tags) > 0 && (len(lacking(stored.Tags, fresh.Tags)) > 0 || len(lacking(fresh.Tags, stored.Tags)) > 0) {
		found = append(found, "had the tags "+strings.Join(stored.Tags, ", "))
	}
	if lost := lacking(stored.IDs, fresh.IDs); len(lost) > 0 {
		found = append(found, "no longer names "+strings.Join(lost, ", "))
	}
	return found
}

// lacking returns those of wanted that have does not hold.
func lacking(wanted, have []string) []string {
	if slices.Equal(wanted, have) {
		return nil
	}
	have = slices.Sorted(slices.Values(have))
	return slices.DeleteFunc(slices.Clone(wanted), func(s string) bool {
		_, found := slices.BinarySearch(have, s)
		return found
	})
}

// Comparison pairs the tests of a run with their records.
type Comparison struct {
	// Changes are sorted by tier and title.
	Changes []Change
	// Was maps a fresh test to its record, where it has one.
	Was map[*trace.Test]*trace.Test
}

// Compare compares the distinct tests of the stored sets with fresh ones, which
// are as Stored returns them. copies says how many sets hold a stored test.
func Compare(stored, fresh []*trace.Test, copies func(*trace.Test) int) *Comparison {
	c := &Comparison{Was: make(map[*trace.Test]*trace.Test, len(fresh))}
	var missing, added []*trace.Test
	for _, g := range groupBy(stored, fresh, func(t *trace.Test) string { return t.Title }) {
		all := g.stored
		same := func(s, f *trace.Test) bool { return differences(s, f) == nil }
		if len(g.stored) > 1 || len(g.fresh) > 1 {
			c.pairAlike(g)
		}
		c.pair(g, "", same)
		// Two modules can each have a test of one title. With no file to tell them
		// apart, their records have been read as one.
		for _, s := range all {
			for n := 1; len(g.fresh) > 0 && s.File == "" && n < copies(s); n++ {
				if i := slices.IndexFunc(g.fresh, func(f *trace.Test) bool { return same(s, f) }); i >= 0 {
					c.Was[g.fresh[i]], g.fresh = s, slices.Delete(g.fresh, i, i+1)
				}
			}
		}
		c.pair(g, Changed, func(s, f *trace.Test) bool { return s.File == f.File && slices.Equal(s.Groups, f.Groups) })
		c.pair(g, Changed, func(_, _ *trace.Test) bool { return true })
		missing, added = append(missing, g.stored...), append(added, g.fresh...)
	}
	missing, added = c.pairRenames(missing, added)
	for _, t := range missing {
		c.Changes = append(c.Changes, Change{Missing, t, nil})
	}
	for _, t := range added {
		c.Changes = append(c.Changes, Change{New, nil, t})
	}
	slices.SortStableFunc(c.Changes, func(a, b Change) int {
		return cmp.Or(strings.Compare(a.Test().Tier, b.Test().Tier), strings.Compare(a.Test().Title, b.Test().Title))
	})
	return c
}

// group holds the tests that share a tier and a key, and are not paired yet.
type group struct{ stored, fresh []*trace.Test }

func groupBy(stored, fresh []*trace.Test, key func(*trace.Test) string) []*group {
	byKey := make(map[[2]string]*group, len(stored))
	var groups []*group
	of := func(t *trace.Test) *group {
		k := [2]string{t.Tier, key(t)}
		g := byKey[k]
		if g == nil {
			g = &group{}
			byKey[k], groups = g, append(groups, g)
		}
		return g
	}
	for _, t := range stored {
		g := of(t)
		g.stored = append(g.stored, t)
	}
	for _, t := range fresh {
		g := of(t)
		g.fresh = append(g.fresh, t)
	}
	return groups
}

// pairAlike pairs the tests that agree in everything, so that a record with no
// groups or tags cannot take the test that another one needs.
func (c *Comparison) pairAlike(g *group) {
	alike := groupBy(g.stored, g.fresh, func(t *trace.Test) string {
		return strings.Join(slices.Concat([]string{string(t.Status), t.File}, t.Groups, t.Tags, t.IDs), "\x00")
	})
	*g = group{}
	for _, a := range alike {
		c.pair(a, "", func(s, f *trace.Test) bool { return differences(s, f) == nil })
		g.stored, g.fresh = append(g.stored, a.stored...), append(g.fresh, a.fresh...)
	}
}

// maxSearch bounds how many tests are tried as the match of one. Past it, a pair
// is reported as a change although another pairing might have had none.
const maxSearch = 256

// pair gives each record the first fresh test that fits it. A kind makes the
// pair a change.
func (c *Comparison) pair(g *group, kind Kind, fits func(stored, fresh *trace.Test) bool) {
	var left []*trace.Test
	for _, s := range g.stored {
		i := slices.IndexFunc(g.fresh[:min(len(g.fresh), maxSearch)], func(f *trace.Test) bool { return fits(s, f) })
		if i < 0 {
			left = append(left, s)
			continue
		}
		f := g.fresh[i]
		g.fresh[i], g.fresh = g.fresh[0], g.fresh[1:]
		if c.Was[f] = s; kind == Renamed || kind == Changed && differences(s, f) != nil {
			c.Changes = append(c.Changes, Change{kind, s, f})
		}
	}
	g.stored = left
}

// pairRenames pairs a missing test with a new one that alone names the same IDs,
// or that has a like title. It returns the rest.
func (c *Comparison) pairRenames(missing, added []*trace.Test) (_, _ []*trace.Test) {
	ids := func(t *trace.Test) string { return strings.Join(t.IDs, " ") }
	budget := 50_000 // comparisons of titles, which are slow
	for pass, key := range []func(*trace.Test) string{ids, func(t *trace.Test) string { return t.File }, func(*trace.Test) string { return "" }} {
		groups := groupBy(missing, added, key)
		missing, added = nil, nil
		for _, g := range groups {
			sole := pass == 0 && len(g.stored) == 1 && len(g.fresh) == 1 && len(g.stored[0].IDs) > 0
			for _, least := range []float64{0.9, 0.7} {
				c.pair(g, Renamed, func(s, f *trace.Test) bool {
					budget--
					return !s.Outside && !f.Outside && (sole || budget > 0 && likeness(s.Title, f.Title) >= least)
				})
			}
			missing, added = append(missing, g.stored...), append(added, g.fresh...)
		}
	}
	return missing, added
}

func likeness(a, b string) float64 {
	const most = 120
	a, b = a[max(0, len(a)-most):], b[max(0, len(b)-most):]
	return 1 - float64(levenshtein.ComputeDistance(a, b))/float64(max(len(a), len(b), 1))
}
