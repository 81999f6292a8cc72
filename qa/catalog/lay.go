package catalog

import (
	"path"
	"slices"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/store"
)

// Origin says where the result that counts for a test is from.
type Origin struct {
	// Run is nil for committed evidence.
	Run        *ledger.Run
	Failure    store.Document
	definition *Definition
}

// stack is one tier's runs, laid over its committed evidence.
type stack struct {
	*Catalog
	tier    string
	results *trace.Results
	// origins has a function for each run of results, which gives the origin of its tests.
	origins []func(index int) Origin
	// older are the runs that are older than the evidence, and newer those after them.
	older, newer []*ledger.Run
}

func (c *Catalog) newStack(tier string, stored []*Definition) *stack {
	tests := view.Map(stored, func(d *Definition) *trace.Test { return d.Test })
	s := &stack{Catalog: c, tier: tier, results: trace.NewResults(c.Project.Declared, tests)}
	s.origins = append(s.origins, func(i int) Origin { return Origin{definition: stored[i]} })
	return s
}

// stackFor lays a tier's runs. It goes on from the last stack, which may be nil,
// where runs have only been added since.
func (c *Catalog) stackFor(tier string, vp Viewpoint, given *ledger.Run, runs []*ledger.Run, s *stack) *stack {
	if given != nil && given.Tier(tier) == nil {
		given = nil
	}
	// The given reports stand in for the earlier runs of their tiers.
	runs = lists.Without(runs, func(r *ledger.Run) bool {
		return r.Tier(tier) == nil || given != nil && r.Number < given.Number
	})
	cut := len(runs)
	for cut > 0 && !c.isOlder(runs[cut-1], tier) {
		cut--
	}
	older, newer := runs[:cut], runs[cut:]
	if s == nil || !slices.Equal(s.older, older) || !slices.Equal(s.newer, lists.First(newer, len(s.newer))) {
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
func (s *stack) layGiven(r *ledger.Run) {
	sweeps := r.Sweeps
	if !s.files.Options.Partial {
		sweeps = append(slices.Clip(sweeps), ledger.Sweep{Whole: true, Tiers: []string{s.tier}})
	}
	s.layRun(r, sweeps, false)
}

// layOlder lays what is left of the runs that are older than the evidence. They
// make none of its results better. Where the evidence is the branch's own, it says
// which tests exist, so only what did not pass is laid.
func (s *stack) layOlder(runs []*ledger.Run, ownEvidence bool) {
	s.older = runs
	if len(runs) == 0 {
		return
	}
	past := s.newStack(s.tier, nil)
	for _, r := range runs {
		past.layRun(r, r.Sweeps, r.Doubted)
	}
	left := lists.Without(past.results.Standings(), func(st trace.Standing) bool {
		return st.Test.NotRun || ownEvidence && st.Test.Status == trace.Pass
	})
	origins := view.Map(left, func(st trace.Standing) Origin { return past.origin(st.From) })
	s.origins = append(s.origins, func(i int) Origin { return origins[i] })
	tests := view.Map(left, func(st trace.Standing) *trace.Test { return st.Test })
	s.results.Lay(trace.Run{Tests: tests, Partial: true, Doubted: true})
}

// layRun lays a run's catalogs, then its results. Of a run in doubt, only what did not pass counts.
func (s *stack) layRun(r *ledger.Run, sweeps []ledger.Sweep, doubted bool) {
	tier := r.Tier(s.tier)
	if doubted {
		bad := lists.Without(tier.Results, func(result store.Result) bool { return result.Outcome.Status() == trace.Pass })
		s.lay(r, bad, trace.Run{Doubted: true}, nil)
		return
	}
	s.lay(r, tier.Listed, trace.Run{Listing: true}, sweeps)
	s.lay(r, tier.Results, trace.Run{}, sweeps)
}

// lay makes a trace.Run of some results. It is partial unless a sweep is about them.
func (s *stack) lay(r *ledger.Run, results []store.Result, run trace.Run, sweeps []ledger.Sweep) {
	if len(results) == 0 {
		return
	}
	sweeps = lists.Without(sweeps, func(sweep ledger.Sweep) bool {
		return sweep.OfCatalog() != run.Listing || !slices.Contains(sweep.Tiers, s.tier)
	})
	run.Tiers = []string{s.tier}
	run.Tests = view.Map(results, func(result store.Result) *trace.Test {
		return s.defined[result.Definition].with(result.Outcome)
	})
	run.Partial = len(sweeps) == 0
	run.Prune = !slices.ContainsFunc(sweeps, func(sweep ledger.Sweep) bool { return !sweep.Prune })
	run.HasFile = s.files.HasTestFile
	run.Scope = func(t *trace.Test) bool {
		return slices.ContainsFunc(sweeps, func(sweep ledger.Sweep) bool { return s.covers(&sweep, t) })
	}
	s.results.Lay(run)
	s.origins = append(s.origins, func(i int) Origin {
		return Origin{r, results[i].Failure, s.defined[results[i].Definition]}
	})
}

func (s *stack) origin(source trace.Source) Origin { return s.origins[source.Run](source.Index) }

var scriptExtensions = []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"}

// covers reports whether a test is in the scope of a sweep.
func (c *Catalog) covers(sweep *ledger.Sweep, t *trace.Test) bool {
	switch {
	case sweep.Whole:
		return true
	case len(sweep.Names) > 0:
		_, named := slices.BinarySearch(sweep.Names, ledger.SweepName(t))
		return named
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
