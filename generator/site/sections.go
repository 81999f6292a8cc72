package site

import (
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/internal/markdown"
)

// addSections puts the document's headings over the rows of requirements, and lists them.
func (m *evidenceMaker) addSections(requirements []*trace.Requirement, rows []rowView) {
	var starts []int
	var last []string
	for i, r := range requirements {
		isNewFile := i > 0 && len(r.Section) > 0 && r.File != requirements[i-1].File
		if isNewFile || !slices.Equal(r.Section, last) {
			starts = append(starts, i)
		}
		last = r.Section
	}
	// The page has that heading already.
	if len(starts) == 0 || (len(starts) == 1 && starts[0] == 0 && trace.Fold(last[len(last)-1]) == "requirements") {
		return
	}
	shared := sharedHeadings(requirements)
	taken := anchors{}
	for n, start := range starts {
		end := len(requirements)
		if n+1 < len(starts) {
			end = starts[n+1]
		}
		first := requirements[start]
		headings := first.Section
		if len(headings) == 0 {
			headings = []string{path.Base(first.File)}
		} else if n > 0 {
			headings = headings[min(shared, len(headings)-1):] // the first section has named the document
		}
		if !m.sources.of(first).plain {
			headings = view.Map(headings, markdown.Words)
		}
		title := headings[len(headings)-1]
		section := &sectionView{
			Anchor: "pb-in-" + taken.add(title), Title: title, Above: strings.Join(headings[:len(headings)-1], " › "),
			Tally: tallyOf(requirements[start:end]),
		}
		rows[start].Section = section
		m.evidence.Sections = append(m.evidence.Sections, section)
	}
}

// sharedHeadings counts the outermost headings that all of the requirements stand under.
func sharedHeadings(requirements []*trace.Requirement) int {
	shared := requirements[0].Section
	for _, r := range requirements {
		for len(shared) > len(r.Section) || !slices.Equal(shared, r.Section[:len(shared)]) {
			shared = shared[:len(shared)-1]
		}
	}
	return len(shared)
}
