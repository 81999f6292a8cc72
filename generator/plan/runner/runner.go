// Package runner knows the test runners, such as Vitest and go test: which one
// a test file belongs to, and the command line that runs just some of its tests.
package runner

import (
	"regexp"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// Runner is a test runner whose command line is known.
type Runner struct {
	// modules are what its tests import, and configs the names of its configuration files, with no extension.
	modules, configs []string
	// program starts it. everything follows that to run all tests, and beforeFiles to run a list of files.
	program, everything, beforeFiles []string
	// Spell writes a path as the runner wants it.
	Spell func(name string) string
	// Filter writes a pattern that matches these titles, for filterFlag. Where it is nil, whole files run.
	Filter     func(titles []string) string
	filterFlag string
	// reportArgs and reportEnv make it write a report to {report}, whose name ends in extension.
	reportArgs, reportEnv []string
	extension             string
	// Env holds the variables that keep a run from leaving files in the project.
	Env []string
	// NoTestsCode is its exit code where it found no test to run, or 0 if it has none for that.
	NoTestsCode int
}

// The runners.
var (
	Go = &Runner{
		program:    []string{"go", "test"},
		everything: []string{"./..."},
		Spell:      func(name string) string { return strings.TrimSuffix("./"+name, "/.") },
		Filter:     goFilter,
		filterFlag: "-run",
		reportArgs: []string{"-json"}, // its output is the report
		extension:  ".json",
	}
	Vitest = &Runner{
		modules:    []string{"vitest"},
		configs:    []string{"vitest.config", "vitest.workspace", "vite.config"},
		program:    []string{"npx", "vitest", "run"},
		Spell:      dotted,
		Filter:     titleEnds,
		filterFlag: jestFilterFlag,
		reportArgs: []string{"--reporter=default", "--reporter=json", "--outputFile.json={report}"},
		extension:  ".json",
	}
	Jest = &Runner{
		modules:     []string{"@jest/globals", "jest"},
		configs:     []string{"jest.config"},
		program:     []string{"npx", "jest"},
		beforeFiles: []string{"--runTestsByPath"},
		Spell:       dotted,
		Filter:      titleEnds,
		filterFlag:  jestFilterFlag,
		reportArgs:  []string{"--json", "--outputFile={report}"},
		extension:   ".json",
	}
	Playwright = &Runner{
		modules:    []string{"@playwright/test"},
		configs:    []string{"playwright.config"},
		program:    []string{"npx", "playwright", "test"},
		Spell:      pathPattern,
		Filter:     titleHolds, // a test's tags follow its title
		filterFlag: "--grep",
		reportArgs: []string{"--reporter=list,json"},
		reportEnv:  []string{"PLAYWRIGHT_JSON_OUTPUT_NAME={report}", "PLAYWRIGHT_JSON_OUTPUT_FILE={report}"},
		extension:  ".json",
	}
	Node = &Runner{
		modules: []string{"node:test"},
		program: []string{"node", "--test"},
		Spell:   dotted,
		reportArgs: []string{
			"--test-reporter=spec", "--test-reporter-destination=stdout",
			"--test-reporter=junit", "--test-reporter-destination={report}",
		},
		extension: ".xml",
	}
	Pytest = &Runner{
		program:     []string{"pytest"},
		Spell:       dotted,
		reportArgs:  []string{"--junitxml={report}"},
		Env:         []string{"PYTHONDONTWRITEBYTECODE=1"},
		NoTestsCode: 5,
		extension:   ".xml",
	}
)

const jestFilterFlag = "-t"

// Args returns the command line that runs some files, as Spell wrote them, or else
// all tests. With titles, it runs only those.
func (r *Runner) Args(files, titles []string) []string {
	switch {
	case files == nil:
		return slices.Concat(r.program, r.everything)
	case titles == nil:
		return slices.Concat(r.program, r.beforeFiles, files)
	default:
		return slices.Concat(r.program, []string{r.filterFlag, r.Filter(titles)}, r.beforeFiles, files)
	}
}

func dotted(name string) string { return "./" + name }

// pathPattern writes a path as a regular expression that does not look like a flag.
// A dot matches itself, and is left as it is for the reader.
func pathPattern(name string) string {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(name), `\.`, ".")
	if rest, dashed := strings.CutPrefix(pattern, "-"); dashed {
		return "[-]" + rest
	}
	return pattern
}

// titleHolds matches a title that holds one of these, whichever way a runner joins its groups.
func titleHolds(titles []string) string {
	var patterns []string
	for _, title := range titles {
		words := strings.Fields(regexp.QuoteMeta(trace.PlainTitle(title)))
		patterns = append(patterns, strings.Join(words, `\W+`))
	}
	return "(" + strings.Join(patterns, "|") + ")"
}

func titleEnds(titles []string) string { return titleHolds(titles) + `\s*$` }

func goFilter(titles []string) string {
	var names []string
	for _, title := range titles {
		top, _, _ := strings.Cut(title, "/") // a subtest needs its parent's setup
		names = append(names, regexp.QuoteMeta(top))
	}
	slices.Sort(names)
	return "^(" + strings.Join(slices.Compact(names), "|") + ")$"
}
