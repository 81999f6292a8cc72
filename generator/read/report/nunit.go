package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/xmlscan"
)

// nunit reads the results of NUnit 3 and later.
type nunit struct {
	*reader
	// nodes are the run, the suites and the case that are open.
	nodes []nunitNode
	// failures counts those so far, of tests and outside them.
	failures int
}

type nunitNode struct {
	// test has what a case is added with. A suite uses it for its own failure, and for
	// the class, categories and properties that it hands down.
	test trace.Test
	// result is qualified by label, and site says where it came about.
	result, label, site string
	failuresBefore      int
}

func isNUnitNode(element string) bool {
	return element == "test-run" || element == "test-suite" || element == "test-case"
}

func (n *nunit) open(name, parent string, attrs xmlscan.Attributes) bool {
	switch {
	case isNUnitNode(name):
		n.nodes = append(n.nodes, n.newNode(name, attrs))
	case name == "environment":
		n.noteVersion("nunit", attrs.Get("framework-version"))
	case name == "property":
		n.addProperty(attrs.Get("name"), attrs.Get("value"))
	}
	return parent == "failure"
}

func (n *nunit) newNode(element string, attrs xmlscan.Attributes) nunitNode {
	node := nunitNode{
		result: attrs.Get("result"), label: attrs.Get("label"), site: attrs.Get("site"), failuresBefore: n.failures,
	}
	t := &node.test
	t.Title = attrs.Get("name")
	t.Duration = parseSeconds(attrs.Get("duration"))
	if len(n.nodes) > 0 {
		outer := &n.nodes[len(n.nodes)-1].test
		t.Groups = outer.Groups
		t.SetTags(slices.Clip(outer.Tags()))
		t.SetAnnotations(slices.Clip(outer.Annotations()))
	}
	switch {
	case element == "test-suite" && attrs.Get("type") == "TestFixture":
		t.Groups = named([]string{cmp.Or(attrs.Get("fullname"), t.Title)})
	case element == "test-case" && len(t.Groups) == 0:
		t.Groups = named([]string{attrs.Get("classname")})
	}
	if element != "test-case" || n.Time.IsZero() {
		n.ranAt(parseTime(attrs.Get("start-time")))
	}
	return node
}

func (n *nunit) addProperty(name, value string) {
	t := &n.nodes[len(n.nodes)-1].test
	switch {
	case name == "Category":
		t.SetTags(append(t.Tags(), value))
	case !strings.HasPrefix(name, "_"): // NUnit's own, such as _PID
		t.SetAnnotations(append(t.Annotations(), trace.Annotation{Type: name, Value: value}))
	}
}

func (n *nunit) close(name, parent, text string) {
	node := &n.nodes[len(n.nodes)-1]
	if parent == "failure" {
		node.test.SetFailure(paragraphs(node.test.Failure(), text))
	}
	if !isNUnitNode(name) {
		return
	}
	n.nodes = n.nodes[:len(n.nodes)-1]
	if name == "test-case" {
		n.addCase(node)
		return
	}
	// The run's label is only a copy of an assembly's.
	failsItself := name == "test-suite" && node.failsItself()
	if node.result == "Failed" && node.site != "Parent" && (failsItself || n.failures == node.failuresBefore) {
		n.failures++
		n.failOutside("", cmp.Or(node.test.Groups...), cmp.Or(node.test.Failure(), node.label))
	}
}

// failsItself reports whether a failed suite has a failure that its tests do not show.
// A failed set-up is none, since NUnit fails each test for that.
func (node *nunitNode) failsItself() bool {
	inTeardown := node.site == "TearDown" || strings.Contains(node.test.Failure(), "TearDown : ")
	return inTeardown || (node.label != "" && node.site == "")
}

func (n *nunit) addCase(node *nunitNode) {
	t := node.test
	t.Status = trace.Skip // a warning is an assertion that did not hold
	if node.result != "Warning" {
		t.Status = n.knownStatus(node.result, t.Title)
	}
	if t.Status == trace.Fail {
		n.failures++
		t.SetFailure(cmp.Or(t.Failure(), node.label))
	}
	n.add(t)
}

func (n *nunit) end() {}
