package report

import (
	"cmp"
	"slices"
	"strings"
)

var unittestHooks = []string{"setUpClass", "tearDownClass", "setUpModule", "tearDownModule"}

// standIn records the failed case as a failure outside any test, if it is one
// that the writer made up to hold such a failure.
func (j *junit) standIn(class, file string) bool {
	c, s := &j.c, j.suite()
	if j.mochaStandIn(file, c.name, class, c.failure) {
		return true
	}
	switch {
	case c.message == "collection failure": // pytest
		j.broke(c.file, c.name, c.failure)
	case class == "pytest" && c.name == "internal", s.name == "vitest unhandled errors":
		j.broke("", "", c.failure)
	case class == "Test suite failed to run": // jest-junit
		j.broke(cmp.Or(file, c.name), "", c.failure)
	case strings.Contains(c.name, "Test execution failure: could be caused by test hooks"): // jest-junit
		j.broke(file, "", c.failure)
	case class == "test" && isFile(c.name): // node:test, whose other cases may name no file
		j.broke(c.file, "", paragraphs(c.name, c.failure))
	case file != "" && s.describes[c.name]: // Vitest
		j.broke(file, "", c.failure)
	case isTestNGHook(c.name, "Suite", "Test", "Groups"):
		j.broke("", "", c.failure)
	case isTestNGHook(c.name, "Class", "Method"):
		j.broke(file, class, c.failure)
	case c.name == "", // Surefire and GoogleTest
		c.name == c.class && c.name == s.name,                                                     // Surefire and Vitest
		slices.Contains([]string{"initializationError", "executionError", "classMethod"}, c.name), // Gradle
		c.name == "_unnamed_" || strings.Contains(c.name, "code_run_outside_of"):                  // testthat
		if class == "" {
			j.brokeSuite(c.failure)
		} else {
			j.broke(file, class, c.failure)
		}
	case slices.Contains(unittestHooks, c.name) && class != "":
		j.broke(file, class, c.failure)
	default:
		return false
	}
	return true
}

// isTestNGHook reports whether a name such as "@AfterClass tidy" is that of a hook
// of one of the scopes.
func isTestNGHook(name string, scopes ...string) bool {
	annotation, _, _ := strings.Cut(name, " ")
	return slices.ContainsFunc(scopes, func(scope string) bool {
		return annotation == "@Before"+scope || annotation == "@After"+scope
	})
}

func (j *junit) brokeSuite(message string) {
	switch s := j.suite(); {
	case s.golang:
		j.broke(j.goPackage(s.name), "", message)
	case isFile(s.name) || placeholder(s.name):
		j.broke(s.file, "", message)
	default:
		j.broke(s.file, s.name, message)
	}
}
