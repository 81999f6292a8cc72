package main

import (
	"strings"
	"testing"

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
	want := "| `One` in a/a.go | 2 | 1 of 2 | 50% | b TestHidden |"
	if err == nil || !strings.Contains(out.String(), want) {
		t.Errorf("got %v and\n%s\nwant an error and %s", err, &out, want)
	}
}
