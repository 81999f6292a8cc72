package site

import (
	"cmp"
	"slices"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// evidenceMaker makes one evidence page.
type evidenceMaker struct {
	*Site
	module, pagePath string
	evidence         *evidenceView
	sources          *sources
	// shots and artifacts, by URL, and chains are those that the page has so far.
	shots     map[string]*shotView
	artifacts map[string]bool
	chains    map[*trace.Chain]bool
	titles    titles
	// manual holds the anchor of each manual test that the page has so far.
	manual map[*trace.Test]string
	// notes keeps one copy of each note, since a large page repeats a few of them many times.
	notes map[noteKey]link
}

// addEvidence adds a module's evidence page.
func (s *Site) addEvidence(m *project.Module, head moduleView) *evidenceView {
	evidence, p := s.evidencePage(m, head)
	p.remake = func() any {
		again, _ := s.evidencePage(m, head)
		return again
	}
	s.addPage(EvidencePage(m.Name), p)
	return evidence
}

// evidencePage works out an evidence page. While the site is planned, it also adds
// the files that the page links, and lets the search find its rows.
func (s *Site) evidencePage(m *project.Module, head moduleView) (*evidenceView, page) {
	pagePath := EvidencePage(m.Name)
	evidence := &evidenceView{
		Module: head, Tally: tallyOf(m.Requirements), Matrix: s.matrixLink(m), NoMatrix: m.Matrix == nil,
		Extract: m.Matrix != nil && m.Matrix.File == "", Capture: s.capture(), Commands: s.commands(),
	}
	maker := &evidenceMaker{
		Site: s, module: m.Name, pagePath: pagePath, evidence: evidence, sources: s.sourcesFor(pagePath),
		shots: map[string]*shotView{}, artifacts: map[string]bool{}, chains: map[*trace.Chain]bool{},
		titles: titles{}, notes: map[noteKey]link{},
	}
	if m.Set != nil {
		maker.addChain(nil, m.Set.Chain)
	}
	requirements := slices.Concat(m.Requirements, m.Undeclared)
	rows := view.Map(requirements, maker.row)
	counted := len(m.Requirements)
	maker.addSections(m.Requirements, rows)
	evidence.Rows = chunks(rows[:counted])
	evidence.Undeclared = chunks(rows[counted:])

	traced, unlinked := s.testsOf(m)
	evidence.Unlinked = maker.tests(untraced(unlinked), nil)
	evidence.UnlinkedCount = len(unlinked)
	for _, t := range unlinked {
		maker.addArtifacts(t, nil, &moreView{})
	}
	tests := append(traced, unlinked...)
	evidence.Failing = maker.tests(untraced(view.Failing(tests)), nil)
	evidence.Tests = len(tests)
	evidence.Runs = s.runs(m, tests)
	if s.hasSharedPage() {
		evidence.Shared = len(s.p.Shared)
	}
	if !s.isPlanned {
		maker.indexRows(requirements, rows, counted)
	}

	p := page{layout: "evidence", title: m.Title + ": evidence", view: evidence, rows: len(m.Requirements) + len(tests)}
	if m.Coverage != nil {
		p.document = m.Coverage.File
		intro, notes := m.Coverage.Text()
		evidence.Intro = s.prose(intro, pagePath, p)
		evidence.Notes = s.prose(notes, pagePath, p)
	}
	return evidence, p
}

// hasSharedPage reports whether the shared tests get a page. The only module of a
// project lists them as its own.
func (s *Site) hasSharedPage() bool { return len(s.live) != 1 }

// testsOf returns the tests of a module's evidence page, each once: those that
// its rows have, and its others.
func (s *Site) testsOf(m *project.Module) (traced, unlinked []*trace.Test) {
	seen := make(map[*trace.Test]bool, len(m.Tests))
	for _, r := range slices.Concat(m.Requirements, m.Undeclared) {
		for _, tr := range r.Traces {
			if !seen[tr.Test] {
				seen[tr.Test] = true
				traced = append(traced, tr.Test)
			}
		}
	}
	own := slices.Clone(m.Tests)
	if !s.hasSharedPage() {
		own = append(own, s.p.Shared...)
	}
	return traced, slices.DeleteFunc(own, func(t *trace.Test) bool { return seen[t] })
}

// capture states the registry's conditions for screenshots.
func (s *Site) capture() string {
	c := s.p.Registry.Capture
	if c == (registry.Capture{}) {
		return ""
	}
	return view.Join(", ", "Captured on "+cmp.Or(c.Platform, "linux"), c.Browser, c.Viewport, c.Conditions)
}

// commands lists how to get the same results again.
func (s *Site) commands() []string {
	var commands []string
	if url := s.p.Registry.RepoURL; url != "" {
		commands = append(commands, "git clone "+url+" project && cd project")
		if s.repo.commit != "" {
			commands = append(commands, "git checkout "+s.repo.commit)
		}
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
