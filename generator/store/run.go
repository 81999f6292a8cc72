package store

import (
	"maps"
	"slices"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/evidence"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/read/signoff"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

// run is one test run on its way into the evidence sets.
type run struct {
	// Run has its tests as they will be stored.
	trace.Run
	p       *project.Project
	opts    Options
	reports []*report.Report
	// reviews are the live reviews, as they will be stored.
	reviews []*trace.Test

	// laid says how the run differs from the stored tests. Its missing tests include the deleted ones.
	laid *trace.Laid
	// was maps a test of the run to the stored test that it replaces.
	was map[*trace.Test]*trace.Test
	// kept are the stored tests that stay, and isKept holds the same.
	kept   []*trace.Test
	isKept map[*trace.Test]bool
	// deleted are the stored tests that are dropped because their files were deleted.
	deleted []*trace.Test

	// notRun are the tests with claims that will have no result.
	notRun []*trace.Test
	// recorded has the record of each stored test whose source claims other IDs today.
	recorded map[*trace.Test]*trace.Test

	artifacts *hasher
	// whereabouts says where each test file is. findFiles sets it.
	whereabouts map[string]project.Whereabouts
	// next is the project as it will be once the run is stored. link sets it.
	next *project.Project
}

func newRun(p *project.Project, reports []*report.Report, opts Options) (*run, error) {
	r := &run{Run: p.NewRun(reports, opts.Partial), p: p, opts: opts, reports: reports, artifacts: newHasher(p)}
	var faults trace.Diagnostics
	for _, given := range reports {
		if given.Listing {
			faults.Errorf("no-tests", given.Name, 0,
				"none of the tests in this report was run, as in a listing; give the report of a run")
		}
		if len(r.Tests) == 0 {
			faults.Errorf("no-tests", given.Name, 0,
				"the run has no tests, so the stored evidence stays as it is; check the runner's filter")
		}
	}
	if err := faults.Err(); err != nil {
		return nil, err
	}
	r.lay()
	r.findClaims()
	for _, t := range p.Tests {
		if isLiveReview(t) {
			r.reviews = append(r.reviews, new(evidence.Stored(t, t.IDs)))
		}
	}
	return r, nil
}

// isLiveReview reports whether a test is a review that was read from its source, and not from a set.
func isLiveReview(t *trace.Test) bool { return t.Review() != nil && t.Review().Live }

// lay lays the run over the stored tests, and sorts out what stays of them.
func (r *run) lay() {
	twins, originalOf := r.twins()
	results := trace.NewResults(r.p.Declared, slices.Concat(r.p.Stored, twins))
	r.Prune = true // the tests that a short run lacks are dropped, unless losses refuses the run
	r.laid = results.Lay(r.Run)

	// The run's tests come last.
	all := results.Tests()
	earlier := all[:len(all)-len(r.Tests)]
	r.takeTests(all[len(earlier):])
	r.was = make(map[*trace.Test]*trace.Test, len(r.laid.Pairs))
	for _, pair := range r.laid.Pairs {
		r.was[pair.Later] = pair.Earlier
		if original := originalOf[pair.Earlier]; original != nil {
			r.was[pair.Later] = original
		}
	}
	r.isKept = make(map[*trace.Test]bool, len(earlier))
	for _, t := range earlier {
		if r.p.IsDeleted(t) {
			r.deleted = append(r.deleted, t)
			continue
		}
		r.kept = append(r.kept, t)
		r.isKept[t] = true
	}
	r.laid.Missing = append(r.laid.Missing, r.deleted...)
}

// takeTests turns the tests that Lay gave back into the form in which they are stored.
func (r *run) takeTests(laid []*trace.Test) {
	parallel.Light(len(laid), func(i int) {
		t := laid[i]
		if t != r.Tests[i] {
			r.p.Place(t) // laying gave it more IDs
		}
		unclaimed := *t
		unclaimed.SetClaims(nil)
		*t = evidence.Stored(t, r.p.Declared.Cited(&unclaimed))
	})
	r.Tests = laid
}

// twins splits up stored tests that were read as one. Two modules can each have a
// test of the same title, and with no file to tell them apart, their records load as
// one test. Where the run has both again, twins returns a copy for the second to replace.
func (r *run) twins() (twins []*trace.Test, originalOf map[*trace.Test]*trace.Test) {
	if !slices.ContainsFunc(r.p.Stored, func(t *trace.Test) bool { return r.spareRecords(t) > 0 }) {
		return nil, nil
	}
	matching := r.p.Declared.Match(r.p.Stored, r.Tests)
	var spares []*trace.Test
	originalOf = map[*trace.Test]*trace.Test{}
	for _, pair := range matching.Pairs {
		for range min(r.spareRecords(pair.Earlier), len(matching.Added)) {
			spare := new(*pair.Earlier)
			spares = append(spares, spare)
			originalOf[spare] = pair.Earlier
		}
	}
	for _, pair := range r.p.Declared.Match(spares, matching.Added).Pairs {
		if pair.Earlier.Status == pair.Later.Status {
			twins = append(twins, pair.Earlier)
		}
	}
	return twins, originalOf
}

// spareRecords counts the records, beyond the first, of a stored test that has no file.
func (r *run) spareRecords(t *trace.Test) int {
	switch {
	case t.File != "" || !slices.Contains(r.Tiers, t.Tier):
		return 0
	case len(t.Modules) == 0 && r.p.Registry.CopiesShared():
		return len(r.p.Sets) - 1
	default:
		return max(0, len(t.Modules)-1)
	}
}

// losses finds what the run would drop that is more likely an accident than not.
func (r *run) losses() (faults trace.Diagnostics) {
	for _, d := range project.Shortfalls(r.Run, r.laid.Lacking) {
		faults.Errorf(d.Code, d.File, d.Line, "%s; give every report of the run, keep them with --partial, "+
			"or drop them with --prune", d.Message)
	}
	notPassing := map[string][]*trace.Test{}
	for _, t := range r.deleted {
		if t.Status != trace.Pass {
			notPassing[t.File] = append(notPassing[t.File], t)
		}
	}
	for file, tests := range notPassing {
		faults.Errorf("deleted-test", file, 0, "this deleted file has stored tests that did not pass: %s; "+
			"restore it, or drop them with --prune", project.NameTests(tests))
	}
	for _, t := range r.laid.Missing {
		if t.Chain() != nil {
			faults.Errorf("lost-chain", t.Origin, t.Line, "the run lacks %q, "+
				"whose record holds a traceability chain; move the chain to another record, or drop it with --prune", t.Title)
		}
	}
	return faults
}

// link traces the project as it will be, since what would not load again must not
// be written. It returns the warnings about the reports; the project's others are
// for `status` and `check` to give.
func (r *run) link() (trace.Diagnostics, error) {
	r.next = r.p.WithTests(slices.Concat(r.kept, r.Tests))
	names := map[string]bool{}
	for _, given := range r.reports {
		names[given.Name] = true
	}
	ofProject := func(d trace.Diagnostic) bool { return !names[d.File] }
	return slices.DeleteFunc(slices.Clone(r.next.Diagnostics), ofProject), r.next.Diagnostics.Err()
}

// doubledTiers warns where the run has tests that are stored under another tier.
// Those stored results would go on counting, and never be replaced.
func (r *run) doubledTiers() (warnings trace.Diagnostics) {
	if len(r.kept) == 0 {
		return nil
	}
	added := map[trace.Key]string{}
	for _, t := range r.laid.Added {
		if t.File != "" {
			added[trace.Key{File: t.File, Title: t.Title}] = t.Tier
		}
	}
	tiers := map[string]string{}
	for _, t := range r.kept {
		tier, doubled := added[trace.Key{File: t.File, Title: t.Title}]
		if doubled && tier != t.Tier {
			tiers[t.Tier] = tier
		}
	}
	for _, kept := range slices.Sorted(maps.Keys(tiers)) {
		warnings.Warnf("doubled-tier", "", 0, "tests of the tier %s are also stored as %s, "+
			"and those results are kept; to replace them, give the report as %s=FILE", tiers[kept], kept, kept)
	}
	return warnings
}

// accept adds the accepted texts to files, if the run or a merge has changed them.
func (r *run) accept(files map[string][]byte) (err error) {
	file := r.p.Registry.Paths.Accepted
	all, changed := signoff.AcceptedAfterRun(r.p.Accepted, r.next.Model)
	if changed || slices.Contains(r.p.Merged, file) {
		files[file], err = signoff.EncodeAccepted(all)
	}
	return err
}
