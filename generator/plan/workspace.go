package plan

import (
	"io/fs"
	"path"
	"slices"

	"github.com/provedby/provedby/generator/plan/tree"
)

// manifests are the files that make their folder a workspace.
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
	workspace, known := w.folders[name]
	if known {
		return workspace
	}
	if !fs.ValidPath(name) {
		return "."
	}
	holds := func(manifest string) bool {
		_, err := fs.Stat(w.fsys, path.Join(name, manifest))
		return err == nil
	}
	workspace = name
	isSourceFile := tree.LanguageOf(name) != tree.Other
	if isSourceFile || !slices.ContainsFunc(manifests, holds) {
		workspace = w.Of(path.Dir(name))
	}
	w.folders[name] = workspace
	return workspace
}
