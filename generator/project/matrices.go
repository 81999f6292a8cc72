package project

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

// Matrix is the requirements that one module or several name, and read alike.
type Matrix struct {
	// Name is as the registry has it.
	Name string
	// File is where the matrix was found: its one file, or the folder that holds them
	// all. It is empty where extracts stand in, as they do for issues.
	File string
	// Files are all that were read for it, as they are seen from the project.
	Files []string
	// Outside says that some of Files are in Options.MatrixFS.
	Outside bool
	// Reading is how the registry says to read it.
	Reading registry.Reading
	// Rows are all that it declares, untraced, each with the modules that show it.
	Rows []trace.Requirement
	// OldExtracts lists those of version 1 that stand in for it. Their rows have them as File.
	OldExtracts []OldExtract

	modules []*registry.Module
	// folders are the places in which it was found, as they are seen from the project.
	folders []string
	// named are those of Files that the registry names, or that declare a requirement.
	named []string
	// mentions are by file, and others are those of source.File.
	mentions map[string]source.Mentions
	others   map[string]bool
}

// IsOneFile reports whether File is a file, and no folder.
func (m *Matrix) IsOneFile() bool { return len(m.Files) == 1 && m.Files[0] == m.File }

// NameOf returns the path of one of its files from the matrices folder, or from the
// project's root if it was found there. It is empty for a row whose file is not known.
func (m *Matrix) NameOf(file string) string {
	isOldExtract := slices.ContainsFunc(m.OldExtracts, func(old OldExtract) bool { return old.File == file })
	if isOldExtract || m.modules[0].Issues != nil {
		return ""
	}
	for _, folder := range m.folders {
		if name, found := strings.CutPrefix(file, folder+"/"); found {
			return name
		}
	}
	return file
}

// Scope puts the module's name before the IDs of rows, if the module is scoped.
func (m *Matrix) Scope(rows []trace.Requirement) {
	module := m.modules[0]
	if !module.Scoped {
		return
	}
	for i := range rows {
		rows[i].Scope = module.Name
		rows[i].ID = module.ScopedID(rows[i].ID)
	}
}

// matrixJobs returns a job for each distinct matrix, and one that looks for the
// other paths of the registry.
func (p *Project) matrixJobs() []func() trace.Diagnostics {
	p.hasExtracts = sync.OnceValue(func() bool {
		hasExtract := func(m registry.Module) bool { return p.has(p.Registry.ExtractFile(m.Name)) }
		return slices.ContainsFunc(p.Registry.Modules, hasExtract)
	})
	p.listMatrices()
	matrices := p.distinctMatrices()
	found := parallel.Map(matrices, func(m *Matrix) findings { return p.findSources(m.modules[0].Matrix) })
	// A source leaves out a part of it that is a source too, such as a Doorstop child.
	var sources []sourceFile
	for _, f := range found {
		sources = append(sources, f.sources...)
	}
	apart := paths{}.with(sources)
	jobs := []func() trace.Diagnostics{p.checkPaths}
	for i, m := range matrices {
		jobs = append(jobs, func() trace.Diagnostics { return p.readMatrix(m, found[i], apart) })
	}
	return jobs
}

// listMatrices gives each module with a source its matrix, which is still to be read.
func (p *Project) listMatrices() {
	p.matrices = make([]*Matrix, len(p.Registry.Modules))
	byName := map[string]*Matrix{}
	byKey := map[string]*Matrix{}
	for i := range p.Registry.Modules {
		module := &p.Registry.Modules[i]
		if !module.HasSource() {
			continue
		}
		m := &Matrix{Name: module.SourceName(), Reading: p.Registry.ReadingOf(module)}
		// The first module to name a matrix may name its headers for all.
		byName[m.Name] = cmp.Or(byName[m.Name], m)
		m.Reading.ID = cmp.Or(module.Columns.ID, byName[m.Name].Reading.ID)
		m.Reading.Text = cmp.Or(module.Columns.Text, byName[m.Name].Reading.Text)
		key := sharingKey(module, m.Reading)
		if byKey[key] == nil {
			byKey[key] = m
		} else {
			// Any module that shares a matrix may add to its statement.
			shared := &byKey[key].Reading
			shared.Statement = append(shared.Statement, module.Columns.Statement...)
		}
		p.matrices[i] = byKey[key]
		p.matrices[i].modules = append(p.matrices[i].modules, module)
	}
}

// sharingKey is the same for the modules that get the same rows.
func sharingKey(module *registry.Module, reading registry.Reading) string {
	if module.Scoped || module.Issues != nil {
		return module.Name
	}
	reading.Statement = nil
	return fmt.Sprintf("%q %#v", []string(module.Matrix), reading)
}

func (p *Project) readMatrix(m *Matrix, found findings, apart paths) (diags trace.Diagnostics) {
	if m.modules[0].Issues != nil {
		diags = p.readIssues(m)
	} else {
		diags = p.readPatterns(m, found, apart)
	}
	m.Scope(m.Rows)
	if m.modules[0].Matches != nil {
		return p.excusePast(diags, source.CodeEmpty) // a spec starts as an empty file
	}
	return p.excusePast(diags)
}

// readPatterns fills in a matrix from the sources that its module names, or from extracts if none is found.
func (p *Project) readPatterns(m *Matrix, found findings, apart paths) trace.Diagnostics {
	module := m.modules[0]
	diags := found.diags
	if len(found.sources) == 0 {
		return append(diags, p.readExtracts(m)...)
	}
	for _, pattern := range found.missing {
		diags.Errorf(codeMissingPath, p.Registry.File, module.Line,
			"the matrix %s of %s is not in %s; restore it, or mend the name", pattern, module.Name, p.placesSearched())
	}
	return append(diags, p.readSources(m, found.sources, apart.with(found.excluded))...)
}
