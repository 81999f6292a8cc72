// Package lists has the operations on slices that package slices lacks. None changes its input.
package lists

import "slices"

// First returns up to n items.
func First[T any](list []T, n int) []T { return list[:min(n, len(list))] }

// Without leaves out the unwanted items.
func Without[T any](list []T, unwanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), unwanted)
}

// Except leaves out each of some items.
func Except[T comparable](list []T, unwanted ...T) []T {
	isUnwanted := map[T]bool{}
	for _, item := range unwanted {
		isUnwanted[item] = true
	}
	return Without(list, func(item T) bool { return isUnwanted[item] })
}

// Distinct keeps the first of each item.
func Distinct[T comparable](list []T) []T {
	seen := map[T]bool{}
	return Without(list, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}

// Sorted sorts, and drops repeats.
func Sorted(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }

// HighestFirst sorts in linear time by a level from 0 to 4, and is stable.
func HighestFirst[T any](list []T, level func(T) int) []T {
	var levels [5][]T
	for _, item := range list {
		at := len(levels) - 1 - level(item)
		levels[at] = append(levels[at], item)
	}
	return slices.Concat(levels[:]...)
}
