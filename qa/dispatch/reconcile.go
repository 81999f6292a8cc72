package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/ci"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/store"
)

const (
	// readPatience is how long a read waits for the provider. It then answers
	// with what is stored, and the reconciliation goes on.
	readPatience = 10 * time.Second
	// pendingFor is longer than any trigger takes. A dispatch that is still
	// pending then belongs to a process that died.
	pendingFor = 2 * time.Minute
)

// Reconcile brings the open dispatches up to date, as far as the provider answers in time.
func (s *Dispatcher) Reconcile(ctx context.Context) error { return s.reconcileFor(ctx, readPatience) }

func (s *Dispatcher) reconcileFor(ctx context.Context, patience time.Duration) error {
	if open, err := s.openDispatches(ctx); err != nil || len(open) == 0 {
		return err
	}
	select {
	case result := <-s.detached("reconcile", func(ctx context.Context) (any, error) { return nil, s.reconcile(ctx) }):
		if errors.Is(result.Err, store.ErrUnwritable) {
			return nil // what is stored can still be read
		}
		return result.Err
	case <-time.After(patience):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// reconcile is step 6, for every open dispatch. One process does it at a time,
// so that a slow answer never overwrites a later one.
func (s *Dispatcher) reconcile(ctx context.Context) error {
	unlock, err := s.host.DB.Lock(ctx, "reconcile")
	if err != nil {
		return err
	}
	defer unlock()
	open, err := s.openDispatches(ctx)
	var group errgroup.Group
	group.SetLimit(4)
	for _, d := range open {
		if d.Status == Waiting {
			continue
		}
		group.Go(func() error {
			before := store.Digest(d)
			if err := s.advance(ctx, d); err != nil || store.Digest(d) == before || ctx.Err() != nil {
				return err
			}
			s.lastStatus.Store(nil)
			return s.save(ctx, d)
		})
	}
	err = errors.Join(err, group.Wait())
	return errors.Join(err, s.sendWaiting(ctx))
}

// advance brings one dispatch up to date. A provider that does not answer changes
// only its message, and the next read tries again.
func (s *Dispatcher) advance(ctx context.Context, d *audit) error {
	now, provider := s.host.Now(), s.setup().provider
	age := now.Sub(d.Since())
	if d.Status == Pending {
		if age < pendingFor {
			return nil
		}
		d.Status = Unknown
		d.Message = "the service stopped before it had the provider's answer"
	}
	p, results, err := d.follow(ctx, provider, now)
	switch {
	case errors.Is(err, ci.ErrNotFound) && p == nil:
		if age > ci.QueueDeadline {
			d.Message = "the provider shows no pipeline for it; look there before you dispatch again"
			d.finish(Failed, now)
		}
	case err != nil:
		d.Message = err.Error()
		if errors.Is(err, ci.ErrUnsure) && age > ci.QueueDeadline {
			d.finish(Failed, now)
		}
	case results != nil:
		return s.conclude(ctx, d, p, results)
	}
	return nil
}

// follow asks the provider about the pipeline, and cancels one that is off the approved
// class or that no runner takes. It returns results once the pipeline has ended.
func (d *audit) follow(ctx context.Context, provider *ci.Provider, now time.Time) (*ci.Pipeline, *ci.Results, error) {
	if provider == nil || provider.Name() != d.Provider {
		return nil, nil, ci.ErrNotFound
	}
	p, err := provider.Pipeline(ctx, d.Ref)
	if err != nil {
		return nil, nil, err
	}
	d.note(p)
	idleSince, isIdle := p.IdleSince()
	isOverdue := isIdle && min(now.Sub(d.Since()), now.Sub(idleSince)) > ci.QueueDeadline
	switch {
	case p.State == ci.Canceled:
		p.Errors = append(p.Errors, "the pipeline was canceled at the provider; dispatch again to have its results")
	case p.State.Done():
	case slices.ContainsFunc(p.Jobs, func(j ci.Job) bool { return j.OffClass }):
		if err := d.stop(ctx, provider, p, "the pipeline was canceled for that"); err != nil {
			return p, nil, fmt.Errorf("a job is off the approved class, and could not be stopped: %w", err)
		}
	case isOverdue:
		why := fmt.Sprintf(
			"no runner took the job in %v, so it was canceled; check the runner, and dispatch again", ci.QueueDeadline)
		hasRun := p.State != ci.Queued
		if err := d.stop(ctx, provider, p, why); err != nil {
			return p, nil, err
		}
		if !hasRun {
			d.Message = why
			d.finish(Failed, now)
			return p, nil, nil
		}
	default:
		return p, nil, nil
	}
	results, err := provider.Results(ctx, p)
	if errors.Is(err, ci.ErrUnusable) {
		p.Errors = append(p.Errors, err.Error())
		return p, &ci.Results{}, nil
	}
	return p, results, err
}

// stop cancels a pipeline, and notes why.
func (d *audit) stop(ctx context.Context, provider *ci.Provider, p *ci.Pipeline, why string) error {
	if err := provider.Cancel(ctx, p); err != nil {
		return err
	}
	p.State = ci.Canceled
	p.Errors = append(p.Errors, why)
	for i, j := range p.Jobs {
		if !j.State.Done() {
			p.Jobs[i].State = ci.Canceled
		}
	}
	d.note(p)
	return nil
}

// note copies what the provider says of the pipeline.
func (d *audit) note(p *ci.Pipeline) {
	d.Status = Accepted
	d.Message = ""
	d.Ref.ID = p.ID
	d.PipelineID = p.ID
	d.PipelineNumber = p.Number
	d.PipelineState = p.State
	d.URL = cmp.Or(p.URL, d.URL)
	d.Commit = cmp.Or(p.Commit, d.Commit)
	d.Jobs = view.Map(p.Jobs, func(j ci.Job) ledger.Job {
		return ledger.Job{
			ID: j.ID, Name: j.Name, Status: statusOf(j.State), Workflow: j.Workflow, URL: j.URL, RanOn: j.RanOn,
			StartedAt: j.StartedAt, FinishedAt: j.FinishedAt,
		}
	})
}

func statusOf(state ci.State) ledger.RunStatus {
	if state == ci.Succeeded {
		return ledger.RunPassed
	}
	return ledger.RunStatus(state)
}
