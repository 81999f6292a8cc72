package project

import "slices"

// SourceFiles lists the files that the requirements were read from, less any extract.
func (p *Project) SourceFiles() (files []string) {
	for _, m := range p.distinctMatrices() {
		files = append(files, m.Files...)
	}
	return files
}

// IdleSources returns the files that a glob or a folder gave, and in which no module found a requirement.
func (p *Project) IdleSources() map[string]bool {
	idle := map[string]bool{}
	for _, file := range p.SourceFiles() {
		idle[file] = true
	}
	for _, m := range p.distinctMatrices() {
		for _, file := range m.named {
			delete(idle, file)
		}
	}
	return idle
}

// Inputs lists the files that the verdicts come from, or would if they existed.
// Nothing that provedby exports may replace one.
func (p *Project) Inputs() []string {
	files := slices.Concat(p.registeredFiles(), p.SourceFiles(), p.ResultsFiles(), p.textBlocks, p.Protocols())
	for _, r := range p.Options.Reports {
		files = append(files, r.Name)
	}
	return files
}

// registeredFiles lists the registry, and the inputs that it gives one place each.
func (p *Project) registeredFiles() []string {
	reg := p.Registry
	files := []string{reg.File, reg.Paths.Waivers, reg.Paths.Reviews, reg.Paths.Accepted}
	for _, set := range p.Sets {
		files = append(files, set.File)
	}
	for _, m := range p.Modules {
		files = append(files, reg.ExtractFile(m.Name), reg.CoverageFile(m.Name), reg.APIFile(m.Module))
	}
	return files
}
