package trace

import (
	"cmp"
	"reflect"
	"strings"
	"testing"
)

// linked traces tests, each "tier:status:title", in one module that declares the requirements.
func linked(in Input, tests ...string) *Model {
	for i := range in.Requirements {
		r := &in.Requirements[i]
		r.File = "app.md"
		if r.Modules == nil {
			r.Modules = []string{cmp.Or(r.Scope, "app")}
		}
	}
	in.Declared = DeclareAll(in.Requirements)
	for _, test := range tests {
		parts := strings.SplitN(test, ":", 3)
		in.Tests = append(
			in.Tests,
			&Test{Tier: parts[0], Status: Status(parts[1]), Title: parts[2], Modules: []string{"app"}},
		)
	}
	return Link(in)
}

func declaring(ids string) (requirements []Requirement) {
	for id := range strings.FieldsSeq(ids) {
		requirements = append(requirements, Requirement{ID: id, Text: "It works."})
	}
	return requirements
}

func verdictsOf(m *Model) string {
	var verdicts []string
	for _, r := range m.Requirements {
		verdicts = append(verdicts, string(r.Verdict))
	}
	return strings.Join(verdicts, " ")
}

func TestVerdicts(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-006")
	for _, tt := range []struct {
		name, status, evidenceType, accepted, results string
		want                                          Verdict
	}{
		{name: "no test proves nothing", want: Untested},
		{name: "a pass proves", results: "unit:pass", want: Verified},
		{name: "no result proves nothing", results: "unit:", want: Skipped},
		{name: "one failure outweighs all", results: "unit:pass unit:flaky unit:fail", accepted: "Other.", want: Failing},
		{name: "retired outweighs a failure", status: "Superseded by R-2", results: "unit:fail", want: Retired},
		{name: "cancelled is retired", status: "Cancelled", want: Retired},
		{name: "so is the project's own word", status: "Won't do", want: Retired},
		{name: "a doubt retires nothing", status: "obsolete?", want: Untested},
		{name: "nor does a part", status: "replaced in part", want: Untested},
		{name: "a changed text is suspect", results: "unit:flaky", accepted: "Other.", want: Suspect},
		{name: "with no test it is untested", accepted: "Other.", want: Untested},
		{name: "a retry is flaky", results: "unit:flaky unit:skip", want: FlakyVerdict},
		{name: "skips alone", results: "unit:skip", want: Skipped},
		{name: "a skip beside a pass", results: "unit:skip unit:pass", want: Partial},
		{name: "the wrong tier", evidenceType: "Browser", results: "unit:pass", want: Partial},
		{name: "r-unit is unit", evidenceType: "unit", results: "r-unit:pass", want: Verified},
		{name: "manual is a review", evidenceType: "manual", results: "unit:pass", want: Partial},
		{name: "a review is manual", evidenceType: "manual", results: "text-review:pass", want: Verified},
		{name: "a list asks for each", evidenceType: "unit + browser tests", results: "unit:pass", want: Partial},
		{name: "a tier of the project", evidenceType: "load", results: "unit:pass", want: Partial},
		{name: "a type that is no tier", evidenceType: "Functional", results: "unit:pass", want: Partial},
	} {
		t.Run(tt.name, func(t *testing.T) {
			in := Input{
				Requirements: []Requirement{{ID: "R-1", Text: "It works.", Status: tt.status, EvidenceType: tt.evidenceType}},
				Tiers:        []string{"load"},
			}
			in.Retired = []string{"won't do"}
			if tt.accepted != "" {
				in.Accepted.Requirements = map[string]Acceptance{"R-1": {Text: tt.accepted}}
			}
			var tests []string
			for result := range strings.FieldsSeq(tt.results) {
				tests = append(tests, result+":R-1")
			}
			r := linked(in, tests...).Requirement("R-1")
			if r.Verdict != tt.want || (r.Remedy() == "") != (tt.want == Verified) && tt.results != "unit:" {
				t.Errorf("got %s with the remedy %q, want %s", r.Verdict, r.Remedy(), tt.want)
			}
		})
	}
}

func TestCoverageRows(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-007")
	for _, tt := range []struct {
		name     string
		row      CoverageRow
		want     string
		warnings int
	}{
		{
			"a title traces both columns", CoverageRow{IDs: "R-2", Sources: "R-3", Test: "the axes"},
			"verified verified verified", 0,
		},
		{"a title may be set as code", CoverageRow{IDs: "R-2", Test: "`the axes`"}, "verified verified untested", 0},
		{"named IDs lend to the second", CoverageRow{IDs: "R-1", Sources: "R-1, R-3"}, "verified untested verified", 0},
		{"not where one is unnamed", CoverageRow{IDs: "R-1/2", Sources: "R-2, R-3"}, "verified untested untested", 1},
		{"a stale title", CoverageRow{IDs: "R-2", Sources: "R-2", Test: "the legend"}, "verified untested untested", 1},
		{"a part of a word matches nothing", CoverageRow{IDs: "R-2", Test: "the axe"}, "verified untested untested", 1},
		{"none lends nothing", CoverageRow{IDs: "R-1", Sources: "R-3", Test: "N/A"}, "verified untested untested", 0},
		{"a dash matches nothing", CoverageRow{IDs: "R-2", Test: "-"}, "verified untested untested", 1},
		{"an empty first column lends nothing", CoverageRow{Sources: "R-3"}, "verified untested untested", 1},
		{"parentheses are prose", CoverageRow{IDs: "R-1 (not R-2)", Sources: "— (see R-3)"}, "verified untested untested", 0},
		{"another tier", CoverageRow{Tier: "browser", IDs: "R-2", Test: "the axes"}, "verified untested untested", 1},
		{"another module", CoverageRow{Module: "other", IDs: "R-1", Sources: "R-3"}, "verified untested untested", 1},
	} {
		t.Run(tt.name, func(t *testing.T) {
			row := tt.row
			row.Module, row.Tier = cmp.Or(row.Module, "app"), cmp.Or(row.Tier, "unit")
			m := linked(
				Input{Requirements: declaring("R-1 R-2 R-3"), Rows: [][]CoverageRow{{row, row}}},
				"unit:pass:R-1: a",
				"unit:pass:draws the axes - twice",
			)
			if got := verdictsOf(m); got != tt.want || len(m.Diagnostics.Sorted()) != tt.warnings {
				t.Errorf("got %s with %v, want %s with %d warnings", got, m.Diagnostics, tt.want, tt.warnings)
			}
			for _, r := range m.Requirements {
				if len(r.Traces) > 1 {
					t.Errorf("%s has %d traces of one test", r.ID, len(r.Traces))
				}
			}
		})
	}
}

func TestProofIsNotLentOn(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-007")
	rows := []CoverageRow{
		{Module: "app", Tier: "unit", IDs: "R-1", Sources: "R-2"},
		{Module: "app", Tier: "unit", IDs: "R-2", Sources: "R-3"},
	}
	m := linked(Input{Requirements: declaring("R-1 R-2 R-3"), Rows: [][]CoverageRow{rows}}, "unit:pass:R-1: a")
	if got, want := verdictsOf(m), "verified verified untested"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnOutsideFailureReachesCoverageRows(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-008")
	m := linked(Input{
		Requirements: declaring("R-1 R-2"),
		Rows: [][]CoverageRow{
			{
				{Module: "app", Tier: "unit", IDs: "R-1", Test: "first"},
				{Module: "app", Tier: "unit", IDs: "R-2", Test: "second"},
			},
		},
		Tests: []*Test{
			{
				Tier:   "unit",
				Title:  "first",
				File:   "a.js",
				Status: Pass,
			},
			{Tier: "unit", Title: "second", File: "b.js", Status: Pass},
			{Tier: "unit", Title: "a.js failed", File: "a.js", Status: Fail, Outside: true},
		},
	})
	if got, want := verdictsOf(m), "failing verified"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestUnresolvedIDs(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-005")
	for slip, meant := range map[string]string{
		"AB-CD-021": "AB-CD-012", "AB-CD-004A": "AB-CD-004", "ab-cd-004": "AB-CD-004", "AB-CD-04": "AB-CD-004",
	} {
		m := linked(
			Input{Requirements: declaring("AB-CD-004 AB-CD-012 AB-CD-020 XY-ZZ-900")},
			"unit:pass:"+slip,
			"unit:pass:again "+slip,
		)
		if len(m.Diagnostics) != 1 || !strings.Contains(m.Diagnostics[0].Message, "nearest declared ID is "+meant) ||
			Tally(m.Requirements)[Verified] != 0 {
			t.Errorf("%s: got %s and %v, want one warning that names %s", slip, verdictsOf(m), m.Diagnostics, meant)
		}
	}
}

func TestAWideRangeIsRefused(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-024")
	for _, title := range []string{"AB-CD-00001..99999", "AB-CD-000000000000000000000001..999999999999999999999999"} {
		err := linked(Input{Requirements: declaring("R-1")}, "unit:pass:"+title).Diagnostics.Err()
		if err == nil || !strings.Contains(err.Error(), "limit of 5000") {
			t.Errorf("%s: got %v, want the limit", title, err)
		}
	}
}

func TestSameText(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-009")
	for pair, want := range map[[2]string]bool{
		{"It shall work.", " It  shall\n*work*."}:        true,
		{"It shall work", "__It__ ***shall*** _work_"}:   true,
		{"It shall not work", "It **shall _not_** work"}: true,
		{"It shall work", "It shall not work"}:           false,
		{"It shall work", "It ~~shall~~ work"}:           false,
		{"It shall work", "it shall work"}:               false,
		{"is 2*3*4", "is 234"}:                           false,
		{"is a * b * c", "is a b c"}:                     false,
		{"sets max_row_count", "sets maxrowcount"}:       false,
		{"calls `__init__`", "calls `init`"}:             false,
	} {
		if got := SameText(pair[0], pair[1]); got != want {
			t.Errorf("SameText(%q, %q) = %v, want %v", pair[0], pair[1], got, want)
		}
	}
	if got, want := MarkedDiff(
		"It shall *work* in 5 s.",
		"It shall not work in 9 s.",
	), "It shall {+not+} work in [-5-] {+9+} s."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// A field that is added below Verdict, and not to unlink, would outlive the results that it came from.
func TestUnlinkTakesBackEveryFieldOfLink(t *testing.T) {
	t.Attr("requirement", "PB-QA-032")
	var r Requirement
	fields := reflect.ValueOf(&r).Elem()
	first, _ := fields.Type().FieldByName("Verdict")
	var linkFields []reflect.StructField
	for field := range fields.Type().Fields() {
		if field.Offset >= first.Offset && field.IsExported() {
			linkFields = append(linkFields, field)
		}
	}
	for _, field := range linkFields {
		switch value := fields.FieldByIndex(field.Index); value.Kind() {
		case reflect.Bool:
			value.SetBool(true)
		case reflect.String:
			value.SetString("set")
		case reflect.Slice:
			value.Set(reflect.MakeSlice(field.Type, 1, 1))
		default:
			value.Set(reflect.New(field.Type.Elem()))
		}
	}
	r.unlink()
	for _, field := range linkFields {
		if !fields.FieldByIndex(field.Index).IsZero() {
			t.Errorf("unlink leaves %s", field.Name)
		}
	}
}
