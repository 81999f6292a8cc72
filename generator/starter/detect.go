package starter

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/internal/textfile"
)

// stack is what a repository tests with, and so what a workflow must install. The
// templates ask its folder about lock files and the like.
type stack struct {
	folder
	Suites []registry.Suite

	Go, Playwright, R bool
	// Node is the package manager: npm, pnpm, yarn or bun. NodeExec runs a package's program.
	Node, NodeExec string
	// Python is the package manager: pip, uv or poetry.
	Python string
}

// folder answers questions about a project's files. One that cannot be read counts as absent.
type folder struct{ fs.FS }

func (f folder) glob(patterns ...string) (names []string) {
	for _, pattern := range patterns {
		found, _ := fs.Glob(f.FS, pattern) // the patterns are ours
		names = append(names, found...)
	}
	return names
}

func (f folder) Has(patterns ...string) bool { return len(f.glob(patterns...)) > 0 }

// First returns the first of the names that exists, or "".
func (f folder) First(names ...string) string { return cmp.Or(f.glob(names...)...) }

func (f folder) text(name string) string {
	data, _ := textfile.Read(f.FS, name)
	return string(data)
}

func (f folder) Mentions(word string, patterns ...string) bool {
	hasWord := func(name string) bool { return strings.Contains(f.text(name), word) }
	return slices.ContainsFunc(f.glob(patterns...), hasWord)
}

// add adds a suite. Its report goes to a place that the workflows know, in
// place of each {report}, so that the commands after `evidence` can read it too.
func (s *stack) add(suite registry.Suite, extension string) {
	suite.Report = reportPrefix(suite.Tier) + suite.ID + extension
	suite.Run = strings.ReplaceAll(suite.Run, "{report}", suite.Report)
	s.Suites = append(s.Suites, suite)
}

func detect(f folder) stack {
	s := stack{folder: f}
	s.Go = s.Has("go.mod")
	if s.Go {
		// Without -count=1, Go replays cached results as if they had just run.
		const run = "go test -json -count=1 ./... > {report}"
		s.add(registry.Suite{ID: "go", Label: "Go tests", Tier: "unit", Run: run}, ".jsonl")
	}
	s.detectNode()
	s.detectPython()
	s.detectR()
	return s
}

func (s *stack) detectNode() {
	var manifest struct{ Dependencies, DevDependencies map[string]any }
	_ = json.Unmarshal([]byte(s.text("package.json")), &manifest) // without it, the config files still show the runners
	uses := func(dependency, config string) bool {
		return manifest.Dependencies[dependency] != nil || manifest.DevDependencies[dependency] != nil || s.Has(config)
	}
	manager := "npm"
	exec := "npx"
	switch {
	case s.Has("pnpm-lock.yaml"):
		manager = "pnpm"
		exec = "pnpm exec"
	case s.Has("yarn.lock"):
		manager = "yarn"
		exec = "yarn"
	case s.Has("bun.lock", "bun.lockb"):
		manager = "bun"
	}
	before := len(s.Suites)
	if uses("vitest", "vitest.config.*") {
		s.add(registry.Suite{
			ID: "vitest", Label: "Vitest", Tier: "unit",
			Run:    exec + " vitest run --reporter=default --reporter=json --outputFile.json={report}",
			Update: exec + " vitest run --update",
		}, ".json")
	}
	if uses("jest", "jest.config.*") {
		s.add(registry.Suite{
			ID: "jest", Label: "Jest", Tier: "unit",
			Run:    exec + " jest --ci --json --outputFile={report}",
			Update: exec + " jest --updateSnapshot",
		}, ".json")
	}
	s.Playwright = uses("@playwright/test", "playwright.config.*")
	if s.Playwright {
		s.add(registry.Suite{
			ID: "playwright", Label: "Playwright", Tier: "browser",
			Run:    exec + " playwright test --reporter=json > {report}",
			Update: exec + " playwright test --update-snapshots",
		}, ".json")
	}
	if len(s.Suites) > before {
		s.Node = manager
		s.NodeExec = exec
	}
}

func (s *stack) detectPython() {
	hasTests := s.Has(
		"pytest.ini", "conftest.py", "test*/conftest.py",
		"test_*.py", "test*/test_*.py", "test*/*/test_*.py", "test*/*_test.py")
	if !hasTests && !s.Mentions("pytest", "pyproject.toml", "setup.cfg", "tox.ini", "requirements*.txt") {
		return
	}
	s.Python = "pip"
	run := "python -m pytest"
	if s.Has("uv.lock") {
		s.Python = "uv"
		run = "uv run pytest"
	} else if s.Has("poetry.lock") {
		s.Python = "poetry"
		run = "poetry run pytest"
	}
	// Only the xunit1 family names each test's file.
	run += " -o junit_family=xunit1 --junitxml={report}"
	s.add(registry.Suite{ID: "pytest", Label: "pytest", Tier: "unit", Run: run}, ".xml")
}

func (s *stack) detectR() {
	s.R = s.Has("tests/testthat") || s.Mentions("testthat", "DESCRIPTION")
	if !s.R {
		return
	}
	test := "test_dir('tests/testthat', "
	if s.Mentions("Package:", "DESCRIPTION") {
		test = "test_local("
	}
	s.add(registry.Suite{
		ID: "testthat", Label: "testthat", Tier: "r-unit",
		Run: `Rscript -e "options(testthat.output_file = file.path(getwd(), '{report}')); ` +
			`testthat::` + test + `reporter = 'junit')"`,
	}, ".xml")
}
