package api

import (
	"cmp"
	"context"

	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/dispatch"
	"github.com/provedby/provedby/qa/reply"
)

// routes adds every operation. The descriptions are written for an agent that chooses among the tools.
func (a *API) routes(s *qa.Service) {
	a.catalogRoutes(s)
	a.gapRoutes(s)
	a.dispatchRoutes(s)
	a.queueRoutes(s)
	a.systemRoutes(s)
}

func (a *API) catalogRoutes(s *qa.Service) {
	add(a, "GET /v1/behaviours", "list_behaviours", TagRead, s.ListBehaviours,
		"Search or list the requirements and stories, each with its verdict. "+
			"Use it to find a behaviour's ID, or what is not verified.")
	add(a, "GET /v1/behaviours/{id}", "inspect_behaviour", TagRead, s.InspectBehaviour,
		"Use it to learn what proves one behaviour: its story, verdict and remedy, its suites and tests, "+
			"and the latest run that proved it.")
	add(a, "GET /v1/behaviours/{id}/proof", "get_behaviour_proof", TagProof, s.BehaviourProof,
		"The suites and tests that prove one behaviour.")

	add(a, "GET /v1/suites", "list_suites", TagRead, s.ListSuites,
		"List the named batteries of tests with their intent, time and budget. Use it to see what can be dispatched.")
	add(a, "GET /v1/suites/{id}", "inspect_suite", TagRead, s.InspectSuite,
		"Use it to learn which behaviours one suite proves, and with which tests.")
	add(a, "GET /v1/suites/{id}/proof", "get_suite_proof", TagProof, s.SuiteProof,
		"The behaviours and tests of one suite.")
	add(a, "POST /v1/suites/{id}/plan", "plan_suite", TagRead, func(ctx context.Context, in struct {
		reply.ByID
		Body *reply.Page
	}) (*qa.Plan, error) {
		return s.PlanSuite(ctx, in.ID, *cmp.Or(in.Body, &reply.Page{}))
	}, "A dry run of one suite: its tests, time and anything that blocks it. Use it before dispatch_suite. "+
		"It starts nothing.")

	add(a, "GET /v1/tests", "list_tests", TagRead, s.ListTests,
		"Search or filter the test catalog. Use it to find test IDs, or the tests that fail, are flaky or never ran.")
	add(a, "GET /v1/tests/facets", "get_test_facets", TagRead, s.TestFacets,
		"Count tests by workspace, suite, status, tag and folder. "+
			"Use it to learn the values that list_tests can filter by.")
	add(a, "GET /v1/tests/{id}", "inspect_test", TagRead, s.InspectTest,
		"Use it to see why one test fails, or whether it is flaky: its failure text, history and usual duration.")

	add(a, "POST /v1/investigate/changes", "investigate_changes", TagRead, body(s.Investigate),
		"Start here. "+
			"From changed paths, a diff, IDs or failure text to the behaviours at stake, "+
			"their tests and the cheapest suites that run them, with reasons and local commands. "+
			"With no argument, the change is the uncommitted work. Use it before running tests. It starts nothing.")

	add(a, "GET /v1/qa/graph", "get_qa_graph", TagRead, s.Graph,
		"Page through all suites, behaviours and tests with the edges between them. "+
			"Use it for an overview; get_qa_neighborhood is smaller.")
	add(a, "GET /v1/qa/neighborhood", "get_qa_neighborhood", TagRead, s.Neighborhood,
		"Use it to see what is linked to one behaviour, suite or test, a few steps out.")
}

func (a *API) gapRoutes(s *qa.Service) {
	add(a, "GET /v1/suggestions", "suggest_tests", TagRead, s.SuggestTests,
		"Rank the existing tests that may prove a behaviour, with the words that matched. "+
			"Use it before you write a new test. Read a candidate first: if it does prove the behaviour, "+
			"name the ID in it, or run `provedby link ID NAME`.")
	add(a, "POST /v1/check", "check", TagRead, body(s.Check),
		"Use it before you hand work over, to learn whether the gate would pass on the work tree, "+
			"and what to do about each failure. Give base as CI does, such as origin/main. It runs no test.")
}

// AddLocal adds the operation that runs tests on this machine. It is for an agent that
// could do so itself, so the API must then not be served.
func (a *API) AddLocal(s *qa.Service) {
	add(a, "POST /v1/proof", "run_proof", TagLocal, body(s.RunProof),
		"Plan, run the tests here, store their results, and return the verdicts that moved, with short failures. "+
			"Use it after you write a test or change code. With no argument, it proves the uncommitted work.")
}

func (a *API) dispatchRoutes(s *qa.Service) {
	add(a, "POST /v1/suites/{id}/dispatch", "dispatch_suite", TagDispatch, func(ctx context.Context, in struct {
		reply.ByID
		Keyed
		Body *dispatch.DispatchOptions
	}) (*dispatch.Dispatched, error) {
		return s.DispatchSuite(ctx, in.ID, in.withKey(*cmp.Or(in.Body, &dispatch.DispatchOptions{})))
	}, "Run one whole suite in CI, on the approved self-hosted runner. "+
		"Use it once the work is pushed, then follow it with inspect_queue_dispatch.")

	add(a, "POST /v1/tests/dispatch", "dispatch_tests", TagDispatch, func(ctx context.Context, in struct {
		Keyed
		Body dispatch.TestSelection
	}) (*dispatch.Dispatched, error) {
		in.Body.DispatchOptions = in.withKey(in.Body.DispatchOptions)
		return s.DispatchTests(ctx, in.Body)
	}, "Run chosen tests, or those of chosen behaviours, in CI on the approved runner. "+
		"Use it when a whole suite is more than the change needs.")

	add(a, "POST /v1/queue/dispatch", "dispatch_job", TagDispatch, func(ctx context.Context, in struct {
		Keyed
		Body dispatch.JobSelection
	}) (*dispatch.Dispatched, error) {
		in.Body.DispatchOptions = in.withKey(in.Body.DispatchOptions)
		return s.DispatchJob(ctx, in.Body)
	}, "Run one allowlisted CI job on the approved runner. "+
		"Use it for a job that is no suite's; get_runner_policy lists them.")
}

func (a *API) queueRoutes(s *qa.Service) {
	add(a, "GET /v1/queue", "list_queue", TagRead, s.ListQueue,
		"List test runs, newest first. "+
			"Use it to see what happened, or to find the runs in which a failure text appeared.")
	add(a, "GET /v1/queue/dispatches", "list_queue_dispatches", TagRunner, s.ListDispatches,
		"List the requests that were sent to CI, newest first. "+
			"Use it to see what is still running before you dispatch again.")
	add(a, "GET /v1/queue/dispatches/{id}", "inspect_queue_dispatch", TagRunner, s.InspectDispatch,
		"Use it to follow one dispatch until done is true. Its run_id is then the evidence, for inspect_queue_item.")
	add(a, "GET /v1/queue/{id}", "inspect_queue_item", TagRead, s.InspectRun,
		"Use it to see what happened in one run: jobs, artifacts, failed tests with their text, "+
			"and the behaviours and suites that they touch.")

	add(a, "GET /v1/runner/policy", "get_runner_policy", TagRunner, bare(s.RunnerPolicy),
		"Use it to learn which jobs may be dispatched, on which runner class, "+
			"and whether the CI configuration keeps them there.")
	add(a, "GET /v1/runner/status", "get_runner_status", TagRunner, bare(s.RunnerStatus),
		"Use it to learn whether the runner can take a job now and, if not, what would unblock it. "+
			"There is no cloud fallback.")
	add(a, "GET /v1/ci/providers", "get_ci_providers", TagRunner, s.Providers,
		"Use it to learn which CI provider the project has, and whether its token is set.")
}

func (a *API) systemRoutes(s *qa.Service) {
	add(a, "POST /v1/ingest/run", "ingest_run", TagSystem, body(s.Ingest),
		"Store a run with its reports, or a catalog alone. "+
			"It is stored whole or not at all, and once however often it is sent.")
	add(a, "POST /v1/qa/semantic-index", "put_semantic_index", TagSystem, body(s.PutSemanticIndex),
		"Replace the behaviours and suites that one source declares. "+
			"Where the project's files declare the same ID, the files win.")
	add(a, "GET /v1/health", "get_health", TagSystem, bare(s.Health),
		"Whether the service is up. It needs no token.")
}

// Keyed is the input of an operation that takes an Idempotency-Key.
type Keyed struct {
	Key string `header:"Idempotency-Key" maxLength:"200" doc:"The same as idempotency_key in the body."`
}

// withKey returns the options with the header's key, if there is one.
func (k Keyed) withKey(opts dispatch.DispatchOptions) dispatch.DispatchOptions {
	opts.IdempotencyKey = cmp.Or(k.Key, opts.IdempotencyKey)
	return opts
}
