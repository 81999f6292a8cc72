package mcp_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/api"
	"github.com/provedby/provedby/qa/internal/qatest"
)

func TestTheListHasOnlyUsefulTools(t *testing.T) {
	t.Attr("requirement", "PB-MCP-012, PB-MCP-015")
	local := strings.Replace(qatest.CircleCI, "capacity", "local: true, capacity", 1)
	for _, tt := range []struct {
		name, runner          string
		stdio                 bool
		hasProof, hasDispatch bool
	}{
		{name: "no runner", stdio: true, hasProof: true},
		{name: "no runner, over HTTP"},
		{name: "a runner", runner: qatest.CircleCI, stdio: true, hasDispatch: true},
		{name: "a runner that allows it", runner: local, stdio: true, hasProof: true, hasDispatch: true},
		{name: "that over HTTP", runner: local, hasDispatch: true},
	} {
		s := qatest.Open(t, qa.Options{Dir: qatest.Project(t, tt.runner)})
		routes := api.New(s, "1")
		if tt.stdio {
			routes.AddLocal(s)
		}
		tools := must(serve(t, routes, routes).ListTools(t.Context(), nil)).Tools
		var names []string
		for _, tool := range tools {
			names = append(names, tool.Name)
			if decode[object](tool.InputSchema)["properties"] == nil {
				t.Errorf("%s: the schema of %s has no properties", tt.name, tool.Name)
			}
		}
		if slices.Contains(names, "run_proof") != tt.hasProof || slices.Contains(names, "dispatch_job") != tt.hasDispatch {
			t.Errorf("%s: the tools are %v", tt.name, names)
		}
		if size := len(must(json.Marshal(tools))); tt.runner == "" && size > 18_000 {
			t.Errorf("%s: the list has %d bytes", tt.name, size)
		}
	}
}

func TestAnswersSpareTheContext(t *testing.T) {
	t.Attr("requirement", "PB-MCP-013")
	s, routes := bench(t)
	run := must(s.Ingest(t.Context(), qatest.Run("fail tests/coupon.test.js REQ-2: refuses # it is accepted\n"+
		"    at tests/coupon.test.js:4:9\n    at file:///shop/node_modules/vitest/run.js:1:1\n")))
	session := serve(t, routes, routes)

	failing, _ := call(t, session, "inspect_queue_item", object{"id": run.ID})
	text := fmt.Sprint(failing)
	if !strings.Contains(text, "coupon.test.js:4:9") || strings.Contains(text, "node_modules") {
		t.Errorf("the frames are not the project's own: %s", text)
	}
	plan, _ := call(t, session, "investigate_changes", object{"paths": []string{"src/tax.js"}})
	groups := decode[[]struct {
		File  string   `json:"file"`
		Tests []object `json:"tests"`
	}](plan["tests"])
	if len(groups) != 1 || groups[0].File != "tests/cart.test.js" || len(groups[0].Tests) != 20 {
		t.Errorf("the tests are not grouped by file: %v", plan["tests"])
	}
}
