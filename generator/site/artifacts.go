package site

import (
	"encoding/csv"
	"io/fs"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

func artifactPath(a project.Artifact) string {
	return strings.TrimPrefix(a.Set, "_") + "/evidence/" + a.Name
}

// addArtifacts publishes a test's files, and adds them to the page and to the row of r, if any.
func (m *evidenceMaker) addArtifacts(t *trace.Test, r *trace.Requirement, row *moreView) {
	m.addChain(r, t.Chain())
	m.addManual(t, row)
	for _, name := range slices.Concat(t.Screenshots(), t.Artifacts()) {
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
		if project.IsImage(name) {
			row.Shots = appendNew(row.Shots, m.addScreenshot(name, url, r))
			continue
		}
		isNew := !m.artifacts[url]
		m.artifacts[url] = true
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
