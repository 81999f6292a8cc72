package qa

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/qa/store"
)

// catalogMaxViews is how many viewpoints stay traced.
const catalogMaxViews = 4

// catalogView is the project traced over the results of one viewpoint, and indexed
// for every question. It never changes.
type catalogView struct {
	catalogViewpoint
	*tracing
	Ledger   *ledgerLedger
	Registry *registry.Registry
	Suites   []*catalogSuite
	// Definitions are the ledger's, by their numbers.
	Definitions []*catalogDefinition
	PlanIndex   func() *plan.Index

	// Retry says that a search has failed, so that the view should be made again.
	Retry atomic.Bool

	catalog *catalogCatalog
	// origins has the origin of each test that was laid, and failed those with a failure's text.
	origins []catalogOrigin
	failed  []int
}

// tracing is the part of a view that follows from the tests and their statuses.
type tracing struct {
	Tests     []*catalogTest
	TestsWith map[catalogFacet][]uint32
	testByID  map[string]*catalogTest
	testOf    map[*trace.Test]*catalogTest

	Behaviours     []*catalogBehaviour
	BehavioursWith map[catalogFacet][]uint32
	behaviourByID  map[string]*catalogBehaviour

	testDocuments, behaviourDocuments, suiteDocuments []store.Document
	// unindexed says why search cannot be trusted, as on a full disk.
	unindexed error
}

// catalogTest is a test with the result that counts.
type catalogTest struct {
	// Result is the test as the verdicts were made from it.
	Result *trace.Test
	*catalogDefinition
	// ID is unique in the view, which its definition's need not be.
	ID string
	// Number is its place in the view.
	Number     int
	Behaviours []*catalogBehaviour
	// listed is its definition in a catalog that is newer than its result, or nil.
	listed *catalogDefinition
}

// Status is empty for a test that is not run.
func (t *catalogTest) Status() trace.Status {
	if t.Result.NotRun {
		return ""
	}
	return t.Result.Status
}

// catalogNeverRun is the value of the status facet for the tests that are not run.
const catalogNeverRun = "never-run"

// StatusFacet is the test's value of the status facet.
func (t *catalogTest) StatusFacet() string { return cmp.Or(string(t.Status()), catalogNeverRun) }

// tally is what the last view of a viewpoint leaves for the next.
type tally struct {
	stacks  map[string]*stack
	laid    []laidTest
	tracing *tracing
}

// laidTest is all of a result that tracing depends on.
type laidTest struct {
	result             *trace.Test
	definition, listed *catalogDefinition
	// deleted marks a run's result whose file has been deleted, which is then worth as little as a stored one.
	fromRun, deleted bool
}

// View lays the runs of a viewpoint over the committed evidence, and traces the
// results. Most runs change no status, and then the last tracing still holds.
func (c *catalogCatalog) View(ctx context.Context, l *ledgerLedger, vp catalogViewpoint) *catalogView {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.catchUp(l)
	var unindexed error
	var indexing sync.WaitGroup
	indexing.Go(func() { unindexed = c.index(ctx) })

	if c.tallies[vp] == nil {
		if len(c.tallies) == catalogMaxViews {
			clear(c.tallies)
		}
		c.tallies[vp] = &tally{stacks: map[string]*stack{}}
	}
	last := c.tallies[vp]
	v := &catalogView{catalogViewpoint: vp, Ledger: l, Registry: c.Registry, Definitions: c.defined, catalog: c}
	laid := v.lay(last.stacks)
	indexing.Wait()
	v.tracing = last.tracing
	if v.tracing == nil || v.unindexed != nil || !slices.Equal(laid, last.laid) {
		v.tracing = &tracing{unindexed: unindexed}
		v.trace(ctx, laid)
	}
	last.laid = laid
	last.tracing = v.tracing
	v.addSuites()
	v.PlanIndex = sync.OnceValue(v.newPlanIndex)
	return v
}

func (v *catalogView) lay(stacks map[string]*stack) (laid []laidTest) {
	runs := v.runs(v.Ledger)
	for _, tier := range v.catalog.tiers {
		s := v.catalog.stackFor(tier, v.catalogViewpoint, v.Ledger.Run(v.Given), runs, stacks[tier])
		stacks[tier] = s
		standings := s.results.Standings()
		laid = slices.Grow(laid, len(standings))
		v.origins = slices.Grow(v.origins, len(standings))
		for _, standing := range standings {
			origin := s.origin(standing.From)
			t := laidTest{result: standing.Test, definition: origin.definition, fromRun: origin.Run != nil}
			t.deleted = t.fromRun && v.OwnEvidence && origin.Run.ID != v.Given && v.catalog.deleted[t.result.File]
			if standing.Listed.Run != 0 {
				t.listed = s.origin(standing.Listed).definition
			}
			if origin.Failure != 0 {
				v.failed = append(v.failed, len(laid))
			}
			laid = append(laid, t)
			v.origins = append(v.origins, origin)
		}
	}
	return laid
}

// trace links the results, once, and indexes the tests and the behaviours.
func (v *catalogView) trace(ctx context.Context, laid []laidTest) {
	c := v.catalog
	copies := make([]trace.Test, len(laid))
	results := make([]*trace.Test, len(laid))
	for i, t := range laid {
		copies[i] = *t.result
		if t.deleted {
			copies[i] = *t.result.Unseen()
		}
		copies[i].Duration = v.Ledger.UsualDuration(t.definition.ID)
		if ids := c.links[t.named().ID]; ids != nil {
			copies[i].IDs = slices.Concat(t.result.IDs, ids)
		}
		results[i] = &copies[i]
	}
	reviews := without(c.files.Stored, func(t *trace.Test) bool { return !isReview(t) })
	linked := c.Project.WithTests(append(results, reviews...))

	// The project keeps the tests in their order, and puts those that it adds, such as reviews, last.
	laid = slices.Clip(laid)
	for _, d := range c.defineAll(linked.Tests[len(laid):]) {
		laid = append(laid, laidTest{definition: d})
	}
	v.unindexed = cmp.Or(v.unindexed, c.index(ctx))
	v.addTests(linked.Tests, laid)
	v.addBehaviours(linked.Requirements)
	v.unindexed = errors.Join(v.unindexed, v.indexTexts(ctx))
}

// placed returns the definition that says where a test is. A listing tells the file of a result that has none.
func (t laidTest) placed() *catalogDefinition {
	if t.listed != nil && t.definition.Test.File == "" {
		return t.listed
	}
	return t.definition
}

// named returns the definition whose ID the test has.
func (t laidTest) named() *catalogDefinition {
	if t.fromRun {
		return t.definition
	}
	return t.placed()
}

func (v *catalogView) addTests(results []*trace.Test, laid []laidTest) {
	all := make([]catalogTest, len(laid))
	v.TestsWith = map[catalogFacet][]uint32{}
	v.testByID = make(map[string]*catalogTest, len(all))
	v.testOf = make(map[*trace.Test]*catalogTest, len(all))
	for i, source := range laid {
		t := &all[i]
		*t = catalogTest{results[i], source.placed(), source.named().ID, i, nil, source.listed}
		v.Tests = append(v.Tests, t)
		v.testOf[t.Result] = t
		v.testDocuments = append(v.testDocuments, t.document)
		// An ID's history is that of its runs, so a run's test has the first claim to it.
		if source.fromRun || v.testByID[t.ID] == nil {
			v.testByID[t.ID] = t
		}
		status := catalogFacet{"status", t.StatusFacet()}
		v.TestsWith[status] = append(v.TestsWith[status], uint32(i))
		for _, f := range t.facets {
			v.TestsWith[f] = append(v.TestsWith[f], uint32(i))
		}
	}
	if len(v.testByID) < len(all) {
		v.renumber()
	}
}

// renumber gives the next free number to each test whose ID another has.
func (v *catalogView) renumber() {
	last := map[string]int{}
	for _, t := range v.Tests {
		for title := ledgerNumbered(t.ID, 1); v.testByID[t.ID] != t; {
			last[title]++
			t.ID = ledgerNumbered(title, last[title])
			v.testByID[t.ID] = cmp.Or(v.testByID[t.ID], t)
		}
	}
}

// Test returns the test of an ID, or nil.
func (v *catalogView) Test(id string) *catalogTest { return v.testByID[id] }

// TestOf returns the test that a trace leads to.
func (v *catalogView) TestOf(t trace.Trace) *catalogTest { return v.testOf[t.Test] }

// Past returns a test that the view lacks with its last result on any branch, or nil.
func (v *catalogView) Past(id string) (*catalogTest, catalogOrigin) {
	number, known := v.Ledger.LastDefinition(id)
	if !known {
		return nil, catalogOrigin{}
	}
	var origin catalogOrigin
	result := *v.Definitions[number].Test.Unseen()
	for _, last := range v.Ledger.History(id, 1) {
		origin = catalogOrigin{Run: v.Ledger.RunOf(last), Failure: last.Failure}
		result.Status = last.Outcome.Status()
		result.NotRun = false
	}
	return &catalogTest{Result: &result, ID: id, catalogDefinition: v.Definitions[number]}, origin
}

// OriginOf says where the result of one of the view's tests is from.
func (v *catalogView) OriginOf(t *catalogTest) catalogOrigin {
	if t.Number >= len(v.origins) {
		return catalogOrigin{}
	}
	return v.origins[t.Number]
}

// catalogSource says whose a result is.
type catalogSource string

// Only a result that is catalogFromBranch is the branch's own.
const (
	catalogFromBranch   catalogSource = "branch"
	catalogFromWorkTree catalogSource = "work_tree"
	catalogFromChanges  catalogSource = "unknown_changes"
	catalogFromReport   catalogSource = "given_report"
	catalogFromEvidence catalogSource = "committed_evidence"
)

// SourceOf says whose the result of one of the view's tests is.
func (v *catalogView) SourceOf(t *catalogTest) catalogSource {
	switch r := v.OriginOf(t).Run; {
	case r == nil:
		return catalogFromEvidence
	case r.ID == v.Given:
		return catalogFromReport
	case r.WorkTree != nil:
		return catalogFromWorkTree
	case r.Dirty:
		return catalogFromChanges
	default:
		return catalogFromBranch
	}
}

func (v *catalogView) indexTexts(ctx context.Context) error {
	texts := mapped(v.Behaviours, func(b *catalogBehaviour) string {
		return strings.Join([]string{b.ID, b.FullText(), b.Persona, b.Goal, b.Given, b.When, b.Then}, " ")
	})
	for _, s := range v.Registry.Suites {
		texts = append(texts, strings.Join([]string{s.ID, s.Label, s.Intent, s.Job}, " "))
	}
	documents, err := v.catalog.db.IndexWhole(ctx, len(texts), func(i int) string { return texts[i] })
	if err == nil {
		v.behaviourDocuments = documents[:len(v.Behaviours)]
		v.suiteDocuments = documents[len(v.Behaviours):]
	}
	return err
}

func (v *catalogView) newPlanIndex() *plan.Index {
	return plan.NewIndex(plan.Catalog{
		Registry:      v.Registry,
		IDs:           mapped(v.Tests, func(t *catalogTest) string { return t.ID }),
		Tests:         mapped(v.Tests, func(t *catalogTest) *trace.Test { return t.Result }),
		Requirements:  mapped(v.Behaviours, func(b *catalogBehaviour) *trace.Requirement { return b.Requirement }),
		SuiteDuration: v.Ledger.SuiteDuration,
		Search:        v.about,
	})
}
