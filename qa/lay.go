package qa

import (
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/qa/store"
)

// catalogViewpoint says whose runs count.
type catalogViewpoint struct {
	Branch string
	// Commit, if set, is that of a detached HEAD. Its runs count, whatever their branch.
	Commit string
	// WorkTrees joins the digests that the service's work tree has now.
	WorkTrees string
	// Uncommitted says that the work tree differs from the branch, so that its runs come last.
	Uncommitted bool
	// OwnEvidence says that the committed evidence is the branch's, and not that of another.
	OwnEvidence bool
	// Given is the ID of the run of the reports that the service was started with, if those count.
	Given string
}

// Counts reports whether a run is one of the viewpoint's.
func (vp catalogViewpoint) Counts(r *ledgerRun) bool {
	switch {
	case r.ID == vp.Given:
		return true
	case r.WorkTree != nil:
		return r.Branch == vp.Branch && slices.Contains(strings.Fields(vp.WorkTrees), r.WorkTree.Digest)
	case vp.Commit != "":
		return r.Commit == vp.Commit
	default:
		return r.Branch == vp.Branch
	}
}

// runs lists the viewpoint's runs in the order in which they are laid.
func (vp catalogViewpoint) runs(l *ledgerLedger) []*ledgerRun {
	var runs, last []*ledgerRun
	for _, r := range slices.Backward(l.NewestFirst()) {
		switch {
		case !vp.Counts(r) || r.ID == vp.Given:
		case vp.Uncommitted && r.WorkTree != nil:
			last = append(last, r)
		default:
			runs = append(runs, r)
		}
	}
	return append(runs, last...)
}

// catalogOrigin says where the result that counts for a test is from.
type catalogOrigin struct {
	// Run is nil for committed evidence.
	Run        *ledgerRun
	Failure    store.Document
	definition *catalogDefinition
}

// stack is one tier's runs, laid over its committed evidence.
type stack struct {
	*catalogCatalog
	tier    string
	results *trace.Results
	// origins has a function for each run of results, which gives the origin of its tests.
	origins []func(index int) catalogOrigin
	// older are the runs that are older than the evidence, and newer those after them.
	older, newer []*ledgerRun
}

func (c *catalogCatalog) newStack(tier string, stored []*catalogDefinition) *stack {
	tests := mapped(stored, func(d *catalogDefinition) *trace.Test { return d.Test })
	s := &stack{catalogCatalog: c, tier: tier, results: trace.NewResults(c.Project.Declared, tests)}
	s.origins = append(s.origins, func(i int) catalogOrigin { return catalogOrigin{definition: stored[i]} })
	return s
}

// stackFor lays a tier's runs. It goes on from the last stack, which may be nil,
// where runs have only been added since.
func (c *catalogCatalog) stackFor(tier string, vp catalogViewpoint, given *ledgerRun, runs []*ledgerRun, s *stack) *stack {
	if given != nil && given.Tier(tier) == nil {
		given = nil
	}
	// The given reports stand in for the earlier runs of their tiers.
	runs = without(runs, func(r *ledgerRun) bool { return r.Tier(tier) == nil || given != nil && r.Number < given.Number })
	cut := len(runs)
	for cut > 0 && !c.isOlder(runs[cut-1], tier) {
		cut--
	}
	older, newer := runs[:cut], runs[cut:]
	if s == nil || !slices.Equal(s.older, older) || !slices.Equal(s.newer, first(newer, len(s.newer))) {
		s = c.newStack(tier, c.stored[tier])
		if given != nil {
			s.layGiven(given)
		}
		s.layOlder(older, vp.OwnEvidence)
	}
	for _, r := range newer[len(s.newer):] {
		s.layRun(r, r.Sweeps, r.Doubted)
	}
	s.newer = newer
	return s
}

// layGiven lays the reports that the service was started with, as status does.
func (s *stack) layGiven(r *ledgerRun) {
	sweeps := r.Sweeps
	if !s.files.Options.Partial {
		sweeps = append(slices.Clip(sweeps), ledgerSweep{Whole: true, Tiers: []string{s.tier}})
	}
	s.layRun(r, sweeps, false)
}

// layOlder lays what is left of the runs that are older than the evidence. They
// make none of its results better. Where the evidence is the branch's own, it says
// which tests exist, so only what did not pass is laid.
func (s *stack) layOlder(runs []*ledgerRun, ownEvidence bool) {
	s.older = runs
	if len(runs) == 0 {
		return
	}
	past := s.newStack(s.tier, nil)
	for _, r := range runs {
		past.layRun(r, r.Sweeps, r.Doubted)
	}
	left := without(past.results.Standings(), func(st trace.Standing) bool {
		return st.Test.NotRun || ownEvidence && st.Test.Status == trace.Pass
	})
	origins := mapped(left, func(st trace.Standing) catalogOrigin { return past.origin(st.From) })
	s.origins = append(s.origins, func(i int) catalogOrigin { return origins[i] })
	tests := mapped(left, func(st trace.Standing) *trace.Test { return st.Test })
	s.results.Lay(trace.Run{Tests: tests, Partial: true, Doubted: true})
}

// layRun lays a run's catalogs, then its results. Of a run in doubt, only what did not pass counts.
func (s *stack) layRun(r *ledgerRun, sweeps []ledgerSweep, doubted bool) {
	tier := r.Tier(s.tier)
	if doubted {
		bad := without(tier.Results, func(result store.Result) bool { return result.Outcome.Status() == trace.Pass })
		s.lay(r, bad, trace.Run{Doubted: true}, nil)
		return
	}
	s.lay(r, tier.Listed, trace.Run{Listing: true}, sweeps)
	s.lay(r, tier.Results, trace.Run{}, sweeps)
}

// lay makes a trace.Run of some results. It is partial unless a sweep is about them.
func (s *stack) lay(r *ledgerRun, results []store.Result, run trace.Run, sweeps []ledgerSweep) {
	if len(results) == 0 {
		return
	}
	sweeps = without(sweeps, func(sweep ledgerSweep) bool {
		return sweep.OfCatalog() != run.Listing || !slices.Contains(sweep.Tiers, s.tier)
	})
	run.Tiers = []string{s.tier}
	run.Tests = mapped(results, func(result store.Result) *trace.Test {
		return s.defined[result.Definition].with(result.Outcome)
	})
	run.Partial = len(sweeps) == 0
	run.Prune = !slices.ContainsFunc(sweeps, func(sweep ledgerSweep) bool { return !sweep.Prune })
	run.HasFile = s.files.HasTestFile
	run.Scope = func(t *trace.Test) bool {
		return slices.ContainsFunc(sweeps, func(sweep ledgerSweep) bool { return s.covers(&sweep, t) })
	}
	s.results.Lay(run)
	s.origins = append(s.origins, func(i int) catalogOrigin {
		return catalogOrigin{r, results[i].Failure, s.defined[results[i].Definition]}
	})
}

func (s *stack) origin(source trace.Source) catalogOrigin { return s.origins[source.Run](source.Index) }

var scriptExtensions = []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"}

// covers reports whether a test is in the scope of a sweep.
func (c *catalogCatalog) covers(sweep *ledgerSweep, t *trace.Test) bool {
	switch {
	case sweep.Whole:
		return true
	case sweep.Suite != "":
		return slices.Contains(c.place(t).Suites, sweep.Suite)
	case slices.Contains(sweep.Spares, t.Status) && !t.NotRun:
		return false
	case t.File == "":
		return t.Status == trace.Pass // any other may be another runner's
	default:
		return slices.Contains(scriptExtensions, path.Ext(t.File)) && slices.Contains(sweep.Workspaces, c.place(t).Workspace)
	}
}
