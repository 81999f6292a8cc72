package change

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/git"
)

// loadBy reads a ref that has no registry by today's. The change that adds a registry
// is then not blamed for the gaps that were there before. If the ref cannot be read
// whole in that way, the base is empty, and all of the project counts as new.
func (b *Base) loadBy(ctx context.Context, now *registry.Registry, opts project.Options) (err error) {
	b.Unregistered = true
	b.Project, err = project.LoadBy(b.files, now, opts)
	if err == nil && !b.empty() {
		missed, err := b.missesEvidence(ctx)
		if err != nil || !missed {
			return err
		}
	}
	b.Project = NoProject()
	b.Project.FS = b.files
	return nil
}

// NoProject stands for a project that did not exist yet. It has no files.
func NoProject() *project.Project {
	model := trace.Link(trace.Input{Declared: trace.Declare(nil)})
	return &project.Project{Registry: &registry.Registry{}, Model: model}
}

// missesEvidence reports whether the ref has an evidence set, of any name, that
// was not read. A regression would then pass for an old gap. One that is outside
// the project, and still in its place, is another project's.
func (b *Base) missesEvidence(ctx context.Context) (bool, error) {
	found, err := git.List(ctx, b.dir, "grep", "-lzF", "--no-color", "--no-full-name", "--no-recurse-submodules",
		"--all-match", "-e", `"records"`, "-e", `"suite"`, b.Commit, "--", ":(top)*.json")
	if err != nil && !git.FoundNothing(err) {
		return false, err
	}
	read := map[string]bool{}
	for _, set := range b.Project.Sets {
		read[set.File] = true
	}
	for _, match := range found {
		name := strings.TrimPrefix(match, b.Commit+":")
		if read[name] {
			continue
		}
		_, err := os.Stat(filepath.Join(b.dir, name))
		isAnothers := err == nil && !filepath.IsLocal(name)
		if !isAnothers {
			return true, nil
		}
	}
	return false, nil
}
