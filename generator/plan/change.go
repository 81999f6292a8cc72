package plan

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcegraph/go-diff/diff"

	"github.com/provedby/provedby/internal/git"
	"github.com/provedby/provedby/internal/git/gitfs"
)

// change is the files that a request says have changed, with what is known of how.
type change struct {
	*tree
	paths []string
	// whole holds the paths that were only named, and hunks those of a diff.
	whole map[string]bool
	hunks map[string][]*diff.Hunk
	// since holds the paths that differ from the ref, whose files base opens.
	since map[string]bool
	base  func() (fs.FS, error)
	close func()
	// noHistory says why the ref could not be compared.
	noHistory string
}

func readChange(ctx context.Context, t *tree, req Request) (*change, error) {
	c := &change{tree: t, paths: []string{}, whole: map[string]bool{}, hunks: map[string][]*diff.Hunk{}, since: map[string]bool{}, close: func() {}}
	for _, name := range req.Paths {
		if strings.TrimSpace(name) == "" {
			return nil, fmt.Errorf("%w: a path is empty; name a file or a folder", ErrRequest)
		}
		c.addPath(name)
	}
	if strings.TrimSpace(req.Diff) != "" {
		if err := c.addDiff(ctx, req.Diff); err != nil {
			return nil, fmt.Errorf("%w: the diff cannot be read (%w); give the output of `git diff --no-color` or `diff -u`", ErrRequest, err)
		}
	}
	if req.Since != "" {
		if err := c.addSince(ctx, req.Since); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			c.noHistory = fmt.Sprintf("the git history since %s is missing: %v", req.Since, err)
		}
	}
	slices.Sort(c.paths)
	c.paths = slices.Compact(c.paths)
	return c, nil
}

// addPath takes a file or a folder as any system writes it.
func (c *change) addPath(given string) {
	name := path.Clean(strings.ReplaceAll(strings.TrimSpace(given), `\`, "/"))
	if filepath.IsAbs(given) {
		if dir, err := filepath.EvalSymlinks(filepath.Dir(given)); err == nil {
			given = filepath.Join(dir, filepath.Base(given))
		}
		if rel, inside := c.relative(given); inside {
			name = rel
		}
	}
	names := []string{name}
	if c.entries[name].folder {
		names = slices.DeleteFunc(slices.Clone(c.names), func(file string) bool { return name != "." && !strings.HasPrefix(file, name+"/") })
	}
	for _, name := range names {
		c.paths, c.whole[name] = append(c.paths, name), true
	}
}

func (c *change) addDiff(ctx context.Context, text string) error {
	files, err := parseDiff(text)
	if err != nil {
		return err
	}
	repo, _ := git.Open(ctx, c.root) // empty outside a repository
	for _, f := range files {
		for _, name := range diffNames(f, c.has) {
			if !c.has(name) {
				name = strings.TrimPrefix(name, repo.Prefix) // git writes paths from the repository's top
			}
			c.paths, c.hunks[name] = append(c.paths, name), append(c.hunks[name], f.Hunks...)
		}
	}
	return nil
}

// addSince compares a ref with the work tree. A rename is its two ends, and a
// file of the repository outside the project starts with "../".
func (c *change) addSince(ctx context.Context, ref string) error {
	commit, err := git.Resolve(ctx, c.root, ref)
	if err != nil {
		return err
	}
	repo, err := git.Open(ctx, c.root)
	if err != nil {
		return err
	}
	edited, err := git.List(ctx, c.root,
		"diff", "--name-only", "--no-renames", "--no-relative", "--ignore-submodules=none", "-z", commit, "--")
	if err != nil {
		return err
	}
	added, err := git.List(ctx, c.root, "ls-files", "--others", "--exclude-standard", "--full-name", "-z", ":/")
	if err != nil {
		return err
	}
	for _, name := range slices.Concat(edited, added) {
		rel, err := filepath.Rel(filepath.FromSlash(path.Clean(repo.Prefix)), filepath.FromSlash(name))
		if err != nil {
			return err
		}
		if name = filepath.ToSlash(rel); c.entries[name].folder {
			c.addPath(name) // a submodule
		} else {
			c.paths, c.since[name] = append(c.paths, name), true
		}
	}
	var base *gitfs.FS
	c.base = func() (_ fs.FS, err error) {
		if base == nil {
			if base, err = gitfs.Open(ctx, c.root, commit); err == nil {
				c.close = func() { _ = base.Close() } // it was only read
			}
		}
		return base, err
	}
	return nil
}
