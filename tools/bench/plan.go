package main

import (
	"context"
	"fmt"
	"time"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/project"
)

// writeScriptProject writes 100 modules of 50 source files, each of which imports
// the one before it and has a file of 20 tests. All lead to src/base.js.
func writeScriptProject(dir string) {
	registry := []byte("suites: [{id: unit, tests: [tests/**]}]\nmodules:\n")
	junit := []byte("<testsuite>\n")
	for m := range 100 {
		module := fmt.Sprint("m", m)
		const entry = "  - {module: %s, matrix: %[1]s.md, sources: [src/%[1]s/**], tests: [tests/%[1]s/**]}\n"
		registry = fmt.Appendf(registry, entry, module)
		matrix := []byte("| ID | Requirement |\n|---|---|\n")
		imported := "../base.js"
		for f := range 50 {
			id := fmt.Sprint("REQ-", m*50+f)
			source := fmt.Sprintf("src/%s/f%d.js", module, f)
			testFile := fmt.Sprintf("tests/%s/f%d.test.js", module, f)
			tests := fmt.Appendf(nil, "import {expect, test} from 'vitest'\nimport {sum} from '../../%s'\n", source)
			for n := range 20 {
				tests = fmt.Appendf(tests, "test('%s: adds %d', () => expect(sum(%[2]d, 0)).toBe(%[2]d))\n", id, n)
				junit = fmt.Appendf(junit, "<testcase classname=%q name=\"%s: adds %d\"/>\n", testFile, id, n)
			}
			write(dir, testFile, tests)
			write(dir, source, fmt.Appendf(nil, "export * from '%s'\n", imported))
			matrix = fmt.Appendf(matrix, "| %s | It shall add up. |\n", id)
			imported = fmt.Sprintf("./f%d.js", f)
		}
		write(dir, "matrices/"+module+".md", matrix)
	}
	write(dir, "src/base.js", []byte("export const sum = (a, b) => a + b\n"))
	write(dir, "config.yaml", registry)
	write(dir, "junit.xml", append(junit, "</testsuite>\n"...))
}

func benchPlan(b *bench) {
	b.time("`plan`, storefront", process{dir: b.real("storefront")},
		"plan", "--report", "reports/vitest.json", "--report", "reports/playwright.json", smallChange)
	dir := b.dir()
	writeScriptProject(dir)
	run(dir, b.binary, "evidence", "junit.xml")
	b.time("`plan`, 100,000 tests and 10,000 scripts, with loading all", process{dir: dir}, "plan", "src/m1/f40.js")

	// The rest is timed with a planner that has its graph, as that of the service has.
	p := must(project.Open(dir, project.Options{}))
	planner := plan.NewPlanner(dir)
	index := plan.NewIndex(plan.Catalog{Registry: p.Registry, Requirements: p.Requirements, Tests: p.Tests})
	measure := func(work, path string, tests int, edit bool) {
		planOnce := func() {
			got := must(planner.Plan(context.Background(), index, plan.Request{Paths: []string{path}}))
			if len(got.Tests) != tests {
				failf("%s: %d tests are selected, want %d", work, len(got.Tests), tests)
			}
		}
		planOnce()
		took := medianOf(b.runs, func() time.Duration {
			if edit {
				write(dir, path, append(read(dir, path), "// edited\n"...))
			}
			return timed(planOnce)
		})
		timeRow("A plan with the graph loaded: "+work, took, 200*millisecond)
	}
	measure("one file, 200 tests", "src/m1/f40.js", 200, false)
	measure("a file that all 100,000 tests import", "src/base.js", 100_000, false)
	measure("a lock file", "yarn.lock", 100_000, false)
	measure("one file, just edited", "src/m1/f49.js", 20, true)
}
