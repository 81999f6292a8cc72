package change

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/git"
)

// loadBy reads a ref from before the registry, so that the change which adds
// one finds its old gaps old. Where that is in doubt, all of the project is new.
func (b *Base) loadBy(ctx context.Context, now *registry.Registry, opts project.Options) (err error) {
	b.Unregistered = true
	if b.Project, err = project.LoadBy(b.files, now, opts); err == nil && !b.empty() {
		if missed, err := b.missesEvidence(ctx); err != nil || !missed {
			return err
		}
	}
	b.Project = NoProject()
	b.Project.FS = b.files
	return nil
}

// NoProject stands for a project that did not exist yet. It has no files.
func NoProject() *project.Project {
	return &project.Project{Registry: &registry.Registry{}, Model: trace.Link(trace.Input{Declared: trace.Declare(nil)})}
}

// missesEvidence reports whether the ref has an evidence set, of any name, that
// was not read. A regression would then pass for an old gap. One that is outside
// the project, and still in its place, is another project's.
func (b *Base) missesEvidence(ctx context.Context) (bool, error) {
	found, err := git.Run(ctx, b.dir, "grep", "-lzF", "--no-color", "--no-full-name", "--no-recurse-submodules",
		"--all-match", "-e", `"records"`, "-e", `"suite"`, b.Commit, "--", ":(top)*.json")
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return false, nil // no file matches
	} else if err != nil {
		return false, err
	}
	read := map[string]bool{}
	for _, set := range b.Project.Sets {
		read[set.File] = true
	}
	for match := range strings.SplitSeq(strings.TrimSuffix(found, "\x00"), "\x00") {
		name := strings.TrimPrefix(match, b.Commit+":")
		if read[name] {
			continue
		}
		if _, err := os.Stat(filepath.Join(b.dir, name)); err != nil || filepath.IsLocal(name) {
			return true, nil
		}
	}
	return false, nil
}
