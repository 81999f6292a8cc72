package ui_test

import (
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"
	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/internal/gittest"
	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/api"
	"github.com/provedby/provedby/qa/ci/citest"
	"github.com/provedby/provedby/qa/internal/qatest"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/ui"
)

// Tests of the project, less their status.
const (
	tax    = " tests/cart.test.js REQ-1: adds tax"
	rounds = " tests/cart.test.js REQ-1: rounds once"
	coupon = " tests/coupon.test.js REQ-2: refuses last year's"
)

const story = `
### REQ-20: A shopper pays by **card**

- Persona: Returning shopper
- Goal: Pay

Given a full cart
When she pays
Then the order is placed
`

// shop is a dashboard on a pushed project, with its provider and a visitor.
type shop struct {
	*qa.Service
	t        *testing.T
	ci       *citest.Server
	dir, url string
	client   http.Client
	// failed is the run with a failure, and passed the one before it.
	failed, passed string
}

func (s *shop) start(opts qa.Options, token string) {
	s.Service, s.dir = qatest.Open(s.t, opts), opts.Dir
	access := api.Access{Token: token}
	dashboard := ui.New(s.Service, access)
	server := httptest.NewServer(api.New(s.Service, "test").Handler(access, http.NotFoundHandler(), dashboard))
	s.t.Cleanup(server.Close)
	s.url, s.client.Jar = server.URL, qatest.Must(cookiejar.New(nil))
}

func (s *shop) serve(opts qa.Options, token string) *shop {
	s.start(opts, token)
	qatest.Must(s.RunnerStatus(s.t.Context())) // so that no page goes out before its light is known
	return s
}

// emptyShop has no behaviour, test, suite or runner.
func emptyShop(t *testing.T, token string) *shop {
	t.Helper()
	dir := t.TempDir()
	gittest.Write(t, dir, map[string]string{"provedby.yaml": "siteTitle: Secret shop\nmodules: [{module: shop}]\n"})
	return (&shop{t: t}).serve(qa.Options{Dir: dir}, token)
}

// fullShop has a ready runner and two runs.
func fullShop(t *testing.T) *shop {
	t.Helper()
	gittest.Isolate(t)
	s, dir := &shop{t: t, ci: citest.NewCircleCI(t, "acme/lab")}, qatest.Project(t, qatest.CircleCI)
	gittest.Write(t, dir, map[string]string{"matrices/shop.md": qatest.Matrix + story})
	s.ci.Set(func(state *citest.State) { state.Runners = []citest.Runner{{Name: "lab-1"}, {Name: "lab-2"}} })
	commit := s.ci.Push(t, dir)
	s.serve(qa.Options{Dir: dir, Getenv: s.ci.Getenv}, "")

	start := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	good := qatest.Run("pass"+tax, "pass"+rounds, "flaky"+coupon)
	good.Reports = append(good.Reports, qa.ReportFile{
		Tier: "browser", Content: qatest.JUnit("pass e2e/find.spec.js REQ-20: pays", "skip farm/a.spec.js on a phone"),
	})
	good.Origin = ledger.Origin{Branch: "main", Commit: strings.Repeat("a", 40), StartedAt: start}
	bad := qatest.Run("fail"+tax+" # expected 119 but got 100", "pass"+rounds, "pass"+coupon)
	bad.Origin = ledger.Origin{
		Branch: "main", Commit: commit, StartedAt: start.Add(time.Hour), FinishedAt: start.Add(time.Hour + 95*time.Second),
	}
	bad.Progress = ledger.Progress{
		Jobs:       []ledger.Job{{Name: "fast", Status: ledger.RunFailed, RanOn: "acme/lab"}},
		Artifacts:  []ledger.Artifact{{Job: "fast", Path: "trace.zip", URL: "https://ci.example/trace.zip"}},
		GateEvents: []ledger.GateEvent{{Gate: "coverage", Status: ledger.RunPassed, Message: "91% of lines"}},
	}
	s.passed, s.failed = s.ingest(good), s.ingest(bad)
	return s
}

func (s *shop) ingest(run qa.IngestRequest) string {
	return qatest.Must(s.Ingest(s.t.Context(), run)).ID
}

func (s *shop) testID(words string) string {
	return qatest.Must(s.ListTests(s.t.Context(), qa.TestQuery{TestFilter: qa.TestFilter{Q: words}})).Items[0].ID
}

func (s *shop) setOffline(offline bool) {
	s.ci.Set(func(state *citest.State) { state.Runners = []citest.Runner{{Name: "lab-1", Offline: offline}} })
	qatest.Must(s.RunnerStatus(s.t.Context()))
}

// finish ends the newest pipeline with a report of the tests.
func (s *shop) finish(tests ...string) {
	triggers := s.ci.Triggers()
	s.ci.Finish(triggers[len(triggers)-1].ID, citest.Result{
		Reports: map[string][]byte{"junit.xml": []byte(qatest.JUnit(tests...))},
	})
}

// page is what a visitor with no JavaScript gets, after any redirect.
type page struct {
	*goquery.Document
	shop   *shop
	status int
	header http.Header
	// at is its path and query.
	at string
}

func (s *shop) request(path string, form url.Values, header ...string) page {
	s.t.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	r := qatest.Must(http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(form.Encode())))
	r.Header.Set("Accept", "text/html")
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if len(header) > 0 {
		r.Header.Set(header[0], header[1])
	}
	reply, err := s.client.Do(r)
	if err != nil {
		s.t.Fatal(err)
	}
	defer func() { _ = reply.Body.Close() }()
	return page{
		Document: qatest.Must(goquery.NewDocumentFromReader(reply.Body)),
		shop:     s, status: reply.StatusCode, header: reply.Header, at: reply.Request.URL.RequestURI(),
	}
}

func (s *shop) get(path string) page {
	s.t.Helper()
	p := s.request(path, nil)
	if p.status != http.StatusOK {
		s.t.Fatalf("%s: status %d: %s", path, p.status, p.text("body"))
	}
	return p
}

func (p page) texts(selector string) []string {
	return p.Find(selector).Map(func(_ int, s *goquery.Selection) string {
		return strings.Join(strings.Fields(s.Text()), " ")
	})
}

func (p page) text(selector string) string { return strings.Join(p.texts(selector), " | ") }

// is checks the texts of all that a selector finds, joined by " | ".
func (p page) is(selector, want string) {
	p.shop.t.Helper()
	equal(p.shop.t, p.at+" "+selector, p.text(selector), want)
}

func (p page) says(selector string, words ...string) {
	p.shop.t.Helper()
	for _, want := range words {
		if got := p.text(selector); !strings.Contains(got, want) {
			p.shop.t.Errorf("%s %s = %q, want it to hold %q", p.at, selector, got, want)
		}
	}
}

func (p page) attr(selector, name string) string {
	p.shop.t.Helper()
	value, ok := p.Find(selector).Attr(name)
	if !ok {
		p.shop.t.Fatalf("%s has no %s with %s", p.at, selector, name)
	}
	return value
}

// follow follows the first link in the page's main part that holds the words.
func (p page) follow(words string) page {
	p.shop.t.Helper()
	path, _, _ := strings.Cut(p.attr(`main a:contains("`+words+`")`, "href"), "#")
	return p.shop.get(path)
}

// press presses a dispatch button, with the tests ticked.
func (p page) press(button string, tests ...string) page {
	p.shop.t.Helper()
	form := url.Values{"test": tests}
	for _, input := range p.Find(`#dispatch input, input[type="hidden"][form="dispatch"]`).EachIter() {
		form.Add(input.AttrOr("name", ""), input.AttrOr("value", ""))
	}
	return p.shop.request(p.attr(button+":not([disabled])", "formaction"), form)
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(got, want); diff != "" {
		t.Errorf("%s (-got +want):\n%s", what, diff)
	}
}
