// Package site turns a traced project into a Hugo project, and builds that in
// process. It decides what each page shows; all markup is the theme's. It
// reads no clock and no network, so equal inputs give equal bytes.
package site

import (
	"cmp"
	"slices"
	"sync"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/registry"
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
	// WithoutTestCode ranks the likely tests of a gap by their titles alone, and opens no file of tests.
	WithoutTestCode bool
	// Change adds the Changes page.
	Change *change.Change
}

// Site is a planned site: its pages with what they show, and its other files.
type Site struct {
	p    *project.Project
	live []*project.Module
	opts Options
	view siteView
	// gatherer says which of the project's files may be published.
	gatherer *project.Gatherer
	repo     *repository
	// engine waits for Hugo to start.
	engine func() *engine
	// isReport says that its one page is the validation report.
	isReport bool
	// isPlanned says that Plan has ended, so that nothing is added any more.
	isPlanned bool

	// own is the project's content, layouts and assets, by their path in a Hugo project.
	own map[string][]byte
	// published maps a file of the project to its path in the site, or to "" if it is left out.
	published map[string]string
	// expected holds the paths of the site that are known before any page is planned.
	expected map[string]bool
	// withheld holds the paths of the site whose files are left out.
	withheld map[string]bool
	// mounted are the files of the registry's mounts.
	mounted []registry.Place

	mu    sync.Mutex
	pages map[string]*page
	files map[string]*staticFile
	// index holds the lines of the search's index, by the page that they lead to.
	index map[string][]piece
	spool spool
	// diags are the missing pictures, undocumented API items, clashing paths and files that are left out.
	diags trace.Diagnostics
}

// Start begins the site of a project. Hugo starts in the background, since that
// takes a good part of a small build. Plan must follow.
func Start(p *project.Project, gatherer *project.Gatherer) *Site {
	s := newSite(p, gatherer)
	s.placeDocuments()
	s.engine = sync.OnceValue(s.startHugo)
	go s.engine()
	return s
}

func newSite(p *project.Project, gatherer *project.Gatherer) *Site {
	return &Site{
		p: p, gatherer: gatherer,
		live: slices.DeleteFunc(slices.Clone(p.Modules), func(m *project.Module) bool { return !m.Live }),
		own:  map[string][]byte{}, published: map[string]string{},
		expected: map[string]bool{}, withheld: map[string]bool{},
		pages: map[string]*page{}, files: map[string]*staticFile{}, index: map[string][]piece{},
	}
}

// Plan works out every page and file, and returns the site.
func (s *Site) Plan(opts Options) *Site {
	s.opts = opts
	s.opts.Change = s.admittedChange(opts.Change)
	s.repo = openRepository(s.p, opts.Tree)
	s.view = s.describe()
	s.placeMounts()
	s.placeRedirects()
	cards := sync.OnceValue(func() []cardView { return parallel.Map(s.live, s.addModule) })
	jobs := []func(){
		func() { s.addGaps(cards) },
		func() { s.addOverviews(cards()) },
		s.addChanges,
		s.addTrace,
	}
	parallel.For(len(jobs), func(i int) { jobs[i]() })
	s.addSearch()
	s.view.Links = s.contentLinks()
	s.addMountsAndRedirects()
	s.report(s.gatherer.Warnings())
	s.isPlanned = true
	return s
}

// maxMenu is the most modules that every page lists.
const maxMenu = 30

func (s *Site) describe() siteView {
	reg := s.p.Registry
	_, version := s.p.Package()
	v := siteView{
		Title: reg.SiteTitle, Description: reg.Description, Version: cmp.Or(reg.Version, version),
		RepoURL: reg.RepoURL, HubURL: webURL(reg.HubURL), Tier: s.opts.Channel, PR: s.opts.PR,
		Results: s.p.ResultsFrom(), HasChanges: s.opts.Change != nil, Commit: s.repo.commit,
		HasTrace: s.hasTrace(),
	}
	if v.HasChanges {
		v.ChangesPath = ChangesPage(s.p)
	}
	if s.opts.Tree.Dirty() {
		v.Tree = "dirty"
	} else if s.opts.Tree.Commit != "" {
		v.Tree = "clean"
	}
	if len(s.live) <= maxMenu {
		for _, m := range s.live {
			v.Modules = append(v.Modules, link{Text: m.Title, Path: EvidencePage(m.Name)})
		}
	}
	return v
}

func (s *Site) report(diags trace.Diagnostics) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.diags = append(s.diags, diags...)
}

func (s *Site) errorf(code, file string, line int, format string, args ...any) {
	var diags trace.Diagnostics
	diags.Errorf(code, file, line, format, args...)
	s.report(diags)
}
