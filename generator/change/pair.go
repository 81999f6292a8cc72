package change

import (
	"cmp"
	"slices"
)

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

// matcher pairs the things of two lists. It holds those that have no partner yet, and
// changes the lists as it goes.
type matcher[T any] struct{ before, after []*T }

// take pairs the things that have equal keys, in their order, and removes them from m.
func take[T any, K comparable](m *matcher[T], key func(*T) K) []Pair[T] {
	if len(m.before) == 0 || len(m.after) == 0 {
		return nil
	}
	places := make(map[K][]int, len(m.before))
	for i, old := range m.before {
		k := key(old)
		places[k] = append(places[k], i)
	}
	var pairs []Pair[T]
	var after []*T
	for _, now := range m.after {
		k := key(now)
		free := places[k]
		if len(free) == 0 {
			after = append(after, now)
			continue
		}
		pairs = append(pairs, Pair[T]{m.before[free[0]], now})
		m.before[free[0]] = nil
		places[k] = free[1:]
	}
	m.before = slices.DeleteFunc(m.before, func(old *T) bool { return old == nil })
	m.after = after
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
