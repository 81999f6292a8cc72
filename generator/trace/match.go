package trace

import (
	"cmp"
	"slices"
	"strings"
)

// Matching says which tests of an earlier list and a later one are the same.
type Matching struct {
	Pairs []Pair
	// Missing are the earlier tests that have no later one, and Added the reverse.
	Missing, Added []*Test

	declared *Declared
}

// Pair is one test as it was and as it is.
type Pair struct {
	Earlier, Later *Test
	// Renamed marks a guess: the title, the groups or the file differ.
	Renamed bool
}

// Match pairs each later test with the earlier test that it is a new result of.
//
// Two tests are the same if they have one Key. A file or groups that only one of
// them knows make no difference, since not every report or record has them.
// Where that leaves a choice, the best earlier result is paired first, so that a
// run of only some namesakes hides no failure.
func (d *Declared) Match(earlier, later []*Test) *Matching {
	m := &Matching{Missing: earlier, Added: later, declared: d}
	m.eachGroup((*Test).Key, m.pairNamesakes)
	m.eachGroup(fullTitleKey, m.pairNamesakes)
	m.eachGroup(ownTitleKey, m.pairNamesakes)
	return m
}

func fullTitleKey(t *Test) Key { return Key{Tier: t.Tier, Title: PlainTitle(t.FullTitle())} }

func ownTitleKey(t *Test) Key { return Key{Tier: t.Tier, Title: PlainTitle(t.Title)} }

// couldBeSame reports whether nothing that both tests know tells them apart.
func couldBeSame(a, b *Test) bool {
	agree := func(x, y string) bool { return x == "" || y == "" || x == y }
	sameGroups := len(a.Groups) == 0 || len(b.Groups) == 0 || fullTitleKey(a) == fullTitleKey(b)
	return a.Outside == b.Outside && sameGroups && agree(a.File, b.File) && agree(a.Project(), b.Project())
}

// eachGroup sorts the unpaired tests into groups by a key, and has pair pair
// those of each group.
func (m *Matching) eachGroup(key func(*Test) Key, pair func(*group)) {
	all := group{earlier: m.Missing, later: m.Added}
	all.split(key, pair)
	m.Missing = all.earlier
	m.Added = all.later
}

// pairNamesakes pairs the tests of one title, the most alike first.
func (m *Matching) pairNamesakes(g *group) {
	pair := func(g *group) { m.pair(g, false, couldBeSame) }
	if len(g.earlier) == 1 && len(g.later) == 1 {
		pair(g)
		return
	}
	g.putBestFirst()
	ids := m.sortedIDs
	for _, likeness := range []func(*Test) string{
		func(t *Test) string { return t.Project() + "\x00" + ids(t) + "\x00" + resultAndTags(t) },
		func(t *Test) string { return t.Project() + "\x00" + ids(t) },
		func(t *Test) string { return ids(t) + "\x00" + resultAndTags(t) },
		ids,
		func(t *Test) string { return string(t.Status) },
	} {
		g.split(func(t *Test) Key { return Key{Title: likeness(t)} }, pair)
	}
	pair(g)
}

func resultAndTags(t *Test) string { return string(t.Status) + "\x00" + strings.Join(t.Tags(), "\x00") }

// sortedIDs is the IDs that a test names, as one text to compare.
func (m *Matching) sortedIDs(t *Test) string {
	ids := m.declared.Named(t)
	slices.Sort(ids)
	return strings.Join(ids, "\x00")
}

// maxSearch is how many earlier tests are tried as the partner of a later one.
// Past it, the two are reported as missing and added.
const maxSearch = 256

// pair gives each later test of a group the first earlier one that fits it.
func (m *Matching) pair(g *group, renamed bool, fits func(earlier, later *Test) bool) {
	var unpaired []*Test
	for _, later := range g.later {
		candidates := g.earlier[:min(len(g.earlier), maxSearch)]
		i := slices.IndexFunc(candidates, func(earlier *Test) bool { return fits(earlier, later) })
		if i < 0 {
			unpaired = append(unpaired, later)
			continue
		}
		m.Pairs = append(m.Pairs, Pair{Earlier: candidates[i], Later: later, Renamed: renamed})
		// Closing the gap from the front costs no more than the search did.
		copy(candidates[1:i+1], candidates[:i])
		g.earlier = g.earlier[1:]
	}
	g.later = unpaired
}

// group holds tests that are not paired yet.
type group struct{ earlier, later []*Test }

// putBestFirst orders the earlier tests, so that those left unpaired are the worst.
func (g *group) putBestFirst() {
	slices.SortStableFunc(g.earlier, func(a, b *Test) int { return cmp.Compare(a.Status.harm(), b.Status.harm()) })
}

// split divides the group by a key, and calls pair on each part that has tests
// of both sides. The group keeps what pair leaves unpaired.
func (g *group) split(key func(*Test) Key, pair func(*group)) {
	if len(g.earlier) == 0 || len(g.later) == 0 {
		return
	}
	parts := make([]group, 0, len(g.earlier))
	places := make(map[Key]int, len(g.earlier))
	for _, t := range g.earlier {
		k := key(t)
		i, known := places[k]
		if !known {
			i = len(parts)
			places[k] = i
			parts = append(parts, group{})
		}
		parts[i].earlier = append(parts[i].earlier, t)
	}
	var left group
	for _, t := range g.later {
		if i, known := places[key(t)]; known {
			parts[i].later = append(parts[i].later, t)
		} else {
			left.later = append(left.later, t)
		}
	}
	for i := range parts {
		part := &parts[i]
		if len(part.later) > 0 {
			pair(part)
		}
		left.earlier = append(left.earlier, part.earlier...)
		left.later = append(left.later, part.later...)
	}
	*g = left
}
