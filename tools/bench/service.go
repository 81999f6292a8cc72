package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

var _ = area("service", benchService)

func benchService(b *bench) error {
	dir, err := b.servable(b.real("storefront"))
	if err != nil {
		return err
	}
	n := 0
	ingest := process{dir: dir, args: ingestArgs(0)}
	ingest.before = func() error { n++; copy(ingest.args, ingestArgs(n)); return nil }
	if _, err := b.time("`ingest`, storefront", ingest, figure{}); err != nil {
		return err
	}
	small, err := b.serve(dir)
	if err != nil {
		return err
	}
	defer small.stop()
	row("`serve`, storefront: start to first answer", figure{small.started, small.peakMemory()}, figure{})
	if err := b.everyRoute("storefront", small, "src/lib/money.js"); err != nil {
		return err
	}
	if err := b.firstIngest(); err != nil {
		return err
	}
	return b.largeService()
}

// resultsIn is the time that 100,000 results may take, at 50,000 a second.
const resultsIn = 2 * time.Second

func (b *bench) firstIngest() error {
	dir, err := b.largeProject()
	if err != nil {
		return err
	}
	s, err := b.serve(dir)
	if err != nil {
		return err
	}
	defer s.stop()
	row("`serve`, 100,000 tests: first start, with indexing", figure{s.started, s.peakMemory()}, figure{})
	start := time.Now()
	err = run(dir, b.binary, ingestArgs(0, "--server", s.url)...)
	row("`ingest --server`, 100,000 results of tests that no run had", figure{time: time.Since(start)}, figure{time: resultsIn})
	return err
}

func (b *bench) largeService() error {
	var s *server
	var starts []time.Duration
	for i := range b.runs {
		var err error
		if s, err = b.largeServer(); err != nil {
			return err
		}
		if starts = append(starts, s.started); i < b.runs-1 {
			s.stop()
		}
	}
	defer s.stop()
	row("`serve`, 100,000 tests and a million results: restart to first search", figure{percentile(starts, 50), s.peakMemory()}, figure{time: time.Second})
	if err := b.everyRoute("100,000 tests", s, "tests/unit/module-aaa/core.test.js"); err != nil {
		return err
	}
	n := 100
	ingest := process{dir: s.dir, args: ingestArgs(0, "--server", s.url)}
	ingest.before = func() error { n++; copy(ingest.args, ingestArgs(n)); return nil }
	if _, err := b.time("`ingest --server`, 100,000 results", ingest, figure{time: resultsIn}); err != nil {
		return err
	}
	for kind, work := range []string{"changes no status", "changes a status"} {
		children := [2]string{strings.Repeat("<failure/>", kind)}
		var times []time.Duration
		for i := range b.runs + 1 {
			start := time.Now()
			body := fmt.Sprintf(`{"run_id": "%s %d", "reports": [{"content": "<testsuite><testcase name='%[1]s'>%[3]s</testcase></testsuite>"}]}`, work, i, children[i%2])
			if _, err := s.call("/v1/ingest/run", body, http.StatusOK); err != nil {
				return err
			}
			times = append(times, time.Since(start))
		}
		row("`POST /v1/ingest/run`, one result that "+work+", 100,000 tests", figure{time: percentile(times[1:], 50)}, figure{})
	}
	return b.underLoad(s)
}

// ids returns the IDs of a list's first page.
func (s *server) ids(path string) (ids []string, err error) {
	var list struct{ Items []struct{ ID string } }
	answer, err := s.call(path, "", http.StatusOK)
	if err = cmp.Or(err, json.Unmarshal(answer, &list)); err == nil && len(list.Items) == 0 {
		err = fmt.Errorf("%s lists nothing", path)
	}
	for _, item := range list.Items {
		ids = append(ids, item.ID)
	}
	return ids, err
}

// pages returns the paths of the first 100 pages of each list.
func (s *server) pages(lists ...string) (paths []string, err error) {
	for _, list := range lists {
		var page struct {
			Next string `json:"next_cursor"`
		}
		for range 100 {
			paths = append(paths, list+"&cursor="+url.QueryEscape(page.Next))
			answer, err := s.call(paths[len(paths)-1], "", http.StatusOK)
			if err = cmp.Or(err, json.Unmarshal(answer, &page)); err != nil {
				return nil, err
			}
		}
	}
	return paths, nil
}

// operation is a route with its tool, if it has one. Of args, id goes in the path.
type operation struct {
	route, tool string
	args        map[string]any
	status      int
}

func (o operation) request() (path, body string) {
	method, path, _ := strings.Cut(o.route, " ")
	query, fields := url.Values{}, map[string]any{}
	for name, value := range o.args {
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
	text, _ := json.Marshal(fields) // plain data
	return path, string(text)
}

func (s *server) operations(changed string) ([]operation, error) {
	one := map[string]map[string]any{}
	for _, list := range []string{"behaviours", "tests", "queue", "suites"} {
		ids, err := s.ids("/v1/" + list)
		if err != nil {
			return nil, err
		}
		one[list] = map[string]any{"id": ids[0]}
	}
	type args = map[string]any
	const ok, notReady = http.StatusOK, http.StatusServiceUnavailable
	return []operation{
		{"GET /v1/behaviours", "list_behaviours", args{"q": "total"}, ok},
		{"GET /v1/behaviours/{id}", "inspect_behaviour", one["behaviours"], ok},
		{"GET /v1/behaviours/{id}/proof", "", one["behaviours"], ok},
		{"GET /v1/suites", "list_suites", nil, ok},
		{"GET /v1/suites/{id}", "inspect_suite", one["suites"], ok},
		{"GET /v1/suites/{id}/proof", "", one["suites"], ok},
		{"POST /v1/suites/{id}/plan", "plan_suite", one["suites"], ok},
		{"POST /v1/suites/{id}/dispatch", "dispatch_suite", one["suites"], notReady},
		{"GET /v1/tests", "list_tests", args{"q": "total", "suite": "fast"}, ok},
		{"GET /v1/tests/{id}", "inspect_test", one["tests"], ok},
		{"GET /v1/tests/facets", "get_test_facets", args{"q": "total"}, ok},
		{"POST /v1/tests/dispatch", "dispatch_tests", args{"test_ids": []any{one["tests"]["id"]}}, notReady},
		{"POST /v1/investigate/changes", "investigate_changes", args{"paths": []string{changed}, "text": "the total is not equal"}, ok},
		{"GET /v1/queue", "list_queue", nil, ok},
		{"GET /v1/queue/{id}", "inspect_queue_item", one["queue"], ok},
		{"GET /v1/queue/dispatches", "list_queue_dispatches", nil, ok},
		{"GET /v1/queue/dispatches/{id}", "inspect_queue_dispatch", args{"id": "none"}, http.StatusNotFound},
		{"POST /v1/queue/dispatch", "dispatch_job", args{"job": "fast"}, notReady},
		{"GET /v1/runner/policy", "get_runner_policy", nil, ok},
		{"GET /v1/runner/status", "get_runner_status", nil, ok},
		{"GET /v1/ci/providers", "get_ci_providers", nil, ok},
		{"GET /v1/qa/graph", "get_qa_graph", nil, ok},
		{"GET /v1/qa/neighborhood", "get_qa_neighborhood", args{"id": one["behaviours"]["id"], "depth": 2}, ok},
		{"POST /v1/qa/semantic-index", "", args{"source": "bench"}, ok},
		{"GET /v1/health", "", nil, ok},
		{"GET /v1/openapi.json", "", nil, ok},
	}, nil
}

// everyRoute times each route, and its tool at /mcp. No provider is called, so
// a dispatch ends at its refusal.
func (b *bench) everyRoute(project string, s *server, changed string) error {
	operations, err := s.operations(changed)
	median := func(work, path, body string, status int, refused bool, target figure) {
		var times []time.Duration
		for i := 0; i <= 2*b.runs && err == nil; i++ {
			var answer []byte
			start := time.Now()
			answer, err = s.call(path, body, status)
			if times = append(times, time.Since(start)); path == "/mcp" && (strings.Contains(string(answer), `"isError":true`) != refused || !strings.Contains(string(answer), "structuredContent")) {
				err = fmt.Errorf("%s answered %.300s", work, answer)
			}
		}
		if err == nil {
			row(work+", "+project, figure{time: percentile(times[1:], 50)}, target)
		}
	}
	for _, o := range operations {
		var target figure
		if o.tool == "plan_suite" || o.tool == "investigate_changes" {
			target.time = 200 * time.Millisecond
		}
		path, body := o.request()
		median("`"+o.route+"`", path, body, o.status, false, target)
		if call, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": map[string]any{"name": o.tool, "arguments": o.args}}); o.tool != "" {
			median("`"+o.tool+"`", "/mcp", string(call), http.StatusOK, o.status != http.StatusOK, target)
		}
	}
	return err
}

// underLoad has 16 clients ask without a pause for as long as ingests go on.
func (b *bench) underLoad(s *server) error {
	behaviours, err := s.ids("/v1/behaviours?limit=1000&q=chart")
	if err != nil {
		return err
	}
	pages, err := s.pages("/v1/tests?status=pass", "/v1/behaviours?verdict=verified")
	if err != nil {
		return err
	}
	words := strings.Fields("filter chart table export axis group range value record visit measure listing tooltip legend baseline outlier")
	kinds := []string{"a search", "a list page", "a proof"}
	path := func(kind, n int) string {
		return [...]string{
			fmt.Sprintf("/v1/%s?q=%s+%s", [...]string{"tests", "behaviours"}[n%2], words[n/2%len(words)], words[n/32%len(words)]),
			pages[n%len(pages)],
			"/v1/behaviours/" + behaviours[n%len(behaviours)] + "/proof",
		}[kind]
	}
	var group errgroup.Group
	var done atomic.Bool
	var mu sync.Mutex
	times := make([][]time.Duration, len(kinds))
	for client := range 16 {
		group.Go(func() error {
			for n := client * 1009; !done.Load(); n++ {
				start := time.Now()
				if _, err := s.call(path(n%len(kinds), n/len(kinds)), "", http.StatusOK); err != nil {
					return err
				}
				took := time.Since(start)
				mu.Lock()
				times[n%len(kinds)] = append(times[n%len(kinds)], took)
				mu.Unlock()
			}
			return nil
		})
	}
	start := time.Now()
	for n := 0; n < 2 && err == nil; n++ {
		err = run(s.dir, b.binary, ingestArgs(200+n, "--server", s.url)...)
	}
	done.Store(true)
	if err = cmp.Or(group.Wait(), err); err != nil {
		return err
	}
	for kind, name := range kinds {
		row("p95 of "+name+", 16 clients during ingests", figure{time: percentile(times[kind], 95)}, figure{time: 20 * time.Millisecond})
	}
	row(fmt.Sprintf("Those two ingests, beside %d requests and no error", len(slices.Concat(times...))), figure{time.Since(start), s.peakMemory()}, figure{})
	return nil
}
