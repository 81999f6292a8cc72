package plan

import (
	"context"
	"fmt"

	"github.com/provedby/provedby/generator/plan/imports"
	"github.com/provedby/provedby/generator/plan/runner"
	"github.com/provedby/provedby/generator/plan/tree"
)

// Planner keeps a project's import graph loaded, and reads it again when
// source files change. It is safe for concurrent use.
type Planner struct {
	root    string
	runners runner.Cache
	imports *imports.Loader
}

// NewPlanner plans for the project in the folder root. It reads nothing yet.
func NewPlanner(root string) *Planner { return &Planner{root: root, imports: imports.NewLoader()} }

// Plan answers a request.
func (p *Planner) Plan(ctx context.Context, ix *Index, req Request) (*Plan, error) {
	if req.IsEmpty() {
		return nil, fmt.Errorf("%w: it names nothing; give paths, a diff, a git ref, IDs or text", ErrRequest)
	}
	t, err := tree.Read(p.root)
	if err != nil {
		return nil, err
	}
	d := newDraft(ix, t, p.runners.In(t))
	if err := d.byIDs(req); err != nil {
		return nil, err
	}
	if err := d.byText(ctx, req.Text); err != nil {
		return nil, err
	}
	c, err := readChange(ctx, t, req)
	if err != nil {
		return nil, err
	}
	rest := d.byKind(ctx, c)
	if len(rest) > 0 && !d.plan.Everything {
		graph, err := p.graphOf(ctx, d, t)
		if err != nil {
			return nil, err
		}
		d.byPaths(graph, rest)
	}
	d.rank(ctx, c, rest)
	return d.finish(), nil
}
