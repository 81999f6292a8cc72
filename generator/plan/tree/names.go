package tree

import (
	"iter"
	"path"
	"slices"
	"strings"
)

// Language is a programming language whose imports can be read, or Other.
type Language int

// The languages. JavaScript includes TypeScript and components.
const (
	Other Language = iota
	Go
	JavaScript
	Python
)

// ScriptExtensions are the extensions of JavaScript.
var ScriptExtensions = strings.Fields(".ts .tsx .mts .cts .js .jsx .mjs .cjs .vue .svelte .astro")

// PytestConfigs are the files in which pytest looks for its configuration.
var PytestConfigs = strings.Fields("pyproject.toml pytest.toml pytest.ini .pytest.ini setup.cfg tox.ini")

// LanguageOf goes by a file's extension.
func LanguageOf(name string) Language {
	switch ext := path.Ext(name); {
	case ext == ".go":
		return Go
	case ext == ".py":
		return Python
	case slices.Contains(ScriptExtensions, ext):
		return JavaScript
	default:
		return Other
	}
}

// IsScript reports whether a file is JavaScript.
func IsScript(name string) bool { return LanguageOf(name) == JavaScript }

// IsStyle reports whether a file is CSS, which scripts can import.
func IsStyle(name string) bool { return path.Ext(name) == ".css" }

// IsFixture reports whether a file is data for tests.
func IsFixture(name string) bool {
	return Under(name, "testdata", "fixtures", "__fixtures__", "_snaps", "__snapshots__")
}

// IsTest goes by the names that the runners look for by default.
func IsTest(name string) bool {
	stem := Stem(path.Base(name))
	switch ext := path.Ext(name); {
	case ext == ".go":
		return strings.HasSuffix(stem, "_test") && !Under(name, "testdata") && !strings.Contains("/"+name, "/_")
	case IsScript(name):
		return (path.Ext(stem) == ".test" || path.Ext(stem) == ".spec") && !IsFixture(name) && !Under(name, "dist")
	case ext == ".py":
		return (strings.HasPrefix(stem, "test_") || strings.HasSuffix(stem, "_test")) && !IsFixture(name)
	default:
		return ext == ".R" && strings.HasPrefix(stem, "test") && path.Base(path.Dir(name)) == "testthat"
	}
}

// ConfiguresImports reports whether a file, such as tsconfig.json, has a say in where an import leads.
func ConfiguresImports(name string) bool {
	base := path.Base(name)
	return base == "package.json" || base == "go.mod" || base == "go.work" || slices.Contains(PytestConfigs, base) ||
		path.Ext(base) == ".json" && strings.Contains(base, "sconfig")
}

// Stem returns a name without its extension.
func Stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// Under reports whether one of the folders above a file has one of these names.
func Under(name string, folders ...string) bool {
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		if slices.Contains(folders, folder) {
			return true
		}
	}
	return false
}

// Inside reports whether a file is somewhere below dir.
func Inside(name, dir string) bool { return dir == "." || strings.HasPrefix(name, dir+"/") }

// Upwards yields dir and then each folder above it, up to "." or "/".
func Upwards(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && dir != "." && dir != "/" {
			dir = path.Dir(dir)
		}
	}
}
