package suite_test

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/suite"
	"github.com/provedby/provedby/internal/fixture"
)

const project = `
-- green.xml --
<testsuite><testcase name="adds"/></testsuite>
-- red.xml --
<testsuite><testcase name="adds"><failure/></testcase></testsuite>
-- out/old.xml --
<testsuite><testcase name="is from an earlier run"/></testsuite>
`

func newJob(t *testing.T) suite.Job {
	return suite.Job{
		Suite:       &registry.Suite{ID: "unit", Report: "out/*.xml"},
		Root:        fixture.Dir(t, project),
		Destination: filepath.Join(t.TempDir(), "a report"),
	}
}

func TestOnlyTheReportsOfThisRunCount(t *testing.T) {
	for command, want := range map[string][]string{
		"true":                     nil,
		"cp green.xml out/new.xml": {"out/new.xml"},
		"cp green.xml '{report}'":  {"the report of the suite unit"},
		"mkdir {report} && cp *.xml {report}": {
			"the report of the suite unit/green.xml", "the report of the suite unit/red.xml",
		},
	} {
		result, err := newJob(t).Execute(t.Context(), command)
		if err != nil || result.Exit != nil {
			t.Fatalf("%s: got %+v, %v", command, result, err)
		}
		var got []string
		for _, source := range result.Reports {
			got = append(got, source.Name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got the reports %q, want %q", command, got, want)
		}
	}
}

func TestAFailedCommandNeverLeavesAGreenReport(t *testing.T) {
	for command, wantErrors := range map[string]int{
		"cp green.xml {report}":         0,
		"cp green.xml {report}; exit 3": 1,
		"cp red.xml {report}; exit 3":   0,
	} {
		result, err := newJob(t).Execute(t.Context(), command)
		if err != nil {
			t.Fatal(err)
		}
		reports, err := result.Read()
		if err != nil || len(reports) != 1 || len(reports[0].Errors) != wantErrors {
			t.Errorf("%s: got %+v, %v; want %d failures outside tests", command, reports, err, wantErrors)
		}
	}
}

func TestAStoppedRunHasNoResult(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	stop()
	if result, err := newJob(t).Execute(ctx, "cp green.xml {report}"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %+v, %v; want it cancelled", result, err)
	}
}
