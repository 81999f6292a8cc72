package project

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/provedby/provedby/generator/trace"
)

// codeMissingPath is the code of the error for a path that the registry names in vain.
const codeMissingPath = "missing-path"

// checkPaths reports each place under `paths` that does not exist: a slip there
// would read as "no reviews". It leaves out the matrices, which are looked for one
// by one, and what provedby writes: extracts, coverage, evidence and accepted.
func (p *Project) checkPaths() (diags trace.Diagnostics) {
	paths := p.Registry.Paths
	for key, place := range map[string]string{
		"waivers": paths.Waivers, "reviews": paths.Reviews, "textBlocks": paths.TextBlocks,
		"guides": paths.Guides, "api": paths.API, "assets": paths.Assets,
		"demos": paths.Demos, "demoData": paths.DemoData, "site": paths.Site, "protocols": paths.Protocols,
	} {
		line := p.Registry.Line("paths." + key)
		if line > 0 && !p.hasPlace(place) {
			diags.Errorf(codeMissingPath, p.Registry.File, line,
				"paths.%s names %s, and there is no such file or folder; mend the path, or remove the key", key, place)
		}
	}
	return p.excusePast(diags)
}

// hasPlace reports whether a file or folder exists, or any file of a glob, or the
// folder of a path that has <module> in it.
func (p *Project) hasPlace(place string) bool {
	if before, _, found := strings.Cut(place, "<module>"); found {
		return p.has(path.Dir(before))
	}
	if !strings.Contains(place, "*") {
		return p.has(place)
	}
	files, err := doublestar.Glob(p.FS, place, doublestar.WithFilesOnly())
	return err != nil || len(files) > 0 // its reader reports a broken glob
}
