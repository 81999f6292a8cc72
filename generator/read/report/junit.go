package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/xmlscan"
)

// junit reads JUnit XML, in the dialects of its many writers.
type junit struct {
	*reader
	suites []junitSuite
	inCase bool
	// c is the case that is open, or the last one.
	c junitCase
	// golang and pytest hold the cases that a later one of their suite may change.
	golang *goPackage
	pytest pytestCases
	// message and property hold attributes until their element's text is known.
	message  string
	property trace.Annotation
}

type junitSuite struct {
	name, file string
	// groups are the names of this suite and those around it that say something.
	groups []string
	// requirements are the suite's properties that its tests inherit.
	requirements   []trace.Annotation
	golang, pytest bool
	// numbered says that the suite has an id.
	numbered bool
	// playwright marks that runner's root, and project is what it writes as a suite's hostname.
	playwright bool
	project    string
	// describes are the groups that Vitest has joined into the names so far.
	describes map[string]bool
	// class is that of the last case, and classGroups are its groups.
	class       string
	classGroups []string
}

type junitCase struct {
	name, class, file string
	named             bool
	// statusWord and resultWord are the attributes status and result.
	statusWord, resultWord string
	status                 trace.Status
	retried                bool
	message, failure       string
	duration               time.Duration
	annotations            []trace.Annotation
}

// fail adds a failure. The first one replaces the texts of the tries before it.
func (c *junitCase) fail(message, text string) {
	if c.status != trace.Fail {
		c.status = trace.Fail
		c.message = message
		c.failure = ""
	}
	c.failure = paragraphs(c.failure, message, text)
}

func (j *junit) suite() *junitSuite { return &j.suites[len(j.suites)-1] }

func (j *junit) open(name, parent string, attrs xmlscan.Attributes) bool {
	switch name {
	case "testsuites", "testsuite":
		j.verdicts = j.verdicts || (name == "testsuites" && attrs.Get("name") == VerdictsName)
		j.openSuite(name == "testsuite", attrs)
	case "testcase":
		j.closeCase()
		j.openCase(attrs)
	case "property", "trait":
		j.property = trace.Annotation{Type: attrs.Get("name"), Value: attrs.Get("value")}
		return j.property.Value == ""
	case "failure", "error", "flakyFailure", "flakyError", "rerunFailure", "rerunError":
		j.message = attrs.Get("message")
		return true
	default:
		if parent == "testcase" {
			j.c.status = worst(j.c.status, markedStatus(name))
		}
	}
	return false
}

// markedStatus is the status that an element inside a case gives it, such as
// <skipped/> or TestNG's <ignored/>. It is empty for one that says nothing of that.
func markedStatus(element string) trace.Status {
	if element == "warning" { // PHPUnit's, as for a class with no tests
		return trace.Skip
	}
	return statusOf(element)
}

func (j *junit) close(name, parent, text string) {
	switch name {
	case "testsuites", "testsuite":
		j.end()
		j.suites = j.suites[:len(j.suites)-1]
	case "testcase":
		j.closeCase()
	case "property", "trait":
		j.property.Value = cmp.Or(j.property.Value, strings.TrimSpace(text))
		j.addProperty(j.property)
	case "failure", "error", "rerunFailure", "rerunError":
		if j.inCase {
			j.c.fail(j.message, text)
		} else if strings.HasPrefix(parent, "test") { // a suite, or a case that holds cases
			j.failSuite(paragraphs(j.message, text))
		}
	case "flakyFailure", "flakyError":
		j.c.retried = true
		if j.c.failure == "" {
			j.c.failure = paragraphs(j.message, text)
		}
	}
}

// end adds the cases that are held. The end of each suite calls it.
func (j *junit) end() {
	j.endGoPackage()
	j.endPytestCases()
}

// openSuite opens a <testsuite>, or the <testsuites> around some, whose name is no group.
func (j *junit) openSuite(isSuite bool, attrs xmlscan.Attributes) {
	var s junitSuite
	if len(j.suites) > 0 {
		outer := j.suite()
		s = junitSuite{file: outer.file, groups: outer.groups, requirements: slices.Clip(outer.requirements)}
		s.pytest = outer.pytest
		if outer.playwright && isFile(plain(attrs.Get("name"))) {
			s.project = attrs.Get("hostname")
		}
	}
	s.playwright = !isSuite && isPlaywrightRoot(attrs)
	s.pytest = s.pytest || isPytestSuite(attrs)
	s.numbered = attrs.Get("id") != ""
	j.ranAt(parseTime(attrs.Get("timestamp")))
	if isSuite {
		s.name = plain(attrs.Get("name"))
		s.file = cmp.Or(attrs.Get("file"), attrs.Get("filepath"), s.file)
		if isFile(s.name) {
			s.file = cmp.Or(attrs.Get("file"), s.name)
		} else if !isPlaceholder(s.name) {
			s.groups = append(slices.Clip(s.groups), s.name)
		}
	}
	s.classGroups = s.groups
	j.suites = append(j.suites, s)
}

// isPlaywrightRoot knows Playwright by the first attributes of its <testsuites>.
func isPlaywrightRoot(attrs xmlscan.Attributes) bool {
	var names []string
	for _, a := range attrs {
		names = append(names, string(a.Name))
	}
	return strings.HasPrefix(strings.Join(names, " "), "id name tests failures skipped errors")
}

// isPlaceholder reports whether a runner gives that name for want of a real one.
func isPlaceholder(name string) bool {
	switch name {
	case "", "pytest", "test", "undefined", "Root Suite", "Mocha Tests", "rspec", "nosetests", "default", "(empty)":
		return true
	}
	return false
}

func (j *junit) addProperty(p trace.Annotation) {
	if j.inCase {
		j.c.annotations = append(j.c.annotations, asCategory(p))
		return
	}
	// A suite's other properties are its environment, where a branch name or a
	// version could pass for an ID.
	switch trace.Fold(p.Type) {
	case "requirement", "requirements", "requirementid", "requirementids", "req", "reqid", "storyid":
		j.suite().requirements = append(j.suite().requirements, p)
	case "goversion":
		j.suite().golang = true
		j.noteVersion("go", p.Value)
	case "javaversion":
		j.noteVersion("java", p.Value)
	}
}

func (j *junit) openCase(attrs xmlscan.Attributes) {
	c := junitCase{annotations: slices.Clip(j.suite().requirements)}
	for _, a := range attrs {
		switch string(a.Name) {
		case "name":
			c.name = plain(a.Text())
			c.named = true
		case "classname":
			c.class = a.TextLike(j.c.class)
		case "file":
			c.file = a.TextLike(j.c.file)
		case "status":
			c.statusWord = a.TextLike(j.c.statusWord)
		case "result":
			c.resultWord = a.TextLike(j.c.resultWord)
		case "time":
			c.duration = parseSeconds(strings.ReplaceAll(string(a.Value), ",", ""))
		case "timestamp":
			if j.Time.IsZero() {
				j.ranAt(parseTime(a.Text()))
			}
		case "class", "line", "lineno", "assertions", "duration", "failure",
			"hostname", "id", "value_param", "type_param":
		default: // older GoogleTest writes RecordProperty as an attribute
			c.annotations = append(c.annotations, trace.Annotation{Type: string(a.Name), Value: a.Text()})
			if string(a.Value) == "true" { // as in skipped="true"
				c.status = worst(c.status, statusOf(string(a.Name)))
			}
		}
	}
	j.c = c
	j.inCase = true
}

// closeCase adds the case that is open, if there is one.
func (j *junit) closeCase() {
	if !j.inCase {
		return
	}
	j.inCase = false
	c := &j.c
	s := j.suite()
	t := trace.Test{
		Title: c.name, File: cmp.Or(c.file, s.file), Status: j.caseStatus(),
		Duration: c.duration,
		Details:  trace.Details{Failure: c.failure, Annotations: c.annotations, Project: s.project}.OrNil(),
	}
	class := plain(c.class)
	switch {
	case isFile(class):
		t.File = cmp.Or(c.file, class)
		class = ""
	case t.File == "" && (s.golang || isGoTest(cmp.Or(class, s.name), c.name)):
		j.addGoCase(cmp.Or(s.name, class), t.Status)
		return
	}
	if !c.named && t.Status != trace.Fail {
		j.failOutside("", "", "a test has no name and no result, as when the run is interrupted")
		return
	}
	if t.Status == trace.Fail && j.standIn(class, t.File) {
		return
	}
	groups, parts := s.place(class, c.name)
	t.Groups = groups
	t.SetParts(parts)
	if parts == nil {
		t.SetParts(goLikeParts(c.name))
	}
	if s.pytest || isPytestCase(class, c.name) {
		j.addPytestCase(class, &t)
	} else {
		j.add(t)
	}
}

func (j *junit) caseStatus() trace.Status {
	c := &j.c
	status := c.status
	for _, word := range []string{c.statusWord, c.resultWord} {
		saysNothing := word == "" || strings.EqualFold(word, "run") || strings.EqualFold(word, "completed")
		if !saysNothing && status != trace.Fail {
			status = worst(status, j.knownStatus(word, c.name))
		}
	}
	// Playwright marks an expected failure with this annotation alone.
	isExpectedFailure := func(a trace.Annotation) bool { return a.Type == "fail" }
	if isFile(c.class) && slices.ContainsFunc(c.annotations, isExpectedFailure) {
		status = worst(status, trace.Skip)
	}
	if c.retried && (status == "" || status == trace.Pass) {
		return trace.Flaky
	}
	return cmp.Or(status, trace.Pass)
}
