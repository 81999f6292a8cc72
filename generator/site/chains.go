package site

import (
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// addChain shows the way from datasets to a document, once a page. id is the
// requirement that it belongs to, or "".
func (m *evidenceMaker) addChain(id string, c *trace.Chain) {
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
	addFile("Document", c.DocumentFile, "")
	if steps != nil {
		title := strings.TrimSpace(id + " " + textOf(c.Iteration))
		m.evidence.Chains = append(m.evidence.Chains, chainView{title, steps})
	}
}

func textOf(optional *string) string {
	if optional == nil {
		return ""
	}
	return *optional
}

// chainFile links a file of a chain. Only the hash of the results is that of a file, and can be checked.
func (m *evidenceMaker) chainFile(kind, file, hash string) chainItemView {
	item := chainItemView{File: link{Text: file}, Hash: hash}
	isHidden := strings.Contains("/"+file, "/.")
	if isHidden || !m.isFile(file) {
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
