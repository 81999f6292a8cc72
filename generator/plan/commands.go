package plan

import (
	"slices"

	"github.com/provedby/provedby/generator/plan/runner"
	"github.com/provedby/provedby/generator/plan/tree"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/suite"
)

// uncounted stands for the number of a file's tests where that is unknown.
const uncounted = -1

// commands decides what runs each test: its suite's command narrowed to it, else that
// command whole. A bare runner serves only for a test that no suite can run.
type commands struct {
	suites []registry.Suite
	// invocations has what each suite's command starts, or nil where that is unknown.
	invocations []*runner.Invocation
	tree        *tree.Tree
	runners     *runner.Finder
	// everything leaves it to each runner to find its tests.
	everything bool
	// units holds the tests to run in each file or Go package.
	units map[unitKey]*unit
	// asked holds the suites that the request names, and whole all that run as they stand.
	asked, whole map[int]bool
}

// noSuite stands for the suite of a bare runner.
const noSuite = -1

// starter is what starts some tests: a suite's command, or else a bare runner for one tier.
type starter struct {
	runner *runner.Runner
	suite  int
	tier   string
}

type unitKey struct {
	name string
	starter
}

type unit struct {
	whole  bool
	titles []string
}

// wanted is tests of one file that the same suites select.
type wanted struct {
	file, tier string
	// An empty title stands for the whole file, which has inFile tests.
	titles []string
	inFile int
	suites []int
	// first is the ID of the suite to prefer.
	first string
}

func newCommands(r *registry.Registry, t *tree.Tree, runners *runner.Finder, everything bool) *commands {
	c := &commands{
		suites: r.Suites, tree: t, runners: runners, everything: everything,
		units: map[unitKey]*unit{}, asked: map[int]bool{}, whole: map[int]bool{},
	}
	for _, s := range r.Suites {
		c.invocations = append(c.invocations, runner.Invoked(t, s.Run))
	}
	return c
}

func (c *commands) mayRun(n int) bool {
	s := &c.suites[n]
	return s.Run != "" && !s.Disabled() && !s.Paid()
}

// addAsked asks for a suite's own command, if it has one that may run.
func (c *commands) addAsked(n int) {
	if c.mayRun(n) {
		c.asked[n] = true
		c.whole[n] = true
	}
}

func (c *commands) isAsked(n int) bool { return c.asked[n] }

func leavesReport(s *registry.Suite) bool { return s.Report != "" || suite.HasPlaceholder(s.Run) }

// add asks for some tests, and reports whether a command is known for them.
func (c *commands) add(want wanted) bool {
	r := c.runners.Of(want.file, want.tier)
	name, _ := c.tree.UnitOf(want.file)
	found := false
	for _, n := range c.suitesFor(want, r) {
		switch s, in := &c.suites[n], c.invocations[n]; {
		case in != nil && in.Runner == r && in.CanNarrow(name) && (leavesReport(s) || in.CanAddReport()):
			c.addUnit(starter{runner: r, suite: n}, want)
		case leavesReport(s) || r == nil:
			c.whole[n] = true
		default:
			continue // nothing would tell of its results
		}
		found = true
	}
	if !found && r != nil {
		c.addUnit(starter{r, noSuite, want.tier}, want)
	}
	return found || r != nil
}

// possibleSuites lists those of the tests' suites whose command may run them. Of suites that
// share a tier, those that start another runner, or start it for other folders, do not.
func (c *commands) possibleSuites(want wanted) []int {
	r := c.runners.Of(want.file, want.tier)
	name, _ := c.tree.UnitOf(want.file)
	return slices.DeleteFunc(slices.Clone(want.suites), func(n int) bool {
		in := c.invocations[n]
		byTier := !namesItsTests(&c.suites[n])
		return !c.mayRun(n) || byTier && in != nil && want.file != "" && (in.Runner != r || in.Excludes(name))
	})
}

// suitesFor chooses the suites that are to run some tests, whose runner is r or unknown.
func (c *commands) suitesFor(want wanted, r *runner.Runner) []int {
	possible := c.possibleSuites(want)
	sure := slices.DeleteFunc(slices.Clone(possible), func(n int) bool {
		in := c.invocations[n]
		return !namesItsTests(&c.suites[n]) && (in == nil || in.Chooses())
	})
	if len(sure) > 0 {
		first := slices.IndexFunc(sure, func(n int) bool { return c.suites[n].ID == want.first })
		return []int{sure[max(0, first)]}
	}
	if len(possible) > 0 {
		return possible // nothing says which of them has these tests
	}
	// The tier of a file that has never run is a guess, so a suite of another tier may be the one.
	name, _ := c.tree.UnitOf(want.file)
	for n, in := range c.invocations {
		isNew := slices.Contains(want.titles, "") && !namesItsTests(&c.suites[n])
		if isNew && c.mayRun(n) && in != nil && in.Runner == r && !in.Excludes(name) {
			return []int{n}
		}
	}
	// A suite's launcher, variables and flags are a better guess than none.
	for _, n := range want.suites {
		if in := c.invocations[n]; c.mayRun(n) && (r == nil || in != nil && in.Runner == r && in.CanNarrow(name)) {
			return []int{n}
		}
	}
	return nil
}

func (c *commands) addUnit(by starter, want wanted) {
	name, _ := c.tree.UnitOf(want.file)
	if name != want.file {
		want.inFile = uncounted // the Go package has other files too
	}
	key := unitKey{name, by}
	if c.units[key] == nil {
		c.units[key] = &unit{}
	}
	u := c.units[key]
	u.titles = append(u.titles, want.titles...)
	takesTitles := by.runner.Filter != nil && (by.suite == noSuite || c.invocations[by.suite].TakesTitles())
	if len(u.titles) == want.inFile || c.everything || !takesTitles || slices.Contains(want.titles, "") {
		u.whole = true
	}
}
