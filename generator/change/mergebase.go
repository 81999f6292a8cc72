package change

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/provedby/provedby/internal/git"
)

var (
	errShallow = errors.New("this clone is shallow, and lacks the commit where the branch left it; " +
		"get that with `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`")
	errUnrelated = errors.New("it has no commit in common with HEAD; name the ref that this branch was made from")
)

// mergeBase returns the latest commit of tip's history that the work tree builds on.
// During a merge that includes the other branch, whose work is not this one's.
func mergeBase(ctx context.Context, dir, tip string) (string, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return "", err
	}
	heads, err := mergeHeads(repo)
	if err != nil {
		return "", err
	}
	heads = append(heads, "HEAD")
	commit, err := commonAncestor(ctx, dir, tip, heads)
	if !errors.Is(err, errUnrelated) {
		return commit, err
	}
	if !repo.Shallow {
		return "", errUnrelated
	}
	// A clone of depth 1 hides the parents of HEAD, even those that were fetched later.
	// On GitHub, HEAD is the merge of a pull request, and its first parent is the base.
	heads = append(heads, fetchedParents(ctx, dir)...)
	commit, err = commonAncestor(ctx, dir, tip, heads)
	if errors.Is(err, errUnrelated) {
		return "", errShallow
	}
	return commit, err
}

// commonAncestor returns the merge base of tip and a merge of all the heads.
func commonAncestor(ctx context.Context, dir, tip string, heads []string) (string, error) {
	commit, err := git.Run(ctx, dir, append([]string{"merge-base", "--end-of-options", tip}, heads...)...)
	if git.FoundNothing(err) {
		return "", errUnrelated
	}
	return commit, err
}

// mergeHeads returns the commits of a merge that is in progress.
func mergeHeads(repo git.Repo) ([]string, error) {
	data, err := os.ReadFile(filepath.Join(repo.GitDir, "MERGE_HEAD"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return strings.Fields(string(data)), err
}

// fetchedParents returns the parents that HEAD's own commit names, and that the clone has.
func fetchedParents(ctx context.Context, dir string) []string {
	commit, _ := git.Run(ctx, dir, "cat-file", "commit", "HEAD") // no commit, no parents
	header, _, _ := strings.Cut(commit, "\n\n")
	var parents []string
	for line := range strings.SplitSeq(header, "\n") {
		parent, isParent := strings.CutPrefix(line, "parent ")
		if !isParent {
			continue
		}
		if _, err := git.Resolve(ctx, dir, parent); err == nil {
			parents = append(parents, parent)
		}
	}
	return parents
}
