package report

import (
	"path"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// isEmptyFile reports whether a passing test is really a file with no tests, which
// node:test and Vitest report as one test of the file's name.
func isEmptyFile(t *trace.Test) bool {
	if t.Status != trace.Pass || len(t.Groups) > 0 || len(t.Parts()) > 0 || !isScript(t.Title) {
		return false
	}
	if t.File != "" {
		return path.Base(slashed(t.Title)) == path.Base(t.File)
	}
	// A path may hold a space, and a title may end in a file's name. In doubt, a pass is dropped.
	return isScriptPath(t.Title) || isFile(t.Title)
}

// isScriptPath reports whether a title can only be the path of a JavaScript or
// TypeScript file.
func isScriptPath(title string) bool {
	return isScript(title) && (!strings.Contains(title, " ") || isAbsolute(slashed(title)))
}
