package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/generator/trace"
)

// goJUnit expands lines of "fail TestA" or "pass TestA" into gotestsum's suite for the package p.
func goJUnit(results ...string) string {
	text := `<testsuite name="p"><properties><property name="go.version" value="go1.26.0"/></properties>`
	for _, result := range results {
		status, name, _ := strings.Cut(result, " ")
		child := map[string]string{"fail": "<failure/>", "skip": "<skipped/>"}[status]
		text += fmt.Sprintf(`<testcase classname="p" name=%q>%s</testcase>`, name, child)
	}
	return text + "</testsuite>"
}

var goSamples = []sample{
	{retriesID, "a repeat under -count is no retry",
		goEvents("start", "run TestA", "fail TestA", "run TestA", "pass TestA", "fail"),
		[]string{"fail p|TestA"}},
	{retriesID, "a retry by TestMain, which lets the package pass",
		goEvents("start", "run TestA", "fail TestA", "run TestA", "pass TestA", "pass"),
		[]string{"flaky p|TestA"}},
	{retriesID, "a rerun that fails one of its repeats",
		goEvents("fail TestA", "fail", "fail TestA", "pass TestA", "fail"),
		[]string{"fail p|TestA"}},
	{retriesID, "a rerun that is skipped", goEvents("fail TestA", "fail", "skip TestA", "pass"),
		[]string{"fail p|TestA"}},
	{
		retriesID,
		"a rerun of one subtest does not speak for its parent",
		goEvents(
			"fail TestA/x",
			"fail TestA/y",
			"fail TestA",
			"fail",
			"pass TestA/y",
			"pass TestA",
			"pass",
		),
		[]string{"fail p|TestA/x", "flaky p|TestA/y", "fail p|TestA"},
	},
	{
		retriesID,
		"gotestsum's JUnit",
		goJUnit("fail TestA", "fail TestA", "fail TestB", "pass TestC", "pass TestA"),
		[]string{"flaky p|TestA", "fail p|TestB", "pass p|TestC"},
	},
	{retriesID, "gotestsum's JUnit has a parent once for each rerun",
		goJUnit("fail TestA/x", "fail TestA/y", "fail TestA",
			"pass TestA/x", "pass TestA", "pass TestA/y", "pass TestA"),
		[]string{"flaky p|TestA/x", "flaky p|TestA/y", "flaky p|TestA"}},
	{
		retriesID,
		"gotestsum's JUnit under -count=2",
		goJUnit("fail TestA", "pass TestB", "pass TestA", "pass TestB"),
		[]string{"fail p|TestA", "pass p|TestB"},
	},
	{
		retriesID,
		"gotestsum's JUnit under -count=3",
		goJUnit("fail TestA", "pass TestA", "pass TestA"),
		[]string{"fail p|TestA"},
	},
	{
		retriesID,
		"go-junit-report under -count",
		strings.Replace(goJUnit("fail TestA", "pass TestA"), ">", ` id="0">`, 1),
		[]string{"fail p|TestA"},
	},
	{retriesID, "a test of the same name in another package is no retry",
		goJUnit("fail TestA") + strings.ReplaceAll(goJUnit("pass TestA"), `"p"`, `"q"`),
		[]string{"fail p|TestA", "pass q|TestA"}},
	{
		unendedID,
		"a crash before Go 1.20",
		goEvents(
			"run TestA",
		) + `{"Action":"output","Package":"p","Test":"TestA","Output":"FAIL\tp\t1s\n"}` + "\n",
		[]string{"fail p|TestA"},
	},
	{
		outsideID,
		"a build whose package never came",
		`{"Action":"build-fail","ImportPath":"q [q.test]"}` + "\n" + `{"Action":"fail","Package":"p","FailedBuild":"p"}`,
		[]string{"error p|", "error q|"},
	},
}

func TestGoPartsAreTheChainOfSubtests(t *testing.T) {
	t.Attr("requirement", "PB-REPORT-019")
	const name = "TestA/R-01/02"
	one := []string{"TestA", "R-01/02"}
	two := []string{"TestA", "R-01", "02"}
	for _, tt := range []struct {
		name, text string
		want       []string
	}{
		{"a slash in a name", goEvents("run TestA", "run "+name, "pass "+name, "pass TestA", "pass"), one},
		{"a subtest of a subtest", goEvents("run TestA", "run TestA/R-01", "run "+name, "fail"), two},
		{"a sibling that has ended",
			goEvents("run TestA", "run TestA/R-01", "pass TestA/R-01", "run "+name, "fail"), one},
		{"results alone", goEvents("pass "+name, "pass TestA", "pass"), one},
		{"no parents", goEvents("pass "+name, "pass"), two},
		{"a slash in a name, in JUnit", goJUnit("pass "+name, "pass TestA"), one},
		{"a subtest of a subtest, in JUnit", goJUnit("fail "+name, "fail TestA/R-01", "fail TestA"), two},
		{"no parents, in JUnit", goJUnit("pass " + name), two},
		{"JUnit that does not say Go", `<testsuite name="shop"><testcase name="` + name + `"/></testsuite>`, two},
	} {
		t.Run(tt.name, func(t *testing.T) {
			parts := map[string][]string{}
			for _, test := range mustRead(t, tt.text).Tests {
				parts[test.Title] = test.Parts()
			}
			if diff := cmp.Diff(tt.want, parts[name]); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
}

func TestASkippedSubtestHasItsParentsAttributes(t *testing.T) {
	t.Attr("requirement", provesID)
	attr := `{"Action":"attr","Package":"p","Test":"TestA","Key":"requirement","Value":"R-1"}` + "\n"
	r := mustRead(t, goEvents("run TestA")+attr+goEvents("skip TestA/b", "pass TestA", "pass"))
	want := []trace.Annotation{{Type: "requirement", Value: "R-1"}}
	if diff := cmp.Diff(want, r.Tests[1].Annotations()); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}
