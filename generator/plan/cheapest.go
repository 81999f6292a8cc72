package plan

import (
	"math"
	"slices"
)

// maxTries bounds the search for the cheapest suites. Past it, the best set
// so far stands, which runs the tests all the same.
const maxTries = 100_000

// cheapest returns the suites of least total cost that hold one of each list of options.
func cheapest(needs [][]*candidate) []*candidate {
	slices.SortStableFunc(needs, func(a, b []*candidate) int { return len(a) - len(b) })
	s := search{leastCost: math.Inf(1)}
	s.extend(needs, nil, 0)
	return s.best
}

// search tries sets of suites, and drops each as soon as it costs as much as the best.
type search struct {
	best      []*candidate
	leastCost float64
	tries     int
}

// extend tries each option of the first need that the chosen suites do not meet.
func (s *search) extend(needs [][]*candidate, chosen []*candidate, cost float64) {
	s.tries++
	if cost >= s.leastCost || s.tries > maxTries && s.best != nil {
		return
	}
	for len(needs) > 0 && slices.ContainsFunc(needs[0], (*candidate).isTaken) {
		needs = needs[1:]
	}
	if len(needs) == 0 {
		s.best = slices.Clone(chosen)
		s.leastCost = cost
		return
	}
	options := slices.DeleteFunc(slices.Clone(needs[0]), func(c *candidate) bool { return c.barred })
	for _, c := range options {
		c.taken = true
		s.extend(needs[1:], append(chosen, c), cost+c.cost)
		c.taken = false
		c.barred = true // every set with it has been tried, so the later options do without it
	}
	for _, c := range options {
		c.barred = false
	}
}
