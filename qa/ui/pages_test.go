package ui_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/provedby/provedby/internal/gittest"
	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/internal/qatest"
	"github.com/provedby/provedby/qa/ledger"
)

const (
	behaviourIDs = ".list tbody th"
	testTitles   = ".list .main > a"
)

func TestEveryLinkLeadsToAPageInTheSameFrame(t *testing.T) {
	t.Attr("requirement", "PB-UI-001")
	s := fullShop(t)
	s.get("/suites").press("#suite-fast .action button")
	s.finish("pass"+tax, "pass"+rounds)
	// One address of each kind is enough: filters combine without end.
	kinds := map[string]bool{}
	for todo := []string{"/"}; len(todo) > 0; todo = todo[1:] {
		p := s.get(todo[0])
		p.is(".tabs a", "Behaviour | Investigate | Queue | Suites | Tests")
		p.says("footer", "Made with provedby")
		tab := p.Find(".tabs [aria-current]").AttrOr("href", "/runner")
		if !strings.HasPrefix(p.at, strings.Split(tab, "?")[0]) {
			t.Errorf("%s marks the tab %s", p.at, tab)
		}
		for _, a := range p.Find(`a[href^="/"]:not([href^="/v1/"])`).EachIter() {
			link := qatest.Must(url.Parse(a.AttrOr("href", "")))
			name, _, _ := strings.Cut(link.RawQuery, "=")
			if kind := link.Path + "?" + name; !kinds[kind] {
				kinds[kind] = true
				todo = append(todo, link.RequestURI())
			}
		}
	}
	if len(kinds) < 30 {
		t.Errorf("only %d kinds of page were reached", len(kinds))
	}
}

func TestBehavioursAreSearchedAndFiltered(t *testing.T) {
	t.Attr("requirement", "PB-UI-002")
	s := fullShop(t)
	all := s.get("/behaviour")
	all.is(behaviourIDs, "REQ-1 | REQ-2 | REQ-10 | REQ-20")
	all.is(".list .verdict", "failing | verified | untested | verified")
	all.follow("failing").is(behaviourIDs, "REQ-1")
	high := all.follow("high")
	high.is(behaviourIDs, "REQ-2 | REQ-10")
	planned := high.follow("planned")
	planned.is(behaviourIDs, "REQ-10")
	equal(t, "the address", planned.at, "/behaviour?severity=high&status=planned")
	equal(t, "what a search keeps", planned.attr(`.search [name="severity"]`, "value"), "high")
	planned.follow("status: planned").is(behaviourIDs, "REQ-2 | REQ-10")
	s.get("/behaviour?q=coupon&severity=high").is(behaviourIDs, "REQ-2")
}

func TestABehaviourShowsItsStoryAndItsProof(t *testing.T) {
	t.Attr("requirement", "PB-UI-003")
	s := fullShop(t)
	p := s.get("/behaviour/REQ-20")
	p.is(".statement strong", "card")
	p.is(`.box:contains("Story") dd`, "Returning shopper | Pay | a full cart | she pays | the order is placed")
	p.is(".box h3 a, .results a", "stories | REQ-20: pays")
	equal(t, "the latest proving run", p.attr(`dd a[href^="/queue/"]`, "href"), "/queue/"+s.passed)
	p.follow("Plan tests for this").is("#plan "+testTitles, "REQ-20: pays")
	s.get("/behaviour/REQ-1").is("h1 .verdict, .results .verdict", "failing | fail | pass")
}

func TestInvestigatePlansWhatIsPasted(t *testing.T) {
	t.Attr("requirement", "PB-UI-004")
	s := fullShop(t)
	diff := "--- a/tests/coupon.test.js\r\n+++ b/tests/coupon.test.js\r\n@@ -1 +1,%d @@\r\n \r\n%s"
	for _, tt := range []struct{ name, field, value, want string }{
		{"paths", "paths", " src/tax.js \r\n\r\nREADME.md\r\n", "REQ-1: adds tax | REQ-1: rounds once"},
		{"a diff", "diff", fmt.Sprintf(diff, 2, "+a\r\n"), "REQ-2: refuses last year's"},
		{"a diff that is longer than a URL", "diff", fmt.Sprintf(diff, 5001, strings.Repeat("+a\r\n", 5000)),
			"REQ-2: refuses last year's"},
		{"failure text", "text", "expected 119 but got 100", "REQ-1: adds tax"},
		{"IDs", "behaviours", "REQ-2, REQ-20", "REQ-2: refuses last year's | REQ-20: pays"},
	} {
		p := s.request("/investigate", url.Values{tt.field: {tt.value}})
		equal(t, tt.name, p.texts(testTitles), strings.Split(tt.want, " | "))
		equal(t, tt.name+", at its own address", s.get(p.at).texts(testTitles), p.texts(testTitles))
	}
	p := s.get("/investigate?paths=src/tax.js%0AREADME.md")
	p.says("#plan", "2 of 5 tests, about 20 s", "Fast checks", "src/tax.js")
	p.says(`h2:contains("Skipped") + ul`, "README.md")

	wrong := s.request("/investigate", url.Values{"behaviours": {"REQ-99"}, "text": {"my words"}})
	wrong.says("#plan [role=alert]", "REQ-99")
	wrong.is(`[name="text"]`, "my words")
}

func TestTheQueueListsRunsAndExplainsOne(t *testing.T) {
	t.Attr("requirement", "PB-UI-005")
	s := fullShop(t)
	queue := s.get("/queue")
	queue.is("#runs tbody .verdict", "failed | passed")
	queue.says("#runs tbody", "main", "aaaaaaa", "1 min 35 s", "1 failed")
	queue.follow("passed").is("#runs tbody .verdict", "passed")
	s.get("/queue?q=119").is("#runs tbody .verdict", "failed")

	run := queue.follow("13:00")
	run.is(".failure", "expected 119 but got 100")
	run.is(behaviourIDs, "REQ-1")
	run.says("main", "Suites: fast", "acme/lab", "91% of lines")
	equal(t, "the artifact", run.attr(`a:contains("trace.zip")`, "href"), "https://ci.example/trace.zip")
	run.follow("all").is(".results > li > div > a[href^='/tests']",
		"REQ-1: adds tax | REQ-1: rounds once | REQ-2: refuses last year's")
}

func TestSuitesSayWhatTheyCostAndHaveADryRun(t *testing.T) {
	t.Attr("requirement", "PB-UI-006")
	s := fullShop(t)
	p := s.get("/suites")
	p.says("#suite-fast", "Local loops", "20 s as declared", "zero", "required, for the job fast", "3 tests, 2 behaviours")
	p.says("#suite-farm .action button[disabled] + .why", "Blocked", "paid")
	s.get(p.attr(`button:contains("Dry run")`, "formaction")).is(testTitles,
		"REQ-1: adds tax | REQ-1: rounds once | REQ-2: refuses last year's")
	equal(t, "triggers", len(s.ci.Triggers()), 0)
}

func TestTestsAreSearchedAndFaceted(t *testing.T) {
	t.Attr("requirement", "PB-UI-007")
	s := fullShop(t)
	for query, want := range map[string]string{
		"rounds":       "REQ-1: rounds once",
		"find.spec.js": "REQ-20: pays",
		"layer:l1":     "REQ-20: pays",
		"REQ-2":        "REQ-2: refuses last year's",
	} {
		s.get("/tests?q="+query).is(testTitles, want)
	}
	fast := s.get("/tests").follow("fast 3")
	fast.is(`[aria-label="Status"] a`, "pass 2 | fail 1")
	failing := fast.follow("fail 1")
	equal(t, "the history", failing.attr(".strip", "aria-label"), "Newest first: fail, pass")
	failing.is(".main small a", "REQ-1 | fast")
	failing.follow("adds tax").is(".failure", "expected 119 but got 100")
	s.get("/tests?q=refuses").is(".flakiness", "50% flaky")
}

func TestLongListsHavePagesThatKeepTheirFilters(t *testing.T) {
	t.Attr("requirement", "PB-UI-008")
	s := fullShop(t)
	var many []string
	for i := range 60 {
		many = append(many, fmt.Sprintf("skip tests/many/%02[1]d/a.test.js case %02[1]d", i))
	}
	s.ingest(qatest.Run(many...))
	first := s.get("/tests?status=skip&suite=fast")
	second := first.follow("Next page")
	equal(t, "the sizes of the pages", []int{len(first.texts(testTitles)), len(second.texts(testTitles))}, []int{50, 10})
	equal(t, "another filter starts again", second.follow("suite: fast").at, "/tests?status=skip")
	equal(t, "the first page", second.follow("First page").at, first.at)
	equal(t, "all folders", len(first.follow("Show more values").texts(`[aria-label="Folder"] a`)), 60)
}

func TestLinksStayOnTheBranchThatIsShown(t *testing.T) {
	t.Attr("requirement", "PB-UI-009")
	s := fullShop(t)
	run := qatest.Run("fail" + coupon)
	run.Branch = "try/this"
	p := s.get("/queue/" + s.ingest(run))
	onBranch := s.get(p.attr(behaviourIDs+" a", "href"))
	onBranch.is("h1 .verdict", "failing")
	onBranch.says("header", "try/this")
	s.get(onBranch.attr(".tier a", "href")).is("h1 .verdict", "verified")
}

func TestEmptyStatesSayWhatToDoNext(t *testing.T) {
	t.Attr("requirement", "PB-UI-010")
	s := emptyShop(t, "")
	for path, next := range map[string]string{
		"/behaviour":           "Write a requirement",
		"/investigate":         "Paste paths",
		"/queue":               "provedby ingest",
		"/queue/dispatches":    "Dispatch a suite",
		"/suites":              "Add one to provedby.yaml",
		"/tests":               "provedby ingest",
		"/tests?q=x":           "show all tests",
		"/queue?status=failed": "show all runs",
	} {
		s.get(path).says(".empty", next)
	}
}

func TestAWrongAddressGetsAPageThatLeadsBack(t *testing.T) {
	t.Attr("requirement", "PB-UI-011")
	s := emptyShop(t, "")
	for path, want := range map[string]string{
		"/behaviour/REQ-9":    `404 There is no behaviour "REQ-9".`,
		"/queue/dispatches/d": `404 There is no dispatch "d".`,
		"/elsewhere":          "404 There is no page at this address.",
		"/tests?q=%zz":        `422 The address or the form cannot be read: invalid URL escape "%zz".`,
	} {
		p := s.request(path, nil)
		equal(t, path, fmt.Sprint(p.status, " ", p.text(".failing")), want)
		p.follow("Go to")
	}
	huge := s.request("/investigate", url.Values{"diff": {strings.Repeat("x", 17<<20)}})
	huge.says(".failing", "too large")
}

func TestAProjectThatCannotBeReadSaysSo(t *testing.T) {
	t.Attr("requirement", "PB-UI-012")
	s := fullShop(t)
	gittest.Write(t, s.dir, map[string]string{"provedby.yaml": "modules: ["})
	if s.Reload(t.Context()) == nil {
		t.Fatal("the broken registry was read")
	}
	for _, path := range []string{
		"/behaviour", "/behaviour/REQ-1", "/investigate?paths=src/tax.js", "/suites", "/suites/fast", "/tests",
	} {
		s.get(path).says(".notice:not([hidden])", "cannot be read", "provedby.yaml")
	}
}

func TestUsersTextStaysText(t *testing.T) {
	t.Attr("requirement", "PB-UI-013")
	const markup = `"><img src=x onerror=alert(1)>`
	s := fullShop(t)
	gittest.Write(t, s.dir, map[string]string{
		"matrices/shop.md": qatest.Matrix + "| REQ-3 | " + markup +
			" [a](javascript:alert(1)) ![b](x.png) | high | active |\n",
	})
	if err := s.Reload(t.Context()); err != nil {
		t.Fatal(err)
	}
	run := qatest.Run("fail tests/x.test.js REQ-3: " + markup + " # " + markup)
	run.Jobs = []ledger.Job{{Name: markup, Status: ledger.RunFailed, URL: "javascript:alert(1)"}}
	id, query := s.ingest(run), url.QueryEscape(markup)
	for _, path := range []string{
		"/behaviour", "/behaviour/REQ-3", "/tests", "/tests/" + s.testID("REQ-3"), "/queue/" + id,
		"/investigate?behaviours=REQ-3&text=" + query, "/tests?tag=" + query, "/suites?branch=" + query,
		"/suites/" + url.PathEscape(markup),
	} {
		p := s.request(path, nil)
		p.says("body", markup[1:])
		equal(t, path+": elements from the text", p.Find(`img, [href^="javascript"]`).Length(), 0)
		policy := p.header.Get("Content-Security-Policy")
		if !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", path, policy)
		}
	}
}

func TestSignIn(t *testing.T) {
	t.Attr("requirement", "PB-UI-014")
	s := emptyShop(t, "open sesame")
	p := s.get("/tests?q=tax")
	p.is("h1", "Sign in to provedby")
	equal(t, "the project's name shows", strings.Contains(p.Text(), "Secret"), false)
	s.get(p.attr(`[rel="stylesheet"]`, "href")).says("body", "--color-verified")

	next := p.attr(`[name="next"]`, "value")
	wrong := s.request("/sign-in", url.Values{"token": {"open"}, "next": {next}})
	equal(t, "a wrong token", []any{wrong.status, wrong.attr(`[name="next"]`, "value")}, []any{http.StatusForbidden, next})
	equal(t, "the page after signing in", s.request("/sign-in", url.Values{"token": {"open sesame"}, "next": {next}}).at,
		"/tests?q=tax")
	s.get("/suites").is("h1", "Suites")

	s.request("/sign-out", url.Values{})
	s.get("/suites").is("h1", "Sign in to provedby")
	s.request("/investigate", url.Values{}).is("h1", "Sign in to provedby")
}

func TestAResultSaysWhoseItIs(t *testing.T) {
	t.Attr("requirement", "PB-UI-024")
	dir := qatest.Project(t, "")
	gittest.Write(t, dir, map[string]string{
		"matrices/shop.md": "### REQ-1: Tax\n\nIt MUST be:\n\n- added\n- rounded\n",
		"docs/evidence/shop/evidence.json": `{"records": [
			{"test": "REQ-1: is stored", "suite": "browser", "status": "pass", "file": "e2e/find.spec.js"}]}`,
	})
	s := (&shop{t: t}).serve(qa.Options{Dir: dir}, "")
	s.ingest(qatest.Run("pass" + tax))
	s.ingest(qa.IngestRequest{Catalogs: []qa.ReportFile{{Content: `[
		{"name": "REQ-1: adds tax", "file": "tests/cart.test.js"},
		{"name": "REQ-1: is new", "file": "tests/cart.test.js"}]`}}})
	s.get("/behaviour").is(".from", "from committed evidence")
	p := s.get("/behaviour/REQ-1")
	p.is(".statement li", "added | rounded")
	p.is(".results .verdict", "not run | pass | pass")
	p.is(".results li:has(.from) a", "REQ-1: is stored")
	s.request("/tests?branch=mian", nil).says("main", "No run and no ref has the branch")
}
