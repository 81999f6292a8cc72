package trace

import (
	"fmt"
	"testing"
)

func TestWhatAnEvidenceTypeAsksFor(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-032")
	k := newKinds(
		[]string{"unit", "e2e", "load-test"},
		map[string]string{"System": "browser", "V&V": "UAT", "smoke": "any"},
	)
	for text, want := range map[string]string{
		"": "[]", "-": "[]", "Test": "[]", "Automated tests": "[]", "N/A": "[]", "TBD": "[]", "smoke": "[]",
		"unit or any":              "[]",
		"Unit tests":               "[[unit]]",
		"integration":              "[[integration]]",
		"Browser (Playwright)":     "[[browser]]",
		"(browser)":                "[[browser]]",
		"unit / browser":           "[[unit] [browser]]",
		"unit\nUI; manual review":  "[[unit] [browser] [manual]]",
		"Unit and Analysis":        "[[unit] [manual]]",
		"unit or browser":          "[[unit browser]]",
		"unit and/or browser":      "[[unit browser]]",
		"unit, browser, or manual": "[[unit] [browser manual]]",
		"planned (unit), browser":  "[[browser]]",
		"E2E":                      "[[e2e]]",
		"Load test":                "[[load-test]]",
		"system testing":           "[[browser]]",
		"V&V":                      "[[manual]]",
		"simulator":                "[[simulator]]",
	} {
		if got := fmt.Sprint(k.demand(&Requirement{EvidenceType: text})); got != want {
			t.Errorf("%q asks for %s, want %s", text, got, want)
		}
	}
	for text, want := range map[string]string{"Functional": "[]", "Functional, browser": "[[browser]]"} {
		if got := fmt.Sprint(k.demand(&Requirement{EvidenceType: text, BareType: true})); got != want {
			t.Errorf("the bare type %q asks for %s, want %s", text, got, want)
		}
	}
}

func TestOneDemandImpliesAnother(t *testing.T) {
	both := Demand{{"unit"}, {"browser"}}
	either := Demand{{"unit", "browser"}}
	unit := Demand{{"unit"}}
	for _, tt := range []struct {
		now, before Demand
		want        bool
	}{
		{both, unit, true}, {unit, either, true}, {unit, nil, true}, {either, either, true},
		{unit, both, false}, {either, unit, false}, {nil, unit, false}, {unit, Demand{{"browser"}}, false},
	} {
		if got := tt.now.Implies(tt.before); got != tt.want {
			t.Errorf("%v implies %v: got %v, want %v", tt.now, tt.before, got, tt.want)
		}
	}
}
