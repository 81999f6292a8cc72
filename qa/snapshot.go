package qa

import (
	"cmp"
	"context"
	"io/fs"
	"sync"
	"time"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/catalog"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/store"
)

// projectState is what the project's files say, at one reading of them.
type projectState struct {
	project *project.Project
	// The committed evidence is that of these two branches.
	defaultBranch, checkedOut string
	readAt                    time.Time
	evidenceState             string
}

func (s *Service) readProject(ctx context.Context) (*projectState, error) {
	state := &projectState{readAt: s.opts.Now()}
	var asking sync.WaitGroup
	asking.Go(func() { _, state.defaultBranch = s.checkout.Branches(ctx) })
	asking.Go(func() { state.checkedOut = s.checkout.Branch(ctx) })
	p, err := project.Open(s.opts.Dir, s.opts.Project)
	asking.Wait()
	if err != nil {
		return nil, err
	}
	state.project = p
	state.evidenceState = evidenceState(p)
	if p.Registry.Line("sourceBranch") > 0 || state.defaultBranch == "" {
		state.defaultBranch = p.Registry.SourceBranch
	}
	return state, nil
}

// evidenceFiles lists the files that a project's evidence sets have, or would have.
func evidenceFiles(r *registry.Registry) []string {
	files := view.Map(r.Modules, func(m registry.Module) string { return r.EvidenceFile(m.Name) })
	return append(files, r.EvidenceFile(registry.SharedSet))
}

func evidenceState(p *project.Project) string {
	return store.Digest(view.Map(evidenceFiles(p.Registry), func(name string) [2]int64 { return fileState(p.FS, name) }))
}

// fileState changes whenever a file is written or removed.
func fileState(fsys fs.FS, name string) (state [2]int64) {
	if info, err := fs.Stat(fsys, name); err == nil {
		state = [2]int64{info.Size(), info.ModTime().UnixNano()}
	}
	return state
}

// snapshot is all that the service knows at one moment. Once it is published it
// only gains views.
type snapshot struct {
	*projectState
	ledger *ledger.Ledger
	// catalog has the semantic index at revision.
	catalog  *catalog.Catalog
	revision int64
	// given is the ID of the run of the reports that the service was started with.
	given string
	// problem says why the project state is out of date.
	problem string

	mu    sync.Mutex
	views map[catalog.Viewpoint]func() *catalog.View
}

func (old *snapshot) successor() *snapshot {
	return &snapshot{
		projectState: old.projectState, ledger: old.ledger.Clone(), catalog: old.catalog, revision: old.revision,
		given: old.given, problem: old.problem,
	}
}

// adopt gives an unpublished snapshot a new reading of the project's files.
func (s *Service) adopt(ctx context.Context, next *snapshot, state *projectState) error {
	if err := s.newCatalog(ctx, next, state); err != nil {
		return err
	}
	return s.storeGiven(ctx, next)
}

func (s *Service) newCatalog(ctx context.Context, next *snapshot, state *projectState) error {
	stored, versionErr := s.store.Version()
	declared, err := store.Declarations[catalog.SemanticIndex](ctx, s.store)
	if err := cmp.Or(versionErr, err); err != nil {
		return err
	}
	next.projectState = state
	next.revision = stored.Declarations
	next.catalog = catalog.New(state.project, declared, s.store, state.readAt)
	return nil
}

// catchUp adds to an unpublished snapshot what any process has stored since.
func (s *Service) catchUp(ctx context.Context, next *snapshot) error {
	stored, err := s.store.Version()
	if err == nil && stored.Declarations != next.revision {
		err = s.newCatalog(ctx, next, next.projectState)
	}
	if err != nil {
		return err
	}
	return next.ledger.CatchUp(ctx, s.store)
}

// publish makes a snapshot the current one. If the service is being read, it
// makes the default view first, so that no reader waits for that.
func (s *Service) publish(ctx context.Context, next *snapshot) {
	old := s.current.Load()
	old.mu.Lock()
	inUse := old.views != nil
	old.mu.Unlock()
	if inUse {
		_, _ = s.readFrom(ctx, next, "") // only a named branch can be wrong
	}
	s.current.Store(next)
}

// update publishes what a change makes of the current snapshot, brought up to date.
func (s *Service) update(ctx context.Context, change func(next *snapshot) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	old := s.current.Load()
	next := old.successor()
	err := s.catchUp(ctx, next)
	if err == nil {
		err = change(next)
	}
	if err == nil && (next.ledger.Seq != old.ledger.Seq || next.revision != old.revision) {
		s.publish(ctx, next)
	}
	return err
}

// latest returns a snapshot with all that any process has acknowledged.
func (s *Service) latest(ctx context.Context) (*snapshot, error) {
	stored, err := s.store.Version()
	if err != nil {
		return nil, err
	}
	if stored.Own {
		stored.Batches-- // it is not acknowledged until it is published, so no read waits for it
	}
	if now := s.current.Load(); stored.Declarations > now.revision || stored.Batches > now.ledger.Seq {
		err = s.update(ctx, func(*snapshot) error { return nil })
	}
	return s.current.Load(), err
}

// view returns the view of a viewpoint, which it makes once.
func (snap *snapshot) view(ctx context.Context, vp catalog.Viewpoint) *catalog.View {
	snap.mu.Lock()
	build := snap.views[vp]
	if build == nil {
		if snap.views == nil {
			snap.views = map[catalog.Viewpoint]func() *catalog.View{}
		}
		catalog.MakeRoom(snap.views)
		build = sync.OnceValue(func() *catalog.View {
			// Others may wait for it, so it goes on if this caller leaves.
			return snap.catalog.View(context.WithoutCancel(ctx), snap.ledger, vp)
		})
		snap.views[vp] = build
	}
	snap.mu.Unlock()
	v := build()
	if !v.Retry.Swap(false) {
		return v
	}
	snap.mu.Lock()
	delete(snap.views, vp)
	snap.mu.Unlock()
	return snap.view(ctx, vp)
}
