package qa

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/bits-and-blooms/bitset"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/checkout"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/reply"
	"github.com/provedby/provedby/qa/store"
)

// Run is one execution of tests.
type Run struct {
	ID              string           `json:"id"`
	Status          ledger.RunStatus `json:"status"`
	Branch          string           `json:"branch"`
	Commit          string           `json:"commit"`
	Dirty           bool             `json:"dirty,omitzero" doc:"It had uncommitted changes, so it proves no branch."`
	Provider        string           `json:"provider,omitempty"`
	CIRunID         string           `json:"ci_run_id,omitempty"`
	URL             string           `json:"url,omitempty"`
	DispatchID      string           `json:"dispatch_id,omitempty"`
	StartedAt       time.Time        `json:"started_at"`
	DurationSeconds float64          `json:"duration_seconds" doc:"From start to finish, or else the sum of its tests."`
	Counts          ledger.Counts    `json:"counts"`
}

// QueueQuery filters the runs.
type QueueQuery struct {
	Q      string `query:"q" doc:"Any words of a failure's text, or the start of a commit or run ID."`
	Branch string `query:"branch" doc:"Only the runs of this branch."`
	Status string `query:"status" enum:"running,passed,failed,canceled,skipped"`
	reply.Page
}

// RunQuery asks about one run, and for a page of its results.
type RunQuery struct {
	reply.ByID
	Status string `query:"status" enum:"pass,fail,flaky,skip,all" doc:"Which results to list. Default: fail and flaky."`
	reply.Page
}

// RunDetail is a run with all that it left.
type RunDetail struct {
	Run
	// Basis is that of the behaviours' verdicts.
	Basis Basis `json:"basis"`

	Workflows     []ledger.Job       `json:"workflows"`
	Jobs          []ledger.Job       `json:"jobs"`
	Artifacts     []ledger.Artifact  `json:"artifacts"`
	ArtifactCount int                `json:"artifact_count"`
	GateEvents    []ledger.GateEvent `json:"gate_events"`
	Results       []RunResult        `json:"results"`
	ResultCount   int                `json:"result_count" doc:"How many results have the status asked for."`
	NextCursor    *string            `json:"next_cursor" doc:"For the next page of results."`
	// Behaviours and SuiteIDs are of all the results asked for, not of the page.
	Behaviours     []Behaviour `json:"behaviours" doc:"The behaviours that those results touch, with their verdicts."`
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
func (s *Service) ListQueue(ctx context.Context, q QueueQuery) (*reply.List[Run], error) {
	if err := s.Reconcile(ctx); err != nil {
		return nil, err
	}
	v, err := s.read(ctx, "")
	if err != nil {
		return nil, err
	}
	branch := checkout.BranchName(q.Branch)
	if branch != "" {
		err = s.checkBranch(ctx, s.current.Load(), branch)
	}
	runs := v.Ledger.NewestFirst()
	matches := bitset.New(uint(len(runs))).SetAll()
	keep := func(wanted func(*ledger.Run) bool) {
		for i := range matches.EachSet() {
			matches.SetTo(i, wanted(runs[i]))
		}
	}
	keep(func(r *ledger.Run) bool {
		return !r.Listing && (branch == "" || branch == r.Branch) && (q.Status == "" || q.Status == string(r.Outcome()))
	})
	err = cmp.Or(err, v.Search(ctx, q.Q, func(word string, hits *bitset.BitSet) {
		keep(func(r *ledger.Run) bool {
			isNamed := len(word) >= 4 && (strings.HasPrefix(r.Commit, word) || strings.HasPrefix(r.ID, word))
			return isNamed || r.CIRunID == word ||
				slices.ContainsFunc(r.Failures, func(f store.Result) bool { return hits.Test(uint(f.Failure)) })
		})
	}))
	if err != nil {
		return nil, err
	}
	list, err := reply.Paginate(runs, matches, q.Page, func(r *ledger.Run) string { return r.ID }, summariseRun)
	return &list, err
}

// InspectRun returns one run with a page of its results.
func (s *Service) InspectRun(ctx context.Context, q RunQuery) (*RunDetail, error) {
	now, err := s.latest(ctx)
	if err != nil {
		return nil, err
	}
	r := now.ledger.Run(q.ID)
	if r == nil || r.Listing {
		return nil, reply.Refuse(reply.NotFound,
			"there is no run %q; list_queue lists the runs, and inspect_queue_dispatch takes a dispatch's ID", q.ID)
	}
	v, err := s.read(ctx, "")
	if err == nil && !v.Counts(r) && s.isOfWorkTree(r) {
		v, err = s.read(ctx, WorkTree)
	}
	if err == nil && !v.Counts(r) {
		v, err = s.read(ctx, r.Branch)
	}
	if err != nil {
		return nil, err
	}
	chosen := r.Failures
	if q.Status != "" {
		chosen = slices.DeleteFunc(r.Results(), func(result store.Result) bool {
			return q.Status != "all" && q.Status != string(result.Outcome.Status())
		})
	}
	id := func(x store.Result) string { return v.Definitions[x.Definition].ID }
	page, err := reply.PaginateAll(chosen, q.Page, id)
	if err != nil {
		return nil, err
	}
	texts, err := s.store.Failures(ctx, view.Map(page.Items, func(x store.Result) store.Document { return x.Failure }))
	out := &RunDetail{
		Run: summariseRun(r), Basis: v.basis, Workflows: r.Workflows, Jobs: r.Jobs, GateEvents: r.GateEvents,
		Artifacts: lists.First(r.Artifacts, q.Size()), ArtifactCount: len(r.Artifacts),
		ResultCount: page.Total, NextCursor: page.NextCursor,
	}
	out.Results = view.Map(page.Items, func(x store.Result) RunResult {
		d := v.Definitions[x.Definition]
		return RunResult{
			ID: d.ID, Title: d.Test.FullTitle(), File: d.Test.File, Status: x.Outcome.Status(),
			Seconds: x.Duration().Seconds(), Failure: reply.Clip(texts[x.Failure], maxListedFailure),
			BehaviourIDs: view.Map(v.Touched(d), behaviourID), SuiteIDs: d.Suites,
		}
	})
	v.addTouched(out, chosen, q.Size())
	return out, err
}

// addTouched adds the behaviours and the suites that some results touch.
func (v reading) addTouched(out *RunDetail, results []store.Result, limit int) {
	touched := bitset.New(uint(len(v.Behaviours)))
	for _, result := range results {
		d := v.Definitions[result.Definition]
		for _, b := range v.Touched(d) {
			touched.Set(uint(b.Number))
		}
		out.SuiteIDs = append(out.SuiteIDs, d.Suites...)
	}
	// Only a cursor can be wrong.
	list, _ := reply.Paginate(v.Behaviours, touched, reply.Page{Limit: limit}, behaviourID, v.summariseBehaviour)
	out.Behaviours = list.Items
	out.BehaviourCount = list.Total
	out.SuiteIDs = lists.Sorted(out.SuiteIDs)
}

func summariseRun(r *ledger.Run) Run {
	return Run{
		ID: r.ID, Status: r.Outcome(), Branch: r.Branch, Commit: r.Commit, Dirty: r.Dirty,
		Provider: r.Provider, CIRunID: r.CIRunID, URL: r.URL, DispatchID: r.DispatchID,
		StartedAt: r.StartedAt, DurationSeconds: r.Duration().Seconds(), Counts: r.Counts,
	}
}
