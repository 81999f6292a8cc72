package qa

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/policy"
	"github.com/provedby/provedby/generator/registry"
	"github.com/provedby/provedby/qa/checkout"
	"github.com/provedby/provedby/qa/ci"
	"github.com/provedby/provedby/qa/store"
)

// Dispatched is the answer to a request that was sent to CI.
type Dispatched struct {
	Dispatch
	Others   []Dispatch      `json:"other_dispatches,omitempty" doc:"Where the request needs several jobs, each further one has its own dispatch."`
	Omitted  []plan.Omission `json:"not_dispatched,omitempty" doc:"What was asked for and cannot run."`
	Replayed bool            `json:"replayed,omitzero" doc:"The idempotency key was known, and nothing new was triggered."`
}

// dispatch takes the first five steps. Reconciliation is the sixth.
func (s *Service) dispatch(ctx context.Context, kind string, asked any, opts DispatchOptions, resolve resolver) (*Dispatched, error) {
	opts.Branch = checkout.BranchName(opts.Branch)
	base := audit{Key: opts.IdempotencyKey, Request: store.Digest(kind, asked, opts.Branch), Dispatch: Dispatch{Kind: kind, Status: DispatchPending}}
	if rows, err := s.earlier(ctx, &base); err != nil || len(rows) > 0 {
		return answer(rows, nil, true, err)
	}
	v, err := s.read(ctx, "")
	if err != nil {
		return nil, err
	}
	if v.basis.Warning != "" {
		return nil, refuse(ProjectUnreadable, "%s", v.basis.Warning)
	}
	orders, omitted, err := resolve(v)
	if err != nil {
		return nil, err
	}
	base.Branch = s.branchFor(ctx, opts)
	cleared, err := s.clear(ctx, v.source, orders, base.Branch, opts.Branch == "")
	if err != nil {
		return nil, err
	}
	rows, requests := make([]*audit, len(orders)), make([]ci.Request, len(orders))
	for i, trigger := range cleared.triggers {
		rows[i], requests[i] = base.of(v, orders[i], trigger, cleared.commit)
	}
	if known, err := s.reserve(ctx, v.source, &base, rows, cleared.obstacle); err != nil || len(known) > 0 {
		return answer(known, nil, true, err)
	}
	// Once it is recorded, a dispatch is seen through, whether or not its caller waits.
	return answer(rows, omitted, false, s.trigger(context.WithoutCancel(ctx), v.provider, rows, requests))
}

func (s *Service) branchFor(ctx context.Context, opts DispatchOptions) string {
	if opts.Branch != "" {
		return opts.Branch
	}
	return s.checkout.Branch(ctx)
}

// earlier returns the dispatches of a request with the same idempotency key.
func (s *Service) earlier(ctx context.Context, base *audit) ([]*audit, error) {
	if base.Key == "" {
		return nil, nil
	}
	rows, err := store.Dispatches[*audit](ctx, s.store, store.DispatchFilter{IdempotencyKey: base.Key})
	if len(rows) > 0 && rows[0].Request != base.Request {
		return nil, refuse(IdempotencyConflict, "the idempotency key is that of another request, the dispatch %s; use a new key", rows[0].ID)
	}
	slices.Reverse(rows)
	return rows, err
}

// clearance is the outcome of step 2.
type clearance struct {
	triggers []*policy.Trigger
	commit   string
	// obstacle refuses the dispatch. It is told only once the runner is ready,
	// since pushing is of no use to one who has no runner.
	obstacle error
}

// clear is step 2: every job that the triggers can start is on the approved
// class, in the configuration that the provider will use.
func (s *Service) clear(ctx context.Context, src *source, orders []*order, branch string, implied bool) (clearance, error) {
	if src.provider == nil {
		return clearance{obstacle: src.noProvider}, nil
	}
	r, jobs := src.project.Registry, mapped(orders, func(o *order) string { return o.job })
	config, err := src.provider.Config(ctx, branch)
	if err != nil {
		if _, violations := resolveAll(r, s.workTree(ctx), jobs); len(violations) > 0 {
			return clearance{}, violation("the work tree", violations)
		}
		if branch == checkout.Detached {
			return clearance{obstacle: refuse(BranchUnavailable, "no branch is checked out; give the branch to run")}, nil
		}
		return clearance{obstacle: refuse(BranchUnavailable, "%v", err)}, nil
	}
	defer func() { _ = config.Close() }() // it was only read
	triggers, violations := resolveAll(r, config.FS, jobs)
	if len(violations) > 0 {
		return clearance{}, violation(branch+" on the remote", violations)
	}
	if err := startsNothingPaid(r, triggers); err != nil {
		return clearance{}, err
	}
	c := clearance{triggers: triggers, commit: config.Commit}
	if implied {
		var work string
		if work, err = s.checkout.Unpushed(ctx, config.Commit); work != "" {
			c.obstacle = refuse(UnpushedWork, "%s has %s, so CI would test other code than yours; commit and push, or give branch to run it as the remote has it", branch, work)
		}
	}
	return c, err
}

func violation(where string, violations []string) error {
	return refuse(PolicyViolation, "the CI configuration of %s may run a job off the approved runner class: %s", where, strings.Join(first(violations, 10), "; "))
}

// startsNothingPaid keeps a free job from starting a paid one that it depends on.
func startsNothingPaid(r *registry.Registry, triggers []*policy.Trigger) error {
	for _, t := range triggers {
		for _, suite := range r.Suites {
			if suite.Paid() && !r.Runner.AllowPaid && suite.Job != t.Job && slices.ContainsFunc(t.Starts, func(s policy.Start) bool { return s.Job == suite.Job }) {
				return refuse(SuiteBlocked, "the job %s also starts %s, of the paid suite %s; part the two in %s, or set runner.allowPaid", t.Job, suite.Job, suite.ID, t.File)
			}
		}
	}
	return nil
}

// of returns the audit row and the request of one order.
func (base audit) of(v reading, o *order, trigger *policy.Trigger, commit string) (*audit, ci.Request) {
	runner, d := v.project.Registry.Runner, &base
	d.ID, d.Job, d.Commit, d.Provider, d.RunnerClass = "d"+strings.ToLower(rand.Text()[:16]), o.job, commit, runner.Provider, runner.Class
	req := ci.NewRequest(runner, trigger, d.ID, d.Branch, o.tests())
	d.SuiteIDs, d.BehaviourIDs, d.Scope, d.Whole, d.Parameters = o.suites, o.behaviours, req.Scope, o.whole, req.Parameters
	d.Ref = ci.Ref{RequestID: d.ID, File: trigger.File}
	for _, w := range o.witnesses {
		if !w.Test.Outside {
			d.Selected = append(d.Selected, w.ID)
		}
	}
	d.TestIDs, d.TestCount = first(d.Selected, DefaultLimit), len(d.Selected)
	return d, req
}

// reserve is step 3, and the record of step 4. It holds a lock that all
// processes share, so that two requests cannot both take the last free place.
// It returns the dispatches of a request with the same key that was faster.
func (s *Service) reserve(ctx context.Context, src *source, base *audit, rows []*audit, obstacle error) ([]*audit, error) {
	if err := s.reconcileFor(ctx, time.Minute); err != nil {
		return nil, err
	}
	unlock, err := s.store.Lock(ctx, "dispatch")
	if err != nil {
		return nil, err
	}
	defer unlock()
	if known, err := s.earlier(ctx, base); err != nil || len(known) > 0 {
		return known, err
	}
	status, err := s.runnerStatus(ctx, src)
	if err != nil {
		return nil, err
	}
	if status.Ready && status.AvailableCapacity < len(rows) {
		status = new(*status)
		status.Block(ci.NoCapacity, fmt.Sprintf("the request needs %d jobs, and fewer places are free; dispatch one suite's tests at a time", len(rows)))
	}
	if !status.Ready {
		return nil, &Error{Code: RunnerNotReady, Runner: status,
			Message: "the runner is not ready, and there is no cloud fallback: " + strings.Join(status.Details, "; and ")}
	}
	if obstacle != nil {
		return nil, obstacle
	}
	for _, d := range rows {
		d.CreatedAt = s.opts.Now().UTC()
		d.Ref.SentAt = d.CreatedAt
	}
	return nil, s.save(ctx, rows...)
}

// trigger is the call of step 4, and step 5. It never calls twice.
func (s *Service) trigger(ctx context.Context, provider ci.Provider, rows []*audit, requests []ci.Request) error {
	defer s.runner.Store(nil)
	for i, d := range rows {
		receipt := provider.Trigger(ctx, requests[i])
		d.Ref, d.PipelineID, d.URL, d.Message = cmp.Or(receipt.Ref, d.Ref), receipt.Ref.ID, receipt.URL, receipt.Message
		switch receipt.Outcome {
		case ci.Accepted:
			d.Status = DispatchAccepted
		case ci.Rejected:
			d.finish(DispatchRejected, s.opts.Now())
		default:
			d.Status = DispatchUnknown
		}
		if err := s.save(ctx, d); err != nil {
			return &Error{Code: OutcomeUnknown, Dispatch: &d.Dispatch,
				Message: fmt.Sprintf("the provider was called, and its answer (%s) could not be stored; free some disk space, and do not send the request again", d.Status)}
		}
	}
	return nil
}

// answer is an error unless the provider took every trigger.
func answer(rows []*audit, omitted []plan.Omission, replayed bool, err error) (*Dispatched, error) {
	if err != nil {
		return nil, err
	}
	var others string
	if len(rows) > 1 {
		others = fmt.Sprintf(". The request made the dispatches %q, each with its own outcome", mapped(rows, func(d *audit) string { return d.ID }))
	}
	for _, d := range rows {
		switch d.Status {
		case DispatchRejected:
			return nil, &Error{Code: ProviderRefused, Dispatch: &d.Dispatch, Message: "the provider refused the job " + d.Job + ": " + d.Message + others}
		case DispatchUnknown:
			return nil, &Error{Code: OutcomeUnknown, Dispatch: &d.Dispatch,
				Message: "the job " + d.Job + " may be running or not, and was not sent again; follow the dispatch " + d.ID + " before you repeat it: " + d.Message + others}
		}
	}
	all := mapped(rows, (*audit).public)
	return &Dispatched{all[0], all[1:], first(omitted, DefaultLimit), replayed}, nil
}
