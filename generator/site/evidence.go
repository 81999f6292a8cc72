package site

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/apidoc"
	"github.com/provedby/provedby/generator/read/evidence"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
)

// addEvidence adds a module's evidence page. The only module of a project lists
// the shared tests as its own; several modules link one page of them.
func (s *Site) addEvidence(m *project.Module, head moduleView, only bool) *evidenceView {
	pagePath := EvidencePage(m.Name)
	view := &evidenceView{
		Module: head, Tally: tallyOf(m.Requirements), Matrix: s.matrixLink(m), NoMatrix: m.Matrix == nil,
		Extract: m.Matrix != nil && m.Matrix.File == "", Capture: s.capture(), Commands: s.commands(),
	}
	maker := &rowMaker{s, pagePath, view, s.cellsOf(pagePath, m.Matrix), map[string]bool{}, map[*trace.Chain]bool{}, map[[3]string]string{}, titles{}}
	if m.Set != nil {
		maker.addChain("", m.Set.Chain)
	}
	view.Rows, view.Undeclared = maker.rows(m.Requirements), maker.rows(m.Undeclared)

	tests, traced := make([]*trace.Test, 0, len(m.Tests)), make(map[*trace.Test]bool, len(m.Tests))
	for _, r := range slices.Concat(m.Requirements, m.Undeclared) {
		for _, t := range r.Traces {
			if !traced[t.Test] {
				traced[t.Test], tests = true, append(tests, t.Test)
			}
		}
	}
	own := m.Tests
	if view.Shared = len(s.p.Shared); only {
		own, view.Shared = slices.Concat(own, s.p.Shared), 0
	}
	for _, t := range own {
		if !traced[t] {
			tests, view.Unlinked = append(tests, t), append(view.Unlinked, maker.test(t, ""))
			maker.gather(t, "", &moreView{})
		}
	}
	for _, t := range tests {
		if t.Status == trace.Fail {
			view.Failing = append(view.Failing, maker.test(t, ""))
		}
	}
	view.Tests, view.Runs = len(tests), s.runs(m, tests)

	var sources []string
	if m.Coverage != nil {
		intro, notes := m.Coverage.Text()
		resolve := s.documentLinks(pagePath, m.Coverage.File)
		view.Intro, view.Notes, sources = prose(intro, resolve), prose(notes, resolve), []string{m.Coverage.File}
	}
	s.addPage(pagePath, page{Layout: "evidence", Title: m.Title + ": evidence", view: view, sources: sources, rows: len(m.Requirements) + len(tests)})
	return view
}

func tallyOf(requirements []*trace.Requirement) tallyView {
	totals := trace.Tally(requirements)
	view := tallyView{Counted: totals.Counted(), Verified: totals[trace.Verified]}
	for _, v := range trace.Verdicts {
		if totals[v] > 0 {
			view.Counts = append(view.Counts, countView{string(v), totals[v], v == trace.Retired})
		}
	}
	return view
}

// tiersOf counts tests by tier and status.
func tiersOf(tests []*trace.Test) []tierView {
	var tiers []tierView
	for _, t := range tests {
		i := slices.IndexFunc(tiers, func(tier tierView) bool { return tier.Name == t.Tier })
		if i < 0 {
			i, tiers = len(tiers), append(tiers, tierView{Name: t.Tier})
		}
		countTest(&tiers[i], t)
	}
	slices.SortFunc(tiers, func(a, b tierView) int { return cmp.Compare(a.Name, b.Name) })
	return tiers
}

func countTest(tier *tierView, t *trace.Test) {
	tier.Tests++
	switch {
	case t.Status == trace.Pass:
		tier.Pass++
	case t.Status == trace.Fail:
		tier.Fail++
	case t.Status == trace.Flaky:
		tier.Flaky++
	case t.NotRun:
		tier.NotRun++
	case t.Tier == trace.TierReview:
		tier.Pending++
	default:
		tier.Skip++
	}
}

// runs groups a page's tiers by where their results come from.
func (s *Site) runs(m *project.Module, tests []*trace.Test) []runView {
	var runs []runView
	// A partial run leaves a tier with results of both kinds.
	for _, stored := range []bool{true, false} {
		tests := slices.DeleteFunc(slices.Clone(tests), func(t *trace.Test) bool { return s.p.IsStored(t) != stored })
		for _, tier := range tiersOf(tests) {
			first := tests[slices.IndexFunc(tests, func(t *trace.Test) bool { return t.Tier == tier.Name })]
			run := s.runOf(m, first)
			i := slices.IndexFunc(runs, func(have runView) bool {
				have.Tiers = nil
				return reflect.DeepEqual(have, run)
			})
			if i < 0 {
				i = len(runs)
				runs = append(runs, run)
			}
			runs[i].Tiers = append(runs[i].Tiers, tier)
		}
	}
	return runs
}

func (s *Site) runOf(m *project.Module, t *trace.Test) runView {
	if t.Review != nil && t.Review.Live {
		return runView{Reviews: true}
	}
	if !s.p.IsStored(t) {
		environment := map[string]any{}
		for _, r := range s.p.Options.Reports {
			for name, version := range r.Environment {
				if r.Tier == t.Tier {
					environment[name] = version
				}
			}
		}
		return runView{Given: true, Environment: environmentText(environment), Commit: s.opts.Tree.Commit, Dirty: s.opts.Tree.Dirty()}
	}
	holder := m.Name
	if !t.In(m.Name) {
		holder = t.Modules[0]
	} else if len(t.Modules) == 0 && s.p.Sets[registry.SharedSet] != nil {
		holder = registry.SharedSet
	}
	var from evidence.Provenance
	if set := s.p.Sets[holder]; set != nil {
		from = set.Of(t.Tier)
	}
	run := runView{At: from.GeneratedAt, Environment: environmentText(from.Environment), Commit: from.Commit, Dirty: from.Dirty}
	if at, err := time.Parse(time.RFC3339, run.At); err == nil {
		run.At = at.UTC().Format("2006-01-02 15:04 UTC")
	}
	if from.Run != nil {
		if run.RunID = apidoc.Text(from.Run.ID); isWeb(from.Run.URL) {
			run.RunURL = from.Run.URL
		}
	}
	return run
}

func environmentText(environment map[string]any) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(environment)) {
		if version := apidoc.Text(environment[name]); version != "" && name == "os" {
			parts = slices.Insert(parts, 0, version)
		} else if version != "" {
			parts = append(parts, name+" "+version)
		}
	}
	return strings.Join(parts, ", ")
}

// capture states the registry's conditions for screenshots.
func (s *Site) capture() string {
	c := s.p.Registry.Capture
	if c == (registry.Capture{}) {
		return ""
	}
	parts := []string{fmt.Sprintf("Captured on %s", cmp.Or(c.Platform, "linux")), c.Browser, c.Viewport, c.Conditions}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// commands lists how to get the same results again.
func (s *Site) commands() []string {
	var commands []string
	if url := s.p.Registry.RepoURL; url != "" {
		commands = append(commands, "git clone "+url+" project && cd project")
	}
	check := "provedby evidence --check REPORT...   # after a run of the tests"
	for _, suite := range s.p.Registry.Suites {
		if suite.Run != "" && !suite.Paid() && !suite.Disabled() {
			check = "provedby evidence --check   # runs the suites, and compares"
		}
	}
	if len(s.p.Options.Reports) > 0 {
		return append(commands, "provedby build --report REPORT   # after a run of the tests")
	}
	return append(commands, check, "provedby build")
}
