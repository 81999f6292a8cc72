package site

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/internal/markdown"
)

// addGaps adds the page of all that is not proved. It finds the likely tests before it waits for the cards.
func (s *Site) addGaps(cards func() []cardView) {
	rows := s.gapRows()
	hints := s.addCandidates(rows)
	orphans := s.orphanRows()
	gaps := gapsView{
		Tally: tallyOf(s.p.Requirements), Rows: chunks(rows), Count: len(rows),
		Failing:  view.Map(view.Failing(s.p.Tests), s.listedTest),
		NoMatrix: slices.DeleteFunc(slices.Clone(cards()), func(c cardView) bool { return !c.NoMatrix }),
		Problems: s.problems(), Orphans: chunks(orphans), OrphanCount: len(orphans),
		Removals: s.removals(), Hints: hints,
	}
	for _, r := range s.p.Requirements {
		if r.Waiver != nil {
			gaps.Waivers = append(gaps.Waivers, *waiverOf(r))
		}
	}
	s.addPage(gapsPage, page{layout: "gaps", title: "Gaps", view: gaps, rows: len(rows) + len(s.p.Diagnostics)})
}

// gapRows lists the requirements that are not verified: by verdict those with no
// gap among their children, and then the others, each after its children.
func (s *Site) gapRows() []gapView {
	sources := s.sourcesFor(gapsPage)
	causes := view.CausesOf(s.p.Model, view.HasWaiver)
	var first, later []gapView
	for _, verdict := range trace.Verdicts {
		for _, r := range s.p.Requirements {
			if r.Verdict == verdict && r.Gap() && causes[r].Deepest == nil {
				first = append(first, s.gapRow(r, sources))
			}
		}
	}
	for _, r := range s.consequences(causes) {
		row := s.gapRow(r, sources)
		row.Cause = &causeView{Deepest: view.Map(causes[r].Deepest, relativeFromRoot), More: causes[r].More}
		later = append(later, row)
	}
	if later != nil {
		first[0].Causes = len(first)
		later[0].Consequences = len(later)
	}
	return append(first, later...)
}

// consequences lists the gaps that have a cause below them, from the lowest up. Those
// that are equally far from their causes come worst first.
func (s *Site) consequences(causes view.Causes) (gaps []*trace.Requirement) {
	heights := make(map[*trace.Requirement]int, len(causes))
	for _, r := range s.p.BottomUp() {
		if causes[r].Deepest == nil {
			continue
		}
		for _, child := range r.Children {
			heights[r] = max(heights[r], heights[child]+1)
		}
	}
	for _, r := range s.p.Requirements {
		if heights[r] > 0 {
			gaps = append(gaps, r)
		}
	}
	slices.SortStableFunc(gaps, func(a, b *trace.Requirement) int {
		return cmp.Or(heights[a]-heights[b], view.WorstFirst(a, b))
	})
	return gaps
}

func (s *Site) gapRow(r *trace.Requirement, sources *sources) gapView {
	source := sources.of(r)
	return gapView{
		ID: r.ID, URL: RowPath(r), Module: s.p.Module(r.Modules[0]).Title, Verdict: string(r.Verdict),
		TextHTML: source.fullText(r), Steps: source.steps(r), RemedyHTML: remedyHTML(r), Waiver: waiverOf(r),
	}
}

// orphanRows lists the requirements that lack the parent which their module asks for.
func (s *Site) orphanRows() (rows []gapView) {
	sources := s.sourcesFor(gapsPage)
	for _, r := range s.p.Requirements {
		if !r.Orphan {
			continue
		}
		var above []string
		for _, name := range r.Modules {
			above = append(above, s.p.Module(name).Parents...)
		}
		row := s.gapRow(r, sources)
		row.RemedyHTML = markdown.Message(
			"Name its parent in " + strings.Join(above, " or ") + ", or give the reason in a column named Derived.")
		rows = append(rows, row)
	}
	return rows
}

// problemCodes are the codes of the warnings that have a list of their own. All others are listed under "".
var problemCodes = []string{trace.CodeUnresolved, trace.CodeAmbiguous, trace.CodeStaleRow, trace.CodeStaleWaiver, ""}

// problems lists the project's warnings by their code.
func (s *Site) problems() (lists []problemsView) {
	byCode := map[string][]problemView{}
	for _, d := range s.p.Diagnostics {
		if d.Code == trace.CodeOrphan {
			continue // they have a table
		}
		if !slices.Contains(problemCodes, d.Code) {
			d.Code = ""
		}
		byCode[d.Code] = append(byCode[d.Code], problemView{s.placeLink(d.File, d.Line), d.Message})
	}
	for _, code := range problemCodes {
		if len(byCode[code]) > 0 {
			lists = append(lists, problemsView{code, byCode[code]})
		}
	}
	return lists
}

// placeLink links a line of a file.
func (s *Site) placeLink(file string, line int) link {
	isReport := slices.ContainsFunc(s.p.Options.Reports, func(r *report.Report) bool { return r.Name == file })
	if isReport || !fs.ValidPath(file) {
		// Its folder is on this machine only, and is not published.
		return link{Text: view.Place(path.Base(filepath.ToSlash(file)), line)}
	}
	return link{Text: view.Place(file, line), URL: atLine(s.repo.judgedURL(file), line)}
}
