package layout

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/provedby/provedby/generator/read/registry"
)

// patternsOf returns what names the documents of a folder under `matrix:`. That is a
// glob wherever one fits, so that a file which is added later is read too.
func (f *finder) patternsOf(folder string, documents []*document) registry.Patterns {
	const mostListed = 3
	isTheirFolder := hintOf(folder) != noHint || len(documents) > mostListed
	hasOwnExtension := !slices.ContainsFunc(documents, func(d *document) bool {
		return !d.isOfTool() || path.Ext(d.path) == ".json"
	})
	if folder != "." && (isTheirFolder || hasOwnExtension) {
		globs := globsOf(folder, documents)
		return slices.Concat(globs, f.exclusions(globs, documents, false))
	}
	var files registry.Patterns
	for _, d := range documents {
		files = append(files, d.path)
	}
	return files
}

// globsOf returns a glob for each extension that the documents of a folder have.
func globsOf(folder string, documents []*document) (globs []string) {
	for _, d := range documents {
		globs = append(globs, path.Join(GlobOf(folder), "*"+path.Ext(d.path)))
	}
	return distinct(globs)
}

// exclusions returns the patterns that keep globs to the documents. A file that declares
// nothing may stay, except under `each`, where it would be a module with no rows.
func (f *finder) exclusions(globs []string, documents []*document, isEach bool) (patterns []string) {
	isTaken := map[string]bool{}
	for _, d := range documents {
		isTaken[d.path] = true
	}
	for _, glob := range globs {
		files, _ := doublestar.Glob(f.FS, glob, doublestar.WithFilesOnly()) // the glob is ours
		for _, file := range files {
			if isTaken[file] || isHidden(file) {
				continue
			}
			other := &document{path: file}
			other.read(f.FS, registry.Reading{})
			switch {
			case other.fault != nil:
				f.leaveOut(file, other.fault.Message)
			case len(other.Requirements) > 0:
				f.leaveOut(file, "it seems to be a template, or to cite what another file declares")
			case isEach:
				f.leaveOut(file, "it declares no requirement yet")
			default:
				continue
			}
			patterns = append(patterns, "!"+GlobOf(file))
		}
	}
	return patterns
}

// GlobOf returns a glob that matches a path. A "?" stands for each of the path's own
// wildcards, since the registry takes a backslash for a slash.
func GlobOf(name string) string {
	return strings.Map(func(c rune) rune {
		if strings.ContainsRune(`*[]{}\`, c) {
			return '?'
		}
		return c
	}, name)
}
