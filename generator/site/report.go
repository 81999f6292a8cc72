package site

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
)

const reportPage = "report.html"

// WriteReport writes the validation report: one page of the theme, with its style and
// its pictures inside. provedby is the version that writes it. The diagnostics say what
// is missing. With an error among them, what was written is of no use.
func WriteReport(
	w io.Writer, p *project.Project, gatherer *project.Gatherer, opts Options, provedby string,
) (trace.Diagnostics, error) {
	s := newSite(p, gatherer)
	s.isReport = true
	// The project's layouts and assets apply, and none of its pages is rendered.
	root := p.Registry.Paths.Site
	for _, file := range slices.Concat(p.Files(path.Join(root, "layouts")), p.Files(path.Join(root, "assets"))) {
		s.readOwnFile(strings.TrimPrefix(file, root+"/"), file)
	}
	s.own["content/_index.md"] = []byte("---\nbuild: {render: never}\n---\n")
	s.engine = sync.OnceValue(s.startHugo)
	go s.engine()

	s.opts = opts
	s.repo = openRepository(p, opts.Tree)
	s.view = s.describe()
	m := s.planReport()
	m.Provedby = provedby
	s.addPage(homePage, page{view: homeView{}})
	s.addPage(reportPage, page{layout: "report", title: "Validation report", view: m.reportView, rows: len(m.Figures)})
	if err := gatherer.Err(); err != nil || s.diags.Err() != nil {
		return s.diags.Sorted(), err
	}
	diags, err := s.renderReport(w, m.pieces)
	return slices.Concat(diags, s.diags).Sorted(), err
}

func (s *Site) renderReport(w io.Writer, pieces map[string]*page) (diags trace.Diagnostics, err error) {
	dir, err := os.MkdirTemp("", "provedby-report-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	joiner := &reportJoiner{pieces: pieces, dir: dir, stored: map[string]bool{}}
	maps.Copy(s.pages, pieces)
	diags, err = s.render(joiner, s.pages)
	if err := cmp.Or(err, s.gatherer.Err()); err != nil || s.diags.Err() != nil {
		return diags, err
	}
	return diags, joiner.join(w, &embedder{site: s})
}

// reportMaker makes the view of the report.
type reportMaker struct {
	*Site
	*reportView
	// pieces are the pages of its rows. Their views are made side by side, and only read these fields.
	pieces map[string]*page
	// tests holds what is listed of each test, and deviations the number of each gap.
	tests      map[*trace.Test]listedTest
	deviations map[*trace.Requirement]int
	// figures holds each screenshot by its file.
	figures map[string]*reportFigureView
	// lastDay is the day of the latest result, or empty.
	lastDay string
}

func (s *Site) planReport() *reportMaker {
	m := &reportMaker{
		Site: s, pieces: map[string]*page{},
		reportView: &reportView{Commit: s.opts.Tree.Commit, Dirty: s.opts.Tree.Dirty(), Capture: s.capture()},
		tests:      make(map[*trace.Test]listedTest, len(s.p.Tests)),
		deviations: map[*trace.Requirement]int{}, figures: map[string]*reportFigureView{},
	}
	m.addRuns()
	m.addCounts()
	m.addTests()
	m.addDeviations()
	m.addChain()
	m.addRequirements()
	m.Log = s.acceptedChanges()
	m.Removals = s.removals()
	return m
}

func (s *Site) brief(r *trace.Requirement) briefView {
	return briefView{ID: r.ID, Verdict: string(r.Verdict), Text: s.headline(r)}
}
