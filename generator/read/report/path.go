package report

import (
	"path"
	"strings"
)

// slashed spells a path or a file URL with forward slashes.
func slashed(file string) string {
	if file == "" {
		return ""
	}
	file = strings.ReplaceAll(plain(file), `\`, "/")
	file = strings.TrimPrefix(strings.TrimPrefix(file, "file:"), "classpath:")
	file = path.Clean(file)
	if len(file) > 2 && file[0] == '/' && file[2] == ':' { // /C:/ of a file URL
		file = file[1:]
	}
	if len(file) > 1 && file[1] == ':' { // a drive letter
		file = strings.ToUpper(file[:1]) + file[1:]
	}
	return file
}

// isScript reports whether a name ends as that of a JavaScript or TypeScript file.
func isScript(name string) bool {
	switch path.Ext(name) {
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte":
		return true
	}
	return false
}

// isFile reports whether a class or suite name is the path of a source file.
func isFile(name string) bool {
	if isScript(name) {
		// A group may well be called "Chart.js" or "works in Node.js".
		return strings.ContainsAny(name, `/\`) && !strings.Contains(name, " ") ||
			strings.Contains(name, ".test.") || strings.Contains(name, ".spec.") || strings.Contains(name, ".cy.")
	}
	switch path.Ext(name) {
	case ".py", ".rb", ".php", ".R", ".feature", ".bats", ".dart", ".exs", ".cc", ".cpp", ".rs", ".lua":
		return strings.ContainsAny(name, `/\`) || !strings.Contains(name, " ")
	}
	return false
}

func isAbsolute(file string) bool {
	return strings.HasPrefix(file, "/") || (len(file) > 2 && file[1:3] == ":/")
}

// under returns the path of a file from dir, and whether it is in there.
func under(file, dir string) (rest string, ok bool) {
	if dir == "" {
		return "", false
	}
	return strings.CutPrefix(file, strings.TrimSuffix(dir, "/")+"/")
}
