package project

import (
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/trace"
)

// expandModules puts modules in the place of the registry's entries with `each`.
func (p *Project) expandModules() (diags trace.Diagnostics) {
	p.ownFiles = p.listOwnFiles()
	expanded, faults := p.Registry.Expand(func(entry *registry.Module) (matches []registry.Match) {
		for _, glob := range entry.Each.Included() {
			paths, found := p.matchesOf(entry, glob)
			diags = append(diags, found...)
			for _, name := range paths {
				matches = append(matches, registry.Match{Glob: glob, Path: name})
			}
		}
		return matches
	})
	p.Registry = expanded
	p.ownFiles = p.listOwnFiles() // with those of the new modules
	return p.excusePast(append(diags, faults...))
}

// matchesOf returns the sources and folders that a glob under `each` matches, by
// the names that `matrix:` would give them.
func (p *Project) matchesOf(entry *registry.Module, glob string) (names []string, diags trace.Diagnostics) {
	for _, at := range p.placesOf(glob) {
		f := p.newFinder(at, entry.Each)
		for _, file := range f.glob(glob) {
			before := len(f.found)
			f.addMatch(glob, file)
			if len(f.found) > before {
				names = append(names, at.nameOf(file))
			}
		}
		diags = append(diags, f.diags...)
		if len(names) > 0 {
			return names, diags
		}
	}
	if !p.Options.matricesGiven {
		extracts, faults := p.extractsOfEach()
		diags = append(diags, faults...)
		names = matchesIn(extracts, entry, glob)
	}
	if len(names) == 0 {
		diags.Errorf(codeMissingPath, p.Registry.File, entry.Line,
			"%s matches no source in %s; mend the glob, or name its folder with --matrices", glob, p.placesSearched())
	}
	return names, diags
}

// extractsOfEach returns what `each` had matched when the extracts were written, by their files.
func (p *Project) extractsOfEach() (matches map[string][]string, diags trace.Diagnostics) {
	matches = map[string][]string{}
	files, _ := fs.Glob(p.FS, p.Registry.ExtractFile("*")) // a folder that is no pattern has none
	for _, file := range files {
		extract, faults := source.ReadExtract(p.FS, file)
		if extract == nil && source.IsExtract(p.FS, file) {
			diags = append(diags, faults...)
		} else if extract != nil && len(extract.Matches) > 0 {
			matches[file] = extract.Matches
		}
	}
	return matches, diags
}

// matchesIn returns those of the extracts' matches that are a glob's.
func matchesIn(extracts map[string][]string, entry *registry.Module, glob string) (names []string) {
	for _, matches := range extracts {
		for _, name := range matches {
			if doublestar.MatchUnvalidated(glob, name) && !entry.Each.Excludes(name) {
				names = append(names, name)
			}
		}
	}
	sortNaturally(names, path.Clean)
	return slices.Compact(names)
}

// StrayExtracts lists the extracts of what `each` matches no more. Were they left,
// their modules would come back wherever the matrices are out of reach.
func (p *Project) StrayExtracts() []string {
	if !slices.ContainsFunc(p.Modules, func(m *Module) bool { return m.Matches != nil }) {
		return nil
	}
	extracts, _ := p.extractsOfEach() // one that cannot be read is not known to be stray
	for _, m := range p.Modules {
		delete(extracts, p.Registry.ExtractFile(m.Name))
	}
	return slices.Sorted(maps.Keys(extracts))
}
