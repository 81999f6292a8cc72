package project

import (
	"maps"
	"slices"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
)

// WithModule returns the same project with more requirements, which no file
// declares, in a module of their own. Their IDs must be new. They are traced as
// any other, with coverage rows, waivers and accepted texts.
func (p *Project) WithModule(name string, requirements []trace.Requirement) *Project {
	next := *p
	next.inputs = new(*p.inputs)
	if _, exists := p.moduleIndex[name]; !exists {
		next.Registry = new(*p.Registry)
		next.Registry.Modules = append(slices.Clip(p.Registry.Modules), registry.Module{Name: name})
		next.matrices = append(slices.Clip(p.matrices), nil)
		next.coverage = append(slices.Clip(p.coverage), nil)
		next.moduleIndex = map[string]int{}
		for i, m := range next.Registry.Modules {
			next.moduleIndex[m.Name] = i
		}
	}
	next.requirements = slices.Concat(p.requirements, requirements)
	for i := len(p.requirements); i < len(next.requirements); i++ {
		next.requirements[i].Modules = []string{name}
	}
	next.declared = trace.DeclareAll(next.requirements).WithProperties(p.Registry.IDProperties)
	return next.WithTests(p.Tests)
}

// DeletedAmong returns those of some test files that are gone, though git has or had them.
// It is for results that are kept elsewhere than in the evidence.
func (p *Project) DeletedAmong(files []string) map[string]bool {
	unasked := map[string]home{}
	for _, file := range files {
		if _, stored := p.homes[file]; !stored && file != "" {
			unasked[file] = homeUnknown
		}
	}
	deleted := p.searchFor(p.missingOf(unasked)).deleted
	maps.Copy(deleted, p.deleted)
	return deleted
}

// ResultsFiles lists the files on which the stored chains rest.
func (p *Project) ResultsFiles() (files []string) {
	for results := range p.intact {
		files = append(files, results.File)
	}
	return files
}
