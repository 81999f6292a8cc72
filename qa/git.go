package qa

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/git"
)

// Detached is the branch of a run on a commit that is on none, so that it never
// counts for the default branch.
const Detached = "HEAD"

func branchName(ref string) string { return strings.TrimPrefix(strings.TrimSpace(ref), "refs/heads/") }

// defaultBranch is that of origin, else main, master or trunk. It is empty where
// there is none of those.
func defaultBranch(ctx context.Context, dir string) string {
	list, _ := git.Run(ctx, dir, "for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes/origin") // no repository has no refs
	var names []string
	for line := range strings.Lines(list) {
		ref, target, _ := strings.Cut(strings.TrimSpace(line), " ")
		if ref == "refs/remotes/origin/HEAD" && target != "" {
			return strings.TrimPrefix(target, "refs/remotes/origin/")
		}
		names = append(names, strings.TrimPrefix(branchName(ref), "refs/remotes/origin/"))
	}
	for _, usual := range []string{"main", "master", "trunk"} {
		if slices.Contains(names, usual) {
			return usual
		}
	}
	return ""
}

// checkedOut returns the work tree's branch, Detached, or "" outside a repository.
func checkedOut(ctx context.Context, dir string) string {
	name, err := git.Run(ctx, dir, "branch", "--show-current")
	if err == nil && name == "" {
		return Detached
	}
	return name
}

var commitName = regexp.MustCompile(`^[0-9a-fA-F]{7,64}$`)

// committedAt returns the time of a commit, or zero where the repository lacks it.
func committedAt(ctx context.Context, dir, commit string) time.Time {
	if commitName.MatchString(commit) {
		out, _ := git.Run(ctx, dir, "log", "-1", "--no-show-signature", "--format=%ct", commit, "--") // then out is no number
		if seconds, err := strconv.ParseInt(out, 10, 64); err == nil {
			return time.Unix(seconds, 0).UTC()
		}
	}
	return time.Time{}
}

// unpushed says what the work tree has that the remote's commit lacks, or "".
// The files of the service's own database are no work.
func unpushed(ctx context.Context, dir, database, remoteCommit string) (string, error) {
	top, err := git.Run(ctx, dir, "rev-parse", "--show-toplevel")
	if err != nil {
		return "", err
	}
	home, _ := os.Stat(filepath.Dir(database)) // SameFile takes nil for another folder
	for _, name := range project.ReadTree(ctx, top, nil).Changed {
		folder, _ := os.Stat(filepath.Join(top, path.Dir(name)))
		if !strings.HasPrefix(path.Base(name)+"-", filepath.Base(database)+"-") || !os.SameFile(home, folder) {
			return "changes that are not committed, as in " + name, nil
		}
	}
	ahead, err := git.Run(ctx, dir, "rev-list", "--count", remoteCommit+"..HEAD", "--")
	if err != nil || ahead == "0" {
		return "", err
	}
	return "commits that are not pushed (" + ahead + ")", nil
}
