package qa_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/provedby/provedby/internal/gittest"
	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/checkout"
	"github.com/provedby/provedby/qa/internal/qatest"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/reply"
)

func TestWhichResultsCount(t *testing.T) {
	type requests = []qa.IngestRequest
	on := func(o ledger.Origin, req qa.IngestRequest) qa.IngestRequest {
		req.Origin = o
		return req
	}
	whole := func(req qa.IngestRequest) qa.IngestRequest {
		req.SuiteIDs = []string{"fast"}
		return req
	}
	pruning := func(req qa.IngestRequest) qa.IngestRequest {
		req.Prune = true
		return req
	}
	const cartCoupon = " tests/cart.test.js REQ-2: a coupon ends"
	raw := func(text string) qa.IngestRequest { return qa.IngestRequest{Reports: []qa.ReportFile{{Content: text}}} }
	dated := func(stamp, test string) qa.IngestRequest {
		return raw(strings.Replace(qatest.JUnit(test), "<testsuite>", `<testsuite timestamp="`+stamp+`">`, 1))
	}
	crash := func(tests ...string) qa.IngestRequest {
		var results []string
		for _, test := range tests {
			results = append(results, "ok - "+test)
		}
		return raw("TAP version 13\n1..9\n" + strings.Join(results, "\n") + "\nBail out! out of memory\n")
	}
	tap := func(test string) qa.IngestRequest { return raw("TAP version 13\n1..1\nok - " + test + "\n") }
	const class = `<testsuite name="shop.CartTest"><testcase classname="shop.CartTest" name="REQ-1: adds"/></testsuite>`
	const unstarted = `<testsuite name="shop.CartTest">
		<testcase classname="shop.CartTest" name="initializationError"><error/></testcase></testsuite>`
	inBrowser := func(req qa.IngestRequest) qa.IngestRequest {
		return with(req, func(r *qa.IngestRequest) { r.Reports[0].Tier = "browser" })
	}
	twoTiers := dated("2026-03-01T08:00:00", "pass"+tax)
	twoTiers.Reports = append(twoTiers.Reports, inBrowser(dated("2026-03-01T11:00:00", "fail"+coupon)).Reports...)
	stories := func(req qa.IngestRequest) qa.IngestRequest {
		return with(req, func(r *qa.IngestRequest) { r.SuiteIDs = []string{"stories"} })
	}
	inBrowsers := evidence(monday, "pass e2e/find.spec.js REQ-1: finds", "fail e2e/find.spec.js REQ-1: finds")
	for name, text := range inBrowsers {
		inBrowsers[name] = strings.ReplaceAll(text, `"unit"`, `"browser"`)
	}
	tuesday, future := monday.AddDate(0, 0, 1), time.Now().Add(time.Hour)
	for _, tt := range []struct {
		proves, name string
		stored       map[string]string
		runs         requests
		want         string // of the first two behaviours
	}{
		{"PB-QA-001", "the committed evidence, with no run", evidence(monday, "pass"+tax, "fail"+coupon), nil,
			"verified failing"},
		{"PB-QA-001", "a run over the evidence, test by test", evidence(monday, "pass"+tax, "fail"+coupon),
			requests{run("fail" + tax)}, "failing failing"},
		{"PB-QA-001", "a run over a record with no file", evidence(monday, "fail - REQ-1: adds tax"),
			requests{run("pass" + tax)}, "verified untested"},
		{"PB-QA-001", "a run over evidence that is dated ahead", evidence(future, "fail"+tax), requests{run("pass" + tax)},
			"verified untested"},
		{"PB-QA-001", "a partial run leaves the other results", nil,
			requests{run("pass"+tax, "fail"+rounds), run("pass" + tax)}, "failing untested"},

		{"PB-QA-002", "another branch", nil, requests{run("fail" + tax),
			on(ledger.Origin{Branch: "fix"}, run("pass"+tax, "pass"+coupon))}, "failing untested"},
		{"PB-QA-002", "a fork's main", nil, requests{run("fail" + tax),
			on(ledger.Origin{Branch: "main", PullRequest: "7"}, run("pass"+tax))}, "failing untested"},
		{"PB-QA-002", "another branch's catalog", nil,
			requests{run("fail" + tax), on(ledger.Origin{Branch: "fix"}, listing(coupon))}, "failing untested"},
		{"PB-QA-002", "another branch with the same run ID", nil, requests{on(ledger.Origin{CIRunID: "1"}, run("fail"+tax)),
			on(ledger.Origin{CIRunID: "1", Branch: "fix"}, run("pass"+coupon))}, "failing untested"},

		{"PB-QA-003", "an earlier start", nil, requests{on(ledger.Origin{StartedAt: tuesday}, run("fail"+tax)),
			on(ledger.Origin{StartedAt: monday}, run("pass"+tax, "pass"+coupon))}, "failing verified"},
		{"PB-QA-003", "an older commit, run again today", nil,
			requests{on(ledger.Origin{Commit: "b", CommittedAt: tuesday, StartedAt: tuesday}, run("fail"+tax)),
				on(ledger.Origin{Commit: "a", CommittedAt: monday}, run("pass"+tax))}, "failing untested"},
		{"PB-QA-003", "the time in the report", nil, requests{dated("2026-03-03T08:00:00", "fail"+tax),
			dated("2026-03-01T08:00:00.5Z", "pass"+tax)}, "failing untested"},
		{"PB-QA-003", "the time of its own tier", nil, requests{twoTiers, dated("2026-03-01T09:00:00", "fail"+tax)},
			"failing failing"},
		{"PB-QA-003", "and then a late one of the other tier", nil, requests{
			twoTiers, dated("2026-03-01T09:00:00", "fail"+tax), inBrowser(dated("2026-03-01T10:00:00", "pass"+coupon)),
		}, "failing failing"},
		{"PB-QA-003", "a clock that is ahead", nil,
			requests{on(ledger.Origin{StartedAt: future}, run("pass"+tax)), run("fail" + tax)}, "failing untested"},
		{"PB-QA-003", "an older catalog", nil,
			requests{run("fail" + tax), on(ledger.Origin{StartedAt: monday}, listing(coupon))}, "failing skipped"},

		{"PB-QA-004", "a catalog that lacks a test", evidence(monday, "pass"+cartCoupon),
			requests{run("pass" + tax), listing(tax)}, "verified untested"},
		{"PB-QA-004", "a catalog that lacks a file", evidence(monday, "pass"+coupon),
			requests{run("pass" + tax), listing(tax)}, "verified skipped"},
		{"PB-QA-004", "a complete run that lacks a pass", nil,
			requests{run("pass"+tax, "pass"+cartCoupon), whole(run("pass" + tax))}, "verified untested"},
		{"PB-QA-004", "one that lacks a failure", nil,
			requests{run("pass"+tax, "fail"+rounds, "pass"+cartCoupon), whole(run("pass" + tax))}, "failing skipped"},
		{"PB-QA-004", "and prunes", nil,
			requests{run("pass"+tax, "fail"+rounds, "pass"+coupon), pruning(whole(run("pass" + tax)))}, "verified untested"},
		{"PB-QA-004", "a run that prunes its tier", nil,
			requests{run("fail - REQ-2: ends"), pruning(run("pass" + tax))}, "verified untested"},
		{"PB-QA-004", "a failure that was renamed, runs ago", nil, requests{
			run("fail" + tax), whole(run("pass" + rounds)), whole(run("fail" + rounds)), whole(run("pass" + rounds)),
		}, "verified untested"},
		{"PB-QA-004", "the same catalog after another", nil,
			requests{run("pass" + tax), listing(tax), listing(tax, cartCoupon), listing(tax)}, "verified untested"},
		{"PB-QA-004", "a test that comes back", nil,
			requests{run("pass" + tax), listing(cartCoupon), run("fail" + tax)}, "failing skipped"},
		{"PB-QA-004", "a catalog of another language", nil,
			requests{run("fail tests/test_tax.py REQ-1: taxes", "fail - REQ-2: ends"), listing(tax)}, "failing failing"},
		{"PB-QA-004", "a skipped test, which vitest does not list", nil,
			requests{run("pass"+tax, "skip"+rounds), listing(tax)}, "partial untested"},
		{"PB-QA-004", "a listed test that never ran", nil, requests{run("pass" + tax), listing(tax, rounds, coupon)},
			"partial skipped"},
		{"PB-QA-004", "a complete run that broke", nil,
			requests{run("fail" + coupon), whole(unloadable("tests/cart.test.js"))}, "untested failing"},

		{"PB-QA-005", "a file that fails to load", nil,
			requests{run("pass"+tax, "pass"+coupon), unloadable("tests/cart.test.js")}, "failing verified"},
		{"PB-QA-005", "until all of it has run", nil, requests{run("pass"+tax, "pass"+rounds),
			unloadable("tests/cart.test.js"), run("pass"+tax, "pass"+coupon)}, "failing verified"},
		{"PB-QA-005", "and no longer", nil, requests{run("pass" + tax), unloadable("tests/cart.test.js"),
			run("pass"+tax, "pass"+coupon)}, "verified verified"},
		{"PB-QA-005", "a catalog does not mend it", nil,
			requests{run("pass" + tax), unloadable("tests/cart.test.js"), listing(tax)}, "failing untested"},
		{"PB-QA-005", "one that prunes the file does", nil,
			requests{run("pass" + tax), unloadable("tests/cart.test.js"), pruning(listing(coupon))}, "untested skipped"},
		{"PB-QA-005", "a class that fails to start, until it runs", nil,
			requests{raw(class), raw(unstarted), run("pass" + coupon)}, "failing verified"},
		{"PB-QA-005", "and once it has", nil, requests{raw(class), raw(unstarted), raw(class + " ")}, "verified untested"},
		{"PB-QA-005", "a crash outlasts another runner's pass", nil, requests{crash("REQ-1: taxes"), run("pass" + coupon)},
			"failing verified"},
		{"PB-QA-005", "and another runner's crash", nil,
			requests{crash("REQ-1: taxes"), crash("REQ-2: ends"), tap("REQ-2: ends")}, "failing failing"},

		{"PB-QA-029", "the same failure after a pass", nil,
			requests{run("fail" + tax), run("pass" + tax), run("fail" + tax)}, "failing untested"},
		{"PB-QA-029", "the same pass after a failure", nil, requests{
			on(ledger.Origin{FinishedAt: monday}, run("pass"+tax)), run("fail" + tax),
			on(ledger.Origin{FinishedAt: monday}, run("pass"+tax)),
		}, "verified untested"},
		{"PB-QA-029", "a failure that says it is older", nil, requests{
			dated("2026-03-01T08:00:00", "fail"+tax), dated("2026-03-01T09:00:00", "pass"+tax),
			dated("2026-03-01T08:00:00", "fail"+tax),
		}, "failing untested"},
		{"PB-QA-029", "a pass that says it is older", nil, requests{
			dated("2026-03-01T08:00:00", "pass"+tax), dated("2026-03-01T09:00:00", "fail"+tax),
			dated("2026-03-01T08:00:00", "pass"+tax),
		}, "failing untested"},
		{"PB-QA-030", "a report that is older than the evidence", evidence(monday, "fail"+tax),
			requests{dated("2026-03-01T08:00:00", "pass"+tax), dated("2026-03-01T09:00:00", "pass"+coupon)}, "failing untested"},
		{"PB-QA-028", "a run on unknown changes", nil,
			requests{run("fail" + tax), on(ledger.Origin{Dirty: true}, run("pass"+tax, "fail"+coupon))}, "failing failing"},
		{"PB-QA-028", "a run of another work tree", nil, requests{
			run("fail" + tax), on(ledger.Origin{
				WorkTree: &checkout.WorkTree{ID: "a", Digest: "b"},
			}, run("pass"+tax, "fail"+coupon)),
		}, "failing untested"},

		{"PB-QA-006", "two tests of one title", nil, requests{run("fail"+tax, "pass"+tax)}, "failing untested"},
		{"PB-QA-006", "of which one runs again", nil, requests{run("fail"+tax, "pass"+tax), run("pass" + tax)},
			"failing untested"},
		{"PB-QA-006", "over the evidence", evidence(monday, "fail - REQ-1: adds tax", "pass - REQ-1: adds tax"),
			requests{run("pass" + tax)}, "failing untested"},
		{"PB-QA-006", "of which both run again", nil, requests{run("fail"+tax, "pass"+tax), run("pass"+tax, "pass"+tax)},
			"verified untested"},
		{"PB-QA-006", "two browsers in runs of their own", nil,
			requests{browsers("chromium failed"), browsers("firefox passed")}, "failing untested"},
		{"PB-QA-006", "until the one that failed passes", nil, requests{browsers("chromium failed"),
			browsers("firefox passed"), browsers("chromium passed")}, "verified untested"},
		{"PB-QA-006", "together, then each alone", nil, requests{browsers("chromium passed", "firefox passed"),
			browsers("firefox failed"), browsers("chromium passed")}, "failing untested"},
		{"PB-QA-006", "one browser repeated", nil, requests{browsers("firefox failed", "chromium passed", "firefox passed"),
			browsers("firefox passed")}, "failing untested"},
		{"PB-QA-006", "a complete run of another browser", nil,
			requests{browsers("chromium failed"), stories(browsers("firefox passed"))}, "failing untested"},
		{"PB-QA-006", "one browser over the evidence of two", inBrowsers, requests{on(ledger.Origin{Branch: "fix"},
			browsers("chromium passed", "firefox passed")), browsers("firefox passed")}, "failing untested"},
		{"PB-QA-006", "both browsers over it", inBrowsers, requests{browsers("firefox passed"), browsers("chromium passed")},
			"verified untested"},
		{"PB-QA-006", "one test in two jobs of a run", nil, requests{on(ledger.Origin{CIRunID: "1"}, run("fail"+tax)),
			on(ledger.Origin{CIRunID: "1"}, run("pass"+tax))}, "failing untested"},
		{"PB-QA-006", "one test in two attempts", nil, requests{on(ledger.Origin{CIRunID: "1"}, run("fail"+tax)),
			on(ledger.Origin{CIRunID: "1", Attempt: 2}, run("pass"+tax))}, "verified untested"},
	} {
		t.Run(tt.proves+": "+tt.name, func(t *testing.T) {
			dir := qatest.Project(t, "")
			gittest.Write(t, dir, tt.stored)
			s := qatest.Open(t, qa.Options{Dir: dir})
			verdicts(t, s, "")
			ingest(t, s, tt.runs...)
			equal(t, "verdicts", verdicts(t, s, ""), tt.want+" untested")
			equal(t, "verdicts after a restart", verdicts(t, qatest.Open(t, qa.Options{Dir: dir}), ""), tt.want+" untested")
		})
	}
}

// The service then agrees with status, which reads the evidence alone.
func TestEvidenceThatIsNewerAndWorseStands(t *testing.T) {
	t.Attr("requirement", "PB-QA-001")
	dir := qatest.Project(t, "")
	early := qatest.Open(t, qa.Options{Dir: dir, Now: func() time.Time { return monday }})
	ingest(t, early, run("pass"+tax, "fail"+coupon), listing(tax, coupon))
	for _, tests := range [][]string{{"fail" + tax, "pass" + coupon}, {"fail" + rounds}} {
		gittest.Write(t, dir, evidence(monday.Add(time.Hour), tests...))
		equal(t, fmt.Sprint("verdicts with ", tests), verdicts(t, qatest.Open(t, qa.Options{Dir: dir}), ""),
			"failing failing untested")
	}
}

func TestATestThatNewerEvidenceLacksProvesNothing(t *testing.T) {
	t.Attr("requirement", "PB-QA-030")
	s, dir := open(t)
	both := run("pass"+tax, "pass"+coupon)
	ingest(t, s, both, with(both, func(r *qa.IngestRequest) { r.Branch = "fix" }))
	// Its date is older than the run, as when it is pulled.
	gittest.Write(t, dir, evidence(monday, "pass"+tax))
	must(s, s.Reload(t.Context()))
	equal(t, "verdicts", verdicts(t, s, ""), "verified untested untested")
	equal(t, "those of a branch whose evidence it is not", verdicts(t, s, "fix"), "verified verified untested")

	gittest.Write(t, dir, evidence(monday, "fail"+tax, "pass"+rounds))
	equal(t, "the same report is a repeat", ingest(t, s, both).Duplicate, false)
	equal(t, "verdicts after a run that follows the evidence at once", verdicts(t, s, ""), "verified verified untested")
}

func TestABranchHasItsOwnVerdicts(t *testing.T) {
	t.Attr("requirement", "PB-QA-002, PB-QA-031")
	dir := qatest.Project(t, "")
	gittest.Isolate(t)
	gittest.Run(t, dir, "init", "--quiet", "--initial-branch=master")
	gittest.Commit(t, dir, evidence(monday, "pass"+coupon))
	s := qatest.Open(t, qa.Options{Dir: dir})
	ingest(t, s, with(run("fail"+tax), func(r *qa.IngestRequest) { r.Branch = "refs/heads/master" }),
		with(run("pass"+tax), func(r *qa.IngestRequest) { r.Branch = "fix" }))
	refused(s.ListTests(t.Context(), qa.TestQuery{
		TestFilter: qa.TestFilter{OnBranch: qa.OnBranch{Branch: "mastre"}},
	}))(t, reply.NotFound, `"master"`)
	refused(s.ListQueue(t.Context(), qa.QueueQuery{Branch: "fxi"}))(t, reply.NotFound, `"fix"`)
	for i := range 6 {
		gittest.Run(t, dir, "branch", fmt.Sprint("other-", i))
		equal(t, "a branch with no run", verdicts(t, s, fmt.Sprint("other-", i)), "untested verified untested")
	}
	equal(t, "fix", verdicts(t, s, "fix"), "verified verified untested")
	sources := func(id string) string {
		return fmt.Sprint(must(s.BehaviourProof(t.Context(), qa.Lookup{
			ByID: reply.ByID{ID: id}, OnBranch: qa.OnBranch{Branch: "fix"},
		})).Sources)
	}
	equal(t, "whose results they are", sources("REQ-1")+sources("REQ-2"), "[branch][committed_evidence]")
	equal(t, "the default branch", verdicts(t, s, ""), "failing verified untested")
	equal(t, "what git sees", gittest.Run(t, dir, "status", "--porcelain"), "")
}

// However runs are shuffled on their way, each test ends with its newest result.
func TestTheOrderOfArrivalDoesNotMatter(t *testing.T) {
	t.Attr("requirement", "PB-QA-003")
	for seed := range uint64(10) {
		random, want := rand.New(rand.NewPCG(seed, 1)), map[string]string{}
		var runs []qa.IngestRequest
		for hour := range 8 {
			branch, tests := []string{"main", "main", "fix"}[random.IntN(3)], []string{}
			for _, n := range random.Perm(5)[:1+random.IntN(4)] {
				status := []string{"pass", "fail", "skip", "flaky"}[random.IntN(4)]
				tests = append(tests, fmt.Sprint(status, " - test ", n))
				if branch == "main" {
					want[fmt.Sprint("test ", n)] = status
				}
			}
			runs = append(runs, with(run(tests...), func(r *qa.IngestRequest) {
				r.Origin = ledger.Origin{
					CIRunID: fmt.Sprint(hour), Branch: branch, StartedAt: monday.Add(time.Duration(hour) * time.Hour),
				}
			}))
		}
		random.Shuffle(len(runs), func(i, j int) { runs[i], runs[j] = runs[j], runs[i] })
		s, _ := open(t)
		ingest(t, s, append(runs, runs[:3]...)...)
		got := map[string]string{}
		for _, test := range must(s.ListTests(t.Context(), qa.TestQuery{})).Items {
			got[test.Title] = string(*test.LastStatus)
		}
		equal(t, fmt.Sprint("statuses of seed ", seed), got, want)
	}
}

func TestGivenReportsStandInForTheirTier(t *testing.T) {
	t.Attr("requirement", "PB-QA-007")
	s, dir := open(t)
	ingest(t, s, run("fail"+rounds))
	gittest.Write(t, dir, evidence(monday, "pass"+coupon))
	gittest.Write(t, dir, map[string]string{"junit.xml": qatest.JUnit("pass" + tax)})
	opts := qa.Options{Dir: dir, Reports: []string{"junit.xml"}}
	given := qatest.Open(t, opts)
	equal(t, "verdicts", verdicts(t, given, ""), "verified skipped untested")
	partial := opts
	partial.Project.Partial = true
	equal(t, "verdicts with --partial", verdicts(t, qatest.Open(t, partial), ""), "verified verified untested")
	ingest(t, given, run("fail"+coupon))
	again := qatest.Open(t, opts)
	equal(t, "verdicts after a later run and a restart", verdicts(t, again, ""), "verified failing untested")
	equal(t, "runs", must(again.ListQueue(t.Context(), qa.QueueQuery{})).Total, 3)
}
