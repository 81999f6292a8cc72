package site

import (
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/textfile"
)

// The pages of a module, in its folder.
const (
	overviewTab = "index.html"
	guideTab    = "guide.html"
	evidenceTab = "evidence.html"
	apiTab      = "api.html"
)

// addModule adds the pages of a module, and returns its card.
func (s *Site) addModule(m *project.Module) cardView {
	demo := s.admittedDemo(m)
	api, diags := s.p.GatherAPI(m, s.gatherer)
	s.report(diags)
	tabs := []tab{{Text: "Overview", URL: overviewTab}}
	if demo != nil {
		tabs[0].Text = "Demo"
	}
	if m.Guide != "" {
		tabs = append(tabs, tab{Text: "Guide", URL: guideTab})
	}
	tabs = append(tabs, tab{Text: "Evidence", URL: evidenceTab})
	if api != nil {
		tabs = append(tabs, tab{Text: "API", URL: apiTab})
	}
	evidence := s.addEvidence(m, headOf(m, tabs, evidenceTab))
	card := cardView{
		Module: headOf(m, tabs, overviewTab), Hero: s.hero(m), Tally: evidence.Tally, Failing: len(evidence.Failing),
		NoMatrix: m.Matrix == nil, Uncounted: len(m.Undeclared),
	}
	overview := overviewView{card, s.demo(m, demo)}
	s.addPage(m.Name+"/"+overviewTab, page{layout: "overview", title: m.Title, view: overview})
	if m.Guide != "" {
		s.addGuide(m, headOf(m, tabs, guideTab))
	}
	if api != nil {
		s.addAPI(m, api, headOf(m, tabs, apiTab))
	}
	return card
}

// headOf returns the head of a module's page, on which the tab current is marked.
func headOf(m *project.Module, tabs []tab, current string) moduleView {
	head := moduleView{Name: m.Name, Title: m.Title, Blurb: m.Blurb, Experimental: m.Experimental, Prototype: m.Prototype}
	for _, t := range tabs {
		t.Current = t.URL == current
		head.Tabs = append(head.Tabs, t)
	}
	return head
}

// hero publishes a module's picture, and returns its URL from the site's root.
func (s *Site) hero(m *project.Module) string {
	file, found := s.p.Hero(m)
	switch {
	case file == "":
		return ""
	case !found:
		s.errorf("missing-screenshot", s.p.Registry.File, m.Line,
			"%s is missing, and index.html would show it for %s; restore the file, or name another hero", file, m.Name)
		return ""
	case m.HeroAsset != "":
		return escapePath(s.publishInert("assets/"+m.HeroAsset, file))
	default:
		return escapePath(s.publishInert(artifactPath(project.Artifact{Set: m.Name, Name: m.Hero}), file))
	}
}

func (s *Site) addGuide(m *project.Module, head moduleView) {
	pagePath := m.Name + "/" + guideTab
	file := s.p.GuideFile(m)
	text, err := textfile.Read(s.p.FS, file)
	if err != nil {
		s.errorf("missing-file", s.p.Registry.File, m.Line,
			"the guide %s cannot be read (%v); add the file, or mend its name", file, err)
	}
	p := page{layout: "guide", title: m.Title + ": guide", document: file}
	p.view = guideView{
		Module: head, Tagline: m.GuideTagline, Caution: m.GuideCaution, Prose: s.prose(string(text), pagePath, p),
	}
	s.addPage(pagePath, p)
}
