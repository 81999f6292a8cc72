package checkout

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/git"
	"github.com/provedby/provedby/qa/store"
)

// WorkTree names a work tree in one state of its uncommitted changes.
type WorkTree struct {
	ID      string   `json:"id" maxLength:"100" doc:"A digest of the project's folder."`
	Digest  string   `json:"digest" maxLength:"100" doc:"A digest of the changed files."`
	Outputs []string `json:"outputs,omitempty" doc:"The files that it leaves out, such as the run's reports."`
}

// Changes are the files of a repository that differ from a commit. Built sites,
// the service's databases and new files that are test reports are no changes.
type Changes struct {
	// Head is the checked-out commit. It is empty outside git, and before the first commit.
	Head string

	checkout   *Checkout
	top, since string
	// The lists have paths from the top of the repository.
	edited, added, committed []string
}

// Changes compares the work tree with a commit or, if that is empty, with HEAD.
func (c *Checkout) Changes(ctx context.Context, since string) *Changes {
	top := c.Top(ctx)
	tree := project.ReadTree(ctx, top, nil)
	changes := &Changes{Head: tree.Commit, checkout: c, top: top, since: tree.Commit}
	if commitName.MatchString(since) && since != tree.Commit {
		names, err := git.List(ctx, top, "diff-tree", "-r", "-z", "--name-only", since, "HEAD")
		if err == nil {
			changes.since = since
			changes.committed = names
		}
	}
	if !tree.Dirty() {
		return changes
	}
	// Where git fails, every file counts as edited.
	untracked, _ := git.List(ctx, top, "ls-files", "-z", "--others", "--exclude-standard")
	slices.Sort(untracked)
	for _, name := range tree.Changed {
		file := filepath.Join(top, name)
		_, isNew := slices.BinarySearch(untracked, name)
		if !isNew {
			changes.edited = append(changes.edited, name)
		} else if !store.Owns(file) && !c.isReport(file) {
			changes.added = append(changes.added, name)
		}
	}
	return changes
}

// Edited reports whether a file that git tracks has uncommitted changes, beside the outputs.
func (ch *Changes) Edited(outputs []string) bool { return len(ch.without(outputs, ch.edited)) > 0 }

// Uncommitted lists the edited and the new files, beside the outputs.
func (ch *Changes) Uncommitted(outputs []string) []string {
	return ch.without(outputs, ch.edited, ch.added)
}

// without joins lists, and leaves out the outputs, which are paths from the project's folder.
func (ch *Changes) without(outputs []string, lists ...[]string) []string {
	isOutput := map[string]bool{}
	for _, name := range outputs {
		if !filepath.IsAbs(name) {
			name = filepath.Join(ch.checkout.dir, name)
		}
		isOutput[filepath.Join(resolved(filepath.Dir(name)), filepath.Base(name))] = true
	}
	names := slices.Concat(lists...)
	return slices.DeleteFunc(names, func(name string) bool { return isOutput[filepath.Join(ch.top, name)] })
}

// WorkTree names the present state. Committing the changes leaves it the same,
// as long as they are compared with the same commit.
func (ch *Changes) WorkTree(ctx context.Context, outputs []string) *WorkTree {
	names := ch.without(outputs, ch.edited, ch.added, ch.committed)
	slices.Sort(names)
	state := []string{ch.checkout.dir, ch.since}
	for _, name := range slices.Compact(names) {
		state = append(state, name, ch.checkout.content(ctx, filepath.Join(ch.top, name)))
	}
	return &WorkTree{ID: ch.checkout.ID, Digest: store.Digest(state), Outputs: outputs}
}

// content is a text that changes whenever a file, a link or a submodule does.
func (c *Checkout) content(ctx context.Context, file string) string {
	info, err := os.Lstat(file)
	switch {
	case err != nil:
		return "gone"
	case info.IsDir() && New(file).Top(ctx) == file:
		return New(file).Changes(ctx, "").WorkTree(ctx, nil).Digest
	case !info.Mode().IsRegular():
		target, _ := os.Readlink(file) // only a link has one
		return "link " + target
	}
	return c.read("content", file, func(r io.Reader) string {
		sum := sha256.New()
		_, err := io.Copy(sum, r)
		return fmt.Sprintf("%x %v %v", sum.Sum(nil), info.Mode()&0o100, err)
	})
}

// isReport finds the reports of other runs, such as that of another tier.
func (c *Checkout) isReport(file string) bool {
	return report.HasExtension(file) && c.read("kind", file, func(r io.Reader) string {
		_, err := report.Scan(file, r, func(*trace.Test) {})
		return fmt.Sprint(err == nil || report.Refused(err, report.CodeListing))
	}) == "true"
}

// read returns the answer to a question about a file. It is remembered once the
// file is old enough that a further change would also change its time.
func (c *Checkout) read(question, file string, answer func(io.Reader) string) string {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return "unreadable"
	}
	key := fmt.Sprint(question, file, info.Size(), info.Mode(), info.ModTime())
	if known, ok := c.answers.Load(key); ok {
		return fmt.Sprint(known)
	}
	f, err := os.Open(file)
	if err != nil {
		return key
	}
	defer func() { _ = f.Close() }() // it was only read
	text := answer(f)
	if time.Since(info.ModTime()) > 2*time.Second {
		c.answers.Store(key, text)
	}
	return text
}
