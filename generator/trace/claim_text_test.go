package trace

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/provedby/provedby/internal/seeded"
)

func declaredForClaims() *Declared {
	requirements := []Requirement{{ID: "dsn~sum", Revision: "2"}}
	for id := range strings.FieldsSeq("R-1 R-2 R-3 R-1.2 SPEC-1 S3 S4 1 3 8 1.1 1.2 1.3 3.1 #12") {
		requirements = append(requirements, Requirement{ID: id})
	}
	return DeclareAll(requirements)
}

func TestWhatACommentClaims(t *testing.T) {
	t.Attr("requirement", "PB-SRC-070")
	d := declaredForClaims()
	for _, tt := range []struct{ text, want string }{
		{"", ""},
		{"R-1", "R-1"},
		{"**R-1, R-2**: adds, unlike R-3", "R-1 R-2"},
		{"[R-1] adds", "R-1"},
		{"-----\nR-1 adds\nR-2 removes", "R-1 R-2"},
		{"Adds things.\nR-1: in order", "R-1"},
		{"Adds things, as does\nR-1 in its way", ""},
		{"Adds things, as in R-1", ""},
		{"SPEC-1 is like R-1", "SPEC-1"},
		{"Covers R-1/2 and, in part, R–3. R-1.2 is next", "R-1 R-2 R-3"},
		{"THIS TEST VALIDATES A HARD REQUIREMENT (R-1.2).\nYOU MUST NOT CHANGE IT", "R-1.2"},
		{"It must not leak\nVerifies: R-1", "R-1"},
		{"Validates requirements: R-1,\nR-2.\n\nR-3 is elsewhere", "R-1 R-2"},
		{"Verifies the sum that\nis asked for by R-1", "R-1"},
		{"Verifies the sum\nThe total is R-1's", ""},
		{"Covers:\n- R-1: it does not leak\n- R-2", "R-1 R-2"},
		{"Not covered:\n- R-1\n- R-2", ""},
		{"Covers R-11", "R-11"},
		{"Covers R-1..9999", "R-1"},
		{"in docs/specs/cart.md and cart.spec.js for R-1", ""},

		{"TODO: verifies R-1", ""},
		{"FIXME(ann) R-1", ""},
		{"TODO:\nCovers R-1", ""},
		{"TODO tidy up. Covers R-1", "R-1"},
		{"See requirement R-1", ""},
		{"Covers R-1, not R-2", "R-1"},
		{"This does not meet the requirement\nR-1", ""},
		{"It doesn't meet requirement R-1", ""},
		{"It no longer covers R-1", ""},
		{"This never verifies R-1", ""},
		{"No test covers R-1", ""},
		{"Verifies that it never leaks (R-1)", "R-1"},
		{"Covers R-1 (except for R-1.2)", "R-1"},
		{"Verifies all except admins, for R-1", "R-1"},
		{"R-1, R-2 are NOT covered here", ""},
		{"Requirement R-1 isn't tested yet", ""},
		{"R-1: not verified users are refused", "R-1"},
		{"Verifies not_found for R-1", "R-1"},

		{"[utest->dsn~sum~2]", "utest->dsn~sum~2"},
		{"Do not remove\n[ itest -> dsn~sum~1 ] [impl~a~1->dsn~gone~1>>test]", "impl->dsn~gone~1 itest->dsn~sum~1"},
		{"@relation(R-1, R-2, scope=function)", "R-1 R-2"},
		{"@relation(\nR-1,\nscope=function\n)", "R-1"},

		{"**Validates: Requirements 1.1, 1.2**", "1.1 1.2"},
		{"Validates: Requirements 1.1 (empty), 3.1 and 9.9", "1.1 3.1 9.9"},
		{"Requirements 1.1-1.3", "1.1 1.2 1.3"},
		{"Requirements 1.1,\n1.2", "1.1 1.2"},
		{"Requirements:\n- 1.1: adds\n- 1.2 removes", "1.1 1.2"},
		{"Requirement 3", "3"},
		{"Covers 1.1 and R-1, S3.", "1.1 R-1 S3"},
		{"Covers #12 too", "#12"},
		{"1.2: adds", "1.2"},
		{"S3, S4: adds", "S3 S4"},
		{"Requirements 1.1, 3 retries allowed", "1.1"},
		{"Verifies version 1.2", ""},
		{"Verifies that it waits 3 seconds", ""},
		{"Verifies 3 retries", ""},
		{"Verifies 1.1, 1.2 and 1.3 round down", ""},
		{"Verifies S3 uploads", ""},
		{"Password requirements: 8 characters", ""},
		{"Requirements:\n1. a cart\n3. a till", ""},
		{"Follows the OpenAPI spec 3.1.", ""},
		{"1 -> 3", ""},
		{"1.2", ""},
		{"1: set up", ""},
	} {
		if got := strings.Join(ClaimTexts(d.ClaimsIn(tt.text, 1)), " "); got != tt.want {
			t.Errorf("%q claims %q, want %q", tt.text, got, tt.want)
		}
	}
}

func TestWhatAnAnnotationClaims(t *testing.T) {
	t.Attr("requirement", "PB-SRC-070")
	d := declaredForClaims().WithProperties([]string{"srs"})
	for _, tt := range []struct{ name, value, want string }{
		{"requirement", "R-1", "R-1"},
		{"Tag", "1.1", "1.1"},
		{"TestCategory", "R-1, R-2", "R-1 R-2"},
		{"Validates", "R_1", "R-1"},
		{"srs", "R-1", "R-1"},
		{"DisplayName", "R-1: adds, unlike R-2", "R-1"},
		{"ValueSource", "R-1", ""},
		{"Disabled", "covers R-1", ""},
	} {
		if got := strings.Join(ClaimTexts(d.AnnotationClaims(tt.name, tt.value, 1)), " "); got != tt.want {
			t.Errorf("%s(%q) claims %q, want %q", tt.name, tt.value, got, tt.want)
		}
	}
}

func TestABareClaimIsResolvedByTheNearestText(t *testing.T) {
	t.Attr("requirement", "PB-SRC-071")
	var requirements []Requirement
	for id := range strings.FieldsSeq("cart/1.1 pay/1.1 pay/1.2 pay/FR-1") {
		module, _, _ := strings.Cut(id, "/")
		requirements = append(requirements, Requirement{ID: id, Scope: module, Modules: []string{module}})
	}
	d := DeclareAll(requirements)
	for _, tt := range []struct {
		id             string
		modules, texts []string
		want           string
	}{
		{"1.1", nil, []string{"**Feature: cart, Property 1: ready to pay**"}, "[cart/1.1]"},
		{"1.1", nil, []string{"adds", "TestPay", "tests/cart.py"}, "[pay/1.1]"},
		{"1.1", nil, []string{"ready to pay", "Feature: cart"}, "[cart/1.1]"},
		{"1.1", []string{"pay"}, []string{"adds"}, "[pay/1.1]"},
		{"1.1", []string{"pay"}, []string{"Feature: cart"}, "[cart/1.1 pay/1.1]"},
		{"1.1", nil, []string{"adds"}, "[cart/1.1 pay/1.1]"},
		{"1.2", nil, []string{"adds"}, "[pay/1.2]"},
		{"1.2", nil, []string{"adds", "Feature: cart"}, "[cart/1.2]"},
		{"FR-1", nil, []string{"Feature: Checking out"}, "[pay/FR-1]"},
	} {
		if got := fmt.Sprint(d.ResolveClaim(tt.id, tt.modules, tt.texts)); got != tt.want {
			t.Errorf("%s in %v with %q is %s, want %s", tt.id, tt.modules, tt.texts, got, tt.want)
		}
	}
}

func TestNothingAfterANegationIsClaimed(t *testing.T) {
	d := declaredForClaims()
	words := strings.Fields("covers Requirements spec: R-1 R-2, 1.1 1.1-1.3 S3 and -> [utest->dsn~sum~2] ( ) é adds")
	seeded.Check(t, func(t *rapid.T) {
		negation := rapid.SampledFrom([]string{"TODO", "FIXME:", "see", "Not"}).Draw(t, "negation")
		text := negation + " " + strings.Join(rapid.SliceOf(rapid.SampledFrom(words)).Draw(t, "words"), " ")
		if got := d.ClaimsIn(text, 1); got != nil {
			t.Fatalf("%q claims %v", text, got)
		}
	})
}
