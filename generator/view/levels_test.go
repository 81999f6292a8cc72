package view_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// linked traces requirements that are written "ID<PARENT,PARENT=RESULT,RESULT". In place
// of a result, "retired" retires one and "waived" gives it a waiver.
func linked(rows string) *trace.Model {
	var in trace.Input
	for row := range strings.FieldsSeq(rows) {
		row, results, _ := strings.Cut(row, "=")
		id, parents, _ := strings.Cut(row, "<")
		r := trace.Requirement{ID: id, ParentIDs: parents, File: "app.md", Modules: []string{"app"}}
		for result := range strings.SplitSeq(results, ",") {
			switch result {
			case "":
			case "retired":
				r.Status = result
			case "waived":
				in.Waivers = append(in.Waivers, trace.Waiver{ID: id})
			default:
				test := &trace.Test{Tier: "unit", Title: "t", IDs: []string{id}, Status: trace.Status(result)}
				in.Tests = append(in.Tests, test)
			}
		}
		in.Requirements = append(in.Requirements, r)
	}
	in.Declared = trace.DeclareAll(in.Requirements)
	return trace.Link(in)
}

// lattice has two requirements on each level, both children of both above. The last one fails.
func lattice(levels int) *trace.Model {
	var rows strings.Builder
	rows.WriteString("A-1 B-1")
	for i := 2; i <= levels; i++ {
		fmt.Fprintf(&rows, " A-%[1]d<A-%[2]d,B-%[2]d=pass B-%[1]d<A-%[2]d,B-%[2]d", i, i-1)
	}
	return linked(rows.String() + "=fail")
}

func ids(requirements []*trace.Requirement) string {
	return strings.Join(view.Map(requirements, view.ID), " ")
}

func TestLevels(t *testing.T) {
	for _, tt := range []struct{ name, rows, want string }{
		{"no parents", "R-1 R-2", "unlinked: R-1 R-2"},
		{"a child is below all of its parents", "N-1 S-1<N-1 R-1<N-1,S-1", "N: N-1; S: S-1; R: R-1; unlinked: "},
		{
			"an orphan stands with its kind", "N-1 N-2 S-1<N-1 S-2 R-1<S-2 X-1",
			"N: N-1 N-2; S: S-1 S-2; R: R-1; unlinked: X-1",
		},
		{"one kind on several levels", "R-1 R-2<R-1 R-3", "R: R-1 R-3; R: R-2; unlinked: "},
		{"numbered items", "R-1 R-1.1<R-1 R-2", "R: R-1 R-2; R: R-1.1; unlinked: "},
		{"what is retired has no level", "N-1=retired S-1<N-1 R-1<S-1 R-2<R-1=retired", "S: S-1; R: R-1; unlinked: "},
		{"no level is empty", "N-1 S-1<N-1 N-2<S-1", "N: N-1; S: S-1; N: N-2; unlinked: "},
	} {
		levels := view.LevelsOf(linked(tt.rows))
		got := ""
		for i, level := range levels.All {
			got += level.Name + ": " + ids(level.Requirements) + "; "
			if number := levels.Of(level.Requirements[0]); number != i+1 || level.Number != number {
				t.Errorf("%s: level %d has the numbers %d and %d", tt.name, i+1, level.Number, number)
			}
		}
		got += "unlinked: " + ids(levels.Unlinked)
		if got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestAWalkFollowsASharedChildOnce(t *testing.T) {
	m := linked("N-1 S-1<N-1 S-2<N-1 R-1<S-1,S-2,N-1 D-1<R-1 S-3<N-1=retired R-3<S-3")
	for _, tt := range []struct {
		from     string
		branches view.Branches
		depth    int
		want     string
	}{
		{"N-1", view.Below, view.AnyDepth, "0:N-1 1:S-1 2:R-1 3:D-1 1:S-2 2:R-1(again) 1:R-1(again) 1:S-3"},
		{"N-1", view.Below, 2, "0:N-1 1:S-1 2:R-1(cut) 1:S-2 2:R-1(cut) 1:R-1 2:D-1 1:S-3"},
		{"D-1", view.Above, view.AnyDepth, "0:D-1 1:R-1 2:S-1 3:N-1 2:S-2 3:N-1(again) 2:N-1(again)"},
	} {
		var got []string
		for node := range view.Walk([]*trace.Requirement{m.Requirement(tt.from)}, tt.branches, tt.depth) {
			text := fmt.Sprint(node.Depth, ":", node.ID)
			if node.Repeated {
				text += "(again)"
			} else if node.Cut {
				text += "(cut)"
			}
			got = append(got, text)
		}
		if strings.Join(got, " ") != tt.want {
			t.Errorf("got %v, want %s", got, tt.want)
		}
	}
}

func TestCauses(t *testing.T) {
	for _, tt := range []struct {
		name, rows, want string
		more, excused    bool
	}{
		{name: "no gap", rows: "N-1 R-1<N-1=pass"},
		{name: "the deepest, once", rows: "N-1 S-1<N-1 S-2<N-1 R-1<S-1,S-2", want: "R-1"},
		{name: "worst first", rows: "N-1 R-1<N-1 R-2<N-1=fail R-3<N-1=fail,retired", want: "R-2 R-1"},
		{name: "a gap of its own on the way", rows: "N-1 S-1<N-1=skip R-1<S-1=waived", want: "R-1 S-1"},
		{name: "a waived cause", rows: "N-1 S-1<N-1 R-1<S-1=waived R-2<S-1=pass", want: "R-1", excused: true},
		{name: "a waiver on the way", rows: "N-1 S-1<N-1=waived R-1<S-1", want: "R-1", excused: true},
		{name: "a way round the waiver", rows: "N-1 S-1<N-1=waived R-1<S-1,N-1", want: "R-1"},
		{name: "its own gap is not excused", rows: "N-1=skip R-1<N-1=waived", want: "R-1"},
		{
			name: "many", rows: "N-1 R-1<N-1 R-2<N-1 R-3<N-1 R-4<N-1 R-5<N-1 R-6<N-1=fail",
			want: "R-6 R-1 R-2 R-3 R-4", more: true,
		},
	} {
		m := linked(tt.rows)
		got := view.CausesOf(m, view.HasWaiver)[m.Requirement("N-1")]
		if ids(got.Deepest) != tt.want || got.More != tt.more || got.Excused != tt.excused {
			t.Errorf("%s: got %s, more %v, excused %v", tt.name, ids(got.Deepest), got.More, got.Excused)
		}
	}
}

func TestTheChainHasARowForEachWayDown(t *testing.T) {
	chain, err := view.ChainOf(linked(
		"N-1=pass N-2 S-1<N-1 R-1<S-1,N-2=pass,fail R-2<S-1 R-3<S-1=retired R-4=skip X-1"))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for row := range chain.Rows() {
		text := ""
		for _, r := range row.Path {
			if r != nil {
				text += r.ID
			}
			text += ","
		}
		if row.Trace.Test != nil {
			text += row.Trace.Test.Outcome()
		}
		got = append(got, text)
	}
	const want = "N-1,,,pass N-1,S-1,R-1,pass N-1,S-1,R-1,fail N-1,S-1,R-2, " +
		"N-2,,R-1,pass N-2,,R-1,fail ,,R-4,skip ,,X-1,"
	if strings.Join(got, " ") != want || chain.Size != len(got) {
		t.Errorf("got %v of size %d, want %s", got, chain.Size, want)
	}
}

func TestALatticeIsWalkedOnceOrRefused(t *testing.T) {
	const levels = 10_000
	m := lattice(levels)
	if got := len(view.Reach(view.Tops(m), view.Below)); got != 2*levels {
		t.Errorf("the walk reaches %d, want %d", got, 2*levels)
	}
	if got := ids(view.CausesOf(m, view.HasWaiver)[m.Requirement("A-1")].Deepest); got != "B-10000" {
		t.Errorf("the cause is %s, want the last", got)
	}
	if _, err := view.ChainOf(m); err == nil || !strings.Contains(err.Error(), "10000 levels, over the limit of 32") {
		t.Errorf("got %v, want the limit of levels", err)
	}
	if _, err := view.ChainOf(lattice(30)); err == nil || !strings.Contains(err.Error(), "limit of 1000000 rows") {
		t.Errorf("got %v, want the limit of rows", err)
	}
}
