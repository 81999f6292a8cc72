// Package starter writes the files that a project starts with: a registry, a
// matrix, and workflows for GitHub Actions. It overwrites nothing.
package starter

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/atomicfile"
	"github.com/provedby/provedby/internal/git"
)

//go:embed templates
var templates embed.FS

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

// facts fill in the templates.
type facts struct {
	stack
	Title, RepoURL, Branch string
	// Folder is the project's place in the repository, with a final slash, or "".
	Folder                   string
	MatrixFolder, MatrixFile string
	// Action is the ref of the install action, and Pages the name of that workflow's file.
	Action, Pages string
	Registry      *registry.Registry
	// Reports are the flags that name one run's reports, and Updates says that a suite has baselines.
	Reports string
	Updates bool
}

// Init starts a project in dir. Where there is a registry, it adds only the workflows.
func Init(ctx context.Context, dir string, opts Options) (*Result, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	f := survey(ctx, dir, opts.Version)
	r := &Result{Registry: existingRegistry(folder{os.DirFS(dir)})}
	switch {
	case r.Registry == "":
		if err := r.startRegistry(dir, f, opts.Matrix); err != nil {
			return nil, err
		}
	case opts.Matrix != "":
		return nil, fmt.Errorf("%s exists, and init changes no file; name the matrix there, under a module's `matrix:`", r.Registry)
	default:
		r.Kept = []string{r.Registry}
	}
	var diags trace.Diagnostics
	if f.Registry, diags = registry.Read(os.DirFS(dir), r.Registry); f.Registry == nil {
		return nil, diags.Err()
	}
	r.shareReports(f)
	sources := f.workflows(dir)
	sources[reportFolder+"/.gitignore"], sources[".gitignore"] = "reports.gitignore", "gitignore"
	if err := r.write(dir, f, sources, map[string][]byte{}); err != nil {
		return nil, err
	}
	if _, err := git.Run(ctx, dir, "check-ignore", "--quiet", "_site/"); err != nil && !(folder{os.DirFS(dir)}).mentions("_site", ".gitignore") {
		r.Warnings.Warnf("init", ".gitignore", 0, "git would offer to commit the built site; add the line /_site/")
	}
	return r, nil
}

func (r *Result) startRegistry(dir string, f *facts, ownMatrix string) (err error) {
	r.Registry = registry.Names[0]
	sources, files := map[string]string{r.Registry: "provedby.yaml"}, map[string][]byte{}
	if ownMatrix == "" {
		r.Matrix, sources[starterMatrix] = starterMatrix, "matrix.md"
	} else if r.Matrix, err = placeMatrix(dir, ownMatrix, files); err != nil {
		return err
	}
	f.MatrixFolder, f.MatrixFile = path.Dir(r.Matrix), path.Base(r.Matrix)
	if files[schemaFile], err = registry.Schema(); err != nil {
		return err
	}
	return r.write(dir, f, sources, files)
}

// survey looks at the repository. Outside one, git's answers are empty and the defaults hold.
func survey(ctx context.Context, dir, version string) *facts {
	ask := func(args ...string) string {
		out, err := git.Run(ctx, dir, args...)
		if err != nil {
			return ""
		}
		return out
	}
	repo, _ := git.Open(ctx, dir)
	f := &facts{stack: detect(folder{os.DirFS(dir)}), Title: filepath.Base(dir), Folder: repo.Prefix, Action: "main"}
	if semver.IsValid(version) && !module.IsPseudoVersion(version) && semver.Prerelease(version) == "" && semver.Build(version) == "" {
		f.Action = version
	}
	// An ssh alias, such as github-work, is no web address.
	if host, repository := git.ParseRemote(ask("remote", "get-url", "origin")); strings.Contains(host, ".") {
		f.RepoURL = "https://" + host + "/" + repository
	}
	usual, _, _ := strings.Cut(ask("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/main", "refs/heads/master"), "\n")
	remote := strings.TrimPrefix(ask("symbolic-ref", "refs/remotes/origin/HEAD"), "refs/remotes/origin/")
	current, _ := git.CurrentBranch(ctx, dir)
	f.Branch = cmp.Or(remote, usual, current, "main")
	return f
}

var registryKey = regexp.MustCompile(`(?m)^\W*(siteTitle|module)"?\s*:`)

// existingRegistry names the registry, if there is one. A new provedby.yaml would
// hide it; but config.yaml and site/config.json may well be another program's.
func existingRegistry(f folder) string {
	for i, name := range registry.Names {
		if !f.has(name) {
			continue
		}
		if reg, _ := registry.Read(f.FS, name); i == 0 || reg != nil || registryKey.MatchString(f.text(name)) {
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
	_, diags := source.Read(os.DirFS(filepath.Dir(file)), filepath.Base(file), registry.Columns{})
	if diags.Err() != nil {
		for i := range diags {
			diags[i].File = filepath.ToSlash(given)
		}
		diags.Errorf("init", "", 0, "nothing was written; mend the matrix or, to name its columns, run init without --matrix and set `matrix:` and `columns:` in provedby.yaml")
		return "", diags.Err()
	}
	if name, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(name) {
		return filepath.ToSlash(name), nil
	}
	name := path.Join(path.Dir(starterMatrix), filepath.Base(file))
	if old, err := os.ReadFile(filepath.Join(dir, name)); err == nil && !bytes.Equal(old, data) {
		return "", fmt.Errorf("%s exists, and differs from %s; move one of them, or give --matrix %[1]s", name, given)
	}
	files[name] = data
	return name, nil
}

// write writes those of the files that do not exist, and likewise a file from
// each template that sources names.
func (r *Result) write(dir string, f *facts, sources map[string]string, files map[string][]byte) error {
	// Workflows have braces of their own. Go's quoted strings are YAML's too.
	t, err := template.New("").Delims("<%", "%>").Funcs(template.FuncMap{"quote": strconv.Quote}).ParseFS(templates, "templates/*")
	if err != nil {
		return err
	}
	for name, source := range sources {
		var out bytes.Buffer
		if err := t.ExecuteTemplate(&out, source+".tmpl", f); err != nil {
			return err
		}
		files[name] = out.Bytes()
	}
	fresh := map[string][]byte{}
	for name, data := range files {
		target := filepath.Join(dir, name)
		if _, err := os.Lstat(target); errors.Is(err, fs.ErrNotExist) {
			fresh[target], r.Written = data, append(r.Written, name)
		} else if err != nil {
			return err
		} else {
			r.Kept = append(r.Kept, name)
		}
	}
	slices.Sort(r.Written)
	slices.Sort(r.Kept)
	_, err = atomicfile.WriteAll(fresh)
	return err
}
