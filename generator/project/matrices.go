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
)

// Matrix is the requirements that one module or several name, and read alike.
type Matrix struct {
	// Name is as the registry has it.
	Name string
	// File is where the matrix was found: its one file, or the folder that holds them
	// all. It is empty where extracts stand in.
	File string
	// Files are all that were read for it, as they are seen from the project.
	Files []string
	// Outside says that some of Files are in Options.MatrixFS.
	Outside bool
	// Reading is how the registry says to read it.
	Reading registry.Reading
	// Rows are all that it declares, untraced, each with the modules that show it.
	Rows []trace.Requirement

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
// project's root if it was found there.
func (m *Matrix) NameOf(file string) string {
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
		rows[i].ID = module.Name + "/" + rows[i].ID
	}
}

// matrixJobs returns a job for each distinct matrix, and one that looks for the
// other paths of the registry.
func (p *Project) matrixJobs() []func() trace.Diagnostics {
	p.matrices = make([]*Matrix, len(p.Registry.Modules))
	p.hasExtracts = sync.OnceValue(func() bool {
		hasExtract := func(m registry.Module) bool { return p.has(p.Registry.ExtractFile(m.Name)) }
		return slices.ContainsFunc(p.Registry.Modules, hasExtract)
	})
	byName := map[string]*Matrix{}
	byKey := map[string]*Matrix{}
	jobs := []func() trace.Diagnostics{p.checkPaths}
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
			jobs = append(jobs, func() trace.Diagnostics { return p.readMatrix(m) })
		} else {
			// Any module that shares a matrix may add to its statement.
			shared := &byKey[key].Reading
			shared.Statement = append(shared.Statement, module.Columns.Statement...)
		}
		p.matrices[i] = byKey[key]
		p.matrices[i].modules = append(p.matrices[i].modules, module)
	}
	return jobs
}

// sharingKey is the same for the modules that get the same rows.
func sharingKey(module *registry.Module, reading registry.Reading) string {
	if module.Scoped || module.Issues != nil {
		return module.Name
	}
	reading.Statement = nil
	return fmt.Sprintf("%q %#v", []string(module.Matrix), reading)
}

func (p *Project) readMatrix(m *Matrix) trace.Diagnostics {
	module := m.modules[0]
	sources, missing, diags := p.findSources(module.Matrix)
	if len(sources) == 0 {
		diags = append(diags, p.readExtracts(m)...)
	} else {
		for _, pattern := range missing {
			diags.Errorf(codeMissingPath, p.Registry.File, module.Line,
				"the matrix %s of %s is not in %s; restore it, or mend the name", pattern, module.Name, p.placesSearched())
		}
		diags = append(diags, p.readSources(m, sources)...)
	}
	m.Scope(m.Rows)
	if module.Scoped {
		p.excusePast(diags, source.CodeEmpty) // a spec starts as an empty file
	}
	return p.excusePast(diags)
}
