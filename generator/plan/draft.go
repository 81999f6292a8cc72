package plan

import (
	"fmt"
	"slices"

	"github.com/provedby/provedby/generator/plan/runner"
	"github.com/provedby/provedby/generator/plan/tree"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
)

// maxReasons is how many reasons one test or behaviour keeps.
const maxReasons = 5

// draft is a plan in the making. Its methods named by… select tests, and finish completes the plan.
type draft struct {
	*Index
	registry *registry.Registry
	tree     *tree.Tree
	runners  *runner.Finder
	plan     *Plan
	// testReasons has a list for each test, which is nil unless the test is selected.
	// Many tests share one list, so a list is never changed in place.
	testReasons        [][]string
	requirementReasons map[int][]string
	// parentClauses has the first clause with which each parent was picked.
	parentClauses map[int]string
	// askedSuites holds the suites that the request names, and tokens the path tokens that selected a test.
	askedSuites map[int]bool
	tokens      map[string]bool
	// promised says, for each test, that a command of the plan runs it.
	promised []bool
	// closeness has the rank of each test.
	closeness []closeness
}

func newDraft(ix *Index, t *tree.Tree, runners *runner.Finder) *draft {
	ix = ix.withHomes(t).withUnlisted(t, runners)
	return &draft{
		Index:              ix,
		registry:           ix.catalog.Registry,
		tree:               t,
		runners:            runners,
		testReasons:        make([][]string, len(ix.tests)),
		promised:           make([]bool, len(ix.tests)),
		closeness:          make([]closeness, len(ix.tests)),
		requirementReasons: map[int][]string{},
		parentClauses:      map[int]string{},
		askedSuites:        map[int]bool{},
		tokens:             map[string]bool{},
		plan: &Plan{
			TotalTests: len(ix.tests),
			Reasons:    []string{},
			Behaviours: []Behaviour{},
			Suites:     []Suite{},
			Skipped:    []Omission{},
			Blocked:    []Omission{},
		},
	}
}

func withReason(reasons []string, reason string) []string {
	if len(reasons) >= maxReasons {
		return reasons
	}
	return appendNew(slices.Clip(reasons), reason)
}

// pick selects tests that the request or the change names, for a reason.
func (d *draft) pick(reason string, tests ...int) { d.pickAt(RankNamed, reason, tests...) }

// pickAt selects tests for a reason that gives them a rank.
func (d *draft) pickAt(rank Rank, reason string, tests ...int) {
	d.raise(closeness{rank: rank}, tests...)
	shared := []string{reason}
	for _, i := range tests {
		if d.testReasons[i] == nil {
			d.testReasons[i] = shared
		} else {
			d.testReasons[i] = withReason(d.testReasons[i], reason)
		}
	}
}

// pickWhere selects the tests that fit, and reports whether there are any.
func (d *draft) pickWhere(rank Rank, reason string, fits func(*indexedTest) bool) bool {
	var tests []int
	for i := range d.tests {
		if fits(&d.tests[i]) {
			tests = append(tests, i)
		}
	}
	d.pickAt(rank, reason, tests...)
	return tests != nil
}

// pickRequirement selects a requirement for a reason, and its tests because "it proves ID, CLAUSE".
// byLevels then selects the tests below it.
func (d *draft) pickRequirement(n int, reason, clause string) {
	d.pickOne(n, reason, clause)
	if len(d.catalog.Requirements[n].Children) > 0 && d.parentClauses[n] == "" {
		d.parentClauses[n] = clause
	}
}

// pickOne is pickRequirement for a requirement without its children.
func (d *draft) pickOne(n int, reason, clause string) {
	r := d.catalog.Requirements[n]
	if d.testsOf[n] == nil && d.requirementReasons[n] == nil && !r.IsParent() {
		d.skip("behaviour", r.ID, "no test proves it; name its ID in a test that does")
	}
	d.requirementReasons[n] = withReason(d.requirementReasons[n], reason)
	d.pick("it proves "+r.ID+", "+clause, d.testsOf[n]...)
}

func (d *draft) skip(kind, id, reason string) {
	d.plan.Skipped = append(d.plan.Skipped, Omission{kind, id, reason})
}

// giveUp selects everything.
func (d *draft) giveUp(reason string) {
	d.plan.Everything = true
	d.plan.Reasons = append(d.plan.Reasons, reason)
}

func (d *draft) finish() *Plan {
	p := d.plan
	d.byLevels()
	if p.Everything {
		d.pickWhere(RankOther, "everything is selected: "+p.Reasons[0], func(*indexedTest) bool { return true })
	}
	if more := len(p.Reasons) - maxReasons; more > 0 {
		p.Reasons = append(p.Reasons[:maxReasons], fmt.Sprintf("%d more paths select everything", more))
	}
	suiteOf := d.chooseSuites()
	d.listCommands(suiteOf)
	d.listTests(suiteOf)
	p.PathTokens = sortedKeys(d.tokens)
	return p
}

// listTests adds the selected tests and requirements to the plan. suiteOf has the suite that runs each suite set.
func (d *draft) listTests(suiteOf []string) {
	p := d.plan
	selected := d.byRank()
	p.Tests = make([]Witness, 0, len(selected))
	proved := make([]bool, len(d.catalog.Requirements))
	for _, i := range selected {
		t := &d.tests[i]
		reasons := d.testReasons[i]
		if first := d.closeness[i].reason; first != "" {
			reasons = append([]string{first}, reasons[:min(len(reasons), maxReasons-1)]...)
		}
		w := newWitness(t.Test, t.id, t.title, reasons)
		w.Rank = d.closeness[i].rank
		w.Suite = suiteOf[t.suiteSet]
		if home := d.groups[t.group].file; home != t.File {
			w.InheritedIn = home
		}
		w.promised = d.promised[i]
		p.Tests = append(p.Tests, w)
		if w.Suite == "" {
			p.EstimatedSeconds += t.Duration.Seconds()
		}
		for _, n := range t.proves {
			proved[n] = true
		}
	}
	d.listBehaviours(proved)
}

// listBehaviours adds the requirements that were picked, that a selected test proves, or that are above those.
func (d *draft) listBehaviours(proved []bool) {
	byTest := []string{"a selected test proves it"}
	reasons := make([][]string, len(proved))
	for n := range reasons {
		reasons[n] = d.requirementReasons[n]
		if reasons[n] == nil && proved[n] {
			reasons[n] = byTest
		}
	}
	d.addAncestors(reasons)
	for n, r := range d.catalog.Requirements {
		if reasons[n] != nil {
			b := Behaviour{ID: r.ID, Text: r.Text, Verdict: r.Verdict, Reasons: reasons[n]}
			d.plan.Behaviours = append(d.plan.Behaviours, b)
		}
	}
}

// newWitness describes a selected test. One with no title stands for its whole file.
func newWitness(t *trace.Test, id, title string, reasons []string) Witness {
	w := Witness{ID: id, Title: title, File: t.File, Tier: t.Tier, Reasons: reasons, Test: t}
	if title == "" && t.File != "" {
		w.Title = "(every test of " + t.File + ")"
		w.WholeFile = true
	}
	return w
}
