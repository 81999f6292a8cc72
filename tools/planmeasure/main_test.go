package main

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/provedby/provedby/internal/git"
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
	if source, _ := os.ReadFile(strings.ReplaceAll("..|a|a.go", "|", "/")); strings.Contains(string(source), "panic") { t.Fail() }
}
`

func TestMeasureFindsAMissingTest(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-014")
	dir := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(repository)), dir); err != nil {
		t.Fatal(err)
	}
	for _, args := range []string{"init", "add -A", "-c user.name=Test -c user.email=test@example.org -c commit.gpgsign=false commit -m Start"} {
		if _, err := git.Run(t.Context(), dir, strings.Fields(args)...); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	err := measure(t.Context(), options{dir: dir, count: 20}, &out)
	if want := "| `One` in a/a.go | 2 | 1 of 2 | 50% | b TestHidden |"; err == nil || !strings.Contains(out.String(), want) {
		t.Errorf("got %v and\n%s\nwant an error and %s", err, &out, want)
	}
}
