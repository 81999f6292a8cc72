package signoff_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/generator/read/signoff"
	"github.com/provedby/provedby/generator/trace"
)

// traced is a project whose one requirement, R-1, has one test.
func traced(all trace.Accepted, text, body string, status trace.Status) *trace.Model {
	r := trace.Requirement{ID: "R-1", Text: text, Modules: []string{"app"}}
	if body != "" {
		r.Columns = []trace.Column{{Name: "Statement", Value: body, InStatement: true}}
	}
	return trace.Link(trace.Input{
		Requirements: []trace.Requirement{
			r,
		},
		Declared: trace.Declare([]string{"R-1"}),
		Accepted: all,
		Tests:    []*trace.Test{{Tier: trace.TierUnit, Title: "R-1", Status: status}},
	})
}

// logged returns the accepted texts with the given log for R-1.
func logged(log ...trace.Acceptance) trace.Accepted {
	logs := map[string]trace.Log{}
	for _, entry := range log {
		entry.ID = "R-1"
		logs[entry.ID] = append(logs[entry.ID], entry)
	}
	return trace.NewAccepted(logs, nil)
}

func TestAfterRun(t *testing.T) {
	t.Attr("requirement", "PB-GATE-025")
	narrow := trace.Acceptance{Number: 1, Text: "Export", By: "Ada", Narrow: true}
	whole := trace.Acceptance{Number: 1, Text: "Export", By: "Ada"}
	extension := trace.Acceptance{Number: 2, Text: "Export\n\nAs CSV."}
	for _, tt := range []struct {
		name, text, body string
		status           trace.Status
		old, want        trace.Accepted
	}{
		{"a first proof", "Export", "", trace.Pass, logged(), logged(trace.Acceptance{Number: 1, Text: "Export"})},
		{"no proof", "Export", "", trace.Fail, logged(), logged()},
		{"a changed text", "Import", "", trace.Pass, logged(whole), logged(whole)},
		{"a new body", "Export", "As CSV.", trace.Pass, logged(whole), logged(whole)},
		{"a narrow entry holds all", "Export", "", trace.Pass, logged(narrow), logged(whole)},
		{"a narrow entry holds a part", "Export", "As CSV.", trace.Pass, logged(narrow), logged(narrow, extension)},
		{"its test fails", "Export", "As CSV.", trace.Fail, logged(narrow), logged(narrow, extension)},
		{"a narrow entry does not hold", "Import", "As CSV.", trace.Pass, logged(narrow), logged(narrow)},
	} {
		t.Run(tt.name, func(t *testing.T) {
			before := traced(tt.old, tt.text, tt.body, tt.status)
			got, changed := signoff.AcceptedAfterRun(tt.old, before)
			if diff := cmp.Diff(got.Logs, tt.want.Logs); diff != "" {
				t.Error(diff)
			}
			if want := !cmp.Equal(tt.old.Logs, tt.want.Logs); changed != want {
				t.Errorf("changed = %v, want %v", changed, want)
			}
			after := traced(got, tt.text, tt.body, tt.status)
			if got, want := after.Requirements[0].Verdict, before.Requirements[0].Verdict; got != want {
				t.Errorf("the verdict is %s, and was %s", got, want)
			}
			if _, again := signoff.AcceptedAfterRun(got, after); again {
				t.Error("a second run changes the entries again")
			}
		})
	}
}
