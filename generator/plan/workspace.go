package plan

import (
	"io/fs"
	"path"
	"slices"
)

var manifests = []string{"package.json", "go.mod", "pyproject.toml", "Cargo.toml", "DESCRIPTION", "pom.xml"}

// Workspaces finds the workspace of a file: the nearest folder above it that
// holds a package.json, go.mod or the like, else ".". It remembers each folder,
// and is not safe for concurrent use.
type Workspaces struct {
	fsys    fs.FS
	folders map[string]string
}

// NewWorkspaces looks for workspaces in a project's files.
func NewWorkspaces(fsys fs.FS) *Workspaces {
	return &Workspaces{fsys, map[string]string{".": ".", "": "."}}
}

// Of returns the workspace of a file or a folder.
func (w *Workspaces) Of(name string) string {
	workspace, ok := w.folders[name]
	switch {
	case ok:
		return workspace
	case !fs.ValidPath(name):
		return "."
	case languageOf(name) == other && slices.ContainsFunc(manifests, func(manifest string) bool { return exists(w.fsys, path.Join(name, manifest)) }):
		workspace = name
	default:
		workspace = w.Of(path.Dir(name))
	}
	w.folders[name] = workspace
	return workspace
}

func exists(fsys fs.FS, name string) bool {
	_, err := fs.Stat(fsys, name)
	return err == nil
}
