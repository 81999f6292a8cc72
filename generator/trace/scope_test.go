package trace

import (
	"slices"
	"strings"
	"testing"
)

func scoped(ids string) (requirements []Requirement) {
	for id := range strings.FieldsSeq(ids) {
		module, _, _ := strings.Cut(id, "/")
		requirements = append(requirements, Requirement{ID: id, Scope: module})
	}
	return requirements
}

// traced lists the requirements that have a trace, each with how.
func traced(m *Model) string {
	var found []string
	for _, r := range m.Requirements {
		for _, tr := range r.Traces {
			found = append(found, r.ID+" "+string(tr.Via))
		}
	}
	return strings.Join(found, ", ")
}

func TestBareIDs(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-052")
	for _, tt := range []struct {
		test       Test
		want, code string
	}{
		{Test{Title: "pay/FR-1 charges"}, "pay/FR-1 title", ""},
		{Test{Title: "FR-2 is only one module's"}, "cart/FR-2 title", ""},
		{Test{Title: "FR-1", Modules: []string{"pay"}}, "pay/FR-1 title", ""},
		{Test{Title: "test_fr_1", Groups: []string{"CartTest"}}, "cart/FR-1 title", ""},
		{Test{Title: "the cart API: FR-1"}, "cart-api/FR-1 title", ""},
		{Test{Title: "pay", IDs: []string{"pay/FR-1"}, Details: Details{
			Claims: []Claim{{ID: "FR-1"}},
		}.OrNil()}, "pay/FR-1 comment", ""},
		{Test{Title: "GET /cart/7"}, "", ""},
		{Test{Title: "pay/FR-2"}, "", CodeUnresolved},
		{Test{Title: "gone/FR-2"}, "", CodeUnresolved},
		{Test{Title: "adds (old-cart/FR-1)"}, "", CodeUnresolved},
		{Test{Title: "US1/FR-2, req/FR-2"}, "cart/FR-2 title", ""},
		{Test{Title: "TestAdd/empty/FR-2"}, "cart/FR-2 title", ""},
		{Test{Title: "FR-1"}, "", CodeAmbiguous},
		{Test{Title: "FR-1 of the cart", Modules: []string{"pay"}}, "", CodeAmbiguous},
		{Test{Title: "FR-1", Status: Fail}, "cart/FR-1 title, pay/FR-1 title, cart-api/FR-1 title", CodeAmbiguous},
	} {
		requirements := scoped("cart/FR-1 cart/FR-2 cart/7 pay/FR-1 cart-api/FR-1")
		m := linked(Input{Requirements: requirements, Tests: []*Test{&tt.test}})
		warned := slices.ContainsFunc(m.Diagnostics, func(d Diagnostic) bool { return d.Code == tt.code })
		if got := traced(m); got != tt.want || warned != (tt.code != "") || len(m.Diagnostics) > 1 {
			t.Errorf("%q: got %q with %v, want %q with %q", tt.test.Title, got, m.Diagnostics, tt.want, tt.code)
		}
	}
}

func TestABareParentIsOfItsOwnModule(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-052")
	requirements := scoped("cart/1 pay/1 pay/1.1")
	requirements[2].ParentIDs = "1"
	m := linked(Input{Requirements: requirements}, "unit:pass:pay/1.1")
	if got, want := verdictsOf(m), "untested verified verified"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnIssueIsNamedByItsReference(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-052")
	m := linked(Input{Requirements: declaring("#12 #13")}, "unit:pass:adds (#12, #99)", "unit:pass:is not #13")
	if got, want := verdictsOf(m), "verified untested"; got != want || len(m.Diagnostics) > 0 {
		t.Errorf("got %s with %v, want %s", got, m.Diagnostics, want)
	}
}
