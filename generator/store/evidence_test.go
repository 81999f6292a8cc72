package store

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/fixture"
)

const oneRequirement = `
-- config.yaml --
modules: [{module: app, matrix: app.md}]
-- matrices/app.md --
| ID | Requirement |
|---|---|
| R-1 | Adds. |
-- r.xml --
<testsuite><testcase name="R-1: adds"/></testsuite>
`

func given(reports ...string) Options {
	return Options{
		Reports: reports,
		Stdout:  io.Discard,
		Stderr:  io.Discard,
		Getenv:  func(string) string { return "" },
		Now:     func() time.Time { return time.Unix(0, 0) },
	}
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	t.Attr("requirement", "PB-EVID-015")
	const writers = 6
	dir := fixture.Dir(t, oneRequirement)
	var group errgroup.Group
	for i := range writers {
		group.Go(func() error {
			_, err := Evidence(t.Context(), dir, given(fmt.Sprintf("tier%d=r.xml", i)))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	p, err := project.Open(dir, project.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if len(p.Stored) != writers {
		t.Errorf("got %d stored tests, want %d", len(p.Stored), writers)
	}
}

func TestAnInterruptedWriterLeavesNothingBehind(t *testing.T) {
	t.Attr("requirement", "PB-EVID-015")
	dir := fixture.Dir(t, oneRequirement, `
-- docs/evidence/app/.evidence.json.123.tmp --
{
-- docs/evidence/app/.notes.123.tmp --
mine`)
	listing := func() string {
		names, err := filepath.Glob(filepath.Join(dir, "docs/evidence/app/*"))
		if err != nil {
			t.Fatal(err)
		}
		for i, name := range names {
			names[i] = filepath.Base(name)
		}
		return strings.Join(names, " ")
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, err := Evidence(stopped, dir, given("r.xml")); err == nil || strings.Contains(listing(), " evidence.json") {
		t.Errorf("got %v and the files %s, want an error and no evidence", err, listing())
	}
	if _, err := Evidence(t.Context(), dir, given("r.xml")); err != nil {
		t.Fatal(err)
	}
	if got, want := listing(), ".notes.123.tmp evidence.json"; got != want {
		t.Errorf("got the files %s, want %s", got, want)
	}
}
