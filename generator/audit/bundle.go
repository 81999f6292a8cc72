package audit

import (
	"archive/zip"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/site"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/atomicfile"
	"github.com/provedby/provedby/internal/parallel"
	"github.com/provedby/provedby/internal/textfile"
)

// The places in a bundle.
const (
	manifestFile = "SHA256SUMS"
	recipeFile   = "bundle.json"
	matrixFile   = "requirements.csv"
	testsFile    = "tests.csv"
	siteDir      = "site"
	projectDir   = "inputs/project"
	matricesDir  = "inputs/matrices"
	reportsDir   = "inputs/reports"
)

const (
	// bundleFormat also rises when a rule of the verdicts changes.
	bundleFormat = 2
	// bundleMark is the zip file's comment.
	bundleMark = "provedby bundle"
)

//go:embed bundle_readme.txt
var readme []byte

// recipe is bundle.json: what the bundle was made from, and how to read its inputs again.
type recipe struct {
	Format int    `json:"format"`
	Title  string `json:"title"`
	Source
	FailureText bool         `json:"failure_text"`
	Totals      trace.Totals `json:"totals"`
	// Registry is the registry's path below projectDir.
	Registry string `json:"registry"`
	// Matrices is the folder of the matrices where one was named, from projectDir.
	Matrices string `json:"matrices"`
	// Outside says that the matrices are in matricesDir.
	Outside bool     `json:"matrices_outside"`
	Reports []string `json:"reports"`
	// Partial says that the reports were given as a partial run.
	Partial  bool             `json:"partial"`
	Checkout project.Checkout `json:"checkout"`
}

// load reads a project as the recipe says. read returns a file of the bundle.
func (r *recipe) load(files, matrices fs.FS, read func(name string) ([]byte, error)) (*project.Project, error) {
	opts := project.Options{Config: r.Registry, Matrices: r.Matrices, Partial: r.Partial, Checkout: &r.Checkout}
	if r.Outside {
		opts.MatrixFS = matrices
	}
	for _, name := range r.Reports {
		data, err := read(name)
		if err != nil {
			return nil, err
		}
		report, err := decodeReport(name, data)
		if err != nil {
			return nil, err
		}
		opts.Reports = append(opts.Reports, report)
	}
	return project.Load(files, opts)
}

// ErrBrokenSite is in the error of a bundle whose site would not pass a build.
// A trace.Diagnostics beside it says why.
var ErrBrokenSite = errors.New("the site is broken")

// Bundle writes a zip of the site, all that it was made from, and a manifest, and
// returns the zip's SHA-256. It replaces out only with a bundle that Verify accepts.
// The warnings name the files that are left out.
func Bundle(
	ctx context.Context, p *project.Project, opts Options, out string,
) (digest string, warnings trace.Diagnostics, err error) {
	gatherer := p.Gatherer()
	digest, err = writeBundle(ctx, p, gatherer, opts, out)
	if err != nil {
		return "", nil, err
	}
	return digest, gatherer.Warnings(), nil
}

func writeBundle(
	ctx context.Context, p *project.Project, gatherer *project.Gatherer, opts Options, out string,
) (digest string, err error) {
	scratch, err := os.MkdirTemp("", "provedby-bundle-")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	files, err := gather(p, gatherer, opts, scratch)
	if err != nil {
		return "", err
	}
	draft, err := os.Create(filepath.Join(scratch, "bundle.zip"))
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, draft.Close()) }()
	if err := pack(ctx, draft, files); err != nil {
		return "", err
	}
	checked, err := Verify(ctx, draft.Name(), "")
	if err != nil {
		return "", err
	} else if !checked.Intact {
		return "", fmt.Errorf("the bundle does not verify (%s); export it again while nothing writes to the project", checked.Problems[0])
	}
	if _, err := draft.Seek(0, io.SeekStart); err != nil {
		return "", err
	}
	return checked.Digest, atomicfile.Stream(out, func(w io.Writer) error {
		_, err := io.Copy(w, draft)
		return err
	})
}

// gather reads the project again as Verify will, and builds the site from that
// reading, to learn which files both need. It lets go of p first, so that a large
// model is in memory only once.
func gather(p *project.Project, gatherer *project.Gatherer, opts Options, scratch string) (contents, error) {
	files := contents{"README.txt": {data: readme}}
	r := recipe{
		Format: bundleFormat, Title: p.Registry.SiteTitle, Source: sourceOf(p, opts), FailureText: opts.FailureText, Totals: trace.Tally(p.Requirements),
		Registry: p.Registry.File, Matrices: p.Options.Matrices, Outside: p.Options.MatrixFS != nil,
		Partial: p.Options.Partial, Checkout: p.Checkout(gatherer),
	}
	if r.Outside {
		r.Matrices = "../" + path.Base(matricesDir) // where the other checkout lay is no part of the evidence
	}
	for i, given := range p.Options.Reports {
		data, err := encodeReport(given, p.Declared, opts.FailureText)
		if err != nil {
			return nil, err
		}
		name := fmt.Sprintf("%s/%d.json", reportsDir, i+1)
		files[name], r.Reports = member{data: data}, append(r.Reports, name)
	}
	inputs, matrices := &recorder{fsys: p.FS}, &recorder{fsys: p.Options.MatrixFS}
	verdicts := verdictsOf(p)
	again, err := r.load(inputs, matrices, func(name string) ([]byte, error) { return files[name].data, nil })
	if err != nil {
		return nil, err
	}
	if verdictsOf(again) != verdicts {
		return nil, errors.New("the verdicts changed while the bundle was made; export it again while nothing writes to the project")
	}
	if err := inputs.checkAdmitted(gatherer); err != nil {
		return nil, err
	}
	dir := filepath.Join(scratch, siteDir)
	output := &site.Output{Dir: dir}
	planned := site.Start(again, gatherer).Plan(site.Options{FailureText: opts.FailureText, Tree: opts.Tree})
	diags, err := output.Write(planned)
	if err != nil {
		return nil, err
	} else if diags.Err() != nil {
		return nil, errors.Join(ErrBrokenSite, diags)
	}
	for _, name := range output.Files() {
		files[siteDir+"/"+name] = member{fsys: os.DirFS(dir), name: name}
	}
	inputs.addTo(files, projectDir, gatherer.Admits)
	matrices.addTo(files, matricesDir, func(string) bool { return true }) // the registry names each
	names := []string{recipeFile, matrixFile, testsFile}
	writers := []func(io.Writer) error{
		func(w io.Writer) error { return textfile.Indented(w, r) },
		func(w io.Writer) error { return RequirementsCSV(w, again) },
		func(w io.Writer) error { return TestsCSV(w, again) },
	}
	for _, name := range names {
		files[name] = member{fsys: os.DirFS(scratch), name: name}
	}
	return files, parallel.Try(len(names), func(i int) error {
		f, err := os.Create(filepath.Join(scratch, names[i]))
		if err != nil {
			return err
		}
		return errors.Join(writers[i](f), f.Close())
	})
}

// verdictsOf lists each ID with its verdict.
func verdictsOf(p *project.Project) string {
	var out strings.Builder
	for _, r := range p.Requirements {
		out.WriteString(r.ID + " " + string(r.Verdict) + "\n")
	}
	return out.String()
}

// TreeOf is the project's Tree, less out and any bundle. They are no changes to
// the project, and would make a second export differ from the first.
func TreeOf(ctx context.Context, p *project.Project, out string) project.Tree {
	tree := p.Tree(ctx)
	target, _ := os.Stat(out) // there may be none yet
	tree.Changed = slices.DeleteFunc(tree.Changed, func(name string) bool {
		file := filepath.Join(p.Root, filepath.FromSlash(name))
		if info, err := os.Stat(file); err == nil && target != nil && os.SameFile(info, target) {
			return true
		}
		if !strings.EqualFold(path.Ext(name), ".zip") {
			return false
		}
		archive, err := zip.OpenReader(file)
		return err == nil && archive.Close() == nil && archive.Comment == bundleMark
	})
	return tree
}
