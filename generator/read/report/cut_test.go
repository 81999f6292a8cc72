package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/seeded"
)

// drawnRun has the statuses of the tests of each group.
type drawnRun [][]trace.Status

var drawnRuns = rapid.SliceOfN(
	rapid.SliceOfN(
		rapid.SampledFrom([]trace.Status{trace.Pass, trace.Fail, trace.Skip}),
		1,
		2,
	),
	1,
	2,
)

// spelling is how a format writes a test that passes, fails or is skipped. In each,
// NAME stands for the test's name.
type spelling struct{ pass, fail, skip string }

// sameSpelling puts each of three words in the place of STATUS.
func sameSpelling(text, pass, fail, skip string) spelling {
	with := func(word string) string { return strings.ReplaceAll(text, "STATUS", word) }
	return spelling{with(pass), with(fail), with(skip)}
}

// write spells the tests of each group, wraps them in group, and joins all with sep.
// In group, TESTS stands for the tests, COUNT for their count, and ENDING for the
// group's own result.
func (run drawnRun) write(test spelling, group, sep string) string {
	var groups []string
	for g, statuses := range run {
		var tests []string
		for i, status := range statuses {
			text := map[trace.Status]string{trace.Pass: test.pass, trace.Fail: test.fail, trace.Skip: test.skip}[status]
			tests = append(
				tests,
				strings.ReplaceAll(text, "NAME", fmt.Sprintf("TestR-%d%d", g+1, i)),
			)
		}
		ending, not := "pass", ""
		if slices.Contains(statuses, trace.Fail) {
			ending, not = "fail", "not "
		}
		text := strings.ReplaceAll(group, "TESTS", strings.Join(tests, sep))
		fill := strings.NewReplacer("GROUP", fmt.Sprint("g", g), "COUNT", fmt.Sprint(len(tests)),
			"ENDING", ending, "NOT ", not)
		groups = append(groups, fill.Replace(text))
	}
	return strings.Join(groups, sep)
}

// reports writes the run in each format, and in each layout of TAP and go test.
func (run drawnRun) reports() map[string]string {
	record := func(text string) spelling { return sameSpelling(text, "passed", "failed", "skipped") }
	list := func(text string) string { return run.write(record(text), "TESTS", ",") }
	event := func(action string) string { return `{"Action":"` + action + `","Package":"GROUP"}` + "\n" }
	testEvents := sameSpelling(`{"Action":"run","Package":"GROUP","Test":"NAME"}`+"\n"+
		`{"Action":"STATUS","Package":"GROUP","Test":"NAME"}`+"\n", "pass", "fail", "skip")
	point := spelling{"ok - NAME\n", "not ok - NAME\n", "ok - NAME # SKIP\n"}
	inner := spelling{"    " + point.pass, "    " + point.fail, "    " + point.skip}
	testPlan := fmt.Sprintf("1..%d\n", len(slices.Concat(run...)))
	groupPlan := fmt.Sprintf("1..%d\n", len(run))
	mocha := `{"title":"NAME"},`
	mochaList := func(only spelling) string { return strings.TrimSuffix(run.write(only, "TESTS", ""), ",") }
	junitCase := sameSpelling(
		`<testcase name="NAME">STATUS</testcase>`,
		"",
		"<failure/>",
		"<skipped/>",
	)
	trxResult := sameSpelling(
		`<UnitTestResult testName="NAME" outcome="STATUS"/>`,
		"Passed",
		"Failed",
		"NotExecuted",
	)
	return map[string]string{
		"JUnit": "<testsuites>" + run.write(
			junitCase,
			"<testsuite>TESTS</testsuite>",
			"\n",
		) + "</testsuites>",
		"TRX": "<TestRun><Results>" + run.write(
			trxResult,
			"TESTS",
			"\n",
		) + "</Results></TestRun>",
		"Jest": `{"testResults":[{"name":"a","assertionResults":[` +
			list(`{"title":"NAME","status":"STATUS"}`) + "]}]}",
		"Playwright": `{"config":{},"suites":[{"specs":[` +
			list(`{"title":"NAME","tests":[{"results":[{"status":"STATUS"}]}]}`) + "]}]}",
		"CTRF":     `{"results":{"tests":[` + list(`{"name":"NAME","status":"STATUS"}`) + "]}}",
		"testthat": "[" + list(`{"test":"NAME","status":"STATUS"}`) + "]",
		"Cucumber": "[" + list(
			`{"elements":[{"name":"NAME","steps":[{"result":{"status":"STATUS"}}]}]}`,
		) + "]",
		"Mocha": mochaWith(mochaList(spelling{skip: mocha}), mochaList(spelling{fail: mocha}),
			mochaList(spelling{pass: mocha})),
		"go test":             run.write(testEvents, event("start")+"TESTS"+event("ENDING"), ""),
		"go test before 1.20": run.write(testEvents, event("output")+"TESTS"+event("ENDING"), ""),
		"go test, building": run.write(testEvents,
			`{"Action":"build-output"}`+"\n"+event("start")+"TESTS"+event("ENDING"), ""),
		"TAP, plan first": testPlan + run.write(point, "TESTS", ""),
		"TAP, plan last":  run.write(point, "TESTS", "") + testPlan,
		"TAP, subtests, plan first": groupPlan + run.write(inner,
			"# Subtest: GROUP\nTESTS    1..COUNT\nNOT ok - GROUP\n", ""),
		"TAP, subtests, plan last": run.write(
			inner,
			"TESTS    1..COUNT\nNOT ok - GROUP\n",
			"",
		) + groupPlan,
		"TAP, braces": groupPlan + run.write(
			inner,
			"NOT ok - GROUP {\n    1..COUNT\nTESTS}\n",
			"",
		),
	}
}

// taggedReports writes the run in the formats whose users trace by tags.
func (run drawnRun) taggedReports() map[string]string {
	robot := sameSpelling(robotTest("NAME", "STATUS", ""), "PASS", "FAIL", "SKIP")
	nunit := sameSpelling(`<test-case name="NAME" result="STATUS"/>`, "Passed", "Failed", "Skipped")
	xunit := sameSpelling(`<test name="NAME" result="STATUS"/>`, "Pass", "Fail", "Skip")
	message := sameSpelling(planned("NAME", 1)+tried("NAME", 1, "STATUS"), "PASSED", "FAILED", "SKIPPED")
	return map[string]string{
		"Robot":             robotWith(run.write(robot, `<suite name="GROUP">TESTS</suite>`, "\n")),
		"NUnit":             "<test-run>" + run.write(nunit, "<test-suite>TESTS</test-suite>", "\n") + "</test-run>",
		"xUnit.net":         "<assemblies>" + run.write(xunit, "<assembly>TESTS</assembly>", "\n") + "</assemblies>",
		"Cucumber Messages": runStart + run.write(message, "TESTS", "") + runEnd,
	}
}

// endsAGoPackage reports whether text ends with a package's last event. go test has
// no event for the end of a run, so this is all that a whole report shows too.
func endsAGoPackage(text string) bool {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	last := lines[len(lines)-1]
	isResult := strings.HasPrefix(last, `{"Action":"pass"`) ||
		strings.HasPrefix(last, `{"Action":"fail"`)
	return isResult && strings.HasSuffix(last, "}") && !strings.Contains(last, `"Test"`)
}

// A report that is cut at any byte is refused, fails as a whole, or has lost nothing.
func TestACutReportIsNoGreener(t *testing.T) {
	t.Attr("requirement", "PB-REPORT-020")
	tried := map[string]bool{}
	seeded.Check(t, func(t *rapid.T) {
		run := drawnRun(drawnRuns.Draw(t, "run"))
		reports := run.reports()
		maps.Copy(reports, run.taggedReports())
		for format, text := range reports {
			if tried[text] {
				continue
			}
			whole, err := Read(format, strings.NewReader(text))
			if err != nil || len(whole.Errors) > 0 ||
				len(whole.Tests) != len(slices.Concat(run...)) {
				t.Fatalf("%s: got %+v and %v from\n%s", format, whole, err, text)
			}
			for end := range len(text) {
				checkCut(t, whole, text[:end])
			}
			tried[text] = true
		}
	})
}

func checkCut(t *rapid.T, whole *Report, text string) {
	cut, err := Read(whole.Name, strings.NewReader(text))
	if err != nil || endsAGoPackage(text) {
		return
	}
	failsWhole := slices.ContainsFunc(
		cut.Errors,
		func(e Error) bool { return e.File == "" && e.Group == "" },
	)
	if !failsWhole && !slices.Equal(outline(cut), outline(whole)) {
		t.Fatalf(
			"%s: got %q, want %q or an error, from\n%s",
			whole.Name,
			outline(cut),
			outline(whole),
			text,
		)
	}
}
