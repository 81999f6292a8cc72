package plan_test

import (
	"strings"
	"testing"

	"github.com/provedby/provedby/generator/plan"
)

func TestAParentSelectsTheTestsBelowIt(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-020")
	f := load(t, "levels")
	f.commit()
	p := f.expect(plan.Request{BehaviourIDs: []string{"N-1"}}, "adds prints")
	if got := p.Tests[0].Reasons[0]; got != "it proves R-1, below N-1, which was asked for" {
		t.Errorf("the reason is %q", got)
	}
	if len(p.Skipped) != 1 || p.Skipped[0].ID != "R-3" {
		t.Errorf("it skips %v, want only the child with no test", p.Skipped)
	}
	f.write("matrices/app.md", strings.Replace(f.read("matrices/app.md"), "Paper", "Print", 1))
	f.expect(plan.Request{Since: "HEAD"}, "prints")
}

func TestAChangeListsTheAncestorsThatItTouches(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-020")
	p := load(t, "levels").expect(plan.Request{Paths: []string{"add.test.js"}}, "adds")
	var got []string
	for _, b := range p.Behaviours {
		got = append(got, b.ID+": "+b.Reasons[0])
	}
	const want = "N-1: it rests on R-1; S-1: it rests on R-1; R-1: a selected test proves it"
	if strings.Join(got, "; ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}
