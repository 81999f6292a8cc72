package site

import (
	"encoding/csv"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

func artifactPath(a project.Artifact) string {
	return strings.TrimPrefix(a.Set, "_") + "/evidence/" + a.Name
}

// addArtifacts publishes a test's files, and adds them to the page and to the row of id.
func (m *evidenceMaker) addArtifacts(t *trace.Test, id string, row *moreView) {
	m.addChain(id, t.Chain)
	m.addManual(t, row)
	for _, name := range slices.Concat(t.Screenshots, t.Artifacts) {
		a, found := m.p.FindArtifact(t, name)
		file := m.p.ArtifactFile(a)
		if !found {
			m.errorf("missing-screenshot", t.Origin, t.Line,
				"%s is missing, and the page %s would show it; restore the file, or run `provedby evidence`",
				file, EvidencePage(a.Set))
			continue
		}
		url := urlOf(m.pagePath, m.publishInert(artifactPath(a), file))
		if url == "" {
			continue
		}
		isNew := !m.artifacts[url]
		m.artifacts[url] = true
		if project.IsImage(name) {
			shot := m.screenshot(name, url)
			row.Shots = appendNew(row.Shots, shot)
			if isNew {
				shot.ID = id
				m.evidence.Screenshots = append(m.evidence.Screenshots, shot)
			}
			continue
		}
		to := link{Text: name, URL: url}
		row.Files = appendNew(row.Files, to)
		if isNew && (extOf(name) == ".csv" || extOf(name) == ".tsv") {
			m.addTable(to, file)
		}
	}
}

// appendNew appends an item, unless the list has it.
func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

var wordBreaks = strings.NewReplacer("-", " ", "_", " ")

// screenshot returns a picture with the words of its file's name as its caption.
func (s *Site) screenshot(name, url string) figureView {
	base := path.Base(name)
	id := s.p.Declared.ArtifactID(base)
	caption := strings.TrimSpace(wordBreaks.Replace(strings.TrimPrefix(trimExt(base), id)))
	return figureView{URL: url, Caption: caption, Alt: strings.TrimSpace("Screenshot of " + id + " " + caption)}
}

// The largest CSV artifact that is shown as a table.
const (
	maxTableBytes = 64 << 10
	maxTableRows  = 200
	maxTableWidth = 20
)

// addTable shows a CSV artifact as a table, if it is a small one.
func (m *evidenceMaker) addTable(to link, file string) {
	info, err := fs.Stat(m.p.FS, file)
	if err != nil || info.Size() > maxTableBytes {
		return
	}
	data, _ := textfile.Bytes(m.p.FS, file) // copying the file reports any fault
	text := strings.TrimPrefix(validText(data), "\uFEFF")
	// The separator is the one that gives the most columns.
	table := csvView{File: to}
	for _, separator := range ",;\t" {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma = separator
		rows, err := reader.ReadAll()
		if err == nil && len(rows) > 0 && len(rows[0]) > len(table.Header) {
			table.Header = rows[0]
			table.Rows = rows[1:]
		}
	}
	if table.Header != nil && len(table.Rows) <= maxTableRows && len(table.Header) <= maxTableWidth {
		m.evidence.Tables = append(m.evidence.Tables, table)
	}
}
