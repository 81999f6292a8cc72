// Package change reads a project at a git ref, and says what is different now:
// in requirements, verdicts, tests and screenshots, and in all else that can
// turn a gate green. It never touches the work tree or the index.
package change

import (
	"cmp"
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
	Requirements []Requirement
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

// Pair is a thing as it was and as it is. Before is nil for a new one, and
// After for one that is gone.
type Pair[T any] struct{ Before, After *T }

// Latest is the thing as it is or, if it is gone, as it was.
func (p Pair[T]) Latest() *T { return cmp.Or(p.After, p.Before) }

// Verb is "added", "removed" or "changed".
func (p Pair[T]) Verb() string { return verb(p.Before != nil, p.After != nil) }

func verb(was, is bool) string {
	switch {
	case !was:
		return "added"
	case !is:
		return "removed"
	default:
		return "changed"
	}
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
		Base: base, Head: head,
		Requirements: Requirements(old, head), Columns: columns(old, head), Moves: moves(old, head),
		Tests: tests(old, head), Waivers: waivers(old, head), Rows: rows(old, head),
		Acceptances: entries(old.Accepted.Logs, head.Accepted.Logs),
		Blocks:      entries(old.Accepted.BlockLogs, head.Accepted.BlockLogs),
	}
	var err error
	if c.Registry, err = registryEdits(base, head); err != nil {
		return nil, err
	}
	if c.Screenshots, err = screenshots(ctx, base, head); err != nil {
		return nil, err
	}
	return c, nil
}

// Empty reports whether nothing differs.
func (c *Change) Empty() bool {
	return len(c.Requirements)+len(c.Columns)+len(c.Moves)+len(c.Tests)+len(c.Screenshots)+len(c.Waivers)+
		len(c.Acceptances)+len(c.Blocks)+len(c.Rows)+len(c.Registry) == 0
}

// matcher pairs the things of two lists, by one key after another.
type matcher[T any] struct{ before, after []*T }

// take removes the things that have equal keys, one for one, and returns them.
func take[T any, K comparable](m *matcher[T], key func(*T) K) []Pair[T] {
	if len(m.before) == 0 || len(m.after) == 0 {
		return nil
	}
	// first and next chain the places that share a key, counting from 1.
	first, next := make(map[K]int, len(m.before)), make([]int, len(m.before))
	for i, old := range slices.Backward(m.before) {
		k := key(old)
		next[i] = first[k]
		first[k] = i + 1
	}
	var pairs []Pair[T]
	var after []*T
	before := slices.Clone(m.before)
	for _, now := range m.after {
		k := key(now)
		if i := first[k] - 1; i >= 0 {
			pairs, first[k], before[i] = append(pairs, Pair[T]{before[i], now}), next[i], nil
		} else {
			after = append(after, now)
		}
	}
	m.before, m.after = slices.DeleteFunc(before, func(t *T) bool { return t == nil }), after
	return pairs
}

// rest returns what found no partner: the removed, then the added.
func (m *matcher[T]) rest() []Pair[T] {
	var pairs []Pair[T]
	for _, old := range m.before {
		pairs = append(pairs, Pair[T]{Before: old})
	}
	for _, now := range m.after {
		pairs = append(pairs, Pair[T]{After: now})
	}
	return pairs
}

func pointers[T any](list []T) []*T {
	all := make([]*T, len(list))
	for i := range list {
		all[i] = &list[i]
	}
	return all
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
		return cmp.Compare(slices.Index(trace.Statuses, a.After.Status), slices.Index(trace.Statuses, b.After.Status))
	})
	unpaired := matcher[trace.Test]{matching.Missing, matching.Added}
	return append(changed, unpaired.rest()...)
}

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

func rows(before, after *project.Project) []Pair[trace.CoverageRow] {
	m := &matcher[trace.CoverageRow]{CoverageRows(before), CoverageRows(after)}
	take(m, RowKey)
	changed := take(m, func(r *trace.CoverageRow) [3]string { return [...]string{r.Module, r.Tier, r.IDs} })
	return append(changed, m.rest()...)
}
