package audit

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/site"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
	"github.com/provedby/provedby/internal/textfile"
)

// ErrBrokenSite is in the error of a bundle whose site would not pass a build.
// A trace.Diagnostics beside it says why.
var ErrBrokenSite = errors.New("the site is broken")

//go:embed bundle_readme.txt
var readme []byte

// bundler gathers the files of one bundle.
type bundler struct {
	gatherer *project.Gatherer
	opts     Options
	// scratch is the folder of the files that are made for the bundle, each under its name there.
	scratch string
	files   contents
	recipe  *recipe
	// project is what the files were made from, and fingerprint stands for it once it is let go.
	project     *project.Project
	fingerprint [sha256.Size]byte
}

// Bundle writes a zip of the site, all that it was made from, and a manifest, and
// returns the zip's SHA-256. It replaces out only with a bundle that Verify accepts.
// The warnings name the files that are left out.
func Bundle(
	ctx context.Context, p *project.Project, opts Options, out string,
) (digest string, warnings trace.Diagnostics, err error) {
	scratch, err := os.MkdirTemp("", "provedby-bundle-")
	if err != nil {
		return "", nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	b := &bundler{gatherer: p.Gatherer(), opts: opts, scratch: scratch, files: contents{}}
	if err := b.gather(p); err != nil {
		return "", nil, err
	}
	digest, err = b.deliver(ctx, out)
	if err != nil {
		return "", nil, err
	}
	return digest, b.gatherer.Warnings(), nil
}

// gather reads the project a second time, as Verify will, and builds the site from
// that reading. The files that are opened on the way are the bundle's inputs.
func (b *bundler) gather(p *project.Project) error {
	r, err := b.recipeOf(p)
	if err != nil {
		return err
	}
	inputs := &tracker{fsys: p.FS}
	matrices := &tracker{fsys: p.Options.MatrixFS}
	// This is the last use of p, so that a large model is not in memory twice.
	b.fingerprint = fingerprintOf(p)
	again, err := r.load(os.DirFS(b.scratch), inputs, matrices)
	if err != nil {
		return err
	}
	if fingerprintOf(again) != b.fingerprint {
		return errChanged
	}
	b.recipe = r
	b.project = again
	idle := again.IdleSources()
	isNeedless := func(file string) bool { return idle[file] || again.IsBesideProtocols(file) }
	if err := b.checkAdmitted(slices.DeleteFunc(inputs.opened(), isNeedless)); err != nil {
		return err
	}
	if err := b.addSite(again); err != nil {
		return err
	}
	if err := b.addDocuments(again, r); err != nil {
		return err
	}
	// The site also opens files that are left out, to check their hashes.
	b.files.add(projectDir, inputs.fsys, slices.DeleteFunc(inputs.opened(), b.isLeftOut))
	isIdleOutside := func(file string) bool { return idle[path.Join(r.Matrices, file)] }
	b.files.add(matricesDir, matrices.fsys, slices.DeleteFunc(matrices.opened(), isIdleOutside))
	return nil
}

// addDocuments adds the report, the tables, the recipe and the README.
func (b *bundler) addDocuments(p *project.Project, r *recipe) error {
	return b.addMade(
		madeFile{reportFile, func(w io.Writer) error {
			_, err := writeReport(w, p, b.gatherer, b.opts) // it states its own warnings
			return err
		}},
		madeFile{readmeFile, writeReadme},
		madeFile{recipeFile, func(w io.Writer) error { return textfile.Indented(w, r) }},
		madeFile{matrixFile, func(w io.Writer) error { return RequirementsCSV(w, p) }},
		madeFile{logFile, func(w io.Writer) error { return AcceptancesCSV(w, p) }},
		madeFile{testsFile, func(w io.Writer) error { return TestsCSV(w, p) }},
	)
}

func writeReadme(w io.Writer) error {
	_, err := w.Write(readme)
	return err
}

// recipeOf returns the recipe of a project, and adds the reports that it names.
func (b *bundler) recipeOf(p *project.Project) (*recipe, error) {
	r := &recipe{
		Format: bundleFormat, Title: p.Registry.SiteTitle, Origin: originOf(p, b.opts),
		FailureText: b.opts.FailureText, Totals: trace.Tally(p.Requirements),
		Registry: p.Registry.File, Matrices: p.Options.Matrices, Outside: p.Options.MatrixFS != nil,
		Partial: p.Options.Partial, Checkout: p.Checkout(b.gatherer),
	}
	if r.Outside {
		r.Matrices = "../" + path.Base(matricesDir) // where the other checkout lay is no part of the evidence
	}
	var reports []madeFile
	for i, given := range p.Options.Reports {
		name := fmt.Sprintf("%s/%d.json", reportsDir, i+1)
		r.Reports = append(r.Reports, name)
		reports = append(reports, madeFile{name, func(w io.Writer) error {
			return textfile.Indented(w, bundledReportOf(given, p.Declared, b.opts.FailureText))
		}})
	}
	return r, b.addMade(reports...)
}

func (b *bundler) isLeftOut(name string) bool { return !b.gatherer.Admits(name) }

// checkAdmitted fails if a file that the verdicts are computed from may not be published.
func (b *bundler) checkAdmitted(inputs []string) error {
	refused := slices.DeleteFunc(inputs, b.gatherer.Admits)
	if len(refused) == 0 || b.gatherer.Err() != nil {
		return b.gatherer.Err()
	}
	diags := b.gatherer.Warnings()
	for _, name := range refused {
		diags.Errorf("left-out", name, 0,
			"the verdicts are computed from this file, so a bundle cannot do without it; "+
				"let it be published, or move it away")
	}
	return diags
}

func (b *bundler) addSite(p *project.Project) error {
	planned := site.Start(p, b.gatherer).Plan(b.opts.forSite())
	output := &site.Output{Dir: filepath.Join(b.scratch, siteDir)}
	diags, err := output.Write(planned)
	if err != nil {
		return err
	}
	if diags.Err() != nil {
		return errors.Join(ErrBrokenSite, diags)
	}
	b.files.add(siteDir, os.DirFS(output.Dir), output.Files())
	return nil
}

// madeFile is a file that is made for the bundle.
type madeFile struct {
	name  string
	write func(io.Writer) error
}

// addMade writes files to the scratch folder, side by side, and adds them.
func (b *bundler) addMade(files ...madeFile) error {
	for _, file := range files {
		b.files[file.name] = member{os.DirFS(b.scratch), file.name}
	}
	return parallel.Try(len(files), func(i int) error {
		name := filepath.Join(b.scratch, files[i].name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
		f, err := os.Create(name)
		if err != nil {
			return err
		}
		return errors.Join(files[i].write(f), f.Close())
	})
}
