package qa_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/internal/qatest"
	"github.com/provedby/provedby/qa/reply"
)

// Tests of the project, less their status.
const (
	tax    = " tests/cart.test.js REQ-1: adds tax"
	rounds = " tests/cart.test.js REQ-1: rounds once"
	coupon = " tests/coupon.test.js REQ-2: refuses last year's"
)

var (
	run    = qatest.Run
	monday = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
)

func must[T any](value T, err error) T { return qatest.Must(value, err) }

func open(t *testing.T) (*qa.Service, string) {
	t.Helper()
	dir := qatest.Project(t, "")
	return qatest.Open(t, qa.Options{Dir: dir}), dir
}

func with(req qa.IngestRequest, change func(*qa.IngestRequest)) qa.IngestRequest {
	change(&req)
	return req
}

func ingest(t *testing.T, s *qa.Service, reqs ...qa.IngestRequest) (last *qa.Ingested) {
	t.Helper()
	for _, req := range reqs {
		var err error
		last, err = s.Ingest(t.Context(), req)
		if err != nil {
			t.Fatal(err)
		}
	}
	return last
}

// verdicts lists the verdicts on a branch, in the matrix's order.
func verdicts(t *testing.T, s *qa.Service, branch string) string {
	t.Helper()
	var list []string
	for _, b := range must(s.ListBehaviours(t.Context(), qa.BehaviourQuery{OnBranch: qa.OnBranch{Branch: branch}})).Items {
		list = append(list, string(b.Verdict))
	}
	return strings.Join(list, " ")
}

func titles(t *testing.T, s *qa.Service, filter qa.TestFilter) (list []string) {
	t.Helper()
	for _, test := range must(s.ListTests(t.Context(), qa.TestQuery{TestFilter: filter})).Items {
		list = append(list, test.Title)
	}
	return list
}

func testID(t *testing.T, s *qa.Service, words string) string {
	t.Helper()
	return must(s.ListTests(t.Context(), qa.TestQuery{TestFilter: qa.TestFilter{Q: words}})).Items[0].ID
}

func lookup(id string) qa.Lookup { return qa.Lookup{ByID: reply.ByID{ID: id}} }

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(got, want); diff != "" {
		t.Errorf("%s (-got +want):\n%s", what, diff)
	}
}

// refused returns a function that checks the error of a call, and returns it.
func refused[T any](_ T, err error) func(*testing.T, reply.Code, string) qa.Error {
	return func(t *testing.T, code reply.Code, words string) qa.Error {
		t.Helper()
		refusal := qa.Refusal(err)
		if refusal == nil || refusal.Code != code || !strings.Contains(refusal.Message, words) {
			t.Fatalf("got %v (%+v), want the refusal %s with %q", err, refusal, code, words)
		}
		return *refusal
	}
}

// listing is the output of vitest list for the tests.
func listing(tests ...string) qa.IngestRequest {
	var items []string
	for _, test := range tests {
		fields := strings.SplitN(test, " ", 3)
		items = append(items, fmt.Sprintf(`{"name": %q, "file": "/ci/shop/%s"}`, fields[2], fields[1]))
	}
	return qa.IngestRequest{Catalogs: []qa.ReportFile{{Content: "> vitest list\n[\n" + strings.Join(items, ",\n") + "]"}}}
}

// browsers is a Playwright run of one test, with results given as "PROJECT STATUS".
func browsers(results ...string) qa.IngestRequest {
	var tests []string
	for _, result := range results {
		project, status, _ := strings.Cut(result, " ")
		tests = append(tests, fmt.Sprintf(`{"projectName": %q, "results": [{"status": %q}]}`, project, status))
	}
	content := `{"config": {"rootDir": "/ci/shop/e2e"}, "suites": [{"title": "find.spec.js", "file": "find.spec.js",
		"specs": [{"title": "REQ-1: finds", "tests": [` + strings.Join(tests, ",") + `]}]}]}`
	return qa.IngestRequest{Reports: []qa.ReportFile{{Content: content}}}
}

// unloadable is a run in which a test file failed to load.
func unloadable(file string) qa.IngestRequest {
	content := `{"numTotalTests": 0, "success": false, "testResults": [{"name": "` + file +
		`", "status": "failed", "message": "SyntaxError", "assertionResults": []}]}`
	return qa.IngestRequest{Reports: []qa.ReportFile{{Content: content}}}
}

// evidence is an evidence set of the tests, which are given as for qatest.JUnit.
func evidence(generatedAt time.Time, tests ...string) map[string]string {
	var records []string
	for _, test := range tests {
		fields := strings.SplitN(test, " ", 3)
		records = append(records, fmt.Sprintf(`{"test": %q, "suite": "unit", "status": %q, "file": %q}`, fields[2],
			fields[0], strings.TrimPrefix(fields[1], "-")))
	}
	set := fmt.Sprintf(`{"module": "shop", "generatedAt": %q, "records": [%s]}`,
		generatedAt.Format(time.RFC3339), strings.Join(records, ","))
	return map[string]string{"docs/evidence/shop/evidence.json": set}
}
