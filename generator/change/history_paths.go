package change

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/registry"
)

// sourcePathspecs names the registry, the matrices and the extracts for git, with the files
// that have left a glob or a folder. matricesBeside says that matrices outside the project
// are in its repository.
func sourcePathspecs(p *project.Project, matricesBeside bool) []string {
	const literal = ":(literal)"
	specs := []string{literal + p.Registry.File}
	folders := slices.DeleteFunc(append(p.MatrixFolders(), "."), func(folder string) bool {
		return !filepath.IsLocal(folder) && !matricesBeside
	})
	for _, entry := range p.Registry.AsListed().Modules {
		if len(entry.Each) > 0 {
			specs = append(specs, globSpecs(folders, entry.Each)...)
			specs = append(specs, ":(glob)"+p.Registry.ExtractFile("*"))
			continue
		}
		m := p.Module(entry.Name).Matrix
		extract := p.Registry.ExtractFile(entry.Name)
		switch {
		case m == nil:
		case m.File == "" || (m.Outside && !matricesBeside):
			if fs.ValidPath(extract) {
				specs = append(specs, literal+extract)
			}
		case m.IsOneFile() && m.NameOf(m.File) == m.Name:
			specs = append(specs, literal+m.File)
		default:
			specs = append(specs, globSpecs(folders, entry.Matrix)...)
		}
	}
	return slices.Compact(specs)
}

// globSpecs matches all that patterns may name in some folders, and at times more.
func globSpecs(folders []string, patterns registry.Patterns) (specs []string) {
	for _, pattern := range patterns.Included() {
		if before, _, found := strings.Cut(pattern, "{"); found {
			pattern = path.Dir(before) // git knows no braces
		}
		for _, folder := range folders {
			glob := path.Join(registry.EscapeGlob(folder), pattern)
			specs = append(specs, ":(glob)"+glob, ":(glob)"+path.Join(glob, "**"))
		}
	}
	return specs
}
