// Package dispatch sends tests to the approved CI runner, follows them, and hands
// their results back to the QA service. It takes no command and no runner class,
// and never sends a trigger twice.
package dispatch

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/qa/catalog"
	"github.com/provedby/provedby/qa/checkout"
	"github.com/provedby/provedby/qa/ci"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/store"
)

// Host is what a Dispatcher needs of its service.
type Host struct {
	// Background counts the work that outlives a request, which ends with Lifetime.
	Background *sync.WaitGroup
	Lifetime   context.Context //nolint:containedctx // that of the service, not of a call

	DB       *store.Store
	Checkout *checkout.Checkout
	Planner  *plan.Planner
	Getenv   func(string) string
	Now      func() time.Time

	// Files returns the project as it could last be read, and why it cannot be now.
	Files func() (p *project.Project, problem string)
	// View returns the view of a branch or, with none, the default view.
	View  func(ctx context.Context, branch string) (*catalog.View, error)
	Store func(context.Context, *ledger.Intake) (r *ledger.Run, added bool, err error)
}

// Dispatcher has one method an operation. It is safe for concurrent use.
type Dispatcher struct {
	host       Host
	flights    singleflight.Group
	lastStatus atomic.Pointer[RunnerStatus]
	lastSetup  atomic.Pointer[setup]
}

// New returns the dispatcher of a service.
func New(host Host) *Dispatcher { return &Dispatcher{host: host} }

// setup is one reading of the project, with the provider that its registry names.
type setup struct {
	*project.Project
	options ci.Options
	// provider is nil where noProvider says why.
	provider   *ci.Provider
	noProvider error
}

func (s *Dispatcher) setup() *setup {
	p, _ := s.host.Files()
	now := s.lastSetup.Load()
	if now == nil || now.Project != p {
		now = &setup{Project: p, options: ci.Options{Root: p.Root, Project: p.FS, Getenv: s.host.Getenv, Now: s.host.Now}}
		now.provider, now.noProvider = ci.New(p.Registry.Runner, now.options)
		s.lastSetup.Store(now)
	}
	return now
}

// detached does work for all who ask for it at once. The work goes on if a
// caller leaves, since it may be half way through a call to the provider.
func (s *Dispatcher) detached(key string, work func(context.Context) (any, error)) <-chan singleflight.Result {
	done := make(chan singleflight.Result, 1)
	s.host.Background.Go(func() {
		done <- <-s.flights.DoChan(key, func() (any, error) { return work(s.host.Lifetime) })
	})
	return done
}
