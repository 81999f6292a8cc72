package trace

import (
	"cmp"
	"iter"
	"strings"
)

// Regrouping is a change to the start of a title, as where a group is renamed.
type Regrouping struct{ Was, Is string }

// RegroupingOf returns two titles less the words that both end in.
func RegroupingOf(was, is string) Regrouping {
	for cut := range groupEnds(was) {
		if start, found := strings.CutSuffix(is, was[cut:]); found && start != "" {
			return Regrouping{was[:cut], start}
		}
	}
	return Regrouping{was, is}
}

// groupEnds returns the first few places in a title where the name of a group may end, and then the title's end.
func groupEnds(title string) iter.Seq[int] {
	const most = 16
	return func(yield func(int) bool) {
		found := 0
		for i := 1; i < len(title) && found < most; i++ {
			if strings.IndexByte(" /[(", title[i]) < 0 {
				continue
			}
			found++
			if !yield(i) {
				return
			}
		}
		yield(len(title))
	}
}

// pairRegrouped pairs the tests whose titles all changed at the start in one way, which like titles
// would pair at random. A test that did not pass is left to the other rules.
func (m *Matching) pairRegrouped(g *group) {
	renames := likeliestRegroupings(g)
	if len(renames) == 0 {
		return
	}
	later := map[string][]*Test{}
	for _, t := range g.later {
		later[t.FullTitle()] = append(later[t.FullTitle()], t)
	}
	paired := map[*Test]bool{}
	for _, t := range g.earlier {
		title := t.FullTitle()
		for cut := range groupEnds(title) {
			start, isRenamed := renames[title[:cut]]
			found := later[start+title[cut:]]
			if isRenamed && len(found) > 0 && t.Status == Pass && m.mayRename(t, found[0]) {
				m.Pairs = append(m.Pairs, Pair{Earlier: t, Later: found[0], Renamed: true})
				paired[t] = true
				paired[found[0]] = true
				later[start+title[cut:]] = found[1:]
				break
			}
		}
	}
	g.earlier = unpaired(g.earlier, paired)
	g.later = unpaired(g.later, paired)
}

func unpaired(tests []*Test, paired map[*Test]bool) (left []*Test) {
	for _, t := range tests {
		if !paired[t] {
			left = append(left, t)
		}
	}
	return left
}

// likeliestRegroupings returns the new start of each old one that several tests agree on.
func likeliestRegroupings(g *group) map[string]string {
	const fewest = 2
	votes := regroupingVotes(g)
	renames := map[string]string{}
	for r, count := range votes {
		if count < fewest {
			continue
		}
		rival, known := renames[r.Was]
		if !known || cmp.Or(
			cmp.Compare(count, votes[Regrouping{r.Was, rival}]),
			cmp.Compare(likeness(r.Was, r.Is), likeness(r.Was, rival)),
			strings.Compare(rival, r.Is),
		) > 0 {
			renames[r.Was] = r.Is
		}
	}
	return renames
}

// regroupingVotes counts, for each change of a start, the earlier tests that it would turn into later ones.
func regroupingVotes(g *group) map[Regrouping]int {
	const mostRivals = 16
	starts := map[string][]string{} // by the rest of the title
	for _, t := range g.later {
		title := t.FullTitle()
		for cut := range groupEnds(title) {
			if rest := title[cut:]; rest != "" && len(starts[rest]) < mostRivals {
				starts[rest] = append(starts[rest], title[:cut])
			}
		}
	}
	votes := map[Regrouping]int{}
	for _, t := range g.earlier {
		title := t.FullTitle()
		for cut := range groupEnds(title) {
			found := starts[title[cut:]]
			for _, start := range found {
				votes[Regrouping{title[:cut], start}]++
			}
			if len(found) > 0 {
				break
			}
		}
	}
	return votes
}
