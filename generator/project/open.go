package project

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/provedby/provedby/generator/read/registry"
)

// Open reads the project in a folder on disk, as Load does. The paths in opts
// are relative to that folder.
func Open(dir string, opts Options) (*Project, error) {
	p, err := begin(dir, opts)
	if err != nil {
		return nil, err
	}
	return p.load()
}

// OpenRegistry returns the registry that Open would use, or nil if it cannot be read.
// It has the modules of `each` that can be found.
func OpenRegistry(dir string, opts Options) *registry.Registry {
	p, err := begin(dir, opts)
	if err != nil {
		return nil
	}
	_ = p.expandModules() // Open tells of what it cannot find
	return p.Registry
}

// begin returns a project on disk of which only the registry is read.
func begin(dir string, opts Options) (*Project, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	// The root stays open for as long as anything refers to the project.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("open the project: %w; name its folder with -C DIR", err)
	}
	opts.root = dir
	if opts.Config != "" {
		config, inside := relative(dir, opts.Config)
		if !inside {
			return nil, fmt.Errorf(
				"the registry %s is outside the project; name the folder that holds it with -C DIR", opts.Config)
		}
		opts.Config = config
	}
	files := guard(root)
	reg, diags := registry.Read(files, opts.Config)
	if reg == nil {
		return nil, diags.Err()
	}
	if err := findMatrices(dir, reg, &opts); err != nil {
		return nil, err
	}
	return newProject(files, reg, diags, opts), nil
}

// relative returns a path as seen from dir, and whether it is inside dir.
func relative(dir, name string) (string, bool) {
	if filepath.IsAbs(name) {
		rel, err := filepath.Rel(dir, name)
		if err != nil {
			return filepath.ToSlash(name), false
		}
		name = rel
	}
	return filepath.ToSlash(filepath.Clean(name)), filepath.IsLocal(name)
}

// findMatrices sets MatrixFS where the matrices are in another checkout. A
// folder that the user names must exist. One that the registry names may be out
// of reach, and then the extracts stand in.
func findMatrices(dir string, reg *registry.Registry, opts *Options) error {
	opts.matricesGiven = opts.Matrices != ""
	folder := filepath.FromSlash(cmp.Or(opts.Matrices, reg.Paths.Matrices))
	if folder == "" {
		return nil
	}
	name, inside := relative(dir, folder)
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(dir, folder)
	}
	outside, err := os.OpenRoot(folder)
	if err != nil {
		if opts.matricesGiven {
			return fmt.Errorf("the matrices folder %s cannot be opened (%w); "+
				"mend --matrices or REQUIREMENTS_SRC, or unset it to use the extracts", opts.Matrices, err)
		}
		return nil
	}
	opts.Matrices = name
	if inside {
		return outside.Close()
	}
	opts.MatrixFS = guard(outside)
	return nil
}

// RefOptions are the options that read this project at a git ref: its stored
// results, and its own extracts where the matrices live in another checkout.
func (p *Project) RefOptions() Options {
	return Options{Config: p.Options.Config, Matrices: p.Options.Matrices}
}
