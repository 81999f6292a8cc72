package report

import (
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/xmlscan"
)

// pytest-rerunfailures writes each failed try as a bare case, which looks like a
// pass. Only a later case of the same name shows it up, and under xdist other cases
// come between the two. So pytest's cases are held until their suite ends.

// pytestCases are the held cases of a suite.
type pytestCases struct {
	cases []*pytestCase
	last  map[pytestKey]*pytestCase
}

type pytestKey struct{ class, name string }

// pytestCase is a trace.Test in less than half of its memory.
type pytestCase struct {
	title, file, failure string
	status               trace.Status
	duration             time.Duration
	groups, parts        []string
	annotations          []trace.Annotation
}

// isPytestSuite recognises a suite of pytest's. junit_suite_name can give it any
// name, but its attributes keep their order.
func isPytestSuite(attrs xmlscan.Attributes) bool {
	if name := attrs.Get("name"); name == "pytest" || name == "pytest tests" {
		return true
	}
	order := []string{"name", "errors", "failures", "skipped", "tests", "time"}
	isNamed := func(a xmlscan.Attribute, name string) bool { return string(a.Name) == name }
	return len(attrs) >= len(order) && slices.EqualFunc(attrs[:len(order)], order, isNamed)
}

// isPytestCase recognises pytest's default names, in a file that another tool has
// written again.
func isPytestCase(class, name string) bool {
	if !strings.HasPrefix(name, "test") {
		return false
	}
	for module := range strings.SplitSeq(class, ".") {
		if strings.HasPrefix(module, "test_") || strings.HasSuffix(module, "_test") {
			return true
		}
	}
	return false
}

func (j *junit) addPytestCase(class string, t *trace.Test) {
	held := &j.pytest
	j.checkCount(len(held.cases))
	if held.last == nil {
		held.last = map[pytestKey]*pytestCase{}
	}
	key := pytestKey{class, t.Title}
	c := held.last[key]
	status := t.Status
	if c != nil && c.file == t.File && (c.status == trace.Pass || c.status == trace.Flaky) {
		status = worst(status, trace.Flaky)
	} else {
		c = new(pytestCase)
		held.cases = append(held.cases, c)
		held.last[key] = c
	}
	*c = pytestCase{
		title: t.Title, file: t.File, failure: t.Failure(), status: status, duration: t.Duration,
		groups: t.Groups, parts: t.Parts(), annotations: t.Annotations(),
	}
}

func (j *junit) endPytestCases() {
	for _, c := range j.pytest.cases {
		j.add(trace.Test{
			Title: c.title, File: c.file, Status: c.status, Duration: c.duration,
			Groups:  c.groups,
			Details: trace.Details{Failure: c.failure, Parts: c.parts, Annotations: c.annotations}.OrNil(),
		})
	}
	j.pytest = pytestCases{}
}
