package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/project"
)

var _ = area("plan", benchPlan)

// writeScriptProject writes 100 modules of 50 source files, each of which imports
// the one before it and has a file of 20 tests. All lead to src/base.js.
func writeScriptProject(dir string) error {
	var files txtar.Archive
	add := func(name, text string) { files.Files = append(files.Files, txtar.File{Name: name, Data: []byte(text)}) }
	var registry, junit strings.Builder
	for m := range 100 {
		fmt.Fprintf(&registry, "  - {module: m%d, matrix: m%[1]d.md, sources: [src/m%[1]d/**], tests: [tests/m%[1]d/**]}\n", m)
		var matrix strings.Builder
		imported := "../base.js"
		for f := range 50 {
			add(fmt.Sprintf("src/m%d/f%d.js", m, f), "export * from '"+imported+"'\n")
			imported = fmt.Sprintf("./f%d.js", f)
			file, id := fmt.Sprintf("tests/m%d/f%d.test.js", m, f), fmt.Sprintf("REQ-%d", m*50+f)
			fmt.Fprintf(&matrix, "| %s | It shall add up. |\n", id)
			var source strings.Builder
			fmt.Fprintf(&source, "import {expect, test} from 'vitest'\nimport {sum} from '../../src/m%d/f%d.js'\n", m, f)
			for n := range 20 {
				fmt.Fprintf(&source, "test('%s: adds %d', () => expect(sum(%[2]d, 0)).toBe(%[2]d))\n", id, n)
				fmt.Fprintf(&junit, "<testcase classname=%q name=\"%s: adds %d\"/>\n", file, id, n)
			}
			add(file, source.String())
		}
		add(fmt.Sprintf("matrices/m%d.md", m), "| ID | Requirement |\n|---|---|\n"+matrix.String())
	}
	add("src/base.js", "export const sum = (a, b) => a + b\n")
	add("config.yaml", "suites: [{id: unit, tests: [tests/**]}]\nmodules:\n"+registry.String())
	add("junit.xml", "<testsuite>\n"+junit.String()+"</testsuite>\n")
	return txtar.Write(&files, dir)
}

func benchPlan(b *bench) error {
	small := process{dir: b.real("storefront"), args: []string{"plan", "--report", "reports/vitest.json", "--report", "reports/playwright.json", "src/lib/money.js"}}
	if _, err := b.time("`plan`, storefront", small, figure{}); err != nil {
		return err
	}
	dir, err := b.dir()
	if err == nil {
		err = writeScriptProject(dir)
	}
	if err == nil {
		err = run(dir, b.binary, "evidence", "junit.xml")
	}
	if err == nil {
		_, err = b.time("`plan`, 100,000 tests and 10,000 scripts, with loading all", process{dir: dir, args: []string{"plan", "src/m1/f40.js"}}, figure{})
	}
	if err != nil {
		return err
	}
	return b.loadedPlans(dir)
}

// loadedPlans times a planner that has its graph, as that of the service has.
func (b *bench) loadedPlans(dir string) error {
	p, err := project.Open(dir, project.Options{})
	if err != nil {
		return err
	}
	planner, index := plan.NewPlanner(dir), plan.NewIndex(plan.Catalog{Registry: p.Registry, Requirements: p.Requirements, Tests: p.Tests})
	for _, c := range []struct {
		work, path string
		tests      int
		edit       bool
	}{
		{"one file, 200 tests", "src/m1/f40.js", 200, false},
		{"a file that all 100,000 tests import", "src/base.js", 100_000, false},
		{"a lock file", "yarn.lock", 100_000, false},
		{"one file, just edited", "src/m1/f49.js", 20, true},
	} {
		var times []time.Duration
		for i := range b.runs + 1 {
			if c.edit {
				if err := os.WriteFile(filepath.Join(dir, c.path), fmt.Appendf(nil, "export const sum = () => %d\n", i), 0o600); err != nil {
					return err
				}
			}
			start := time.Now()
			got, err := planner.Plan(context.Background(), index, plan.Request{Paths: []string{c.path}})
			if times = append(times, time.Since(start)); err != nil {
				return err
			} else if len(got.Tests) != c.tests {
				return fmt.Errorf("%s: %d tests are selected, want %d", c.work, len(got.Tests), c.tests)
			}
		}
		row("A plan with the graph loaded: "+c.work, figure{time: percentile(times[1:], 50)}, figure{time: 200 * time.Millisecond})
	}
	return nil
}
