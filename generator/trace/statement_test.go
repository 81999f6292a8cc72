package trace

import (
	"slices"
	"testing"
)

func TestTheStatementIsWhole(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-009")
	r := &Requirement{Text: "It stops.", Columns: []Column{
		{Name: "Limit", Value: "10 ml", InStatement: true},
		{Name: "Owner", Value: "Lab"},
		{Name: "acceptance criteria", Value: "It beeps.", InStatement: true},
		{Name: "Given", Value: "a dose"},
		{Name: "Title", Value: "Dose limit", InStatement: true},
	}}
	const want = "Dose limit\n\nIt stops.\n\nAcceptance Criteria:\nIt beeps.\n\nLimit:\n10 ml\nGiven a dose"
	for range 2 {
		if got := r.Statement(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		slices.Reverse(r.Columns)
	}
	narrow := Acceptance{Text: "It stops.\nGiven a dose", Narrow: true}
	whole := Acceptance{Text: narrow.Text}
	if !narrow.Holds(r) || whole.Holds(r) {
		t.Errorf("the narrow entry holds: %v, and the whole one: %v; want only the first", narrow.Holds(r), whole.Holds(r))
	}
}
