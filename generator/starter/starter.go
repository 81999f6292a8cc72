// Package starter writes the files that a project starts with: a registry, a
// matrix, and workflows for GitHub Actions. It overwrites nothing.
package starter

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/atomicfile"
	"github.com/provedby/provedby/internal/git"
)

const (
	schemaFile    = "provedby.schema.json"
	starterMatrix = "matrices/app.md"
	// reportFolder is where the suites leave their reports, each named TIER-SUITE.
	reportFolder = "test-reports"
)

func reportPrefix(tier string) string { return reportFolder + "/" + tier + "-" }

// Options say how to start.
type Options struct {
	// Matrix is the user's own matrix, relative to the project or absolute.
	Matrix string
	// Version is the release of provedby that the workflows install.
	Version string
}

// Result says what Init did. Its paths are relative to the project.
type Result struct {
	Written []string `json:"written"`
	Kept    []string `json:"kept"`
	// Registry is the project's registry, new or not.
	Registry string `json:"registry"`
	// Matrix is empty where the registry was there already.
	Matrix string `json:"matrix"`
	// Suites are those that the workflows run.
	Suites []string `json:"suites"`
	// Warnings say what the user must change, since Init changes no file.
	Warnings trace.Diagnostics `json:"diagnostics"`
}

// Init starts a project in dir. Where there is a registry, it adds only the workflows.
func Init(ctx context.Context, dir string, opts Options) (*Result, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	f := survey(ctx, dir, opts.Version)
	r := &Result{Registry: existingRegistry(f.folder)}
	switch {
	case r.Registry == "":
		if err := r.startRegistry(dir, f, opts.Matrix); err != nil {
			return nil, err
		}
	case opts.Matrix != "":
		return nil, fmt.Errorf(
			"%s exists, and init changes no file; name the matrix there, under a module's `matrix:`", r.Registry)
	default:
		r.Kept = []string{r.Registry}
	}
	var diags trace.Diagnostics
	f.Registry, diags = registry.Read(f.FS, r.Registry)
	if f.Registry == nil {
		return nil, diags.Err()
	}
	r.shareReports(f)
	templateOf := f.workflows(dir)
	templateOf[".gitignore"] = "gitignore"
	templateOf[reportFolder+"/.gitignore"] = "reports.gitignore"
	if err := r.write(dir, f, templateOf, map[string][]byte{}); err != nil {
		return nil, err
	}
	_, err = git.Run(ctx, dir, "check-ignore", "--quiet", "_site/")
	if err != nil && !f.Mentions("_site", ".gitignore") {
		r.Warnings.Warnf("init", ".gitignore", 0, "git would offer to commit the built site; add the line /_site/")
	}
	return r, nil
}

// startRegistry writes the registry and its schema, and a matrix unless the user has one in the project.
func (r *Result) startRegistry(dir string, f *facts, ownMatrix string) (err error) {
	r.Registry = registry.Names[0]
	templateOf := map[string]string{r.Registry: "provedby.yaml"}
	files := map[string][]byte{}
	if ownMatrix == "" {
		r.Matrix = starterMatrix
		templateOf[starterMatrix] = "matrix.md"
	} else {
		r.Matrix, err = placeMatrix(dir, ownMatrix, files)
		if err != nil {
			return err
		}
	}
	f.MatrixFolder = path.Dir(r.Matrix)
	f.MatrixFile = path.Base(r.Matrix)
	files[schemaFile], err = registry.Schema()
	if err != nil {
		return err
	}
	return r.write(dir, f, templateOf, files)
}

var registryKey = regexp.MustCompile(`(?m)^\W*(siteTitle|module)"?\s*:`)

// existingRegistry names the registry, if there is one, since a new provedby.yaml would
// hide it. A file with one of the other names counts only if it looks like a registry,
// because config.yaml and site/config.json may well be another program's.
func existingRegistry(f folder) string {
	for i, name := range registry.Names {
		if !f.Has(name) {
			continue
		}
		reg, _ := registry.Read(f.FS, name)
		if i == 0 || reg != nil || registryKey.MatchString(f.text(name)) {
			return name
		}
	}
	return ""
}

// placeMatrix returns the matrix's path in the project. One from outside is added to files.
func placeMatrix(dir, given string, files map[string][]byte) (string, error) {
	file := given
	if !filepath.IsAbs(file) {
		file = filepath.Join(dir, given)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return "", fmt.Errorf("%w; give --matrix a Markdown, CSV, TSV or XLSX file", err)
	}
	_, diags := source.Read(os.DirFS(filepath.Dir(file)), filepath.Base(file), registry.Reading{})
	if diags.Err() != nil {
		for i := range diags {
			diags[i].File = filepath.ToSlash(given)
		}
		diags.Errorf("init", "", 0, "nothing was written; mend the matrix or, to name its columns, "+
			"run init without --matrix and set `matrix:` and `columns:` in provedby.yaml")
		return "", diags.Err()
	}
	name, err := filepath.Rel(dir, file)
	if err == nil && filepath.IsLocal(name) {
		return filepath.ToSlash(name), nil
	}
	name = path.Join(path.Dir(starterMatrix), filepath.Base(file))
	old, err := os.ReadFile(filepath.Join(dir, name))
	if err == nil && !bytes.Equal(old, data) {
		return "", fmt.Errorf("%s exists, and differs from %s; move one of them, or give --matrix %[1]s", name, given)
	}
	files[name] = data
	return name, nil
}

// write writes the files, and those that templateOf names, unless they exist.
func (r *Result) write(dir string, f *facts, templateOf map[string]string, files map[string][]byte) error {
	if err := f.render(templateOf, files); err != nil {
		return err
	}
	fresh := map[string][]byte{}
	for name, data := range files {
		target := filepath.Join(dir, name)
		_, err := os.Lstat(target)
		switch {
		case err == nil:
			r.Kept = append(r.Kept, name)
		case errors.Is(err, fs.ErrNotExist):
			fresh[target] = data
			r.Written = append(r.Written, name)
		default:
			return err
		}
	}
	slices.Sort(r.Written)
	slices.Sort(r.Kept)
	_, err := atomicfile.WriteAll(fresh)
	return err
}
