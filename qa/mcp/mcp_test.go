package mcp_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/api"
	"github.com/provedby/provedby/qa/ci/citest"
	"github.com/provedby/provedby/qa/dispatch"
	"github.com/provedby/provedby/qa/internal/qatest"
	"github.com/provedby/provedby/qa/mcp"
)

type object = map[string]any

func must[T any](value T, err error) T { return qatest.Must(value, err) }

func decode[T any](v any) (out T) { return must(out, json.Unmarshal(must(json.Marshal(v)), &out)) }

// bench is a service with 30 tests and a runner, and its API.
func bench(t *testing.T) (*qa.Service, *api.API) {
	t.Helper()
	provider := citest.NewCircleCI(t, "acme/lab")
	dir := qatest.Project(t, strings.Replace(qatest.CircleCI, "capacity: 2", "capacity: 9", 1))
	provider.Push(t, dir)
	s := qatest.Open(t, qa.Options{Dir: dir, Getenv: provider.Getenv})
	tests := []string{"fail tests/coupon.test.js REQ-2: refuses # it is accepted"}
	for i := range 29 {
		tests = append(tests, fmt.Sprint("pass tests/cart.test.js REQ-1: case ", i))
	}
	must(s.Ingest(t.Context(), qatest.Run(tests...)))
	return s, api.New(s, "1")
}

func connect(t *testing.T, transport sdk.Transport) *sdk.ClientSession {
	t.Helper()
	session := must(sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil))
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func serve(t *testing.T, described *api.API, caller api.Caller) *sdk.ClientSession {
	t.Helper()
	client, server := sdk.NewInMemoryTransports()
	must(mcp.NewServer(described.OpenAPI(), caller).Connect(t.Context(), server, nil))
	return connect(t, client)
}

// call returns a tool's structured result, which its text must repeat.
func call(t *testing.T, session *sdk.ClientSession, tool string, args object) (result object, refused bool) {
	t.Helper()
	got := must(session.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: args}))
	text, _ := got.Content[0].(*sdk.TextContent)
	if err := json.Unmarshal([]byte(text.Text), &result); err != nil || !cmp.Equal(any(result), got.StructuredContent) {
		t.Errorf("%s: the text %s is not the structured result: %v", tool, text.Text, err)
	}
	return result, got.IsError
}

// The table is the contract. It fails for an operation with no tool, a tool
// with other arguments than its route, and one that answers otherwise.
func TestEachToolIsItsRoute(t *testing.T) {
	t.Attr("requirement", "PB-MCP-001, PB-MCP-002, PB-MCP-003, PB-MCP-004")
	s, routes := bench(t)
	test := must(s.ListTests(t.Context(), qa.TestQuery{})).Items[0].ID
	run := must(s.ListQueue(t.Context(), qa.QueueQuery{})).Items[0].ID
	dispatch := must(s.DispatchJob(t.Context(), dispatch.JobSelection{Job: "lint"})).ID
	contract := map[string]struct {
		route string
		args  object
	}{
		"list_behaviours":        {"GET /v1/behaviours", object{"q": "cart & tax"}},
		"inspect_behaviour":      {"GET /v1/behaviours/{id}", object{"id": "REQ-2"}},
		"list_suites":            {"GET /v1/suites", nil},
		"inspect_suite":          {"GET /v1/suites/{id}", object{"id": "fast", "limit": 3}},
		"plan_suite":             {"POST /v1/suites/{id}/plan", object{"id": "fast", "limit": 3}},
		"dispatch_suite":         {"POST /v1/suites/{id}/dispatch", object{"id": "fast", "idempotency_key": "a"}},
		"list_tests":             {"GET /v1/tests", object{"status": "fail"}},
		"inspect_test":           {"GET /v1/tests/{id}", object{"id": test}},
		"get_test_facets":        {"GET /v1/tests/facets", nil},
		"dispatch_tests":         {"POST /v1/tests/dispatch", object{"test_ids": []string{test}, "idempotency_key": "b"}},
		"investigate_changes":    {"POST /v1/investigate/changes", object{"paths": []string{"src/tax.js"}, "limit": 3}},
		"check":                  {"POST /v1/check", object{"strict": true}},
		"suggest_tests":          {"GET /v1/suggestions", object{"id": "REQ-10"}},
		"list_queue":             {"GET /v1/queue", nil},
		"inspect_queue_item":     {"GET /v1/queue/{id}", object{"id": run}},
		"list_queue_dispatches":  {"GET /v1/queue/dispatches", nil},
		"inspect_queue_dispatch": {"GET /v1/queue/dispatches/{id}", object{"id": dispatch}},
		"dispatch_job":           {"POST /v1/queue/dispatch", object{"job": "lint", "idempotency_key": "c"}},
		"get_runner_policy":      {"GET /v1/runner/policy", nil},
		"get_runner_status":      {"GET /v1/runner/status", nil},
		"get_ci_providers":       {"GET /v1/ci/providers", nil},
		"get_qa_graph":           {"GET /v1/qa/graph", object{"limit": 9}},
		"get_qa_neighborhood":    {"GET /v1/qa/neighborhood", object{"id": "REQ-2", "depth": 1}},
	}
	session := serve(t, routes, routes)
	unserved := map[string][]string{} // the arguments of each route
	for path, item := range decode[struct {
		Paths map[string]map[string]object `json:"paths"`
	}](routes.OpenAPI()).Paths {
		for method := range item {
			unserved[strings.ToUpper(method)+" "+path] = arguments(routes, method, path)
		}
	}
	tools := must(session.ListTools(t.Context(), nil)).Tools
	for _, tool := range tools {
		want := contract[tool.Name]
		input := decode[*jsonschema.Schema](tool.InputSchema)
		diff := cmp.Diff(slices.Sorted(maps.Keys(input.Properties)), unserved[want.route])
		if diff != "" || want.route == "" {
			t.Fatalf("%s does not take the arguments of %q: %s", tool.Name, want.route, diff)
		}
		delete(unserved, want.route)
		if tool.Annotations.ReadOnlyHint == strings.HasPrefix(tool.Name, "dispatch_") ||
			!strings.Contains(tool.Description, "Use it") {
			t.Errorf("%s has %+v and %q", tool.Name, tool.Annotations, tool.Description)
		}
		got, refused := call(t, session, tool.Name, want.args)
		if refused {
			t.Errorf("%s gave %v", tool.Name, got)
		}
		volatile := cmpopts.IgnoreMapEntries(func(key string, _ any) bool {
			return key == "checked_at" || key == "last_seen" ||
				!tool.Annotations.ReadOnlyHint && !slices.Contains([]string{"id", "job", "status"}, key)
		})
		if diff := cmp.Diff(ungrouped(got), any(overHTTP(t, routes, want.route, want.args)), volatile); diff != "" {
			t.Errorf("%s differs from %s: %s", tool.Name, want.route, diff)
		}
	}
	rest := []string{
		"GET /v1/behaviours/{id}/proof", "GET /v1/health", "GET /v1/suites/{id}/proof", "POST /v1/ingest/run",
		"POST /v1/qa/semantic-index",
	}
	if diff := cmp.Diff(slices.Sorted(maps.Keys(unserved)), rest); diff != "" || len(tools) != len(contract) {
		t.Errorf("there are %d tools, and other routes have none: %s", len(tools), diff)
	}
	for tool, route := range map[string]string{"inspect_behaviour": rest[0], "inspect_suite": rest[2]} {
		got, _ := call(t, session, tool, contract[tool].args)
		if !cmp.Equal(ungrouped(got["proof"]), any(overHTTP(t, routes, route, contract[tool].args))) {
			t.Errorf("%s lacks the answer of %s", tool, route)
		}
	}
}

// ungrouped undoes the grouping of tests by file, and so shows that it loses nothing.
func ungrouped(answer any) any {
	switch answer := answer.(type) {
	case object:
		plain := object{}
		for key, value := range answer {
			plain[key] = ungrouped(value)
		}
		return plain
	case []any:
		plain := []any{}
		for _, item := range answer {
			plain = append(plain, membersOf(ungrouped(item))...)
		}
		return plain
	default:
		return answer
	}
}

// membersOf returns the tests of a group, each with what the group says of it. Any other item stays as it is.
func membersOf(item any) []any {
	group, _ := item.(object)
	tests, isGroup := group["tests"].([]any)
	if !isGroup || group["tier"] == nil && group["file"] == nil || group["id"] != nil {
		return []any{item}
	}
	delete(group, "tests")
	for _, test := range tests {
		if test, isObject := test.(object); isObject {
			maps.Copy(test, group)
		}
	}
	return tests
}

func arguments(routes *api.API, method, path string) (names []string) {
	op := routes.OpenAPI().Paths[path].Get
	if method == "post" {
		op = routes.OpenAPI().Paths[path].Post
		body := routes.OpenAPI().Components.Schemas.SchemaFromRef(op.RequestBody.Content["application/json"].Schema.Ref)
		names = slices.Collect(maps.Keys(body.Properties))
	}
	for _, p := range op.Parameters {
		names = append(names, strings.ReplaceAll(strings.ToLower(p.Name), "-", "_"))
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func overHTTP(t *testing.T, routes http.Handler, route string, args object) (answer object) {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	args, query := maps.Clone(args), url.Values{}
	if strings.Contains(path, "{id}") {
		path = strings.Replace(path, "{id}", fmt.Sprint(args["id"]), 1)
		delete(args, "id")
	}
	for name, value := range args {
		if method == http.MethodGet {
			query.Set(name, fmt.Sprint(value))
		}
	}
	w := httptest.NewRecorder()
	routes.ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), method, path+"?"+query.Encode(),
		strings.NewReader(string(must(json.Marshal(args))))))
	return must(answer, json.UnmarshalRead(w.Body, &answer))
}

func TestListsAreShort(t *testing.T) {
	t.Attr("requirement", "PB-MCP-005")
	_, routes := bench(t)
	session := serve(t, routes, routes)
	var sizes []int
	for args := (object{"cursor": nil, "tag": []string{}}); len(sizes) == 0 || args["cursor"] != nil; {
		page, _ := call(t, session, "list_tests", args)
		sizes = append(sizes, len(decode[[]any](page["items"])))
		args["cursor"] = page["next_cursor"]
	}
	if !slices.Equal(sizes, []int{20, 10}) {
		t.Errorf("the pages have %v items", sizes)
	}
}

func TestARefusalIsAToolError(t *testing.T) {
	t.Attr("requirement", "PB-MCP-006, PB-MCP-007")
	_, routes := bench(t)
	session := serve(t, routes, routes)
	got, refused := call(t, session, "dispatch_suite", object{"id": "farm"})
	want := overHTTP(t, routes, "POST /v1/suites/{id}/dispatch", object{"id": "farm"})
	if !refused || !cmp.Equal(got, want) || want["error"] != "suite_blocked" {
		t.Errorf("got %v, want the error %v", got, want)
	}
	for _, tt := range []struct {
		tool string
		args object
		want string
	}{
		{"dispatch_job", object{"job": "fast", "resource_class": "large"}, `no argument "resource_class"`},
		{"list_tests", object{"limit": "many"}, "query.limit"},
		{"inspect_test", nil, "needs one id"},
		{"inspect_test", object{"id": ".."}, `no test ".."`},
		{"inspect_test", object{"id": "facets"}, "nothing has the id"},
		{"inspect_queue_item", object{"id": "dispatches"}, "nothing has the id"},
		{"plan_suite", object{"id": "fast/dispatch?"}, "fast/dispatch?"},
	} {
		got, refused := call(t, session, tt.tool, tt.args)
		if !refused || !strings.Contains(fmt.Sprint(got["message"]), tt.want) {
			t.Errorf("%s %v gave %v, want an error with %s", tt.tool, tt.args, got, tt.want)
		}
	}
}

func TestOverHTTP(t *testing.T) {
	t.Attr("requirement", "PB-MCP-008, PB-MCP-009")
	_, routes := bench(t)
	tools := mcp.Handler(routes)
	open := httptest.NewServer(routes.Handler(api.Access{}, tools, http.NotFoundHandler()))
	guarded := httptest.NewServer(routes.Handler(api.Access{Token: "right"}, tools, http.NotFoundHandler()))
	t.Cleanup(open.Close)
	remote := func(token string) *sdk.ClientSession {
		return serve(t, api.New(nil, "1"), must(api.NewClient(guarded.URL, token)))
	}
	check := func(session *sdk.ClientSession, key, want string) {
		t.Helper()
		if got, _ := call(t, session, "inspect_behaviour", object{"id": "REQ-2"}); got[key] != want {
			t.Errorf("got %v, want the %s %s", got, key, want)
		}
	}
	check(connect(t, &sdk.StreamableClientTransport{Endpoint: open.URL + "/mcp"}), "verdict", "failing")
	check(remote("right"), "verdict", "failing")
	check(remote("wrong"), "error", "unauthorized")
	guarded.Close()
	check(remote("right"), "error", "service_unavailable")
}
