package main

import (
	"context"
	"encoding/json"
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// smokeSuite only writes its report, so that a proof takes no time but provedby's own.
const smokeSuite = `"suites": [{"id": "smoke", "tier": "smoke",
	"run": "echo '<testsuite><testcase name=\"starts\"/></testsuite>' > {report}"},`

// benchAgent times the tools of `provedby mcp`, which answer for a work tree with an edit in it.
func benchAgent(b *bench) {
	b.agent("1,000 tests", b.withSuites(10, 34))
	b.agent("100,000 tests", b.largeProject())
}

func (b *bench) agent(project, source string) {
	const registry = "site/config.json"
	write(source, registry, changed(source, registry, `"suites": [`, smokeSuite))
	write(source, largeChange, []byte("export const limit = 1;\n"))
	dir := b.committed(source)
	defer remove(dir)
	remove(source)
	write(dir, largeChange, []byte("export const limit = 2;\n"))

	ctx := context.Background()
	cmd := exec.Command(b.binary, "mcp")
	cmd.Dir = dir
	client := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil)
	session := must(client.Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil))
	defer func() { check(session.Close()) }()
	measure := func(tool string, args object) {
		first, median := timeWarm(b.runs, func() {
			if result := must(session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})); result.IsError {
				failf("%s answered %.300s", tool, must(json.Marshal(result.Content)))
			}
		})
		work := "`" + tool + " " + string(must(json.Marshal(args))) + "`, " + project
		timeRow(work+": the first call", first, 0)
		timeRow(work, median, 0)
	}
	measure("list_behaviours", object{"q": "total"})
	measure("list_tests", object{"q": "total"})
	measure("suggest_tests", object{})
	measure("check", object{})
	measure("check", object{"base": "main"})
	measure("run_proof", object{"suite_ids": []string{"smoke"}})
	measure("list_behaviours", object{"verdict": "failing"})
}
