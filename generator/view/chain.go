package view

import (
	"fmt"
	"iter"

	"github.com/provedby/provedby/generator/trace"
)

// The limits of a Chain. Shared children multiply its rows, and each level widens them all.
const (
	MaxChainRows   = 1_000_000
	MaxChainLevels = 32
)

// Chain is the table of need, requirement, test and result, or of hazard, control, test
// and result. It has a row for each way from the top to a test, and for each way to a
// requirement that has neither test nor child. What is retired is left out.
type Chain struct {
	Levels *Levels
	// Width is the length of each row's Path, and Size the number of rows.
	Width, Size int

	tops []*trace.Requirement
}

// ChainRow is one way down.
type ChainRow struct {
	// Path has a place for each level, from the top. It is nil at a level that the way
	// does not pass. An unlinked requirement stands in the last place.
	Path []*trace.Requirement
	// Trace is a test of the lowest requirement in Path. Its Test is nil if that has none.
	Trace trace.Trace
}

// ChainOf returns the chain of a model. Its error means that the chain is over a limit.
func ChainOf(m *trace.Model) (*Chain, error) {
	const remedy = "the list by requirement has the same links, as parents and children"
	levels := LevelsOf(m)
	chain := &Chain{Levels: levels, Width: max(1, len(levels.All)), tops: Tops(m)}
	if chain.Width > MaxChainLevels {
		return nil, fmt.Errorf("the chain has %d levels, over the limit of %d; %s", chain.Width, MaxChainLevels, remedy)
	}
	rows := rowsBelow(m)
	for _, top := range chain.tops {
		chain.Size += rows[top]
		if chain.Size > MaxChainRows {
			return nil, fmt.Errorf("the chain is over the limit of %d rows; %s", MaxChainRows, remedy)
		}
	}
	return chain, nil
}

// rowsBelow counts the rows from each requirement down, up to one past the limit.
func rowsBelow(m *trace.Model) map[*trace.Requirement]int {
	rows := make(map[*trace.Requirement]int, len(m.Requirements))
	for _, r := range m.BottomUp() {
		if !Counts(r) {
			continue
		}
		count := len(r.Traces)
		for _, child := range r.Children {
			count = min(count+rows[child], MaxChainRows+1)
		}
		rows[r] = max(count, 1)
	}
	return rows
}

// Rows yields the rows in the order of declaration, with a parent's own tests before
// those of its children. The next row overwrites a Path, so clone one to keep it.
func (c *Chain) Rows() iter.Seq[ChainRow] {
	return func(yield func(ChainRow) bool) {
		path := make([]*trace.Requirement, c.Width)
		for _, top := range c.tops {
			if !c.rowsFrom(top, path, yield) {
				return
			}
		}
	}
}

// rowsFrom yields the rows from a requirement down, and reports whether to go on.
// It recurses no deeper than MaxChainLevels.
func (c *Chain) rowsFrom(r *trace.Requirement, path []*trace.Requirement, yield func(ChainRow) bool) bool {
	place := c.Width - 1
	if level := c.Levels.Of(r); level > 0 {
		place = level - 1
	}
	path[place] = r
	defer func() { path[place] = nil }()
	if len(r.Traces) == 0 && !r.IsParent() {
		return yield(ChainRow{Path: path})
	}
	for _, tr := range r.Traces {
		if !yield(ChainRow{Path: path, Trace: tr}) {
			return false
		}
	}
	for _, child := range r.Children {
		if Counts(child) && !c.rowsFrom(child, path, yield) {
			return false
		}
	}
	return true
}
