package main

import (
	"strings"
	"testing"

	"github.com/provedby/provedby/generator/plan/tree"
	"github.com/provedby/provedby/internal/fixture"
	"github.com/provedby/provedby/internal/gittest"
)

// The test of b finds the source of a by a path that no planner could see.
const repository = `
-- config.yaml --
modules: [{module: app}]
-- go.mod --
module example.org/m
-- a/a.go --
package a
func One() int { return 1 }
-- a/a_test.go --
package a
import "testing"
func TestOne(t *testing.T) { One() }
-- b/b.go --
package b
-- b/b_test.go --
package b
import ("os"; "strings"; "testing")
func TestHidden(t *testing.T) {
	source, _ := os.ReadFile(strings.ReplaceAll("..|a|a.go", "|", "/"))
	if strings.Contains(string(source), "panic") { t.Fail() }
}
`

func TestMeasureFindsAMissingTest(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-014")
	dir := gittest.New(t)
	fixture.Write(t, dir, repository)
	gittest.Commit(t, dir, nil)
	var out strings.Builder
	err := measure(t.Context(), options{dir: dir, count: 20}, &out)
	want := "| `One` in a/a.go | 2 | 1 of 2 | 50% | 1, of which 1 broke | b TestHidden |"
	if err == nil || !strings.Contains(out.String(), want) {
		t.Errorf("got %v and\n%s\nwant an error and %s", err, &out, want)
	}
}

const scriptRepository = `
-- config.yaml --
modules: [{module: app}]
suites: [{id: js, run: "node --test --test-reporter=tap > {report}"}]
-- a.mjs --
export function one() {
  return 1
}
-- a.test.mjs --
import {test} from 'node:test'
import {one} from './a.mjs'
test('one', () => one())
`

func TestMeasureRunsTheSuites(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-014")
	dir := gittest.New(t)
	fixture.Write(t, dir, scriptRepository)
	gittest.Commit(t, dir, nil)
	var out strings.Builder
	err := measure(t.Context(), options{dir: dir, count: 20}, &out)
	if want := "| `one` in a.mjs | 1 |"; err != nil || !strings.Contains(out.String(), want) {
		t.Errorf("got %v and\n%s\nwant %s", err, &out, want)
	}
}

func TestFunctionsAreBrokenAtTheirStart(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-014")
	for file, source := range map[string]string{
		"a.py": "def stub(): ...\nclass A:\n  def one(\n    a: int = {1: 2},\n  ) -> X[a:b]:  # why\nHERE    pass\n",
		"a.ts": "function one(a: {\n  b: 1\n}): {\n  c: 1\n} { // why\nHERE  if (a) {\n  }\n  call(a)\n  const b = {\n}}\n",
	} {
		found, err := finders[tree.LanguageOf(file)](file, strings.Replace(source, "HERE", "", 1))
		if err != nil || len(found) != 1 || found[0].name != "one" || found[0].body != strings.Index(source, "HERE") {
			t.Errorf("%s: got %+v, %v; want the function one", file, found, err)
		}
	}
}
