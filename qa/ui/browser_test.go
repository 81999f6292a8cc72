package ui_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp/kb"

	"github.com/provedby/provedby/internal/browsertest"
	"github.com/provedby/provedby/qa/internal/qatest"
)

// lightInCorner is true where the runner light is whole on the screen, at its upper right.
const lightInCorner = `(({left, right, top, bottom}) =>
	left > innerWidth / 2 && right <= innerWidth && top >= 0 && bottom < 60)(
	document.querySelector("#light summary").getBoundingClientRect())`

func awaitText(b *browsertest.Browser, selector, text string) {
	b.Await(fmt.Sprintf(`document.readyState === "complete" && document.querySelector(%q).innerText.includes(%q)`,
		selector, text))
}

func TestEveryTabWorksAtBothWidths(t *testing.T) {
	t.Attr("requirement", "PB-UI-020")
	s := fullShop(t)
	const long = "aVeryLongNameWithNoPlaceToBreakItAnywhereAtAllHoweverNarrowTheScreenOfThePhoneMayBe"
	run := qatest.Run("fail tests/" + long + ".js REQ-2: " + long + " # " + long + long)
	run.Branch = "main"
	s.ingest(run)
	run.Branch = long
	longRun := s.ingest(run)
	dispatch := s.get("/suites").press("#suite-fast .action button").at

	b := browsertest.New(t)
	for width, scheme := range map[int64]string{1440: "light", 390: "dark"} {
		b.Resize(width, 844)
		browsertest.Call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		check := func() {
			b.Audit()
			b.Eval("scrollTo(0, document.body.scrollHeight)")
			equal(t, b.Eval("location.href")+": the light is in its corner", b.Eval(lightInCorner), "true")
		}
		b.Open(s.url + "/runner")
		check()
		for i, tab := range []string{"Behaviour", "Investigate", "Queue", "Suites", "Tests"} {
			b.Click(fmt.Sprintf(".tabs a:nth-child(%d)", i+1))
			awaitText(b, "h1", tab)
			check()
		}
		for _, path := range []string{"/behaviour/REQ-20", "/investigate?paths=src/tax.js%0AREADME.md&behaviours=REQ-2",
			"/queue/" + s.failed, "/queue/" + longRun,
			dispatch, "/suites/fast", "/tests/" + s.testID(long)} {
			b.Open(s.url + path)
			check()
		}
		b.Click("#light summary")
		awaitText(b, "#light", "no cloud fallback")
		b.Audit()
	}
	equal(t, "console errors", b.Faults(), nil)
}

func TestADispatchIsFollowedFromClickToEvidence(t *testing.T) {
	t.Attr("requirement", "PB-UI-021")
	s, b := fullShop(t), browsertest.New(t)
	b.Open(s.url + "/behaviour/REQ-1")
	awaitText(b, "h1", "failing")
	b.Click(".heading .button")
	awaitText(b, "#plan", "2 of 5 tests")
	b.Click(".action button")
	awaitText(b, ".dispatch", "accepted")
	b.Eval(`window.samePage = true`)

	s.ci.Start(s.ci.Triggers()[0].ID)
	awaitText(b, ".dispatch", "The pipeline is running")
	s.finish("pass"+tax, "pass"+rounds, "pass"+coupon)
	awaitText(b, ".dispatch", "See the evidence")
	equal(t, "it was followed with no reload", b.Eval("window.samePage"), "true")
	b.Audit()
	b.Click(".evidence")
	awaitText(b, "h1", "Run passed")
	b.Open(s.url + "/behaviour/REQ-1")
	awaitText(b, "h1", "verified")
	equal(t, "the jobs", s.jobs(), []string{"fast"})
	equal(t, "console errors", b.Faults(), nil)
}

func TestTheKeyboardTicksTestsAndEnterDispatchesNothingByAccident(t *testing.T) {
	t.Attr("requirement", "PB-UI-022")
	s, b := fullShop(t), browsertest.New(t)
	b.Open(s.url + "/tests?q=REQ-1")
	b.Type("#light summary", kb.Enter)
	awaitText(b, "#light", "no cloud fallback")
	b.Type("#light summary", kb.Escape)
	b.Await(`!document.querySelector("#light").open`)

	b.Eval(`addEventListener("submit", () => sessionStorage.sent = Number(sessionStorage.sent ?? 0) + 1)`)
	b.Type(".tray .action button", kb.Enter) // nothing is ticked yet
	b.Type("#tick-all input", " ")
	awaitText(b, ".tray", "Dispatch 2 tests")
	b.Type(`[name="branch"]`, "main"+kb.Enter)
	equal(t, "forms sent so far", b.Eval("sessionStorage.sent"), "undefined")
	b.Type(".tray .action button", kb.Enter)
	awaitText(b, ".dispatch", "2 tests")
	equal(t, "the jobs", s.jobs(), []string{"fast"})
}

func TestAnOpenPageFollowsTheRunner(t *testing.T) {
	t.Attr("requirement", "PB-UI-023")
	s, b := fullShop(t), browsertest.New(t)
	s.setOffline(true)
	b.Open(s.url + "/suites")
	awaitText(b, "#suite-fast", "Runner blocked")
	b.Audit()
	s.setOffline(false)
	b.Eval(`document.dispatchEvent(new Event("visibilitychange"))`) // as on coming back to the tab
	awaitText(b, "#light", "Runner ready")
	equal(t, "the buttons that are disabled",
		b.Eval(`[...document.querySelectorAll(".suite:has(button:disabled)")].map((e) => e.id)`), "suite-farm,suite-off")
}

func TestSignInAndEmptyTabsInABrowser(t *testing.T) {
	s, b := emptyShop(t, "open sesame"), browsertest.New(t)
	b.Resize(390, 844)
	b.Open(s.url + "/suites")
	b.Audit()
	b.Type(`[name="token"]`, "open sesame"+kb.Enter)
	awaitText(b, "main", "No suites yet")
	b.Audit()
	equal(t, "console errors", b.Faults(), nil)
}
