package project

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAFolderHasOneLock(t *testing.T) {
	t.Attr("requirement", "PB-EVID-015, PB-GATE-021")
	dir, other := t.TempDir(), t.TempDir()
	alias := filepath.Join(other, "alias")
	if err := os.Symlink(dir, alias); err != nil {
		t.Fatal(err)
	}
	lockSoon := func(dir string) error {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		unlock, err := Lock(ctx, dir)
		if err == nil {
			unlock()
		}
		return err
	}
	unlock, err := Lock(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", other)
	t.Setenv("HOME", other)
	for _, name := range []string{dir, alias} {
		if err := lockSoon(name); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a second lock on %s: got %v, want a wait", name, err)
		}
	}
	if err := lockSoon(other); err != nil {
		t.Errorf("another folder: %v", err)
	}
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("the folder holds %v (%v), want nothing", left, err)
	}
	unlock()
	if err := lockSoon(dir); err != nil {
		t.Errorf("after the first has ended: %v", err)
	}
}
