package plan

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/provedby/provedby/generator/read/registry"
)

// language says which import graph can know a file.
type language int

const (
	other language = iota
	golang
	script
)

var scriptExtensions = []string{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".vue", ".svelte", ".astro"}

func languageOf(name string) language {
	switch ext := path.Ext(name); {
	case ext == ".go":
		return golang
	case slices.Contains(scriptExtensions, ext):
		return script
	default:
		return other
	}
}

func stemOf(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// under reports whether one of the folders above a file has one of these names.
func under(name string, folders ...string) bool {
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		if slices.Contains(folders, folder) {
			return true
		}
	}
	return false
}

// ancestors yields the folders above a file, nearest first, and "." last.
func ancestors(name string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for name != "." && name != "/" {
			if name = path.Dir(name); !yield(name) {
				return
			}
		}
	}
}

func isFixture(name string) bool {
	return under(name, "testdata", "fixtures", "__fixtures__", "_snaps", "__snapshots__")
}

func isBuilt(name string) bool { return under(name, "dist", "build", "out") }

// isTestFile goes by the names that the runners look for by default.
func isTestFile(name string) bool {
	base := path.Base(name)
	stem := stemOf(base)
	switch ext := path.Ext(base); {
	case ext == ".go":
		return strings.HasSuffix(stem, "_test") && !under(name, "testdata") && !strings.Contains("/"+name, "/_")
	case languageOf(name) == script:
		return (strings.HasSuffix(stem, ".test") || strings.HasSuffix(stem, ".spec")) && !isFixture(name) && !under(name, "dist")
	case ext == ".py":
		return (strings.HasPrefix(stem, "test_") || strings.HasSuffix(stem, "_test")) && !isFixture(name)
	default:
		return ext == ".R" && strings.HasPrefix(stem, "test") && path.Base(path.Dir(name)) == "testthat"
	}
}

var (
	lockFiles  = []string{"*.lock", "*.lockb", "*-lock.json", "*-lock.yaml", "*.lock.json", "*.lockfile", "npm-shrinkwrap.json", "go.sum", "go.work.sum"}
	buildFiles = []string{
		"package.json", "pnpm-workspace.yaml", "[tj]sconfig*.json", ".babelrc*", ".swcrc", ".mocharc*", ".npmrc", ".nvmrc", ".node-version", ".env", ".env.*",
		"vite*.config.*", "vitest.workspace.*", "jest*.config.*", "playwright*.config.*", "go.mod", "go.work", ".tool-versions",
		"Makefile", "*.mk", "CMakeLists.txt", "Dockerfile*", "*compose.y*ml", ".gitlab-ci.yml", ".gitattributes", "*.bazel",
		"pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "conftest.py", "requirements*.txt",
		"Cargo.toml", "pom.xml", "*.gradle", "*.gradle.kts", "*.csproj", "Gemfile", "composer.json", "DESCRIPTION", "NAMESPACE",
	}
	notices = []string{"README*", "CHANGELOG*", "CONTRIBUTING*", "LICEN[CS]E*", "COPYING*", "NOTICE*", "AUTHORS*", "CODEOWNERS", ".gitignore", ".editorconfig"}
)

func named(name string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, path.Base(name)) // the patterns are well formed
		return matched
	})
}

// globalKind says what a file is, if it bears on every test.
func globalKind(r *registry.Registry, t *tree, name string) string {
	dir := path.Dir(name)
	switch {
	case isFixture(name):
		return ""
	case name == r.File:
		return "the registry"
	case named(name, lockFiles):
		return "a lock file"
	case under(name, "vendor", "node_modules") || path.Ext(name) == ".patch":
		return "part of a dependency"
	case named(name, buildFiles), strings.HasPrefix(name, ".circleci/"), strings.HasPrefix(name, ".github/workflows/"),
		strings.HasSuffix(stemOf(name), ".config") && (dir == "." || t.has(path.Join(dir, "package.json"))):
		return "build configuration"
	default:
		return ""
	}
}

// isNotice reports whether a file is for people wherever it lies, even among a
// module's sources.
func isNotice(name string) bool {
	return named(name, notices) && languageOf(name) == other && !isFixture(name)
}

func isDocumentation(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return isNotice(name) || !isFixture(name) && (slices.Contains([]string{".md", ".markdown", ".rst", ".adoc"}, ext) ||
		(strings.HasPrefix(name, "docs/") || strings.HasPrefix(name, "doc/")) && slices.Contains([]string{".txt", ".pdf", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp"}, ext))
}

func isOutput(name string) bool { return under(name, ".provedby", "_site", "provedby-reports") }

// isRecord reports whether provedby keeps the file, or reads it only to judge.
func isRecord(r *registry.Registry, name string) bool {
	return name == r.Paths.Accepted || name == r.Paths.Waivers || name == r.Paths.Reviews ||
		path.Ext(name) == ".json" && (name == r.EvidenceFile(path.Base(path.Dir(name))) || name == r.ExtractFile(path.Base(stemOf(name))))
}

// snapshotOwner returns the test file whose snapshot a file is, or "".
func snapshotOwner(name string) string {
	if dir := path.Dir(name); path.Base(dir) == "__snapshots__" {
		return path.Join(path.Dir(dir), stemOf(path.Base(name)))
	}
	if owner, _, found := strings.Cut(name, "-snapshots/"); found {
		return owner
	}
	return ""
}

// commonWords say where a file is kept, and nothing of what it is about.
var commonWords = strings.Fields(`src source lib app pkg internal cmd main index test spec e2e unit integration browser testthat
	util helper common shared core package module component data fixture script asset public static java com org`)

// pathTokens lists the telling words of a path, in the singular and in lower case.
func pathTokens(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range stemOf(name) {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
		previous = r
	}
	var tokens []string
	for _, word := range words(spaced.String()) {
		if len(word) > 3 && !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us") && !strings.HasSuffix(word, "is") {
			word = strings.TrimSuffix(word, "s")
		}
		if len(word) > 1 && !slices.Contains(commonWords, word) && !slices.Contains(tokens, word) {
			tokens = append(tokens, word)
		}
	}
	return tokens
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
