package git

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// Repo is what git says of the repository around a folder, at one moment.
type Repo struct {
	// Top is the root of the work tree, and GitDir the folder of git's own files. Both are absolute.
	Top, GitDir string
	// Prefix is the way down from Top to the folder, with a final slash, or "".
	Prefix string
	// Head is the checked-out commit. It is empty before the first commit.
	Head string
	// Shallow says that the clone lacks part of the history.
	Shallow bool
	// ObjectFormat is the hash that names objects: "sha1" or "sha256".
	ObjectFormat string
}

// repoAnswer matches git's answers to Open, one a line. A path may hold a line
// break itself, so an answer of a fixed form stands between any two paths.
var repoAnswer = regexp.MustCompile(`(?s)^(.+)\n(true|false)\n(.*)\n(sha\d+)\n(.+?)(?:\n([0-9a-f]{40,}))?$`)

// Open asks about the work tree that holds dir, in one git process.
// Outside a work tree it returns an error, and a Repo that is empty.
func Open(ctx context.Context, dir string) (Repo, error) {
	out, err := Run(ctx, dir, "rev-parse", "--show-toplevel", "--is-shallow-repository", "--show-prefix",
		"--show-object-format", "--absolute-git-dir", "--revs-only", "HEAD")
	if err != nil {
		return Repo{}, err
	}
	answers := repoAnswer.FindStringSubmatch(out)
	if answers == nil {
		return Repo{}, fmt.Errorf("git describes the repository in an unknown way (%q); install a newer git", out)
	}
	return Repo{
		Top:          filepath.FromSlash(answers[1]),
		Shallow:      answers[2] == "true",
		Prefix:       answers[3],
		ObjectFormat: answers[4],
		GitDir:       filepath.FromSlash(answers[5]),
		Head:         answers[6],
	}, nil
}

// Up is the way up from the folder to Top, such as "../../", or "".
func (r Repo) Up() string { return strings.Repeat("../", strings.Count(r.Prefix, "/")) }

// CurrentBranch returns the checked-out branch, or "" where HEAD is on none.
func CurrentBranch(ctx context.Context, dir string) (string, error) {
	return Run(ctx, dir, "branch", "--show-current")
}

// CheckBranchName returns git's error for a name that no branch can have.
func CheckBranchName(ctx context.Context, dir, name string) error {
	_, err := Run(ctx, dir, "check-ref-format", "refs/heads/"+name)
	return err
}

// Resolve returns the commit that ref names, or an error that says how to get it.
func Resolve(ctx context.Context, dir, ref string) (string, error) {
	commit, found := findCommit(ctx, dir, ref)
	if found {
		return commit, nil
	}
	repo, err := Open(ctx, dir)
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		return "", fmt.Errorf("read %q: %w; a ref can be read only in a git repository", ref, err)
	}
	if err != nil {
		return "", fmt.Errorf("read %q: %w", ref, err)
	}
	remedy := "check its spelling, or get it with `git fetch`"
	if _, onOrigin := findCommit(ctx, dir, "refs/remotes/origin/"+ref); onOrigin {
		remedy = "write origin/" + ref
	} else if repo.Shallow {
		remedy = "this clone is shallow, so get it with " +
			"`git fetch --unshallow --tags origin '+refs/heads/*:refs/remotes/origin/*'`, " +
			"or give actions/checkout `fetch-depth: 0`"
	}
	return "", fmt.Errorf("read %q: no such commit; %s", ref, remedy)
}

func findCommit(ctx context.Context, dir, ref string) (commit string, found bool) {
	commit, err := Run(ctx, dir, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	// Git also takes "^main", which means every commit but those of main.
	return commit, err == nil && !strings.HasPrefix(commit, "^")
}
