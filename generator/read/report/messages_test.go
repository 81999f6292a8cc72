package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/provedby/provedby/generator/trace"
)

const (
	runMeta  = `{"meta":{"protocolVersion":"32.2.0"}}` + "\n"
	runStart = runMeta + `{"testRunStarted":{}}` + "\n"
	runEnd   = `{"testRunFinished":{"success":true}}` + "\n"
	runFails = `{"testRunFinished":{"success":false}}` + "\n"
)

// planned is a scenario of one step, and its case of that many steps and hooks.
func planned(name string, steps int) string {
	list := strings.TrimSuffix(strings.Repeat("{},", steps), ",")
	return fmt.Sprintf(`{"pickle":{"id":%[1]q,"name":%[1]q,"steps":[{}]}}`+"\n"+
		`{"testCase":{"id":%[1]q,"pickleId":%[1]q,"testSteps":[%s]}}`+"\n", name, list)
}

// begun is a try of a scenario that has not ended.
func begun(name string, try int, statuses ...string) string {
	text := fmt.Sprintf(`{"testCaseStarted":{"id":"%s%d","testCaseId":%[1]q}}`+"\n", name, try)
	for _, status := range statuses {
		const step = `{"testStepFinished":{"testCaseStartedId":"%s%d","testStepResult":{"status":%q}}}` + "\n"
		text += fmt.Sprintf(step, name, try, status)
	}
	return text
}

func ended(name string, try int) string {
	return fmt.Sprintf(`{"testCaseFinished":{"testCaseStartedId":"%s%d"}}`+"\n", name, try)
}

func tried(name string, try int, statuses ...string) string {
	return begun(name, try, statuses...) + ended(name, try)
}

// ranOnce is a scenario that is named after the statuses of its steps and hooks.
func ranOnce(statuses ...string) string {
	name := strings.Join(statuses, " ")
	return planned(name, len(statuses)) + tried(name, 1, statuses...)
}

var messageSamples = []sample{
	{formatsID, "Cucumber Messages among other output",
		"> shop@1.0.0 test\n" + runStart + "hello\n" + `{"level":30}` + "\n" + ranOnce("PASSED") + ranOnce("FAILED") +
			ranOnce("AMBIGUOUS") + runFails + "3 scenarios\n",
		[]string{"pass |PASSED", "fail |FAILED", "fail |AMBIGUOUS"}},
	{formatsID, "shards that use the same IDs",
		runStart + planned("a", 1) + tried("a", 1, "FAILED") + runFails +
			runStart + planned("a", 1) + tried("a", 1, "PASSED") + runEnd,
		[]string{"fail |a", "pass |a"}},
	{formatsID, "a log line with the key meta",
		`{"meta":{"host":"ci"}}` + "\n" + jestWith("", `"status":"passed"`), []string{"pass a.test.js|cart adds"}},
	{provesID, "steps that prove nothing",
		runStart + ranOnce("SKIPPED") + ranOnce("PASSED", "PENDING") + ranOnce("UNDEFINED") + ranOnce("UNKNOWN") + runFails,
		[]string{"skip |SKIPPED", "skip |PASSED PENDING", "skip |UNDEFINED", "skip |UNKNOWN"}},
	{provesID, "a scenario of hooks alone",
		runStart + strings.Replace(ranOnce("PASSED"), `"steps":[{}]`, `"steps":[]`, 1) + runEnd, []string{"skip |PASSED"}},
	{provesID, "a step with no result, and a scenario that never started",
		runStart + planned("a", 2) + planned("b", 1) + tried("a", 1, "PASSED") + runEnd, []string{"skip |a", "skip |b"}},
	{countedID, "a scenario that was filtered out",
		runStart + `{"pickle":{"id":"x","name":"x"}}` + "\n" + ranOnce("PASSED") + runEnd, []string{"pass |PASSED"}},
	{retriesID, "Cucumber's tries, side by side",
		runStart + planned("a", 1) + planned("b", 1) + begun("a", 1, "FAILED") + tried("b", 1, "FAILED") + ended("a", 1) +
			tried("a", 2, "PASSED") + tried("b", 2, "FAILED") + runFails,
		[]string{"flaky |a", "fail |b"}},
	{unendedID, "a scenario that never ended",
		runStart + planned("a", 1) + begun("a", 1, "PASSED") + runEnd, []string{"fail |a"}},
	{outsideID, "a failed After", runStart + ranOnce("PASSED", "FAILED") + runFails, []string{"fail |PASSED FAILED"}},
	{outsideID, "a failed AfterAll",
		runStart + ranOnce("PASSED") + `{"testRunHookFinished":{"result":{"status":"FAILED"}}}` + "\n" + runFails,
		[]string{"pass |PASSED", "error |"}},
	{outsideID, "a run that fails though no step does",
		runStart + ranOnce("PASSED") + runFails, []string{"pass |PASSED", "error |"}},
	{outsideID, "an exception beside a failed step",
		runStart + ranOnce("FAILED") + `{"testRunFinished":{"success":false,"exception":{}}}`,
		[]string{"fail |FAILED", "error |"}},
	{outsideID, "a feature that does not parse",
		runMeta + `{"parseError":{"source":{"uri":"a.feature"}}}` + "\n", []string{"error a.feature|", "error |"}},
}

func TestAnOutlinesRowHasItsFeatureRuleAndTags(t *testing.T) {
	t.Attr("requirement", "PB-REPORT-007")
	const document = `{"gherkinDocument":{"feature":{"name":"Cart","children":[` +
		`{"rule":{"name":"R-3 sums","children":[{"scenario":{"id":"outline"}}]}}]}}}` + "\n"
	const row = `"uri":"a.feature","astNodeIds":["outline","row"],"tags":[{"name":"@R-1"},{"name":"@R-2"}],"steps"`
	got := mustRead(t, runStart+document+strings.Replace(ranOnce("PASSED"), `"steps"`, row, 1)+runEnd).Tests[0]
	if got.FullTitle() != "Cart › R-3 sums › PASSED" || got.File != "a.feature" || got.Status != trace.Pass ||
		!slices.Equal(got.Tags(), []string{"R-1", "R-2"}) {
		t.Errorf("got %+v", got)
	}
}
