package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/spell"
)

// maxReasons is how many reasons one test or behaviour keeps.
const maxReasons = 5

// selection gathers the tests of one plan.
type selection struct {
	*Index
	tree *tree
	plan *Plan
	// runnerOf is nil for a file whose runner is unknown.
	runnerOf func(file, tier string) *runner
	// reasons has those of each chosen test. Tests share the lists.
	reasons          [][]string
	behaviourReasons map[int][]string
	// asked holds the suites that the request names.
	asked  map[int]bool
	tokens map[string]bool
}

func newSelection(ix *Index, t *tree, runnerOf func(file, tier string) *runner) *selection {
	ix = ix.withUnlisted(t, runnerOf)
	return &selection{
		Index: ix, tree: t, runnerOf: runnerOf, reasons: make([][]string, len(ix.tests)), behaviourReasons: map[int][]string{}, asked: map[int]bool{}, tokens: map[string]bool{},
		plan: &Plan{Reasons: []string{}, Suites: []Suite{}, Skipped: []Omission{}, Blocked: []Omission{}, TotalTests: len(ix.tests)},
	}
}

// withReason adds the one reason in the list. It never changes a list in place.
func withReason(reasons, reason []string) []string {
	switch {
	case reasons == nil:
		return reason
	case len(reasons) >= maxReasons:
		return reasons
	default:
		return appendNew(slices.Clip(reasons), reason[0])
	}
}

func (s *selection) pick(test int, reason []string) {
	s.reasons[test] = withReason(s.reasons[test], reason)
}

func (s *selection) pickGroup(g *group, reason string) {
	shared := []string{reason}
	for _, test := range g.tests {
		s.pick(test, shared)
	}
}

// pickBehaviour selects a requirement for a reason, and its tests for a clause
// that follows its ID.
func (s *selection) pickBehaviour(n int, reason, clause string) {
	r := s.catalog.Requirements[n]
	if len(s.witnesses[n]) == 0 && s.behaviourReasons[n] == nil {
		s.skip("behaviour", r.ID, "no test proves it; name its ID in a test that does")
	}
	s.behaviourReasons[n] = withReason(s.behaviourReasons[n], []string{reason})
	shared := []string{"it proves " + r.ID + ", " + clause}
	for _, test := range s.witnesses[n] {
		s.pick(test, shared)
	}
}

func (s *selection) skip(kind, id, reason string) {
	s.plan.Skipped = append(s.plan.Skipped, Omission{kind, id, reason})
}

// giveUp selects everything.
func (s *selection) giveUp(reason string) {
	s.plan.Everything, s.plan.Reasons = true, append(s.plan.Reasons, reason)
}

func (s *selection) byIDs(req Request) error {
	var faults []error
	for _, id := range req.BehaviourIDs {
		if n, ok := s.behaviours[id]; ok {
			s.pickBehaviour(n, "it was asked for", "which was asked for")
		} else {
			faults = append(faults, fmt.Errorf("%w: there is no behaviour %s; %s", ErrUnknown, id, s.declared().Suggest(id)))
		}
	}
	asked := []string{"it was asked for"}
	for _, id := range req.TestIDs {
		if i := s.findTest(id); i >= 0 {
			s.pick(i, asked)
		} else {
			faults = append(faults, fmt.Errorf("%w: there is no test %s; take its ID from a plan or from the list of tests", ErrUnknown, id))
		}
	}
	suites := s.catalog.Registry.Suites
	for _, id := range req.SuiteIDs {
		if n := slices.IndexFunc(suites, func(s registry.Suite) bool { return s.ID == id }); n >= 0 {
			s.asked[n] = true
			continue
		}
		remedy, ids := "add it under `suites:` in the registry", []string{}
		for i := range suites {
			ids = append(ids, suites[i].ID)
		}
		if nearest := spell.Nearest(id, ids); nearest != "" {
			remedy = "did you mean " + nearest + "?"
		}
		faults = append(faults, fmt.Errorf("%w: there is no suite %s; %s", ErrUnknown, id, remedy))
	}
	return errors.Join(faults...)
}

func (s *selection) findTest(id string) int {
	if i, ok := s.byID[id]; ok {
		return i
	}
	listed := len(s.catalog.Tests)
	if i := slices.IndexFunc(s.tests[listed:], func(e entry) bool { return e.id == id }); i >= 0 {
		return listed + i
	}
	return -1
}

// finish writes the plan out.
func (s *selection) finish() *Plan {
	p := s.plan
	if p.Everything {
		reason := []string{"everything is selected: " + p.Reasons[0]}
		for i := range s.reasons {
			s.pick(i, reason)
		}
	}
	suiteOf := s.cover()
	count, proved := 0, make([]bool, len(s.catalog.Requirements))
	for _, reasons := range s.reasons {
		if reasons != nil {
			count++
		}
	}
	p.Tests = make([]Witness, 0, count)
	for i, reasons := range s.reasons {
		if reasons == nil {
			continue
		}
		e := &s.tests[i]
		w := newWitness(e.Test, e.id, e.title, reasons)
		w.Suite = suiteOf[e.suiteSet]
		if p.Tests = append(p.Tests, w); w.Suite == "" {
			p.EstimatedSeconds += e.Duration.Seconds()
		}
		for _, n := range e.proves {
			proved[n] = true
		}
	}
	p.Behaviours = []Behaviour{}
	witnessed := []string{"a selected test proves it"}
	for n, r := range s.catalog.Requirements {
		if reasons := s.behaviourReasons[n]; reasons != nil {
			p.Behaviours = append(p.Behaviours, Behaviour{r.ID, r.Text, r.Verdict, reasons})
		} else if proved[n] {
			p.Behaviours = append(p.Behaviours, Behaviour{r.ID, r.Text, r.Verdict, witnessed})
		}
	}
	s.describeFiles()
	if len(p.Reasons) > maxReasons {
		p.Reasons = append(p.Reasons[:maxReasons], fmt.Sprintf("%d more paths select everything", len(p.Reasons)-maxReasons))
	}
	return p
}

// newWitness takes a test with no title for its whole file.
func newWitness(t *trace.Test, id, title string, reasons []string) Witness {
	w := Witness{ID: id, Title: title, File: t.File, Tier: t.Tier, Reasons: reasons, Test: t}
	if title == "" && t.File != "" {
		w.Title, w.WholeFile = "(every test of "+t.File+")", true
	}
	return w
}

// describeFiles adds what follows from the files of the chosen tests.
func (s *selection) describeFiles() {
	p, workspaces, matched := s.plan, NewWorkspaces(s.tree), map[string]bool{}
	suites := s.catalog.Registry.Suites
	lines := newCommands(s.tree, s.runnerOf, p.Everything)
	for n := range s.asked {
		lines.addSuite(&suites[n])
	}
	for i := range s.groups {
		g := &s.groups[i]
		var chosen []*entry
		for _, test := range g.tests {
			if s.reasons[test] != nil {
				chosen = append(chosen, &s.tests[test])
			}
		}
		if chosen == nil {
			continue
		}
		matched[workspaces.Of(g.file)] = true
		label := g.file
		if label == "" {
			label = strings.TrimSpace(strings.Join(g.modules, ", ") + " " + g.tier)
		}
		if len(suites) > 0 && g.tier != trace.TierReview && slices.ContainsFunc(chosen, func(e *entry) bool { return s.suiteSets[e.suiteSet] == nil }) {
			s.skip("tests", label, "no suite selects these tests, so they cannot be dispatched")
		}
		switch {
		case g.tier == trace.TierReview:
			s.skip("tests", label, "a review is for a person to do")
		case s.addCommands(lines, g, chosen):
		case g.file != "" && !s.tree.has(g.file):
			s.skip("tests", label, "their file is gone")
		default:
			s.skip("tests", label, noCommand)
		}
	}
	p.Commands = lines.list()
	p.Workspaces, p.PathTokens = sortedKeys(matched), sortedKeys(s.tokens)
}

// addCommands reports whether some command runs the chosen tests of a group.
func (s *selection) addCommands(lines *commands, g *group, chosen []*entry) bool {
	suites, known := s.catalog.Registry.Suites, true
	var titles []string
	var fallbacks []int
	for _, e := range chosen {
		own := s.suiteSets[e.suiteSet]
		if !slices.ContainsFunc(own, func(n int) bool { return s.asked[n] && suites[n].Run != "" }) {
			titles, fallbacks = append(titles, filterTitle(e.Test)), appendNew(fallbacks, e.suiteSet)
		}
	}
	inFile := 0
	for _, i := range s.byFile[g.file] {
		inFile += len(s.groups[i].tests)
	}
	if titles == nil || lines.add(g.file, g.tier, titles, inFile) {
		return true
	}
	for _, set := range fallbacks {
		known = slices.ContainsFunc(s.suiteSets[set], func(n int) bool { return lines.addSuite(&suites[n]) }) && known
	}
	return known
}

func sortedKeys[V any](m map[string]V) []string {
	return append([]string{}, slices.Sorted(maps.Keys(m))...)
}
