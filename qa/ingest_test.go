package qa_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/provedby/provedby/internal/gittest"
	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/checkout"
	"github.com/provedby/provedby/qa/dispatch"
	"github.com/provedby/provedby/qa/internal/qatest"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/reply"
)

func TestARunIsStoredOnce(t *testing.T) {
	t.Attr("requirement", "PB-QA-008")
	s, _ := open(t)
	first := ingest(t, s, run("pass"+tax))
	again := ingest(t, s, with(run("pass"+tax),
		func(r *qa.IngestRequest) { r.Reports[0].Name, r.FinishedAt = "copy.xml", monday }))
	equal(t, "the same reports", []any{first.Duplicate, again.Duplicate, again.ID}, []any{false, true, first.ID})

	shard := func(tests ...string) qa.IngestRequest {
		return with(run(tests...), func(r *qa.IngestRequest) { r.CIRunID = "412" })
	}
	sharded := ingest(t, s, shard("pass"+tax), shard("pass"+coupon), shard("pass"+tax), shard("fail"+tax, "pass"+coupon))
	equal(t, "the counts of a run in shards", sharded.Run.Counts, ledger.Counts{Total: 2, Pass: 1, Fail: 1})
	equal(t, "runs", must(s.ListQueue(t.Context(), qa.QueueQuery{})).Total, 2)
	equal(t, "history", len(must(s.InspectTest(t.Context(), lookup(testID(t, s, "tax")))).History), 2)
	equal(t, "a catalog twice", ingest(t, s, listing(tax), listing(tax)).Duplicate, true)
}

func TestABadRunStoresNothing(t *testing.T) {
	t.Attr("requirement", "PB-QA-008")
	s, _ := open(t)
	for _, tt := range []struct {
		change func(*qa.IngestRequest)
		code   reply.Code
		words  string
	}{
		{func(r *qa.IngestRequest) {
			r.Reports = append(r.Reports, qa.ReportFile{Name: "b.xml", Content: qatest.JUnit("pass" + coupon)[:50]})
		}, reply.InvalidReport, "b.xml"},
		{func(r *qa.IngestRequest) { r.Reports[0].Content = "<testsuite></testsuite>" }, reply.InvalidReport, "no test"},
		{func(r *qa.IngestRequest) { r.Reports[0].Tier = "Text-Review" }, reply.InvalidReport, "text blocks"},
		{func(r *qa.IngestRequest) { r.Prune, r.Status = true, ledger.RunCanceled }, reply.InvalidReport, "do not prune"},
		{func(r *qa.IngestRequest) { r.SuiteIDs = []string{"slow"} }, reply.InvalidRequest, `no suite "slow"`},
		{func(r *qa.IngestRequest) { r.SuiteIDs = []string{"stories"} }, reply.InvalidReport, "no test of the suite stories"},
	} {
		refused(s.Ingest(t.Context(), with(run("pass"+tax), tt.change)))(t, tt.code, tt.words)
	}
	equal(t, "tests", titles(t, s, qa.TestFilter{}), nil)
	equal(t, "runs", must(s.ListQueue(t.Context(), qa.QueueQuery{})).Total, 0)
}

func TestTwoServicesShareADatabase(t *testing.T) {
	t.Attr("requirement", "PB-QA-009")
	first, dir := open(t)
	services := []*qa.Service{first, qatest.Open(t, qa.Options{Dir: dir})}
	var group errgroup.Group
	for i := range 24 {
		group.Go(func() error {
			word := fmt.Sprint("word", i)
			for _, title := range []string{fmt.Sprint("sent to both ", i/2), word} {
				req := with(run("pass - "+title), func(r *qa.IngestRequest) { r.CIRunID = title })
				if _, err := services[i%2].Ingest(t.Context(), req); err != nil {
					return err
				}
			}
			found, err := services[1-i%2].ListTests(t.Context(), qa.TestQuery{TestFilter: qa.TestFilter{Q: word}})
			if err == nil && found.Total != 1 {
				err = fmt.Errorf("the other service finds %s %d times", word, found.Total)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	for _, s := range services {
		equal(t, "runs", must(s.ListQueue(t.Context(), qa.QueueQuery{})).Total, 12+24)
	}
}

func TestARunShowsWhatHappened(t *testing.T) {
	t.Attr("requirement", "PB-QA-010")
	const token = "s3cr3t-token"
	s := qatest.Open(t, qa.Options{
		Dir:    qatest.Project(t, ""),
		Getenv: func(name string) string { return map[string]string{"PROVEDBY_TOKEN": token}[name] },
	})
	progress := ledger.Progress{
		Jobs: []ledger.Job{{Name: "fast", Status: ledger.RunPassed}}, Artifacts: []ledger.Artifact{{Path: "trace.zip"}},
	}
	stored := ingest(t, s, with(run("pass"+tax, "fail"+coupon+" # overflow with "+token), func(r *qa.IngestRequest) {
		r.Origin = ledger.Origin{Commit: "c0ffee12", StartedAt: monday, FinishedAt: monday.Add(90 * time.Second)}
		r.Progress = progress
	}))
	got := must(s.InspectRun(t.Context(), qa.RunQuery{ByID: reply.ByID{ID: stored.ID}}))
	equal(t, "the run", []any{
		got.Status, got.DurationSeconds, got.Jobs, got.Artifacts, got.SuiteIDs, got.Behaviours[0].ID, got.BehaviourCount,
	},
		[]any{ledger.RunFailed, 90.0, progress.Jobs, progress.Artifacts, []string{"fast"}, "REQ-2", 1})
	equal(t, "its failure", got.Results[0].Failure, "overflow with [token]")
	equal(t, "all results", must(s.InspectRun(t.Context(), qa.RunQuery{
		ByID: reply.ByID{ID: stored.ID}, Status: "all",
	})).ResultCount, 2)

	gated := ingest(t, s, with(run("pass"+tax), func(r *qa.IngestRequest) {
		r.Status, r.GateEvents = ledger.RunPassed, []ledger.GateEvent{{Gate: "coverage", Status: ledger.RunFailed}}
	}))
	equal(t, "a run whose gate failed", gated.Run.Status, ledger.RunFailed)
	for _, q := range []string{"overflow", "c0ffee"} {
		equal(t, "runs found by "+q, must(s.ListQueue(t.Context(), qa.QueueQuery{Q: q})).Items, []qa.Run{got.Run})
	}
}

func TestHistory(t *testing.T) {
	t.Attr("requirement", "PB-QA-011")
	s, _ := open(t)
	var ids []string
	for i, result := range []string{"fail a", "pass b", "fail b", "flaky c", "skip d"} {
		status, commit, _ := strings.Cut(result, " ")
		ids = append(ids, ingest(t, s, with(run(status+tax, "pass"+rounds), func(r *qa.IngestRequest) {
			r.Commit, r.CIRunID, r.SuiteIDs = commit, fmt.Sprint(i), []string{"fast"}
		})).ID)
	}
	id := testID(t, s, "adds")
	test := must(s.InspectTest(t.Context(), lookup(id)))
	equal(t, "the test", fmt.Sprint(test.Recent, test.Flakiness, test.UsualSeconds, test.RunID == ids[4]),
		"[skip flaky fail pass fail] 0.5 0.25 true")
	equal(t, "the latest proving run", must(s.BehaviourProof(t.Context(), lookup("REQ-1"))).LatestRun.ID, ids[1])
	suite := must(s.InspectSuite(t.Context(), lookup("fast")))
	equal(t, "the suite's estimate", []any{suite.EstimatedSeconds, suite.Measured}, []any{0.5, true})

	ingest(t, s, with(run("pass"+rounds), func(r *qa.IngestRequest) { r.Prune = true }))
	test = must(s.InspectTest(t.Context(), lookup(id)))
	equal(t, "a deleted test", []any{test.InCatalog, len(test.History), len(test.BehaviourIDs)}, []any{false, 5, 0})
}

func TestOrigin(t *testing.T) {
	t.Attr("requirement", "PB-QA-012")
	dir := gittest.New(t)
	t.Setenv("GIT_COMMITTER_DATE", monday.Format(time.RFC3339))
	head := gittest.Commit(t, dir, nil)
	gittest.Run(t, dir, "checkout", "--quiet", "--detach")
	for variables, want := range map[string]ledger.Origin{
		"": {Branch: checkout.Detached, Commit: head, CommittedAt: monday},
		"GITHUB_RUN_ID=9 GITHUB_RUN_ATTEMPT=2 GITHUB_REPOSITORY=a/b GITHUB_SHA=abc GITHUB_REF=refs/heads/main": {
			Provider: "github", CIRunID: "9", Attempt: 2, URL: "https://github.com/a/b/actions/runs/9", Branch: "main",
			Commit: "abc"},
		"GITHUB_RUN_ID=9 GITHUB_SHA=abc GITHUB_REF=refs/pull/7/merge GITHUB_REF_NAME=7/merge GITHUB_HEAD_REF=main": {
			Provider: "github", CIRunID: "9", Branch: "main", Commit: "abc", PullRequest: "7"},
		"GITHUB_RUN_ID=9 GITHUB_SHA=abc GITHUB_REF=refs/tags/main GITHUB_REF_NAME=main": {
			Provider: "github", CIRunID: "9", Branch: "refs/tags/main", Commit: "abc"},
		"CIRCLE_BUILD_NUM=3 CIRCLE_WORKFLOW_ID=w CIRCLE_SHA1=abc CIRCLE_BRANCH=fix": {
			Provider: "circleci", CIRunID: "w", Branch: "fix", Commit: "abc"},
		"GITLAB_CI=true CI_PIPELINE_ID=5 CI_COMMIT_SHA=abc CI_COMMIT_REF_NAME=fix": {
			Provider: "gitlab", CIRunID: "5", Branch: "fix", Commit: "abc"},
	} {
		equal(t, variables, must(qa.Options{Dir: dir, Getenv: func(name string) string {
			_, rest, _ := strings.Cut(" "+variables, " "+name+"=")
			value, _, _ := strings.Cut(rest, " ")
			return value
		}}.LocalRun(t.Context(), nil)).Origin, want)
	}
}

func TestTheServiceFollowsTheFiles(t *testing.T) {
	t.Attr("requirement", "PB-QA-013")
	dir := qatest.Project(t, "")
	gittest.Write(t, dir, map[string]string{"test-results/junit.xml": qatest.JUnit("pass" + tax)})
	s := qatest.Open(t, qa.Options{Dir: dir, Follow: true, Reports: []string{"test-results/junit.xml"}})
	after := func(file, text, want string) {
		t.Helper()
		gittest.Write(t, dir, map[string]string{file: text})
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
			if got := verdicts(t, s, "") + " " + must(s.Health(t.Context())).Status; got == want {
				return
			} else if time.Now().After(deadline) {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	}
	after("matrices/shop.md", qatest.Matrix+"| REQ-1 | Twice. |\n", "verified untested untested degraded")
	if warning := must(s.BehaviourProof(t.Context(), lookup("REQ-1"))).Warning; !strings.Contains(warning, "shop.md:6") {
		t.Errorf("the warning is %q", warning)
	}
	refused(s.DispatchSuite(t.Context(), "fast", dispatch.DispatchOptions{}))(t, reply.ProjectUnreadable, "shop.md:6")
	after("matrices/shop.md", qatest.Matrix+"| REQ-3 | A toaster. |\n", "verified untested untested untested ok")
	equal(t, "found", must(s.ListBehaviours(t.Context(), qa.BehaviourQuery{Q: "toaster"})).Total, 1)
	after("test-results/junit.xml", qatest.JUnit("fail"+tax), "failing untested untested untested ok")
}

// The file was written by the first release. Never write it again.
func TestAnOldDatabaseOpensWhole(t *testing.T) {
	t.Attr("requirement", "PB-QA-027")
	dir := qatest.Project(t, "")
	gittest.Write(t, dir, map[string]string{".provedby/qa.db": string(must(os.ReadFile("testdata/schema3.db")))})
	s := qatest.Open(t, qa.Options{Dir: dir})
	equal(t, "verdicts", []string{verdicts(t, s, ""), verdicts(t, s, "fix")}, []string{
		"verified failing untested verified", "failing untested untested failing",
	})
	old := must(s.ListQueue(t.Context(), qa.QueueQuery{Q: "overflow"})).Items[0]
	got := must(s.InspectRun(t.Context(), qa.RunQuery{ByID: reply.ByID{ID: old.ID}}))
	equal(t, "the run", fmt.Sprintln(got.CIRunID, got.Commit, got.DurationSeconds, got.Counts, got.Jobs[0].Name,
		got.Results[0].Failure), "412 c0ffee12 90 {3 2 1 0 0 0} fast overflow\n")
	d := must(s.DispatchJob(t.Context(), dispatch.JobSelection{
		Job: "lint", DispatchOptions: dispatch.DispatchOptions{IdempotencyKey: "k"},
	}))
	equal(t, "the dispatch", []any{d.Replayed, d.Status}, []any{true, dispatch.Completed})
	ingest(t, s, run("pass"+coupon))
	equal(t, "verdicts after a new run of an old test", verdicts(t, s, ""), "verified verified untested verified")
}

// The first release wrote the file: a clean run in which tax fails and the coupon
// passes, then one with uncommitted changes and the reverse. Never write it again.
func TestAnOldRunWithUncommittedChangesMakesNothingBetter(t *testing.T) {
	t.Attr("requirement", "PB-QA-027, PB-QA-028")
	dir := qatest.Project(t, "")
	gittest.Write(t, dir, map[string]string{".provedby/qa.db": string(must(os.ReadFile("testdata/schema3-dirty.db")))})
	s := qatest.Open(t, qa.Options{Dir: dir})
	equal(t, "verdicts", verdicts(t, s, ""), "failing failing untested")
	equal(t, "runs", must(s.ListQueue(t.Context(), qa.QueueQuery{})).Total, 2)
	ingest(t, s, run("pass"+tax, "pass"+coupon))
	equal(t, "verdicts after a clean run", verdicts(t, s, ""), "verified verified untested")
}
