package report

import (
	"html"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/generator/trace"
)

func robotWith(body string) string {
	return `<robot generator="Robot 7.4 (Python 3.11.7 on linux)"><suite name="Cart" source="cart.robot">` + body +
		`</suite><statistics><tag><stat>R-9</stat></tag><suite><stat name="Cart"/></suite></statistics></robot>`
}

func robotTest(name, status, message string) string {
	return `<test name="` + name + `"><status status="` + status + `">` + html.EscapeString(message) + `</status></test>`
}

func robotKeyword(kind, status string) string {
	return `<kw type="` + kind + `"><status status="` + status + `">why</status></kw>`
}

// robotMerged is what rebot --merge says of a test that passed when it ran again.
func robotMerged(old, message string) string {
	return `*HTML* <span class="merge">Test has been re-executed and results merged.</span><hr>` +
		`<span class="new-status">New status:</span> <span class="pass">PASS</span><br><hr>` +
		`<span class="old-status">Old status:</span> <span>` + old + `</span><br>` + message
}

var robotThree = robotTest("a", "PASS", "") + robotTest("b", "FAIL", "no") + robotTest("c", "SKIP", "")

// robotOutline is that of robotThree, where its first test has that status.
func robotOutline(first string) []string {
	return []string{first + " cart.robot|Cart › a", "fail cart.robot|Cart › b", "skip cart.robot|Cart › c"}
}

// robotSamples have the shapes that Robot Framework 3.2, 5 and 7.4 write.
var robotSamples = []sample{
	{formatsID, "Robot", robotWith(robotThree), robotOutline("pass")},
	{countedID, "a keyword's failure that its test expects",
		robotWith(`<test name="a"><try><branch>` + robotKeyword("", "FAIL") + robotKeyword("", "NOT RUN") +
			`<status status="FAIL"/></branch><status status="PASS"/></try><status status="PASS"/></test>`),
		[]string{"pass cart.robot|Cart › a"}},
	{countedID, "a branch that was not taken",
		robotWith(`<test name="a"><if><branch>` + robotKeyword("", "NOT RUN") +
			`<status status="NOT RUN"/></branch><status status="PASS"/></if><status status="PASS"/></test>`),
		[]string{"pass cart.robot|Cart › a"}},
	{provesID, "a dry run",
		robotWith(robotTest("a", "PASS", "") + `<test name="b">` + robotKeyword("", "NOT RUN") +
			`<status status="PASS"/></test>`),
		[]string{"skip cart.robot|Cart › a", "skip cart.robot|Cart › b"}},
	{provesID, "skip on failure", robotWith(robotTest("a", "SKIP", "Failed test skipped.\n\nOriginal failure:\nno")),
		[]string{"skip cart.robot|Cart › a"}},
	{outsideID, "a failed suite teardown", robotWith(robotThree + robotKeyword("TEARDOWN", "FAIL")), robotOutline("fail")},
	{outsideID, "a failed suite teardown in Robot 3",
		robotWith(robotThree + robotKeyword("teardown", "FAIL")), robotOutline("fail")},
	{provesID, "a skip in a suite teardown hides no failure",
		robotWith(robotThree + robotKeyword("TEARDOWN", "SKIP")), robotOutline("skip")},
	{outsideID, "a teardown reaches the suites inside, and none beside",
		robotWith(`<suite name="A"><suite name="B" source="b.robot">` + robotTest("a", "PASS", "") + `</suite>` +
			robotKeyword("TEARDOWN", "FAIL") + `</suite><suite name="C" source="c.robot">` + robotTest("a", "PASS", "") +
			`</suite>`),
		[]string{"fail b.robot|Cart › A › B › a", "pass c.robot|Cart › C › a"}},
	{outsideID, "a failed suite setup",
		robotWith(robotKeyword("SETUP", "FAIL") + robotTest("a", "FAIL", "Parent suite setup failed")),
		[]string{"fail cart.robot|Cart › a"}},
	{retriesID, "merged reruns",
		robotWith(robotTest("a", "PASS", robotMerged("FAIL", "")) + robotTest("b", "PASS", robotMerged("PASS", "")) +
			robotTest("c", "PASS", robotMerged("SKIP", "Original failure:\nno")) +
			robotTest("d", "PASS", "[RETRY] PASS on 1. retry.")),
		[]string{
			"flaky cart.robot|Cart › a", "pass cart.robot|Cart › b", "flaky cart.robot|Cart › c",
			"flaky cart.robot|Cart › d",
		}},
}

func TestRobotTagsAreThoseOfTheTest(t *testing.T) {
	t.Attr("requirement", "PB-REPORT-007")
	want := []trace.Test{{
		Tier: "unit", Title: "a", Groups: []string{"Cart"}, File: "cart.robot",
		Status: trace.Fail, Duration: 1500 * time.Millisecond,
		Details: trace.Details{
			Tags: []string{"R-1"}, Annotations: []trace.Annotation{{Type: "Requirement", Value: "R-2"}}, Failure: "1 < 2\nno",
		}.OrNil(),
	}}
	const message = `*HTML* &lt;b&gt;1 &amp;lt; 2&lt;/b&gt;&lt;br&gt;no</status></test>`
	for schema, body := range map[string]string{
		"new": `<test name="a"><kw><tag>R-8</tag></kw><tag>R-1</tag><status status="FAIL" elapsed="1.5">` + message +
			`<meta name="Requirement">R-2</meta>`,
		"old": `<test name="a"><kw><tags><tag>R-8</tag></tags></kw><tags><tag>R-1</tag></tags>` +
			`<status status="FAIL" starttime="20240305 10:00:00.000" endtime="20240305 10:00:01.500">` + message +
			`<metadata><item name="Requirement">R-2</item></metadata>`,
	} {
		diff := cmp.Diff(want, mustRead(t, robotWith(body)).Tests)
		if diff != "" {
			t.Errorf("the %s schema: (-want +got)\n%s", schema, diff)
		}
	}
}
