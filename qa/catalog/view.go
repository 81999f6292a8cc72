package catalog

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/suggest"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/internal/parallel"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/store"
)

// View is the project traced over the results of one viewpoint, and indexed
// for every question. It never changes.
type View struct {
	Viewpoint
	*tracing
	Ledger *ledger.Ledger
	// Project is as its files have it. Registry also has the suites of the semantic index.
	Project  *project.Project
	Registry *registry.Registry
	Suites   []*Suite
	// Definitions are the ledger's, by their numbers.
	Definitions []*Definition
	// PlanIndex and Vertices, which lists the whole graph, do their work on the first call.
	PlanIndex func() *plan.Index
	Vertices  func() []Vertex

	// Retry says that a search has failed, so that the view should be made again.
	Retry atomic.Bool

	catalog *Catalog
	// origins has the origin of each test that was laid, and failed those with a failure's text.
	origins []Origin
	failed  []int
	// sourcesOfParents does its work on the first call.
	sourcesOfParents func() map[*trace.Requirement][]Source
}

// tracing is the part of a view that follows from the tests and their statuses.
type tracing struct {
	// Linked is the project with these tests, and with the behaviours of the semantic index.
	Linked *project.Project
	// Suggester does its work on the first call.
	Suggester func() *suggest.Index
	// given are the results before the project added its own, such as reviews.
	given []*trace.Test

	Tests     []*Test
	TestsWith map[Facet][]uint32
	testByID  map[string]*Test
	testOf    map[*trace.Test]*Test

	Behaviours     []*Behaviour
	BehavioursWith map[Facet][]uint32
	behaviourByID  map[string]*Behaviour

	bottomUp []*trace.Requirement
	levels   *view.Levels
	causes   view.Causes

	testDocuments, behaviourDocuments, suiteDocuments []store.Document
	// unindexed says why search cannot be trusted, as on a full disk.
	unindexed error
}

// tally is what the last view of a viewpoint leaves for the next.
type tally struct {
	stacks  map[string]*stack
	laid    []laidTest
	tracing *tracing
}

// laidTest is all of a result that tracing depends on.
type laidTest struct {
	result             *trace.Test
	definition, listed *Definition
	// deleted marks a run's result whose file has been deleted, which is then worth as little as a stored one.
	fromRun, deleted bool
}

// View lays the runs of a viewpoint over the committed evidence, and traces the
// results. Most runs change no status, and then the last tracing still holds.
func (c *Catalog) View(ctx context.Context, l *ledger.Ledger, vp Viewpoint) *View {
	c.mu.Lock()
	defer c.mu.Unlock()
	var beside sync.WaitGroup
	if l.Seq > 0 {
		beside.Go(func() { c.evidence() }) // laying a run needs it
	}
	c.catchUp(l)
	var unindexed error
	beside.Go(func() { unindexed = c.index(ctx) })

	if c.tallies[vp] == nil {
		MakeRoom(c.tallies)
		c.tallies[vp] = &tally{stacks: map[string]*stack{}}
	}
	last := c.tallies[vp]
	v := &View{Viewpoint: vp, Ledger: l, Project: c.files, Registry: c.Registry, Definitions: c.defined, catalog: c}
	laid := v.lay(last.stacks)
	beside.Wait()
	v.tracing = last.tracing
	if v.tracing == nil || v.unindexed != nil || !slices.Equal(laid, last.laid) {
		v.tracing = &tracing{unindexed: unindexed}
		v.trace(ctx, laid)
	}
	last.laid = laid
	last.tracing = v.tracing
	v.addSuites()
	v.PlanIndex = sync.OnceValue(v.newPlanIndex)
	v.Vertices = sync.OnceValue(v.listVertices)
	v.sourcesOfParents = sync.OnceValue(v.findSourcesOfParents)
	return v
}

func (v *View) lay(stacks map[string]*stack) (laid []laidTest) {
	runs := v.runs(v.Ledger)
	tiers := v.catalog.tiers
	laidStacks := parallel.Map(tiers, func(tier string) *stack {
		return v.catalog.stackFor(tier, v.Viewpoint, v.Ledger.Run(v.Given), runs, stacks[tier])
	})
	for i, s := range laidStacks {
		stacks[tiers[i]] = s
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
func (v *View) trace(ctx context.Context, laid []laidTest) {
	c := v.catalog
	copies := make([]trace.Test, len(laid))
	results := make([]*trace.Test, len(laid))
	parallel.Light(len(laid), func(i int) {
		t := laid[i]
		copies[i] = *t.result
		if t.deleted {
			copies[i] = *t.result.Unseen()
		}
		copies[i].Duration = v.Ledger.UsualDuration(t.definition.ID)
		if ids := c.links[t.named().ID]; ids != nil {
			copies[i].IDs = slices.Concat(t.result.IDs, ids)
		}
		results[i] = &copies[i]
	})
	reviews := lists.Without(c.files.Stored, func(t *trace.Test) bool { return !isReview(t) })
	v.given = append(results, reviews...)
	linked := c.Project.WithTests(v.given)
	v.Linked = linked
	v.Suggester = sync.OnceValue(func() *suggest.Index { return suggest.New(linked) })

	// The project keeps the tests in their order, and puts those that it adds, such as reviews, last.
	laid = slices.Clip(laid)
	for _, d := range c.defineAll(linked.Tests[len(laid):]) {
		laid = append(laid, laidTest{definition: d})
	}
	v.unindexed = cmp.Or(v.unindexed, c.index(ctx))
	v.addTests(linked.Tests, laid)
	v.addLevels(linked.Model)
	v.addBehaviours(linked.Requirements)
	v.unindexed = cmp.Or(v.unindexed, v.indexTexts(ctx))
}

// OfFiles returns the project as its files have it, with the view's results in place of its stored ones.
func (v *View) OfFiles() *project.Project {
	if v.catalog.Project == v.Project {
		return v.Linked // no semantic index adds to it
	}
	return v.Project.WithTests(v.given)
}

// placed returns the definition that says where a test is. A listing tells the file of a result that has none.
func (t laidTest) placed() *Definition {
	if t.listed != nil && t.definition.Test.File == "" {
		return t.listed
	}
	return t.definition
}

// named returns the definition whose ID the test has.
func (t laidTest) named() *Definition {
	if t.fromRun {
		return t.definition
	}
	return t.placed()
}

func (v *View) indexTexts(ctx context.Context) error {
	texts := view.Map(v.Behaviours, func(b *Behaviour) string {
		return strings.Join([]string{b.ID, b.FullText(), b.Persona, b.Goal, b.Given, b.When, b.Then}, " ")
	})
	for _, s := range v.Registry.Suites {
		texts = append(texts, strings.Join([]string{s.ID, s.Label, s.Intent, s.Job}, " "))
	}
	documents, err := v.catalog.db.Index(ctx, store.WholeText, len(texts), func(i int) string { return texts[i] })
	if err == nil {
		v.behaviourDocuments = documents[:len(v.Behaviours)]
		v.suiteDocuments = documents[len(v.Behaviours):]
	}
	return err
}

func (v *View) newPlanIndex() *plan.Index {
	return plan.NewIndex(plan.Catalog{
		Registry:      v.Registry,
		IDs:           view.Map(v.Tests, func(t *Test) string { return t.ID }),
		Tests:         view.Map(v.Tests, func(t *Test) *trace.Test { return t.Result }),
		Requirements:  view.Map(v.Behaviours, func(b *Behaviour) *trace.Requirement { return b.Requirement }),
		SuiteDuration: v.Ledger.SuiteDuration,
		Search:        v.about,
	})
}
