// Package qa is the QA service: it tells a coding agent which behaviours a
// change touches, what proves them, and whether the runner may run that proof.
//
// Service has one method an operation. The API, the MCP tools and the dashboard
// only call those. Reads answer from a snapshot in memory, which is replaced
// whole after each ingest or change of the project's files. The service only
// chooses which runs count: trace.Results combines them, and package project
// gives the verdicts.
package qa

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/atomicfile"
	"github.com/provedby/provedby/qa/checkout"
	"github.com/provedby/provedby/qa/dispatch"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/reply"
	"github.com/provedby/provedby/qa/store"
)

// Folder holds the database by default, in the project's root.
const Folder = ".provedby"

// Options say which project to serve. Only Dir is needed.
type Options struct {
	Dir     string
	Project project.Options
	// DB is the database's file. The default is in Folder.
	DB string
	// Reports are arguments of the form [TIER=]FILE. They are stored as a run,
	// and stand in for the evidence and the earlier runs of their tiers.
	Reports []string
	// Follow has the service read the project again when its files change, and send
	// the waiting dispatches unasked.
	Follow bool
	// CheckedOut has it answer for the checked-out branch and its work tree
	// where a request names no branch, and not for the default branch.
	CheckedOut bool
	// Getenv is os.Getenv, and Now is time.Now, if they are nil.
	Getenv func(string) string
	Now    func() time.Time
}

// Service answers for one project. It is safe for concurrent use, and several
// processes may each have one on the same database.
type Service struct {
	// Dispatcher has the operations that ask the CI provider.
	*dispatch.Dispatcher

	opts     Options
	store    *store.Store
	checkout *checkout.Checkout
	planner  *plan.Planner

	// writing is held while the next snapshot is made.
	writing sync.Mutex
	current atomic.Pointer[snapshot]

	// background counts the work that outlives a request, and ends with stop.
	background sync.WaitGroup
	lifetime   context.Context //nolint:containedctx // that of the service, not of a call
	stop       context.CancelFunc
}

// Open reads the project and the database. The error of a project that cannot
// be read is a trace.Diagnostics.
func Open(ctx context.Context, opts Options) (*Service, error) {
	dir, err := filepath.Abs(opts.Dir)
	if err != nil {
		return nil, err
	}
	opts.Dir = dir
	opts.DB = cmp.Or(opts.DB, filepath.Join(dir, Folder, "qa.db"))
	if opts.Getenv == nil {
		opts.Getenv = os.Getenv
	}
	if opts.Now == nil {
		opts.Now = time.Now
	}
	s := &Service{opts: opts, checkout: checkout.New(dir), planner: plan.NewPlanner(dir)}
	s.lifetime, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	changed := make(chan struct{}, 1)
	var unwatched error
	if opts.Follow {
		unwatched = s.watch(dir, changed) // first, so that no change is missed
	}
	if err := s.open(ctx); err != nil {
		_ = s.Close() // the first error says more
		return nil, err
	}
	s.Dispatcher = dispatch.New(dispatch.Host{
		Lifetime: s.lifetime, Background: &s.background, DB: s.store, Checkout: s.checkout, Planner: s.planner,
		Getenv: opts.Getenv, Now: opts.Now, Files: s.files, View: s.view, Store: s.storeIntake,
	})
	if opts.Follow {
		s.follow(changed, unwatched)
		s.SendInTurn()
	}
	return s, nil
}

func (s *Service) open(ctx context.Context) error {
	next := &snapshot{ledger: ledger.New()}
	openStore := func() (err error) {
		s.store, err = store.Open(ctx, s.opts.DB)
		if err != nil {
			return err
		}
		return next.ledger.CatchUp(ctx, s.store)
	}
	// A database that exists is read beside the project. A new one is made only
	// once the folder has turned out to be a project.
	var group errgroup.Group
	_, missing := os.Stat(s.opts.DB)
	if missing == nil {
		group.Go(openStore)
	}
	state, err := s.readProject(ctx)
	err = cmp.Or(err, group.Wait())
	if folder := filepath.Dir(s.opts.DB); err == nil && filepath.Base(folder) == Folder {
		err = atomicfile.Write(filepath.Join(folder, ".gitignore"), []byte("*\n"))
	}
	if err == nil && missing != nil {
		err = openStore()
	}
	if err == nil {
		err = s.adopt(ctx, next, state)
	}
	s.current.Store(next)
	return err
}

// Close waits for the service's own work, and closes the database.
func (s *Service) Close() error {
	s.stop()
	s.background.Wait()
	if s.store == nil {
		return nil
	}
	return s.store.Close()
}

// Project returns the project as its files last were, with no run in it.
func (s *Service) Project() *project.Project { return s.current.Load().project }

// Sessions returns the browsers that are signed in to the dashboard.
func (s *Service) Sessions() store.Sessions { return s.store.Sessions() }

// Forms returns the dashboard's forms that are too long for a URL.
func (s *Service) Forms() store.Forms { return s.store.Forms() }

func (s *Service) files() (p *project.Project, problem string) {
	now := s.current.Load()
	return now.project, now.problem
}

// Reload reads the project's files again. If they cannot be read, the service
// keeps the last ones that could, says so with every verdict, and dispatches nothing.
func (s *Service) Reload(ctx context.Context) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	next := s.current.Load().successor()
	state, err := s.readProject(ctx)
	if err == nil {
		err = s.adopt(ctx, next, state)
	}
	next.problem = ""
	if err != nil {
		next.problem = "The project's files cannot be read, so this is as they last were. Mend this: " +
			reply.Clip(err.Error(), 2000)
	}
	s.publish(ctx, next)
	return err
}

// Health says whether the service is up, and nothing of the project.
type Health struct {
	Status string `json:"status" enum:"ok,degraded" doc:"degraded while the project's files cannot be read."`
}

// Health is ready once the service can answer at once.
func (s *Service) Health(ctx context.Context) (*Health, error) {
	v, err := s.read(ctx, "")
	if v.basis.Warning != "" {
		return &Health{"degraded"}, err
	}
	return &Health{"ok"}, err
}
