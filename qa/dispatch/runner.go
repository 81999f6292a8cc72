package dispatch

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/provedby/provedby/qa/ci"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/reply"
)

// recentFor is how old a status may be before RecentRunnerStatus asks again.
const recentFor = 5 * time.Second

// RunnerStatus says whether the runner can take a job now.
type RunnerStatus struct {
	ci.Status
	OpenDispatches int       `json:"open_dispatches" doc:"This service's dispatches that hold a place."`
	CheckedAt      time.Time `json:"checked_at"`
}

// RunnerStatus asks the provider, and counts this service's own dispatches.
func (s *Dispatcher) RunnerStatus(ctx context.Context) (*RunnerStatus, error) {
	select {
	case result := <-s.askRunner():
		status, _ := result.Val.(*RunnerStatus)
		return status, result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// RecentRunnerStatus is for a page that shows the status in passing. It answers
// at once with the last one, and asks for the next in the background. Only the
// first call, and one after a minute of none, waits for the provider.
func (s *Dispatcher) RecentRunnerStatus(ctx context.Context) (*RunnerStatus, error) {
	last := s.lastStatus.Load()
	if last == nil || s.host.Now().Sub(last.CheckedAt) > time.Minute {
		return s.RunnerStatus(ctx)
	}
	if s.host.Now().Sub(last.CheckedAt) > recentFor {
		s.askRunner()
	}
	return last, nil
}

func (s *Dispatcher) askRunner() <-chan singleflight.Result {
	return s.detached("runner", func(ctx context.Context) (any, error) {
		if err := s.Reconcile(ctx); err != nil {
			return nil, err
		}
		return s.runnerStatus(ctx)
	})
}

// runnerStatus takes off the places of dispatches that the provider does not
// show as tasks yet. It reads those first: one that starts meanwhile is then
// counted twice, and never missed.
func (s *Dispatcher) runnerStatus(ctx context.Context) (*RunnerStatus, error) {
	open, err := s.openDispatches(ctx)
	if err != nil {
		return nil, err
	}
	status := &RunnerStatus{CheckedAt: s.host.Now().UTC()}
	if setup := s.setup(); setup.provider == nil {
		status.Status = ci.Unconfigured(setup.noProvider)
	} else {
		status.Status = setup.provider.Status(ctx)
	}
	waiting := 0
	for _, d := range open {
		if d.holdsPlace(status.CheckedAt) {
			status.OpenDispatches++
			if !slices.ContainsFunc(d.Jobs, func(j ledger.Job) bool { return j.Status == ledger.RunRunning }) {
				waiting++
			}
		}
	}
	status.AvailableCapacity = max(0, min(status.AvailableCapacity-waiting, status.Capacity-status.OpenDispatches))
	if status.Ready && status.AvailableCapacity == 0 {
		status.Block(ci.NoCapacity,
			fmt.Sprintf("every place is taken, %d by open dispatches; wait for one to end", status.OpenDispatches))
	}
	s.lastStatus.Store(status)
	return status, nil
}

// Providers lists the CI providers that provedby can dispatch to.
func (s *Dispatcher) Providers(_ context.Context, page reply.Page) (*reply.List[ci.Info], error) {
	setup := s.setup()
	providers := ci.Providers(setup.Registry.Runner, setup.options)
	list, err := reply.PaginateAll(providers, page, func(i ci.Info) string { return i.ID })
	return &list, err
}
