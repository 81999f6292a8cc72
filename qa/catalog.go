package qa

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
	"github.com/provedby/provedby/qa/store"
)

// catalogCatalog makes the views of one reading of a project, as its runs grow.
// It is safe for concurrent use.
type catalogCatalog struct {
	// Project has the behaviours of the semantic index, and Registry its suites.
	Project  *project.Project
	Registry *registry.Registry

	// files is the project as its files have it.
	files    *project.Project
	db       *store.Store
	links    map[string][]string
	evidence func() map[string]*tierEvidence

	mu sync.Mutex
	// stored defines the committed evidence by tier, and defined has the ledger's definitions.
	stored  map[string][]*catalogDefinition
	tiers   []string
	defined []*catalogDefinition
	// unindexed are the definitions that search cannot find yet.
	unindexed []*catalogDefinition
	// deleted says of the files of the ledger's tests whether they are deleted.
	deleted    map[string]bool
	membership *plan.Membership
	workspaces *plan.Workspaces
	places     map[[3]string]*catalogPlace
	tallies    map[catalogViewpoint]*tally
}

// catalogDefinition is what a test is, whatever its result.
type catalogDefinition struct {
	ID   string
	Test *trace.Test
	*catalogPlace
	document store.Document
	// withOutcome holds one test for each outcome, so that trace.Results knows a repeat.
	withOutcome [store.Outcomes]*trace.Test
}

// catalogPlace is what tests of one file, tier and tags have in common.
type catalogPlace struct {
	Workspace    string
	Tags, Suites []string
	facets       []catalogFacet
}

// catalogFacet is a value to filter by, such as the tag layer:l1.
type catalogFacet struct{ Kind, Value string }

// catalogNew returns the catalog of a project that was read at a time.
func catalogNew(p *project.Project, declared []SemanticIndex, db *store.Store, readAt time.Time) *catalogCatalog {
	c := &catalogCatalog{
		files: p, db: db, workspaces: plan.NewWorkspaces(p.FS),
		deleted: map[string]bool{}, places: map[[3]string]*catalogPlace{}, tallies: map[catalogViewpoint]*tally{},
		evidence: sync.OnceValue(func() map[string]*tierEvidence { return surveyEvidence(p, readAt) }),
	}
	c.declare(declared)
	c.membership = plan.NewMembership(c.Registry)
	return c
}

// tierEvidence says which committed evidence a tier has.
type tierEvidence struct {
	digest  string
	takenAt time.Time
}

func surveyEvidence(p *project.Project, now time.Time) map[string]*tierEvidence {
	tiers := map[string]*tierEvidence{}
	for _, name := range slices.Sorted(maps.Keys(p.Sets)) {
		set := p.Sets[name]
		sums := map[string]hash.Hash{}
		for i := range set.Tests {
			t := &set.Tests[i]
			if sums[t.Tier] == nil {
				sums[t.Tier] = sha256.New()
			}
			_, _ = io.WriteString(sums[t.Tier], fmt.Sprint(t.FullTitle(), t.File, t.Status, t.IDs)) // a hash takes all
		}
		for tier, sum := range sums {
			stamp := set.Of(tier).GeneratedAt
			evidence := cmp.Or(tiers[tier], &tierEvidence{})
			evidence.digest = store.Digest(evidence.digest, stamp, sum.Sum(nil))
			// A date that lies ahead would outrank every run, so it is as unknown as none.
			if at, _ := time.Parse(time.RFC3339, stamp); at.After(evidence.takenAt) && !at.After(now) {
				evidence.takenAt = at
			}
			tiers[tier] = evidence
		}
	}
	return tiers
}

// EvidenceDigest changes whenever the committed evidence of a tier does.
func (c *catalogCatalog) EvidenceDigest(tier string) string {
	return cmp.Or(c.evidence()[tier], &tierEvidence{}).digest
}

// isOlder reports whether a run is older than the committed evidence of a tier: it
// began before that was taken, or that has changed since it arrived.
func (c *catalogCatalog) isOlder(r *ledgerRun, tier string) bool {
	evidence := cmp.Or(c.evidence()[tier], &tierEvidence{})
	if start, known := r.Starts[tier]; known && start.Before(evidence.takenAt) {
		return true
	}
	if digest, known := r.Evidence[tier]; known {
		return digest != evidence.digest
	}
	return r.ReceivedAt.Before(evidence.takenAt)
}

// catchUp defines the committed evidence, and the tests that a ledger has gained.
func (c *catalogCatalog) catchUp(l *ledgerLedger) {
	if c.stored == nil {
		c.stored = map[string][]*catalogDefinition{}
		// The project adds the reviews itself, when it is linked.
		for _, d := range c.defineAll(without(c.files.Stored, isReview)) {
			c.addTier(d.Test.Tier)
			c.stored[d.Test.Tier] = append(c.stored[d.Test.Tier], d)
		}
	}
	fresh := l.Definitions[min(len(c.defined), len(l.Definitions)):]
	tests := make([]trace.Test, len(fresh))
	parallel.Light(len(fresh), func(i int) {
		tests[i] = fresh[i].Test()
		tests[i].Status = trace.Pass
		tests[i].Modules = c.files.Route(&tests[i])
	})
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

func isReview(t *trace.Test) bool { return t.Tier == trace.TierReview }

func (c *catalogCatalog) addTier(tier string) {
	if !slices.Contains(c.tiers, tier) {
		c.tiers = append(c.tiers, tier)
	}
}

func (c *catalogCatalog) defineAll(tests []*trace.Test) (list []*catalogDefinition) {
	for i, id := range ledgerTestIDs(tests) {
		list = append(list, c.define(id, tests[i]))
	}
	return list
}

func (c *catalogCatalog) define(id string, t *trace.Test) *catalogDefinition {
	d := &catalogDefinition{ID: id, Test: t, catalogPlace: c.place(t)}
	d.withOutcome[store.OutcomeOf(t.Status)] = t
	c.unindexed = append(c.unindexed, d)
	return d
}

// with returns the test with an outcome. One that was only listed is not run.
func (d *catalogDefinition) with(outcome store.Outcome) *trace.Test {
	if d.withOutcome[outcome] == nil {
		t := *d.Test
		t.Status = cmp.Or(outcome.Status(), trace.Skip)
		t.NotRun = outcome == 0
		d.withOutcome[outcome] = &t
	}
	return d.withOutcome[outcome]
}

func (c *catalogCatalog) place(t *trace.Test) *catalogPlace {
	key := [3]string{t.Tier, t.File, strings.Join(t.Tags, "\x00")}
	if known := c.places[key]; known != nil {
		return known
	}
	p := &catalogPlace{Workspace: c.workspaces.Of(t.File), Tags: c.membership.Tags(t), Suites: c.membership.Suites(t)}
	folder := t.File // a Go test has its package's folder for a file
	if path.Ext(folder) != "" || folder == "" {
		folder = path.Dir(folder)
	}
	p.facets = []catalogFacet{{"workspace", p.Workspace}, {"tier", t.Tier}, {"folder", folder}}
	for _, tag := range p.Tags {
		p.facets = append(p.facets, catalogFacet{"tag", tag})
	}
	for _, suite := range p.Suites {
		p.facets = append(p.facets, catalogFacet{"suite", suite})
	}
	c.places[key] = p
	return p
}

// index lets search find the definitions that are new.
func (c *catalogCatalog) index(ctx context.Context) error {
	documents, err := c.db.Index(ctx, len(c.unindexed), func(i int) string {
		d := c.unindexed[i]
		return strings.Join(slices.Concat(d.Test.Groups, []string{d.Test.Title, d.Test.File}, d.Tags, d.Test.IDs), " ")
	})
	for i, document := range documents {
		c.unindexed[i].document = document
	}
	c.unindexed = c.unindexed[len(documents):]
	return err
}
