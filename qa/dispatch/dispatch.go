package dispatch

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
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/checkout"
	"github.com/provedby/provedby/qa/ci"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/reply"
	"github.com/provedby/provedby/qa/store"
)

// Dispatched is the answer to a request that was sent to CI.
type Dispatched struct {
	Dispatch
	Others   []Dispatch      `json:"other_dispatches,omitempty" doc:"One for each further job that the request needs."`
	Omitted  []plan.Omission `json:"not_dispatched,omitempty" doc:"What was asked for and cannot run."`
	Replayed bool            `json:"replayed,omitzero" doc:"The idempotency key was known, so nothing was triggered."`
}

// dispatch takes the first five steps that the manual lists. Reconciliation is the sixth.
func (s *Dispatcher) dispatch(
	ctx context.Context, kind string, asked any, opts DispatchOptions, resolve resolver,
) (*Dispatched, error) {
	named := checkout.BranchName(opts.Branch)
	base := audit{Key: opts.IdempotencyKey, Request: store.Digest(kind, asked, named)}
	if known, err := s.earlier(ctx, &base); err != nil || len(known) > 0 {
		return answer(known, nil, true, err)
	}
	if _, problem := s.host.Files(); problem != "" {
		return nil, reply.Refuse(reply.ProjectUnreadable, "%s", problem)
	}
	v, err := s.host.View(ctx, "")
	if err != nil {
		return nil, err
	}
	orders, err := resolve(v)
	if err != nil {
		return nil, err
	}
	base.Dispatch = Dispatch{Kind: kind, Status: Waiting, Branch: s.branchFor(ctx, named)}
	setup := s.setup()
	cleared, err := s.clear(ctx, setup, orders.list, base.Branch, named == "")
	if err != nil {
		return nil, err
	}
	base.Commit = cleared.commit
	audits := make([]*audit, len(orders.list))
	for i, trigger := range cleared.triggers {
		audits[i] = base.of(setup.Registry.Runner, orders.list[i], trigger)
	}
	group(audits)
	known, err := s.reserve(ctx, &base, audits, cleared.obstacle)
	if err != nil || len(known) > 0 {
		return answer(known, nil, true, err)
	}
	// Once it is stored, a dispatch is seen through, whether or not its caller waits.
	return answer(audits, orders.omitted, false, s.trigger(context.WithoutCancel(ctx), setup.provider, audits))
}

// group has each of several dispatches name them all.
func group(audits []*audit) {
	if len(audits) > 1 {
		ids := view.Map(audits, func(d *audit) string { return d.ID })
		for _, d := range audits {
			d.GroupIDs = ids
		}
	}
}

func (s *Dispatcher) branchFor(ctx context.Context, named string) string {
	if named != "" {
		return named
	}
	return s.host.Checkout.Branch(ctx)
}

// earlier returns the dispatches of a request with the same idempotency key.
func (s *Dispatcher) earlier(ctx context.Context, base *audit) ([]*audit, error) {
	if base.Key == "" {
		return nil, nil
	}
	known, err := store.Dispatches[*audit](ctx, s.host.DB, store.DispatchFilter{IdempotencyKey: base.Key})
	if len(known) > 0 && known[0].Request != base.Request {
		return nil, reply.Refuse(reply.IdempotencyConflict,
			"the idempotency key is that of another request, the dispatch %s; use a new key", known[0].ID)
	}
	slices.Reverse(known)
	return known, err
}

// of returns the dispatch of one order.
func (base audit) of(runner *registry.Runner, o *order, trigger *policy.Trigger) *audit {
	d := &base
	d.ID = "d" + strings.ToLower(rand.Text()[:16])
	d.Job = o.job
	d.SuiteIDs = o.suites
	d.BehaviourIDs = o.behaviours
	d.Whole = o.whole
	d.Provider = runner.Provider
	d.RunnerClass = runner.Class
	d.Ref = ci.Ref{RequestID: d.ID, Branch: d.Branch, File: trigger.File}
	var named []*trace.Test
	for _, w := range o.witnesses {
		if len(o.whole) == 0 {
			named = append(named, w.Test)
		}
		if !w.Test.Outside {
			d.Selected = append(d.Selected, w.ID)
		}
	}
	d.TestIDs = lists.First(d.Selected, reply.DefaultLimit)
	d.TestCount = len(d.Selected)
	request := ci.NewRequest(runner, trigger, d.ID, d.Branch, named)
	d.Scope = request.Scope
	d.Parameters = request.Parameters
	return d
}

// reserve is step 3, and the storing of step 4. It holds a lock that all
// processes share, so that two requests cannot both take the last free place.
// It returns the dispatches of a request with the same key that was faster.
func (s *Dispatcher) reserve(ctx context.Context, base *audit, audits []*audit, obstacle error) ([]*audit, error) {
	if err := s.reconcileFor(ctx, time.Minute); err != nil {
		return nil, err
	}
	unlock, err := s.host.DB.Lock(ctx, "dispatch")
	if err != nil {
		return nil, err
	}
	defer unlock()
	if known, err := s.earlier(ctx, base); err != nil || len(known) > 0 {
		return known, err
	}
	status, err := s.runnerStatus(ctx)
	if err != nil {
		return nil, err
	}
	if !status.Ready {
		return nil, reply.Refuse(reply.RunnerNotReady, "the runner is not ready, and there is no cloud fallback: %s",
			strings.Join(status.Details, "; and ")).About(status)
	}
	if obstacle != nil {
		return nil, obstacle
	}
	for i, d := range audits {
		d.CreatedAt = s.host.Now().UTC()
		if i < status.AvailableCapacity {
			d.start(d.CreatedAt)
		}
	}
	return nil, s.save(ctx, audits...)
}

// trigger is the call of step 4, and step 5, for those that are pending. It never calls twice.
func (s *Dispatcher) trigger(ctx context.Context, provider *ci.Provider, audits []*audit) error {
	defer s.lastStatus.Store(nil)
	for _, d := range audits {
		if d.Status != Pending {
			continue
		}
		receipt := provider.Trigger(ctx, d.request())
		d.Ref = cmp.Or(receipt.Ref, d.Ref)
		d.PipelineID = receipt.Ref.ID
		d.URL = receipt.URL
		d.Message = receipt.Message
		switch receipt.Outcome {
		case ci.Accepted:
			d.Status = Accepted
		case ci.Rejected:
			d.finish(Rejected, s.host.Now())
		default:
			d.Status = Unknown
		}
		if err := s.save(ctx, d); err != nil {
			return reply.Refuse(reply.OutcomeUnknown, "the provider was called, and its answer (%s) could not be stored; "+
				"free some disk space, and do not send the request again", d.Status).About(&d.Dispatch)
		}
	}
	return nil
}

// summary says in a few words what became of it, and where to see that.
func (d *audit) summary() string {
	return fmt.Sprintf("%s (%s)", d.ID, view.Join(" ", d.Job, "is", string(d.Status), d.URL))
}

// answer is an error unless the provider took every trigger that was sent.
func answer(audits []*audit, omitted []plan.Omission, replayed bool, err error) (*Dispatched, error) {
	if err != nil {
		return nil, err
	}
	var others string
	if len(audits) > 1 {
		others = ". The request made these dispatches: " + strings.Join(view.Map(audits, (*audit).summary), ", ")
	}
	var all []Dispatch
	for _, d := range audits {
		switch d.Status {
		case Rejected:
			return nil, reply.Refuse(reply.ProviderRefused,
				"the provider refused the job %s: %s", d.Job, d.Message+others).About(&d.Dispatch)
		case Unknown:
			return nil, reply.Refuse(reply.OutcomeUnknown, "the job %s may be running or not, and was not sent again; "+
				"follow the dispatch %s before you repeat it: %s", d.Job, d.ID, d.Message+others).About(&d.Dispatch)
		}
		all = append(all, d.Dispatch)
	}
	return &Dispatched{
		Dispatch: all[0], Others: all[1:], Omitted: lists.First(omitted, reply.DefaultLimit), Replayed: replayed,
	}, nil
}
