package project

import (
	"slices"
	"strings"
)

// sortNaturally puts items in the order that people expect of their paths: 2 before 10, whatever the letter case.
func sortNaturally[T any](items []T, pathOf func(T) string) {
	type keyed struct {
		key  string
		item T
	}
	all := make([]keyed, len(items))
	for i, item := range items {
		all[i] = keyed{naturalKey(pathOf(item)), item}
	}
	slices.SortFunc(all, func(a, b keyed) int { return strings.Compare(a.key, b.key) })
	for i := range all {
		items[i] = all[i].item
	}
}

// naturalKey pads each number with zeros, and puts a folder before its name's longer namesakes.
func naturalKey(name string) string {
	const width = 20
	var key strings.Builder
	for rest := strings.ToLower(name); rest != ""; {
		digits := len(rest) - len(strings.TrimLeft(rest, "0123456789"))
		if digits > 0 {
			key.WriteString(strings.Repeat("0", max(0, width-digits)))
		}
		end := max(digits, 1)
		key.WriteString(rest[:end])
		rest = rest[end:]
	}
	return strings.ReplaceAll(key.String(), "/", "\x01") + "\x00" + name
}
