package trace

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/provedby/provedby/internal/seeded"
)

var someIDs = Declare(strings.Fields("REQ-1 REQ-2 REQ-10 REQ-1.2 SYS.2 SYS.2.10 AUTH-LOGIN-001 P1-G6-S1 S1 S3 1.1"))

func checkNames(t *testing.T, titles map[string]string) {
	t.Helper()
	for title, want := range titles {
		if got := strings.Join(someIDs.Named(&Test{Title: title}), " "); got != want {
			t.Errorf("%q names %q, want %q", title, got, want)
		}
	}
}

func TestIDsMatchWhole(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-001")
	checkNames(t, map[string]string{
		"":                            "",
		"REQ-10: a":                   "REQ-10",
		"see REQ-1.":                  "REQ-1",
		"[REQ-1] and (REQ-2), REQ-1":  "REQ-1 REQ-2",
		"XREQ-1 REQ- REQ-x":           "",
		"REQ-1.2 REQ-1-A":             "REQ-1.2",
		"REQ-1-based login":           "REQ-1",
		"non-REQ-1 SYS.REQ-1 ÄREQ-1":  "",
		"SYS.2.10 and SYS.2.11":       "SYS.2.10 SYS.2.11",
		"ADMIN-AUTH-LOGIN-001: a":     "",
		"P1-G6-S10":                   "P1-G6-S10",
		"TXT-E3-014, SH-FUNC-004A":    "TXT-E3-014 SH-FUNC-004A",
		"SH-FUNC-004AB A-B-1 AB-1C-1": "",
		"要件REQ-1を満たす":                 "REQ-1",
	})
}

func TestWeakIDs(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-002")
	checkNames(t, map[string]string{
		"S3: exports":            "S3",
		"S1, S3: both":           "S1 S3",
		"1.1: starts":            "1.1",
		"uploads to S3":          "",
		"uploads to S3: retries": "",
		"S3 exports":             "",
		"HTTP 1.1":               "",
		"S3::Bucket lists":       "",
		"test_s3_upload":         "",
	})
	for want, test := range map[string]Test{
		"S3":    {Title: "exports", Groups: []string{"S3: catalog"}},
		"S1":    {Title: "cart S1: rounds", Details: Details{Parts: []string{"cart", "S1: rounds"}}.OrNil()},
		"S1 S3": {Details: Details{Tags: []string{"@S1", "req:S3", "on S3 storage", "http:1.1"}}.OrNil()},
		"1.1":   {Details: Details{Annotations: []Annotation{{"story-id", "1.1"}}}.OrNil()},
		"REQ-10": {Details: Details{
			Annotations: []Annotation{{"protocol", "1.1"}, {"given", "a bucket on S3"}, {"issue", "see REQ-10"}},
		}.OrNil()},
	} {
		if got := strings.Join(someIDs.Named(&test), " "); got != want {
			t.Errorf("%+v names %q, want %q", test, got, want)
		}
	}
}

func TestIdentifierNames(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-003")
	checkNames(t, map[string]string{
		"test_req_1_login":             "REQ-1",
		"TestREQ_10_Login":             "REQ-10",
		"testReq_2Login()":             "REQ-2",
		"test_req_1_req_2[admin user]": "REQ-1 REQ-2",
		"test_req_1_2_nested":          "REQ-1.2",
		"TestCart/REQ-2:_adds_up":      "REQ-2",
		"test_freq_1":                  "",
		"test_req_1a":                  "REQ-1a",
		"test_ADMIN_AUTH_LOGIN_001":    "",
		"sets req_1 in prose":          "",
	})
}

func TestShorthand(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-004")
	checkNames(t, map[string]string{
		"SH-LIST-002/003":          "SH-LIST-002 SH-LIST-003",
		"QT-CFG-001..003/005":      "QT-CFG-001 QT-CFG-002 QT-CFG-003 QT-CFG-005",
		"QT-CFG-009..QT-CFG-010":   "QT-CFG-009 QT-CFG-010",
		"SH-FUNC-004A/B":           "SH-FUNC-004A SH-FUNC-004B",
		"SH-FUNC-004A..C":          "SH-FUNC-004A SH-FUNC-004B SH-FUNC-004C",
		"SROT-CFG-015/DATA-003":    "SROT-CFG-015 SROT-DATA-003",
		"AB-CD-001/AUTH-LOGIN-001": "AB-CD-001 AUTH-LOGIN-001",
		"AB-CD-001..AB-EF-003":     "AB-CD-001 AB-EF-003",
		"AB-CD-004/5 AB-CD-004..9": "AB-CD-004",
		"AB-CD-004: 1/015, 4..005": "AB-CD-004",
		"AB-CD-005..003":           "AB-CD-005",
		"AB-CD-004/B":              "AB-CD-004",
		"REQ-1/2: both":            "REQ-1 REQ-2",
		"TestLogin/REQ-1/2":        "REQ-1",
		"TestLogin/AB-CD-001/002":  "AB-CD-001",
		"AB-CD-01/02/02b":          "AB-CD-01 AB-CD-02 AB-CD-02b",
	})
	for want, parts := range map[string][]string{
		"AB-CD-001 AB-CD-002": {"TestLogin", "AB-CD-001/002"},
		"AB-CD-001":           {"TestLogin", "AB-CD-001", "002"},
	} {
		test := &Test{Title: strings.Join(parts, "/"), Details: Details{Parts: parts}.OrNil()}
		if got := strings.Join(someIDs.Named(test), " "); got != want {
			t.Errorf("the subtests %q name %q, want %q", parts, got, want)
		}
	}
}

func TestIssueRefs(t *testing.T) {
	got := IssueRefs(&Test{Title: "a (#7) (#17), b (#7, #3) #9 (#x) (#5 or so) (#8,_#2)", Issues: []int{1}})
	if diff := cmp.Diff(got, []int{1, 7, 17, 3, 8, 2}); diff != "" {
		t.Error(diff)
	}
}

func TestArtifactID(t *testing.T) {
	for name, want := range map[string]string{
		"REQ-1-login.png": "REQ-1", "REQ-10-a.png": "REQ-10", "REQ-1.png": "REQ-1", "REQ-1.2-a.csv": "REQ-1.2",
		"SH-FUNC-004C-hidden.png": "SH-FUNC-004C", "REQ-11-a.png": "", "REQ-1.3-a.png": "", "evidence.json": "",
	} {
		if got := someIDs.ArtifactID(name); got != want {
			t.Errorf("ArtifactID(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestATitleNamesJustItsIDs(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-001")
	seeded.Check(t, func(t *rapid.T) {
		ids := rapid.SliceOfNDistinct(rapid.StringMatching(`[A-Z]{1,3}[-.][1-9][0-9]?[A-B]?`), 1, 12, rapid.ID).Draw(t, "ids")
		named := ids[:rapid.IntRange(0, len(ids)).Draw(t, "named")]
		title := "checks"
		for _, id := range named {
			title += fmt.Sprintf(rapid.SampledFrom([]string{" %s:", " (%s)", " and %s.", " @%s,"}).Draw(t, "form"), id)
		}
		if got := Declare(ids).Named(&Test{Title: title}); !slices.Equal(got, named) {
			t.Fatalf("%q names %v, want %v", title, got, named)
		}
	})
}

func FuzzNamed(f *testing.F) {
	for _, title := range []string{
		"QT-CFG-001..003/DATA-004A/B", "S1, S3: test_req_1", "TestX/REQ-1/2", "AB-CD-1..", "(#1, #2",
	} {
		f.Add(title)
	}
	f.Fuzz(func(t *testing.T, title string) {
		test := &Test{Title: title, Details: Details{Tags: []string{title}}.OrNil()}
		ids := someIDs.Named(test)
		if distinct := slices.Compact(
			slices.Sorted(slices.Values(ids)),
		); len(distinct) != len(ids) ||
			slices.Contains(ids, "") {
			t.Errorf("%q names %q", title, ids)
		}
		if once := Wording(title); !SameText(title, once) && !strings.ContainsAny(title, "\uE000\uE001") {
			t.Errorf("%q and its wording %q differ", title, once)
		}
		IssueRefs(test)
		someIDs.Listed(title)
		someIDs.ArtifactID(title)
		someIDs.Nearest(title)
	})
}
