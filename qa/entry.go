package qa

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
	"github.com/provedby/provedby/qa/store"
)

// entry is a committed record or a stored definition, placed in the project.
type entry struct {
	id   string
	test *trace.Test
	// project is Playwright's. Committed records have none.
	project string
	*placing
	document store.Document
	// takenAt is when a committed record was written, if that is known.
	takenAt time.Time
	// storedAt is the committed record with a definition's ID, or none. Failing
	// that, namesakes are those with its title. The best come first, so that a
	// result replaces no failure that may be another test's.
	storedAt  int
	namesakes []int32
}

// placing is what tests of one file, tier and tags have in common.
type placing struct {
	workspace    string
	tags, suites []string
	facets       []facet
}

// inFileOf returns a record that names no file, with the file of its listing.
func (e *entry) inFileOf(listed *entry) *entry {
	t := *e.test
	t.File = listed.test.File
	return &entry{id: listed.id, test: &t, placing: listed.placing, document: listed.document, takenAt: e.takenAt}
}

// prepared holds the entries of a source. Views share them, so its lists only grow.
type prepared struct {
	// registry is the project's, with the suites of the semantic index at revision.
	registry *registry.Registry
	revision int64
	// stored are the committed records, and defined the ledger's definitions.
	stored, defined []*entry
	storedByID      map[string]int
	storedByTitle   func() map[title][]int32
	placer          *placer
}

// prepare returns entries for all that a snapshot holds. The error says that
// some of them cannot be found by search; it then keeps none of those.
func (src *source) prepare(ctx context.Context, db *store.Store, snap *snapshot) (prepared, error) {
	src.mu.Lock()
	defer src.mu.Unlock()
	var p prepared
	var fresh, defined []*entry
	anew := src.prepared == nil || src.prepared.revision != snap.revision
	if !anew {
		p = *src.prepared
	}
	var defining sync.WaitGroup
	if known := len(p.defined); known < len(snap.ledger.definitions) {
		defining.Go(func() { defined = src.definedEntries(snap.ledger.definitions[known:]) })
	}
	if anew {
		p = src.prepareStored(snap)
		fresh = p.stored
	}
	defining.Wait()
	if len(defined) > 0 {
		p.defined, fresh = slices.Concat(p.defined, defined), slices.Concat(fresh, defined)
	}
	defining.Go(func() { p.pair(defined) })
	for _, e := range fresh {
		e.placing = p.placer.place(e.test)
	}
	documents, err := db.Index(ctx, len(fresh), func(i int) string {
		t := fresh[i].test
		return strings.Join(slices.Concat(t.Groups, []string{t.Title, t.File}, fresh[i].tags, t.IDs), " ")
	})
	if defining.Wait(); err != nil {
		return p, err
	}
	for i, e := range fresh {
		e.document = documents[i]
	}
	src.prepared = &p
	return p, nil
}

func (src *source) prepareStored(snap *snapshot) prepared {
	stored := src.storedEntries()
	p := prepared{registry: withDeclaredSuites(src.project.Registry, snap.declared), revision: snap.revision, stored: stored,
		storedByID: make(map[string]int, len(stored)), storedByTitle: sync.OnceValue(func() map[title][]int32 { return byTitle(stored) })}
	p.placer = &placer{plan.NewMembership(p.registry), plan.NewWorkspaces(src.project.FS), map[[3]string]*placing{}}
	for i, e := range stored {
		p.storedByID[e.id] = i
	}
	return p
}

// pair finds the committed records that definitions may stand for.
func (p *prepared) pair(defined []*entry) {
	for _, e := range defined {
		var ok bool
		if e.storedAt, ok = p.storedByID[e.id]; !ok {
			e.storedAt, e.namesakes = none, p.storedByTitle()[titleOf(e.test)]
		}
	}
}

func (src *source) storedEntries() []*entry {
	p := src.project
	takenAt := map[place]time.Time{}
	for _, set := range p.Sets {
		for tier := range tiersOf(set.Tests) {
			// A date that lies ahead would outrank every run, so it is as unknown as none.
			if at, err := time.Parse(time.RFC3339, set.Of(tier).GeneratedAt); err == nil && !at.After(src.readAt) {
				takenAt[place{tier, set.File}] = at
			}
		}
	}
	ids, entries := idsOf(p.Tests), make([]entry, len(p.Tests))
	list := make([]*entry, len(p.Tests))
	for i, t := range p.Tests {
		entries[i] = entry{id: ids[i], test: t, takenAt: takenAt[place{t.Tier, t.Origin}]}
		list[i] = &entries[i]
	}
	return list
}

func tiersOf(tests []trace.Test) map[string]bool {
	tiers := map[string]bool{}
	for i := range tests {
		if i == 0 || tests[i].Tier != tests[i-1].Tier {
			tiers[tests[i].Tier] = true
		}
	}
	return tiers
}

func (src *source) definedEntries(definitions []definition) []*entry {
	tests, entries, list := make([]trace.Test, len(definitions)), make([]entry, len(definitions)), make([]*entry, len(definitions))
	const size = 1024
	parallel.For((len(list)+size-1)/size, func(part int) {
		for i := part * size; i < min((part+1)*size, len(list)); i++ {
			d := definitions[i]
			tests[i] = trace.Test{Tier: d.Tier, Title: d.Title, File: d.File, Groups: d.Groups, Parts: d.Parts, Tags: d.Tags, IDs: d.IDs, Outside: d.Outside,
				Annotations: mapped(d.Annotations, func(a [2]string) trace.Annotation { return trace.Annotation{Type: a[0], Value: a[1]} })}
			tests[i].Modules = src.project.Route(&tests[i])
			entries[i] = entry{id: d.ID, test: &tests[i], project: d.Project}
			list[i] = &entries[i]
		}
	})
	return list
}

// placer remembers each placing.
type placer struct {
	membership *plan.Membership
	workspaces *plan.Workspaces
	known      map[[3]string]*placing
}

func (p *placer) place(t *trace.Test) *placing {
	key := [3]string{t.Tier, t.File, strings.Join(t.Tags, "\x00")}
	if known := p.known[key]; known != nil {
		return known
	}
	at := &placing{workspace: p.workspaces.Of(t.File), tags: p.membership.Tags(t), suites: p.membership.Suites(t)}
	folder := t.File // a Go test has its package's folder for a file
	if path.Ext(folder) != "" || folder == "" {
		folder = path.Dir(folder)
	}
	at.facets = []facet{{"workspace", at.workspace}, {"tier", t.Tier}, {"folder", folder}}
	for _, tag := range at.tags {
		at.facets = append(at.facets, facet{"tag", tag})
	}
	for _, suite := range at.suites {
		at.facets = append(at.facets, facet{"suite", suite})
	}
	p.known[key] = at
	return at
}
