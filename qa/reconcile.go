package qa

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/provedby/provedby/generator/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/qa/ci"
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

func (s *Service) reconcileFor(ctx context.Context, patience time.Duration) error {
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
func (s *Service) reconcile(ctx context.Context) error {
	unlock, err := s.store.Lock(ctx, "reconcile")
	if err != nil {
		return err
	}
	defer unlock()
	open, err := s.openDispatches(ctx)
	var group errgroup.Group
	group.SetLimit(4)
	for _, d := range open {
		group.Go(func() error {
			before := store.Digest(d)
			if err := s.advance(ctx, d); err != nil || store.Digest(d) == before || ctx.Err() != nil {
				return err
			}
			s.runner.Store(nil)
			return s.save(ctx, d)
		})
	}
	return errors.Join(err, group.Wait())
}

// advance brings one dispatch up to date. A provider that does not answer changes
// only its message.
func (s *Service) advance(ctx context.Context, d *audit) error {
	now, provider := s.opts.Now(), s.current.Load().provider
	age := now.Sub(d.CreatedAt)
	if d.Status == DispatchPending {
		if age < pendingFor {
			return nil
		}
		d.Status, d.Message = DispatchUnknown, "the service stopped before it had the provider's answer"
	}
	var p *ci.Pipeline
	err := ci.ErrNotFound
	if provider != nil && provider.Name() == d.Provider {
		p, err = provider.Pipeline(ctx, d.Ref)
	}
	switch {
	case errors.Is(err, ci.ErrNotFound):
		if age > ci.QueueDeadline {
			d.Message = "the provider shows no pipeline for it; look there before you dispatch again"
			d.finish(DispatchFailed, now)
		}
		return nil
	case err != nil:
		d.Message = err.Error()
		return nil //nolint:nilerr // the next read tries again
	}
	d.Status, d.Message, d.Ref.ID = DispatchAccepted, "", p.ID
	d.PipelineID, d.PipelineNumber, d.PipelineState, d.URL, d.Jobs = p.ID, p.Number, p.State, cmp.Or(p.URL, d.URL), mapped(p.Jobs, jobOf)
	d.Commit = cmp.Or(p.Commit, d.Commit)
	if !p.State.Done() && slices.ContainsFunc(p.Jobs, func(j ci.Job) bool { return j.OffClass }) {
		if err := provider.Cancel(ctx, p); err != nil {
			d.Message = "a job is off the approved class, and could not be stopped: " + err.Error()
			return nil //nolint:nilerr // the next read tries again
		}
		p.State, p.Errors = ci.Canceled, append(p.Errors, "the pipeline was canceled for that")
		d.PipelineState = p.State
		for i, j := range p.Jobs {
			if !j.State.Done() {
				d.Jobs[i].Status = RunCanceled
			}
		}
	}
	if p.State.Done() {
		return s.conclude(ctx, provider, d, p)
	}
	if p.State == ci.Queued && age > ci.QueueDeadline {
		if err := provider.Cancel(ctx, p); err != nil {
			d.Message = err.Error()
			return nil //nolint:nilerr // the next read tries again
		}
		d.Message = fmt.Sprintf("no runner took the job in %v, so it was canceled; check the runner, and dispatch again", ci.QueueDeadline)
		d.finish(DispatchFailed, now)
	}
	return nil
}

func statusOf(state ci.State) RunStatus {
	if state == ci.Succeeded {
		return RunPassed
	}
	return RunStatus(state)
}

func jobOf(j ci.Job) Job {
	return Job{j.ID, j.Name, statusOf(j.State), j.Workflow, j.URL, j.RanOn, j.StartedAt, j.FinishedAt}
}

// conclude stores the run of a pipeline that has ended, and judges the dispatch.
func (s *Service) conclude(ctx context.Context, provider ci.Provider, d *audit, p *ci.Pipeline) error {
	faults := slices.Clone(p.Errors)
	results, err := provider.Results(ctx, p)
	if errors.Is(err, ci.ErrUnusable) {
		results, faults = &ci.Results{}, append(faults, err.Error())
	} else if err != nil {
		d.Message = err.Error()
		return nil //nolint:nilerr // the next read tries again
	}
	v, err := s.read(ctx, "")
	if err != nil {
		return err
	}
	if slices.ContainsFunc(d.Selected, func(id string) bool { return v.Test(id) == nil }) {
		if own, err := s.read(ctx, d.Branch); err == nil {
			v = own
		}
	}
	v.recognise(d, results.Reports)
	missing := v.missing(d, results.Reports)
	failed := slices.ContainsFunc(results.Reports, broke)
	switch {
	case len(missing) > 0:
		d.MissingTestIDs = first(missing, DefaultLimit)
		faults = append(faults, fmt.Sprintf("%d of the %d selected tests have no result, or were skipped", len(missing), len(d.Selected)))
	case len(d.SuiteIDs) > 0 && len(faults) == 0 && !slices.ContainsFunc(results.Reports, ranAny):
		faults = append(faults, "the pipeline left no result of a test that ran; have the job upload its reports as provedby-reports")
	}
	if p.State == ci.Failed && !failed && hasResults(results.Reports) {
		// Such as an unhandled error, which JUnit does not show.
		for _, r := range results.Reports {
			r.Errors = append(r.Errors, report.Error{Message: "the job failed, though none of its tests did; see its log at " + d.URL})
		}
	}
	if failed {
		faults = append(faults, "tests failed")
	} else if p.State != ci.Succeeded && len(p.Errors) == 0 {
		faults = append(faults, "the pipeline ended as "+string(p.State))
	}
	stored, _, err := s.storeIntake(ctx, s.intakeOf(ctx, v.source, d, p, results, len(faults) == 0))
	if err != nil {
		return err
	}
	d.RunID, d.EvidenceURL, d.Counts, d.Message = stored.ID, "/queue/"+stored.ID, &stored.Counts, strings.Join(faults, "; ")
	if d.finish(DispatchCompleted, cmp.Or(p.FinishedAt, s.opts.Now())); len(faults) > 0 || stored.Outcome() != RunPassed {
		d.Status, d.Message = DispatchFailed, cmp.Or(d.Message, "its run failed")
	}
	return nil
}

func broke(r *report.Report) bool {
	return len(r.Errors) > 0 || slices.ContainsFunc(r.Tests, func(t trace.Test) bool { return t.Status == trace.Fail })
}

func ranAny(r *report.Report) bool {
	return len(r.Errors) > 0 || slices.ContainsFunc(r.Tests, func(t trace.Test) bool { return t.Status != trace.Skip })
}

func (s *Service) intakeOf(ctx context.Context, src *source, d *audit, p *ci.Pipeline, results *ci.Results, passed bool) *ledgerIntake {
	in := &ledgerIntake{Reports: results.Reports, Digest: store.Digest(d.ID)}
	in.Suites = without(d.Whole, func(id string) bool { return catalogSuiteOf(src.project.Registry, id) == nil })
	in.Origin = Origin{Provider: d.Provider, CIRunID: p.ID, Attempt: p.Attempt, URL: d.URL, Branch: d.Branch, Commit: d.Commit,
		CommittedAt: s.checkout.CommittedAt(ctx, d.Commit), FinishedAt: p.FinishedAt}
	for _, j := range p.Jobs {
		if !j.StartedAt.IsZero() && (in.StartedAt.IsZero() || j.StartedAt.Before(in.StartedAt)) {
			in.StartedAt = j.StartedAt
		}
	}
	in.Timed = !in.StartedAt.IsZero() && in.FinishedAt.After(in.StartedAt)
	// The provider's clock may be behind, or count in whole seconds.
	if in.StartedAt.Before(d.CreatedAt) {
		in.StartedAt, in.FinishedAt = d.CreatedAt, d.CreatedAt.Add(max(0, in.FinishedAt.Sub(cmp.Or(in.StartedAt, in.FinishedAt))))
	}
	in.Starts = map[string]time.Time{}
	for _, r := range results.Reports {
		in.Starts[r.Tier] = in.StartedAt
	}
	in.Key, in.DispatchID, in.Jobs, in.Status = in.CIKey(), d.ID, d.Jobs, RunFailed
	in.Workflows = mapped(p.Workflows, func(w ci.Workflow) Job { return Job{ID: w.ID, Name: w.Name, Status: statusOf(w.State)} })
	in.Artifacts = mapped(results.Artifacts, func(a ci.Artifact) Artifact { return Artifact(a) })
	if passed {
		in.Status = RunPassed
	} else if p.State == ci.Canceled {
		in.Status = RunCanceled
	}
	return in
}
