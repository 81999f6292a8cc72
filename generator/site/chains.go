package site

import (
	"path"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// addChain shows the way from datasets to a document, once a page. r is the
// requirement that it belongs to, or nil.
func (m *evidenceMaker) addChain(r *trace.Requirement, c *trace.Chain) {
	if c == nil || m.chains[c] {
		return
	}
	m.chains[c] = true
	var steps []stepView
	if len(c.Datasets) > 0 {
		steps = append(steps, stepView{"Datasets", view.Map(c.Datasets, func(name string) chainItemView {
			return chainItemView{File: link{Text: name}, Hash: c.DatasetHashes[name]}
		})})
	}
	addFile := func(kind, file, hash string) {
		if file != "" {
			steps = append(steps, stepView{kind, []chainItemView{m.chainFile(kind, file, hash)}})
		}
	}
	addFile("Results", textOf(c.ResultsFile), textOf(c.ResultsHash))
	addFile("Display", textOf(c.DisplayFile), textOf(c.SpecHash))
	if snapshots := m.snapshots(textOf(c.ResultsFile)); snapshots != nil {
		steps = append(steps, stepView{"Snapshots", snapshots})
	}
	addFile("Document", c.DocumentFile, "")
	if steps == nil {
		return
	}
	title := textOf(c.Iteration)
	if r != nil {
		title = view.Join(" ", r.ID, title)
	}
	m.evidence.Chains = append(m.evidence.Chains, chainView{title, steps})
}

// snapshotNames are the files beside a results file that show it as it was rendered.
// Nothing else in that folder is published.
var snapshotNames = []string{"table.html", "table.rtf"}

// snapshots publishes the snapshots of a results file.
func (m *evidenceMaker) snapshots(results string) (items []chainItemView) {
	if results == "" || isHidden(results) {
		return nil
	}
	for _, name := range snapshotNames {
		file := path.Join(path.Dir(results), name)
		if !m.isFile(file) {
			continue
		}
		if url := urlOf(m.pagePath, m.publishFile(file)); url != "" {
			items = append(items, chainItemView{File: link{Text: name, URL: url}})
		}
	}
	return items
}

func isHidden(file string) bool { return strings.Contains("/"+file, "/.") }

func textOf(optional *string) string {
	if optional == nil {
		return ""
	}
	return *optional
}

// chainFile links a file of a chain. Only the hash of the results is that of a file, and can be checked.
func (m *evidenceMaker) chainFile(kind, file, hash string) chainItemView {
	item := chainItemView{File: link{Text: file}, Hash: hash}
	if isHidden(file) || !m.isFile(file) {
		item.Check = "missing"
		return item
	}
	item.File.URL = m.documentURL(m.pagePath, file)
	if kind != "Results" || hash == "" {
		return item
	}
	actual, err := m.p.Hash(file)
	switch {
	case err != nil:
		item.Check = "missing"
	case project.SameHash(hash, actual):
		item.Check = "matches"
	default:
		item.Check = "differs"
	}
	return item
}
