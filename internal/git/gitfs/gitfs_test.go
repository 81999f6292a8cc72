package gitfs_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/provedby/provedby/internal/git/gitfs"
	"github.com/provedby/provedby/internal/gittest"
)

func open(t testing.TB, dir, ref string) *gitfs.FS {
	t.Helper()
	fsys, err := gitfs.Open(t.Context(), dir, ref)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = fsys.Close() }) // the test's context has ended git
	return fsys
}

func wantFile(t *testing.T, fsys fs.FS, name, want string) {
	t.Helper()
	if got, err := fs.ReadFile(fsys, name); err != nil || string(got) != want {
		t.Errorf("ReadFile(%q) = %q, %v, want %q", name, got, err, want)
	}
}

func symlinks(t *testing.T, dir string, links map[string]string) {
	t.Helper()
	for name, target := range links {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestShowsTheRefAndNotTheWorkTree(t *testing.T) {
	dir := gittest.New(t)
	files := map[string]string{
		"a.md":              "old\r\n",
		"a/b/c.txt":         "\x00\xff",
		"a-b":               "",
		"größe 1\t\"x\".md": "odd",
		"line\nend\n":       "odder",
	}
	symlinks(t, dir, map[string]string{"link": "a.md"})
	commit := gittest.Commit(t, dir, files)
	gittest.Run(t, dir, "tag", "v1")
	gittest.Commit(t, dir, map[string]string{"a.md": "new", "later": "x"})
	gittest.Write(t, dir, map[string]string{"a.md": "uncommitted"})

	fsys := open(t, dir, "v1")
	if err := fstest.TestFS(fsys, "a.md", "a/b/c.txt", "a-b", "link"); err != nil {
		t.Error(err)
	}
	for name, text := range files {
		wantFile(t, fsys, name, text)
	}
	if _, err := fsys.Stat("later"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Stat(later) = %v, want ErrNotExist", err)
	}
	if fsys.Commit() != commit {
		t.Errorf("Commit() = %s, want %s", fsys.Commit(), commit)
	}
	if got, err := fsys.BlobID("link"); got != gittest.Run(t, dir, "rev-parse", "v1:a.md") {
		t.Errorf("BlobID(link) = %s, %v, want that of a.md", got, err)
	}
	if got := gittest.Run(t, dir, "status", "--short"); got != " M a.md" {
		t.Errorf("status = %q, want the one uncommitted change", got)
	}
	if err := fsys.Close(); err != nil {
		t.Error(err)
	}
	if _, err := fsys.ReadFile("a.md"); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("ReadFile after Close = %v, want ErrClosed", err)
	}
}

func TestIsRootedAtTheProject(t *testing.T) {
	dir := gittest.New(t)
	gittest.Commit(t, dir, map[string]string{"top": "x", "apps/shop1/other": "x"})
	gittest.Commit(t, dir, map[string]string{"apps/shop[1]/provedby.yaml": "y"})
	project := filepath.Join(dir, "apps", "shop[1]")

	fsys := open(t, project, "HEAD")
	if list, err := fsys.ReadDir("."); err != nil || len(list) != 1 {
		t.Errorf("ReadDir = %v, %v, want the one file", list, err)
	}
	wantFile(t, fsys, "provedby.yaml", "y")
	if err := fstest.TestFS(open(t, project, "HEAD~1")); err != nil {
		t.Errorf("before the folder existed: %v", err)
	}
}

func TestFollowsLinksOnlyInsideTheProject(t *testing.T) {
	dir := gittest.New(t)
	gittest.Write(t, dir, map[string]string{"outside": "no", "p/a/b/file": "deep", "p/a/up": "up"})
	project := filepath.Join(dir, "p")
	symlinks(t, project, map[string]string{
		"folder": "a/b/", "chain": "./folder/file", "back": "folder/../up",
		"out": "../outside", "absolute": filepath.Join(dir, "outside"), "loop": "loop", "dangling": "gone",
	})
	gittest.Commit(t, dir, nil)

	fsys := open(t, project, "HEAD")
	wantFile(t, fsys, "folder/file", "deep")
	wantFile(t, fsys, "chain", "deep")
	wantFile(t, fsys, "back", "up")
	for name, want := range map[string]string{
		"out": "out of the project", "absolute": "out of the project", "loop": "too many levels",
		"dangling": "does not exist", "a/up/x": "does not exist", "../outside": "invalid", "a": "is a directory",
	} {
		if _, err := fsys.ReadFile(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ReadFile(%q) = %v, want %q", name, err, want)
		}
	}
}

func TestSaysHowToGetAMissingRef(t *testing.T) {
	dir := gittest.New(t)
	gittest.Commit(t, dir, map[string]string{"a": "1"})
	gittest.Run(t, dir, "branch", "topic")
	gittest.Commit(t, dir, map[string]string{"a": "2"})
	full, shallow := t.TempDir(), t.TempDir()
	gittest.Run(t, full, "clone", dir, ".")
	gittest.Run(t, shallow, "clone", "--no-local", "--depth=1", dir, ".")

	for _, tt := range []struct{ dir, ref, want string }{
		{dir, "mian", "check its spelling"},
		{dir, "", "no such commit"},
		{dir, "--all", "no such commit"},
		{dir, "^HEAD", "no such commit"},
		{dir, "topic..main", "no such commit"},
		{full, "topic", "write origin/topic"},
		{shallow, "HEAD~1", "git fetch --unshallow"},
		{t.TempDir(), "HEAD", "only in a git repository"},
	} {
		if _, err := gitfs.Open(t.Context(), tt.dir, tt.ref); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("Open(%q) = %v, want %q", tt.ref, err, tt.want)
		}
	}
}

func TestReadsConcurrently(t *testing.T) {
	dir := gittest.New(t)
	files := map[string]string{}
	for i := range 50 {
		files[fmt.Sprint("f", i)] = strings.Repeat(fmt.Sprint(i), i*2000)
	}
	fsys := open(t, dir, gittest.Commit(t, dir, files))
	var readers sync.WaitGroup
	for name, text := range files {
		readers.Go(func() { wantFile(t, fsys, name, text) })
	}
	readers.Wait()
}
