package plan

import (
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/plan/tree"
	"github.com/provedby/provedby/generator/read/registry"
)

// Patterns for the names of files.
var (
	lockFiles = strings.Fields(`*.lock *.lockb *-lock.json *-lock.yaml *.lock.json *.lockfile npm-shrinkwrap.json
		go.sum go.work.sum`)
	buildFiles = strings.Fields(`package.json pnpm-workspace.yaml [tj]sconfig*.json .babelrc* .swcrc .mocharc*
		.npmrc .nvmrc .node-version .env .env.* vite*.config.* vitest.workspace.* jest*.config.* playwright*.config.*
		go.mod go.work .tool-versions
		Makefile *.mk CMakeLists.txt Dockerfile* *compose.y*ml .gitlab-ci.yml .gitattributes *.bazel
		pyproject.toml setup.py setup.cfg tox.ini pytest.ini pytest.toml requirements*.txt
		Cargo.toml pom.xml *.gradle *.gradle.kts *.csproj Gemfile composer.json DESCRIPTION NAMESPACE`)
	notices = strings.Fields(`README* CHANGELOG* CONTRIBUTING* LICEN[CS]E* COPYING* NOTICE* AUTHORS* CODEOWNERS
		.gitignore .editorconfig`)
)

// The extensions of documentation: prose anywhere, and attachments only in docs/ or doc/.
var (
	prose       = strings.Fields(".md .markdown .rst .adoc")
	attachments = strings.Fields(".txt .pdf .png .jpg .jpeg .gif .svg .webp")
)

func isNamed(name string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, path.Base(name)) // the patterns are well formed
		return matched
	})
}

// globalKind says what a file is if it bears on every test, and is "" otherwise.
func globalKind(r *registry.Registry, t *tree.Tree, name string) string {
	dir := path.Dir(name)
	switch {
	case tree.IsFixture(name):
		return ""
	case name == r.File:
		return "the registry"
	case isNamed(name, lockFiles):
		return "a lock file"
	case tree.Under(name, "vendor", "node_modules") || path.Ext(name) == ".patch":
		return "part of a dependency"
	case isNamed(name, buildFiles), tree.Inside(name, ".circleci"), tree.Inside(name, ".github/workflows"),
		path.Ext(tree.Stem(name)) == ".config" && (dir == "." || t.Has(dir+"/package.json")):
		return "build configuration"
	default:
		return ""
	}
}

// isNotice reports whether a file is for people wherever it lies, even among a module's sources.
func isNotice(name string) bool {
	return isNamed(name, notices) && tree.LanguageOf(name) == tree.Other && !tree.IsFixture(name)
}

func isDocumentation(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	isAttachment := slices.Contains(attachments, ext) && (tree.Inside(name, "docs") || tree.Inside(name, "doc"))
	return isNotice(name) || (slices.Contains(prose, ext) || isAttachment) && !tree.IsFixture(name)
}

// isStored reports whether a file is one that provedby writes, or reads only to give verdicts.
func isStored(r *registry.Registry, name string) bool {
	if name == r.Paths.Accepted || name == r.Paths.Waivers || name == r.Paths.Reviews {
		return true
	}
	return path.Ext(name) == ".json" &&
		(name == r.EvidenceFile(path.Base(path.Dir(name))) || name == r.ExtractFile(path.Base(tree.Stem(name))))
}

// mayBeImported reports whether a script's import that cannot be followed might lead to a file.
func mayBeImported(r *registry.Registry, name string) bool {
	return tree.LanguageOf(name) != tree.Go && !isDocumentation(name) && !isStored(r, name) && !tree.IsTest(name)
}

// snapshotOwner returns the test file whose snapshot a file is, or "".
func snapshotOwner(name string) string {
	if dir := path.Dir(name); path.Base(dir) == "__snapshots__" {
		return path.Join(path.Dir(dir), tree.Stem(path.Base(name)))
	}
	if owner, _, found := strings.Cut(name, "-snapshots/"); found {
		return owner
	}
	return ""
}
