package gitfs

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/provedby/provedby/internal/git"
)

// History says which files of a folder git has had and lost. Their names are
// relative to the folder. Each method runs git at most twice.
type History struct {
	// Cut says that the History is incomplete, because the clone is shallow or git
	// has failed to answer. A file that it does not name may then still have been lost.
	Cut bool

	ctx context.Context
	dir string
	// commit is the newest commit, or empty before the first.
	commit   string
	workTree bool
}

// WorkTreeHistory returns the History of a folder on disk, or nil outside git.
func WorkTreeHistory(ctx context.Context, dir string) *History {
	repo, err := git.Open(ctx, dir)
	if errors.Is(err, exec.ErrNotFound) || (err != nil && strings.Contains(err.Error(), "not a git repository")) {
		return nil
	}
	return &History{Cut: err != nil || repo.Shallow, ctx: ctx, dir: dir, commit: repo.Head, workTree: true}
}

// History returns the History of the folder, up to the commit that f shows.
func (f *FS) History() *History {
	repo, err := git.Open(f.ctx, f.dir)
	return &History{Cut: err != nil || repo.Shallow, ctx: f.ctx, dir: f.dir, commit: f.commit}
}

// Uncommitted returns the files that git's index or the last commit has. One that
// is in held and not on disk was deleted since that commit. Those in sparse are
// only left out by a sparse checkout.
func (h *History) Uncommitted() (held, sparse []string) {
	if !h.workTree {
		return nil, nil
	}
	for _, line := range git.Split(h.ask("", "ls-files", "-z", "-t")) {
		tag, name, _ := strings.Cut(line, " ")
		if tag == "S" {
			sparse = append(sparse, name)
		} else {
			held = append(held, name)
		}
	}
	if h.commit != "" {
		staged := h.ask("", slices.Concat([]string{"diff-index", "--cached"}, deletions, []string{h.commit, "--"})...)
		held = append(held, git.Split(staged)...)
	}
	return held, sparse
}

// deletions are the options that have a diff list the folder's deleted files.
var deletions = []string{"-z", "--name-only", "--no-renames", "--diff-filter=D", "--relative"}

// DeletedLately returns the files that any of the last n commits has deleted.
func (h *History) DeletedLately(n int) []string {
	return h.deletedBy("--max-count="+strconv.Itoa(n), h.commit, "--")
}

// DeletedEver returns the files that any commit has deleted, at or below the
// paths, and perhaps others. Its time grows with the length of the history.
func (h *History) DeletedEver(paths []string) []string {
	// Git compares each entry of a tree with each path, so many paths are slower than none.
	const most = 100
	if len(paths) > most {
		paths = []string{"."}
	}
	return h.deletedBy(append([]string{"--full-history", h.commit, "--"}, paths...)...)
}

// deletedBy returns the files that some commits have deleted. choice is how rev-list picks them.
func (h *History) deletedBy(choice ...string) []string {
	if h.commit == "" {
		return nil
	}
	commits := h.ask("", append([]string{"rev-list"}, choice...)...)
	if commits == "" {
		return nil
	}
	// With -m, a merge deletes what any of its parents had.
	args := append([]string{"diff-tree", "--stdin", "-r", "-m", "--no-commit-id"}, deletions...)
	return git.Split(h.ask(commits+"\n", args...))
}

// ask runs git, and returns what it printed. A failure leaves the History cut.
func (h *History) ask(input string, args ...string) string {
	cmd := git.Command(h.ctx, h.dir, append([]string{"--literal-pathspecs"}, args...)...)
	// A clone that lacks old trees would fetch them one by one.
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1")
	cmd.Stdin = strings.NewReader(input)
	out, err := git.Output(cmd)
	if err != nil {
		h.Cut = true
	}
	return out
}
