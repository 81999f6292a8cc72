package qa_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/provedby/provedby/internal/gittest"
	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/ci"
	"github.com/provedby/provedby/qa/ci/citest"
	"github.com/provedby/provedby/qa/dispatch"
	"github.com/provedby/provedby/qa/internal/qatest"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/reply"
	"github.com/provedby/provedby/qa/store"
)

// lab is a pushed project with a service, and the provider of its runner.
type lab struct {
	*qa.Service
	ci          *citest.Server
	dir, commit string
	github      bool
	// ahead is how far the service's clock is ahead, in nanoseconds.
	ahead atomic.Int64
}

func (l *lab) open(t *testing.T) *qa.Service {
	t.Helper()
	return qatest.Open(t, qa.Options{
		Dir: l.dir, Getenv: l.ci.Getenv, Now: func() time.Time { return time.Now().Add(time.Duration(l.ahead.Load())) },
	})
}

func onBothProviders(t *testing.T, proves string, test func(*testing.T, *lab)) {
	t.Helper()
	t.Attr("requirement", proves)
	gittest.Isolate(t)
	for _, name := range []string{"CircleCI", "GitHub"} {
		t.Run(name, func(t *testing.T) {
			l := &lab{github: name == "GitHub"}
			if l.github {
				l.ci, l.dir = citest.NewGitHub(t, "lab"), qatest.Project(t, qatest.GitHub)
			} else {
				l.ci, l.dir = citest.NewCircleCI(t, "acme/lab"), qatest.Project(t, qatest.CircleCI)
			}
			l.ci.Set(func(s *citest.State) { s.Runners = []citest.Runner{{Name: "lab-1"}, {Name: "lab-2"}, {Name: "lab-3"}} })
			l.commit, l.Service = l.ci.Push(t, l.dir), l.open(t)
			ingest(t, l.Service, run("fail"+tax, "pass"+rounds, "pass"+coupon, "pass farm/a.spec.js on a phone"),
				qa.IngestRequest{Catalogs: []qa.ReportFile{{Content: storyListing}}})
			test(t, l)
		})
	}
}

func (l *lab) fast(t *testing.T) (*dispatch.Dispatched, error) {
	return l.DispatchSuite(t.Context(), "fast", dispatch.DispatchOptions{})
}

func (l *lab) inspect(t *testing.T, d *dispatch.Dispatched) *dispatch.Dispatch {
	return must(l.InspectDispatch(t.Context(), reply.ByID{ID: d.ID}))
}

// end finishes the newest pipeline with a report of the tests, if there are any.
func (l *lab) end(result citest.Result, tests ...string) {
	if len(tests) > 0 {
		result.Reports = map[string][]byte{"junit.xml": []byte(qatest.JUnit(tests...))}
	}
	triggers := l.ci.Triggers()
	l.ci.Finish(triggers[len(triggers)-1].ID, result)
}

func (l *lab) untouched(t *testing.T) {
	t.Helper()
	equal(t, "triggers and dispatches", []int{
		len(l.ci.Triggers()), must(l.ListDispatches(t.Context(), dispatch.DispatchQuery{})).Total,
	}, []int{0, 0})
}

func TestADispatchEndsInEvidence(t *testing.T) {
	onBothProviders(t, "PB-QA-019", func(t *testing.T, l *lab) {
		d := must(l.fast(t))
		trigger := l.ci.Triggers()[0]
		equal(t, "the trigger", []any{
			d.Status, d.PipelineID, trigger.Branch, trigger.Parameters["qa_job"], trigger.Parameters["qa_tests"],
		},
			[]any{dispatch.Accepted, trigger.ID, "main", "fast", ""})
		l.ci.Start(trigger.ID)
		equal(t, "while it runs", l.inspect(t, d).PipelineState, ci.Running)

		l.end(citest.Result{Artifacts: map[string][]byte{"log.txt": nil}}, "pass"+tax, "pass"+rounds)
		l.ci.Fail(citest.Fault{Path: "artifacts", Status: http.StatusForbidden, Times: 1})
		equal(t, "done while its results cannot be read", l.inspect(t, d).Done, false)
		restarted := l.open(t)
		newest := must(restarted.ListQueue(t.Context(), qa.QueueQuery{})).Items[0]
		done := l.inspect(t, d)
		equal(t, "at its end", []any{done.Status, done.Done, done.Commit, done.EvidenceURL, newest.DispatchID, newest.Commit},
			[]any{dispatch.Completed, true, l.commit, "/queue/" + newest.ID, d.ID, l.commit})
		stored := must(l.InspectRun(t.Context(), qa.RunQuery{ByID: reply.ByID{ID: done.RunID}}))
		equal(t, "its run", []any{
			stored.Status, stored.Jobs[len(stored.Jobs)-1].Name, stored.ArtifactCount,
		}, []any{ledger.RunPassed, "fast", 2})
		equal(t, "verdicts, with a file that did not run", verdicts(t, l.Service, ""), "verified skipped skipped")

		lint := must(l.DispatchJob(t.Context(), dispatch.JobSelection{Job: "lint"}))
		l.end(citest.Result{})
		equal(t, "a job with no tests", l.inspect(t, lint).Status, dispatch.Completed)
		page := must(l.ListDispatches(t.Context(), dispatch.DispatchQuery{Page: reply.Page{Limit: 1}}))
		equal(t, "the second page", must(l.ListDispatches(t.Context(),
			dispatch.DispatchQuery{Page: reply.Page{Cursor: *page.NextCursor}})).Items[0].ID, d.ID)
	})
}

func TestWhatFailsADispatch(t *testing.T) {
	onBothProviders(t, "PB-QA-020", func(t *testing.T, l *lab) {
		selection := dispatch.TestSelection{TestIDs: []string{testID(t, l.Service, "adds")}}
		for _, tt := range []struct {
			result            citest.Result
			tests             []string
			message, verdicts string
		}{
			{citest.Result{RanOn: "large"}, []string{"pass" + tax}, "not the approved class", "failing verified"},
			{citest.Result{}, nil, "no result", "failing verified"},
			{citest.Result{}, []string{"pass" + coupon}, "1 of the 1 selected tests have no result", "failing verified"},
			{citest.Result{}, []string{"skip" + tax, "skip" + coupon}, "were skipped", "partial verified"},
			{citest.Result{Reports: map[string][]byte{"cut.xml": []byte("<testsuite><testcase")}}, nil, "cut off",
				"partial verified"},
			{citest.Result{}, []string{"fail" + tax}, "tests failed", "failing verified"},
			{citest.Result{Failed: true}, []string{"pass" + tax}, "ended as failed", "failing verified"},
		} {
			d := must(l.DispatchTests(t.Context(), selection))
			l.end(tt.result, tt.tests...)
			if done := l.inspect(t, d); done.Status != dispatch.Failed || !strings.Contains(done.Message, tt.message) {
				t.Errorf("it is %s with %q, want failed with %q", done.Status, done.Message, tt.message)
			}
			equal(t, "verdicts after "+tt.message, verdicts(t, l.Service, ""), tt.verdicts+" skipped")
		}
		d := must(l.fast(t))
		l.end(citest.Result{})
		equal(t, "a suite with no report", l.inspect(t, d).Status, dispatch.Failed)

		d = must(l.fast(t))
		l.ahead.Store(int64(ci.QueueDeadline + time.Minute))
		equal(t, "a job that no runner takes", []any{
			l.inspect(t, d).Status, l.ci.Triggers()[8].Canceled,
		}, []any{dispatch.Failed, true})
	})
}

func TestAJobOffTheClassIsStopped(t *testing.T) {
	onBothProviders(t, "PB-QA-020", func(t *testing.T, l *lab) {
		d := must(l.fast(t))
		l.ci.StartOn(d.PipelineID, "large")
		l.ci.Fail(citest.Fault{Path: "cancel", Status: http.StatusForbidden, Times: 1})
		equal(t, "done while it cannot be stopped", l.inspect(t, d).Done, false)
		done := l.inspect(t, d)
		equal(t, "its end", []any{
			done.Status, l.ci.Triggers()[0].Canceled, strings.Contains(done.Message, "not the approved class"),
		}, []any{dispatch.Failed, true, true})
	})
}

func TestADispatchNeedsARemote(t *testing.T) {
	onBothProviders(t, "PB-QA-021", func(t *testing.T, l *lab) {
		named := dispatch.DispatchOptions{Branch: "main"}
		gittest.Run(t, l.dir, "remote", "remove", "origin")
		refused(l.DispatchSuite(t.Context(), "fast", named))(t, reply.BranchUnavailable, "git remote add origin")
		must(l, os.Rename(filepath.Join(l.dir, ".git"), filepath.Join(t.TempDir(), "git")))
		refused(l.DispatchSuite(t.Context(), "fast", named))(t, reply.BranchUnavailable, "in a git clone of")
		l.untouched(t)
	})
}

func TestTheDatabaseIsNoUnpushedWork(t *testing.T) {
	onBothProviders(t, "PB-QA-022", func(t *testing.T, l *lab) {
		l.Service = qatest.Open(t, qa.Options{Dir: l.dir, DB: filepath.Join(l.dir, "qa.db"), Getenv: l.ci.Getenv})
		equal(t, "the dispatch", must(l.fast(t)).Status, dispatch.Accepted)
		gittest.Write(t, l.dir, map[string]string{"tests/qa.db": "a fixture"})
		refused(l.fast(t))(t, reply.UnpushedWork, "tests/qa.db")
	})
}

func TestBehavioursNeedAJobEach(t *testing.T) {
	onBothProviders(t, "PB-QA-019", func(t *testing.T, l *lab) {
		selection := dispatch.TestSelection{BehaviourIDs: []string{"REQ-2", "REQ-10"}}
		d := must(l.DispatchTests(t.Context(), selection))
		stories := d.Others[0]
		equal(t, "the dispatches", []any{d.Job, d.Scope, d.BehaviourIDs, stories.Job}, []any{
			"fast", ci.ScopeTests, []string{"REQ-2"}, "stories",
		})
		l.ci.Finish(d.PipelineID, citest.Result{Reports: map[string][]byte{"a.xml": []byte(qatest.JUnit("pass" + coupon))}})
		ingest(t, l.Service, run("pass"+tax, "pass"+rounds, "pass"+coupon))
		// JUnit has neither the story's ID, nor its tier, nor its whole path.
		l.end(citest.Result{}, "pass find.spec.js finds by name")
		equal(t, "the second", must(l.InspectDispatch(t.Context(), reply.ByID{ID: stories.ID})).Status, dispatch.Completed)
		equal(t, "verdicts", verdicts(t, l.Service, ""), "verified verified verified")
	})
}

func TestOnlyWhatIsAllowedIsDispatched(t *testing.T) {
	onBothProviders(t, "PB-QA-021", func(t *testing.T, l *lab) {
		ctx := t.Context()
		refused(l.DispatchJob(ctx, dispatch.JobSelection{Job: "deploy"}))(t, reply.JobNotAllowed, "lint")
		refused(l.DispatchJob(ctx, dispatch.JobSelection{Job: "farm"}))(t, reply.SuiteBlocked, "allowPaid")
		refused(l.DispatchSuite(ctx, "farm", dispatch.DispatchOptions{}))(t, reply.SuiteBlocked, "allowPaid")
		refused(l.DispatchSuite(ctx, "off", dispatch.DispatchOptions{}))(t, reply.SuiteBlocked, "disabled")
		refused(l.DispatchTests(ctx, dispatch.TestSelection{
			TestIDs: []string{testID(t, l.Service, "phone"), testID(t, l.Service, "tax")},
		}))(t, reply.SuiteBlocked, "allowPaid")
		refused(l.DispatchTests(ctx, dispatch.TestSelection{TestIDs: []string{"t0"}}))(t, reply.NotFound, "t0")
		refused(l.DispatchTests(ctx, dispatch.TestSelection{}))(t, reply.InvalidRequest, "test_ids")

		file, class, needs := ".circleci/config.yml", "acme/lab", []string{
			"jobs: [fast]", "jobs: [farm, {fast: {requires: [farm]}}]",
		}
		if l.github {
			file, class, needs = ".github/workflows/qa.yml", "self-hosted", []string{"== 'farm'", "!= 'lint'"}
		}
		good := string(must(os.ReadFile(filepath.Join(l.dir, file))))
		push := func(text string) {
			gittest.Write(t, l.dir, map[string]string{file: text})
			l.ci.Push(t, l.dir)
		}
		push(strings.Replace(good, needs[0], needs[1], 1))
		refused(l.fast(t))(t, reply.SuiteBlocked, "also starts farm")
		push(strings.Replace(good, class, "large", 1))
		equal(t, "the policy of the tree", must(l.RunnerPolicy(ctx)).Compliant, false)
		gittest.Write(t, l.dir, map[string]string{file: good})
		equal(t, "the policy of the mended tree", must(l.RunnerPolicy(ctx)).Compliant, true)
		refused(l.DispatchSuite(ctx, "fast", dispatch.DispatchOptions{Branch: "main"}))(t, reply.PolicyViolation,
			"main on the remote")
		l.untouched(t)
	})
}

func TestNothingRunsUnlessReadyAndPushed(t *testing.T) {
	onBothProviders(t, "PB-QA-022", func(t *testing.T, l *lab) {
		l.ci.Set(func(s *citest.State) { s.Runners = []citest.Runner{{Name: "lab-1", Offline: true}} })
		runner := refused(l.fast(t))(t, reply.RunnerNotReady, "no cloud fallback").Runner
		equal(t, "the blocker", runner.BlockedReasons[0], ci.RunnerOffline)
		l.ci.Set(func(s *citest.State) { s.Runners[0].Offline = false })
		equal(t, "ready", must(l.RunnerStatus(t.Context())).Ready, true)

		gittest.Write(t, l.dir, map[string]string{"src/tax.js": "changed"})
		refused(l.fast(t))(t, reply.UnpushedWork, "src/tax.js")
		gittest.Commit(t, l.dir, nil)
		refused(l.fast(t))(t, reply.UnpushedWork, "not pushed")
		gittest.Run(t, l.dir, "checkout", "--quiet", "-b", "fix")
		refused(l.fast(t))(t, reply.BranchUnavailable, "push it")
		l.untouched(t)

		l.ci.Push(t, l.dir)
		d := must(l.fast(t))
		l.end(citest.Result{}, "pass"+tax)
		equal(t, "the branch", l.inspect(t, d).Branch, "fix")
		equal(t, "verdicts", []string{verdicts(t, l.Service, ""), verdicts(t, l.Service, "fix")},
			[]string{"failing verified skipped", "verified untested untested"})
		equal(t, "the commit of a named branch",
			must(l.DispatchSuite(t.Context(), "fast", dispatch.DispatchOptions{Branch: "main"})).Commit, l.commit)
	})
}

func TestOneRequestGetsTheLastPlace(t *testing.T) {
	onBothProviders(t, "PB-QA-023", func(t *testing.T, l *lab) {
		// The provider counts another's task, and none of those that it has queued.
		l.ci.Set(func(s *citest.State) {
			s.Running, s.Runners = 1, []citest.Runner{{Name: "lab-1", Busy: true}, {Name: "lab-2"}}
		})
		l.ci.Fail(citest.Fault{Method: http.MethodPost, Status: http.StatusBadGateway})
		codes := atOnce(t, l, func(int) string { return "" })
		equal(t, "outcomes", codes, map[reply.Code]int{reply.OutcomeUnknown: 1, reply.RunnerNotReady: 5})
		equal(t, "the blocked reasons", must(l.RecentRunnerStatus(t.Context())).BlockedReasons, []string{ci.NoCapacity})
	})
}

func TestRequestsAtOnce(t *testing.T) {
	onBothProviders(t, "PB-QA-023", func(t *testing.T, l *lab) {
		equal(t, "outcomes of one key", atOnce(t, l, func(int) string { return "same" }), map[reply.Code]int{"": 6})
		equal(t, "triggers", len(l.ci.Triggers()), 1)
		refused(l.DispatchSuite(t.Context(), "stories", dispatch.DispatchOptions{IdempotencyKey: "same"}))(t,
			reply.IdempotencyConflict, "new key")
		l.ci.Start(l.ci.Triggers()[0].ID)
		equal(t, "outcomes of six keys", atOnce(t, l, func(i int) string { return fmt.Sprint(i) }),
			map[reply.Code]int{"": 1, reply.RunnerNotReady: 5})
		equal(t, "a repeat while there is no place",
			must(l.DispatchSuite(t.Context(), "fast", dispatch.DispatchOptions{IdempotencyKey: "same"})).Replayed, true)
		equal(t, "triggers", len(l.ci.Triggers()), 2)
	})
}

// atOnce sends six requests through two services, and counts their refusals.
func atOnce(t *testing.T, l *lab, key func(int) string) map[reply.Code]int {
	t.Helper()
	services, errs := []*qa.Service{l.Service, l.open(t)}, make([]error, 6)
	var requests sync.WaitGroup
	for i := range errs {
		requests.Go(func() {
			_, errs[i] = services[i%2].DispatchSuite(t.Context(), "fast", dispatch.DispatchOptions{IdempotencyKey: key(i)})
		})
	}
	requests.Wait()
	codes := map[reply.Code]int{}
	for _, err := range errs {
		if refusal := qa.Refusal(err); refusal != nil {
			codes[refusal.Code]++
		} else if err == nil {
			codes[""]++
		} else {
			t.Error(err)
		}
	}
	return codes
}

func TestATriggerIsNeverRepeated(t *testing.T) {
	onBothProviders(t, "PB-QA-024", func(t *testing.T, l *lab) {
		l.ci.Fail(citest.Fault{
			Method: http.MethodPost, Status: http.StatusUnprocessableEntity, Message: "no such parameter, " + citest.Token,
			Times: 1,
		})
		rejected := refused(l.fast(t))(t, reply.ProviderRefused, "no such parameter")
		equal(t, "a rejected one", []any{
			rejected.Dispatch.Done, strings.Contains(rejected.Message, citest.Token),
		}, []any{true, false})

		l.ci.Fail(citest.Fault{Method: http.MethodPost, Status: http.StatusBadGateway, Applied: true, Times: 1})
		opts := dispatch.DispatchOptions{IdempotencyKey: "once"}
		d := refused(l.DispatchSuite(t.Context(), "fast", opts))(t, reply.OutcomeUnknown, "not sent again").Dispatch
		refused(l.DispatchSuite(t.Context(), "fast", opts))(t, reply.OutcomeUnknown, d.ID)
		equal(t, "triggers", len(l.ci.Triggers()), 1)

		// Its pipeline is found by the dispatch's own ID.
		l.end(citest.Result{}, "pass"+tax)
		equal(t, "its end", must(l.InspectDispatch(t.Context(), reply.ByID{ID: d.ID})).Status, dispatch.Completed)
	})
}

func TestADispatchOutlivesItsProcess(t *testing.T) {
	onBothProviders(t, "PB-QA-024", func(t *testing.T, l *lab) {
		// This is what a process leaves that dies between the record and the answer.
		left := &dispatch.Dispatched{Dispatch: dispatch.Dispatch{ID: "d1", Status: dispatch.Pending, CreatedAt: time.Now()}}
		db := must(store.Open(t.Context(), filepath.Join(l.dir, qa.Folder, "qa.db")))
		must(db, db.PutDispatches(t.Context(), store.Dispatch{ID: left.ID, Status: string(left.Status), Body: left.Dispatch}))
		must(db, db.Close())
		var got []string
		for _, minutes := range []time.Duration{0, 3, 6, 31} {
			l.ahead.Store(int64(minutes * time.Minute))
			got = append(got, fmt.Sprint(l.inspect(t, left).Status, " ", must(l.RunnerStatus(t.Context())).OpenDispatches))
		}
		equal(t, "its status, and the places that it holds", got, []string{"pending 1", "unknown 1", "unknown 0", "failed 0"})
		equal(t, "triggers", len(l.ci.Triggers()), 0)
	})
}
