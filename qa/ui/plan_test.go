package ui_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/provedby/provedby/internal/browsertest"
	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/ci/citest"
	"github.com/provedby/provedby/qa/internal/qatest"
)

var longDiff = "--- a/src/tax.js\n+++ b/src/tax.js\n@@ -1 +1,131 @@\n export const tax = 1;\n" +
	strings.Repeat("+export const rates = { low: [1, 2], high: [3, 4] };\n", 130)

func TestThePlanOfALongDiffHasAnAddress(t *testing.T) {
	t.Attr("requirement", "PB-UI-025")
	s := fullShop(t)
	first := s.request("/investigate", url.Values{"diff": {longDiff}, "limit": {"1"}, "branch": {"main"}})
	equal(t, "the address is short", len(first.at) < 100, true)
	first.is(testTitles, "REQ-1: adds tax")
	equal(t, "the diff in its field", first.Find(`[name="diff"]`).Text(), longDiff)
	s.get(first.attr(".tier a", "href")).is(testTitles, "REQ-1: adds tax")

	next := url.Values{"diff": {longDiff}, "limit": {"1"}, "cursor": {first.attr(`[name="cursor"]`, "value")}}
	second := s.request("/investigate", next)
	s.start(qa.Options{Dir: s.dir, Getenv: s.ci.Getenv}, "")
	s.get(second.at).is(testTitles, "REQ-1: rounds once")

	gone := s.request("/investigate?change=0", nil)
	equal(t, "the status of a change that is not kept", gone.status, http.StatusNotFound)
	gone.says("#plan [role=alert]", "Paste it again")
}

func TestBackLeadsToThePlanAndADryRunKeepsItsBranch(t *testing.T) {
	t.Attr("requirement", "PB-UI-025")
	s := fullShop(t)
	b := browsertest.New(t)
	b.Open(s.url + "/investigate")
	b.Eval(fmt.Sprintf(`document.querySelector('[name="diff"]').value = %q`, longDiff))
	b.Click("#change button")
	awaitText(b, "#plan", "2 of 5 tests")
	b.Click("#plan .suites a")
	awaitText(b, "h1", "Fast checks")
	b.Eval("history.back()")
	awaitText(b, "#plan", "2 of 5 tests")

	b.Open(s.url + "/suites")
	b.Type(`[name="branch"]`, "fix/tax")
	b.Click("#suite-fast button.second")
	awaitText(b, "h1", "Dry run of fast")
	equal(t, "the address and the branch",
		b.Eval(`location.search + " " + document.querySelector('[name="branch"]').value`), "?branch=fix%2Ftax fix/tax")
	equal(t, "the jobs and console errors", append(s.jobs(), b.Faults()...), nil)
}

func TestAPlanIsSentInTurn(t *testing.T) {
	t.Attr("requirement", "PB-UI-027")
	s := fullShop(t)
	s.ci.Set(func(state *citest.State) { state.Running = 1 })
	p := s.get("/investigate?behaviours=REQ-1,REQ-20").press(".action button")
	p.is(".dispatch h2", "fast accepted | stories waiting")
	s.get("/queue/dispatches").follow("waiting").follow("stories").is(".dispatch h2", "fast accepted | stories waiting")
	s.finish("pass"+tax, "pass"+rounds, "pass"+coupon)
	s.get(p.at).is(".dispatch h2", "fast completed | stories accepted")
}

func TestAPartlyAcceptedPlanLinksTheJobThatStarted(t *testing.T) {
	t.Attr("requirement", "PB-UI-027")
	s := fullShop(t)
	s.ci.Fail(citest.Fault{Method: http.MethodPost, Status: http.StatusBadRequest, Message: "No such job", Times: 1})
	p := s.get("/investigate?behaviours=REQ-1,REQ-20").press(".action button")
	p.is(".dispatch h2", "fast rejected | stories accepted")
	p.says(".dispatch .notice", "No such job")
	p.is(`.dispatch a[href^="`+s.ci.URL+`/pipelines/"]`, "1")
}

func TestAHistoryStripMarksTheResultsOfOtherBranches(t *testing.T) {
	t.Attr("requirement", "PB-UI-028")
	s := fullShop(t)
	run := qatest.Run("pass" + tax)
	run.Branch = "fix"
	s.ingest(run)
	for query, want := range map[string][2]string{
		"":            {"Newest first: pass on fix, fail, pass", "✓"},
		"&branch=fix": {"Newest first: pass, fail on main, pass on main", "✕ | ✓"},
	} {
		p := s.get("/tests?q=adds" + query)
		equal(t, "the strip", [2]string{p.attr(".strip", "aria-label"), p.text(".strip .elsewhere")}, want)
	}
}

func TestARunOfSkipsAndACanceledRunSayWhatTheyAre(t *testing.T) {
	t.Attr("requirement", "PB-UI-029")
	s := fullShop(t)
	skips := qatest.Run("skip" + tax)
	skips.Status = "passed"
	s.get("/queue/"+s.ingest(skips)).is("h1 .verdict", "skipped")
	s.get("/queue?status=skipped").is("#runs tbody .verdict", "skipped")

	p := s.get("/suites").press("#suite-fast .action button")
	s.ci.Stop(s.ci.Triggers()[0].ID)
	p = s.get(p.at)
	p.says(".dispatch .notice", "The pipeline was canceled")
	p.follow("See the evidence").is(".empty", "This run was canceled before it left any test results.")
}
