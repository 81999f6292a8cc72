package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/suggest"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/internal/shell"
)

// shownTargets is how many tests a refusal lists.
const shownTargets = 10

// target is what one link is for: a test, with its subtests or cases.
type target struct {
	// name is the full title that they have in common.
	name  string
	tests []*trace.Test
}

func (t target) cases() int {
	if len(t.tests) == 1 {
		return 0
	}
	return view.CountCases(t.tests)
}

// is reports whether some tests are all of the target's, and no others.
func (t target) is(tests []*trace.Test) bool {
	found := make(map[*trace.Test]bool, len(tests))
	for _, test := range tests {
		found[test] = true
	}
	return len(found) == len(t.tests) && !slices.ContainsFunc(t.tests, func(test *trace.Test) bool { return !found[test] })
}

// findTarget returns the one test that a request means.
func findTarget(p *project.Project, r *trace.Requirement, request LinkRequest) (target, error) {
	tests := slices.DeleteFunc(slices.Clone(p.Tests), func(t *trace.Test) bool {
		return !suggest.IsLinkable(t) || (request.Tier != "" && t.Tier != request.Tier)
	})
	if request.All {
		return findAll(p, r, tests, request)
	}
	targets := named(tests, request.Test)
	if targets == nil {
		targets = holding(tests, request.Test)
	}
	switch len(targets) {
	case 0:
		return target{}, unknownTest(p, request)
	case 1:
		return targets[0].seenBy(r), nil
	default:
		return target{}, fmt.Errorf("%d tests match %q; link them all with --all, or name one:%s",
			len(targets), request.Test, listTargets(targets))
	}
}

// findAll returns all tests that a Test cell would match. One row must be able to see them.
func findAll(p *project.Project, r *trace.Requirement, tests []*trace.Test, request LinkRequest) (target, error) {
	all := target{request.Test, trace.MatcherOf(tests)(request.Test)}
	if len(all.tests) == 0 {
		return target{}, unknownTest(p, request)
	}
	isOfOtherTier := func(t *trace.Test) bool { return t.Tier != all.tests[0].Tier }
	if slices.ContainsFunc(all.tests, isOfOtherTier) || len(all.seenBy(r).tests) < len(all.tests) {
		return target{}, fmt.Errorf("%q matches tests of several tiers or modules; narrow it with --tier, "+
			"or as FILE::TEST:%s", request.Test, listTargets(holding(tests, request.Test)))
	}
	return all, nil
}

// named returns the tests of that very name: those that have it with their groups, or else without.
func named(tests []*trace.Test, name string) (targets []target) {
	type key struct{ tier, file, name string }
	for _, withGroups := range []bool{true, false} {
		places := map[key]int{}
		for _, t := range tests {
			full := fullNameOf(t, strings.TrimPrefix(name, t.File+"::"), withGroups)
			if full == "" {
				continue
			}
			place, known := places[key{t.Tier, t.File, full}]
			if !known {
				place = len(targets)
				places[key{t.Tier, t.File, full}] = place
				targets = append(targets, target{name: full})
			}
			targets[place].tests = append(targets[place].tests, t)
		}
		if targets != nil {
			break
		}
	}
	return view.Map(targets, target.withoutLookalikes)
}

// withoutLookalikes leaves "adds (twice)" out of the target "adds", where a test has that very name.
func (t target) withoutLookalikes() target {
	if slices.ContainsFunc(t.tests, func(test *trace.Test) bool { return test.FullTitle() == t.name }) {
		t.tests = slices.DeleteFunc(t.tests, func(test *trace.Test) bool {
			return !strings.HasPrefix(test.FullTitle()+"/", t.name+"/")
		})
	}
	return t
}

// fullNameOf returns a name with the test's groups, if the test has that name or is a case of it, and else "".
func fullNameOf(t *trace.Test, name string, withGroups bool) string {
	groups := groupsOf(t)
	name, hasGroups := strings.CutPrefix(name, groups)
	if withGroups && !hasGroups {
		return ""
	}
	family := trace.CaseName(t.Title)
	isSubtest := strings.HasPrefix(t.Title, name+"/") && strings.HasPrefix(name, family+"/")
	if t.Title == name || family == name || isSubtest {
		return groups + name
	}
	return ""
}

// groupsOf returns what stands before a test's title in its full title.
func groupsOf(t *trace.Test) string { return strings.TrimSuffix(t.FullTitle(), t.Title) }

// holding returns the tests that some words would match in a Test cell.
func holding(tests []*trace.Test, words string) (targets []target) {
	sizes := map[view.CaseKey]int{}
	for _, t := range tests {
		sizes[view.CaseKeyOf(t)]++
	}
	for _, family := range view.Families(trace.MatcherOf(tests)(words)) {
		first := family.Tests[0]
		if len(family.Tests) > 1 && len(family.Tests) == sizes[view.CaseKeyOf(first)] {
			targets = append(targets, target{groupsOf(first) + family.Name, family.Tests})
			continue
		}
		for _, same := range view.ByTitle(family.Tests) {
			targets = append(targets, target{same[0].FullTitle(), same})
		}
	}
	return targets
}

// seenBy leaves out the namesakes in other modules than the one whose row will link the target.
func (t target) seenBy(r *trace.Requirement) target {
	own := slices.IndexFunc(t.tests, func(test *trace.Test) bool { return slices.ContainsFunc(r.Modules, test.In) })
	module := rowModule(r, t.tests[max(0, own)])
	t.tests = slices.DeleteFunc(slices.Clone(t.tests), func(test *trace.Test) bool { return !test.In(module) })
	return t
}

func unknownTest(p *project.Project, request LinkRequest) error {
	fault := fmt.Sprintf("no test with a result is named %q", request.Test)
	if request.Tier != "" {
		fault += " in the tier " + request.Tier
	}
	var targets []target
	for _, c := range suggest.New(p).Like(request.Test, shownTargets/2) {
		targets = append(targets, target{c.Name, c.Tests})
	}
	if targets == nil {
		return fmt.Errorf("%s; `provedby status --untraced` lists tests, and `provedby evidence` stores a new one", fault)
	}
	return fmt.Errorf("%s; store a new one with `provedby evidence`, or name one of these:%s", fault, listTargets(targets))
}

// listTargets writes, on a line for each target, the arguments that name it.
func listTargets(targets []target) (lines string) {
	namesakes := map[string]int{}
	for _, t := range targets {
		namesakes[t.name]++
	}
	for _, t := range targets[:min(len(targets), shownTargets)] {
		arguments := shell.Quote(t.name)
		if test := t.tests[0]; namesakes[t.name] > 1 {
			arguments = shell.Quote(view.Join("::", test.File, t.name)) + " --tier " + shell.Quote(test.Tier)
		}
		lines += "\n  " + arguments
	}
	if len(targets) > shownTargets {
		lines += fmt.Sprintf("\n  and %d more", len(targets)-shownTargets)
	}
	return lines
}

// cells returns the Test cells of the rows that match the target and no other test:
// the plainest one that matches it all, or else one for each title.
func (t target) cells(matches trace.CellMatcher) ([]string, error) {
	if cell := t.cell(matches); cell != "" {
		return []string{cell}, nil
	}
	var cells []string
	for _, tests := range view.ByTitle(t.tests) {
		one := target{tests[0].FullTitle(), tests}
		cell := one.cell(matches)
		if cell == "" {
			return nil, fmt.Errorf("no row can match %q and leave out its namesakes; "+
				"give the test a title of its own, or name the ID in it", one.name)
		}
		cells = append(cells, cell)
	}
	return cells, nil
}

// cell returns the plainest Test cell that matches just the target, or "".
func (t target) cell(matches trace.CellMatcher) string {
	name := strings.Map(wildcardForControl, t.name)
	forms := []string{strings.TrimSpace(name), trace.WholeTitleCell(name)}
	if len(t.tests) > 1 {
		forms = append(forms, trace.WholeTitleCell(name+"[*]"), trace.WholeTitleCell(name+"(*"))
	}
	if file := t.tests[0].File; file != "" {
		if !strings.ContainsAny(file, "/.") {
			file = "./" + file // or it would be a word
		}
		for _, form := range slices.Clone(forms) {
			forms = append(forms, file+"::"+form)
		}
	}
	for _, form := range forms {
		if t.is(matches(form)) {
			return form
		}
	}
	return ""
}

// wildcardForControl replaces what a table's cell cannot hold, such as a line break.
func wildcardForControl(r rune) rune {
	if r < ' ' {
		return '*'
	}
	return r
}
