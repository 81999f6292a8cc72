package git_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/provedby/provedby/internal/git"
	"github.com/provedby/provedby/internal/gittest"
)

// checkIgnored asks about files. A "!" before a name says that it is not ignored.
func checkIgnored(t *testing.T, dir string, names ...string) {
	t.Helper()
	t.Attr("requirement", "PB-SITE-026")
	ignores := git.NewIgnores(dir)
	for _, name := range names {
		file, kept := strings.CutPrefix(name, "!")
		got, err := ignores.Has(file)
		if err != nil || got == kept {
			t.Errorf("Has(%q) = %v, %v, want %v", file, got, err, !kept)
		}
	}
}

func touch(t *testing.T, dir string, names ...string) {
	t.Helper()
	for _, name := range names {
		gittest.Write(t, dir, map[string]string{name: ""})
	}
}

func TestEverySourceOfRulesCounts(t *testing.T) {
	dir := gittest.New(t)
	gittest.Commit(t, dir, map[string]string{"app/tracked.zip": "", "app/out/tracked.txt": ""})
	gittest.Write(t, dir, map[string]string{
		".gitignore": "*.zip\nout/\n", "app/new/.gitignore": "!kept.zip\n*.log\n", ".git/info/exclude": "mine\n",
	})
	app := filepath.Join(dir, "app")
	touch(t, app, "a.zip", "out/a.txt", "new/kept.zip", "new/a.log", "mine", "é [1].txt")
	checkIgnored(t, app, "a.zip", "out/a.txt", "new/a.log", "mine")
	checkIgnored(t, app, "!tracked.zip", "!out/tracked.txt", "!new/kept.zip", "!é [1].txt")
	checkIgnored(t, dir, ".git/config")

	// This is how git starts a hook in a linked work tree.
	t.Setenv("GIT_DIR", filepath.Join(dir, ".git"))
	checkIgnored(t, app, "a.zip", "!tracked.zip")
}

func TestAnIgnoredFolderHasOnlyItsOwnRules(t *testing.T) {
	dir := gittest.New(t)
	gittest.Commit(t, dir, map[string]string{".gitignore": "/scratch/\n", "scratch/app/.gitignore": "*.zip\n"})
	app := filepath.Join(dir, "scratch", "app")
	touch(t, app, "a.zip", "docs/a.txt")
	checkIgnored(t, app, "a.zip", "!docs/a.txt")

	// Once a file of it is tracked, the repository does tell one file from another.
	gittest.Run(t, app, "add", "--force", "a.zip")
	checkIgnored(t, app, "!a.zip", "docs/a.txt")
}

func TestANestedRepositoryHasItsOwnRules(t *testing.T) {
	dir := gittest.New(t)
	gittest.Write(t, dir, map[string]string{".gitignore": "*.txt\n"})
	for _, name := range []string{"submodule", "clone"} {
		nested := filepath.Join(dir, name)
		gittest.Run(t, dir, "init", "--quiet", name)
		gittest.Commit(t, nested, map[string]string{".gitignore": "*.zip\n", "docs/a.zip": "", "docs/a.txt": ""})
	}
	gittest.Run(t, dir, "add", "submodule")
	checkIgnored(t, dir, "submodule/docs/a.zip", "!submodule/docs/a.txt", "clone/docs/a.zip", "!clone/docs/a.txt")
}

func TestOutsideGitNothingIsIgnored(t *testing.T) {
	dir := t.TempDir()
	gittest.Write(t, dir, map[string]string{".gitignore": "*.zip\n", "a.zip": ""})
	checkIgnored(t, dir, "!a.zip")
	t.Setenv("PATH", "")
	checkIgnored(t, dir, "!a.zip")
}

func TestARepositoryThatCannotBeAskedIsAnError(t *testing.T) {
	t.Attr("requirement", "PB-SITE-026")
	dir := gittest.New(t)
	gittest.Commit(t, dir, map[string]string{"a.txt": ""})
	if err := os.WriteFile(filepath.Join(dir, ".git", "index"), []byte("cut short"), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := git.NewIgnores(dir).Has("a.txt"); err == nil {
		t.Error("a broken index: got no error")
	}
	t.Setenv("PATH", "")
	if _, err := git.NewIgnores(dir).Has("a.txt"); err == nil {
		t.Error("no git program: got no error")
	}
}
