package dispatch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/catalog"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/reply"
)

// DispatchOptions is all that a dispatch takes beside what to run. It has no
// command and no runner class.
type DispatchOptions struct {
	Branch string `json:"branch,omitempty" maxLength:"255" doc:"Runs as pushed. Default: the checked-out one."`

	IdempotencyKey string `json:"idempotency_key,omitempty" maxLength:"200" doc:"Any text. A repeat triggers nothing."`
}

// TestSelection names tests to dispatch. Its parts add up.
type TestSelection struct {
	TestIDs      []string `json:"test_ids,omitempty"`
	BehaviourIDs []string `json:"behaviour_ids,omitempty" doc:"Run the tests of these behaviours."`
	SuiteIDs     []string `json:"suite_ids,omitempty" doc:"Run these suites whole."`
	DispatchOptions
}

// JobSelection names a CI job to dispatch.
type JobSelection struct {
	Job string `json:"job" maxLength:"200" doc:"One of the runner policy's allowed_jobs."`
	DispatchOptions
}

// order is what one trigger is to run.
type order struct {
	job    string
	suites []string
	// whole are the suites that run in full. If there is one, the whole job runs.
	whole      []string
	behaviours []string
	witnesses  []plan.Witness
}

// orders are what a request comes to: an order for each job, and what cannot run.
type orders struct {
	list    []*order
	omitted []plan.Omission
}

// resolver is step 1 of a dispatch: from a request to allowlisted orders.
type resolver func(*catalog.View) (*orders, error)

// DispatchSuite runs one whole suite on the approved runner.
func (s *Dispatcher) DispatchSuite(ctx context.Context, id string, opts DispatchOptions) (*Dispatched, error) {
	return s.dispatch(ctx, "suite", id, opts, func(v *catalog.View) (*orders, error) { return orderSuites(v, id) })
}

// DispatchJob runs one allowlisted job on the approved runner.
func (s *Dispatcher) DispatchJob(ctx context.Context, req JobSelection) (*Dispatched, error) {
	return s.dispatch(ctx, "job", req.Job, req.DispatchOptions, func(v *catalog.View) (*orders, error) {
		r := v.Registry
		if !slices.Contains(r.AllowedJobs(), req.Job) {
			return nil, reply.Refuse(reply.JobNotAllowed, "the job %q may not be dispatched; "+
				"the allowed jobs are %q, and %s can add to them", req.Job, r.AllowedJobs(), r.File)
		}
		var ids []string
		for _, suite := range v.Suites {
			if suite.Job == req.Job {
				ids = append(ids, suite.ID)
			}
		}
		all, err := orderSuites(v, ids...)
		all.of(req.Job) // a job need not be a suite's
		return all, err
	})
}

// DispatchTests runs chosen tests on the approved runner, in one dispatch for
// each job that they need.
func (s *Dispatcher) DispatchTests(ctx context.Context, req TestSelection) (*Dispatched, error) {
	asked := [][]string{lists.Sorted(req.TestIDs), lists.Sorted(req.BehaviourIDs), lists.Sorted(req.SuiteIDs)}
	if len(slices.Concat(asked...)) == 0 {
		return nil, reply.Refuse(reply.InvalidRequest,
			"the request names nothing to run; give test_ids, behaviour_ids or suite_ids")
	}
	return s.dispatch(ctx, "tests", asked, req.DispatchOptions, func(v *catalog.View) (*orders, error) {
		all, err := orderSuites(v, lists.Sorted(req.SuiteIDs)...)
		if err != nil || len(req.TestIDs)+len(req.BehaviourIDs) == 0 {
			return all, err
		}
		request := plan.Request{TestIDs: req.TestIDs, BehaviourIDs: req.BehaviourIDs}
		p, err := s.host.Planner.Plan(ctx, v.PlanIndex(), request)
		if errors.Is(err, plan.ErrUnknown) {
			v = s.branchView(ctx, s.branchFor(ctx, req.Branch), v)
			p, err = s.host.Planner.Plan(ctx, v.PlanIndex(), request)
		}
		if err != nil {
			return nil, err
		}
		return all, all.addWitnesses(v, p, req)
	})
}

// branchView is for a test that is new on a branch, and so in no other's view.
func (s *Dispatcher) branchView(ctx context.Context, branch string, otherwise *catalog.View) *catalog.View {
	v, _ := s.host.View(ctx, branch) // a branch that is unknown has no such test
	return cmp.Or(v, otherwise)
}

// of returns the order of a job, which it adds if there is none.
func (all *orders) of(job string) *order {
	for _, o := range all.list {
		if o.job == job {
			return o
		}
	}
	all.list = append(all.list, &order{job: job})
	return all.of(job)
}

func orderSuites(v *catalog.View, ids ...string) (*orders, error) {
	all := &orders{}
	for _, id := range ids {
		suite, err := v.Suite(id)
		if err != nil {
			return all, err
		}
		if suite.Blocked != "" {
			return all, reply.Refuse(reply.SuiteBlocked, "the suite %s may not be dispatched: %s. "+
				"Change that in %s, or choose another suite", id, suite.Blocked, v.Registry.File)
		}
		o := all.of(suite.Job)
		o.suites = append(o.suites, id)
		o.whole = append(o.whole, id)
	}
	return all, nil
}

// addWitnesses refuses a test that was named and cannot run. Of a behaviour's
// tests it orders those that can run, and says which it leaves out.
func (all *orders) addWitnesses(v *catalog.View, p *plan.Plan, req TestSelection) error {
	all.omitted = slices.Clone(p.Skipped)
	code := reply.NothingToRun
	for _, w := range p.Tests {
		t := v.Test(w.ID)
		if t == nil {
			continue // a file with no listed test has no result to wait for
		}
		suite := bestSuite(v, append([]string{w.Suite}, t.Suites...))
		if suite != nil && suite.Blocked == "" {
			o := all.of(suite.Job)
			o.suites = lists.Distinct(append(o.suites, suite.ID))
			o.witnesses = append(o.witnesses, w)
			continue
		}
		why := "no suite selects it; add it to one in " + v.Registry.File
		if suite != nil {
			code = reply.SuiteBlocked
			why = "its suite " + suite.ID + " is blocked: " + suite.Blocked
		}
		if slices.Contains(req.TestIDs, w.ID) {
			return reply.Refuse(code, "the test %s (%s) may not be dispatched: %s", w.ID, w.Title, why)
		}
		all.omitted = append(all.omitted, plan.Omission{Kind: "tests", ID: w.ID, Reason: why})
	}
	if len(all.list) == 0 {
		reasons := view.Map(lists.First(all.omitted, 5), func(o plan.Omission) string { return o.ID + ": " + o.Reason })
		return reply.Refuse(code, "there is no test to dispatch. %s", strings.Join(reasons, "; "))
	}
	for _, o := range all.list {
		o.noteBehaviours(v, req.BehaviourIDs)
	}
	return nil
}

// noteBehaviours lists those of the asked behaviours that the order's tests prove, or that are above those.
func (o *order) noteBehaviours(v *catalog.View, asked []string) {
	var proved []*trace.Requirement
	for _, w := range o.witnesses {
		for _, b := range v.Test(w.ID).Behaviours {
			proved = append(proved, b.Requirement)
		}
	}
	reached := map[string]bool{}
	for node := range view.Walk(proved, view.Above, view.AnyDepth) {
		reached[node.ID] = true
	}
	o.behaviours = lists.Without(lists.Distinct(asked), func(id string) bool { return !reached[id] })
}

// bestSuite returns the first of the suites that may be dispatched, else the first that is blocked, or nil.
func bestSuite(v *catalog.View, ids []string) (blocked *catalog.Suite) {
	for _, id := range ids {
		suite, err := v.Suite(id)
		if err == nil && suite.Blocked == "" {
			return suite
		}
		blocked = cmp.Or(blocked, suite)
	}
	return blocked
}
