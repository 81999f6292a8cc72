package site

import (
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// addOverviews adds the gallery, the shared tests, and the About and
// Architecture pages where the project has none of its own.
func (s *Site) addOverviews(cards []cardView) {
	home := homeView{
		Tally: tallyOf(s.p.Requirements), Tests: len(s.p.Tests), Failing: len(view.Failing(s.p.Tests)),
		Cards: cards, Uncounted: len(s.p.Undeclared),
	}
	for _, m := range s.p.Modules {
		if !m.Live {
			home.Queue = append(home.Queue, s.queued(m))
			s.indexPlace(m.Title, homePage, "pb-planned", textEntry(m.Blurb))
		}
	}
	s.addPage(homePage, page{layout: "home", view: home})
	if !s.hasContent(aboutPage) {
		s.addPage(aboutPage, page{layout: "about", title: "About", view: home})
	}
	if !s.hasContent(architecturePage) {
		s.addPage(architecturePage, page{layout: "architecture", title: "Architecture", view: s.architecture()})
	}
	if len(s.p.Shared) > 0 && s.hasSharedPage() {
		shared := testsView{s.listedTests(s.p.Shared), len(s.p.Shared)}
		s.indexPlace("Shared tests", sharedPage, "", view.Map(shared.Tests, testEntry)...)
		s.addPage(sharedPage, page{layout: "tests", title: "Shared tests", view: shared})
	}
}

// queued is the card of a planned module. A matrix that has no address is published.
func (s *Site) queued(m *project.Module) cardView {
	card := cardView{Module: headOf(m, nil, ""), Matrix: s.matrixLink(m)}
	if isInProject(m.Matrix) && m.Matrix.IsOneFile() && card.Matrix.URL == "" {
		card.Matrix.URL = escapePath(s.publishFile(m.Matrix.File))
	}
	return card
}

func (s *Site) architecture() architectureView {
	v := architectureView{Registry: s.p.Registry.File, Tiers: view.Map(byTier(s.p.Tests), countTier)}
	for _, m := range s.live {
		row := layoutView{
			Title: m.Title, URL: EvidencePage(m.Name), Matrix: s.matrixLink(m),
			Requirements: trace.Tally(m.Requirements).Counted(), Tests: len(m.Tests),
		}
		if m.Coverage != nil {
			row.Coverage = s.fileLink(m.Coverage.File)
		}
		if m.Set != nil {
			row.Evidence = s.fileLink(m.Set.File)
		}
		v.Modules = append(v.Modules, row)
	}
	for _, suite := range s.p.Registry.Suites {
		v.Suites = append(v.Suites, suiteView{suite.Label, suite.Tier, suite.Intent})
	}
	return v
}
