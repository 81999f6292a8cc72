package qa_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/fixture"
	"github.com/provedby/provedby/internal/gittest"
	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/internal/qatest"
	"github.com/provedby/provedby/qa/reply"
)

const proofRegistry = `modules: [{module: shop, matrix: shop.md}]
suites:
  - {id: node, tier: unit, tests: [tests/**], run: 'node --test --test-reporter=tap tests/*.test.mjs > {report}'}
  - {id: farm, tests: [farm/**], budget: paid, run: 'echo spent > spent.txt'}
`

// nodeTest is a test file with one test.
func nodeTest(title, body string) string {
	return fmt.Sprintf("import test from 'node:test';\nimport assert from 'node:assert';\n"+
		"import {tax} from '../src/tax.mjs';\ntest(%q, () => { %s });\n", title, body)
}

// newProofDesk is a committed project of tests for node, with no evidence yet.
func newProofDesk(t *testing.T) *desk {
	t.Helper()
	gittest.Isolate(t)
	dir := fixture.Dir(t, "-- provedby.yaml --\n"+proofRegistry, "-- matrices/shop.md --\n"+qatest.Matrix,
		"-- src/tax.mjs --\nexport const tax = 1;")
	gittest.Run(t, dir, "init", "--quiet", "--initial-branch=main")
	gittest.Commit(t, dir, nil)
	d := &desk{T: t, opts: qa.Options{Dir: dir, CheckedOut: true}}
	d.agent = qatest.Open(t, d.opts)
	return d
}

func (d *desk) prove(req qa.ProofRequest) *qa.Proved {
	d.Helper()
	return must(d.agent.RunProof(d.Context(), req))
}

func TestOneCallClosesAGap(t *testing.T) {
	t.Attr("requirement", "PB-MCP-014")
	d := newProofDesk(t)
	idle := d.prove(qa.ProofRequest{})
	equal(t, "with nothing to run, passed", idle.Passed, false)

	d.write("tests/cart.test.mjs", nodeTest("REQ-1: adds tax", "assert.equal(tax, 1)"))
	proved := d.prove(qa.ProofRequest{BehaviourIDs: []string{"REQ-1"}})
	equal(t, "problems", proved.Problems, nil)
	equal(t, "passed", proved.Passed, true)
	equal(t, "moved", proved.Moved, []qa.Move{{ID: "REQ-1", From: trace.Untested, To: trace.Verified}})
	equal(t, "verdicts", verdicts(t, d.agent, ""), "verified untested untested")
	equal(t, "the gate passes", must(d.agent.Check(t.Context(), qa.CheckRequest{})).Passed, true)
	equal(t, "git sees", gittest.Run(t, d.opts.Dir, "status", "--porcelain"), "?? tests/")

	d.write("src/tax.mjs", "export const tax = 2;")
	equal(t, "verdicts after an edit", verdicts(t, d.agent, ""), "untested untested untested")
	proved = d.prove(qa.ProofRequest{})
	equal(t, "passed after a mistake", proved.Passed, false)
	equal(t, "moved after it", proved.Moved, []qa.Move{{ID: "REQ-1", From: trace.Untested, To: trace.Failing}})
	equal(t, "the failure is told", strings.Contains(proved.Results[0].Failure, "2 == 1"), true)
}

func TestCodeThatChangesUnderARunIsNotProved(t *testing.T) {
	t.Attr("requirement", "PB-MCP-014")
	d := newProofDesk(t)
	write := "process.getBuiltinModule('fs').writeFileSync('src/tax.mjs', 'export const tax = 0;')"
	d.write("tests/cart.test.mjs", nodeTest("REQ-1: adds tax", write))
	proved := d.prove(qa.ProofRequest{})
	equal(t, "passed", proved.Passed, false)
	equal(t, "verdicts", verdicts(t, d.agent, ""), "untested untested untested")
}

func TestAPlannedTestThatDoesNotRunProvesNoMore(t *testing.T) {
	t.Attr("requirement", "PB-MCP-014")
	d := newProofDesk(t)
	both := nodeTest("REQ-1: adds tax", "") + "if (tax === 1) test('REQ-2: refuses', () => {});\n"
	gittest.Commit(t, d.opts.Dir, map[string]string{"tests/cart.test.mjs": both})
	d.prove(qa.ProofRequest{SuiteIDs: []string{"node"}})
	equal(t, "verdicts", verdicts(t, d.agent, ""), "verified verified untested")

	d.write("src/tax.mjs", "export const tax = 2;")
	proved := d.prove(qa.ProofRequest{BehaviourIDs: []string{"REQ-2"}})
	equal(t, "passed", proved.Passed, false)
	equal(t, "it is named", strings.Contains(strings.Join(proved.Problems, ""), "REQ-2: refuses"), true)
	equal(t, "verdicts after", verdicts(t, d.agent, ""), "verified untested untested")
}

func TestARunOfOnlySkipsDoesNotPass(t *testing.T) {
	t.Attr("requirement", "PB-MCP-014")
	d := newProofDesk(t)
	d.write("tests/cart.test.mjs", strings.Replace(nodeTest("REQ-1: adds tax", ""), "\ntest(", "\ntest.skip(", 1))
	proved := d.prove(qa.ProofRequest{})
	equal(t, "passed", proved.Passed, false)
	equal(t, "problems", proved.Problems, []string{"Every test was skipped, so nothing is proved."})
}

func TestRunProofIsNoSideDoor(t *testing.T) {
	t.Attr("requirement", "PB-MCP-015")
	d := newProofDesk(t)
	refused(d.agent.RunProof(t.Context(), qa.ProofRequest{SuiteIDs: []string{"farm"}}))(t, reply.SuiteBlocked, "farm")
	d.write("provedby.yaml", proofRegistry+qatest.GitHub)
	refused(d.agent.RunProof(t.Context(), qa.ProofRequest{}))(t, reply.InvalidRequest, "runner.local")
}
