package plan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/provedby/provedby/generator/read/registry"
)

// A suite's cost is its time in seconds. paidCost makes money weigh more than any
// time, and testCost stands in for the time of a test in a suite that has no estimate.
const (
	paidCost = 1e9
	testCost = 0.1
)

// inSuiteReason, and the suite's ID, is why the tests of a suite that is asked for are selected.
const inSuiteReason = "it is in the suite "

// candidate is a suite that the plan could take.
type candidate struct {
	*registry.Suite
	time time.Duration
	cost float64
	// blocked says why it may not be dispatched.
	blocked string
	// asked says that the request names it, and needed that a selected test has only blocked suites like it.
	asked, needed bool
	// taken says that it is among the chosen, and barred that the search leaves it out for the moment.
	taken, barred bool
	// tests counts the selected tests that it runs.
	tests int
}

func (d *draft) newCandidate(n int) *candidate {
	s := &d.registry.Suites[n]
	c := &candidate{Suite: s, blocked: Blocked(d.registry, s), asked: d.askedSuites[n]}
	if d.catalog.SuiteDuration != nil {
		c.time = d.catalog.SuiteDuration(s.ID)
	}
	c.time = cmp.Or(c.time, s.Duration(), d.totals[n].time)
	c.cost = cmp.Or(c.time.Seconds(), testCost*float64(1+d.totals[n].tests))
	if s.Paid() {
		c.cost += paidCost
	}
	c.taken = c.asked && c.blocked == ""
	return c
}

func (c *candidate) isTaken() bool { return c.taken }

// chooseSuites adds to the plan the suites that were asked for, with their tests, and the
// cheapest that run the other selected tests. It returns the suite that runs each suite set.
func (d *draft) chooseSuites() (suiteOf []string) {
	// These are counted first, so that no other suite is taken in place of a blocked one that was asked for.
	toCover := d.countBySuiteSet()
	var all []*candidate
	for n, s := range d.registry.Suites {
		all = append(all, d.newCandidate(n))
		if d.askedSuites[n] {
			inSuite := func(t *indexedTest) bool { return slices.Contains(d.suiteSets[t.suiteSet], n) }
			d.pickWhere(RankOther, inSuiteReason+s.ID, inSuite)
		}
	}
	var sets, needs [][]*candidate
	for set, count := range d.countBySuiteSet() {
		var suites []*candidate
		for _, n := range d.suiteSets[set] {
			all[n].tests += count
			suites = append(suites, all[n])
		}
		options := d.usable(suites)
		sets = append(sets, slices.Concat(options, suites))
		switch {
		case toCover[set] == 0 || slices.ContainsFunc(suites, (*candidate).isTaken):
		case len(options) > 0:
			needs = append(needs, options)
		default:
			for _, c := range suites {
				c.needed = true
			}
		}
	}
	for _, c := range cheapest(needs) {
		c.taken = true
	}
	suiteOf = make([]string, len(sets))
	for set, suites := range sets {
		if i := slices.IndexFunc(suites, (*candidate).isTaken); i >= 0 {
			suiteOf[set] = suites[i].ID
		}
	}
	for _, c := range all {
		d.listSuite(c)
	}
	return suiteOf
}

// countBySuiteSet counts the selected tests of each suite set.
func (d *draft) countBySuiteSet() []int {
	counts := make([]int, len(d.suiteSets))
	for i, reasons := range d.testReasons {
		if reasons != nil {
			counts[d.tests[i].suiteSet]++
		}
	}
	return counts
}

// usable lists those of a test's suites that may run it, cheapest first. Where
// there is a runner, one with no CI job serves only if no other does.
func (d *draft) usable(suites []*candidate) []*candidate {
	suites = slices.DeleteFunc(slices.Clone(suites), func(c *candidate) bool { return c.blocked != "" })
	withJob := slices.DeleteFunc(slices.Clone(suites), func(c *candidate) bool { return c.Job == "" })
	if d.registry.Runner != nil && len(withJob) > 0 {
		suites = withJob
	}
	slices.SortStableFunc(suites, func(a, b *candidate) int { return cmp.Compare(a.cost, b.cost) })
	return suites
}

// listSuite adds a suite to the plan if it is taken, or if it is wanted and blocked.
func (d *draft) listSuite(c *candidate) {
	p := d.plan
	if !c.taken {
		if c.asked || c.needed {
			p.Blocked = append(p.Blocked, Omission{"suite", c.ID, c.blocked})
		}
		return
	}
	reason := fmt.Sprintf("it is in the cheapest set of suites, and runs %d of the selected tests", c.tests)
	if c.asked {
		reason = "it was asked for"
	}
	p.Suites = append(p.Suites, Suite{
		ID:               c.ID,
		Label:            c.Label,
		Job:              c.Job,
		Budget:           c.Budget,
		Witnesses:        c.tests,
		EstimatedSeconds: c.time.Seconds(),
		RunnerRequired:   c.Job != "",
		Reasons:          []string{reason},
	})
	p.EstimatedSeconds += c.time.Seconds()
	p.RunnerRequired = p.RunnerRequired || c.Job != ""
	if p.RunnerRequired && d.registry.Runner != nil {
		p.RunnerClass = d.registry.Runner.Class
	}
}
