// Package qatest makes a small project, and reports for it, for the tests of
// the service and of its views.
package qatest

import (
	"fmt"
	"html"
	"strings"
	"testing"

	"github.com/provedby/provedby/internal/fixture"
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

// files are the project's code and CI configuration. Each job runs on the runner's class.
const files = `
-- src/tax.js --
export const tax = 1;
-- tests/cart.test.js --
import '../src/tax.js';
-- tests/coupon.test.js --

-- e2e/find.spec.js --

-- .circleci/config.yml --
version: 2.1
parameters:
  qa_job: {type: string, default: none}
  qa_request: {type: string, default: ''}
  qa_tests: {type: string, default: ''}
jobs:
  fast: {machine: true, resource_class: acme/lab, steps: [checkout]}
  stories: {machine: true, resource_class: acme/lab, steps: [checkout]}
  farm: {machine: true, resource_class: acme/lab, steps: [checkout]}
  lint: {machine: true, resource_class: acme/lab, steps: [checkout]}
workflows:
  fast: {when: {equal: [fast, << pipeline.parameters.qa_job >>]}, jobs: [fast]}
  stories: {when: {equal: [stories, << pipeline.parameters.qa_job >>]}, jobs: [stories]}
  farm: {when: {equal: [farm, << pipeline.parameters.qa_job >>]}, jobs: [farm]}
  lint: {when: {equal: [lint, << pipeline.parameters.qa_job >>]}, jobs: [lint]}
-- .github/workflows/qa.yml --
run-name: ${{ inputs.qa_request }}
on:
  workflow_dispatch:
    inputs: {qa_job: {type: string}, qa_request: {type: string}, qa_tests: {type: string}}
jobs:
  fast: {if: "inputs.qa_job == 'fast'", runs-on: [self-hosted, lab], steps: [{run: make}]}
  stories: {if: "inputs.qa_job == 'stories'", runs-on: [self-hosted, lab], steps: [{run: make}]}
  farm: {if: "inputs.qa_job == 'farm'", runs-on: [self-hosted, lab], steps: [{run: make}]}
  lint: {if: "inputs.qa_job == 'lint'", runs-on: [self-hosted, lab], steps: [{run: make}]}
`

// Project writes the project, with a runner or "", and returns its folder.
func Project(t testing.TB, runner string) string {
	t.Helper()
	return fixture.Dir(t, files, "-- provedby.yaml --\n"+Registry+runner, "-- matrices/shop.md --\n"+Matrix)
}

// LevelIDs are those of Levels. Each holds a character that means something in a URL.
var LevelIDs = []string{"#12", "REQ 001", "dsn~tax", "cart/FR-001"}

// Levels is a project in which #12 is above REQ 001, and that above the other two.
// Committed evidence proves dsn~tax. It returns its folder.
func Levels(t testing.TB, runner string) string {
	t.Helper()
	registry := strings.Replace(Registry, "tags:", "  - {module: cart, matrix: cart.md, scoped: true}\ntags:", 1)
	return fixture.Dir(t, files, "-- provedby.yaml --\n"+registry+runner, `
-- matrices/shop.md --
| ID | Requirement | Parent |
|---|---|---|
| dsn~tax | Tax is added. | REQ 001 |
| #12 | A shopper pays the right price. | |
| REQ 001 | The total is right. | #12 |
-- matrices/cart.md --
| ID | Requirement | Parent |
|---|---|---|
| FR-001 | A coupon is checked. | REQ 001 |
-- docs/evidence/shop/evidence.json --
{"records": [{"test": "dsn~tax adds", "suite": "unit", "status": "pass", "file": "tests/cart.test.js"}]}
`)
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
		status, rest, _ := strings.Cut(html.EscapeString(test), " ")
		file, title, _ := strings.Cut(rest, " ")
		fmt.Fprintf(&out, `<testcase file="%s" name="%s" time="0.25">`, strings.TrimPrefix(file, "-"), title)
		switch status {
		case "fail":
			out.WriteString("<failure>" + html.EscapeString(failure) + "</failure>")
		case "skip":
			out.WriteString("<skipped/>")
		case "flaky":
			out.WriteString("<flakyFailure/>")
		}
		out.WriteString("</testcase>\n")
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
