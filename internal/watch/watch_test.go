package watch_test

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/provedby/provedby/internal/fixture"
	"github.com/provedby/provedby/internal/watch"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// changes gets a value for each change that a watcher tells of.
type changes chan struct{}

// run runs a watcher until the test ends.
func run(t *testing.T, w *watch.Watcher) changes {
	told := make(changes, 1000)
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := w.Run(ctx, func() { told <- struct{}{} }); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(func() {
		stop()
		running.Wait()
	})
	return told
}

// count waits until the watcher falls silent, and returns how many changes it told of.
func (told changes) count() (n int) {
	for {
		select {
		case <-told:
			n++
		case <-time.After(150 * time.Millisecond):
			return n
		}
	}
}

// expect waits for a change, and returns how many were told of in all.
func (told changes) expect(t *testing.T, what string) int {
	t.Helper()
	select {
	case <-told:
	case <-time.After(10 * time.Second):
		t.Fatalf("no change is told of after %s", what)
	}
	return 1 + told.count()
}

func TestEachKindOfChangeIsTold(t *testing.T) {
	t.Attr("requirement", "PB-SITE-017")
	dir := fixture.Dir(t, "-- docs/deep/a.md --\n")
	w, err := watch.New(dir)
	must(t, err)
	fixture.Write(t, dir, "-- docs/deep/a.md --\nedited")
	told := run(t, w)
	told.expect(t, "an edit before Run")

	must(t, os.MkdirAll(filepath.Join(dir, "new", "below"), 0o777))
	told.expect(t, "a new folder")
	fixture.Write(t, dir, "-- new/below/b.md --\n")
	told.expect(t, "a file in the new folder")
	must(t, os.Rename(filepath.Join(dir, "new/below/b.md"), filepath.Join(dir, "c.md")))
	told.expect(t, "a move")
	must(t, os.Remove(filepath.Join(dir, "c.md")))
	told.expect(t, "a removal")
}

func TestABurstOfChangesIsToldOnce(t *testing.T) {
	t.Attr("requirement", "PB-SITE-017")
	dir := t.TempDir()
	w, err := watch.New(dir)
	must(t, err)
	const files = 50
	for range files {
		f, err := os.CreateTemp(dir, "file")
		must(t, err)
		must(t, f.Close())
	}
	// A busy machine can pause the watcher in the middle, which then sees more than one burst.
	if got := run(t, w).expect(t, "a burst"); got > files/10 {
		t.Errorf("%d files are told of as %d changes", files, got)
	}
}

func TestIgnoredFilesAreNotTold(t *testing.T) {
	t.Attr("requirement", "PB-SITE-017")
	ignored := []string{".git/index", "node_modules/a/b.js", "docs/.a.md.swp", "docs/a.md~", "test-results/a.xml"}
	dir := fixture.Dir(t, "-- docs/a.md --\n-- .git/HEAD --\n-- node_modules/a/a.js --\n-- test-results/a.xml --\n")
	w, err := watch.New(dir)
	must(t, err)
	told := run(t, w)
	for _, name := range ignored {
		fixture.Write(t, dir, "-- "+name+" --\nedited")
		if watch.Sees(name) {
			t.Errorf("Sees(%q) is true", name)
		}
	}
	must(t, os.Chmod(filepath.Join(dir, "docs/a.md"), 0o600))
	if got := told.count(); got > 0 {
		t.Errorf("%d changes are told of, want none", got)
	}
	if !watch.Sees("docs/a.md") {
		t.Error(`Sees("docs/a.md") is false`)
	}
}

func TestAFolderThatIsRenamedOrMadeAgainIsStillWatched(t *testing.T) {
	t.Attr("requirement", "PB-SITE-100")
	dir := fixture.Dir(t, "-- docs/deep/a.md --\n-- test-results/a.xml --\n")
	w, err := watch.New(dir)
	must(t, err)
	w.Add(filepath.Join(dir, "test-results"))
	told := run(t, w)
	for _, step := range [][2]string{{"docs", "specs"}, {"specs", "docs"}} {
		must(t, os.Rename(filepath.Join(dir, step[0]), filepath.Join(dir, step[1])))
		told.expect(t, "a rename")
		for _, file := range []string{"b.md", "deep/a.md", "deep/new/c.md", "deep/new/c.md"} {
			fixture.Write(t, dir, "-- "+step[1]+"/"+file+" --\nedited")
			told.expect(t, "an edit of "+file+" in the renamed folder")
		}
	}
	must(t, os.RemoveAll(filepath.Join(dir, "test-results")))
	told.expect(t, "the removal of an ignored folder that was added")
	for range 2 {
		fixture.Write(t, dir, "-- test-results/a.xml --\nagain")
		told.expect(t, "an edit in the folder that is back")
	}
}
