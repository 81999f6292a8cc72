// Package change reads a project at a git ref, and says what is different now:
// in requirements, verdicts, tests and screenshots, and in all else that can
// turn a gate green. It never touches the work tree or the index.
package change

import (
	"context"
	"slices"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
)

// Change is all that differs between a base and a project.
type Change struct {
	Base *Base
	Head *project.Project
	// Requirements are those whose verdict or text differs, in the order of Kinds.
	// Within a kind, a child comes before its parents.
	Requirements []Requirement
	// Parents are the requirements that have other parents. Each has the ID as its key.
	Parents []Edit
	// Columns are edits to the columns that are no part of a statement. Each has the
	// key "ID: column".
	Columns []Edit
	// Moves are the requirements that other modules show. Each has the ID as its key.
	Moves       []Edit
	Tests       []Pair[trace.Test]
	Screenshots []Screenshot
	Waivers     []Pair[trace.Waiver]
	// Acceptances and Blocks leave out the entries that `evidence` added.
	Acceptances, Blocks []Entry
	Rows                []Pair[trace.CoverageRow]
	Registry            []Edit
}

// Edit is a value that differs. It is empty on a side that lacks it.
type Edit struct {
	Key    string `json:"key"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Compare compares a base with the project in the same folder's work tree.
func Compare(ctx context.Context, base *Base, head *project.Project) (*Change, error) {
	old := base.Project
	c := &Change{
		Base:         base,
		Head:         head,
		Requirements: requirements(old, head),
		Parents:      parents(old, head),
		Columns:      columns(old, head),
		Moves:        moves(old, head),
		Tests:        tests(old, head),
		Waivers:      waivers(old, head),
		Acceptances:  entries(old.Accepted.Logs, head.Accepted.Logs),
		Blocks:       entries(old.Accepted.BlockLogs, head.Accepted.BlockLogs),
		Rows:         rows(old, head),
	}
	var err error
	c.Registry, err = registryEdits(base, head)
	if err != nil {
		return nil, err
	}
	c.Screenshots, err = screenshots(ctx, base, head)
	return c, err
}

// Empty reports whether nothing differs.
func (c *Change) Empty() bool {
	return len(c.Requirements)+len(c.Parents)+len(c.Columns)+len(c.Moves)+len(c.Tests)+len(c.Screenshots)+
		len(c.Waivers)+len(c.Acceptances)+len(c.Blocks)+len(c.Rows)+len(c.Registry) == 0
}

// tests lists the tests whose outcome differs, worst first, then those that went and came.
func tests(before, after *project.Project) []Pair[trace.Test] {
	matching := after.Declared.Match(before.Tests, after.Tests)
	var changed []Pair[trace.Test]
	for _, pair := range matching.Pairs {
		if pair.Earlier.Outcome() != pair.Later.Outcome() {
			changed = append(changed, Pair[trace.Test]{pair.Earlier, pair.Later})
		}
	}
	slices.SortStableFunc(changed, func(a, b Pair[trace.Test]) int {
		return slices.Index(trace.Statuses, a.After.Status) - slices.Index(trace.Statuses, b.After.Status)
	})
	unpaired := matcher[trace.Test]{matching.Missing, matching.Added}
	return append(changed, unpaired.rest()...)
}

// waivers drops those that are as they were, and pairs the others by their IDs.
func waivers(before, after *project.Project) []Pair[trace.Waiver] {
	m := &matcher[trace.Waiver]{pointers(before.Waivers), pointers(after.Waivers)}
	take(m, func(w *trace.Waiver) trace.Waiver {
		return trace.Waiver{ID: w.ID, Reason: w.Reason, Owner: w.Owner, Expires: w.Expires}
	})
	changed := take(m, func(w *trace.Waiver) string { return w.ID })
	return append(changed, m.rest()...)
}

// CoverageRows returns the hand-written coverage rows of all modules.
func CoverageRows(p *project.Project) []*trace.CoverageRow {
	var rows []*trace.CoverageRow
	for _, m := range p.Modules {
		if m.Coverage != nil {
			rows = append(rows, pointers(m.Coverage.Rows)...)
		}
	}
	return rows
}

// RowKey is a coverage row with only what decides its traces.
func RowKey(r *trace.CoverageRow) trace.CoverageRow {
	return trace.CoverageRow{Module: r.Module, Tier: r.Tier, IDs: r.IDs, Sources: r.Sources, Test: r.Test}
}

// rows drops the coverage rows that are as they were, and pairs the others by their IDs.
func rows(before, after *project.Project) []Pair[trace.CoverageRow] {
	m := &matcher[trace.CoverageRow]{CoverageRows(before), CoverageRows(after)}
	take(m, RowKey)
	changed := take(m, func(r *trace.CoverageRow) [3]string { return [3]string{r.Module, r.Tier, r.IDs} })
	return append(changed, m.rest()...)
}
