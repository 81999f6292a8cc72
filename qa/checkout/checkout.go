// Package checkout asks git about the folder that the service runs in: its
// branch, its refs and its uncommitted changes. Outside git, every answer is empty.
package checkout

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/provedby/provedby/internal/git"
	"github.com/provedby/provedby/qa/store"
)

// Detached is the branch of a run on a commit that is on none, so that it never
// counts for the default branch.
const Detached = "HEAD"

var commitName = regexp.MustCompile(`^[0-9a-fA-F]{7,64}$`)

// BranchName returns a branch as runs are stored under it.
func BranchName(ref string) string { return strings.TrimPrefix(strings.TrimSpace(ref), "refs/heads/") }

// Checkout is a project's folder. It is safe for concurrent use.
type Checkout struct {
	// ID tells it from other checkouts, and does not show its path.
	ID string

	dir     string
	answers sync.Map
}

// New returns the checkout that holds a folder.
func New(dir string) *Checkout {
	dir = resolved(dir)
	return &Checkout{ID: store.Digest(dir), dir: dir}
}

// resolved returns a folder's absolute path with no link in it, as git writes it.
func resolved(dir string) string {
	absolute, _ := filepath.Abs(dir)
	direct, _ := filepath.EvalSymlinks(absolute)
	return cmp.Or(direct, absolute, dir)
}

// ask returns what git prints, or "" if it fails.
func (c *Checkout) ask(ctx context.Context, args ...string) string {
	out, _ := git.Run(ctx, c.dir, args...)
	return out
}

// Top returns the root folder of the repository.
func (c *Checkout) Top(ctx context.Context) string {
	repo, _ := git.Open(ctx, c.dir)
	return repo.Top
}

// Head returns the checked-out commit.
func (c *Checkout) Head(ctx context.Context) string {
	repo, _ := git.Open(ctx, c.dir)
	return repo.Head
}

// Branch returns the checked-out branch, or Detached.
func (c *Checkout) Branch(ctx context.Context) string {
	name, err := git.CurrentBranch(ctx, c.dir)
	if err != nil {
		return ""
	}
	return cmp.Or(name, Detached)
}

// Branches lists the local branches, those of origin, and the tags. The usual
// branch is that of origin, else main, master or trunk.
func (c *Checkout) Branches(ctx context.Context) (names []string, usual string) {
	const origin = "refs/remotes/origin/"
	refs := c.ask(ctx, "for-each-ref", "--format=%(refname) %(symref)", "refs/heads", origin, "refs/tags")
	for line := range strings.Lines(refs) {
		ref, target, _ := strings.Cut(strings.TrimSpace(line), " ")
		if ref == origin+"HEAD" {
			usual = strings.TrimPrefix(target, origin)
		} else {
			names = append(names, strings.TrimPrefix(BranchName(ref), origin))
		}
	}
	for _, name := range []string{"main", "master", "trunk"} {
		if slices.Contains(names, name) {
			usual = cmp.Or(usual, name)
		}
	}
	return names, usual
}

// CommittedAt returns the time of a commit, or zero where the repository lacks it.
func (c *Checkout) CommittedAt(ctx context.Context, commit string) time.Time {
	if !commitName.MatchString(commit) {
		return time.Time{}
	}
	seconds, err := strconv.ParseInt(c.ask(ctx, "log", "-1", "--no-show-signature", "--format=%ct", commit, "--"), 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(seconds, 0).UTC()
}

// WasReset reports whether a branch is at the commit tip, and has no newer commit
// than that on origin either, though the repository knows the commit last. That is
// the commit that was tested last, and is the tip itself after an earlier run on it.
func (c *Checkout) WasReset(ctx context.Context, branch, last, tip string) bool {
	if !commitName.MatchString(tip) || c.CommittedAt(ctx, last).IsZero() {
		return false
	}
	tips := c.ask(ctx, "for-each-ref", "--format=%(objectname)", "refs/heads/"+branch, "refs/remotes/origin/"+branch)
	if !strings.Contains(tips, tip) {
		return false
	}
	holders := c.ask(ctx, "for-each-ref", "--contains", last, "refs/heads/"+branch, "refs/remotes/origin/"+branch)
	return holders == "" || last == tip
}

// Unpushed says what the work tree has that the remote's commit lacks, or "".
func (c *Checkout) Unpushed(ctx context.Context, remoteCommit string) (string, error) {
	if names := c.Changes(ctx, "").Uncommitted(nil); len(names) > 0 {
		return "changes that are not committed, as in " + names[0], nil
	}
	ahead, err := git.Run(ctx, c.dir, "rev-list", "--count", remoteCommit+"..HEAD", "--")
	if err != nil || ahead == "0" {
		return "", err
	}
	return "commits that are not pushed (" + ahead + ")", nil
}
