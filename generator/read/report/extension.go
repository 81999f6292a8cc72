package report

import (
	"path/filepath"
	"slices"
	"strings"
)

var extensions = []string{".xml", ".trx", ".json", ".jsonl", ".ndjson", ".tap"}

// HasExtension reports whether a file's name ends as that of a report may.
func HasExtension(name string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

// GlobIn returns the pattern for the files below a folder that may be reports.
func GlobIn(folder string) string {
	return filepath.ToSlash(folder) + "/**/*{" + strings.Join(extensions, ",") + "}"
}
