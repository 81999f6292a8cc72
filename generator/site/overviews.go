package site

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
)

// addOverviews adds the gallery, the shared tests, and the About and
// Architecture pages where the project has none of its own.
func (s *Site) addOverviews(live []*project.Module, cards []cardView) {
	home := homeView{Tally: tallyOf(s.p.Requirements), Tests: len(s.p.Tests), Failing: len(s.failingTests()), Cards: cards, Uncounted: len(s.p.Undeclared)}
	for _, m := range s.p.Modules {
		if !m.Live {
			home.Queue = append(home.Queue, s.queued(m))
		}
	}
	s.addPage("index.html", page{Layout: "home", view: home})
	if !s.hasContent("about.html") {
		s.addPage("about.html", page{Layout: "about", Title: "About", view: home})
	}
	if !s.hasContent("architecture.html") {
		s.addPage("architecture.html", page{Layout: "architecture", Title: "Architecture", view: s.architecture(live)})
	}
	if len(s.p.Shared) > 0 && len(live) != 1 {
		s.addPage(sharedPage, page{Layout: "tests", Title: "Shared tests", view: testsView{s.testViews(s.p.Shared)}})
	}
}

const sharedPage = "shared-tests.html"

func (s *Site) testViews(tests []*trace.Test) []testView {
	views := make([]testView, len(tests))
	for i, t := range tests {
		views[i] = s.testView(t, noteOf(t, ""))
	}
	return views
}

func (s *Site) failingTests() (failing []*trace.Test) {
	for _, t := range s.p.Tests {
		if t.Status == trace.Fail {
			failing = append(failing, t)
		}
	}
	return failing
}

// queued is the card of a planned module. A matrix that has no address is published.
func (s *Site) queued(m *project.Module) cardView {
	card := cardView{Module: moduleView{Name: m.Name, Title: m.Title, Blurb: m.Blurb, Experimental: m.Experimental}, Matrix: s.matrixLink(m)}
	if m.Matrix != nil && m.Matrix.File != "" && !m.Matrix.Outside && card.Matrix.URL == "" {
		card.Matrix.URL = escapePath(s.publishInert("files/"+m.Matrix.File, m.Matrix.File))
	}
	return card
}

func (s *Site) architecture(live []*project.Module) architectureView {
	view := architectureView{Registry: s.p.Registry.File, Tiers: tiersOf(s.p.Tests)}
	for _, m := range live {
		row := layoutView{Title: m.Title, URL: EvidencePage(m.Name), Matrix: s.matrixLink(m), Requirements: trace.Tally(m.Requirements).Counted(), Tests: len(m.Tests)}
		if m.Coverage != nil {
			row.Coverage = s.fileLink(m.Coverage.File)
		}
		if m.Set != nil {
			row.Evidence = s.fileLink(m.Set.File)
		}
		view.Modules = append(view.Modules, row)
	}
	for _, suite := range s.p.Registry.Suites {
		view.Suites = append(view.Suites, suiteView{suite.Label, suite.Tier, suite.Intent})
	}
	return view
}

// addGaps adds the page of all that is not proved.
func (s *Site) addGaps(cards []cardView) {
	const pagePath = "gaps.html"
	view := gapsView{Tally: tallyOf(s.p.Requirements), Failing: s.testViews(s.failingTests())}
	byVerdict := map[trace.Verdict][]gapView{}
	cellsOf := map[*project.Matrix]*cells{}
	for _, r := range s.p.Requirements {
		if r.Waiver != nil {
			view.Waivers = append(view.Waivers, *waiverOf(r))
		}
		if !r.Gap() {
			continue
		}
		m := s.p.Module(r.Modules[0])
		if cellsOf[m.Matrix] == nil {
			cellsOf[m.Matrix] = s.cellsOf(pagePath, m.Matrix)
		}
		cells := cellsOf[m.Matrix]
		byVerdict[r.Verdict] = append(byVerdict[r.Verdict], gapView{
			ID: r.ID, URL: RowPath(r), Module: m.Title, Verdict: string(r.Verdict),
			TextHTML: cells.fullText(r), Steps: cells.steps(r), RemedyHTML: remedyHTML(r), Waiver: waiverOf(r),
		})
	}
	var rows []gapView
	for _, v := range trace.Verdicts {
		rows = append(rows, byVerdict[v]...)
	}
	view.Rows, view.Count = chunks(rows), len(rows)
	view.NoMatrix = slices.DeleteFunc(slices.Clone(cards), func(c cardView) bool { return !c.NoMatrix })
	for _, code := range []string{trace.CodeUnresolved, trace.CodeStaleRow, trace.CodeStaleWaiver, ""} {
		if problems := s.problems(code); len(problems) > 0 {
			view.Problems = append(view.Problems, problemsView{code, problems})
		}
	}
	s.addPage(pagePath, page{Layout: "gaps", Title: "Gaps", view: view, rows: len(rows) + len(s.p.Diagnostics)})
}

// problems lists the warnings of a code or, for "", those that have no list of their own.
func (s *Site) problems(code string) (problems []problemView) {
	for _, d := range s.p.Diagnostics {
		listed := d.Code == trace.CodeUnresolved || d.Code == trace.CodeStaleRow || d.Code == trace.CodeStaleWaiver
		if d.Code != code && (code != "" || listed) {
			continue
		}
		place := s.fileLink(d.File)
		if slices.ContainsFunc(s.p.Options.Reports, func(r *report.Report) bool { return r.Name == d.File }) || !fs.ValidPath(d.File) {
			place = &link{Text: path.Base(filepath.ToSlash(d.File))} // its folder is this machine's
		}
		if d.Line > 0 {
			if place.Text += ":" + strconv.Itoa(d.Line); place.URL != "" {
				place.URL += "?plain=1#L" + strconv.Itoa(d.Line)
			}
		}
		problems = append(problems, problemView{*place, d.Message})
	}
	return problems
}
