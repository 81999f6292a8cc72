package checkout

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/internal/git"
)

// codeExtensions are those of the files that a test's result may depend on. A matrix
// or a document can be edited after a run, and the results still hold.
var codeExtensions = strings.Fields(`.go .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .astro .css .py .r .rb .rs
	.java .kt .scala .cs .fs .c .h .cc .cpp .cxx .hpp .m .swift .php .ex .exs .erl .dart .lua .pl .sh .sql
	.feature .robot`)

func isCode(name string) bool {
	return slices.Contains(codeExtensions, strings.ToLower(path.Ext(name)))
}

func writtenAfter(file string, moment time.Time) bool {
	info, err := os.Lstat(file)
	return err == nil && info.ModTime().After(moment)
}

// HasCodeNewerThan reports whether a source file was written after a moment. That
// includes an edit that has been committed or discarded since.
func (ch *Changes) HasCodeNewerThan(ctx context.Context, moment time.Time) bool {
	if ch.Head == "" || moment.After(time.Now()) {
		return false
	}
	isNewer := func(name string) bool { return isCode(name) && writtenAfter(filepath.Join(ch.top, name), moment) }
	tracked, _ := git.List(ctx, ch.top, "ls-files", "-z") // the uncommitted changes came from git too
	return slices.ContainsFunc(ch.Uncommitted(nil), isNewer) || slices.ContainsFunc(tracked, isNewer)
}

// SinceCommit lists the project's files that differ from a commit, or are new. It lists
// none if the repository lacks the commit.
func (c *Checkout) SinceCommit(ctx context.Context, commit string) []string {
	if !commitName.MatchString(commit) {
		return nil
	}
	edited, err := git.List(ctx, c.dir, "diff", "-z", "--name-only", "--no-renames", "--relative", commit, "--")
	if err != nil {
		return nil
	}
	added, _ := git.List(ctx, c.dir, "ls-files", "-z", "--others", "--exclude-standard")
	return append(edited, added...)
}

// LastCommitOf returns the commit that last changed a file of the project, or "".
func (c *Checkout) LastCommitOf(ctx context.Context, file string) string {
	return c.ask(ctx, "log", "-1", "--no-show-signature", "--format=%H", "--", ":(literal)"+file)
}

// WrittenAfter keeps those of the project's files that are newer than one of them, or gone.
func (c *Checkout) WrittenAfter(names []string, than string) []string {
	info, err := os.Stat(filepath.Join(c.dir, than))
	if err != nil {
		return names
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		own, err := os.Lstat(filepath.Join(c.dir, name))
		return err == nil && !own.ModTime().After(info.ModTime())
	})
}
