package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

type object = map[string]any

// routes times the operations of one server.
type routes struct {
	*server
	project string
	runs    int
	// status is what each must answer, and target the time that it may take.
	status int
	target time.Duration
}

// everyRoute times each route, and its tool at /mcp.
func (b *bench) everyRoute(project string, s *server, changed string) {
	first := func(list string) object { return object{"id": s.ids(list)[0]} }
	behaviour := first("behaviours")
	suite := first("suites")
	test := first("tests")
	total := object{"q": "total"}
	plain := routes{server: s, project: project, runs: 2 * b.runs, status: http.StatusOK}
	plans := plain
	plans.target = 200 * millisecond
	refused := plain // no provider is called, so a dispatch ends at its refusal
	refused.status = http.StatusServiceUnavailable
	missing := plain
	missing.status = http.StatusNotFound

	plain.time("GET /v1/behaviours", "list_behaviours", total)
	plain.time("GET /v1/behaviours/{id}", "inspect_behaviour", behaviour)
	plain.time("GET /v1/behaviours/{id}/proof", "", behaviour)
	plain.time("GET /v1/suites", "list_suites", nil)
	plain.time("GET /v1/suites/{id}", "inspect_suite", suite)
	plain.time("GET /v1/suites/{id}/proof", "", suite)
	plans.time("POST /v1/suites/{id}/plan", "plan_suite", suite)
	refused.time("POST /v1/suites/{id}/dispatch", "dispatch_suite", suite)
	plain.time("GET /v1/tests", "list_tests", object{"q": "total", "suite": "fast"})
	plain.time("GET /v1/tests/{id}", "inspect_test", test)
	plain.time("GET /v1/tests/facets", "get_test_facets", total)
	refused.time("POST /v1/tests/dispatch", "dispatch_tests", object{"test_ids": []any{test["id"]}})
	plans.time("POST /v1/investigate/changes", "investigate_changes",
		object{"paths": []string{changed}, "text": "the total is not equal"})
	plain.time("GET /v1/suggestions", "suggest_tests", behaviour)
	plain.time("POST /v1/check", "check", nil)
	plain.time("GET /v1/queue", "list_queue", nil)
	plain.time("GET /v1/queue/{id}", "inspect_queue_item", first("queue"))
	plain.time("GET /v1/queue/dispatches", "list_queue_dispatches", nil)
	missing.time("GET /v1/queue/dispatches/{id}", "inspect_queue_dispatch", object{"id": "none"})
	refused.time("POST /v1/queue/dispatch", "dispatch_job", object{"job": "fast"})
	plain.time("GET /v1/runner/policy", "get_runner_policy", nil)
	plain.time("GET /v1/runner/status", "get_runner_status", nil)
	plain.time("GET /v1/ci/providers", "get_ci_providers", nil)
	plain.time("GET /v1/qa/graph", "get_qa_graph", nil)
	plain.time("GET /v1/qa/neighborhood", "get_qa_neighborhood", object{"id": behaviour["id"], "depth": 2})
	plain.time("POST /v1/qa/semantic-index", "", object{"source": "bench"})
	plain.time("GET /v1/health", "", nil)
	plain.time("GET /v1/openapi.json", "", nil)
}

// time times a route, and its tool if it has one.
func (r routes) time(route, tool string, args object) {
	path, body := request(route, args)
	r.measure(route, func() { must(r.call(path, body, r.status)) })
	if tool == "" {
		return
	}
	message := fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": %s}`,
		must(json.Marshal(object{"name": tool, "arguments": args})))
	r.measure(tool, func() {
		answer := must(r.call("/mcp", message, http.StatusOK))
		succeeded := !bytes.Contains(answer, []byte(`"isError":true`))
		if succeeded != (r.status == http.StatusOK) || !bytes.Contains(answer, []byte("structuredContent")) {
			failf("%s answered %.300s", tool, answer)
		}
	})
}

func (r routes) measure(name string, call func()) {
	_, took := timeWarm(r.runs, call)
	timeRow("`"+name+"`, "+r.project, took, r.target)
}

// request puts the arguments of a route in its path, and in the query of a GET or the body of a POST.
func request(route string, args object) (path, body string) {
	method, path, _ := strings.Cut(route, " ")
	query := url.Values{}
	fields := object{}
	for name, value := range args {
		if strings.Contains(path, "{"+name+"}") {
			path = strings.Replace(path, "{"+name+"}", fmt.Sprint(value), 1)
		} else {
			query.Set(name, fmt.Sprint(value))
			fields[name] = value
		}
	}
	if method == http.MethodGet {
		return path + "?" + query.Encode(), ""
	}
	return path, string(must(json.Marshal(fields)))
}
