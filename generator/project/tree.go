package project

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/internal/git"
)

// OutputMarker is the file that marks a folder as a site that provedby built.
const OutputMarker = ".provedby-site"

// Tree is the state of a project's git checkout.
type Tree struct {
	// Commit is empty outside git, and before the first commit.
	Commit string
	// Changed lists the project's files that differ from Commit, or are new.
	// Built sites and the given reports are not the project's files.
	Changed []string
}

// Dirty reports whether the tree has uncommitted changes.
func (t Tree) Dirty() bool { return len(t.Changed) > 0 }

// Tree asks git for the state of the project's folder.
func (p *Project) Tree(ctx context.Context) Tree {
	return ReadTree(ctx, p.Root, p.Options.Reports)
}

// ReadTree is Project.Tree for a project that need not be loaded yet.
func ReadTree(ctx context.Context, dir string, reports []*report.Report) Tree {
	var tree Tree
	if dir == "" {
		return tree
	}
	repo, err := git.Open(ctx, dir)
	if err != nil || repo.Head == "" {
		return tree
	}
	status, err := git.Run(ctx, dir, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", ".")
	if err != nil {
		return tree
	}
	tree.Commit = repo.Head
	built := map[string]bool{}
	for entry := range strings.SplitSeq(status, "\x00") {
		if len(entry) <= 3 {
			continue
		}
		name := strings.TrimPrefix(entry[3:], repo.Prefix)
		given := slices.ContainsFunc(reports, func(r *report.Report) bool {
			rel, _ := relative(dir, r.Name)
			return rel == name
		})
		if !given && !inBuiltSite(dir, filepath.Dir(filepath.FromSlash(name)), built) {
			tree.Changed = append(tree.Changed, name)
		}
	}
	return tree
}

func inBuiltSite(root, folder string, known map[string]bool) bool {
	built, ok := known[folder]
	if !ok && folder != "." {
		_, err := os.Lstat(filepath.Join(root, folder, OutputMarker))
		built = err == nil || inBuiltSite(root, filepath.Dir(folder), known)
		known[folder] = built
	}
	return built
}
