package report

import (
	"cmp"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/xmlscan"
)

// xunit reads the XML of xUnit.net, in the format that it calls v2 and that version 3
// writes too.
type xunit struct {
	*reader
	// current is the test that is open. An <error> uses its Failure.
	current trace.Test
	// failedClass is the class that the open <error> is about, if any.
	failedClass string
	// unfinished says that the open assembly started, and got no totals.
	unfinished bool
}

func (x *xunit) open(name, parent string, attrs xmlscan.Attributes) bool {
	switch name {
	case "assembly":
		x.ranAt(parseTime(cmp.Or(attrs.Get("start-rtf"), attrs.Get("run-date")+" "+attrs.Get("run-time"))))
		x.unfinished = attrs.Get("environment") != "" && attrs.Get("total") == ""
	case "test":
		x.current = x.newTest(attrs)
	case "trait":
		trait := trace.Annotation{Type: attrs.Get("name"), Value: attrs.Get("value")}
		x.current.SetAnnotations(append(x.current.Annotations(), trait))
	case "error":
		x.current = trace.Test{}
		x.failedClass = ""
		if attrs.Get("type") == "test-class-cleanup" {
			x.failedClass = attrs.Get("name")
		}
	}
	return parent == "failure" || name == "source-file"
}

func (x *xunit) newTest(attrs xmlscan.Attributes) trace.Test {
	class := attrs.Get("type")
	t := trace.Test{
		Title:    strings.TrimPrefix(attrs.Get("name"), class+"."),
		Groups:   named([]string{class}),
		File:     attrs.Get("source-file"),
		Status:   trace.Skip,
		Duration: parseSeconds(attrs.Get("time")),
	}
	// XunitXml.TestLogger writes Unknown for a test that did not run.
	result := attrs.Get("result")
	if result != "Unknown" {
		t.Status = x.knownStatus(result, t.Title)
	}
	return t
}

func (x *xunit) close(name, parent, text string) {
	switch {
	case parent == "failure":
		x.current.SetFailure(paragraphs(x.current.Failure(), text))
	case name == "source-file":
		x.current.File = text
	case name == "test":
		x.add(x.current)
		x.current = trace.Test{}
	case name == "error":
		x.failOutside("", x.failedClass, x.current.Failure())
	case name == "assembly" && x.unfinished:
		x.failOutside("", "", "an assembly started and never ended")
	}
}

func (x *xunit) end() {}
