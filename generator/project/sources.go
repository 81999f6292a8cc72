package project

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

// sourceRead is what a source holds, with its paths as they are seen from the project.
type sourceRead struct {
	sourceFile
	source.File
	diags trace.Diagnostics
}

// paths lists sources by the file system that they are in, as place.outside names it.
type paths map[string][]string

// with returns the paths with those of more sources.
func (all paths) with(sources []sourceFile) paths {
	more := paths{}
	for outside, files := range all {
		more[outside] = slices.Clip(files)
	}
	for _, s := range sources {
		more[s.at.outside] = append(more[s.at.outside], s.path)
	}
	return more
}

// read reads a source. It leaves out the parts of it that are apart.
func (s sourceFile) read(reading registry.Reading, apart paths) sourceRead {
	reading.Apart = apart[s.at.outside]
	file, diags := source.ReadFile(s.at.fsys, s.path, reading)
	if len(file.Requirements) == 0 && len(file.Mentions) == 0 && len(reading.Where) == 0 {
		file.Mentions = source.MentionsInData(s.at.fsys, s.path)
	}
	if len(file.Files) == 0 {
		file.Files = []string{s.path}
	}
	if s.at.outside != "" {
		for i := range file.Requirements {
			file.Requirements[i].File = s.at.shown(file.Requirements[i].File)
		}
		for i := range file.Files {
			file.Files[i] = s.at.shown(file.Files[i])
		}
		for i := range diags {
			diags[i].File = s.at.shown(diags[i].File)
		}
	}
	return sourceRead{s, file, diags}
}

// readSources fills in a matrix from its sources.
func (p *Project) readSources(m *Matrix, sources []sourceFile, apart paths) trace.Diagnostics {
	reads := parallel.Map(sources, func(s sourceFile) sourceRead { return s.read(m.Reading, apart) })
	m.mentions = map[string]source.Mentions{}
	m.others = map[string]bool{}
	m.File = reads[0].shown()
	rows := make([][]trace.Requirement, len(reads))
	for i, read := range reads {
		rows[i] = read.Requirements
		m.File = commonFolder(m.File, read.shown())
		m.Files = append(m.Files, read.Files...)
		m.Outside = m.Outside || read.at.outside != ""
		m.folders = append(m.folders, read.at.shown(read.at.folder))
		m.mentions[read.shown()] = read.Mentions
		maps.Copy(m.others, read.Others)
		if read.isNamed || len(read.Requirements) > 0 {
			m.named = append(m.named, read.Files...)
		}
	}
	m.folders = slices.Compact(m.folders)
	m.Rows = rows[0]
	if len(rows) > 1 {
		m.Rows = slices.Concat(rows...)
	}
	return p.faultsOf(m, reads)
}

func (s sourceFile) shown() string { return s.at.shown(s.path) }

// commonFolder returns the deepest path that is or holds both a and b.
func commonFolder(a, b string) string {
	for a != path.Dir(a) && a != b && !strings.HasPrefix(b, a+"/") {
		a = path.Dir(a)
	}
	return a
}

// faultsOf returns the diagnostics of a matrix's sources. A file that a glob or a
// folder gave need declare nothing, and a column need be in only one file.
func (p *Project) faultsOf(m *Matrix, reads []sourceRead) (diags trace.Diagnostics) {
	var empties trace.Diagnostics
	for _, read := range reads {
		for _, d := range read.diags {
			switch {
			case d.Code == source.CodeNoColumn && hasColumn(reads, d):
			case read.isNamed || d.Severity != trace.Error:
				diags = append(diags, d)
			case d.Code == source.CodeEmpty:
				empties = append(empties, d)
			default:
				if d.File == read.shown() && len(read.Requirements) == 0 {
					d.Message += ", or " + exclusionOf(read.at.nameOf(read.path))
				}
				diags = append(diags, d)
			}
		}
	}
	if len(m.Rows) > 0 || diags.Err() != nil {
		return diags
	}
	const mostShown = 5
	module := m.modules[0]
	diags.Errorf(source.CodeEmpty, p.Registry.File, module.Line,
		"the matrix %s of %s declares no requirement; name the files that do", m.Name, module.Name)
	return append(diags, empties[:min(len(empties), mostShown)]...)
}

// hasColumn reports whether some source with requirements has the column that another is said to lack.
func hasColumn(reads []sourceRead, lack trace.Diagnostic) bool {
	column, _, _ := strings.Cut(lack.Message, ";") // less the remedy, which may differ
	lacksIt := func(d trace.Diagnostic) bool { return d.Code == lack.Code && strings.HasPrefix(d.Message, column) }
	return slices.ContainsFunc(reads, func(read sourceRead) bool {
		return len(read.Requirements) > 0 && !slices.ContainsFunc(read.diags, lacksIt)
	})
}
