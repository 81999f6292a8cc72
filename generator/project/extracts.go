package project

import (
	"io/fs"
	"path"
	"strings"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/trace"
)

// OldExtract is an extract that lacks the text under headings, and may lack columns too.
type OldExtract struct {
	File       string
	HasColumns bool
}

// readExtracts puts a matrix that was not found together from the extracts of its modules.
func (p *Project) readExtracts(m *Matrix) (diags trace.Diagnostics) {
	inReach := p.folderInReach(m.modules[0].Matrix)
	places := map[string]int{}
	for _, module := range m.modules {
		file := p.Registry.ExtractFile(module.Name)
		if !p.has(file) {
			diags = append(diags, p.missingMatrix(module, inReach)...)
			continue
		}
		if inReach || p.Options.matricesGiven {
			diags.Errorf(codeMissingPath, p.Registry.File, module.Line,
				"the matrix %s of %s is not in %s, and its extract stands in only while that is out of reach; "+
					"restore the file, or mend the name",
				m.Name, module.Name, p.placesSearched())
		}
		_, found := p.addExtract(m, file, places)
		diags = append(diags, found...)
	}
	return diags
}

// addExtract adds the rows that no other extract has. places finds a row by its ID.
func (p *Project) addExtract(m *Matrix, file string, places map[string]int) (*source.Extract, trace.Diagnostics) {
	extract, diags := source.ReadExtract(p.FS, file)
	if extract == nil {
		return nil, diags
	}
	if !extract.HasWholeStatements() {
		m.OldExtracts = append(m.OldExtracts, OldExtract{File: file, HasColumns: extract.Columns != nil})
	}
	m.folders = []string{p.Registry.Paths.Matrices}
	rows := p.RowsOf(extract, file, m.Reading)
	if len(m.modules) == 1 {
		m.Rows = rows
		return extract, diags
	}
	for _, r := range rows {
		i, seen := places[r.ID]
		if !seen {
			places[r.ID] = len(m.Rows)
			m.Rows = append(m.Rows, r)
			continue
		}
		first := m.Rows[i]
		same := trace.SameText(first.Text, r.Text)
		// An old extract may hold texts alone, and then says nothing of the rest.
		if first.Narrow && (!r.Narrow || len(first.Columns) == 0) {
			m.Rows[i] = r
		} else if !r.Narrow || (first.Narrow && len(r.Columns) > 0) {
			same = trace.SameText(first.Statement(), r.Statement())
		}
		if !same {
			diags.Errorf("extract", file, 0, "%s has another text in the extract of a module that shares %s; "+
				"write both again with `provedby requirements`", r.ID, m.Name)
		}
	}
	return extract, diags
}

// RowsOf returns the rows of an extract, each in the file where its matrix would be.
func (p *Project) RowsOf(extract *source.Extract, file string, reading registry.Reading) []trace.Requirement {
	files := map[string]string{}
	return extract.Requirements(file, reading, func(name string) string {
		if files[name] == "" {
			files[name] = path.Join(p.Registry.Paths.Matrices, name)
		}
		return files[name]
	})
}

// folderInReach reports whether a folder where a matrix belongs holds others of its
// kind. An empty one, such as a submodule that is not checked out, is out of reach.
func (p *Project) folderInReach(patterns registry.Patterns) bool {
	for _, pattern := range patterns.Included() {
		isMatrix := func(entry fs.DirEntry) bool {
			name := strings.ToLower(entry.Name())
			return strings.EqualFold(path.Ext(name), path.Ext(pattern)) && !strings.HasPrefix(name, "readme.")
		}
		for _, at := range p.placesOf(pattern) {
			folder := path.Join(at.folder, path.Dir(pattern))
			if folder == "." && at.outside == "" {
				continue // the root holds documents of every kind
			}
			entries, _ := at.visible().ReadDir(folder) // one that cannot be read is out of reach
			for _, entry := range entries {
				if isMatrix(entry) && !p.isOwnFile(at, path.Join(folder, entry.Name())) {
					return true
				}
			}
		}
	}
	return false
}

// missingMatrix reports a module that has neither its matrix nor an extract.
func (p *Project) missingMatrix(m *registry.Module, inReach bool) (diags trace.Diagnostics) {
	if !inReach && m.Planned() && !p.has(p.Registry.EvidenceFile(m.Name)) && p.hasExtracts() {
		return nil // a queued module has no extract, and nothing of it counts
	}
	// A JSON registry lists a module before its matrix arrives, beside others that have theirs.
	arrivesLater := p.Registry.IsJSON() && (inReach || p.hasExtracts() || p.Root == "")
	report := diags.Errorf
	if arrivesLater || !p.has(p.Registry.File) { // as under LoadBy
		report = diags.Warnf
	}
	report("no-matrix", p.Registry.File, m.Line,
		"the matrix %s of %s is not in %s, and there is no extract %s; add the file, or name its folder with --matrices",
		m.Matrix, m.Name, p.placesSearched(), p.Registry.ExtractFile(m.Name))
	return diags
}
