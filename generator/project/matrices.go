package project

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"sync"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/trace"
)

// Matrix is a matrix that one module or several name.
type Matrix struct {
	// Name is as the registry has it.
	Name string
	// File is where the matrix was found. It is empty where extracts stand in.
	File string
	// Outside says that File is in Options.MatrixFS, under Name.
	Outside bool
	// Reading is how the registry says to read it.
	Reading registry.Reading
	// Rows are all that it declares, untraced, each with the modules that show it.
	Rows []trace.Requirement

	modules  []*registry.Module
	mentions source.Mentions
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
	jobs := []func() trace.Diagnostics{p.checkPaths}
	for i := range p.Registry.Modules {
		m := &p.Registry.Modules[i]
		if m.Matrix == "" {
			continue
		}
		if byName[m.Matrix] == nil {
			shared := &Matrix{Name: m.Matrix, Reading: p.Registry.ReadingOf(m)}
			byName[m.Matrix] = shared
			jobs = append(jobs, func() trace.Diagnostics { return p.readMatrix(shared) })
		} else {
			// Any module that shares a matrix may add to its statement.
			columns := &byName[m.Matrix].Reading
			columns.Statement = append(columns.Statement, m.Columns.Statement...)
		}
		p.matrices[i] = byName[m.Matrix]
		p.matrices[i].modules = append(p.matrices[i].modules, m)
	}
	return jobs
}

func (p *Project) matrixFolders() []string {
	if p.Options.Matrices != "" {
		return []string{p.Options.Matrices}
	}
	return p.Registry.MatrixFolders()
}

func (p *Project) readMatrix(m *Matrix) trace.Diagnostics {
	fsys, places := p.matrixPlaces(m)
	found := slices.IndexFunc(places, func(file string) bool { return exists(fsys, file) })
	if found < 0 {
		return p.excusePast(p.readExtracts(m))
	}
	file, diags := source.ReadFile(fsys, places[found], m.Reading)
	m.File = places[found]
	m.Rows = file.Requirements
	m.mentions = file.Mentions
	if p.Options.MatrixFS != nil {
		m.Outside = true
		m.File = path.Join(p.Options.Matrices, m.Name)
		for i := range m.Rows {
			m.Rows[i].File = m.File
		}
		for i := range diags {
			diags[i].File = m.File
		}
	}
	return p.excusePast(diags)
}

// matrixPlaces lists the files that a matrix may be, in order.
func (p *Project) matrixPlaces(m *Matrix) (fsys fs.FS, files []string) {
	if p.Options.MatrixFS != nil {
		return p.Options.MatrixFS, []string{m.Name}
	}
	folders := p.matrixFolders()
	if p.Options.Matrices == "" && p.Registry.Paths.Matrices == "" {
		folders = append(folders, ".") // people also give its path from the root
	}
	for _, folder := range folders {
		if file := path.Join(folder, m.Name); fs.ValidPath(file) {
			files = append(files, file)
		}
	}
	return p.FS, files
}

// exists is true for a file that cannot be examined, so that reading it says why.
func exists(fsys fs.FS, name string) bool {
	_, err := fs.Stat(fsys, name)
	return !errors.Is(err, fs.ErrNotExist)
}

// declare gathers the requirements of all matrices, and gives each its modules.
func (p *Project) declare() (diags trace.Diagnostics) {
	var distinct []*Matrix
	total := 0
	for i, m := range p.matrices {
		if m != nil && len(m.Rows) == 0 {
			p.matrices[i] = nil
		} else if m != nil && m.modules[0] == &p.Registry.Modules[i] {
			distinct = append(distinct, m)
			total += len(m.Rows)
		}
	}
	p.requirements = make([]trace.Requirement, 0, total)
	places := make(map[string]int, total)
	for _, m := range distinct {
		start := len(p.requirements)
		prefixes := indexPrefixes(m.modules, idPrefixes)
		all := make([]string, len(m.modules))
		for i, module := range m.modules {
			all[i] = module.Name
		}
		for _, r := range m.Rows {
			// A row that no module claims shows in all that share the matrix.
			r.Modules = prefixes.claiming(r.ID)
			if r.Modules == nil {
				r.Modules = all
			}
			if i, taken := places[r.ID]; taken {
				diags.Errorf("duplicate-id", r.File, r.Line,
					"%s is already declared %s; give one of the two a new ID",
					r.ID, whereFrom(&p.requirements[i], r.File))
				continue
			}
			places[r.ID] = len(p.requirements)
			p.requirements = append(p.requirements, r)
		}
		m.Rows = slices.Clip(p.requirements[start:])
	}
	p.declared = trace.DeclareAll(p.requirements).WithProperties(p.Registry.IDProperties)
	if p.readDiags.Err() != nil {
		return diags // a matrix that cannot be read may declare what the others mention
	}
	for _, m := range distinct {
		diags = append(diags, m.mentions.Unread(m.File, p.declared)...)
		m.mentions = nil
	}
	return diags
}

func whereFrom(first *trace.Requirement, file string) string {
	switch {
	case first.Line == 0:
		return "in " + first.File
	case first.File == file:
		return fmt.Sprintf("on line %d", first.Line)
	default:
		return fmt.Sprintf("at %s:%d", first.File, first.Line)
	}
}
