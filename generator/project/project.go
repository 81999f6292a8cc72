// Package project reads a project's files and returns its traced model. A
// project loads alike from disk, from a git ref and from a test.
package project

import (
	"io/fs"
	"slices"

	"github.com/provedby/provedby/generator/read/coverage"
	"github.com/provedby/provedby/generator/read/evidence"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/trace"
)

// Options say how to read a project. The zero value reads it as it stands.
type Options struct {
	// Config is the registry, where it is not in one of the usual places.
	Config string
	// Matrices is the folder of the matrices, in place of the registry's. Open
	// takes any path. For Load it is a path in the project or, with MatrixFS,
	// only the name that messages give the folder.
	Matrices string
	// MatrixFS is the folder of the matrices, where that is outside the project.
	MatrixFS fs.FS
	// Reports take the place of the stored results of their tiers.
	Reports []*report.Report
	// Partial says that Reports are of some tests only, so the others keep their stored results.
	Partial bool
	// MergeConflicts reads an evidence set or the accepted texts from git's two
	// sides where the file is in a conflict, which is otherwise an error.
	MergeConflicts bool
	// Issues are those just fetched from GitHub, by module. They take the place of its extract.
	Issues map[string][]source.Issue
	// Checkout is set for a copy of a project's inputs, and stands in for all that it lacks.
	Checkout *Checkout

	root string
	// matricesGiven says that the caller of Open set Matrices, which Open otherwise takes from the registry.
	matricesGiven bool
}

// Project is a project's files, read and traced. It is never changed once it
// is returned, and is safe for concurrent use.
type Project struct {
	// Root is the folder on disk, or empty for a project that Load read.
	Root string
	// FS holds the project's files, and lets no link lead out of them.
	FS       fs.FS
	Options  Options
	Registry *registry.Registry
	*trace.Model
	// Modules are all of the registry's modules, in its order.
	Modules []*Module
	// Shared are the tests that belong to no module.
	Shared []*trace.Test
	// Sets are the stored evidence sets, by module or under registry.SharedSet.
	Sets map[string]*evidence.Set
	// Stored are the distinct tests of Sets, whatever reports were given.
	Stored   []*trace.Test
	Waivers  []trace.Waiver
	Accepted trace.Accepted
	// Merged lists the files that were read from the two sides of a conflict.
	Merged []string
	// Diagnostics are all of the warnings, sorted.
	Diagnostics trace.Diagnostics

	// joinDiags are the warnings of joining the source's claims to the results.
	joinDiags trace.Diagnostics
	*inputs
}

// Module is a module of the registry with what was found for it.
type Module struct {
	*registry.Module
	// Live is false for a planned module that has no tests of its own.
	Live bool
	// Matrix is nil where the module has none, or it cannot be found.
	Matrix *Matrix
	// Requirements are those that the module shows, if it is live.
	Requirements []*trace.Requirement
	// Undeclared are the IDs that its tests name and no matrix declares.
	Undeclared []*trace.Requirement
	// Tests are its own, with none of Project.Shared.
	Tests []*trace.Test
	// Set and Coverage are nil where the module has none.
	Set      *evidence.Set
	Coverage *coverage.Document
}

// Module returns the module of that name, or nil.
func (p *Project) Module(name string) *Module {
	if i, ok := p.moduleIndex[name]; ok {
		return p.Modules[i]
	}
	return nil
}

// StoredAs returns the test of Stored that a record of one of Sets is of. It is
// nil for the copy of a review.
func (p *Project) StoredAs(set *evidence.Set, record int) *trace.Test {
	return p.distinct.TestOf(set, record)
}

// IsStored reports whether a result was read from an evidence set.
func (p *Project) IsStored(t *trace.Test) bool { return p.setFiles[t.Origin] }

// Given reports whether a tier's results come from given reports, not stored ones.
func (p *Project) Given(tier string) bool {
	return slices.ContainsFunc(p.Options.Reports, func(r *report.Report) bool { return r.Tier == tier })
}

// WithTests returns the same project traced over other results. Each test's
// Modules must be set, as Fresh and Route do. Reviews are still read from their
// sources, where those exist, and a stored test whose file is deleted is still
// not run. Should a test be in error, its diagnostic says so.
func (p *Project) WithTests(tests []*trace.Test) *Project {
	next := *p
	next.link(tests, trace.Link)
	return &next
}

// ResultsFrom says in a few words where the results come from.
func (p *Project) ResultsFrom() string {
	switch {
	case len(p.Options.Reports) == 0:
		return "stored evidence"
	case slices.ContainsFunc(p.Tests, p.IsStored):
		return "given reports and stored evidence"
	default:
		return "given reports"
	}
}
