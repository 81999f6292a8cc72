package trace

import (
	"strings"
	"testing"
)

func TestTheMatrixNamesTests(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-054")
	tests := []*Test{
		{Title: "TestFlag"}, {Title: "TestFlagSet", Tier: TierBrowser}, {Title: "MyTestFlagX"},
		{Title: "2 * 3"}, {Title: "2 + 3"},
		{Title: "test_a[1]", File: "tests/test_cart.py", Groups: []string{"tests.test_cart.TestSum"}},
		{Title: "test_ab", File: "tests/test_cart.py"},
		{Title: "test_a", File: "tests/pay/test_card.py", Modules: []string{"other"}},
	}
	for _, test := range tests {
		test.Status = Pass
	}
	for cell, want := range map[string]string{
		"TestFlag":                            "TestFlag",
		"TestFlag*":                           "TestFlag, TestFlagSet",
		"`TestFlag*`":                         "TestFlag, TestFlagSet",
		"**TestFlag**":                        "TestFlag",
		"Test*Set":                            "TestFlagSet",
		"2 * 3":                               "2 * 3",
		"TestFlag; TestGone\nTestFlag":        "TestFlag, TestGone (not run)",
		"n/a":                                 "",
		"tests/test_cart.py":                  "test_a[1], test_ab",
		"test_card.py":                        "test_a",
		"tests/pay/*":                         "test_a",
		"tests/test_cart.py::TestSum::test_a": "test_a[1]",
		"TestSum.test_a":                      "test_a[1]",
		"test_a":                              "test_a[1]",
	} {
		m := linked(Input{Requirements: []Requirement{{ID: "R-1", TestCell: cell}}, Tests: tests})
		var got []string
		for _, tr := range m.Requirement("R-1").Traces {
			if tr.Test.NotRun {
				got = append(got, tr.Test.Title+" (not run)")
			} else {
				got = append(got, tr.Test.Title)
			}
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%q names %q, want %s", cell, got, want)
		}
	}
}
