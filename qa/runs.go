package qa

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/qa/internal/bitset"
	"github.com/provedby/provedby/qa/store"
)

// RunStatus is how a run, a job or a gate stands.
type RunStatus string

// The statuses of a run. A job can also be queued or skipped.
const (
	RunRunning  RunStatus = "running"
	RunPassed   RunStatus = "passed"
	RunFailed   RunStatus = "failed"
	RunCanceled RunStatus = "canceled"
)

// Origin says where and when a run took place.
type Origin struct {
	Provider    string    `json:"provider,omitempty" maxLength:"100"`
	CIRunID     string    `json:"run_id,omitempty" maxLength:"200" doc:"The CI service's ID of the run. Posts with the same one add to one run. With none, the same reports are the same run."`
	Attempt     int       `json:"attempt,omitzero" minimum:"0"`
	URL         string    `json:"url,omitempty" pattern:"^https?://" maxLength:"2000"`
	Branch      string    `json:"branch,omitempty" maxLength:"255" doc:"Default: the default branch."`
	Commit      string    `json:"commit,omitempty" maxLength:"100"`
	PullRequest string    `json:"pull_request,omitempty" maxLength:"100" doc:"Its number. A pull request's run never counts for the default branch, though a fork's branch may have that name."`
	Dirty       bool      `json:"dirty,omitzero" doc:"The tree had uncommitted changes."`
	CommittedAt time.Time `json:"committed_at,omitzero" doc:"A run of an older commit never replaces a result of a newer one."`
	StartedAt   time.Time `json:"started_at,omitzero" doc:"Orders the runs where their commits do not."`
	FinishedAt  time.Time `json:"finished_at,omitzero"`
}

// Progress is what CI says of a run, beside its reports.
type Progress struct {
	Status     RunStatus   `json:"status,omitempty" enum:"running,passed,failed,canceled" doc:"A failed test, job or gate fails the run, whatever this says."`
	Workflows  []Job       `json:"workflows,omitempty" maxItems:"1000"`
	Jobs       []Job       `json:"jobs,omitempty" maxItems:"1000"`
	Artifacts  []Artifact  `json:"artifacts,omitempty" maxItems:"10000"`
	GateEvents []GateEvent `json:"gate_events,omitempty" maxItems:"1000"`
}

// Job is a job or a workflow of a run.
type Job struct {
	ID         string    `json:"id,omitempty" maxLength:"200"`
	Name       string    `json:"name" minLength:"1" maxLength:"1000"`
	Status     RunStatus `json:"status" enum:"queued,running,passed,failed,canceled,skipped"`
	Workflow   string    `json:"workflow,omitempty" maxLength:"1000"`
	URL        string    `json:"url,omitempty" pattern:"^https?://" maxLength:"2000"`
	RanOn      string    `json:"ran_on,omitempty" maxLength:"1000" doc:"The runner class or labels."`
	StartedAt  time.Time `json:"started_at,omitzero"`
	FinishedAt time.Time `json:"finished_at,omitzero"`
}

// Artifact links to a file that a job kept.
type Artifact struct {
	Job  string `json:"job,omitempty" maxLength:"1000"`
	Path string `json:"path" minLength:"1" maxLength:"2000"`
	URL  string `json:"url,omitempty" pattern:"^https?://" maxLength:"2000"`
}

// GateEvent is the outcome of a quality gate, such as a coverage threshold.
type GateEvent struct {
	Gate    string    `json:"gate" minLength:"1" maxLength:"200"`
	Status  RunStatus `json:"status" enum:"passed,failed"`
	Message string    `json:"message,omitempty" maxLength:"4000"`
}

// Run is one execution of tests.
type Run struct {
	ID              string    `json:"id"`
	Status          RunStatus `json:"status"`
	Branch          string    `json:"branch"`
	Commit          string    `json:"commit"`
	Dirty           bool      `json:"dirty,omitzero" doc:"The tree had uncommitted changes."`
	Provider        string    `json:"provider,omitempty"`
	CIRunID         string    `json:"ci_run_id,omitempty"`
	URL             string    `json:"url,omitempty"`
	DispatchID      string    `json:"dispatch_id,omitempty"`
	StartedAt       time.Time `json:"started_at"`
	DurationSeconds float64   `json:"duration_seconds" doc:"From start to finish where both are known, else the sum of its tests."`
	Counts          Counts    `json:"counts"`
}

// QueueQuery filters the runs.
type QueueQuery struct {
	Q      string `query:"q" doc:"Any words of a failure's text, or the start of a commit or run ID."`
	Branch string `query:"branch" doc:"Only the runs of this branch."`
	Status string `query:"status" enum:"running,passed,failed,canceled"`
	Page
}

// RunQuery asks about one run, and for a page of its results.
type RunQuery struct {
	ByID
	Status string `query:"status" enum:"pass,fail,flaky,skip,all" doc:"Which results to list. Default: those that failed or were flaky."`
	Page
}

// RunDetail is a run with all that it left.
type RunDetail struct {
	Run
	Workflows     []Job       `json:"workflows"`
	Jobs          []Job       `json:"jobs"`
	Artifacts     []Artifact  `json:"artifacts"`
	ArtifactCount int         `json:"artifact_count"`
	GateEvents    []GateEvent `json:"gate_events"`
	Results       []RunResult `json:"results"`
	ResultCount   int         `json:"result_count" doc:"How many results have the status asked for."`
	NextCursor    *string     `json:"next_cursor" doc:"For the next page of results."`
	// Behaviours and SuiteIDs are of all the results asked for, not of the page.
	Behaviours     []Behaviour `json:"behaviours" doc:"The behaviours that those results touch, with their verdicts on the run's branch."`
	BehaviourCount int         `json:"behaviour_count"`
	SuiteIDs       []string    `json:"suite_ids" doc:"The suites that those results touch."`
}

// RunResult is how one test ended in a run.
type RunResult struct {
	ID           string       `json:"id" doc:"The test's ID."`
	Title        string       `json:"title"`
	File         string       `json:"file"`
	Status       trace.Status `json:"status"`
	Seconds      float64      `json:"seconds"`
	Failure      string       `json:"failure,omitempty" doc:"The start of its text. inspect_test has more."`
	BehaviourIDs []string     `json:"behaviour_ids"`
	SuiteIDs     []string     `json:"suite_ids"`
}

// maxListedFailure is how much of each failure's text a list of results shows.
const maxListedFailure = 2000

// ListQueue lists the runs, newest first, once open dispatches are reconciled.
func (s *Service) ListQueue(ctx context.Context, q QueueQuery) (*List[Run], error) {
	v, err := s.readReconciled(ctx)
	if err != nil {
		return nil, err
	}
	runs := v.ledger.newestFirst()
	matches := bitset.Full(len(runs))
	matches.Keep(func(i int) bool {
		r := runs[i]
		return !r.Listing && (q.Branch == "" || q.Branch == r.Branch) && (q.Status == "" || q.Status == string(r.status()))
	})
	if err := v.search(ctx, q.Q, func(word string, hits bitset.Set) {
		matches.Keep(func(i int) bool {
			r := runs[i]
			return len(word) >= 4 && (strings.HasPrefix(r.Commit, word) || strings.HasPrefix(r.id, word)) || r.CIRunID == word ||
				slices.ContainsFunc(r.failures, func(f store.Result) bool { return hits.Has(int(f.Failure)) })
		})
	}); err != nil {
		return nil, err
	}
	list, err := paginate(runs, matches, q.Page, func(r *run) string { return r.id }, (*run).summary)
	return &list, err
}

// InspectRun returns one run with a page of its results.
func (s *Service) InspectRun(ctx context.Context, q RunQuery) (*RunDetail, error) {
	v, err := s.read(ctx, "")
	if err != nil {
		return nil, err
	}
	r := v.ledger.run(q.ID)
	if r == nil || r.Listing {
		return nil, refuse(NotFound, "there is no run %q; list_queue lists the runs, and inspect_queue_dispatch takes a dispatch's ID", q.ID)
	}
	if v, err = s.read(ctx, r.Branch); err != nil {
		return nil, err
	}
	chosen := r.failures
	if q.Status != "" {
		chosen = r.results
	}
	matches := bitset.Full(len(chosen))
	matches.Keep(func(i int) bool {
		return q.Status == "" || q.Status == "all" || q.Status == string(chosen[i].Outcome.Status())
	})
	page, err := paginate(chosen, matches, q.Page, func(x store.Result) string { return v.entries[x.Definition].id }, itself)
	if err != nil {
		return nil, err
	}
	texts, err := s.store.Failures(ctx, mapped(page.Items, func(x store.Result) store.Document { return x.Failure }))
	out := &RunDetail{Run: r.summary(), Workflows: r.Workflows, Jobs: r.Jobs, GateEvents: r.GateEvents,
		Artifacts: first(r.Artifacts, q.size()), ArtifactCount: len(r.Artifacts), ResultCount: page.Total, NextCursor: page.NextCursor}
	out.Results = mapped(page.Items, func(x store.Result) RunResult {
		e := v.entries[x.Definition]
		return RunResult{e.id, e.test.FullTitle(), e.test.File, x.Outcome.Status(), float64(x.Millis) / 1000,
			clip(texts[x.Failure], maxListedFailure), mapped(v.touched(e), (*behaviour).key), e.suites}
	})
	touched, suites := bitset.New(len(v.behaviours)), map[string]bool{}
	for i := range matches.From(0) {
		e := v.entries[chosen[i].Definition]
		for _, b := range v.touched(e) {
			touched.Add(b.number)
		}
		for _, suite := range e.suites {
			suites[suite] = true
		}
	}
	list, _ := paginate(v.behaviours, touched, Page{Limit: q.Limit}, (*behaviour).key, (*behaviour).summary) // only a cursor can be wrong
	out.Behaviours, out.BehaviourCount, out.SuiteIDs = list.Items, list.Total, slices.Sorted(maps.Keys(suites))
	return out, err
}

// touched returns the behaviours of a test, which may have left the catalog.
func (v reading) touched(e *entry) []*behaviour {
	if r := v.rowByID[e.id]; r != nil {
		return r.behaviours
	}
	return slices.DeleteFunc(mapped(v.named(e.test), v.behaviour), func(b *behaviour) bool { return b == nil })
}

func (r *run) status() RunStatus {
	switch {
	case r.Status == RunRunning || r.Status == RunCanceled && r.counts.Fail == 0:
		return r.Status
	case r.counts.Fail > 0,
		slices.ContainsFunc(r.Jobs, func(j Job) bool { return j.Status == RunFailed }),
		slices.ContainsFunc(r.GateEvents, func(e GateEvent) bool { return e.Status == RunFailed }):
		return RunFailed
	case r.Status == "" && slices.ContainsFunc(r.Jobs, func(j Job) bool { return j.Status == RunRunning || j.Status == "queued" }):
		return RunRunning
	case r.Status == "" && slices.ContainsFunc(r.Jobs, func(j Job) bool { return j.Status == RunCanceled }):
		return RunCanceled
	default:
		return cmp.Or(r.Status, RunPassed)
	}
}

func (r *run) summary() Run {
	duration := r.testTime
	if r.Timed {
		duration = max(r.FinishedAt.Sub(r.StartedAt), 0)
	}
	return Run{r.id, r.status(), r.Branch, r.Commit, r.Dirty, r.Provider, r.CIRunID, r.URL, r.DispatchID, r.StartedAt, duration.Seconds(), r.counts}
}

// clip cuts a text to about n bytes, between characters.
func clip(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return strings.ToValidUTF8(text[:n], "") + "…"
}
