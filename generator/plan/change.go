package plan

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcegraph/go-diff/diff"

	"github.com/provedby/provedby/generator/plan/tree"
	"github.com/provedby/provedby/internal/git"
	"github.com/provedby/provedby/internal/git/gitfs"
)

// change is the files that a request says have changed, with what is known of how.
type change struct {
	*tree.Tree
	files map[string]*changedFile
	// base is the commit that the work tree is compared with, and noHistory says why that was not possible.
	base, noHistory string
	baseFiles       *gitfs.FS
}

// changedFile says how the request names a file. It can do so in several ways.
type changedFile struct {
	// named means by its path alone, and sinceBase that it differs from the base commit.
	named, sinceBase, inDiff bool
	hunks                    []*diff.Hunk
}

func readChange(ctx context.Context, t *tree.Tree, req Request) (*change, error) {
	c := &change{Tree: t, files: map[string]*changedFile{}}
	for _, name := range req.Paths {
		if strings.TrimSpace(name) == "" {
			return nil, fmt.Errorf("%w: a path is empty; name a file or a folder", ErrRequest)
		}
		c.addPath(name)
	}
	if strings.TrimSpace(req.Diff) != "" {
		if err := c.addDiff(ctx, req.Diff); err != nil {
			return nil, fmt.Errorf("%w: the diff cannot be read (%w); "+
				"give the output of `git diff --no-color` or `diff -u`", ErrRequest, err)
		}
	}
	if req.Since == "" {
		return c, nil
	}
	if err := c.addSince(ctx, req.Since); err != nil {
		c.noHistory = fmt.Sprintf("the git history since %s is missing: %v", req.Since, err)
	}
	return c, ctx.Err()
}

// add notes that a file has changed.
func (c *change) add(name string) *changedFile {
	if c.files[name] == nil {
		c.files[name] = &changedFile{}
	}
	return c.files[name]
}

// addPath takes a file or a folder as any system writes it.
func (c *change) addPath(given string) {
	name := path.Clean(strings.ReplaceAll(strings.TrimSpace(given), `\`, "/"))
	if filepath.IsAbs(given) {
		if dir, err := filepath.EvalSymlinks(filepath.Dir(given)); err == nil {
			given = filepath.Join(dir, filepath.Base(given))
		}
		if relative, inside := c.Name(given); inside {
			name = relative
		}
	}
	if !c.IsFolder(name) {
		c.add(name).named = true
		return
	}
	for _, file := range c.Files {
		if tree.Inside(file, name) {
			c.add(file).named = true
		}
	}
}

func (c *change) addDiff(ctx context.Context, text string) error {
	diffs, err := parseDiff(text)
	if err != nil {
		return err
	}
	repo, _ := git.Open(ctx, c.Root) // empty outside a repository
	for _, d := range diffs {
		for _, name := range diffNames(d, c.Has) {
			if !c.Has(name) {
				name = strings.TrimPrefix(name, repo.Prefix) // git writes paths from the repository's top
			}
			file := c.add(name)
			file.inDiff = true
			file.hunks = append(file.hunks, d.Hunks...)
		}
	}
	return nil
}

// addSince compares a ref with the work tree. A rename is its two ends, and a
// file of the repository outside the project starts with "../".
func (c *change) addSince(ctx context.Context, ref string) (err error) {
	c.base, err = git.Resolve(ctx, c.Root, ref)
	if err != nil {
		return err
	}
	repo, err := git.Open(ctx, c.Root)
	if err != nil {
		return err
	}
	edited, err := git.List(ctx, c.Root,
		"diff", "--name-only", "--no-renames", "--no-relative", "--ignore-submodules=none", "-z", c.base, "--")
	if err != nil {
		return err
	}
	added, err := git.List(ctx, c.Root, "ls-files", "--others", "--exclude-standard", "--full-name", "-z", ":/")
	if err != nil {
		return err
	}
	for _, fromTop := range slices.Concat(edited, added) {
		name, err := filepath.Rel(filepath.Clean(repo.Prefix), fromTop)
		if err != nil {
			return err
		}
		name = filepath.ToSlash(name)
		if c.IsFolder(name) {
			c.addPath(name) // a submodule
		} else {
			c.add(name).sinceBase = true
		}
	}
	return nil
}

// openBase returns the files of the base commit, which stay open until closeBase.
func (c *change) openBase(ctx context.Context) (_ *gitfs.FS, err error) {
	if c.baseFiles == nil {
		c.baseFiles, err = gitfs.Open(ctx, c.Root, c.base)
	}
	return c.baseFiles, err
}

func (c *change) closeBase() {
	if c.baseFiles != nil {
		_ = c.baseFiles.Close() // it was only read
	}
}
