package watch

import (
	"slices"
	"strings"
)

// Sees reports whether a Watcher tells of a file, given as a slash path from its folder.
func Sees(file string) bool { return !slices.ContainsFunc(strings.Split(file, "/"), isIgnored) }
