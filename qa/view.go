package qa

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/qa/store"
)

// facet is a value to filter by, such as the tag layer:l1.
type facet struct{ kind, value string }

// view is the project traced over one branch's results, and indexed for every
// question. It never changes.
type view struct {
	scope
	store    *store.Store
	registry *registry.Registry
	// unindexed says why search cannot be trusted, as on a full disk.
	unindexed error

	tracing
	// latest has the result that counts for each of the rows, whose own may be
	// an earlier one of the same status.
	latest          []row
	rowsWithFailure []int32
	suites          []*suite

	nodes     func() []node
	planIndex func() *plan.Index
}

// tracing is the part of a view that follows from the tests and their statuses.
type tracing struct {
	rows      []*row
	rowByID   map[string]*row
	rowByTest map[*trace.Test]*row
	rowsWith  map[facet][]int32

	behaviours      []*behaviour
	behaviourByID   map[string]*behaviour
	behavioursWith  map[facet][]int32
	behaviourFacets map[string][]Facet

	rowDocuments, behaviourDocuments, suiteDocuments []store.Document
}

// behaviour is a traced requirement with its story.
type behaviour struct {
	*trace.Requirement
	number int
	story
	severity string
	suites   []string
}

// newView traces a branch. Most runs change no status, and then all that was
// traced for the snapshot before, which may be nil, still holds.
func newView(ctx context.Context, db *store.Store, snap *snapshot, branch string, before *view) *view {
	p, unindexed := snap.prepare(ctx, db, snap)
	sc := scope{snap.source, snap.ledger, branch, p.defined}
	rows := sc.fold(p)
	v := &view{scope: sc, store: db, registry: p.registry, latest: rows}
	same := before != nil && before.registry == p.registry && before.unindexed == nil && slices.EqualFunc(before.latest, rows, provesAlike)
	if same {
		v.tracing = before.tracing
	} else {
		v.trace(snap, rows)
	}
	for i := range rows {
		if rows[i].result.Failure != 0 {
			v.rowsWithFailure = append(v.rowsWithFailure, int32(i))
		}
	}
	var indexing sync.WaitGroup
	if !same {
		indexing.Go(func() { v.unindexed = v.indexTexts(ctx) })
	}
	durations := snap.ledger.suiteDurations()
	v.addSuites(p.registry, durations)
	indexing.Wait()
	v.unindexed = errors.Join(unindexed, v.unindexed)
	v.nodes = sync.OnceValue(func() []node { return slices.Concat(nodes(v.suites), nodes(v.behaviours), nodes(v.rows)) })
	v.planIndex = sync.OnceValue(func() *plan.Index { return v.newPlanIndex(durations) })
	return v
}

func provesAlike(a, b row) bool {
	return a.entry == b.entry && a.outcome == b.outcome && a.stored == b.stored && a.listed == b.listed && slices.Equal(a.extraIDs, b.extraIDs)
}

func (v *view) trace(snap *snapshot, rows []row) {
	tests := v.addRows(rows, declaredLinks(snap))
	var indexing sync.WaitGroup
	indexing.Go(v.indexRows)
	requirements := snap.link(tests)
	// A test that is only listed belongs to its behaviours, and has no say in their verdicts.
	if slices.ContainsFunc(requirements, hasNeverRun) {
		for i, judged := range snap.link(without(tests, func(t *trace.Test) bool { return t.Status == "" })) {
			requirements[i].Verdict, requirements[i].MissingTier = judged.Verdict, judged.MissingTier
		}
	}
	indexing.Wait()
	v.addBehaviours(requirements)
}

func (snap *snapshot) link(tests []*trace.Test) []*trace.Requirement {
	return slices.Concat(snap.project.WithTests(tests).Requirements, linkDeclared(snap, tests))
}

func hasNeverRun(r *trace.Requirement) bool {
	return slices.ContainsFunc(r.Traces, func(t trace.Trace) bool { return t.Test.Status == "" })
}

// addRows gives each row the test that verdicts are made from.
func (v *view) addRows(rows []row, declared map[string][]string) []*trace.Test {
	copies, tests := make([]trace.Test, len(rows)), make([]*trace.Test, len(rows))
	v.rows = make([]*row, len(rows))
	for i := range rows {
		r := &rows[i]
		r.number, r.test = i, r.entry.test
		// The project puts its own reviews in place of any copies.
		if r.test.Tier != trace.TierReview {
			copies[i], r.test = *r.entry.test, &copies[i]
			r.test.Status, r.test.Duration = r.outcome.Status(), usualDuration(r.marks)
			if len(r.extraIDs)+len(declared[r.id]) > 0 {
				r.test.IDs = slices.Concat(r.test.IDs, r.extraIDs, declared[r.id])
			}
			if len(r.test.Modules) == 0 && r.stored != nil {
				r.test.Modules = r.stored.test.Modules
			}
		}
		v.rows[i], tests[i] = r, r.test
	}
	return tests
}

func (v *view) indexRows() {
	n := len(v.rows)
	v.rowByID, v.rowByTest = make(map[string]*row, n), make(map[*trace.Test]*row, n)
	v.rowsWith, v.rowDocuments = map[facet][]int32{}, make([]store.Document, n)
	add := func(f facet, i int) { v.rowsWith[f] = append(v.rowsWith[f], int32(i)) }
	for i, r := range v.rows {
		v.rowByID[r.id], v.rowByTest[r.test], v.rowDocuments[i] = r, r, r.document
		add(facet{"status", r.status()}, i)
		for _, f := range r.facets {
			add(f, i)
		}
	}
}

func (v *view) rowOf(t *trace.Test) *row { return v.rowByTest[t] }

// behaviour finds a behaviour by its ID, which may be typed in lower case.
func (v *view) behaviour(id string) *behaviour {
	return cmp.Or(v.behaviourByID[id], v.behaviourByID[strings.ToUpper(id)])
}

func (v *view) addBehaviours(requirements []*trace.Requirement) {
	all := make([]behaviour, len(requirements))
	v.behaviours, v.behaviourByID = make([]*behaviour, len(all)), make(map[string]*behaviour, len(all))
	v.behavioursWith, v.behaviourFacets = map[facet][]int32{}, map[string][]Facet{}
	add := func(kind, value string, i int) {
		if f := (facet{kind, strings.ToLower(value)}); value != "" {
			v.behavioursWith[f] = append(v.behavioursWith[f], int32(i))
		}
	}
	for i, r := range requirements {
		b := &all[i]
		b.Requirement, b.number = r, i
		for _, c := range r.Columns {
			b.tell(c.Name, c.Value)
			if strings.EqualFold(c.Name, "severity") {
				b.severity = c.Value
			}
		}
		for _, t := range r.Traces {
			v.link(b, v.rowOf(t.Test))
		}
		add("severity", b.severity, i)
		add("status", r.Status, i)
		add("verdict", string(r.Verdict), i)
		for _, module := range r.Modules {
			add("module", module, i)
		}
		v.behaviours[i], v.behaviourByID[r.ID] = b, b
	}
	for f, list := range v.behavioursWith {
		v.behaviourFacets[f.kind] = append(v.behaviourFacets[f.kind], Facet{f.value, len(list)})
	}
	for kind, list := range v.behaviourFacets {
		v.behaviourFacets[kind] = first(mostFirst(list), DefaultLimit)
	}
}

func (v *view) link(b *behaviour, r *row) {
	r.behaviours = append(r.behaviours, b)
	for _, suite := range r.suites {
		if !slices.Contains(b.suites, suite) {
			b.suites = append(b.suites, suite)
		}
	}
	b.fillFrom(b.ID, r.test.Annotations)
	if r.listed != nil {
		b.fillFrom(b.ID, r.listed.test.Annotations)
	}
}

// urgency is a level from 0 to 4, for putting the worst first.
func (b *behaviour) urgency() int {
	switch b.Verdict {
	case trace.Retired:
		return 0
	case trace.Verified:
		return 1
	case trace.Failing:
		return 3
	default:
		return 2
	}
}

func (v *view) indexTexts(ctx context.Context) error {
	n := len(v.behaviours)
	documents, err := v.store.Index(ctx, n+len(v.registry.Suites), func(i int) string {
		if i >= n {
			s := &v.registry.Suites[i-n]
			return strings.Join([]string{s.ID, s.Label, s.Intent, s.Job}, " ")
		}
		b := v.behaviours[i]
		return strings.Join([]string{b.ID, b.Text, b.persona, b.goal, b.given, b.when, b.then}, " ")
	})
	if err == nil {
		v.behaviourDocuments, v.suiteDocuments = documents[:n], documents[n:]
	}
	return err
}
