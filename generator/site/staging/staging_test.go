package staging

import (
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/fixture"
	"github.com/provedby/provedby/internal/gittest"
)

func TestBuildsTakeTurnsAtOneFolder(t *testing.T) {
	t.Attr("requirement", "PB-SITE-020")
	dir := t.TempDir()
	var inside atomic.Int32
	var builds sync.WaitGroup
	for range 12 {
		builds.Go(func() {
			s, err := Start(t.Context(), filepath.Join(dir, "site"))
			if err != nil {
				t.Error(err)
				return
			}
			defer s.Discard()
			if inside.Add(1) > 1 {
				t.Error("two builds hold the folder")
			}
			defer inside.Add(-1)
			time.Sleep(5 * time.Millisecond)
			if err := s.Swap(nil, nil); err != nil {
				t.Error(err)
			}
		})
	}
	builds.Wait()
	if left, err := os.ReadDir(dir); err != nil || len(left) != 1 {
		t.Errorf("got %v (%v), want the site alone", left, err)
	}
}

func TestABuildIsUnseenByGitAndWriters(t *testing.T) {
	t.Attr("requirement", "PB-SITE-020")
	dir := gittest.New(t)
	s, err := Start(t.Context(), filepath.Join(dir, "site"))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Discard()
	fixture.Write(t, s.Dir, "-- index.html --\n")
	if status := gittest.Run(t, dir, "status", "--porcelain"); status != "" {
		t.Errorf("git sees %s", status)
	}
	unlock, err := project.Lock(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	unlock()
}
