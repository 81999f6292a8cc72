// Package catalog makes the views that the QA service answers from. For a viewpoint,
// it chooses the ledger's runs that count, has trace.Results lay them over the
// committed evidence, has the project link them, and indexes the outcome.
package catalog

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/store"
)

// Catalog makes the views of one reading of a project, as its runs grow.
// It is safe for concurrent use.
type Catalog struct {
	// Project has the behaviours of the semantic index, and Registry its suites.
	Project  *project.Project
	Registry *registry.Registry

	// files is the project as its files have it.
	files    *project.Project
	db       *store.Store
	links    map[string][]string
	evidence func() map[string]tierEvidence

	mu sync.Mutex
	// stored defines the committed evidence by tier, and defined has the ledger's definitions.
	stored  map[string][]*Definition
	tiers   []string
	defined []*Definition
	// unindexed are the definitions that search cannot find yet.
	unindexed []*Definition
	// deleted says of the files of the ledger's tests whether they are deleted.
	deleted map[string]bool
	tallies map[Viewpoint]*tally

	// placing guards the places, since the tiers are laid side by side.
	placing    sync.Mutex
	membership *plan.Membership
	workspaces *plan.Workspaces
	places     map[[3]string]*Place
}

// Definition is what a test is, whatever its result.
type Definition struct {
	ID   string
	Test *trace.Test
	*Place
	document store.Document
	// withOutcome holds one test for each outcome, so that trace.Results knows a repeat.
	withOutcome [store.Outcomes]*trace.Test
}

// Place is what tests of one file, tier and tags have in common.
type Place struct {
	Workspace    string
	Tags, Suites []string
	facets       []Facet
}

// Facet is a value to filter by, such as the tag layer:l1.
type Facet struct{ Kind, Value string }

// New returns the catalog of a project that was read at a time.
func New(p *project.Project, declared []SemanticIndex, db *store.Store, readAt time.Time) *Catalog {
	c := &Catalog{
		files: p, db: db, workspaces: plan.NewWorkspaces(p.FS),
		deleted: map[string]bool{}, places: map[[3]string]*Place{}, tallies: map[Viewpoint]*tally{},
		evidence: sync.OnceValue(func() map[string]tierEvidence { return surveyEvidence(p, readAt) }),
	}
	c.declare(declared)
	c.membership = plan.NewMembership(c.Registry)
	return c
}

// catchUp defines the committed evidence, and the tests that a ledger has gained.
func (c *Catalog) catchUp(l *ledger.Ledger) {
	var beside sync.WaitGroup
	if c.stored == nil {
		beside.Go(c.defineStored)
	}
	fresh := l.Definitions[min(len(c.defined), len(l.Definitions)):]
	tests := make([]trace.Test, len(fresh))
	parallel.Light(len(fresh), func(i int) {
		tests[i] = fresh[i].Test()
		tests[i].Status = trace.Pass
		tests[i].Modules = c.files.Route(&tests[i])
	})
	beside.Wait()
	var newFiles []string
	for i := range tests {
		t := &tests[i]
		c.addTier(t.Tier)
		c.defined = append(c.defined, c.define(fresh[i].ID, t))
		if _, asked := c.deleted[t.File]; !asked {
			c.deleted[t.File] = false
			newFiles = append(newFiles, t.File)
		}
	}
	maps.Copy(c.deleted, c.files.DeletedAmong(newFiles))
}

func (c *Catalog) defineStored() {
	c.stored = map[string][]*Definition{}
	// The project adds the reviews itself, when it is linked.
	for _, d := range c.defineAll(lists.Without(c.files.Stored, isReview)) {
		c.addTier(d.Test.Tier)
		c.stored[d.Test.Tier] = append(c.stored[d.Test.Tier], d)
	}
}

func isReview(t *trace.Test) bool { return t.Tier == trace.TierReview }

func (c *Catalog) addTier(tier string) {
	if !slices.Contains(c.tiers, tier) {
		c.tiers = append(c.tiers, tier)
	}
}

func (c *Catalog) defineAll(tests []*trace.Test) (list []*Definition) {
	for i, id := range ledger.TestIDs(tests) {
		list = append(list, c.define(id, tests[i]))
	}
	return list
}

func (c *Catalog) define(id string, t *trace.Test) *Definition {
	d := &Definition{ID: id, Test: t, Place: c.place(t)}
	d.withOutcome[store.OutcomeOf(t.Status)] = t
	c.unindexed = append(c.unindexed, d)
	return d
}

// with returns the test with an outcome. One that was only listed is not run.
func (d *Definition) with(outcome store.Outcome) *trace.Test {
	if d.withOutcome[outcome] == nil {
		t := *d.Test
		t.Status = cmp.Or(outcome.Status(), trace.Skip)
		t.NotRun = outcome == 0
		d.withOutcome[outcome] = &t
	}
	return d.withOutcome[outcome]
}

func (c *Catalog) place(t *trace.Test) *Place {
	key := [3]string{t.Tier, t.File, strings.Join(t.Tags(), "\x00")}
	c.placing.Lock()
	defer c.placing.Unlock()
	if known := c.places[key]; known != nil {
		return known
	}
	p := &Place{Workspace: c.workspaces.Of(t.File), Tags: c.membership.Tags(t), Suites: c.membership.Suites(t)}
	folder := t.File // a Go test has its package's folder for a file
	if path.Ext(folder) != "" || folder == "" {
		folder = path.Dir(folder)
	}
	p.facets = []Facet{{"workspace", p.Workspace}, {"tier", t.Tier}, {"folder", folder}}
	for _, tag := range p.Tags {
		p.facets = append(p.facets, Facet{"tag", tag})
	}
	for _, suite := range p.Suites {
		p.facets = append(p.facets, Facet{"suite", suite})
	}
	c.places[key] = p
	return p
}

// index lets search find the definitions that are new.
func (c *Catalog) index(ctx context.Context) error {
	documents, err := c.db.Index(ctx, store.TextStart, len(c.unindexed), func(i int) string {
		d := c.unindexed[i]
		return strings.Join(slices.Concat(d.Test.Groups, []string{d.Test.Title, d.Test.File}, d.Tags, d.Test.IDs), " ")
	})
	for i, document := range documents {
		c.unindexed[i].document = document
	}
	c.unindexed = c.unindexed[len(documents):]
	return err
}
