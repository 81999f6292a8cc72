package qa

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/registry"
	"github.com/provedby/provedby/generator/trace"
)

// DispatchOptions is all that a dispatch takes beside what to run. It has no
// command and no runner class.
type DispatchOptions struct {
	Branch         string `json:"branch,omitempty" maxLength:"255" doc:"Run this branch as the remote has it. Default: the checked-out one, which must have no unpushed work."`
	IdempotencyKey string `json:"idempotency_key,omitempty" maxLength:"200" doc:"Any text. A request with the same one triggers nothing new."`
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

// resolver is step 1 of a dispatch: from a request to allowlisted orders, and
// what they leave out.
type resolver func(v reading) ([]*order, []plan.Omission, error)

// DispatchSuite runs one whole suite on the approved runner.
func (s *Service) DispatchSuite(ctx context.Context, id string, opts DispatchOptions) (*Dispatched, error) {
	return s.dispatch(ctx, "suite", id, opts, func(v reading) ([]*order, []plan.Omission, error) {
		orders, err := v.orderSuites([]string{id})
		return orders, nil, err
	})
}

// DispatchJob runs one allowlisted job on the approved runner.
func (s *Service) DispatchJob(ctx context.Context, req JobSelection) (*Dispatched, error) {
	return s.dispatch(ctx, "job", req.Job, req.DispatchOptions, func(v reading) ([]*order, []plan.Omission, error) {
		r := v.project.Registry
		if !slices.Contains(r.AllowedJobs(), req.Job) {
			return nil, nil, refuse(JobNotAllowed, "the job %q may not be dispatched; the allowed jobs are %q, and %s can add to them", req.Job, r.AllowedJobs(), r.File)
		}
		o := &order{job: req.Job}
		for _, suite := range v.Suites {
			if suite.Job == req.Job {
				if why := suite.Blocked; why != "" {
					return nil, nil, refuse(SuiteBlocked, "the job %s runs the suite %s, which is blocked: %s; change that in %s, or dispatch another suite", req.Job, suite.ID, why, r.File)
				}
				o.suites = append(o.suites, suite.ID)
			}
		}
		o.whole = o.suites
		return []*order{o}, nil, nil
	})
}

// DispatchTests runs chosen tests on the approved runner, in one dispatch for
// each job that they need.
func (s *Service) DispatchTests(ctx context.Context, req TestSelection) (*Dispatched, error) {
	asked := [][]string{sorted(req.TestIDs), sorted(req.BehaviourIDs), sorted(req.SuiteIDs)}
	return s.dispatch(ctx, "tests", asked, req.DispatchOptions, func(v reading) ([]*order, []plan.Omission, error) {
		orders, err := v.orderSuites(req.SuiteIDs)
		if err != nil || len(orders) > 0 && len(req.TestIDs)+len(req.BehaviourIDs) == 0 {
			return orders, nil, err
		}
		if len(req.TestIDs)+len(req.BehaviourIDs) == 0 {
			return nil, nil, refuse(InvalidRequest, "the request names nothing to run; give test_ids, behaviour_ids or suite_ids")
		}
		request := plan.Request{TestIDs: req.TestIDs, BehaviourIDs: req.BehaviourIDs}
		p, err := s.planner.Plan(ctx, v.PlanIndex(), request)
		if errors.Is(err, plan.ErrUnknown) {
			// A test that is new on the branch is in no other's catalog.
			if v, err = s.read(ctx, s.branchFor(ctx, req.DispatchOptions)); err != nil {
				return nil, nil, err
			}
			p, err = s.planner.Plan(ctx, v.PlanIndex(), request)
		}
		if err != nil {
			return nil, nil, err
		}
		return v.orderWitnesses(orders, p, req)
	})
}

// orderFor returns the order of a suite's job, which it adds if there is none.
func orderFor(orders *[]*order, suite *registry.Suite) *order {
	i := slices.IndexFunc(*orders, func(o *order) bool { return o.job == suite.Job })
	if i < 0 {
		i, *orders = len(*orders), append(*orders, &order{job: suite.Job})
	}
	o := (*orders)[i]
	if !slices.Contains(o.suites, suite.ID) {
		o.suites = append(o.suites, suite.ID)
	}
	return o
}

func (v reading) orderSuites(ids []string) (orders []*order, err error) {
	for _, id := range sorted(ids) {
		found, err := v.Suite(id)
		if err != nil {
			return nil, err
		}
		if found.Blocked != "" {
			return nil, refuse(SuiteBlocked, "the suite %s may not be dispatched: %s. Change that in %s, or choose another suite", id, found.Blocked, v.Registry.File)
		}
		o := orderFor(&orders, catalogSuiteOf(v.Registry, id))
		o.whole = append(o.whole, id)
	}
	return orders, nil
}

// orderWitnesses refuses a test that was named and cannot run. Of a behaviour's
// tests it runs those that can, and says which it leaves out.
func (v reading) orderWitnesses(orders []*order, p *plan.Plan, req TestSelection) ([]*order, []plan.Omission, error) {
	omitted := slices.Clone(p.Skipped)
	code := NothingToRun
	for _, w := range p.Tests {
		r := v.Test(w.ID)
		if r == nil {
			continue // a file with no listed test has no result to wait for
		}
		suite := v.dispatchable(append([]string{w.Suite}, r.Suites...))
		if suite != nil {
			o := orderFor(&orders, suite)
			o.witnesses = append(o.witnesses, w)
			for _, b := range r.Behaviours {
				if slices.Contains(req.BehaviourIDs, b.ID) && !slices.Contains(o.behaviours, b.ID) {
					o.behaviours = append(o.behaviours, b.ID)
				}
			}
			continue
		}
		why := "no suite selects it; add it to one in " + v.Registry.File
		if len(r.Suites) > 0 {
			found, _ := v.Suite(r.Suites[0])
			code, why = SuiteBlocked, "its suite "+found.ID+" is blocked: "+found.Blocked
		}
		if slices.Contains(req.TestIDs, w.ID) {
			return nil, nil, refuse(code, "the test %s (%s) may not be dispatched: %s", w.ID, w.Title, why)
		}
		omitted = append(omitted, plan.Omission{Kind: "tests", ID: w.ID, Reason: why})
	}
	if len(orders) == 0 {
		reasons := mapped(first(omitted, 5), func(o plan.Omission) string { return o.ID + ": " + o.Reason })
		return nil, nil, refuse(code, "there is no test to dispatch. %s", strings.Join(reasons, "; "))
	}
	return orders, omitted, nil
}

// dispatchable returns the first of the suites that may be dispatched, or nil.
func (v reading) dispatchable(ids []string) *registry.Suite {
	for _, id := range ids {
		if suite, err := v.Suite(id); err == nil && suite.Blocked == "" {
			return suite.Suite
		}
	}
	return nil
}

// tests returns the tests to name in the trigger: none, if the whole job runs.
func (o *order) tests() []*trace.Test {
	if len(o.whole) > 0 {
		return nil
	}
	return mapped(o.witnesses, func(w plan.Witness) *trace.Test { return w.Test })
}
