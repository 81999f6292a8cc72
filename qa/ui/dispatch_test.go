package ui_test

import (
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/provedby/provedby/internal/gittest"
	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/ci/citest"
)

func (s *shop) jobs() (jobs []string) {
	for _, trigger := range s.ci.Triggers() {
		jobs = append(jobs, trigger.Parameters["qa_job"])
	}
	return jobs
}

func TestEachButtonDispatchesWithoutJavaScript(t *testing.T) {
	t.Attr("requirement", "PB-UI-015")
	for _, tt := range []struct{ name, path, button, ticked, job string }{
		{"a suite", "/suites", "#suite-fast .action button", "", "fast"},
		{"a dry run", "/suites/fast/plan", ".action button", "", "fast"},
		{"a plan", "/investigate?paths=src/tax.js", ".action button", "", "fast"},
		{"ticked tests", "/tests", ".tray .action button", "rounds", "fast"},
		{"a job", "/runner", `li:contains("lint") button`, "", "lint"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			s := fullShop(t)
			var ticked []string
			if tt.ticked != "" {
				ticked = append(ticked, s.testID(tt.ticked))
			}
			p := s.get(tt.path).press(tt.button, ticked...)
			p.is(".dispatch h2", tt.job+" accepted")
			p.says("noscript", `http-equiv="refresh"`)
			equal(t, "the jobs", s.jobs(), []string{tt.job})
			equal(t, "tests are named", s.ci.Triggers()[0].Parameters["qa_tests"] != "", tt.ticked != "")
			s.get("/queue").says("#dispatches tbody", "accepted", tt.job, "main")

			s.finish("pass"+tax, "pass"+rounds, "pass"+coupon)
			done := s.get(p.at)
			done.is("noscript", "")
			done.follow("See the evidence").is("h1 .verdict", "passed")
		})
	}
}

func TestAPlanOfTwoJobsIsFollowedOnOnePage(t *testing.T) {
	s := fullShop(t)
	p := s.get("/investigate?behaviours=REQ-1,REQ-20").press(".action button")
	p.is(".dispatch h2", "fast accepted | stories accepted")
	s.finish("fail e2e/find.spec.js REQ-20: pays")
	p = s.get(p.at)
	p.is(".dispatch h2", "fast accepted | stories failed")
	p.says("noscript", "refresh")
}

func TestTheSameClickDispatchesOnce(t *testing.T) {
	t.Attr("requirement", "PB-UI-016")
	s := fullShop(t)
	p := s.get("/suites")
	var clicks sync.WaitGroup
	var led [3]string
	for i := range led {
		clicks.Go(func() { led[i] = p.press("#suite-fast .action button").at })
	}
	clicks.Wait()
	equal(t, "where the clicks lead", led, [3]string{led[0], led[0], led[0]})
	equal(t, "after three clicks", s.jobs(), []string{"fast"})

	p.press("#suite-stories .action button")
	s.finish()
	s.get("/queue")
	s.get("/suites").press("#suite-fast .action button")
	equal(t, "after another button, and a new page", s.jobs(), []string{"fast", "stories", "fast"})
}

func TestOnlyTheDashboardsOwnFormsDispatch(t *testing.T) {
	t.Attr("requirement", "PB-UI-017")
	s := fullShop(t)
	const action = "/suites/fast/dispatch"
	form := url.Values{"key": {"k"}}
	equal(t, "the statuses", []int{
		s.request(action, form, "Origin", "https://other.example").status,
		s.request(action, form, "Sec-Fetch-Site", "cross-site").status,
		s.request(action+"?key=k", nil).status,
		s.request(action, url.Values{}).status,
	}, []int{http.StatusForbidden, http.StatusForbidden, http.StatusNotFound, http.StatusUnprocessableEntity})
	equal(t, "the jobs", s.jobs(), nil)
}

func TestABlockedRunnerSaysWhyAtEachButton(t *testing.T) {
	t.Attr("requirement", "PB-UI-018")
	s := fullShop(t)
	stale := s.get("/suites")
	stale.says("#light", "Runner ready", "2 of 2 free", "no cloud fallback")
	s.setOffline(true)
	for _, path := range []string{
		"/suites", "/suites/fast", "/suites/fast/plan", "/investigate?paths=src/tax.js", "/tests",
		"/tests/" + s.testID("rounds"), "/runner",
	} {
		p := s.get(path)
		p.says("#light", "Runner blocked", "runner_offline", "0 of 2 free", "no cloud fallback")
		p.is(".action button:not([disabled])", "")
		p.says("#"+p.attr("[data-needs-runner]", "aria-describedby"),
			"Runner blocked: no runner of the approved class was seen")
	}
	refused := stale.press("#suite-fast .action button")
	equal(t, "the status", refused.status, http.StatusServiceUnavailable)
	refused.says("main", "no cloud fallback", "Nothing was sent")
	equal(t, "the jobs", s.jobs(), nil)
}

func TestARefusedDispatchKeepsItsChoice(t *testing.T) {
	t.Attr("requirement", "PB-UI-019")
	s := fullShop(t)
	tests := s.get("/tests")
	tests.press(".tray .action button").says("[role=alert]", "No test is ticked")

	gittest.Write(t, s.dir, map[string]string{"src/tax.js": "changed\n"})
	refused := tests.press(".tray .action button", s.testID("rounds"))
	refused.says("[role=alert]", "not committed", "src/tax.js")
	refused.Find(`[name="branch"]`).SetAttr("value", "main")
	refused.press(".action button").says(".dispatch", "fast accepted", "1 test")
}

func TestADispatchOfUnknownOutcomeIsNotOfferedAgain(t *testing.T) {
	s := fullShop(t)
	s.ci.Fail(citest.Fault{Method: http.MethodPost, Status: http.StatusBadGateway})
	p := s.get("/suites").press("#suite-fast .action button")
	p.is("button[formaction]", "")
	equal(t, "it claims that nothing was sent", strings.Contains(p.Text(), "Nothing was sent"), false)
	p.follow("See the dispatch").is(".dispatch h2", "fast unknown")
}

func TestAProviderThatDoesNotAnswerHoldsUpNoPage(t *testing.T) {
	s := fullShop(t)
	s.ci.Fail(citest.Fault{Hang: true})
	s.start(qa.Options{Dir: s.dir, Getenv: s.ci.Getenv}, "")
	s.get("/behaviour").says("#light", "Runner unknown", "no cloud fallback")
}
