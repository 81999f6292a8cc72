// Package starter writes the files that a project starts with: a registry, workflows
// for GitHub Actions, and a matrix where there is none. It overwrites nothing.
package starter

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/starter/layout"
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
	// Matrix is the user's own matrix, or a folder of them, relative to the project or absolute.
	Matrix string
	// Reports have the tests to draft requirements from.
	Reports []*report.Report
	// Version is the release of provedby that the workflows install.
	Version string
}

// Result says what Init did. Its paths are relative to the project.
type Result struct {
	Written []string `json:"written"`
	Kept    []string `json:"kept"`
	// Registry is the project's registry, new or not.
	Registry string `json:"registry"`
	// Matrix is the starter matrix, or the one that the user named. It is empty otherwise.
	Matrix string `json:"matrix"`
	// Sources name the requirements that were found, as the registry does. LeftOut only look like some.
	Sources []string         `json:"sources"`
	LeftOut []layout.LeftOut `json:"leftOut"`
	// Drafts is the matrix of the requirements that were drafted, if any were.
	Drafts string `json:"drafts"`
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
	files, err := layout.Walk(dir)
	if err != nil {
		return nil, err
	}
	f := survey(ctx, dir, files, opts.Version)
	r := &Result{Registry: existingRegistry(f.folder)}
	switch {
	case r.Registry == "":
		if err := r.startRegistry(dir, f, files, opts); err != nil {
			return nil, err
		}
	case opts.Matrix != "":
		return nil, fmt.Errorf(
			"%s exists, and init changes no file; name the matrix there, under a module's `matrix:`", r.Registry)
	default:
		r.Kept = []string{r.Registry}
		if err := r.draftBeside(dir, f, opts.Reports); err != nil {
			return nil, err
		}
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
