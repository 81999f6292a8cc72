package plan

import (
	"context"
	"errors"
)

// Planner keeps a project's import graphs loaded, and reads them again when
// source files change. It is safe for concurrent use.
type Planner struct{ root string }

// NewPlanner plans for the project in the folder root. It reads nothing yet.
func NewPlanner(root string) *Planner { return &Planner{root} }

// Index is a catalog that is prepared for planning. Build a new one when the
// catalog changes. It is safe for concurrent use.
type Index struct{ Catalog }

// NewIndex prepares a catalog.
func NewIndex(c Catalog) *Index { return &Index{c} }

// Plan answers a request.
func (p *Planner) Plan(ctx context.Context, ix *Index, req Request) (*Plan, error) {
	return nil, errors.ErrUnsupported
}
