package plan

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
)

// listCommands adds the commands and the workspaces of the selected tests to the plan.
// suiteOf has the suite that the plan takes for each suite set.
func (d *draft) listCommands(suiteOf []string) {
	workspaces := NewWorkspaces(d.tree)
	matched := map[string]bool{}
	lines := newCommands(d.registry, d.tree, d.runners, d.plan.Everything)
	for n := range d.askedSuites {
		lines.addAsked(n)
	}
	inNoSuite := func(test int) bool { return d.suitesOf(test) == nil }
	for _, g := range d.groups {
		selected := slices.DeleteFunc(slices.Clone(g.tests), func(test int) bool { return d.testReasons[test] == nil })
		if len(selected) == 0 {
			continue
		}
		matched[workspaces.Of(g.file)] = true
		label := g.file
		if label == "" {
			label = strings.TrimSpace(strings.Join(g.modules, ", ") + " " + g.tier)
		}
		if g.tier == trace.TierReview {
			d.skip("tests", label, "a review is for a person to do")
			continue
		}
		if g.byHand {
			d.skip("tests", label, "a manual test is for a person to do")
			continue
		}
		if len(d.registry.Suites) > 0 && slices.ContainsFunc(selected, inNoSuite) {
			d.skip("tests", label, "no suite selects these tests, so they cannot be dispatched")
		}
		isGone := g.file != "" && !d.tree.Has(g.file)
		deletes := func(name string) bool { return name == g.file || path.Dir(name) == g.file }
		isDeleted := isGone && slices.ContainsFunc(d.plan.Paths, deletes)
		switch {
		case !isDeleted && d.addCommands(lines, g, selected, suiteOf):
		case isGone:
			d.skip("tests", label, "their file is gone")
		default:
			d.skip("tests", label, noCommand)
		}
	}
	d.plan.Commands = lines.list()
	d.plan.asksForSuites = len(d.askedSuites) > 0
	d.plan.Workspaces = sortedKeys(matched)
}

func (d *draft) suitesOf(test int) []int { return d.suiteSets[d.tests[test].suiteSet] }

// addCommands finds commands for the selected tests of a group, and reports whether all have one.
func (d *draft) addCommands(lines *commands, g group, selected []int, suiteOf []string) (all bool) {
	inFile := 0
	for _, i := range d.groupsByFile[g.file] {
		inFile += len(d.groups[i].tests)
	}
	bySuiteSet := map[int][]int{}
	for _, test := range selected {
		bySuiteSet[d.tests[test].suiteSet] = append(bySuiteSet[d.tests[test].suiteSet], test)
	}
	all = true
	for _, set := range slices.Sorted(maps.Keys(bySuiteSet)) {
		want := wanted{file: g.file, tier: g.tier, inFile: inFile, suites: d.suiteSets[set], first: suiteOf[set]}
		tests := bySuiteSet[set]
		if slices.ContainsFunc(want.suites, lines.isAsked) {
			if d.runsInAskedSuite(lines, want) {
				d.promise(g, tests)
				continue
			}
			// The suite shares its tier with another, whose tests these may be.
			tests = slices.DeleteFunc(tests, func(test int) bool {
				return strings.HasPrefix(d.testReasons[test][0], inSuiteReason)
			})
		}
		for _, test := range tests {
			want.titles = append(want.titles, filterTitle(d.tests[test].Test))
		}
		if len(tests) == 0 || lines.add(want) {
			d.promise(g, tests)
		} else {
			all = false
		}
	}
	return all
}

// runsInAskedSuite reports whether the suites that are asked for surely run some tests.
func (d *draft) runsInAskedSuite(lines *commands, want wanted) bool {
	namesThem := func(n int) bool { return lines.isAsked(n) && namesItsTests(&d.registry.Suites[n]) }
	notAsked := func(n int) bool { return !lines.isAsked(n) }
	possible := lines.possibleSuites(want)
	return slices.ContainsFunc(want.suites, namesThem) || len(possible) > 0 && !slices.ContainsFunc(possible, notAsked)
}

// namesItsTests reports whether a suite selects its tests by more than their tier.
func namesItsTests(s *registry.Suite) bool { return len(s.Tests)+len(s.Tags) > 0 }

// promise notes that a run must have the results of some tests. A file that has never
// run may hold no test, or none for this system, so it counts only where it has changed itself.
func (d *draft) promise(g group, tests []int) {
	isOwn := func(name string) bool { return name == g.file || slices.Contains(d.tree.GoTests[g.file], name) }
	for _, test := range tests {
		d.promised[test] = d.tests[test].title != "" || slices.ContainsFunc(d.plan.Paths, isOwn)
	}
}
