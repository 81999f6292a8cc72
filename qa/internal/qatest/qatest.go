// Package qatest makes a small project, and reports for it, for the tests of
// the service and of its views.
package qatest

import (
	"fmt"
	"html"
	"strings"
	"testing"

	"github.com/provedby/provedby/internal/gittest"
	"github.com/provedby/provedby/qa"
)

// Registry has no runner. Add CircleCI or GitHub to it for one.
const Registry = `modules:
  - {module: shop, matrix: shop.md}
tags:
  "layer:l1": [e2e/**]
suites:
  - {id: fast, label: Fast checks, intent: Local loops, tier: unit, tests: [tests/**], job: fast, estimate: 20s}
  - {id: stories, tier: browser, tags: ["layer:l1"], job: stories, estimate: 6m}
  - {id: farm, tier: browser, tests: [farm/**], job: farm, budget: paid}
  - {id: off, tests: [off/**], job: farm, enabled: false}
`

// The runners, each with two places.
const (
	CircleCI = "runner: {provider: circleci, project: gh/acme/shop, class: acme/lab, capacity: 2, jobs: [lint]}\n"
	GitHub   = "runner: {provider: github, project: acme/shop, class: lab, capacity: 2, jobs: [lint]}\n"
)

// Matrix declares the project's three behaviours.
const Matrix = `| ID | Requirement | Severity | Status |
|---|---|---|---|
| REQ-1 | The cart total includes tax. | critical | active |
| REQ-2 | An expired coupon is refused. | High | active |
| REQ-10 | A kettle can be found. | high | planned |
`

// Project writes the project, with a runner or "", and returns its folder.
func Project(t testing.TB, runner string) string {
	t.Helper()
	circle := "version: 2.1\nparameters:\n  qa_job: {type: string, default: none}\n  qa_tests: {type: string, default: ''}\njobs:\n"
	workflows := "workflows:\n"
	github := "run-name: ${{ inputs.qa_request }}\non:\n  workflow_dispatch:\n    inputs: {qa_job: {type: string}, qa_request: {type: string}, qa_tests: {type: string}}\njobs:\n"
	for _, job := range []string{"fast", "stories", "farm", "lint"} {
		circle += fmt.Sprintf("  %s: {machine: true, resource_class: acme/lab, steps: [checkout]}\n", job)
		workflows += fmt.Sprintf("  %[1]s: {when: {equal: [%[1]s, << pipeline.parameters.qa_job >>]}, jobs: [%[1]s]}\n", job)
		github += fmt.Sprintf("  %[1]s: {if: \"inputs.qa_job == '%[1]s'\", runs-on: [self-hosted, lab], steps: [{run: make}]}\n", job)
	}
	dir := t.TempDir()
	gittest.Write(t, dir, map[string]string{
		"provedby.yaml": Registry + runner, "matrices/shop.md": Matrix,
		".circleci/config.yml": circle + workflows, ".github/workflows/qa.yml": github,
		"src/tax.js": "export const tax = 1;\n", "tests/cart.test.js": "import '../src/tax.js';\n", "tests/coupon.test.js": "\n", "e2e/find.spec.js": "\n",
	})
	return dir
}

// Open opens a service, which reads no variable of the test's own environment.
func Open(t testing.TB, opts qa.Options) *qa.Service {
	t.Helper()
	if opts.Getenv == nil {
		opts.Getenv = func(string) string { return "" }
	}
	s, err := qa.Open(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// JUnit is a report of tests, each given as "STATUS FILE TITLE". A file of "-"
// is none. A failure's text may follow its title, after " # ".
func JUnit(tests ...string) string {
	var out strings.Builder
	for _, test := range tests {
		test, failure, _ := strings.Cut(test, " # ")
		fields := strings.SplitN(html.EscapeString(test), " ", 3)
		child := map[string]string{"fail": "<failure>" + html.EscapeString(failure) + "</failure>", "skip": "<skipped/>", "flaky": "<flakyFailure/>"}[fields[0]]
		fmt.Fprintf(&out, "<testcase file=\"%s\" name=\"%s\" time=\"0.25\">%s</testcase>\n", strings.TrimPrefix(fields[1], "-"), fields[2], child)
	}
	return "<testsuite>\n" + out.String() + "</testsuite>\n"
}

// Run is a request to ingest the JUnit report of the tests.
func Run(tests ...string) qa.IngestRequest {
	return qa.IngestRequest{Reports: []qa.ReportFile{{Content: JUnit(tests...)}}}
}

// Must returns a value whose error a test does not expect.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
