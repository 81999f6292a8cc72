package qa

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
	"github.com/provedby/provedby/qa/ci"
	"github.com/provedby/provedby/qa/store"
)

// source is what the project's files say, at one reading of them.
type source struct {
	project       *project.Project
	defaultBranch string
	given         *given
	// provider is nil where noProvider says why.
	provider   ci.Provider
	noProvider error

	mu       sync.Mutex
	prepared *prepared
}

func (s *Service) readSource(ctx context.Context) (*source, error) {
	var fromGit string
	var group errgroup.Group
	group.Go(func() error {
		fromGit = defaultBranch(ctx, s.opts.Dir)
		return nil
	})
	p, err := project.Open(s.opts.Dir, s.opts.Project)
	if err = cmp.Or(err, group.Wait()); err != nil {
		return nil, err
	}
	src := &source{project: p, defaultBranch: p.Registry.SourceBranch}
	if p.Registry.Line("sourceBranch") == 0 {
		src.defaultBranch = cmp.Or(fromGit, src.defaultBranch)
	}
	src.provider, src.noProvider = ci.New(p.Registry.Runner, s.ciOptions(p))
	return src, nil
}

func (s *Service) ciOptions(p *project.Project) ci.Options {
	return ci.Options{Root: p.Root, Project: p.FS, Getenv: s.opts.Getenv, Now: s.opts.Now}
}

func (src *source) named(t *trace.Test) []string { return src.project.Declared.Named(t) }

// entry is a committed record or a stored definition, placed in the project.
type entry struct {
	id   string
	test *trace.Test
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
	var fresh []*entry
	if src.prepared != nil && src.prepared.revision == snap.revision {
		p = *src.prepared
	} else {
		p = prepared{registry: withDeclaredSuites(src.project.Registry, snap.declared), revision: snap.revision, stored: src.storedEntries()}
		p.placer = &placer{plan.NewMembership(p.registry), plan.NewWorkspaces(src.project.FS), map[[3]string]*placing{}}
		p.storedByID = make(map[string]int, len(p.stored))
		for i, e := range p.stored {
			p.storedByID[e.id] = i
		}
		stored := p.stored
		p.storedByTitle, fresh = sync.OnceValue(func() map[title][]int32 { return byTitle(stored) }), slices.Clip(stored)
	}
	if known := len(p.defined); known < len(snap.ledger.definitions) {
		p.defined = slices.Concat(p.defined, src.definedEntries(snap.ledger.definitions[known:]))
		fresh = append(fresh, p.defined[known:]...)
		for _, e := range p.defined[known:] {
			var ok bool
			if e.storedAt, ok = p.storedByID[e.id]; !ok {
				e.storedAt, e.namesakes = none, p.storedByTitle()[titleOf(e.test)]
			}
		}
	}
	for _, e := range fresh {
		e.placing = p.placer.place(e.test)
	}
	documents, err := db.Index(ctx, len(fresh), func(i int) string {
		t := fresh[i].test
		return strings.Join(slices.Concat(t.Groups, []string{t.Title, t.File}, fresh[i].tags, t.IDs), " ")
	})
	if err != nil {
		return p, err
	}
	for i, e := range fresh {
		e.document = documents[i]
	}
	src.prepared = &p
	return p, nil
}

// title is a test's own title in its tier.
type title struct{ tier, words string }

func titleOf(t *trace.Test) title {
	if strings.Contains(t.Title, ">") || strings.Contains(t.Title, "›") {
		return title{t.Tier, plan.PlainTitle(t.Title)}
	}
	return title{t.Tier, t.Title}
}

func byTitle(stored []*entry) map[title][]int32 {
	titles := make(map[title][]int32, len(stored))
	for _, at := range bestFirst(len(stored), func(i int) trace.Status { return stored[i].test.Status }) {
		if t := stored[at].test; !t.Outside {
			key := titleOf(t)
			titles[key] = append(titles[key], int32(at))
		}
	}
	return titles
}

// bestFirst orders the numbers below n by their statuses.
func bestFirst(n int, status func(int) trace.Status) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return highestFirst(numbers, func(i int) int { return int(store.OutcomeOf(trace.Fail) - store.OutcomeOf(status(i))) })
}

func (src *source) storedEntries() []*entry {
	p := src.project
	takenAt := map[place]time.Time{}
	for _, set := range p.Sets {
		for tier := range tiersOf(set.Tests) {
			takenAt[place{tier, set.File}], _ = time.Parse(time.RFC3339, set.Of(tier).GeneratedAt) // absent is unknown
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

// idsOf numbers the tests of one title from the best result to the worst. A run
// of only some of them then replaces the best results, and hides no failure.
func idsOf(tests []*trace.Test) []string {
	numbers := bestFirst(len(tests), func(i int) trace.Status { return tests[i].Status })
	ids := make([]string, len(tests))
	for at, id := range plan.TestIDs(mapped(numbers, func(i int) *trace.Test { return identity(tests[i]) })) {
		ids[numbers[at]] = id
	}
	return ids
}

// identity tells apart the crashes of two runners of one tier, whose titles are
// the same, by what they name.
func identity(t *trace.Test) *trace.Test {
	if t.Outside && t.File == "" {
		return &trace.Test{Tier: t.Tier, Title: t.Title, Groups: t.IDs}
	}
	return t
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
			entries[i] = entry{id: d.ID, test: &tests[i]}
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
