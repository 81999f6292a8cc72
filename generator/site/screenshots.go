package site

import (
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

var wordBreaks = strings.NewReplacer("-", " ", "_", " ")

// nameOfShot splits the name of a screenshot's file into the ID that it starts with, if any, and its words.
func (s *Site) nameOfShot(name string) (id, words string) {
	base := path.Base(name)
	id = s.p.Declared.ArtifactID(base)
	return id, strings.TrimSpace(wordBreaks.Replace(strings.TrimPrefix(trimExt(base), id)))
}

// addScreenshot shows a picture once a page, with each row that it serves, and returns
// its thumbnail. r is nil for a test that is in no row.
func (m *evidenceMaker) addScreenshot(name, url string, r *trace.Requirement) figureView {
	shot := m.shots[url]
	if shot == nil {
		id, words := m.nameOfShot(name)
		shot = &shotView{Name: id}
		shot.figureView = figureView{URL: url, Caption: words, Alt: view.Join(" ", "Screenshot of", id, words)}
		m.shots[url] = shot
		m.evidence.Screenshots = append(m.evidence.Screenshots, shot)
	}
	switch {
	case r == nil:
	case r.ID == shot.Name || r.BareID() == shot.Name:
		shot.ID = r.ID
	case len(shot.Rows) == 0 || shot.Rows[len(shot.Rows)-1] != r.ID:
		shot.Rows = append(shot.Rows, r.ID)
	}
	return figureView{URL: url, Caption: shot.Caption, Alt: shot.Alt}
}

// rowsOfShots returns the requirements that each screenshot serves, by its file.
func (s *Site) rowsOfShots() map[string][]*trace.Requirement {
	rows := map[string][]*trace.Requirement{}
	for _, r := range s.p.Requirements {
		for _, tr := range r.Traces {
			for _, name := range slices.Concat(tr.Test.Screenshots(), tr.Test.Artifacts()) {
				a, _ := s.p.FindArtifact(tr.Test, name) // its page reports one that is missing
				file := s.p.ArtifactFile(a)
				rows[file] = append(rows[file], r)
			}
		}
	}
	return rows
}
