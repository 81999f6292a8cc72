package qa

import "slices"

// mapped never returns nil.
func mapped[A, B any](list []A, f func(A) B) []B {
	out := make([]B, len(list))
	for i, a := range list {
		out[i] = f(a)
	}
	return out
}

func itself[T any](v T) T { return v }

func first[T any](list []T, n int) []T { return list[:min(n, len(list))] }

func without[T any](list []T, unwanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), unwanted)
}

// sorted also drops repeats.
func sorted(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }

// highestFirst sorts in linear time by a level from 0 to 4, and is stable.
func highestFirst[T any](list []T, level func(T) int) []T {
	var levels [5][]T
	for _, item := range list {
		at := len(levels) - 1 - level(item)
		levels[at] = append(levels[at], item)
	}
	return slices.Concat(levels[:]...)
}

// except leaves out each item that another list has.
func except[T comparable](list, unwanted []T) []T {
	isUnwanted := map[T]bool{}
	for _, item := range unwanted {
		isUnwanted[item] = true
	}
	return without(list, func(item T) bool { return isUnwanted[item] })
}

// distinct keeps the first of each item.
func distinct[T comparable](list []T) []T {
	seen := map[T]bool{}
	return without(list, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}
