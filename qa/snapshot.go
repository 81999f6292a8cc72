package qa

import (
	"cmp"
	"context"
	"sync"

	"github.com/provedby/provedby/qa/store"
)

// maxBranchViews is how many branches beside the default one stay traced.
const maxBranchViews = 3

// snapshot is all that the service knows at one moment. Once it is published it
// only gains views.
type snapshot struct {
	*source
	ledger *ledger
	// declared is the semantic index at revision.
	declared []SemanticIndex
	revision int64
	// problem says why source is out of date.
	problem string

	// before is the last snapshot's default view, while this one's is made.
	before *view

	mu    sync.Mutex
	views map[string]func() *view
}

func (old *snapshot) successor() *snapshot {
	return &snapshot{source: old.source, ledger: old.ledger.clone(), declared: old.declared, revision: old.revision, problem: old.problem}
}

// catchUp adds to an unpublished snapshot what any process has stored since.
func (s *Service) catchUp(ctx context.Context, next *snapshot) error {
	stored, err := s.store.Version()
	if err == nil && stored.Declarations != next.revision {
		next.revision = stored.Declarations
		next.declared, err = store.Declarations[SemanticIndex](ctx, s.store)
	}
	if err != nil {
		return err
	}
	return store.Since(ctx, s.store, next.ledger.seq, next.ledger.apply)
}

// publish makes a snapshot the current one. If the service is being read, it
// traces the default branch first, so that no reader waits for that.
func (s *Service) publish(ctx context.Context, next *snapshot) {
	old := s.current.Load()
	old.mu.Lock()
	inUse, before := old.views != nil, old.views[old.defaultBranch]
	old.mu.Unlock()
	if inUse {
		if before != nil {
			next.before = before()
		}
		s.viewOf(ctx, next, "")
		next.before = nil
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
	if err == nil && (next.ledger.seq != old.ledger.seq || next.revision != old.revision) {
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
	now := s.current.Load()
	if stored.Declarations > now.revision || stored.Batches > now.ledger.seq {
		err = s.update(ctx, func(*snapshot) error { return nil })
		now = s.current.Load()
	}
	return now, err
}

// reading is a view with the state of the snapshot that it is from.
type reading struct {
	*view
	problem string
	from    *snapshot
}

func (v reading) basis() Basis { return Basis{v.branch, v.problem} }

// read returns the newest view of a branch, or of the default one.
func (s *Service) read(ctx context.Context, branch string) (reading, error) {
	now, err := s.latest(ctx)
	if err != nil {
		return reading{}, err
	}
	return reading{s.viewOf(ctx, now, branch), now.problem, now}, nil
}

func (s *Service) viewOf(ctx context.Context, snap *snapshot, branch string) *view {
	branch = cmp.Or(branchName(branch), snap.defaultBranch)
	snap.mu.Lock()
	build := snap.views[branch]
	if build == nil {
		if len(snap.views) > maxBranchViews {
			kept := snap.views[snap.defaultBranch]
			clear(snap.views)
			snap.views[snap.defaultBranch] = kept
		} else if snap.views == nil {
			snap.views = map[string]func() *view{}
		}
		// Others may wait for it, so it goes on if this caller leaves.
		build = sync.OnceValue(func() *view { return newView(context.WithoutCancel(ctx), s.store, snap, branch, snap.before) })
		snap.views[branch] = build
	}
	snap.mu.Unlock()
	return build()
}

// forget has the next read build a view again.
func (v reading) forget() {
	v.from.mu.Lock()
	defer v.from.mu.Unlock()
	delete(v.from.views, v.branch)
}
