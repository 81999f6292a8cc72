package report

import (
	"cmp"
	"slices"
	"strconv"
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
	// describes are the groups that Vitest has joined into the names so far.
	describes map[string]bool
	// class is that of the last case, and classGroups are its groups.
	class       string
	classGroups []string
}

type junitCase struct {
	name, class, file string
	named             bool
	// words are the status and result attributes.
	words            [2]string
	status           trace.Status
	retried          bool
	message, failure string
	duration         time.Duration
	annotations      []trace.Annotation
}

func (j *junit) suite() *junitSuite { return &j.suites[len(j.suites)-1] }

func (j *junit) open(name, parent string, attrs xmlscan.Attributes) bool {
	switch name {
	case "testsuites", "testsuite":
		j.verdicts = j.verdicts || (name == "testsuites" && attrs.Get("name") == VerdictsName)
		j.openSuite(name == "testsuite", attrs)
	case "testcase":
		if j.inCase {
			j.closeCase()
		}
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
		if j.inCase {
			j.closeCase()
		}
	case "property", "trait":
		j.property.Value = cmp.Or(j.property.Value, strings.TrimSpace(text))
		j.addProperty(j.property)
	case "failure", "error", "rerunFailure", "rerunError":
		if j.inCase {
			if j.c.status != trace.Fail {
				j.c.status, j.c.message, j.c.failure = trace.Fail, j.message, ""
			}
			j.c.failure = paragraphs(j.c.failure, j.message, text)
		} else if strings.HasPrefix(parent, "test") { // a suite, or a case that holds cases
			j.brokeSuite(paragraphs(j.message, text))
		}
	case "flakyFailure", "flakyError":
		if j.c.retried = true; j.c.failure == "" {
			j.c.failure = paragraphs(j.message, text)
		}
	}
}

// end adds the cases that are held. The end of each suite calls it.
func (j *junit) end() {
	j.endGoPackage()
	j.endPytestCases()
}

func (j *junit) openSuite(named bool, attrs xmlscan.Attributes) {
	var s junitSuite
	if len(j.suites) > 0 {
		outer := j.suite()
		s = junitSuite{file: outer.file, groups: outer.groups, requirements: slices.Clip(outer.requirements)}
		s.pytest = outer.pytest
	}
	s.pytest = s.pytest || isPytestSuite(attrs)
	s.numbered = attrs.Get("id") != ""
	j.ranAt(parseTime(attrs.Get("timestamp")))
	if named {
		s.name = plain(attrs.Get("name"))
		s.file = cmp.Or(attrs.Get("file"), attrs.Get("filepath"), s.file)
		if isFile(s.name) {
			s.file = cmp.Or(attrs.Get("file"), s.name)
		} else if !placeholder(s.name) {
			s.groups = append(slices.Clip(s.groups), s.name)
		}
	}
	s.classGroups = s.groups
	j.suites = append(j.suites, s)
}

// placeholder reports whether a runner gives that name for want of a real one.
func placeholder(name string) bool {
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
		j.version("go", p.Value)
	case "javaversion":
		j.version("java", p.Value)
	}
}

func (j *junit) openCase(attrs xmlscan.Attributes) {
	c := junitCase{annotations: slices.Clip(j.suite().requirements)}
	for _, a := range attrs {
		switch string(a.Name) {
		case "name":
			c.name, c.named = plain(a.Text()), true
		case "classname":
			c.class = a.TextLike(j.c.class)
		case "file":
			c.file = a.TextLike(j.c.file)
		case "status":
			c.words[0] = a.TextLike(j.c.words[0])
		case "result":
			c.words[1] = a.TextLike(j.c.words[1])
		case "time":
			seconds, _ := strconv.ParseFloat(strings.ReplaceAll(string(a.Value), ",", ""), 64)
			c.duration = span(seconds, time.Second)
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
	j.c, j.inCase = c, true
}

func (j *junit) closeCase() {
	j.inCase = false
	c, s := &j.c, j.suite()
	t := trace.Test{Title: c.name, Status: j.caseStatus(), Failure: c.failure, Duration: c.duration, Annotations: c.annotations}
	class := plain(c.class)
	t.File = cmp.Or(c.file, s.file)
	switch {
	case isFile(class):
		t.File, class = cmp.Or(c.file, class), ""
	case t.File == "" && (s.golang || isGoTest(cmp.Or(class, s.name), c.name)):
		j.addGoCase(cmp.Or(s.name, class), t.Status)
		return
	}
	if !c.named && t.Status != trace.Fail {
		j.broke("", "", "a test has no name and no result, as when the run is interrupted")
		return
	}
	if t.Status == trace.Fail && j.standIn(class, t.File) {
		return
	}
	t.Groups, t.Parts = s.place(class, c.name)
	if t.Parts == nil {
		t.Parts = goLikeParts(c.name)
	}
	if s.pytest || isPytestCase(class, c.name) {
		j.addPytestCase(class, &t)
	} else {
		j.add(t)
	}
}

func (j *junit) caseStatus() trace.Status {
	status := j.c.status
	for _, word := range j.c.words {
		if word != "" && !strings.EqualFold(word, "run") && !strings.EqualFold(word, "completed") && status != trace.Fail {
			status = worst(status, j.status(word, j.c.name))
		}
	}
	// Playwright marks an expected failure with this annotation alone.
	if isFile(j.c.class) && slices.ContainsFunc(j.c.annotations, func(a trace.Annotation) bool { return a.Type == "fail" }) {
		status = worst(status, trace.Skip)
	}
	if status = cmp.Or(status, trace.Pass); status == trace.Pass && j.c.retried {
		return trace.Flaky
	}
	return status
}

// place returns the groups that a case's name leaves out, and the parts that it
// joins.
func (s *junitSuite) place(class, name string) (groups, parts []string) {
	if parts = split(name, " › "); parts == nil {
		parts = split(name, " > ")
		for _, describe := range parts[:max(0, len(parts)-1)] {
			if s.describes == nil {
				s.describes = map[string]bool{}
			}
			s.describes[describe] = true
		}
	}
	// jest-junit has the full title as the class too. It names the suite after the
	// file's first describe, which need not hold this test.
	if name == class {
		if rest, ok := strings.CutPrefix(name, s.name+" "); ok && parts == nil {
			parts = []string{s.name, rest}
		}
		return nil, parts
	}
	// Mocha has the test's own title as the class.
	if before, ok := strings.CutSuffix(name, " "+class); ok && class != "" {
		if parts == nil {
			parts = []string{before, class}
		}
		class = ""
	}
	if class != s.class {
		s.class, s.classGroups = class, withClass(s.groups, class)
	}
	groups = s.classGroups
	if n := len(groups); n > 0 && name != groups[n-1] && within(name, groups[n-1]) && !strings.HasPrefix(name[len(groups[n-1]):], ":") {
		if rest := name[len(groups[n-1]):]; parts == nil && rest[0] == ' ' {
			parts = []string{groups[n-1], rest}
		}
		groups = groups[:n-1]
	}
	return slices.Clip(groups), parts
}

// withClass adds a class to the suites around it, unless one of them spells it.
func withClass(suites []string, class string) []string {
	if placeholder(class) || slices.ContainsFunc(suites, func(suite string) bool { return trace.Fold(suite) == trace.Fold(class) }) {
		return suites
	}
	groups := slices.DeleteFunc(slices.Clone(suites), func(suite string) bool { return within(class, suite) })
	return append(groups, strings.Split(class, " › ")...)
}
