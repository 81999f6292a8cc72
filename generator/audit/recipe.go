package audit

import (
	"io/fs"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
)

// The places in a bundle.
const (
	readmeFile   = "README.txt"
	manifestFile = "SHA256SUMS"
	recipeFile   = "bundle.json"
	reportFile   = "report.html"
	matrixFile   = "requirements.csv"
	testsFile    = "tests.csv"
	logFile      = "acceptances.csv"
	siteDir      = "site"
	projectDir   = "inputs/project"
	matricesDir  = "inputs/matrices"
	reportsDir   = "inputs/reports"
)

const (
	// bundleFormat rises when the layout of a bundle or a rule of the verdicts changes.
	bundleFormat = 2
	// bundleMark is the zip file's comment.
	bundleMark = "provedby bundle"
)

// recipe is bundle.json: what the bundle was made from, and how to read its inputs again.
type recipe struct {
	Format int    `json:"format"`
	Title  string `json:"title"`
	Origin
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

// load reads a project from files and matrices, with the reports of a bundle.
func (r *recipe) load(bundle, files, matrices fs.FS) (*project.Project, error) {
	opts := project.Options{Config: r.Registry, Matrices: r.Matrices, Partial: r.Partial, Checkout: &r.Checkout}
	if r.Outside {
		opts.MatrixFS = matrices
	}
	for _, name := range r.Reports {
		report, err := readReport(bundle, name)
		if err != nil {
			return nil, err
		}
		opts.Reports = append(opts.Reports, report)
	}
	return project.Load(files, opts)
}

// loadInputs reads the project that a bundle holds, or says in one line why it cannot.
func (r *recipe) loadInputs(bundle fs.FS) (p *project.Project, fault string) {
	files, _ := fs.Sub(bundle, projectDir) // both names are valid
	matrices, _ := fs.Sub(bundle, matricesDir)
	p, err := r.load(bundle, files, matrices)
	if err != nil {
		fault, _, _ = strings.Cut(err.Error(), "\n")
	}
	return p, fault
}
