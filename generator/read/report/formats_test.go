package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/provedby/provedby/generator/trace"
)

func mustRead(t *testing.T, text string) *Report {
	t.Helper()
	r, err := Read("r", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// outline has a line for each test, "status file|full title", and one for each
// failure outside a test, "error file|group".
func outline(r *Report) []string {
	var lines []string
	for _, t := range r.Tests {
		lines = append(lines, fmt.Sprintf("%s %s|%s", t.Status, t.File, t.FullTitle()))
	}
	for _, e := range r.Errors {
		lines = append(lines, fmt.Sprintf("error %s|%s", e.File, e.Group))
	}
	return lines
}

// goEvents expands lines of "action test" into a stream of the package p.
func goEvents(events ...string) string {
	var b strings.Builder
	for _, event := range events {
		action, test, _ := strings.Cut(event, " ")
		fmt.Fprintf(&b, `{"Action":%q,"Package":"p","Test":%q}`+"\n", action, test)
	}
	return b.String()
}

func playwrightWith(test string) string {
	return `{"config":{"rootDir":"/ci/e2e"},"suites":[{"title":"a.spec.js","file":"a.spec.js","suites":[
		{"title":"cart","specs":[{"title":"adds","file":"helper.js","tests":[` + test + `]}]}]}]}`
}

func jestWith(file, test string) string {
	return `{"testResults":[{"name":"a.test.js",` + file + `"assertionResults":[{"ancestorTitles":["cart"],` +
		`"title":"adds",` + test + `}]}]}`
}

const (
	formatsID = "PB-REPORT-001"
	retriesID = "PB-REPORT-002"
	provesID  = "PB-REPORT-003"
	outsideID = "PB-REPORT-004"
	unendedID = "PB-REPORT-005"
	countedID = "PB-REPORT-006"
	emptyID   = "PB-REPORT-018"
	planID    = "PB-REPORT-021"
)

// sample is a report, and its outline.
type sample struct {
	requirement, name, text string
	want                    []string
}

var samples = slices.Concat(formatSamples, goSamples, runnerSamples, robotSamples, dotnetSamples, messageSamples)

var formatSamples = []sample{
	{
		formatsID,
		"JUnit",
		`<testsuite name="shop.CartTest"><testcase classname="shop.CartTest" name="a &amp; b > c"/></testsuite>`,
		[]string{"pass |shop.CartTest › a & b > c"},
	},
	{
		formatsID,
		"JUnit in Latin-1",
		"<?xml version='1.0' encoding='ISO-8859-1'?><testsuite><testcase name='cr\xe8me'/></testsuite>",
		[]string{"pass |crème"},
	},
	{
		formatsID,
		"JUnit with markup in comments and CDATA",
		`<testsuite><!-- <testcase name="x"/> --><system-out><![CDATA[<testcase name="y"/>]]]></system-out>` +
			`<testcase name="a"/></testsuite>`,
		[]string{"pass |a"},
	},
	{
		formatsID,
		"JUnit files one after another",
		`<testsuite><testcase name="a"/></testsuite><?xml version="1.0"?><testsuite><testcase name="b"><error/></testcase>` +
			`</testsuite>`,
		[]string{"pass |a", "fail |b"},
	},
	{
		formatsID,
		"jest-junit repeats the title as the class",
		`<testsuite name="cart"><testcase classname="cart adds" name="cart adds"/>` +
			`<testcase classname="till pays" name="till pays"/></testsuite>`,
		[]string{"pass |cart adds", "pass |till pays"},
	},
	{
		formatsID,
		"a describe that looks like a file",
		`<testsuite name="Chart.js"><testcase name="draws"/></testsuite>`,
		[]string{"pass |Chart.js › draws"},
	},
	{
		formatsID,
		"Jest after npm's banner",
		"\n> shop@1.0.0 test\n[dotenv] loaded\n{\"level\":30}\n" + jestWith(
			"",
			`"status":"passed"`,
		) + "\nDone in 1s\n",
		[]string{"pass a.test.js|cart adds"},
	},
	{
		formatsID,
		"Jest shards one after another",
		jestWith("", `"status":"passed"`) + "\n" + jestWith("", `"status":"failed"`),
		[]string{"pass a.test.js|cart adds", "fail a.test.js|cart adds"},
	},
	{
		formatsID,
		"Playwright",
		playwrightWith(`{"status":"expected","results":[{"status":"passed"}]}`),
		[]string{"pass /ci/e2e/a.spec.js|cart › adds"},
	},
	{
		formatsID,
		"Playwright with its configuration last",
		`{"suites":[{"title":"a.spec.js","file":"a.spec.js","specs":[{"title":"adds",` +
			`"tests":[{"results":[{"status":"failed"}]}]}]}],"config":{"rootDir":"/ci/e2e"}}`,
		[]string{"fail /ci/e2e/a.spec.js|adds"},
	},
	{
		formatsID,
		"go test",
		goEvents(
			"start",
			"run TestA",
			"run TestA/b",
			"pass TestA/b",
			"pass TestA",
			"run BenchmarkC",
			"pass",
		),
		[]string{"pass p|TestA", "pass p|TestA/b", "pass p|BenchmarkC"},
	},
	{
		formatsID,
		"go test with its keys in another order",
		`{"Elapsed":0,"Test":"TestA","Package":"p","Action":"fail"}` + "\n" + goEvents("fail"),
		[]string{"fail p|TestA"},
	},
	{
		formatsID,
		"numbers as text",
		`{"results":{"tests":[{"name":"a","status":"passed","duration":"NA","retries":"1.0"}]}}`,
		[]string{"flaky |a"},
	},
	{
		formatsID,
		"testthat",
		`{"records":[{"file":"test-a.R","test":"a","status":"pass"},{"file":"test-a.R","test":"b","status":"error"}]}`,
		[]string{"pass test-a.R|a", "fail test-a.R|b"},
	},
	{
		formatsID,
		"Cucumber",
		`[{"uri":"classpath:f/a.feature","name":"Cart","elements":[{"type":"background",` +
			`"steps":[{"result":{"status":"failed"}}]},
		{"name":"a","steps":[{"result":{"status":"skipped"}}]},{"name":"b","steps":[{"result":{"status":"passed"}}]}]}]`,
		[]string{"fail f/a.feature|Cart › a", "pass f/a.feature|Cart › b"},
	},
	{
		formatsID,
		"CTRF",
		`{"results":{"tests":[{"name":"a","status":"passed","suite":"a.test.ts > cart","filePath":"t\\a.test.ts"},` +
			`{"name":"b","status":"other"}]}}`,
		[]string{"pass t/a.test.ts|cart › a", "skip |b"},
	},
	{
		formatsID,
		"TRX",
		`<TestRun><Results><UnitTestResult testId="1" testName="A" outcome="Passed"/></Results><TestDefinitions>` +
			`<UnitTest id="1"><TestMethod className="Shop.Cart, Shop"/></UnitTest></TestDefinitions></TestRun>`,
		[]string{"pass |Shop.Cart › A"},
	},
	{
		formatsID,
		"TAP",
		"TAP version 14\n# Subtest: cart\n    ok 1 - a \\# b\n      ---\n      out: |\n        not ok 9\n      ...\n" +
			"    1..1\nok 1 - cart\n1..1\n",
		[]string{"pass |cart › a # b"},
	},
	{
		formatsID,
		"TAP with braces",
		"1..2\nok 1 - cart # time=1ms {\n    1..1\n    ok 1 - a\n}\nnot ok 2 - b\n",
		[]string{"pass |cart › a", "fail |b"},
	},

	{
		retriesID,
		"Surefire",
		`<testsuite><testcase name="a"><flakyFailure/></testcase><testcase name="b"><failure/><rerunFailure/></testcase>` +
			`</testsuite>`,
		[]string{"flaky |a", "fail |b"},
	},
	{
		retriesID,
		"pytest",
		`<testsuite name="pytest"><testcase name="a"/><testcase name="a"/><testcase name="b"/><testcase name="b">` +
			`<failure/></testcase><testcase name="c"/></testsuite>`,
		[]string{"flaky |a", "fail |b", "pass |c"},
	},
	{
		retriesID,
		"Jest",
		jestWith("", `"status":"passed","invocations":2`),
		[]string{"flaky a.test.js|cart adds"},
	},
	{
		retriesID,
		"Vitest",
		jestWith("", `"status":"passed","failureMessages":["first try"]`),
		[]string{"flaky a.test.js|cart adds"},
	},
	{
		retriesID,
		"Playwright",
		playwrightWith(`{"status":"flaky","results":[{"status":"failed"},{"status":"passed"}]}`),
		[]string{"flaky /ci/e2e/a.spec.js|cart › adds"},
	},
	{
		retriesID,
		"gotestsum",
		goEvents("run TestA", "fail TestA", "fail", "run TestA", "pass TestA", "pass"),
		[]string{"flaky p|TestA"},
	},
	{
		retriesID,
		"a later failure is no retry",
		goEvents("run TestA", "pass TestA", "run TestA", "fail TestA", "fail"),
		[]string{"fail p|TestA"},
	},
	{
		retriesID,
		"CTRF",
		`{"results":{"tests":[{"name":"a","status":"passed","retries":1}]}}`,
		[]string{"flaky |a"},
	},

	{
		provesID,
		"Jest's failing",
		jestWith("", `"status":"passed","failing":true`),
		[]string{"skip a.test.js|cart adds"},
	},
	{
		provesID,
		"Playwright's fail",
		playwrightWith(
			`{"status":"expected","expectedStatus":"failed","results":[{"status":"failed"}]}`,
		),
		[]string{"skip /ci/e2e/a.spec.js|cart › adds"},
	},
	{
		provesID,
		"Playwright's fail in JUnit",
		`<testsuite><testcase classname="a.spec.js" name="a"><properties><property name="fail" value=""/></properties>` +
			`</testcase></testsuite>`,
		[]string{"skip a.spec.js|a"},
	},
	{
		provesID,
		"GoogleTest's skip",
		`<testsuite><testcase name="a" status="run" result="skipped"/><testcase name="b" status="notrun"/></testsuite>`,
		[]string{"skip |a", "skip |b"},
	},
	{
		provesID,
		"TAP's todo",
		"ok 1 a # TODO\n    ok 1 c\n    1..1\nok 2 b # skip\n1..2\n",
		[]string{"skip |a", "skip |b › c"},
	},
	{
		provesID,
		"an empty describe",
		"ok 1 - a\n  ---\n  type: 'suite'\n  ...\n1..1\n",
		[]string{"skip |a"},
	},
	{provesID, "a scenario with no steps", `[{"elements":[{"name":"a"}]}]`, []string{"skip |a"}},
	{
		provesID,
		"a listing",
		playwrightWith(`{"status":"expected","results":[]}`),
		[]string{"skip /ci/e2e/a.spec.js|cart › adds"},
	},

	{
		outsideID,
		"a Jest hook",
		jestWith(`"status":"failed",`, `"status":"passed"`),
		[]string{"pass a.test.js|cart adds", "error a.test.js|"},
	},
	{
		outsideID,
		"a Vitest hook beside a failed test",
		jestWith(`"status":"failed","message":"boom",`, `"status":"failed","meta":{}`),
		[]string{"fail a.test.js|cart adds", "error a.test.js|"},
	},
	{
		outsideID,
		"a Jest run that fails with green tests",
		`{"success":false,` + jestWith("", `"status":"passed"`)[1:],
		[]string{"pass a.test.js|cart adds", "error |"},
	},
	{
		outsideID,
		"Playwright's teardown",
		`{"config":{},"suites":[],"errors":[{"message":"x","location":{"file":"/ci/teardown.js"}},` +
			`{"location":{"file":"/ci/a.spec.js"}}]}`,
		[]string{"error |", "error /ci/a.spec.js|"},
	},
	{
		outsideID,
		"TestMain",
		goEvents("run TestA", "pass TestA", "fail"),
		[]string{"pass p|TestA", "error p|"},
	},
	{
		outsideID,
		"an old Go build",
		"FAIL\tq [build failed]\n" + goEvents("pass"),
		[]string{"error q|"},
	},
	{
		outsideID,
		"go-junit-report",
		`<testsuite name="example.org/p"><testcase classname="example.org/p" name="Failure"><error/></testcase></testsuite>`,
		[]string{"error example.org/p|"},
	},
	{
		outsideID,
		"a suite's error",
		`<testsuite name="shop.CartTest"><error/></testsuite>`,
		[]string{"error |shop.CartTest"},
	},
	{
		outsideID,
		"a case that holds cases",
		`<testsuite><testcase name="a"><testcase name="b"/><failure/></testcase></testsuite>`,
		[]string{"pass |a", "pass |b", "error |"},
	},
	{
		outsideID,
		"Surefire's class setup",
		`<testsuite><testcase classname="shop.CartTest" name=""><error/></testcase></testsuite>`,
		[]string{"error |shop.CartTest"},
	},
	{
		outsideID,
		"Gradle's class teardown",
		`<testsuite><testcase classname="shop.CartTest" name="executionError"><failure/></testcase></testsuite>`,
		[]string{"error |shop.CartTest"},
	},
	{
		outsideID,
		"pytest's collection",
		`<testsuite name="pytest"><testcase classname="" name="tests.test_a"><error message="collection failure"/>` +
			`</testcase></testsuite>`,
		[]string{"error |tests.test_a"},
	},
	{
		outsideID,
		"a Vitest describe in JUnit",
		`<testsuite name="t/a.js"><testcase classname="t/a.js" name="cart > a"/><testcase classname="t/a.js" name="cart">` +
			`<failure/></testcase></testsuite>`,
		[]string{"pass t/a.js|cart > a", "error t/a.js|"},
	},
	{
		outsideID,
		"a Mocha hook",
		"ok 1 cart a\nnot ok 2 cart \"after all\" hook for \"a\"\n1..2\n",
		[]string{"pass |cart a", "error |cart"},
	},
	{
		outsideID,
		"a TAP parent",
		"    ok 1 - a\n    1..1\nnot ok 1 - cart\n1..1\n",
		[]string{"pass |cart › a", "error |cart"},
	},
	{
		outsideID,
		"a TAP file",
		"not ok 1 - t/a.test.js {\n    ok 1 - a\n}\n1..1\n",
		[]string{"pass t/a.test.js|a", "error t/a.test.js|"},
	},
	{
		outsideID,
		"testthat",
		`{"records":[{"file":"test-a.R","test":null,"status":"error"}]}`,
		[]string{"error test-a.R|"},
	},
	{
		outsideID,
		"a crashed test host",
		`<TestRun><ResultSummary outcome="Aborted"/></TestRun>`,
		[]string{"error |"},
	},

	{unendedID, "go test", goEvents("start", "run TestA", "fail"), []string{"fail p|TestA"}},
	{
		unendedID,
		"Playwright",
		playwrightWith(`{"status":"skipped","results":[{"status":"interrupted"}]}`),
		[]string{"fail /ci/e2e/a.spec.js|cart › adds"},
	},
	{
		unendedID,
		"pytest",
		`<testsuite name="pytest"><testcase time="0.0"/></testsuite>`,
		[]string{"error |"},
	},
	{unendedID, "TAP", "1..2\nok 1 a\n", []string{"pass |a", "error |"}},

	{
		countedID,
		"totals are ignored and repeats are kept",
		`<testsuite tests="9" failures="0"><testcase name="a"/><testcase name="a"><skipped/><failure/></testcase>` +
			`</testsuite>`,
		[]string{"pass |a", "fail |a"},
	},
	{
		countedID,
		"only the rows of a data-driven test",
		`<TestRun><Results><UnitTestResult testName="A" outcome="Failed"><InnerResults><UnitTestResult testName="A (1)"/>` +
			`</InnerResults></UnitTestResult></Results></TestRun>`,
		[]string{"fail |A (1)"},
	},
}

func TestFormats(t *testing.T) {
	for _, tt := range samples {
		t.Run(tt.requirement+": "+tt.name, func(t *testing.T) {
			if diff := cmp.Diff(tt.want, outline(mustRead(t, tt.text))); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
}

func TestWhatNamesARequirement(t *testing.T) {
	t.Attr("requirement", "PB-REPORT-007")
	named := []trace.Annotation{{Type: "requirement", Value: "R-1"}}
	for _, tt := range []struct {
		name, text string
		want       trace.Test
	}{
		{"a property", `<testsuite><properties><property name="branch" value="R-9"/></properties>` +
			`<testcase name="a" time="1.5"><properties><property name="requirement">R-1</property></properties></testcase>` +
			`</testsuite>`,
			trace.Test{Duration: 1500 * time.Millisecond, Details: trace.Details{Annotations: named}.OrNil()}},
		{"a suite's requirement", `<testsuite><properties><property name="requirement" value="R-1"/></properties>` +
			`<testcase name="a"/></testsuite>`, trace.Test{Details: trace.Details{Annotations: named}.OrNil()}},
		{"an attribute", `<testsuite><testcase name="a" requirement="R-1"/></testsuite>`, trace.Test{Details: trace.Details{
			Annotations: named,
		}.OrNil()}},
		{"a trait", `<testsuite><testcase name="a"><traits>
			<trait name="requirement" value="R-1"/></traits></testcase></testsuite>`,
			trace.Test{Details: trace.Details{Annotations: named}.OrNil()}},
		{"MSTest's category in JUnit", `<testsuite><testcase name="a">
			<property name="TestCategory" value="R-1"/></testcase></testsuite>`,
			trace.Test{Details: trace.Details{Annotations: []trace.Annotation{{Type: "Category", Value: "R-1"}}}.OrNil()}},
		{"CTRF's labels are no tags", `{"results":{"environment":{"branchName":"R-8"},
			"tests":[{"name":"a","status":"passed","tags":["R-2"],"labels":{"branch":"R-9"}}]}}`,
			trace.Test{Details: trace.Details{
				Annotations: []trace.Annotation{{Type: "branch", Value: "R-9"}}, Tags: []string{"R-2"},
			}.OrNil()}},
		{"Go's Attr", goEvents("run TestA/b") + `{"Action":"attr","Package":"p","Test":"TestA/b","Key":"requirement",` +
			`"Value":"R-1"}` + "\n" + goEvents("pass TestA/b", "pass"),
			trace.Test{Details: trace.Details{Annotations: named, Parts: []string{"TestA", "b"}}.OrNil()}},
		{"Vitest's tags and meta", jestWith("", `"status":"passed","tags":["R-2"],"meta":{"requirement":"R-1"}`),
			trace.Test{Details: trace.Details{
				Annotations: named, Tags: []string{"R-2"}, Parts: []string{"cart", "adds"},
			}.OrNil()}},
		{"Playwright's annotations", playwrightWith(`{"status":"expected","annotations":[{"type":"requirement",` +
			`"description":"R-1"}],"results":[{"status":"passed","annotations":[{"type":"requirement","description":"R-1"}]}]}`),
			trace.Test{Details: trace.Details{Annotations: named}.OrNil()}},
		{"Cucumber's tags", `[{"tags":[{"name":"@R-1"}],"elements":[{"name":"a","tags":[{"name":"@R-1"},"R-2"]}]}]`,
			trace.Test{Details: trace.Details{Tags: []string{"R-1", "R-2"}}.OrNil()}},
		{"categories and traits", `<TestRun><TestDefinitions><UnitTest id="1"><TestCategory>` +
			`<TestCategoryItem TestCategory="R-2"/></TestCategory><Properties><Property><Key>requirement</Key>` +
			`<Value>R-1</Value></Property></Properties></UnitTest></TestDefinitions>
			<Results><UnitTestResult testId="1" outcome="Passed" duration="00:01:01.5"/></Results></TestRun>`,
			trace.Test{Duration: 61500 * time.Millisecond, Details: trace.Details{
				Annotations: named, Tags: []string{"R-2"},
			}.OrNil()}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			ignore := cmpopts.IgnoreFields(
				trace.Test{},
				"Tier",
				"Title",
				"Groups",
				"File",
				"Status",
			)
			if diff := cmp.Diff(
				[]trace.Test{tt.want},
				mustRead(t, tt.text).Tests,
				ignore,
				cmpopts.EquateEmpty(),
			); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
}

func TestFailureTextIsPlainAndBounded(t *testing.T) {
	t.Attr("requirement", "PB-REPORT-008")
	r := mustRead(
		t,
		"<testsuite><testcase name='a\x1b[2J'><failure message='no'>\x1b[31mno\x1b[0m:\x00 1 &lt; 2&#x1B;[0m\r\n"+
			"<![CDATA[at &amp;]]></failure></testcase>"+
			"<testcase name='b'><failure>"+strings.Repeat(
			"é",
			1<<20,
		)+"</failure></testcase></testsuite>",
	)
	if got, want := r.Tests[0].Title+" "+r.Tests[0].Failure(), "a no: 1 < 2\nat &amp;"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := r.Tests[1].Failure(); len(got) > MaxFailure || !strings.HasSuffix(got, "é…") {
		t.Errorf("got %d bytes that end in %q", len(got), got[len(got)-9:])
	}
}

func TestCatalog(t *testing.T) {
	t.Attr("requirement", "PB-REPORT-012")
	for text, want := range map[string][]string{
		"loading\n" + `[{"name":"cart > adds","file":"/ci/a.test.js"}]`: {" /ci/a.test.js|cart adds"},
		playwrightWith(`{"status":"skipped","results":[]}`):             {" /ci/e2e/a.spec.js|cart › adds"},
		"[]": nil,
	} {
		r, err := ReadCatalog("list", strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, outline(r)); diff != "" {
			t.Errorf("(-want +got)\n%s", diff)
		}
	}
}
