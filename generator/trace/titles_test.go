package trace

import (
	"fmt"
	"strings"
	"testing"
)

func TestATestCellMatchesWholeWords(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-033")
	for _, tt := range []struct {
		cell, title string
		want        bool
	}{
		{"TC-1", "TC-1: adds", true}, {"TC-1", "TC-1_adds", true}, {"TestFlag", "TestFlag/long", true},
		{"adds_tax", "TestCart/it_adds_tax_twice", true}, {"adds (twice)", "it adds (twice)!", true},
		{"test_flag", "test_flag[a]", true},
		{"TC-1", "TC-10", false}, {"TC-1", "TC-1.2", false}, {"TC-1", "OLD-TC-1", false},
		{"TestFlag", "TestFlagSet", false}, {"test_flag", "test_flag_set", false}, {"locks", "unlocks", false},
	} {
		found := newTitleIndex([]*Test{{Title: "other"}, {Title: tt.title}}).containing(tt.cell)
		if (len(found) == 1) != tt.want {
			t.Errorf("%q in %q: found %d, want a match: %v", tt.cell, tt.title, len(found), tt.want)
		}
	}
}

func TestCoverageRowsAreBounded(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-033")
	var tests []string
	var rows []CoverageRow
	for i := range 600 {
		tests = append(tests, fmt.Sprintf("unit:pass:draws %d", i))
		rows = append(rows, CoverageRow{Module: "app", Tier: "unit", File: "c.md", Line: i + 1, IDs: "R-1", Test: "draws"})
	}
	err := linked(Input{Requirements: declaring("R-1"), Rows: [][]CoverageRow{rows}}, tests...).Diagnostics.Err()
	if err == nil || !strings.Contains(err.Error(), "c.md:") || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v, want the limit and a row", err)
	}
}
