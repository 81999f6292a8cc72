package report

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/xmlscan"
)

// robot reads the output.xml of Robot Framework, and of its tool rebot. A suite's
// teardown and metadata come after its tests, so all tests are held until the end.
type robot struct {
	*reader
	// items are the suites, tests, keywords and control structures that are open.
	items []robotItem
	tests []trace.Test
	// hasSuite tells a report from other XML whose root is <robot>, such as URDF.
	hasSuite bool
	// metaName is the name of the metadata whose value comes next.
	metaName string
}

type robotItem struct {
	element         string
	status, message string
	duration        time.Duration
	// hasSteps says that an item inside has ended, and opensNotRun that the first
	// such item was a keyword that did not run.
	hasSteps, opensNotRun bool
	// isTeardown marks a keyword.
	isTeardown bool

	// The rest is for suites and tests.
	name, file  string
	groups      []string
	tags        []string
	annotations []trace.Annotation
	// firstTest is the place in robot.tests where a suite's tests start.
	firstTest int
	// teardown is how a suite's teardown ended, and teardownMessage why.
	teardown        trace.Status
	teardownMessage string
}

// isRobotItem reports whether an element has a status of its own.
func isRobotItem(element string) bool {
	switch element {
	case "suite", "test", "kw", "for", "while", "iter", "if", "try", "branch", "group",
		"variable", "return", "break", "continue", "error":
		return true
	}
	return false
}

// innermost returns the item that was opened last, or a blank one.
func (x *robot) innermost() *robotItem {
	if len(x.items) == 0 {
		return &robotItem{}
	}
	return &x.items[len(x.items)-1]
}

func (x *robot) open(name, parent string, attrs xmlscan.Attributes) bool {
	item := x.innermost()
	isSuiteOrTest := item.element == "suite" || item.element == "test"
	switch {
	case name == "robot":
		x.ranAt(parseTime(attrs.Get("generated")))
		_, rest, _ := strings.Cut(attrs.Get("generator"), " ") // as in "Robot 7.1 (Python 3.12.1 on linux)"
		version, _, _ := strings.Cut(rest, " ")
		x.noteVersion("robotframework", version)
	case isRobotItem(name):
		x.hasSuite = x.hasSuite || (name == "suite" && parent == "robot")
		x.items = append(x.items, x.newItem(name, attrs))
	case name == "status":
		item.status = attrs.Get("status")
		if isSuiteOrTest {
			item.duration = x.timeOf(attrs)
		}
		return isSuiteOrTest || item.isTeardown
	case name == "meta", name == "item":
		x.metaName = attrs.Get("name")
		return isSuiteOrTest
	}
	return name == "tag" && isSuiteOrTest
}

func (x *robot) newItem(element string, attrs xmlscan.Attributes) robotItem {
	item := robotItem{element: element}
	outer := x.innermost()
	switch element {
	case "suite":
		item.groups = named(append(slices.Clone(outer.groups), attrs.Get("name")))
		item.firstTest = len(x.tests)
		item.file = attrs.Get("source")
	case "test":
		item.name = attrs.Get("name")
		item.groups = outer.groups
		item.file = outer.file
	case "kw":
		item.isTeardown = outer.element == "suite" && strings.EqualFold(attrs.Get("type"), "teardown")
	}
	return item
}

// timeOf notes when a status started, and returns how long it took. Before
// version 7, Robot wrote the end in place of the length.
func (x *robot) timeOf(status xmlscan.Attributes) time.Duration {
	start := parseTime(cmp.Or(status.Get("start"), status.Get("starttime")))
	x.ranAt(start)
	end := parseTime(status.Get("endtime"))
	if start.Unix() > 0 && end.After(start) {
		return end.Sub(start)
	}
	return parseSeconds(status.Get("elapsed"))
}

func (x *robot) close(name, _, text string) {
	item := x.innermost()
	switch {
	case isRobotItem(name):
		x.items = x.items[:len(x.items)-1]
		x.closeItem(item)
	case name == "status":
		item.message = robotMessage(text)
	case text == "":
	case name == "tag":
		item.tags = append(item.tags, text)
	case name == "meta", name == "item":
		item.annotations = append(item.annotations, trace.Annotation{Type: x.metaName, Value: text})
	}
}

func (x *robot) closeItem(item *robotItem) {
	outer := x.innermost()
	if !outer.hasSteps {
		outer.hasSteps = true
		outer.opensNotRun = item.element == "kw" && isRobotNotRun(item.status)
	}
	// Only under --dryrun does something pass whose first keyword did not run.
	if item.opensNotRun && item.status == "PASS" {
		x.Listing = true
	}
	switch {
	case item.isTeardown:
		outer.teardown = statusOf(item.status)
		outer.teardownMessage = item.message
	case item.element == "test":
		x.closeTest(item)
	case item.element == "suite":
		x.closeSuite(item)
	}
}

func isRobotNotRun(status string) bool { return status == "NOT RUN" || status == "NOT_RUN" }

func (x *robot) closeTest(item *robotItem) {
	status := trace.Skip
	if !isRobotNotRun(item.status) {
		status = x.knownStatus(item.status, item.name)
	}
	if status == trace.Pass && robotEarlierFailure().MatchString(item.message) {
		status = trace.Flaky
	}
	x.tests = append(x.tests, trace.Test{
		Title: item.name, Groups: item.groups, File: item.file,
		Status: status, Duration: item.duration,
		Details: trace.Details{Tags: item.tags, Annotations: item.annotations, Failure: item.message}.OrNil(),
	})
	x.checkCount(len(x.tests))
}

// closeSuite gives a suite's tests its metadata and the result of its teardown. Robot
// writes a test before that teardown runs, and corrects it only when it reads the file.
func (x *robot) closeSuite(suite *robotItem) {
	for i := suite.firstTest; i < len(x.tests); i++ {
		t := &x.tests[i]
		if len(t.Annotations()) == 0 {
			t.SetAnnotations(slices.Clip(suite.annotations))
		} else {
			t.SetAnnotations(append(t.Annotations(), suite.annotations...))
		}
		passed := t.Status == trace.Pass || t.Status == trace.Flaky
		if passed && suite.teardown == trace.Fail {
			t.SetFailure(paragraphs("Parent suite teardown failed:", suite.teardownMessage))
		}
		if passed {
			t.Status = worst(t.Status, suite.teardown)
		}
	}
}

func (x *robot) end() {
	if !x.hasSuite {
		x.refuse(errUnknown)
	}
	for _, t := range x.tests {
		if x.Listing && t.Status != trace.Fail {
			t.Status = trace.Skip
		}
		x.add(t)
	}
}

// robotEarlierFailure matches what a test's message says of a try that failed: after
// rebot --merge, also under --skiponfailure, and with the listener RetryFailed.
var robotEarlierFailure = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`Old status:\s+FAIL|Original failure:|\[RETRY\] PASS`)
})

var htmlTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<[^<>]*>`) })

// robotMessage returns a message as plain text. One that opens with *HTML* is markup.
func robotMessage(message string) string {
	markup, isHTML := strings.CutPrefix(message, "*HTML*")
	if !isHTML {
		return message
	}
	markup = strings.ReplaceAll(markup, "<br>", "\n")
	markup = strings.ReplaceAll(markup, "<hr>", "\n")
	return html.UnescapeString(htmlTag().ReplaceAllString(markup, ""))
}
