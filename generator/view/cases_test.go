package view_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

func TestCasesFoldButNeverAFailure(t *testing.T) {
	t.Attr("requirement", "PB-ADOPT-001")
	var tests []*trace.Test
	add := func(status trace.Status, file string, titles ...string) {
		for _, title := range titles {
			tests = append(tests, &trace.Test{Tier: "unit", File: file, Title: title, Status: status})
		}
	}
	add(trace.Pass, "a", "TestA", "TestA/x", "TestB", "TestA/y", "TestA/z")
	add(trace.Fail, "a", "TestA/f1", "TestA/f2", "TestA/f3")
	add(trace.Flaky, "a", "TestA/flaky")
	add(trace.Skip, "a", "TestA/s1", "TestA/s2", "TestA/s3")
	add(trace.Pass, "b", "TestA/other", "test_few[1]", "test_few[2]", "outline", "outline", "outline")
	var got []string
	items := 0
	for _, line := range view.FoldTests(tests) {
		got = append(got, line.Test.Outcome()+" "+line.String())
		items += len(line.Items)
	}
	want := []string{
		"pass TestA (3 cases)", "pass TestB", "fail TestA/f1", "fail TestA/f2", "fail TestA/f3", "flaky TestA/flaky",
		"skip TestA (3 cases)", "pass TestA/other", "pass test_few[1]", "pass test_few[2]", "pass outline (3 cases)",
	}
	if diff := cmp.Diff(want, got); diff != "" || items != len(tests) {
		t.Errorf("the lines hold %d of %d tests (-want +got):\n%s", items, len(tests), diff)
	}
}

func TestCasesThatTraceInDifferentWaysStayApart(t *testing.T) {
	var traces []trace.Trace
	for _, via := range []trace.Via{trace.ViaTitle, trace.ViaTag, trace.ViaTitle, trace.ViaTitle} {
		traces = append(traces, trace.Trace{Test: &trace.Test{Title: "test_a[1]", Status: trace.Pass}, Via: via})
	}
	got := view.Map(view.FoldTraces(traces), view.Line[trace.Trace].String)
	if diff := cmp.Diff([]string{"test_a (3 cases)", "test_a[1]"}, got); diff != "" {
		t.Error(diff)
	}
}
