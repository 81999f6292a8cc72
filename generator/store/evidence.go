package store

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/evidence"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
)

// Options say where evidence comes from, and what to do with it.
type Options struct {
	Project project.Options
	// Reports are arguments of the form [TIER=]FILE. With none, the suites run.
	Reports []string
	// Check only compares, and writes nothing. Update refreshes baselines first.
	// Prune lets a short run drop the stored tests that it lacks.
	Check, Update, Prune bool
	// Partial says that the run is of some tests only, so the others keep their records.
	Partial bool
	// Restamp stores the run's provenance even where no result has changed.
	Restamp bool
	// Stdout and Stderr show the output of suites, and Stderr says which runs.
	Stdout, Stderr io.Writer
	Getenv         func(string) string
	Now            func() time.Time
}

// Outcome is what Evidence found, and what it did.
type Outcome struct {
	// Tiers and Tests are those of the run. A failure outside any test counts as a test.
	// Where there is no report, they hold the reviews and the manual tests.
	Tiers []string
	Tests []*trace.Test
	// Changes say how the stored evidence differs from the run and from the project's files.
	Changes []evidence.Change
	// Merged lists those of Written that were in a git conflict.
	Written, Merged []string
	Warnings        trace.Diagnostics
}

// Evidence lays a run over the stored results and writes them, or only compares the two.
func Evidence(ctx context.Context, dir string, opts Options) (*Outcome, error) {
	opts.Project.MergeConflicts = !opts.Check
	// Git is asked about the work tree in the background, and answers before any suite can change it.
	var tree project.Tree
	var askingGit sync.WaitGroup
	if !opts.Check {
		askingGit.Go(func() { tree = project.ReadTree(ctx, dir, nil) })
	}
	var reports []*report.Report
	if len(opts.Reports) == 0 || opts.Update {
		p, err := project.Open(dir, opts.Project)
		if err != nil {
			return nil, err
		}
		askingGit.Wait()
		reports, err = runSuites(ctx, p, opts)
		if err != nil {
			return nil, err
		}
	}
	given, err := report.Load(dir, opts.Reports)
	if err != nil {
		return nil, err
	}
	reports = append(reports, given...)

	p, unlock, err := open(ctx, dir, opts.Project, !opts.Check)
	if err != nil {
		return nil, err
	}
	defer unlock()
	r, err := newRun(p, reports, opts)
	if err != nil {
		return nil, err
	}
	out := r.outcome()
	if opts.Check {
		return out, nil
	}
	askingGit.Wait()
	if err := r.store(ctx, tree, out); err != nil {
		return nil, err
	}
	return out, nil
}

// outcome says what the run would change.
func (r *run) outcome() *Outcome {
	out := &Outcome{
		Tiers: r.Tiers, Tests: r.Tests, Written: []string{}, Merged: r.p.Merged, Warnings: r.doubledTiers(),
		Changes: append(r.drift(), r.changedArtifacts()...),
	}
	if len(r.reports) > 0 {
		return out
	}
	for _, t := range r.p.Tests {
		if isSigned(t) {
			out.Tests = append(out.Tests, t)
			out.Tiers = append(out.Tiers, t.Tier)
		}
	}
	out.Tiers = slices.Compact(out.Tiers)
	return out
}

// store writes the run, and adds what it did to out. The caller holds the lock.
func (r *run) store(ctx context.Context, tree project.Tree, out *Outcome) error {
	if err := r.losses().Err(); err != nil && !r.opts.Prune {
		return err
	}
	unresolved, err := r.link()
	if err != nil {
		return err
	}
	deletedFiles := r.findFiles()
	origin := r.newOrigin(tree)
	noVersions := origin.askVersions(ctx, r.p)
	out.Warnings = slices.Concat(unresolved, out.Warnings, deletedFiles, noVersions)
	files, err := r.sets(origin)
	if err != nil {
		return err
	}
	if err := r.accept(files); err != nil {
		return err
	}
	out.Written, err = write(ctx, r.p, files)
	return err
}

// needsNoRun reports whether `evidence` has work to do in a project without any report.
func needsNoRun(p *project.Project) bool {
	isTest := func(t *trace.Test) bool { return t.Tier != trace.TierReview }
	signedAlone := slices.ContainsFunc(p.Tests, isSigned) && !slices.ContainsFunc(p.Stored, isTest)
	return signedAlone || len(p.Merged) > 0
}

// isSigned reports whether a test is a review or a manual test, as its own file has it.
func isSigned(t *trace.Test) bool { return isLiveReview(t) || t.Manual() != nil }
