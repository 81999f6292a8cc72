package qa_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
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
)

// edit replaces a text in a file of the project, and has the service read it.
func (l *lab) edit(t *testing.T, file, old, replacement string) {
	t.Helper()
	text := string(must(os.ReadFile(filepath.Join(l.dir, file))))
	gittest.Write(t, l.dir, map[string]string{file: strings.ReplaceAll(text, old, replacement)})
	must(l, l.Reload(t.Context()))
}

// twoInOnePlace dispatches two suites to a runner with one place, and returns the one that waits.
func (l *lab) twoInOnePlace(t *testing.T) *dispatch.Dispatched {
	t.Helper()
	l.edit(t, "provedby.yaml", "capacity: 2", "capacity: 1")
	l.ci.Push(t, l.dir)
	d := must(l.DispatchTests(t.Context(), dispatch.TestSelection{SuiteIDs: []string{"fast", "stories"}}))
	equal(t, "the statuses", []any{d.Status, d.Others[0].Status, d.GroupIDs},
		[]any{dispatch.Accepted, dispatch.Waiting, []string{d.ID, d.Others[0].ID}})
	return &dispatch.Dispatched{Dispatch: d.Others[0]}
}

func (l *lab) endsAs(t *testing.T, d *dispatch.Dispatched, status dispatch.Status, message string) *dispatch.Dispatch {
	t.Helper()
	got := l.inspect(t, d)
	if got.Status != status || !strings.Contains(got.Message, message) {
		t.Errorf("it is %s with %q, want %s with %q", got.Status, got.Message, status, message)
	}
	return got
}

func TestJobsAreSentInTurn(t *testing.T) {
	onBothProviders(t, "PB-RUNNER-015", func(t *testing.T, l *lab) {
		second := l.twoInOnePlace(t)
		l.ci.Start(l.ci.Triggers()[0].ID)
		l.ahead.Store(int64(time.Minute))
		l.endsAs(t, second, dispatch.Waiting, "")

		l.end(citest.Result{Failed: true}, "fail"+tax)
		l.ci.Set(func(s *citest.State) { s.Runners = []citest.Runner{{Name: "lab-1", Offline: true}} })
		l.endsAs(t, second, dispatch.Waiting, "the runner is not ready")
		l.ci.Set(func(s *citest.State) { s.Runners[0].Offline = false })

		// Two other processes see the free place, and the one that waits is first.
		l.Service = l.open(t)
		equal(t, "newer requests", atOnce(t, l, func(int) string { return "" }), map[reply.Code]int{reply.RunnerNotReady: 6})
		l.endsAs(t, second, dispatch.Accepted, "")
		triggers := l.ci.Triggers()
		equal(t, "the triggers", []any{len(triggers), triggers[1].Parameters["qa_job"]}, []any{2, "stories"})

		// Its deadline counts from its turn.
		l.ahead.Store(int64(ci.QueueDeadline + 30*time.Second))
		l.endsAs(t, second, dispatch.Accepted, "")
		l.end(citest.Result{}, "pass find.spec.js finds by name")
		l.endsAs(t, second, dispatch.Completed, "")
	})
}

func TestAWaitingJobPassesEveryCheckAgain(t *testing.T) {
	for message, change := range map[string]func(*testing.T, *lab){
		"off the approved runner class": func(t *testing.T, l *lab) {
			l.edit(t, ".circleci/config.yml", "acme/lab", "large")
			l.edit(t, ".github/workflows/qa.yml", "self-hosted", "large")
			l.ci.Push(t, l.dir)
		},
		"has changed since": func(t *testing.T, l *lab) {
			l.edit(t, "src/tax.js", "1", "2")
			l.ci.Push(t, l.dir)
		},
		"is not on origin": func(t *testing.T, l *lab) {
			remote := strings.TrimSpace(gittest.Run(t, l.dir, "remote", "get-url", "origin"))
			gittest.Run(t, remote, "update-ref", "-d", "refs/heads/main")
		},
		"no longer allows": func(t *testing.T, l *lab) { l.edit(t, "provedby.yaml", "job: stories", "job: other") },
		"in 6 hours":       func(_ *testing.T, l *lab) { l.ahead.Store(int64(7 * time.Hour)) },
	} {
		t.Run(message, func(t *testing.T) {
			onBothProviders(t, "PB-RUNNER-016", func(t *testing.T, l *lab) {
				second := l.twoInOnePlace(t)
				change(t, l)
				l.end(citest.Result{}, "pass"+tax)
				l.endsAs(t, second, dispatch.Failed, message)
				equal(t, "triggers", len(l.ci.Triggers()), 1)
			})
		})
	}
}

func TestAWaitingJobIsSentWithoutARead(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-015")
	gittest.Isolate(t)
	l := &lab{ci: citest.NewCircleCI(t, "acme/lab"), dir: qatest.Project(t, qatest.CircleCI)}
	l.Service = qatest.Open(t, qa.Options{Dir: l.dir, Getenv: l.ci.Getenv, Follow: true})
	l.twoInOnePlace(t)
	l.end(citest.Result{}, "pass"+tax)
	for start := time.Now(); len(l.ci.Triggers()) < 2; time.Sleep(50 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("the second job was never sent")
		}
	}
}

func TestARefusalNamesTheJobThatStarted(t *testing.T) {
	onBothProviders(t, "PB-RUNNER-015", func(t *testing.T, l *lab) {
		l.ci.Fail(citest.Fault{Method: http.MethodPost, Status: http.StatusBadRequest, Times: 1})
		both := dispatch.TestSelection{SuiteIDs: []string{"fast", "stories"}}
		refusal := refused(l.DispatchTests(t.Context(), both))(t, reply.ProviderRefused, "stories is accepted http")
		equal(t, "the dispatches that it names", len(refusal.Dispatch.GroupIDs), 2)
	})
}

func TestAPipelineIsFoundOnlyByItsOwnID(t *testing.T) {
	onBothProviders(t, "PB-RUNNER-017", func(t *testing.T, l *lab) {
		must(l.fast(t))
		l.end(citest.Result{}, "pass"+tax)
		l.ci.Fail(citest.Fault{Method: http.MethodPost, Status: http.StatusGatewayTimeout, Times: 1})
		lost := &dispatch.Dispatched{Dispatch: *refused(l.fast(t))(t, reply.OutcomeUnknown, "").Dispatch}
		l.ci.Fail(citest.Fault{Method: http.MethodPost, Status: http.StatusGatewayTimeout, Applied: true, Times: 1})
		l.ci.Set(func(s *citest.State) { s.Runners = append(s.Runners, s.Runners...) })
		late := &dispatch.Dispatched{Dispatch: *refused(l.fast(t))(t, reply.OutcomeUnknown, "").Dispatch}

		equal(t, "the pipeline", l.endsAs(t, late, dispatch.Accepted, "").PipelineID, l.ci.Triggers()[1].ID)
		l.endsAs(t, lost, dispatch.Unknown, map[bool]string{false: "may be this dispatch's or another's"}[l.github])
		l.ahead.Store(int64(ci.QueueDeadline + time.Minute))
		equal(t, "the pipeline of a trigger that started none", l.endsAs(t, lost, dispatch.Failed, "").PipelineID, "")
	})
}

// listBeside has each pipeline list one more job, with these fields on CircleCI or on GitHub.
func (l *lab) listBeside(circleCI, gitHub map[string]any) {
	job := circleCI
	if l.github {
		job = gitHub
	}
	job["name"] = "beside"
	l.ci.Set(func(s *citest.State) { s.OtherJobs = []map[string]any{job} })
}

func TestAJobThatNeedsNoMachineIsNeitherOffTheClassNorAStart(t *testing.T) {
	onBothProviders(t, "PB-RUNNER-018", func(t *testing.T, l *lab) {
		for kind, conclusion := range map[string]string{"lock": "success", "unlock": "neutral", "no-op": "success"} {
			l.listBeside(map[string]any{"type": kind, "status": "success"},
				map[string]any{"status": "completed", "conclusion": conclusion})
			d := must(l.fast(t))
			equal(t, "the pipeline beside "+kind, l.endsAs(t, d, dispatch.Accepted, "").PipelineState, ci.Queued)
			l.end(citest.Result{}, "pass"+tax)
			l.endsAs(t, d, dispatch.Completed, "")
		}
		d := must(l.fast(t))
		l.ahead.Store(int64(ci.QueueDeadline + time.Minute))
		l.endsAs(t, d, dispatch.Failed, "no runner took")
		equal(t, "it is canceled", l.ci.Triggers()[3].Canceled, true)
	})
}

func TestAJobThatRanAndDoesNotSayWhereIsOffTheClass(t *testing.T) {
	onBothProviders(t, "PB-RUNNER-018", func(t *testing.T, l *lab) {
		for sign, value := range map[string]any{"runner_id": 7, "runner_name": "a", "steps": []map[string]any{{}}} {
			l.listBeside(map[string]any{"type": "build", "status": "success"},
				map[string]any{"status": "completed", "conclusion": "success", sign: value})
			d := must(l.fast(t))
			l.end(citest.Result{}, "pass"+tax)
			equal(t, "its results", l.endsAs(t, d, dispatch.Failed, "not the approved class").Counts.Total, 0)
		}
	})
}

func TestTheDeadlineHoldsBetweenJobs(t *testing.T) {
	onBothProviders(t, "PB-RUNNER-018", func(t *testing.T, l *lab) {
		ended := time.Now().Add(20 * time.Minute).UTC().Truncate(time.Second)
		labels := []string{"self-hosted", "lab"}
		d := must(l.fast(t))
		l.listBeside(map[string]any{"job_number": 90210000001, "status": "success", "stopped_at": ended},
			map[string]any{"status": "completed", "conclusion": "success", "labels": labels, "completed_at": ended})
		l.ahead.Store(int64(40 * time.Minute))
		l.endsAs(t, d, dispatch.Accepted, "")
		l.ahead.Store(int64(time.Hour))
		l.endsAs(t, d, dispatch.Failed, "no runner took")
	})
}

func TestAFailedDispatchNamesItsCause(t *testing.T) {
	onBothProviders(t, "PB-RUNNER-019", func(t *testing.T, l *lab) {
		for _, tt := range []struct {
			end     func(pipeline string)
			message string
			run     ledger.RunStatus
		}{
			{l.ci.Stop, "the pipeline was canceled at the provider; dispatch again to have its results", ledger.RunCanceled},
			{func(string) { l.end(citest.Result{Failed: true}) }, "the pipeline ended as failed", ledger.RunFailed},
			{func(string) { l.end(citest.Result{}, "skip"+tax) }, "every test was skipped", ledger.RunFailed},
		} {
			d := must(l.fast(t))
			tt.end(d.PipelineID)
			done := l.inspect(t, d)
			stored := must(l.InspectRun(t.Context(), qa.RunQuery{ByID: reply.ByID{ID: done.RunID}}))
			equal(t, "its end", []any{done.Status, done.Message, stored.Status}, []any{dispatch.Failed, tt.message, tt.run})
		}
	})
}
