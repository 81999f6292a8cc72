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
	"github.com/provedby/provedby/generator/view"
)

// addGaps adds the page of all that is not proved.
func (s *Site) addGaps(cards []cardView) {
	rows := s.gapRows()
	gaps := gapsView{
		Tally: tallyOf(s.p.Requirements), Rows: chunks(rows), Count: len(rows),
		Failing:  view.Map(view.Failing(s.p.Tests), s.listedTest),
		NoMatrix: slices.DeleteFunc(slices.Clone(cards), func(c cardView) bool { return !c.NoMatrix }),
		Problems: s.problems(),
	}
	for _, r := range s.p.Requirements {
		if r.Waiver != nil {
			gaps.Waivers = append(gaps.Waivers, *waiverOf(r))
		}
	}
	s.addPage(gapsPage, page{layout: "gaps", title: "Gaps", view: gaps, rows: len(rows) + len(s.p.Diagnostics)})
}

// gapRows lists the requirements that are not verified, by verdict.
func (s *Site) gapRows() (rows []gapView) {
	cellsOf := map[*project.Matrix]*cells{}
	for _, verdict := range trace.Verdicts {
		for _, r := range s.p.Requirements {
			if r.Verdict != verdict || !r.Gap() {
				continue
			}
			m := s.p.Module(r.Modules[0])
			if cellsOf[m.Matrix] == nil {
				cellsOf[m.Matrix] = s.cellsOf(gapsPage, m.Matrix)
			}
			cells := cellsOf[m.Matrix]
			rows = append(rows, gapView{
				ID: r.ID, URL: RowPath(r), Module: m.Title, Verdict: string(verdict),
				TextHTML: cells.fullText(r), Steps: cells.steps(r), RemedyHTML: remedyHTML(r), Waiver: waiverOf(r),
			})
		}
	}
	return rows
}

// problemCodes are the codes of the warnings that have a list of their own. All others are listed under "".
var problemCodes = []string{trace.CodeUnresolved, trace.CodeStaleRow, trace.CodeStaleWaiver, ""}

// problems lists the project's warnings by their code.
func (s *Site) problems() (lists []problemsView) {
	byCode := map[string][]problemView{}
	for _, d := range s.p.Diagnostics {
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

// placeLink links the line of a file that a warning is about.
func (s *Site) placeLink(file string, line int) link {
	isReport := slices.ContainsFunc(s.p.Options.Reports, func(r *report.Report) bool { return r.Name == file })
	if isReport || !fs.ValidPath(file) {
		// Its folder is on this machine only, and is not published.
		return link{Text: view.Place(path.Base(filepath.ToSlash(file)), line)}
	}
	place := link{Text: view.Place(file, line), URL: s.repoURL(file)}
	if line > 0 && place.URL != "" {
		place.URL += "?plain=1#L" + strconv.Itoa(line)
	}
	return place
}
