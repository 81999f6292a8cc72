// Package site turns a traced project into a Hugo project, and builds that in
// process. It decides what each page shows; all markup is the theme's. It
// reads no clock and no network, so equal inputs give equal bytes.
package site

import (
	"cmp"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

// Options say what a site shows beside its project.
type Options struct {
	// Channel is "release", "dev" or "pr" for a site that is published, and PR the
	// pull request's number.
	Channel string
	PR      int
	// FailureText shows why tests failed. That text can hold secrets.
	FailureText bool
	Tree        project.Tree
	// Change adds the Changes page.
	Change *change.Change
}

// Site is a planned site: its pages with what they show, and its other files.
type Site struct {
	// Diagnostics are the missing pictures, undocumented API items, clashing
	// paths and files that are left out. A site with any error among them must
	// not be published.
	Diagnostics trace.Diagnostics

	p    *project.Project
	opts Options
	view siteView
	// gatherer says which of the project's files may be published.
	gatherer *project.Gatherer
	// own is the project's content, layouts and assets, by their path in a Hugo project.
	own map[string][]byte
	// published maps a project file to the page that shows it, or to "" if it is left out.
	published map[string]string
	// foreseen holds the paths that the site is known to have before it is planned.
	foreseen map[string]bool
	// withheld holds the paths that the project's own files would have, were they not left out.
	withheld map[string]bool
	engine   func() *engine

	mu    sync.Mutex
	pages map[string]*page
	files map[string]source
}

// page is a page that the theme renders from a view.
type page struct {
	Layout, Title string
	view          any
	// sources are the project's files that its links come from.
	sources []string
	// rows says roughly how long the page takes to render.
	rows int
}

// source is where a file that is not rendered gets its bytes: from a file, or from data.
type source struct {
	fsys fs.FS
	name string
	data [][]byte
}

// maxMenu is the most modules that every page lists.
const maxMenu = 30

// Start begins the site of a project. Hugo starts in the background, since that
// takes a good part of a small build. Plan must follow.
func Start(p *project.Project, gatherer *project.Gatherer) *Site {
	s := &Site{p: p, gatherer: gatherer, own: map[string][]byte{}, pages: map[string]*page{}, files: map[string]source{}}
	s.readOwn(s.live())
	s.engine = sync.OnceValue(s.startHugo)
	go s.engine()
	return s
}

func (s *Site) live() []*project.Module {
	return slices.DeleteFunc(slices.Clone(s.p.Modules), func(m *project.Module) bool { return !m.Live })
}

// Plan works out every page and file, and returns the site.
func (s *Site) Plan(opts Options) *Site {
	s.opts = opts
	s.opts.Change = s.admittedChange(opts.Change)
	live := s.live()
	s.describe(live)
	cards := make([]cardView, len(live))
	parallel.For(len(live), func(i int) { cards[i] = s.addModule(live[i], len(live) == 1) })
	jobs := []func(){
		func() { s.addSearch(live) },
		func() { s.addGaps(cards) },
		func() { s.addOverviews(live, cards) },
		s.addChanges,
	}
	parallel.For(len(jobs), func(i int) { jobs[i]() })
	s.resolveContentLinks()
	s.Diagnostics = append(s.Diagnostics, s.gatherer.Warnings()...).Sorted()
	return s
}

func (s *Site) describe(live []*project.Module) {
	reg := s.p.Registry
	_, version := s.p.Package()
	s.view = siteView{
		Title: reg.SiteTitle, Description: reg.Description, Version: cmp.Or(reg.Version, version),
		RepoURL: reg.RepoURL, Tier: s.opts.Channel, PR: s.opts.PR, Results: s.p.ResultsFrom(), HasChanges: s.opts.Change != nil,
	}
	if isWeb(reg.HubURL) {
		s.view.HubURL = reg.HubURL
	}
	if s.opts.Tree.Dirty() {
		s.view.Tree = "dirty"
	} else if s.opts.Tree.Commit != "" {
		s.view.Tree = "clean"
	}
	if len(live) <= maxMenu {
		for _, m := range live {
			s.view.Modules = append(s.view.Modules, link{Text: m.Title, Path: EvidencePage(m.Name)})
		}
	}
}

// addModule adds the pages of a module, and returns its card.
func (s *Site) addModule(m *project.Module, only bool) cardView {
	demo := s.admittedDemo(m)
	api, diags := s.p.GatherAPI(m, s.gatherer)
	s.report(diags...)
	tabs := []tab{{Text: "Overview", URL: "index.html"}}
	if demo != nil {
		tabs[0].Text = "Demo"
	}
	if m.Guide != "" {
		tabs = append(tabs, tab{Text: "Guide", URL: "guide.html"})
	}
	tabs = append(tabs, tab{Text: "Evidence", URL: "evidence.html"})
	if api != nil {
		tabs = append(tabs, tab{Text: "API", URL: "api.html"})
	}
	head := func(current string) moduleView {
		view := moduleView{m.Name, m.Title, m.Blurb, m.Experimental, slices.Clone(tabs)}
		for i := range view.Tabs {
			view.Tabs[i].Current = view.Tabs[i].URL == current
		}
		return view
	}
	evidence := s.addEvidence(m, head("evidence.html"), only)
	card := cardView{
		Module: head("index.html"), Hero: s.hero(m), Tally: evidence.Tally, Failing: len(evidence.Failing),
		NoMatrix: m.Matrix == nil, Uncounted: len(m.Undeclared),
	}
	s.addPage(m.Name+"/index.html", page{Layout: "overview", Title: m.Title, view: overviewView{card, s.demo(m, demo)}})
	if m.Guide != "" {
		s.addGuide(m, head("guide.html"))
	}
	if api != nil {
		s.addAPI(m, api, head("api.html"))
	}
	return card
}

func (s *Site) report(diags ...trace.Diagnostic) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Diagnostics = append(s.Diagnostics, diags...)
}

func (s *Site) errorf(code, file string, line int, format string, args ...any) {
	var diags trace.Diagnostics
	diags.Errorf(code, file, line, format, args...)
	s.report(diags...)
}

func (s *Site) addPage(name string, p page) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages[name] = &p
}

// addFile publishes a file, once however many pages link it.
func (s *Site) addFile(name string, from source) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if have, taken := s.files[name]; taken && have.name != from.name {
		s.Diagnostics.Errorf("clash", max(have.name, from.name), 0, "this file and %s would both be published as %s; rename one", min(have.name, from.name), name)
	}
	s.files[name] = from
}

// copyFile publishes a file of the project, and returns its path in the site,
// or "" if it is left out.
func (s *Site) copyFile(name, file string) string {
	if !s.gatherer.Admits(file) {
		return ""
	}
	s.addFile(name, source{fsys: s.p.FS, name: file})
	return name
}

// isFile reports whether the project has a regular file of that name.
func (s *Site) isFile(name string) bool {
	info, err := fs.Stat(s.p.FS, name)
	return err == nil && info.Mode().IsRegular()
}

// EvidencePage is the path of the page that has a module's requirements.
func EvidencePage(module string) string { return module + "/evidence.html" }

// RowPath is where a site shows a requirement, from its root.
func RowPath(r *trace.Requirement) string {
	return EvidencePage(r.Modules[0]) + "#" + url.PathEscape(r.ID)
}

// urlOf returns the URL by which one page reaches a path of the site. No path has no URL.
func urlOf(from, to string) string {
	if to == "" {
		return ""
	}
	if dir := path.Dir(from); dir == "." {
		return escapePath(to)
	} else if rest, ok := strings.CutPrefix(to, dir+"/"); ok {
		return escapePath(rest)
	}
	return strings.Repeat("../", strings.Count(from, "/")) + escapePath(to)
}

func escapePath(name string) string {
	return strings.ReplaceAll((&url.URL{Path: name}).EscapedPath(), ":", "%3A")
}

func isWeb(link string) bool {
	link = strings.ToLower(link[:min(len(link), 8)])
	return strings.HasPrefix(link, "https://") || strings.HasPrefix(link, "http://")
}
