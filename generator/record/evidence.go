package record

import (
	"context"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/provedby/provedby/generator/accepted"
	"github.com/provedby/provedby/generator/evidence"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

// Options say where evidence comes from, and what to do with it.
type Options struct {
	Project project.Options
	// Reports are arguments of the form [TIER=]FILE. With none, the suites run.
	Reports []string
	// Check compares and writes nothing. Update refreshes baselines first. Prune
	// lets a run drop what a missing shard would lack.
	Check, Update, Prune bool
	// Stdout and Stderr show the output of suites, and Stderr says which runs.
	Stdout, Stderr io.Writer
	Getenv         func(string) string
	Now            func() time.Time
}

// Outcome is what Evidence found, and what it did.
type Outcome struct {
	// Tiers are those of the run, and Tests its tests, failures outside tests too.
	Tiers []string
	Tests []*trace.Test
	// Changes say how the run differs from what was stored in those tiers.
	Changes  []evidence.Change
	Written  []string
	Warnings trace.Diagnostics
}

// Evidence replaces the stored results of a run's tiers, or compares them with it.
func Evidence(ctx context.Context, dir string, opts Options) (*Outcome, error) {
	// The tree is read before any suite can change it.
	trees := make(chan project.Tree, 1)
	if opts.Check {
		trees <- project.Tree{}
	} else {
		go func() { trees <- project.ReadTree(ctx, dir, nil) }()
	}
	tree := sync.OnceValue(func() project.Tree { return <-trees })
	out := &Outcome{Written: []string{}}
	var reports []*report.Report
	if len(opts.Reports) == 0 || opts.Update {
		p, err := project.Open(dir, opts.Project)
		if err != nil {
			return nil, err
		}
		tree()
		if reports, err = runSuites(ctx, p, opts); err != nil {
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
	r, err := newRun(p, reports)
	if err != nil {
		return nil, err
	}
	out.Tiers, out.Tests, out.Changes = r.tiers, r.tests, r.Changes
	out.Warnings = r.doubled()
	if opts.Check {
		return out, nil
	}
	if err := r.losses().Err(); err != nil && !opts.Prune {
		return nil, err
	}
	unresolved, err := r.link(reports)
	if err != nil {
		return nil, err
	}
	origin, unasked := observe(ctx, p, reports, tree(), opts)
	out.Warnings = slices.Concat(unresolved, out.Warnings, unasked)
	files, err := r.sets(origin)
	if err != nil {
		return nil, err
	}
	if err := r.accept(files); err != nil {
		return nil, err
	}
	out.Written, err = write(ctx, p, files)
	return out, err
}

// run is a run's tests beside the project's stored ones.
type run struct {
	p     *project.Project
	tiers []string
	// tests are as they will be stored.
	tests []*trace.Test
	// replaced are the stored tests of the run's tiers, and kept are the others.
	replaced, kept []*trace.Test
	// next is the project as it will be, once link has run.
	next *project.Project
	*evidence.Comparison
}

func newRun(p *project.Project, reports []*report.Report) (*run, error) {
	r := &run{p: p}
	var faults trace.Diagnostics
	for _, given := range reports {
		if given.Listing {
			faults.Errorf("no-tests", given.Name, 0, "none of the tests in this report was run, as in a listing; give the report of a run")
		}
		r.tiers = append(r.tiers, given.Tier)
	}
	slices.Sort(r.tiers)
	r.tiers = slices.Compact(r.tiers)
	r.tests = p.Fresh(reports)
	for _, given := range reports {
		if len(r.tests) == 0 {
			faults.Errorf("no-tests", given.Name, 0, "the run has no tests, so the stored evidence stays as it is; check the runner's filter")
		}
	}
	if err := faults.Err(); err != nil {
		return nil, err
	}
	parallel.Light(len(r.tests), func(i int) { *r.tests[i] = evidence.Stored(r.tests[i], p.Declared.Named(r.tests[i])) })
	for _, t := range p.Stored {
		if slices.Contains(r.tiers, t.Tier) {
			r.replaced = append(r.replaced, t)
		} else {
			r.kept = append(r.kept, t)
		}
	}
	r.Comparison = evidence.Compare(r.replaced, r.tests, r.copies)
	return r, nil
}

// link traces the project as it will be, since what would not load again must not
// be written. It returns the warnings about the reports; the project's others are
// for `status` and `check` to give.
func (r *run) link(reports []*report.Report) (trace.Diagnostics, error) {
	r.next = r.p.WithTests(slices.Concat(r.kept, r.tests))
	names := map[string]bool{}
	for _, given := range reports {
		names[given.Name] = true
	}
	return slices.DeleteFunc(slices.Clone(r.next.Diagnostics), func(d trace.Diagnostic) bool { return !names[d.File] }), r.next.Diagnostics.Err()
}

// copies says how many sets hold a stored test.
func (r *run) copies(t *trace.Test) int {
	if len(t.Modules) == 0 && r.p.Registry.CopiesShared() {
		return len(r.p.Sets)
	}
	return len(t.Modules)
}

// losses finds what the run would drop that is more likely an accident than not.
func (r *run) losses() (faults trace.Diagnostics) {
	files, tiers := map[string]bool{"": true}, map[string]bool{}
	for _, t := range r.tests {
		files[t.File], tiers[t.Tier] = true, true
	}
	for _, t := range r.replaced {
		switch {
		case !tiers[t.Tier]:
			tiers[t.Tier] = true
			faults.Errorf("no-tests", "", 0, "the run has no tests of the tier %s, which has stored ones; check the runner's filter, or drop them with --prune", t.Tier)
		case !files[t.File] && !t.Outside:
			if files[t.File] = true; holdsTests(r.p.FS, t.File) {
				faults.Errorf("missing-file", t.File, 0, "the run has none of the %s tests that are stored for this file, as when a shard is missing; give every report of the run, or drop them with --prune", t.Tier)
			}
		}
	}
	for _, c := range r.Changes {
		if c.Kind == evidence.Missing && c.Stored.Chain != nil {
			faults.Errorf("lost-chain", c.Stored.Origin, c.Stored.Line, "the run lacks %q, whose record holds a traceability chain; move the chain to another record, or drop it with --prune", c.Stored.Title)
		}
	}
	return faults
}

// holdsTests reports whether a test file, or a Go package with tests, is there.
func holdsTests(fsys fs.FS, name string) bool {
	if entries, err := fs.ReadDir(fsys, name); err == nil {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.HasSuffix(e.Name(), "_test.go") })
	}
	_, err := fs.Stat(fsys, name)
	return err == nil
}

// doubled warns where a kept tier has tests that the run brings under another
// name: the kept results would go on counting, and never be replaced.
func (r *run) doubled() (warnings trace.Diagnostics) {
	if len(r.kept) == 0 {
		return nil
	}
	added := map[[2]string]string{}
	for _, c := range r.Changes {
		if c.Kind == evidence.New && c.Fresh.File != "" {
			added[[2]string{c.Fresh.File, c.Fresh.Title}] = c.Fresh.Tier
		}
	}
	tiers := map[string]string{}
	for _, t := range r.kept {
		if tier, ok := added[[2]string{t.File, t.Title}]; ok {
			tiers[t.Tier] = tier
		}
	}
	for _, kept := range slices.Sorted(maps.Keys(tiers)) {
		warnings.Warnf("doubled-tier", "", 0, "tests of the tier %s are also stored as %s, and those results are kept; to replace them, give the report as %s=FILE", tiers[kept], kept, kept)
	}
	return warnings
}

// accept adds the texts that have been proved for the first time to files.
func (r *run) accept(files map[string][]byte) (err error) {
	all, changed := accepted.AfterRun(r.p.Accepted, r.next.Model)
	if changed {
		files[r.p.Registry.Paths.Accepted], err = accepted.Encode(all)
	}
	return err
}
