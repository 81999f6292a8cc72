package gate

import (
	"context"
	"iter"
	"path/filepath"
	"slices"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/signoff"
	"github.com/provedby/provedby/internal/atomicfile"
)

// Request says what to accept.
type Request struct {
	IDs []string
	Signature
	// Ref is the git ref that the gate compares with. With none, recent commits are read.
	Ref string
}

// Record accepts IDs in the project in dir, and writes its log. It holds the folder's
// lock from reading to writing, so that no other entry is lost.
func Record(ctx context.Context, dir string, opts project.Options, request Request) ([]Outcome, error) {
	unlock, err := project.Lock(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	p, earlier, err := openWithEarlier(ctx, dir, opts, request.Ref)
	if err != nil {
		return nil, err
	}
	all, outcomes, err := Accept(p, request.IDs, request.Signature, earlier)
	if err != nil {
		return nil, err
	}
	data, err := signoff.EncodeAccepted(all)
	if err != nil {
		return nil, err
	}
	return outcomes, atomicfile.Write(filepath.Join(dir, filepath.FromSlash(p.Registry.Paths.Accepted)), data)
}

// openWithEarlier opens a project with its earlier states: that at a ref or, with no
// ref, those of recent commits.
func openWithEarlier(
	ctx context.Context, dir string, opts project.Options, ref string,
) (*project.Project, iter.Seq[*project.Project], error) {
	if ref == "" {
		p, err := project.Open(dir, opts)
		return p, change.Earlier(ctx, p), err
	}
	base, p, err := change.Open(ctx, dir, ref, opts)
	if err != nil {
		return nil, nil, err
	}
	return p, slices.Values([]*project.Project{base.Project}), base.Close()
}
