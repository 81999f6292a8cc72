package gate

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/provedby/provedby/generator/policy"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/git"
)

func (c *checker) runnerPolicy(ctx context.Context) {
	fsys, up := c.repository(ctx)
	for _, d := range policy.Check(c.p.Registry, fsys) {
		if d.File != c.p.Registry.File {
			d.File = path.Join(up, d.File)
		}
		if d.Severity == trace.Error {
			c.fail(Finding{Rule: RunnerPolicy, Subject: "runner", File: d.File, Line: d.Line, Message: d.Message})
		} else {
			c.Diagnostics = append(slices.Clip(c.Diagnostics), d)
		}
	}
}

// repository returns the folder that holds the CI configuration, and the way up to it
// from the project. That is the project itself if it has one, or else the repository's top.
func (c *checker) repository(ctx context.Context) (fsys fs.FS, up string) {
	runner := c.p.Registry.Runner
	if runner == nil || c.p.Root == "" {
		return c.p.FS, ""
	}
	config := ".github/workflows"
	if runner.Provider == "circleci" {
		config = cmp.Or(runner.Config, ".circleci/config.yml")
	}
	if _, err := fs.Stat(c.p.FS, config); err == nil {
		return c.p.FS, ""
	}
	repo, _ := git.Open(ctx, c.p.Root) // outside git, the project is the root
	if repo.Prefix == "" {
		return c.p.FS, ""
	}
	return os.DirFS(repo.Top), repo.Up()
}
