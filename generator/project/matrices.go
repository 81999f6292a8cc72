package project

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/provedby/provedby/generator/matrix"
	"github.com/provedby/provedby/generator/registry"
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
	// Rows are all that it declares, untraced, each with the modules that show it.
	Rows []trace.Requirement

	modules []*registry.Module
}

// matrixJobs returns a job for each distinct matrix.
func (p *Project) matrixJobs() []func() trace.Diagnostics {
	p.matrices = make([]*Matrix, len(p.Registry.Modules))
	p.hasExtracts = sync.OnceValue(func() bool {
		return slices.ContainsFunc(p.Registry.Modules, func(m registry.Module) bool { return p.has(p.Registry.ExtractFile(m.Name)) })
	})
	byName := map[string]*Matrix{}
	var jobs []func() trace.Diagnostics
	for i := range p.Registry.Modules {
		m := &p.Registry.Modules[i]
		if m.Matrix == "" {
			continue
		}
		if byName[m.Matrix] == nil {
			shared := &Matrix{Name: m.Matrix}
			byName[m.Matrix] = shared
			jobs = append(jobs, func() trace.Diagnostics { return p.readMatrix(shared) })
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

func (p *Project) readMatrix(m *Matrix) (diags trace.Diagnostics) {
	columns := p.Registry.ColumnsOf(m.modules[0])
	if outside := p.Options.MatrixFS; outside != nil {
		if _, err := fs.Stat(outside, m.Name); !errors.Is(err, fs.ErrNotExist) {
			m.File, m.Outside = path.Join(p.Options.Matrices, m.Name), true
			m.Rows, diags = matrix.Read(outside, m.Name, columns)
			for i := range m.Rows {
				m.Rows[i].File = m.File
			}
			for i := range diags {
				diags[i].File = m.File
			}
			return diags
		}
		return p.readExtracts(m)
	}
	places := p.matrixFolders()
	if p.Options.Matrices == "" && p.Registry.Paths.Matrices == "" {
		places = append(places, ".") // people also give its path from the root
	}
	for _, folder := range places {
		if file := path.Join(folder, m.Name); fs.ValidPath(file) && p.has(file) {
			m.File = file
			m.Rows, diags = matrix.Read(p.FS, file, columns)
			return diags
		}
	}
	return p.readExtracts(m)
}

// readExtracts puts a matrix together from the extracts of its modules.
func (p *Project) readExtracts(m *Matrix) (diags trace.Diagnostics) {
	seen := map[string]int{}
	for _, module := range m.modules {
		file := p.Registry.ExtractFile(module.Name)
		if !p.has(file) {
			diags = append(diags, p.missingMatrix(module)...)
			continue
		}
		extract, found := matrix.ReadExtract(p.FS, file)
		if diags = append(diags, found...); extract == nil {
			continue
		}
		for _, r := range extract.Requirements(file) {
			if i, ok := seen[r.ID]; !ok {
				seen[r.ID], m.Rows = len(m.Rows), append(m.Rows, r)
			} else if first := m.Rows[i]; !trace.SameText(first.Text, r.Text) {
				diags.Errorf("extract", file, 0, "%s has another text in %s; write both again with `provedby requirements`", r.ID, first.File)
			}
		}
	}
	return diags
}

func (p *Project) missingMatrix(m *registry.Module) (diags trace.Diagnostics) {
	report := diags.Errorf
	if m.Planned() && !p.has(p.Registry.EvidenceFile(m.Name)) && p.hasExtracts() {
		return nil // a queued module has no extract, and nothing of it counts
	}
	if p.Registry.IsJSON() || !p.has(p.Registry.File) { // as under LoadBy
		report = diags.Warnf
	}
	report("no-matrix", p.Registry.File, m.Line, "the matrix %s of %s is not in %s, and there is no extract %s; add the file, or name its folder with --matrices",
		m.Matrix, m.Name, strings.Join(p.matrixFolders(), ", "), p.Registry.ExtractFile(m.Name))
	return diags
}

// declare gathers the requirements of all matrices, and gives each its modules.
func (p *Project) declare() (diags trace.Diagnostics) {
	var distinct []*Matrix
	total := 0
	for i, m := range p.matrices {
		if m != nil && len(m.Rows) == 0 {
			p.matrices[i] = nil
		} else if m != nil && m.modules[0] == &p.Registry.Modules[i] {
			distinct, total = append(distinct, m), total+len(m.Rows)
		}
	}
	p.requirements = make([]trace.Requirement, 0, total)
	ids, places := make([]string, 0, total), make(map[string]int, total)
	for _, m := range distinct {
		start, prefixes := len(p.requirements), indexPrefixes(m.modules, idPrefixes)
		all := make([]string, len(m.modules))
		for i, module := range m.modules {
			all[i] = module.Name
		}
		for _, r := range m.Rows {
			// A row that no module claims shows in all that share the matrix.
			if r.Modules = prefixes.claiming(r.ID); r.Modules == nil {
				r.Modules = all
			}
			if i, taken := places[r.ID]; taken {
				diags.Errorf("duplicate-id", r.File, r.Line, "%s is already declared %s; give one of the two a new ID", r.ID, whereFrom(&p.requirements[i], r.File))
				continue
			}
			places[r.ID], ids, p.requirements = len(ids), append(ids, r.ID), append(p.requirements, r)
		}
		m.Rows = slices.Clip(p.requirements[start:])
	}
	p.declared = trace.Declare(ids).WithProperties(p.Registry.IDProperties)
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
