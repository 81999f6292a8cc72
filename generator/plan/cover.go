package plan

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
)

const (
	// maxTries bounds the search for the cheapest suites. Past it, the best set
	// so far stands, which covers the tests all the same.
	maxTries = 100_000
	// paidCost makes money weigh more than any time, and testCost stands in for
	// the time of a test in a suite that has no estimate.
	paidCost = 1e9
	testCost = 0.1
)

// estimate is a suite's usual time, else the registry's, else that of its tests.
func (s *selection) estimate(n int) time.Duration {
	suite := &s.catalog.Registry.Suites[n]
	var usual time.Duration
	if s.catalog.SuiteDuration != nil {
		usual = s.catalog.SuiteDuration(suite.ID)
	}
	return cmp.Or(usual, suite.Duration(), s.suites[n].time)
}

// cover adds the suites to the plan, with the tests of those that were asked
// for. It returns the suite that runs the tests of each of suiteSets.
func (s *selection) cover() []string {
	reg := s.catalog.Registry
	times, costs := make([]time.Duration, len(reg.Suites)), make([]float64, len(reg.Suites))
	blocked := make([]string, len(reg.Suites))
	for n := range reg.Suites {
		times[n], blocked[n] = s.estimate(n), Blocked(reg, &reg.Suites[n])
		if costs[n] = cmp.Or(times[n].Seconds(), testCost*float64(1+s.suites[n].tests)); reg.Suites[n].Paid() {
			costs[n] += paidCost
		}
	}
	// The tests of a blocked suite that was asked for are shown, and no other
	// suite is taken in its place.
	needed := s.countBySet()
	taken, refused := make([]bool, len(reg.Suites)), make([]bool, len(reg.Suites))
	for n := range reg.Suites {
		if s.asked[n] {
			taken[n], refused[n] = blocked[n] == "", blocked[n] != ""
			s.pickSuite(n)
		}
	}
	options := make([][]int, len(s.suiteSets))
	var open [][]int
	for set, suites := range s.suiteSets {
		options[set] = s.usable(suites, blocked, costs)
		switch {
		case needed[set] == 0 || slices.ContainsFunc(suites, func(n int) bool { return taken[n] }):
		case len(options[set]) > 0:
			open = append(open, options[set])
		default:
			for _, n := range suites {
				refused[n] = true
			}
		}
	}
	for _, n := range cheapest(open, costs) {
		taken[n] = true
	}
	suiteOf, witnesses := make([]string, len(s.suiteSets)), make([]int, len(reg.Suites))
	for set, count := range s.countBySet() {
		for _, n := range slices.Concat(options[set], s.suiteSets[set]) {
			if taken[n] && suiteOf[set] == "" {
				suiteOf[set] = reg.Suites[n].ID
			}
		}
		for _, n := range s.suiteSets[set] {
			witnesses[n] += count
		}
	}
	for n := range reg.Suites {
		if taken[n] {
			s.take(n, witnesses[n], times[n])
		} else if refused[n] {
			s.plan.Blocked = append(s.plan.Blocked, Omission{"suite", reg.Suites[n].ID, blocked[n]})
		}
	}
	return suiteOf
}

func (s *selection) countBySet() []int {
	counts := make([]int, len(s.suiteSets))
	for i, reasons := range s.reasons {
		if reasons != nil {
			counts[s.tests[i].suiteSet]++
		}
	}
	return counts
}

func (s *selection) pickSuite(n int) {
	reason := []string{"it is in the suite " + s.catalog.Registry.Suites[n].ID}
	for i := range s.tests {
		if slices.Contains(s.suiteSets[s.tests[i].suiteSet], n) {
			s.pick(i, reason)
		}
	}
}

// usable lists the suites that may run a test, cheapest first. Where there is a
// runner, one with no CI job serves only if no other does.
func (s *selection) usable(suites []int, blocked []string, costs []float64) []int {
	reg := s.catalog.Registry
	suites = slices.DeleteFunc(slices.Clone(suites), func(n int) bool { return blocked[n] != "" })
	if hasJob := func(n int) bool { return reg.Suites[n].Job != "" }; reg.Runner != nil && slices.ContainsFunc(suites, hasJob) {
		suites = slices.DeleteFunc(suites, func(n int) bool { return !hasJob(n) })
	}
	slices.SortStableFunc(suites, func(a, b int) int { return cmp.Compare(costs[a], costs[b]) })
	return suites
}

func (s *selection) take(n, witnesses int, estimate time.Duration) {
	p, reg := s.plan, s.catalog.Registry
	suite := &reg.Suites[n]
	reason := fmt.Sprintf("it is in the cheapest set of suites, and runs %d of the selected tests", witnesses)
	if s.asked[n] {
		reason = "it was asked for"
	}
	p.Suites = append(p.Suites, Suite{suite.ID, suite.Label, suite.Job, suite.Budget, witnesses, estimate.Seconds(), suite.Job != "", []string{reason}})
	p.EstimatedSeconds += estimate.Seconds()
	if p.RunnerRequired = p.RunnerRequired || suite.Job != ""; p.RunnerRequired && reg.Runner != nil {
		p.RunnerClass = reg.Runner.Class
	}
}

// cheapest returns the suites of least total cost that hold one of each list of
// options. It branches on the first list that is not served yet.
func cheapest(needs [][]int, costs []float64) []int {
	slices.SortStableFunc(needs, func(a, b []int) int { return len(a) - len(b) })
	var best, chosen []int
	least, tries := math.Inf(1), 0
	taken, barred := make([]bool, len(costs)), make([]bool, len(costs))
	var search func(needs [][]int, cost float64)
	search = func(needs [][]int, cost float64) {
		if tries++; cost >= least || tries > maxTries && best != nil {
			return
		}
		i := slices.IndexFunc(needs, func(options []int) bool { return !slices.ContainsFunc(options, func(n int) bool { return taken[n] }) })
		if i < 0 {
			best, least = slices.Clone(chosen), cost
			return
		}
		// Once every set with an option has been tried, the later ones do without it.
		options := slices.DeleteFunc(slices.Clone(needs[i]), func(n int) bool { return barred[n] })
		for _, n := range options {
			taken[n], chosen = true, append(chosen, n)
			search(needs[i+1:], cost+costs[n])
			taken[n], barred[n], chosen = false, true, chosen[:len(chosen)-1]
		}
		for _, n := range options {
			barred[n] = false
		}
	}
	search(needs, 0)
	return best
}
