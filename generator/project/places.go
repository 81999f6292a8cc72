package project

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// place is a folder in which the names under `matrix:` are looked for.
type place struct {
	fsys fs.FS
	// folder is its path in fsys.
	folder string
	// outside is how the project names fsys, where that is not its own files.
	outside string
}

// nameOf returns a path in fsys as the registry would name it.
func (at place) nameOf(file string) string {
	if file == at.folder {
		return "."
	}
	return strings.TrimPrefix(file, at.folder+"/")
}

// shown returns a path in fsys as it is seen from the project.
func (at place) shown(file string) string { return path.Join(at.outside, file) }

// MatrixFolders lists where a matrix is looked for before the project's root.
func (p *Project) MatrixFolders() []string {
	if p.Options.Matrices != "" {
		return []string{p.Options.Matrices}
	}
	return p.Registry.MatrixFolders()
}

// placesSearched names the folders of the matrices in a message.
func (p *Project) placesSearched() string {
	folders := strings.Join(p.MatrixFolders(), ", ")
	if p.namesMatrixFolder() {
		return folders
	}
	return folders + " or the project's root"
}

func (p *Project) namesMatrixFolder() bool {
	return p.Options.Matrices != "" || p.Registry.Paths.Matrices != ""
}

// placesOf lists where a pattern is looked for. The first place that has it is the one.
func (p *Project) placesOf(pattern string) (places []place) {
	root := place{fsys: p.FS, folder: "."}
	if !p.namesMatrixFolder() && strings.HasPrefix(pattern, "**") {
		return []place{root} // it holds the other folders
	}
	if p.Options.MatrixFS != nil {
		places = append(places, place{fsys: p.Options.MatrixFS, folder: ".", outside: p.Options.Matrices})
	}
	for _, folder := range p.MatrixFolders() {
		if p.Options.MatrixFS == nil && fs.ValidPath(folder) {
			places = append(places, place{fsys: p.FS, folder: folder})
		}
	}
	if p.mayBeFromRoot(pattern) {
		places = append(places, root)
	}
	return places
}

// mayBeFromRoot reports whether a pattern is also looked for from the project's root.
// A bare name or glob is not where the matrices are elsewhere: it could find a README.
func (p *Project) mayBeFromRoot(pattern string) bool {
	switch {
	case !p.namesMatrixFolder():
		return true
	case strings.HasPrefix(pattern, "*") || pattern == ".":
		return false
	case strings.Contains(pattern, "/"):
		return true
	default:
		entries, _ := fs.ReadDir(p.FS, p.MatrixFolders()[0]) // one outside the project has none
		return len(entries) > 0
	}
}

// exists is true for a file that cannot be examined, so that reading it says why.
func exists(fsys fs.FS, name string) bool {
	_, err := fs.Stat(fsys, name)
	return !errors.Is(err, fs.ErrNotExist)
}

// visibleFS lists only what a glob or a folder may take for a source. The rest can still be named.
type visibleFS struct {
	fs.FS
	// spelt are the names that a glob spells out, and that are listed in any case.
	spelt []string
}

func (at place) visible(spelt ...string) visibleFS { return visibleFS{at.fsys, spelt} }

// Stat implements fs.StatFS.
func (v visibleFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(v.FS, name) }

// ReadDir leaves out hidden files, Office's lock files, installed packages and built sites.
func (v visibleFS) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(v.FS, dir)
	if isBuiltSite(entries) {
		return nil, err
	}
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		isClutter := isHidden(e.Name()) || strings.HasPrefix(e.Name(), "~$") || e.Name() == "node_modules"
		return isClutter && !slices.Contains(v.spelt, e.Name())
	}), err
}

func isBuiltSite(entries []fs.DirEntry) bool {
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == OutputMarker })
}
