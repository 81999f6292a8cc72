package git_test

import (
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/internal/git"
	"github.com/provedby/provedby/internal/gittest"
)

func TestOpenDescribesTheRepositoryAroundAFolder(t *testing.T) {
	top, err := filepath.EvalSymlinks(gittest.New(t))
	if err != nil {
		t.Fatal(err)
	}
	want := git.Repo{Top: top, GitDir: filepath.Join(top, ".git"), ObjectFormat: "sha1"}
	check := func(when, up string) {
		t.Helper()
		got, err := git.Open(t.Context(), filepath.Join(top, want.Prefix))
		if diff := cmp.Diff(want, got); err != nil || diff != "" || got.Up() != up {
			t.Errorf("%s: error %v, Up() = %q, want %q (-want +got):\n%s", when, err, got.Up(), up, diff)
		}
	}
	gittest.Write(t, top, map[string]string{"HEAD": "a file, not the ref"})
	check("before the first commit", "")

	want.Head = gittest.Commit(t, top, map[string]string{"a/b/file": ""})
	want.Prefix = "a/b/"
	check("in a subfolder", "../../")

	gittest.Write(t, top, map[string]string{".git/shallow": want.Head + "\n"})
	want.Shallow = true
	check("in a shallow clone", "../../")

	if runtime.GOOS != "windows" {
		want.Prefix = "two\nlines/"
		gittest.Write(t, top, map[string]string{want.Prefix + "file": ""})
		check("in a folder whose name has a line break", "../")
	}
}

func TestOpenFailsOutsideGit(t *testing.T) {
	repo, err := git.Open(t.Context(), t.TempDir())
	if err == nil || repo != (git.Repo{}) {
		t.Errorf("got %+v and %v, want an empty Repo and an error", repo, err)
	}
}
