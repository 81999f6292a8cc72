package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/qa/ci"
	"github.com/provedby/provedby/qa/reply"
	"github.com/provedby/provedby/qa/store"
)

// A request may need more jobs than there are free places. The rest wait, and are sent in turn.

const (
	// waitFor is how long a dispatch may wait for its turn.
	waitFor = 6 * time.Hour
	// turnEvery is how often a service looks for a free place while nobody reads it.
	turnEvery = 10 * time.Second
)

// SendInTurn has the waiting dispatches sent without a read, for as long as the service lives.
func (s *Dispatcher) SendInTurn() {
	ctx := s.host.Lifetime
	s.host.Background.Go(func() {
		for ticks := time.Tick(turnEvery); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			waiting, err := s.waitingDispatches(ctx)
			if len(waiting) > 0 {
				err = s.Reconcile(ctx)
			}
			if err != nil && ctx.Err() == nil {
				slog.Warn("the waiting dispatches cannot be sent", "error", err)
			}
		}
	})
}

// waitingDispatches lists them, the oldest first.
func (s *Dispatcher) waitingDispatches(ctx context.Context) ([]*audit, error) {
	waiting, err := store.Dispatches[*audit](ctx, s.host.DB, store.DispatchFilter{Statuses: []string{string(Waiting)}})
	slices.Reverse(waiting)
	return waiting, err
}

// sendWaiting sends as many as there are free places. Its caller holds the lock of the reconciliation.
func (s *Dispatcher) sendWaiting(ctx context.Context) error {
	waiting, err := s.waitingDispatches(ctx)
	if err != nil {
		return err
	}
	for _, d := range waiting {
		if err := s.takeTurn(ctx, d); err != nil || d.Status == Waiting {
			return err
		}
	}
	return nil
}

// takeTurn sends a dispatch, gives it up, or notes why it still waits.
func (s *Dispatcher) takeTurn(ctx context.Context, d *audit) error {
	before := store.Digest(d)
	setup := s.setup()
	if err := s.prepareTurn(ctx, setup, d); err != nil || ctx.Err() != nil {
		return err
	}
	if d.Status == Pending {
		return s.trigger(context.WithoutCancel(ctx), setup.provider, []*audit{d})
	}
	if store.Digest(d) == before {
		return nil
	}
	return s.save(ctx, d)
}

// prepareTurn takes steps 1 to 3 again, since anything may have changed. It stores a
// dispatch that passes them as pending, and otherwise only changes d.
func (s *Dispatcher) prepareTurn(ctx context.Context, setup *setup, d *audit) error {
	giveUp := func(why string) error {
		d.Message = "it was not sent: " + why
		d.finish(Failed, s.host.Now())
		return nil
	}
	if s.host.Now().Sub(d.CreatedAt) > waitFor {
		return giveUp(fmt.Sprintf("its turn did not come in %v hours; check the runner, and dispatch again", waitFor.Hours()))
	}
	if _, problem := s.host.Files(); problem != "" {
		d.Message = problem
		return nil
	}
	// This look spares the git remote while the runner is busy. The one under the lock decides.
	if isFree, err := s.hasPlaceFor(ctx, d); !isFree {
		return err
	}
	err := s.clearAgain(ctx, setup, d)
	if refusal, isRefusal := errors.AsType[*reply.Refusal](err); isRefusal {
		return giveUp(refusal.Message)
	}
	if err != nil {
		d.Message = err.Error() // the remote may answer the next time
		return nil
	}
	unlock, err := s.host.DB.Lock(ctx, "dispatch")
	if err != nil {
		return err
	}
	defer unlock()
	if isFree, err := s.hasPlaceFor(ctx, d); !isFree {
		return err
	}
	d.start(s.host.Now())
	return s.save(ctx, d)
}

// hasPlaceFor reports whether the runner is ready. Unless it is only busy, d gets the reason.
func (s *Dispatcher) hasPlaceFor(ctx context.Context, d *audit) (bool, error) {
	d.Message = ""
	if isFull, err := s.fillsRunner(ctx); isFull || err != nil {
		return false, err
	}
	status, err := s.runnerStatus(ctx)
	if err != nil {
		return false, err
	}
	isBlocker := func(reason string) bool { return reason != ci.NoCapacity && reason != ci.UnclaimedBacklog }
	if slices.ContainsFunc(status.BlockedReasons, isBlocker) {
		d.Message = "the runner is not ready: " + strings.Join(status.Details, "; and ")
	}
	return status.Ready, nil
}

// fillsRunner reports whether this service's own dispatches hold every place, which needs no call to the provider.
func (s *Dispatcher) fillsRunner(ctx context.Context) (bool, error) {
	open, err := s.openDispatches(ctx)
	holding := slices.DeleteFunc(open, func(d *audit) bool { return !d.holdsPlace(s.host.Now()) })
	runner := s.setup().Registry.Runner
	return runner != nil && len(holding) >= cmp.Or(runner.Capacity, 1), err
}

// clearAgain refuses a waiting dispatch that is no longer allowed, or would test other code than its request's.
func (s *Dispatcher) clearAgain(ctx context.Context, setup *setup, d *audit) error {
	r := setup.Registry
	isSameRunner := setup.provider != nil && r.Runner.Provider == d.Provider && r.Runner.Class == d.RunnerClass
	if !isSameRunner || !slices.Contains(r.AllowedJobs(), d.Job) {
		return reply.Refuse(reply.JobNotAllowed, "%s no longer allows the job on that runner", r.File)
	}
	v, err := s.host.View(ctx, "")
	if err != nil {
		return err
	}
	if _, err := orderSuites(v, d.SuiteIDs...); err != nil {
		return err
	}
	cleared, err := s.clear(ctx, setup, []*order{{job: d.Job}}, d.Branch, false)
	switch {
	case err != nil:
		return err
	case cleared.mayPass:
		return errors.New(cleared.obstacle.Error()) // it is no refusal
	case cleared.obstacle != nil:
		return cleared.obstacle
	case cleared.commit != d.Commit || cleared.triggers[0].File != d.Ref.File:
		return reply.Refuse(reply.UnpushedWork,
			"%s has changed since the request, so it would test other code than the rest; dispatch again", d.Branch)
	}
	return nil
}
