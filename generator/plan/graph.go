package plan

import (
	"context"

	"github.com/provedby/provedby/generator/plan/imports"
	"github.com/provedby/provedby/generator/plan/tree"
)

// Imports returns the graph by which plans follow the imports of the tests.
func (p *Planner) Imports(ctx context.Context, ix *Index) (*imports.Graph, error) {
	t, err := tree.Read(p.root)
	if err != nil {
		return nil, err
	}
	return p.graphOf(ctx, newDraft(ix, t, p.runners.In(t)), t)
}

func (p *Planner) graphOf(ctx context.Context, d *draft, t *tree.Tree) (*imports.Graph, error) {
	var testFiles []string
	for _, g := range d.groups {
		testFiles = append(testFiles, g.file)
	}
	return p.imports.Load(ctx, t, testFiles)
}
