package trace

import (
	"strings"
	"testing"
)

func TestATokenOfAFamilyIsUnresolved(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-030")
	for title, want := range map[string]string{
		"REQ-11: a": "REQ-11", "REQ-01: a": "REQ-01", "req-1: a": "req-1", "see REQ-1A": "REQ-1A",
		"REQ-1.3: a": "REQ-1.3", "test_req_11_adds": "REQ-11", "TestREQ_01": "REQ-01", "REQ\u201111": "REQ-11",
		"cES1002 stops": "cES1002", "SYS 7 runs": "SYS 7",
	} {
		m := linked(Input{Requirements: append(declaring("REQ-1 cES1001"), Requirement{ID: "SYS 1"})}, "unit:pass:"+title)
		if len(m.Undeclared) != 1 || m.Undeclared[0].ID != want || len(m.Diagnostics) != 1 {
			t.Errorf("%q gives %v, want one warning of %s", title, m.Diagnostics, want)
		}
		if got := verdictsOf(m); strings.Contains(got, "verified") {
			t.Errorf("%q gives %s, want no proof", title, got)
		}
	}
}

func TestAHintStaysInItsFamily(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-030")
	ids := Declare(strings.Fields("REQ-1 REQ-2 SEQ-11 cES1001"))
	for slip, want := range map[string]string{
		"REQ-11": "REQ-1", "req-2": "REQ-2", "REQ-02": "REQ-2", "ces1001": "cES1001", "REX-1": "", "AB-CD-001": "",
	} {
		if got := ids.Nearest(slip); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", slip, got, want)
		}
	}
}

func TestIDsWithNoDash(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-002")
	ids := Declare(strings.Fields("REQ003 cES1001 SWREQ_TEMP S3 R-1"))
	for title, want := range map[string]string{
		"verifies REQ003": "REQ003", "test_cES1001_noop": "cES1001", "test_req003_stops": "REQ003",
		"testReq003Stops": "REQ003", "TestREQ003": "REQ003", "checks SWREQ_TEMP works": "SWREQ_TEMP",
		"test_SWREQ_TEMP_works": "SWREQ_TEMP", "checks SWREQ_TEMP_HIGH": "", "test_SWREQ_TEMP_HIGH": "",
		"OLD_SWREQ_TEMP holds": "", "uploads to S3": "",
		"R\u20111 adds": "R-1", "R\u20131 adds": "R-1", "adds\u2014R-1\u2014A lot": "R-1", "X\u2011R-1": "",
	} {
		if got := strings.Join(ids.Named(&Test{Title: title}), " "); got != want {
			t.Errorf("%q names %q, want %q", title, got, want)
		}
	}
}

func TestOpening(t *testing.T) {
	for text, want := range map[string]string{
		"REQ-1: a": "REQ-1", "REQ-77 Encrypt": "REQ-77", "S3 buckets": "", "See REQ-1": "", "REX-1: a": "", "": "",
	} {
		if got := someIDs.Opening(text); got != want {
			t.Errorf("Opening(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestOnlySomePropertiesNameIDs(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-031")
	claims := map[string]bool{
		"id": true, "Tags": true, "Category": true, "markers": true, "req": true, "requirement_ids": true,
		"userStory": true, "jira-issue": true, "Covers": true, "ticket": true, "ReqIDs": true,
		"branch": false, "request_url": false, "git_tag": false, "test_id": false, "special": false, "history": false,
	}
	for name, claim := range claims {
		requirements := declaring("R-1")
		requirements[0].Modules = []string{"app"}
		m := Link(Input{
			Requirements: requirements, Declared: Declare([]string{"R-1"}).WithProperties([]string{"Ticket"}),
			Tests: []*Test{{Title: "adds", Status: Pass, Details: Details{
				Annotations: []Annotation{{Type: name, Value: "x/R-1-cart"}},
			}.OrNil()}},
		})
		proved := m.Requirement("R-1").Verdict == Verified
		warned := len(m.Diagnostics) == 1 && m.Diagnostics[0].Code == CodeUnclaimed
		if proved != claim || warned == claim {
			t.Errorf("%s: got %s with %v, want a claim: %v", name, verdictsOf(m), m.Diagnostics, claim)
		}
	}
}
