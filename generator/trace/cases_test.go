package trace_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/provedby/provedby/generator/trace"
)

func TestCaseNameDropsOnlyTheParameters(t *testing.T) {
	t.Attr("requirement", "PB-ADOPT-001")
	for title, want := range map[string]string{
		"":                                     "",
		"TestParse":                            "TestParse",
		"TestParse/empty_input/deeper":         "TestParse",
		"HasValue/12":                          "HasValue",
		"test_parse[a b-[3]":                   "test_parse",
		"parses(String, int)[2]":               "parses",
		`Shop.CartTests.Adds(name: "a b", 2)`:  "Shop.CartTests.Adds",
		"Adds<Int32>(1, 2)":                    "Adds",
		"TestWithArg (Child One)":              "TestWithArg",
		`testParse with data set "empty"`:      "testParse",
		"Should be even number(i: 2)":          "Should be even number*",
		`withBase "/a b" + "/"`:                "withBase *",
		`join ["a", {"b": 1}] gives 'a b'`:     "join * gives *",
		"parseURL https://a.test/x?y=1":        "parseURL *",
		"REQ-1: adds 2 items (#12)":            "REQ-1: adds * items *",
		"create() throws (when it is offline)": "create() throws (when it is offline)",
		"it isn't a user's cart":               "it isn't a user's cart",
		"docs/index renders":                   "* renders",
		"100件の注文を表示する":                         "100件の注文を表示する",
	} {
		if got := trace.CaseName(title); got != want {
			t.Errorf("CaseName(%q) = %q, want %q", title, got, want)
		}
	}
}

func TestCaseNameKeepsAnOpeningWord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		title := "adds " + rapid.StringOf(rapid.RuneFrom([]rune(`a1 "'\[](){}/é`))).Draw(t, "rest")
		if got := trace.CaseName(title); !strings.HasPrefix(got, "adds") {
			t.Errorf("CaseName(%q) = %q, want it to start with adds", title, got)
		}
	})
}
