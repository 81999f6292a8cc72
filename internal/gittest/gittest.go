// Package gittest makes real git repositories for tests.
package gittest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/provedby/provedby/internal/git"
)

// Isolate keeps the developer's git configuration out of a test, and out of
// the processes that it starts.
func Isolate(t testing.TB) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
}

// Run runs git in dir, and returns what it printed.
func Run(t testing.TB, dir string, args ...string) string {
	t.Helper()
	out, err := git.Run(t.Context(), dir, args...)
	if err != nil {
		t.Fatalf("git %v: %v", args, err)
	}
	return out
}

// New isolates the test, and returns an empty repository on the branch main.
func New(t testing.TB) string {
	t.Helper()
	Isolate(t)
	dir := t.TempDir()
	Run(t, dir, "init", "--quiet", "--initial-branch=main")
	return dir
}

// Write writes files, given by slash-separated name, below dir.
func Write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		name = filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// Commit writes files, commits the whole work tree, and returns the commit.
func Commit(t testing.TB, dir string, files map[string]string) string {
	t.Helper()
	Write(t, dir, files)
	Run(t, dir, "add", "--all")
	Run(t, dir, "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false",
		"commit", "--quiet", "--allow-empty", "--message=Change")
	return Run(t, dir, "rev-parse", "HEAD")
}
