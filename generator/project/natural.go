package project

import (
	"slices"
	"strings"
)

// sortNaturally puts paths in the order that people expect: 2 before 10, whatever the letter case.
func sortNaturally(paths []string) {
	keys := make(map[string]string, len(paths))
	for _, name := range paths {
		keys[name] = naturalKey(name)
	}
	slices.SortFunc(paths, func(a, b string) int { return strings.Compare(keys[a], keys[b]) })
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
