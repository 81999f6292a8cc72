package trace

import (
	"slices"
	"testing"
)

func TestRevisionsAndNeeds(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-053")
	claim := func(kind, id string) Test {
		return Test{Details: Details{Claims: []Claim{{Kind: kind, ID: id}}}.OrNil()}
	}
	for _, tt := range []struct {
		name, covers, code string
		test               Test
		want               string
	}{
		{"all covered", "req~sum~1", "dsn~round~2", claim("utest", "dsn~round~2"), "verified verified"},
		{"by a title", "req~sum~1", "dsn~round~2", Test{Title: "checks dsn~round~2."}, "verified verified"},
		{"an old test", "req~sum~1", "dsn~round~2", claim("utest", "dsn~round~1"), "suspect suspect"},
		{"an old record", "req~sum~1", "dsn~round~2", Test{IDs: []string{"dsn~round~1"}}, "suspect suspect"},
		{"an old child", "req~sum~0", "dsn~round~2", claim("utest", "dsn~round~2"), "suspect verified"},
		{"old code", "req~sum~1", "dsn~round~1", claim("utest", "dsn~round~2"), "partial partial"},
		{"another kind of test", "req~sum~1", "dsn~round~2", claim("itest", "dsn~round~2"), "partial partial"},
		{"a longer name", "req~sum~1", "dsn~round~2", Test{Title: "dsn~round.down~2"}, "untested untested"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			tt.test.Tier = TierUnit
			tt.test.Status = Pass
			m := linked(Input{
				Requirements: []Requirement{
					{ID: "req~sum", Revision: "1", Needs: []string{"dsn"}},
					{ID: "dsn~round", Revision: "2", Needs: []string{"impl", "utest"}, ParentIDs: tt.covers},
				},
				Tests:     []*Test{&tt.test},
				CodeLinks: []Claim{{Kind: "impl", ID: tt.code, File: "Sum.java"}},
			})
			if got := verdictsOf(m); got != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}

func TestARecordKeepsTheRevision(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-053")
	ids := DeclareAll([]Requirement{{ID: "dsn~round", Revision: "2"}, {ID: "R-1"}})
	got := ids.Cited(&Test{Title: "R-1", Details: Details{
		Annotations: []Annotation{{Type: "covers", Value: "dsn~round~1"}},
	}.OrNil()})
	if want := []string{"R-1", "dsn~round~1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
