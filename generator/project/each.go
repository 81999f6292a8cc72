package project

import (
	"io/fs"
	"slices"
	"strings"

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
		f := finder{p: p, at: at, patterns: entry.Each, seen: map[string]bool{}}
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
	if !p.folderIsGiven() {
		names = p.extractedMatches(entry, glob)
	}
	if len(names) == 0 {
		diags.Errorf(codeMissingPath, p.Registry.File, entry.Line,
			"%s matches no source in %s; mend the glob, or name its folder with --matrices", glob, p.placesSearched())
	}
	return names, diags
}

// extractedMatches returns what a glob matched when the extracts were written.
func (p *Project) extractedMatches(entry *registry.Module, glob string) (names []string) {
	files, _ := fs.Glob(p.FS, p.Registry.ExtractFile("*")) // a folder that is no pattern has none
	for _, file := range files {
		extract, _ := source.ReadExtract(p.FS, file)
		if extract == nil {
			continue
		}
		for name := range strings.SplitSeq(extract.Matrix, ", ") {
			if doublestar.MatchUnvalidated(glob, name) && !entry.Each.Excludes(name) {
				names = append(names, name)
			}
		}
	}
	sortNaturally(names)
	return slices.Compact(names)
}
