package signoff

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/seeded"
)

const protocolHeader = "Test,Requirements,Result,Tester,Date,Step\n"

var threeIDs = trace.Declare([]string{"R-1", "R-2", "R-3"})

// manual reads CSV files, in which "/" ends a row and a lone digit after Ann is a day of March.
// It returns the tests that stand, and then the lines of the errors.
func manual(files ...string) string {
	var protocols []*Protocol
	var lines, faults []string
	for _, rows := range files {
		text := strings.NewReplacer(" / ", "\n", "Ann,", "Ann,2026-03-0", "Ann;", "Ann,").Replace(rows)
		if !strings.HasPrefix(text, "Test") {
			text = protocolHeader + text
		}
		protocol, diags := ReadProtocol(fstest.MapFS{"p.csv": {Data: []byte(text)}}, "p.csv", threeIDs)
		protocols = append(protocols, protocol)
		for _, d := range diags {
			faults = append(faults, fmt.Sprint("line ", d.Line))
		}
	}
	for _, t := range ManualTests(protocols, threeIDs) {
		lines = append(lines, fmt.Sprint(t.Title, " ", t.IDs, " ", t.Outcome()))
	}
	return strings.Join(append(lines, faults...), "; ")
}

func TestResultsOfManualTests(t *testing.T) {
	t.Attr("requirement", "PB-AUDIT-019")
	for cells, want := range map[string]string{
		"**PASSED**,Ann,1":    "pass",
		"✅,Ann,1":             "pass",
		"✓ OK,Ann;2 Mar 2026": "pass",
		"Not OK,,":            "fail",
		"❌,,":                 "fail",
		"Blocked,,":           "skip",
		"N/A,,":               "skip",
		",Ann,1":              "not run",
		"-,,":                 "not run",
		"Not run,TBD,TBD":     "not run",
		"mostly,Ann,1":        "fail; line 2",
		"Pass/Fail,Ann,1":     "fail; line 2",
		"pass?,Ann,1":         "fail; line 2",
		"~~pass~~,Ann,1":      "fail; line 2",
		"❌ pass,Ann,1":        "fail; line 2",
		"⚠,Ann,1":             "fail; line 2",
		"pass,Ann;":           "fail; line 2",
		"pass,n/a,2026-03-01": "fail; line 2",
		"pass,Ann;01/02/2026": "fail; line 2",
	} {
		if got := manual("T,R-1," + cells); got != "T [R-1] "+want {
			t.Errorf("%s: got %q, want %q", cells, got, want)
		}
	}
}

func TestWhichRowsOfAManualTestStand(t *testing.T) {
	t.Attr("requirement", "PB-AUDIT-020")
	for _, tt := range []struct{ name, rows, other, want string }{
		{"the latest date", "T,R-1,pass,Ann,2 / t,R-1,fail,Ann,1", "", "T [R-1] pass"},
		{"in another file", "T,R-1,pass,Ann,1", "T,R-1,fail,Ann,2", "T [R-1] fail"},
		{"on one date the worse", "T,R-1,fail,Ann,1 / T,R-2,pass,Ann,1", "", "T [R-1 R-2] fail"},
		{"a row with no date", "T,R-1,fail,, / T,R-1,pass,Ann,2", "", "T [R-1] fail"},
		{"a row that is not run", "T,R-1,pass,Ann,2", "T,R-1,,,", "T [R-1] not run"},
		{"no run hides no failure", "T,R-1,fail,Ann,1 / T,R-1,,Ann,2 / T,R-1,blocked,Ann,3", "", "T [R-1] fail"},
		{"a later pass after a block", "T,R-1,blocked,Ann,1 / T,R-1,pass,Ann,2", "", "T [R-1] pass"},
		{"steps below their test", "T,R-1,pass,Ann,1 / ,,pass,, / ,R-2,,,,3", "", "T [R-1 R-2] not run"},
		{"such steps over two days", "T,R-1,fail,Ann,1 / ,,pass,Ann,2", "", "T [R-1] fail"},
		{"numbered steps over two days", "T,R-1,fail,Ann,1,1 / T,R-1,pass,Ann,2,2", "", "T [R-1] fail"},
		{"named steps over two days", "T,R-1,fail,Ann,1,Open / T,R-1,pass,Ann,2,Shut", "", "T [R-1] fail"},
		{"a step again", "T,R-1,pass,Ann,1,1 / T,R-1,fail,Ann,1,2 / T,,pass,Ann,2,2. Shut", "", "T [R-1] pass"},
		{"the whole test again", "T,R-1,fail,Ann,1,1 / T,R-1,pass,Ann,2", "", "T [R-1] pass"},
		{"namesakes in two protocols", "T,R-1,pass,Ann,1", "T,R-2,fail,Ann,2", "T [R-1] pass; T [R-2] fail"},
		{"a replaced pass proves nothing", "T,R-1 R-2,pass,Ann,1", "T,R-1,fail,Ann,2", "T [R-1] fail"},
		{"a failure that no run mends", "T,R-1 R-2,fail,Ann,1", "T,R-1,pass,Ann,2", "T [R-1] pass; T [R-2] fail"},
		{"unless its requirement is gone", "T,R-1 R-9,fail,Ann,1", "T,R-1,pass,Ann,2", "T [R-1] pass"},
		{"a heading among the tests", "Doors,,,, / T,R-1,pass,Ann,1", "", "T [R-1] pass"},
		{"a range in words", "T,R-1 to R-3,fail,Ann,1", "", "T [R-1 R-3] fail; line 2"},
		{"a step with no test", ",R-1,pass,Ann,1", "", "line 2"},
	} {
		if got := manual(tt.rows, tt.other); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestHeadersOfAProtocol(t *testing.T) {
	t.Attr("requirement", "PB-AUDIT-019")
	for file, want := range map[string]string{
		"Test,Test ID,Req ID,Result,Pass/Fail,Tested by,Date / a,T,R-1,It beeps,fail,Ann,1": "T [R-1] fail",
		"Test,Requirements,Result / T,R-1,pass":                                             "line 1",
		"Test,Requirements,Result,Result,Tester,Date / T,R-1,pass,fail,Ann,1":               "line 1",
		"Test,Result,Date / Glucose,5.4,2026-03-01":                                         "",
	} {
		if got := manual(file); got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}

func TestTheLinksOfAWorkbookAreRead(t *testing.T) {
	t.Attr("requirement", "PB-AUDIT-021")
	book := excelize.NewFile()
	for _, err := range []error{
		book.SetSheetRow("Sheet1", "A1", new(strings.Split(strings.TrimSpace(protocolHeader), ","))),
		book.SetSheetRow("Sheet1", "A2", &[]string{"T", "R-1", "fail", "", "", "photo"}),
		book.SetCellHyperLink("Sheet1", "F2", "shots/a.png", "External"),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	saved, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	protocol, diags := ReadProtocol(fstest.MapFS{"p.xlsx": {Data: saved.Bytes()}}, "p.xlsx", threeIDs)
	if len(diags) > 0 || !slices.Equal(protocol.rows[0].Links, []string{"shots/a.png"}) {
		t.Errorf("got %v and %v, want the link", protocol.rows[0].Links, diags)
	}
}

// Whatever else the rows say, a failure stands until a later pass of that test names the requirement.
func TestNoFailureOfAManualTestIsHidden(t *testing.T) {
	t.Attr("requirement", "PB-AUDIT-020")
	type row struct{ test, id, result, day, step string }
	rows := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) row {
		pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "cell") }
		return row{
			pick("T", "U"), pick("R-1", "R-2"), pick("pass", "fail", "blocked", ""), pick("1", "2", "3"), pick("", "1", "2"),
		}
	}), 1, 8)
	seeded.Check(t, func(t *rapid.T) {
		all := rows.Draw(t, "rows")
		var files [2]string
		for _, r := range all {
			files[rapid.IntRange(0, 1).Draw(t, "file")] += fmt.Sprintf("%s,%s,%s,Ann,%s,%s / ",
				r.test, r.id, r.result, r.day, r.step)
		}
		got := strings.Split(manual(files[:]...), "; ")
		for _, r := range all {
			mended := slices.ContainsFunc(all, func(later row) bool {
				return later.test == r.test && later.id == r.id && later.result == "pass" && later.day > r.day
			})
			fails := func(test string) bool { return strings.Contains(test, r.id) && strings.HasSuffix(test, "fail") }
			if r.result == "fail" && !mended && !slices.ContainsFunc(got, fails) {
				t.Fatalf("got %v, which hides %v", got, r)
			}
		}
	})
}

func FuzzProtocol(f *testing.F) {
	f.Add("| Test | Requirements | Result | Tester | Date | Step |\n|-|-|-|-|-|-|\n" +
		"| T | R-1<br>R-2 | pass | Ann | 2026-03-01 | 1 |\n| | | fail | | | 2 |\n")
	f.Fuzz(func(t *testing.T, text string) {
		protocol, _ := ReadProtocol(fstest.MapFS{"p.md": {Data: []byte(text)}}, "p.md", threeIDs)
		for _, test := range ManualTests([]*Protocol{protocol}, threeIDs) {
			if test.Status == trace.Pass && (test.Manual().Tester == "" || test.Manual().Date == "") {
				t.Errorf("%q passes with no tester or date", test.Title)
			}
		}
	})
}
