package starter

import (
	"errors"
	"fmt"
	"slices"
	"testing/fstest"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/starter/draft"
	"github.com/provedby/provedby/generator/starter/layout"
)

// draftsMatrix holds the drafts of a project that has other requirements too.
const draftsMatrix = "matrices/drafts.md"

// addDrafts adds a matrix of drafts to files, and its module to a new registry.
func (r *Result) addDrafts(
	dir string, f *facts, names layout.Names, reports []*report.Report, files map[string][]byte,
) error {
	if reports == nil {
		return nil
	}
	if len(files) > 0 {
		return errors.New("--from-tests needs the matrix to be in the project; copy it there first")
	}
	module := registry.Module{Name: "app", Matrix: registry.Patterns{starterMatrix}}
	trial := *f
	if len(f.Modules) > 0 || f.Has(starterMatrix) {
		module = registry.Module{Name: names.Take("drafts"), Matrix: registry.Patterns{draftsMatrix}}
	}
	if len(f.Modules) == 0 {
		trial.Modules = []layout.Module{{Module: registry.Module{Name: "app"}}}
	}
	p, err := trial.load(dir, reports)
	if err != nil {
		return err
	}
	if err := r.draft(f, p, module.Matrix[0], files); err != nil || r.Drafts == "" {
		return err
	}
	module.Columns.Tests = draft.TestsColumn
	f.Modules = append(f.Modules, layout.Module{Module: module})
	return nil
}

// load reads the project as its new registry would have it, with the results of some reports.
func (f *facts) load(dir string, reports []*report.Report) (*project.Project, error) {
	name := registry.Names[0]
	files := map[string][]byte{}
	if err := f.render(map[string]string{name: "provedby.yaml"}, files); err != nil {
		return nil, err
	}
	reg, diags := registry.Read(fstest.MapFS{name: {Data: files[name]}}, name)
	if reg == nil {
		return nil, diags.Err()
	}
	return project.OpenBy(dir, reg, project.Options{Reports: reports})
}

// draftBeside writes a matrix of drafts in a project that has a registry, and says how to list it there.
func (r *Result) draftBeside(dir string, f *facts, reports []*report.Report) error {
	if reports == nil {
		return nil
	}
	p, err := project.Open(dir, project.Options{Reports: reports, Partial: true})
	if err != nil {
		return err
	}
	files := map[string][]byte{}
	if err := r.draft(f, p, draftsMatrix, files); err != nil || r.Drafts == "" {
		return err
	}
	r.Warnings.Warnf("init", r.Registry, 0, "the drafts are not read yet; "+
		"add the module `{module: drafts, matrix: %s, columns: {tests: %s}}`", draftsMatrix, draft.TestsColumn)
	return r.write(dir, f, nil, files)
}

// draft adds the named matrix to files, with drafts for the tests that prove nothing yet.
func (r *Result) draft(f *facts, p *project.Project, name string, files map[string][]byte) error {
	if !slices.ContainsFunc(p.Options.Reports, func(r *report.Report) bool { return len(r.Tests) > 0 }) {
		return errors.New("the reports hold no test; give --from-tests the report of a whole run")
	}
	rows := draft.Rows(p, f.Title)
	switch {
	case len(rows) == 0:
		r.Warnings.Warnf("init", "", 0, "nothing was drafted, since each test of the reports traces to a requirement")
		return nil
	case f.Has(name):
		return fmt.Errorf("%s exists, and init changes no file; to draft more, give it another name first", name)
	}
	r.Drafts = name
	files[name] = draft.Matrix(rows)
	return nil
}
