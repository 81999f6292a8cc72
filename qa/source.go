package qa

import (
	"cmp"
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/qa/ci"
)

// source is what the project's files say, at one reading of them.
type source struct {
	project       *project.Project
	defaultBranch string
	given         *given
	readAt        time.Time
	// provider is nil where noProvider says why.
	provider   ci.Provider
	noProvider error

	mu       sync.Mutex
	prepared *prepared
}

func (s *Service) readSource(ctx context.Context) (*source, error) {
	var fromGit string
	var group errgroup.Group
	group.Go(func() error {
		fromGit = defaultBranch(ctx, s.opts.Dir)
		return nil
	})
	p, err := project.Open(s.opts.Dir, s.opts.Project)
	if err = cmp.Or(err, group.Wait()); err != nil {
		return nil, err
	}
	src := &source{project: p, defaultBranch: p.Registry.SourceBranch, readAt: s.opts.Now()}
	if p.Registry.Line("sourceBranch") == 0 {
		src.defaultBranch = cmp.Or(fromGit, src.defaultBranch)
	}
	src.provider, src.noProvider = ci.New(p.Registry.Runner, s.ciOptions(p))
	return src, nil
}

func (s *Service) ciOptions(p *project.Project) ci.Options {
	return ci.Options{Root: p.Root, Project: p.FS, Getenv: s.opts.Getenv, Now: s.opts.Now}
}

func (src *source) named(t *trace.Test) []string { return src.project.Declared.Named(t) }
