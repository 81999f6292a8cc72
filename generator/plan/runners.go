package plan

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/provedby/provedby/generator/trace"
)

// runner is a test runner whose command line is known.
type runner struct {
	name string
	// modules are what its tests import, and configs its files less their extension.
	modules, configs []string
	// start runs every test, and files goes before a list of files.
	start, files []string
	// file spells a path as the runner wants it.
	file func(name string) string
	// filter returns the arguments that keep to these titles. If it is nil, whole
	// files run.
	filter func(titles []string) []string
	// report returns the arguments and the variables that make it write a report.
	// With toStdout, the report is its output.
	report    func(file string) (args, env []string)
	toStdout  bool
	extension string
}

func dotted(name string) string { return "./" + name }

// titleFilter matches a full title whichever way a runner joins its groups.
func titleFilter(flag, end string) func([]string) []string {
	return func(titles []string) []string {
		patterns := make([]string, len(titles))
		for i, title := range titles {
			patterns[i] = strings.Join(strings.Fields(regexp.QuoteMeta(trace.PlainTitle(title))), `\W+`)
		}
		return []string{flag, "(" + strings.Join(patterns, "|") + ")" + end}
	}
}

var (
	goTest = &runner{
		name: "go", start: []string{"go", "test"}, toStdout: true, extension: ".json",
		file: func(name string) string { return strings.TrimSuffix("./"+name, "/.") },
		filter: func(titles []string) []string {
			var names []string
			for _, title := range titles {
				top, _, _ := strings.Cut(title, "/") // a subtest needs its parent's setup
				names = append(names, regexp.QuoteMeta(top))
			}
			slices.Sort(names)
			return []string{"-run", "^(" + strings.Join(slices.Compact(names), "|") + ")$"}
		},
		report: func(string) (_, _ []string) { return []string{"-json"}, nil },
	}
	vitest = &runner{
		name: "vitest", modules: []string{"vitest"}, configs: []string{"vitest.config", "vitest.workspace", "vite.config"},
		start: []string{"npx", "vitest", "run"}, file: dotted, filter: titleFilter("-t", `\s*$`), extension: ".json",
		report: func(file string) (_, _ []string) {
			return []string{"--reporter=default", "--reporter=json", "--outputFile.json=" + file}, nil
		},
	}
	jest = &runner{
		name: "jest", modules: []string{"@jest/globals", "jest"}, configs: []string{"jest.config"},
		start: []string{"npx", "jest"}, files: []string{"--runTestsByPath"}, file: dotted, filter: titleFilter("-t", `\s*$`), extension: ".json",
		report: func(file string) (_, _ []string) { return []string{"--json", "--outputFile=" + file}, nil },
	}
	// Playwright reads a file as a pattern, and has a test's tags after its title.
	playwright = &runner{
		name: "playwright", modules: []string{"@playwright/test"}, configs: []string{"playwright.config"},
		start: []string{"npx", "playwright", "test"}, filter: titleFilter("--grep", ""), extension: ".json",
		file: func(name string) string {
			return strings.Replace(" "+strings.ReplaceAll(regexp.QuoteMeta(name), `\.`, "."), " -", " [-]", 1)[1:]
		},
		report: func(file string) (_, _ []string) {
			return []string{"--reporter=list,json"}, []string{"PLAYWRIGHT_JSON_OUTPUT_NAME=" + file, "PLAYWRIGHT_JSON_OUTPUT_FILE=" + file}
		},
	}
	nodeTest = &runner{
		name: "node", modules: []string{"node:test"}, start: []string{"node", "--test"}, file: dotted, extension: ".xml",
		report: func(file string) (_, _ []string) {
			return []string{"--test-reporter=spec", "--test-reporter-destination=stdout", "--test-reporter=junit", "--test-reporter-destination=" + file}, nil
		},
	}
	pytest = &runner{
		name: "pytest", start: []string{"pytest"}, file: dotted, extension: ".xml",
		report: func(file string) (_, _ []string) { return []string{"--junitxml=" + file}, nil },
	}

	scriptRunners = []*runner{playwright, vitest, jest, nodeTest}
)

func (r *runner) configures(name string) bool {
	return languageOf(name) == script && slices.Contains(r.configs, stemOf(path.Base(name)))
}

// runnerImported returns the runner that has one of these modules, or nil.
func runnerImported(modules []string) *runner {
	return findRunner(func(r *runner) bool {
		return slices.ContainsFunc(r.modules, func(module string) bool { return slices.Contains(modules, module) })
	})
}

func findRunner(fits func(*runner) bool) *runner {
	if i := slices.IndexFunc(scriptRunners, fits); i >= 0 {
		return scriptRunners[i]
	}
	return nil
}

// runnerCache remembers which runner each test file imports.
type runnerCache struct{ files sync.Map }

type importedRunner struct {
	stamp
	runner *runner
}

// in returns a function that tells the runner of a test file of the tree, or nil.
// The function is not safe for concurrent use.
func (c *runnerCache) in(t *tree) func(file, tier string) *runner {
	manifests := map[string]manifest{}
	return func(file, tier string) *runner {
		switch _, lang := t.nodeOf(file); {
		case lang == golang:
			return goTest
		case path.Ext(file) == ".py" && t.has(file) && isTestFile(file):
			return pytest
		case lang != script:
			return nil
		}
		if r := c.imported(t, file); r != nil {
			return r
		}
		// The file has its runner from globals, or through a fixture.
		for dir := range ancestors(file) {
			if _, ok := manifests[dir]; !ok {
				manifests[dir] = t.readManifest(dir)
			}
			m := manifests[dir]
			if r := findRunner(func(r *runner) bool {
				declared := slices.ContainsFunc(r.modules, func(module string) bool { return m.Dev[module]+m.Needs[module] != "" })
				return declared && (r == playwright) == (tier == trace.TierBrowser || tier == "e2e" || under(file, "e2e"))
			}); r != nil {
				return r
			}
		}
		return nil
	}
}

func (c *runnerCache) imported(t *tree, file string) *runner {
	cached, _ := c.files.Load(file)
	if known, ok := cached.(importedRunner); ok && known.stamp == t.entries[file] {
		return known.runner
	}
	source, _ := t.read(file) // then it imports nothing
	text := strings.ReplaceAll(string(source), `"`, "'")
	r := findRunner(func(r *runner) bool {
		return slices.ContainsFunc(r.modules, func(module string) bool {
			return strings.Contains(text, "from '"+module+"'") || strings.Contains(text, "require('"+module+"')")
		})
	})
	c.files.Store(file, importedRunner{t.entries[file], r})
	return r
}
