// Package change reads a project at a git ref, and says what is different now:
// in requirements, verdicts, tests and screenshots, and in all else that can
// turn a gate green. It never touches the work tree or the index.
package change

import (
	"cmp"
	"context"
	"maps"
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
	// Columns are edits to the Evidence Type, which says what proof is asked for,
	// and to the Status. Each has the key "ID: column".
	Columns     []Edit
	Tests       []Pair[trace.Test]
	Screenshots []Screenshot
	Waivers     []Pair[trace.Waiver]
	// Acceptances and Blocks leave out the entries that `evidence` added.
	Acceptances []Pair[trace.Acceptance]
	Blocks      []Pair[trace.BlockAcceptance]
	Rows        []Pair[trace.CoverageRow]
	Registry    []Edit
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
		Requirements: Requirements(old, head), Columns: columns(old, head), Tests: tests(old.Tests, head.Tests),
		Waivers: waivers(old, head), Rows: rows(old, head),
		Acceptances: entries(old.Accepted.Requirements, head.Accepted.Requirements, func(a trace.Acceptance) string { return a.By }),
		Blocks:      entries(old.Accepted.Blocks, head.Accepted.Blocks, func(b trace.BlockAcceptance) string { return b.By }),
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
	return len(c.Requirements)+len(c.Columns)+len(c.Tests)+len(c.Screenshots)+len(c.Waivers)+
		len(c.Acceptances)+len(c.Blocks)+len(c.Rows)+len(c.Registry) == 0
}

// matcher pairs the things of two lists, by one key after another.
type matcher[T any] struct{ before, after []*T }

// take removes the things that have equal keys, one for one, and returns them.
// Of the earlier things, only those that eligible allows take part.
func take[T any, K comparable](m *matcher[T], key func(*T) K, eligible func(*T) bool) []Pair[T] {
	if len(m.before) == 0 || len(m.after) == 0 {
		return nil
	}
	// first and next chain the places that share a key, counting from 1.
	first, next := make(map[K]int, len(m.before)), make([]int, len(m.before))
	for i, old := range slices.Backward(m.before) {
		if eligible == nil || eligible(old) {
			k := key(old)
			next[i], first[k] = first[k], i+1
		}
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

// tests pairs tests by tier and title. Groups and files tell equal titles apart,
// but a stored record need not have them.
func tests(before, after []*trace.Test) []Pair[trace.Test] {
	type key struct {
		tier, title, file string
		status            trace.Status
	}
	bare := func(t *trace.Test) bool { return len(t.Groups) == 0 && t.File == "" }
	m := &matcher[trace.Test]{before, after}
	take(m, func(t *trace.Test) key { return key{t.Tier, t.FullTitle(), t.File, t.Status} }, nil)
	take(m, func(t *trace.Test) key { return key{t.Tier, t.Title, "", t.Status} }, bare)
	changed := take(m, func(t *trace.Test) key { return key{t.Tier, t.FullTitle(), t.File, ""} }, nil)
	take(m, func(t *trace.Test) key { return key{t.Tier, t.FullTitle(), "", t.Status} }, nil)
	changed = append(changed, take(m, func(t *trace.Test) key { return key{t.Tier, t.FullTitle(), "", ""} }, nil)...)
	changed = append(changed, take(m, func(t *trace.Test) key { return key{t.Tier, t.Title, "", ""} }, bare)...)
	slices.SortStableFunc(changed, func(a, b Pair[trace.Test]) int {
		return cmp.Compare(slices.Index(trace.Statuses, a.After.Status), slices.Index(trace.Statuses, b.After.Status))
	})
	return append(changed, m.rest()...)
}

func waivers(before, after *project.Project) []Pair[trace.Waiver] {
	m := &matcher[trace.Waiver]{pointers(before.Waivers), pointers(after.Waivers)}
	take(m, func(w *trace.Waiver) trace.Waiver {
		return trace.Waiver{ID: w.ID, Reason: w.Reason, Owner: w.Owner, Expires: w.Expires}
	}, nil)
	changed := take(m, func(w *trace.Waiver) string { return w.ID }, nil)
	return append(changed, m.rest()...)
}

func rows(before, after *project.Project) []Pair[trace.CoverageRow] {
	of := func(p *project.Project) (rows []*trace.CoverageRow) {
		for _, m := range p.Modules {
			if m.Coverage != nil {
				rows = append(rows, pointers(m.Coverage.Rows)...)
			}
		}
		return rows
	}
	m := &matcher[trace.CoverageRow]{of(before), of(after)}
	take(m, func(r *trace.CoverageRow) [5]string { return [...]string{r.Module, r.Tier, r.IDs, r.Sources, r.Test} }, nil)
	changed := take(m, func(r *trace.CoverageRow) [3]string { return [...]string{r.Module, r.Tier, r.IDs} }, nil)
	return append(changed, m.rest()...)
}

// entries compares what accepted.json holds. A new entry that nobody signed
// says only that evidence was taken, and is left out.
func entries[T comparable](before, after map[string]T, by func(T) string) []Pair[T] {
	differing := map[string]Pair[T]{}
	for key, old := range before {
		if now, kept := after[key]; !kept {
			differing[key] = Pair[T]{Before: new(old)}
		} else if now != old {
			differing[key] = Pair[T]{new(old), new(now)}
		}
	}
	for key, now := range after {
		if _, had := before[key]; !had && by(now) != "" {
			differing[key] = Pair[T]{After: new(now)}
		}
	}
	var pairs []Pair[T]
	for _, key := range slices.Sorted(maps.Keys(differing)) {
		pairs = append(pairs, differing[key])
	}
	return pairs
}
