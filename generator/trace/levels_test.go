package trace

import (
	"fmt"
	"strings"
	"testing"
)

// family is the need N-1 with the children.
func family() []Requirement {
	return []Requirement{{ID: "N-1"}, {ID: "R-1", ParentIDs: "N-1"}, {ID: "R-2", ParentIDs: "N-1, N-1"}}
}

func TestVerdictsRollUp(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-050")
	for _, tt := range []struct {
		name, results string
		change        func(in *Input)
		want          Verdict
		ownGap        bool
	}{
		{name: "no proof", want: Untested},
		{name: "all children", results: "pass:R-1/2", want: Verified},
		{name: "one child", results: "pass:R-1", want: Partial},
		{name: "its own test alone", results: "pass:N-1", want: Partial},
		{name: "skipped children", results: "skip:R-1/2", want: Partial},
		{name: "a failing child", results: "pass:N-1 fail:R-1", want: Failing},
		{name: "its own failure", results: "fail:N-1 pass:R-1/2", want: Failing, ownGap: true},
		{name: "a flaky child", results: "flaky:R-1", want: FlakyVerdict},
		{name: "its own skip", results: "skip:N-1 pass:R-1/2", want: Partial, ownGap: true},
		{
			name: "a retired child does not count", results: "pass:R-1 fail:R-2", want: Verified,
			change: func(in *Input) { in.Requirements[2].Status = "withdrawn" },
		},
		{
			name: "its evidence type wants a test of its own", results: "pass:R-1/2", want: Partial, ownGap: true,
			change: func(in *Input) { in.Requirements[0].EvidenceType = "unit" },
		},
		{
			name: "a suspect child", results: "pass:R-1 flaky:R-2", want: Suspect,
			change: func(in *Input) { in.Accepted.Requirements = map[string]Acceptance{"R-1": {Text: "Other."}} },
		},
		{
			name: "its own text", results: "pass:R-1/2", want: Suspect, ownGap: true,
			change: func(in *Input) { in.Accepted.Requirements = map[string]Acceptance{"N-1": {Text: "Other."}} },
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			in := Input{Requirements: family()}
			if tt.change != nil {
				tt.change(&in)
			}
			var tests []string
			for result := range strings.FieldsSeq(tt.results) {
				tests = append(tests, "unit:"+result)
			}
			need := linked(in, tests...).Requirement("N-1")
			if need.Verdict != tt.want || need.OwnGap != tt.ownGap || len(need.Children) != 2 {
				t.Errorf("got %s, own gap %v, want %s, %v", need.Verdict, need.OwnGap, tt.want, tt.ownGap)
			}
			if (need.OwnVerdict() != Verified) != tt.ownGap {
				t.Errorf("its own verdict is %s, want a gap: %v", need.OwnVerdict(), tt.ownGap)
			}
			if (need.Remedy() == "") != (tt.want == Verified) {
				t.Errorf("%s has the remedy %q", need.Verdict, need.Remedy())
			}
		})
	}
}

func TestALongChainAndALatticeRollUp(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-050")
	const levels = 10_000
	requirements := []Requirement{{ID: "A-0"}, {ID: "B-0"}}
	for i := 1; i <= levels; i++ {
		parents := fmt.Sprintf("A-%d, B-%[1]d", i-1)
		requirements = append(requirements,
			Requirement{ID: fmt.Sprint("A-", i), ParentIDs: parents}, Requirement{ID: fmt.Sprint("B-", i), ParentIDs: parents})
	}
	m := linked(Input{Requirements: requirements}, fmt.Sprint("unit:fail:B-", levels))
	if got := m.Requirement("A-0").Verdict; got != Failing {
		t.Errorf("the top is %s, want failing", got)
	}
}

func TestFlawsOfLevels(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-051")
	derived := func(reason string) []Column { return []Column{{Name: "Derived", Value: reason}} }
	m := linked(Input{
		ParentModules: map[string][]string{"app": {"needs"}},
		Requirements: []Requirement{
			{ID: "N-1", Modules: []string{"needs"}}, {ID: "N-2", Modules: []string{"needs"}, Status: "retired"},
			{ID: "R-1", ParentIDs: "N-1", Line: 1}, {ID: "R-1.1", ParentIDs: "R-1", Line: 2},
			{ID: "R-2", Columns: derived("The platform asks for it."), ParentIDs: "-", Line: 3},
			{ID: "R-3", Columns: derived("yes"), Line: 4}, {ID: "R-4", ParentIDs: "N-2, R-1", Line: 5},
			{ID: "R-5", ParentIDs: "N-1, N-9", Line: 6},
			{ID: "R-6", ParentIDs: "N-1, R-7", Line: 7}, {ID: "R-7", ParentIDs: "N-1, R-8", Line: 8},
			{ID: "R-8", ParentIDs: "N-1, R-6", Line: 9},
			{ID: "R-9", ParentIDs: "N-1, R-1 to R-3", Line: 10}, {ID: "R-10", ParentIDs: "~~R-2~~ N-1", Line: 11},
		},
	})
	var got []string
	for _, d := range m.Diagnostics.Sorted() {
		got = append(got, fmt.Sprint(d.Line, " ", d.Code))
	}
	const want = "4 orphan, 5 orphan, 6 unresolved-id, 7 cycle, 10 parents, 11 parents"
	if strings.Join(got, ", ") != want || !strings.Contains(m.Diagnostics.Error(), "R-6 -> R-7 -> R-8 -> R-6") {
		t.Errorf("got %v, want %s", m.Diagnostics, want)
	}
}

func TestAParentMayNameItsChildren(t *testing.T) {
	t.Attr("requirement", "PB-SRC-031")
	in := Input{Requirements: append(family(), Requirement{ID: "R-3"})}
	in.Requirements[0].Columns = []Column{{Name: ChildrenColumn, Value: "R-1, R-3, R-9"}}
	m := linked(in, "unit:pass:R-1/2", "unit:fail:R-3")
	need := m.Requirement("N-1")
	if need.Verdict != Failing || len(need.Children) != 3 {
		t.Errorf("got %s with %d children, want failing with 3", need.Verdict, len(need.Children))
	}
	if !strings.Contains(m.Diagnostics.Error(), "N-1 has the child R-9, which no matrix declares") {
		t.Errorf("got %v, want a warning of R-9", m.Diagnostics)
	}
}
