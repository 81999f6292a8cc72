package project

import (
	"os"

	"github.com/provedby/provedby/generator/read/registry"
)

// OpenBy is Open with a registry that is not written yet. dir is absolute.
func OpenBy(dir string, reg *registry.Registry, opts Options) (*Project, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	opts.root = dir
	return newProject(guard(root), reg, nil, opts).load()
}
