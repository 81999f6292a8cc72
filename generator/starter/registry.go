package starter

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/starter/layout"
)

// startRegistry writes the registry and its schema, and a matrix unless the project has requirements.
func (r *Result) startRegistry(dir string, f *facts, tree *layout.Tree, opts Options) error {
	r.Registry = registry.Names[0]
	templateOf := map[string]string{r.Registry: "provedby.yaml"}
	files := map[string][]byte{}
	found, err := r.findRequirements(dir, tree, opts.Matrix, files)
	if err != nil {
		return err
	}
	r.LeftOut = found.LeftOut
	f.Comments = tree.Comments(found)
	f.ReadsComments = len(found.Modules) > 0
	for _, m := range found.Modules {
		f.Modules = append(f.Modules, *m)
		r.Sources = slices.Concat(r.Sources, m.Matrix.Included(), m.Each.Included())
	}
	if r.Matrix != "" && opts.Reports == nil {
		f.MatrixFolder = path.Dir(r.Matrix)
		f.Modules[0].Matrix = registry.Patterns{path.Base(r.Matrix)}
	}
	if err := r.addDrafts(dir, f, found.Names, opts.Reports, files); err != nil {
		return err
	}
	if len(f.Modules) == 0 {
		r.Matrix = starterMatrix
		templateOf[starterMatrix] = "matrix.md"
		f.Modules = starterModules(tree, f.Has(starterMatrix))
	}
	for i := range f.Modules {
		if m := &f.Modules[i]; m.Name == "app" && m.Each == nil && m.Tests == nil {
			m.Title = f.Title
		}
	}
	r.warnOfNeeds(f, tree)
	files[schemaFile], err = registry.Schema()
	if err != nil {
		return err
	}
	return r.write(dir, f, templateOf, files)
}

// findRequirements returns the layout of the project, or of the file or folder that the user gave.
func (r *Result) findRequirements(
	dir string, tree *layout.Tree, given string, files map[string][]byte,
) (found layout.Layout, err error) {
	if given == "" {
		return tree.Find(), nil
	}
	file := given
	if !filepath.IsAbs(file) {
		file = filepath.Join(dir, given)
	}
	name, err := filepath.Rel(dir, file)
	isInside := err == nil && filepath.IsLocal(name)
	name = filepath.ToSlash(name)
	info, err := os.Stat(file)
	switch {
	case err != nil:
		return found, fmt.Errorf("%w; give --matrix the file or folder of your requirements", err)
	case info.IsDir() && !isInside:
		return found, fmt.Errorf("the folder %s is outside the project; "+
			"run init without --matrix, and name it under `paths.matrices` in provedby.yaml", given)
	case info.IsDir():
		found, err = tree.FindIn(name)
		if err == nil && len(found.Modules) == 0 {
			err = fmt.Errorf("no file in %s declares a requirement; to learn why not, give --matrix one of them", given)
		}
		return found, err
	}
	read, err := readMatrix(file, given)
	if err == nil && !isInside {
		name, err = copyMatrix(dir, file, files)
	}
	r.Matrix = name
	return layout.Of(name, read), err
}

// readMatrix reads the file that the user gave by a name.
func readMatrix(file, given string) (source.File, error) {
	read, diags := source.ReadFile(os.DirFS(filepath.Dir(file)), filepath.Base(file), registry.Reading{})
	if diags.Err() == nil {
		return read, nil
	}
	for i := range diags {
		diags[i].File = filepath.ToSlash(given)
	}
	diags.Errorf("init", "", 0, "nothing was written; mend the matrix or, to name its columns, "+
		"run init without --matrix and set `matrix:` and `columns:` in provedby.yaml")
	return read, diags.Err()
}

// copyMatrix adds a matrix from outside the project to files, and returns its name there.
func copyMatrix(dir, file string, files map[string][]byte) (string, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	name := path.Join(path.Dir(starterMatrix), filepath.Base(file))
	old, err := os.ReadFile(filepath.Join(dir, name))
	if err == nil && !bytes.Equal(old, data) {
		return "", fmt.Errorf("%s exists, and differs from %s; move one of them, or give --matrix %[1]s", name, file)
	}
	files[name] = data
	return name, nil
}

// starterModules returns the modules of the starter matrix: one, or in a monorepo one for each package.
func starterModules(tree *layout.Tree, exists bool) (modules []layout.Module) {
	matrix := registry.Patterns{path.Base(starterMatrix)}
	if len(tree.Packages) < 2 || exists {
		return []layout.Module{{Module: registry.Module{Name: "app", Matrix: matrix}}}
	}
	names := layout.Names{}
	for _, folder := range tree.Packages {
		name := names.Take(path.Base(folder))
		files := []string{layout.GlobOf(folder) + "/**"}
		modules = append(modules, layout.Module{Module: registry.Module{
			Name: name, Matrix: matrix, Prefixes: []string{strings.ToUpper(name) + "-REQ"}, Tests: files, Sources: files,
		}})
	}
	return modules
}

// warnOfNeeds says how to read the needs of a Sphinx project, which are in no file until it is built.
func (r *Result) warnOfNeeds(f *facts, tree *layout.Tree) {
	if slices.ContainsFunc(r.Sources, func(name string) bool { return path.Base(name) == "needs.json" }) {
		return
	}
	for _, file := range tree.Files {
		if path.Base(file) == "conf.py" && strings.Contains(f.text(file), "sphinx_needs") {
			r.Warnings.Warnf("init", file, 0, "the needs in this project's documents are not read; "+
				"run `sphinx-build -b needs`, and name the needs.json that it writes under a module's `matrix:`")
		}
	}
}
