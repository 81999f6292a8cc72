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
	c := &j.c
	s := j.suite()
	if j.mochaStandIn(file, c.name, class, c.failure) {
		return true
	}
	switch {
	case c.message == "collection failure": // pytest
		j.failOutside(c.file, c.name, c.failure)
	case class == "pytest" && c.name == "internal", s.name == "vitest unhandled errors":
		j.failOutside("", "", c.failure)
	case class == "Test suite failed to run": // jest-junit
		j.failOutside(cmp.Or(file, c.name), "", c.failure)
	case strings.Contains(c.name, "Test execution failure: could be caused by test hooks"): // jest-junit
		j.failOutside(file, "", c.failure)
	case class == "test" && isFile(c.name): // node:test, whose other cases may name no file
		j.failOutside(c.file, "", paragraphs(c.name, c.failure))
	case file != "" && s.describes[c.name]: // Vitest
		j.failOutside(file, "", c.failure)
	case isTestNGHook(c.name, "Suite", "Test", "Groups"):
		j.failOutside("", "", c.failure)
	case isTestNGHook(c.name, "Class", "Method"):
		j.failOutside(file, class, c.failure)
	case c.standsForItsSuite(s.name):
		if class == "" {
			j.failSuite(c.failure)
		} else {
			j.failOutside(file, class, c.failure)
		}
	case slices.Contains(unittestHooks, c.name) && class != "":
		j.failOutside(file, class, c.failure)
	default:
		return false
	}
	return true
}

// standsForItsSuite reports whether the case is made up for a failure of its class or suite.
func (c *junitCase) standsForItsSuite(suite string) bool {
	switch c.name {
	case "", // Surefire and GoogleTest
		"initializationError", "executionError", "classMethod", // Gradle
		"_unnamed_": // testthat
		return true
	}
	repeatsSuite := c.name == c.class && c.name == suite                   // Surefire and Vitest
	return repeatsSuite || strings.Contains(c.name, "code_run_outside_of") // testthat
}

// isTestNGHook reports whether a name such as "@AfterClass tidy" is that of a hook
// of one of the scopes.
func isTestNGHook(name string, scopes ...string) bool {
	annotation, _, _ := strings.Cut(name, " ")
	return slices.ContainsFunc(scopes, func(scope string) bool {
		return annotation == "@Before"+scope || annotation == "@After"+scope
	})
}

func (j *junit) failSuite(message string) {
	s := j.suite()
	switch {
	case s.golang:
		j.failOutside(j.goPackage(s.name), "", message)
	case isFile(s.name) || isPlaceholder(s.name):
		j.failOutside(s.file, "", message)
	default:
		j.failOutside(s.file, s.name, message)
	}
}
