package site

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// listedTest is what the report keeps of a test. more is nil where all of its fields are empty.
type listedTest struct {
	number int
	more   *reportTestMoreView
}

// addTests lists and numbers every test, by tier and by file.
func (m *reportMaker) addTests() {
	type place struct{ tier, file string }
	testsAt := map[place][]*trace.Test{}
	for _, t := range m.p.Tests {
		at := place{t.Tier, t.File}
		testsAt[at] = append(testsAt[at], t)
	}
	undeclared := map[*trace.Test][]string{}
	for _, r := range m.p.Undeclared {
		for _, tr := range r.Traces {
			undeclared[tr.Test] = append(undeclared[tr.Test], r.ID)
		}
	}
	places := slices.SortedFunc(maps.Keys(testsAt), func(a, b place) int {
		return cmp.Or(cmp.Compare(a.tier, b.tier), cmp.Compare(a.file, b.file))
	})
	ordered := make([]*trace.Test, 0, len(m.p.Tests))
	opensFile := map[*trace.Test]bool{}
	for _, at := range places {
		ordered = append(ordered, testsAt[at]...)
		opensFile[testsAt[at][0]] = true
	}
	for _, t := range ordered {
		m.addTest(t, undeclared[t])
	}
	m.TestRowsHTML = addPieces(m, "test-rows.html", ordered, func(t *trace.Test) reportTestView {
		test := m.testView(t)
		if opensFile[t] {
			test.Heading = view.Join(" · ", t.Tier, t.File)
		}
		return test
	})
	for _, figure := range m.Figures {
		figure.Requirements = distinct(figure.Requirements)
	}
}

func (m *reportMaker) testView(t *trace.Test) reportTestView {
	return reportTestView{
		Pass: t.Status == trace.Pass, Status: string(t.Status), Outcome: t.Outcome(),
		Number: m.numberOf(t), Title: t.FullTitle(), Requirements: m.provedBy(t), More: m.tests[t].more,
	}
}

func (m *reportMaker) numberOf(t *trace.Test) string { return strconv.Itoa(m.tests[t].number) }

// provedBy returns the IDs that a test traces to.
func (m *reportMaker) provedBy(t *trace.Test) []string { return view.Map(m.p.Proves(t), view.ID) }

// addTest gives a test its number, and adds its record and its pictures.
func (m *reportMaker) addTest(t *trace.Test, undeclared []string) {
	number := len(m.tests) + 1
	m.tests[t] = listedTest{number: number}
	more := reportTestMoreView{Signed: view.Reviewed(t), Undeclared: undeclared}
	if m.opts.FailureText {
		more.Failure = t.Failure()
	}
	if t.Manual() != nil {
		m.addManual(t, &more)
	}
	for _, name := range slices.Concat(t.Screenshots(), t.Artifacts()) {
		m.addArtifact(t, name, &more)
	}
	slices.Sort(more.Figures)
	lists := len(more.Undeclared) + len(more.Figures) + len(more.Files) + len(more.Missing)
	if lists > 0 || more.Signed+more.Failure+more.Record != "" {
		m.tests[t] = listedTest{number: number, more: new(more)}
	}
}

// addManual adds the record of a manual test. Its pictures join the screenshots.
func (m *reportMaker) addManual(t *trace.Test, more *reportTestMoreView) {
	// A report can hold pictures, and only name any other file.
	publish := func(file string) string {
		if !project.IsImage(file) || !m.gatherer.Admits(file) {
			return ""
		}
		return figureAnchor + strconv.Itoa(m.addFigure(t, file, more))
	}
	record := manualMaker{Site: m.Site, publish: publish}.test(t, len(m.Manual)+1)
	record.Requirements = view.Map(m.provedBy(t), func(id string) link {
		return link{Text: id, URL: rowAnchor(id)}
	})
	linkShots(&record.Record)
	if record.Earlier != nil {
		linkShots(record.Earlier)
	}
	m.Manual = append(m.Manual, record)
	more.Record = record.Anchor
}

// figureAnchor is followed by the number of a figure.
const figureAnchor = "#pb.figure-"

// linkShots puts links to the figures in place of a record's pictures.
func linkShots(record *recordView) {
	for _, shot := range record.Shots {
		text := "Figure " + strings.TrimPrefix(shot.URL, figureAnchor) + ": " + shot.Caption
		record.Files = append(record.Files, link{Text: text, URL: shot.URL})
	}
	record.Shots = nil
}

// addArtifact shows a test's picture, and names any other file.
func (m *reportMaker) addArtifact(t *trace.Test, name string, more *reportTestMoreView) {
	a, found := m.p.FindArtifact(t, name)
	file := m.p.ArtifactFile(a)
	switch {
	case !found:
		more.Missing = append(more.Missing, file)
		var diags trace.Diagnostics
		diags.Warnf("missing-screenshot", t.Origin, t.Line,
			"%s is missing, and the report says so; restore the file, or run `provedby evidence`", file)
		m.report(diags)
	case !m.gatherer.Admits(file):
	case project.IsImage(name):
		m.addFigure(t, file, more)
	default:
		more.Files = append(more.Files, file)
	}
}

// addFigure shows a picture once in the report, and returns its number.
func (m *reportMaker) addFigure(t *trace.Test, file string, more *reportTestMoreView) int {
	figure := m.figures[file]
	if figure == nil {
		id, words := m.nameOfShot(file)
		figure = &reportFigureView{Number: len(m.Figures) + 1, File: file}
		figure.figureView = figureView{
			URL: urlOf(reportPage, m.publishFile(file)), Caption: words, Alt: view.Join(" ", "Screenshot of", id, words),
		}
		m.figures[file] = figure
		m.Figures = append(m.Figures, figure)
	}
	if !slices.Contains(more.Figures, figure.Number) {
		more.Figures = append(more.Figures, figure.Number)
		figure.Tests = append(figure.Tests, m.numberOf(t))
		figure.Requirements = append(figure.Requirements, m.provedBy(t)...)
	}
	return figure.Number
}

// distinct drops each ID that the list has further up.
func distinct(ids []string) []string {
	seen := make(map[string]bool, len(ids))
	return slices.DeleteFunc(ids, func(id string) bool {
		repeated := seen[id]
		seen[id] = true
		return repeated
	})
}
