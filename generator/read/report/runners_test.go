package report

// behaveWith is a feature of behave's, which has that status.
func behaveWith(status, elements string) string {
	return `[{"keyword":"Feature","location":"a.feature:1","status":"` + status + `","elements":[` + elements + `]}]`
}

// behaveScenario has one step.
func behaveScenario(name, status, step string) string {
	return `{"type":"scenario","name":"` + name + `","location":"a.feature:` + name + `","status":"` + status +
		`","steps":[{"result":{"status":"` + step + `"}}]}`
}

func mochaWith(pending, failures, passes string) string {
	return `{"stats":{"passes":9},"tests":[],"pending":[` + pending + `],"failures":[` + failures +
		`],"passes":[` + passes + `]}`
}

const xdistCases = `<testcase classname="t" name="a"/><testcase classname="t" name="b"/>
	<testcase classname="u" name="a"/><testcase classname="t" name="a"/>
	<testcase classname="t" name="b"><failure/></testcase>`

var xdistOutline = []string{"flaky |shop › t › a", "fail |shop › t › b", "pass |shop › u › a"}

// runnerSamples have the shapes that node 20 and 26, pytest 9, behave 1.3, Mocha 12,
// Vitest 4, TestNG and PHPUnit write.
var runnerSamples = []sample{
	{
		formatsID,
		"Mocha",
		mochaWith(
			`{"title":"a","fullTitle":"a"}`,
			`{"title":"b","fullTitle":"cart b","err":{"message":"no"}}`,
			`{"title":"c","fullTitle":"cart sum c","file":"t/a.js","currentRetry":0,"err":{}}`,
		),
		[]string{"skip |a", "fail |cart › b", "pass t/a.js|cart sum › c"},
	},
	{
		formatsID,
		"counts under Mocha's keys",
		`{"records":[{"test":"a","status":"pass"}],"failures":0}`,
		[]string{"pass |a"},
	},

	{retriesID, "Mocha", mochaWith("", "", `{"title":"a","currentRetry":1}`), []string{"flaky |a"}},
	{
		retriesID,
		"pytest under xdist, with a suite name",
		`<testsuites name="pytest tests"><testsuite name="shop">` + xdistCases + `</testsuite></testsuites>`,
		xdistOutline,
	},
	{
		retriesID,
		"older pytest with a suite name",
		`<testsuite name="shop" errors="0" failures="1" skipped="0" tests="3" time="1">` + xdistCases + `</testsuite>`,
		xdistOutline,
	},
	{retriesID, "pytest, written again by another tool",
		`<testsuite><testcase classname="t.test_a" name="test_a"/>
			<testcase classname="t.test_a" name="test_a"/></testsuite>`,
		[]string{"flaky |t.test_a › test_a"}},
	{retriesID, "pytest in two suites is no retry",
		`<testsuite name="pytest"><testcase name="a"/></testsuite>
			<testsuite name="pytest"><testcase name="a"/></testsuite>`,
		[]string{"pass |a", "pass |a"}},
	{
		retriesID,
		"pytest's failed teardown is no try",
		`<testsuite name="pytest"><testcase name="a"><error/></testcase><testcase name="a"/></testsuite>`,
		[]string{"fail |a", "pass |a"},
	},
	{
		retriesID,
		"behave",
		behaveWith(
			"passed",
			behaveScenario("a", "failed", "failed")+","+behaveScenario("a", "passed", "passed"),
		),
		[]string{"flaky a.feature|a"},
	},
	{
		countedID,
		"the rows of a Java test are no retries",
		`<testsuite><testcase classname="ATest" name="testA"/><testcase classname="ATest" name="testA"/></testsuite>`,
		[]string{"pass |ATest › testA", "pass |ATest › testA"},
	},

	{
		provesID,
		"node's expected failure",
		"ok 1 - a # EXPECTED FAILURE\nok 2 - b # EXPECTED FAILURE bug 3\nnot ok 3 - c # EXPECTED FAILURE\n1..3\n",
		[]string{"skip |a", "skip |b", "fail |c"},
	},
	{
		provesID,
		"TestNG's ignored",
		`<testsuite><testcase name="a"><ignored/></testcase></testsuite>`,
		[]string{"skip |a"},
	},
	{
		provesID,
		"PHPUnit's warning",
		`<testsuite><testcase name="a"><warning/></testcase></testsuite>`,
		[]string{"skip |a"},
	},
	{provesID, "a status as an element or a flag",
		`<testsuite><testcase name="a"><aborted/></testcase><testcase name="b" disabled="true"/>
		<testcase name="c" disabled="false"><system-out><skipped/></system-out></testcase></testsuite>`,
		[]string{"fail |a", "skip |b", "pass |c"}},
	{provesID, "behave's pending and dry steps",
		behaveWith("passed", behaveScenario("a", "passed", "pending_warn")+","+
			behaveScenario("b", "untested", "untested_undefined")+","+
			behaveScenario("c", "untested", "untested_pending")),
		[]string{"skip a.feature|a", "skip a.feature|b", "skip a.feature|c"}},

	{
		outsideID,
		"behave's cleanup of a scenario",
		behaveWith("error", behaveScenario("a", "cleanup_error", "passed")),
		[]string{"fail a.feature|a"},
	},
	{
		outsideID,
		"behave's status on a rule's background",
		behaveWith(
			"error",
			behaveScenario("a", "", "passed")+`,{"type":"background","status":"hook_error"}`,
		),
		[]string{"fail a.feature|a"},
	},
	{
		outsideID,
		"behave's hook of a feature",
		behaveWith("hook_error", behaveScenario("a", "passed", "passed")),
		[]string{"pass a.feature|a", "error a.feature|"},
	},
	{
		outsideID,
		"behave's hook of a rule",
		behaveWith("error", behaveScenario("a", "passed", "passed")),
		[]string{"pass a.feature|a", "error a.feature|"},
	},
	{outsideID, "TestNG's hooks",
		`<testsuite><testcase classname="A" name="@AfterClass tidy"><failure/></testcase>
		<testcase classname="A" name="@AfterSuite stop"><failure/></testcase></testsuite>`,
		[]string{"error |A", "error |"}},
	{outsideID, "Mocha's hooks",
		mochaWith("", `{"fullTitle":"cart \"after all\" hook","file":"t/a.js"},
			{"fullTitle":"\"after all\" hook in \"{root}\"","file":"t/a.js"},
			{"title":"Uncaught error outside test suite"}`, ""),
		[]string{"error t/a.js|", "error |", "error |"}},
	{
		outsideID,
		"a file of Vitest's in TAP",
		"1..1\nnot ok 1 - t/a.test.js\n",
		[]string{"error t/a.test.js|"},
	},

	{
		emptyID,
		"node's TAP",
		"ok 1 - R-1.test.js\nok 2 - R-2_test.mjs\nok 3 - /my dir/R-3.js\nok 4 - my dir/R-4.test.ts\n" +
			"ok 5 - loads lib/a.js\n1..5\n",
		[]string{"pass |loads lib/a.js"},
	},
	{emptyID, "node's JUnit",
		`<testsuites><testcase name="/ci/R-1.test.js" classname="test"/>
		<testcase name="my dir\R 2.js" classname="test" file="C:\ci\my dir\R 2.js"/>
		<testcase name="R-3.js" classname="test" file="/ci/a.test.js"/></testsuites>`,
		[]string{"pass /ci/a.test.js|R-3.js"}},
	{emptyID, "an empty plan below a file", "    1..0\nok 1 - t/R-1.js\n1..1\n", nil},
	{emptyID, "CTRF", `{"results":{"tests":[{"name":"R-1.test.js","status":"passed"}]}}`, nil},
	{emptyID, "a fixture in a group is a test", "    ok 1 - a.js\n    1..1\nok 1 - parses\n1..1\n",
		[]string{"pass |parses › a.js"}},

	{
		planID,
		"a number past the plan",
		"1..2\nok 1 a\nok 3 b\n",
		[]string{"pass |a", "pass |b", "error |"},
	},
	{planID, "the number 0", "ok 0 a\n1..1\n", []string{"pass |a", "error |"}},
	{
		planID,
		"a repeated number",
		"1..2\nok 1 a\nok 1 b\n",
		[]string{"pass |a", "pass |b", "error |"},
	},
	{planID, "a subtest's number", "    ok 7 a\n    1..1\nok 1 cart\n1..1\n",
		[]string{"pass |cart › a", "error |cart"}},
	{planID, "any order", "1..2\nok 2 a\nok 1 b\n", []string{"pass |a", "pass |b"}},
	{planID, "streams one after another", "ok 1 a\n1..1\n1..2\nok 1 b\nok 2 c\n",
		[]string{"pass |a", "pass |b", "pass |c"}},
	{
		planID,
		"node numbers files apart",
		"ok 1 - a\nok 2 - b\nok 2 - t/c.js\n1..3\n",
		[]string{"pass |a", "pass |b"},
	},
	{
		planID,
		"Mocha's hook has a test's number",
		"not ok 1 cart \"before all\" hook\nok 1 till a\n1..2\n",
		[]string{"pass |till a", "error |cart"},
	},
	{planID, "a title that ends in a brace", "ok 1 - a {\n1..1", []string{"pass |a"}},
}
