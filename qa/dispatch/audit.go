package dispatch

import (
	"cmp"
	"context"
	"time"

	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/ci"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/reply"
	"github.com/provedby/provedby/qa/store"
)

// Status is how far a dispatch is.
type Status string

// A dispatch is stored as pending, or as waiting until a place is free. The provider's answer makes
// it accepted, rejected or unknown. Its pipeline's end makes it completed, if it ran and passed, or failed.
const (
	Waiting   Status = "waiting"
	Pending   Status = "pending"
	Accepted  Status = "accepted"
	Rejected  Status = "rejected"
	Unknown   Status = "unknown"
	Completed Status = "completed"
	Failed    Status = "failed"
)

// Dispatch is one request to CI.
type Dispatch struct {
	ID      string `json:"id"`
	Status  Status `json:"status" enum:"waiting,pending,accepted,rejected,unknown,completed,failed"`
	Done    bool   `json:"done" doc:"It will not change again. If completed, it ran and passed."`
	Message string `json:"message,omitempty" doc:"Why it failed or was rejected, or what is in doubt."`

	Kind         string   `json:"kind" enum:"suite,tests,job"`
	Job          string   `json:"job"`
	SuiteIDs     []string `json:"suite_ids"`
	BehaviourIDs []string `json:"behaviour_ids,omitempty"`
	TestIDs      []string `json:"test_ids,omitempty" doc:"The first 50 of the selected tests."`
	TestCount    int      `json:"test_count,omitzero"`
	Scope        ci.Scope `json:"scope" doc:"What CI was told to run: those tests, their files, or the whole job."`

	GroupIDs []string `json:"group_ids,omitempty" doc:"All dispatches of its request, if that needed several jobs."`

	Provider    string `json:"provider"`
	RunnerClass string `json:"runner_class"`
	Branch      string `json:"branch"`
	Commit      string `json:"commit" doc:"The commit that is tested."`

	PipelineID     string       `json:"pipeline_id,omitempty"`
	PipelineNumber int          `json:"pipeline_number,omitzero"`
	PipelineState  ci.State     `json:"pipeline_state,omitempty"`
	URL            string       `json:"url,omitempty" doc:"The pipeline's page at the provider."`
	Jobs           []ledger.Job `json:"jobs,omitempty"`

	RunID          string         `json:"run_id,omitempty" doc:"The run that holds its results."`
	EvidenceURL    string         `json:"evidence_url,omitempty" doc:"That run's page on the dashboard."`
	Counts         *ledger.Counts `json:"counts,omitzero"`
	MissingTestIDs []string       `json:"missing_test_ids,omitempty" doc:"The first 50 selected tests with no result."`

	CreatedAt       time.Time `json:"created_at"`
	SentAt          time.Time `json:"sent_at,omitzero"`
	FinishedAt      time.Time `json:"finished_at,omitzero"`
	DurationSeconds float64   `json:"duration_seconds,omitzero"`
}

// audit is a dispatch as it is stored.
type audit struct {
	Dispatch
	Key string `json:"key,omitempty"`
	// Request is the digest of what was asked for.
	Request    string            `json:"request"`
	Ref        ci.Ref            `json:"ref"`
	Parameters map[string]string `json:"parameters"`
	// Selected are the tests that must have a result, and Whole the suites that run in full.
	Selected []string `json:"selected,omitempty"`
	Whole    []string `json:"whole,omitempty"`
}

// request returns the trigger.
func (d *audit) request() ci.Request {
	return ci.Request{ID: d.ID, Branch: d.Branch, File: d.Ref.File, Parameters: d.Parameters, Scope: d.Scope}
}

// start makes it pending: its trigger is about to be sent.
func (d *audit) start(now time.Time) {
	d.Status = Pending
	d.SentAt = now.UTC()
	d.Ref.SentAt = d.SentAt
}

// Since returns when it was sent or, if that is not known, asked for.
func (d Dispatch) Since() time.Time { return cmp.Or(d.SentAt, d.CreatedAt) }

func (d *audit) finish(status Status, at time.Time) {
	d.Status = status
	d.Done = true
	d.FinishedAt = at.UTC()
	d.DurationSeconds = max(at.Sub(d.Since()), 0).Round(time.Millisecond).Seconds()
}

// unseenFor is how long a dispatch holds a place while no pipeline of it is known.
// Had one started, the provider would count it among its tasks by then.
const unseenFor = 5 * time.Minute

func (d *audit) holdsPlace(now time.Time) bool {
	return d.Status != Waiting && (d.PipelineState != "" || now.Sub(d.Since()) < unseenFor)
}

func (s *Dispatcher) save(ctx context.Context, audits ...*audit) error {
	return s.host.DB.PutDispatches(ctx, view.Map(audits, func(d *audit) store.Dispatch {
		return store.Dispatch{ID: d.ID, IdempotencyKey: d.Key, Status: string(d.Status), Body: d}
	})...)
}

func (s *Dispatcher) openDispatches(ctx context.Context) ([]*audit, error) {
	open := []string{string(Waiting), string(Pending), string(Accepted), string(Unknown)}
	return store.Dispatches[*audit](ctx, s.host.DB, store.DispatchFilter{Statuses: open})
}

// DispatchQuery filters the dispatches.
type DispatchQuery struct {
	Status string `query:"status" enum:"waiting,pending,accepted,rejected,unknown,completed,failed"`
	reply.Page
}

// ListDispatches lists the dispatches, newest first, once the open ones are reconciled.
func (s *Dispatcher) ListDispatches(ctx context.Context, q DispatchQuery) (*reply.List[Dispatch], error) {
	if err := s.Reconcile(ctx); err != nil {
		return nil, err
	}
	var filter store.DispatchFilter
	if q.Status != "" {
		filter.Statuses = []string{q.Status}
	}
	total, err := s.host.DB.CountDispatches(ctx, filter)
	if err != nil {
		return nil, err
	}
	if _, err := s.storedDispatch(ctx, q.Cursor); err != nil && q.Cursor != "" {
		return nil, reply.ErrCursor
	}
	filter.Before = q.Cursor
	filter.Limit = q.Size() + 1
	found, err := store.Dispatches[Dispatch](ctx, s.host.DB, filter)
	list := &reply.List[Dispatch]{Items: lists.First(found, q.Size()), Total: total}
	if len(found) > q.Size() {
		list.NextCursor = &found[q.Size()-1].ID
	}
	return list, err
}

// InspectDispatch returns one dispatch, reconciled with the provider.
func (s *Dispatcher) InspectDispatch(ctx context.Context, q reply.ByID) (*Dispatch, error) {
	d, err := s.storedDispatch(ctx, q.ID)
	if err != nil || d.Done {
		return d, err
	}
	if err := s.Reconcile(ctx); err != nil {
		return nil, err
	}
	return s.storedDispatch(ctx, q.ID)
}

// GroupOf returns all dispatches of one's request, up to date and in their turn.
func (s *Dispatcher) GroupOf(ctx context.Context, d *Dispatch) (all []Dispatch, err error) {
	if d.Done { // InspectDispatch has reconciled any other
		err = s.Reconcile(ctx)
	}
	for _, id := range d.GroupIDs {
		one, lookupErr := s.storedDispatch(ctx, id)
		if lookupErr != nil {
			return nil, lookupErr
		}
		all = append(all, *one)
	}
	return all, err
}

func (s *Dispatcher) storedDispatch(ctx context.Context, id string) (*Dispatch, error) {
	found, err := store.Dispatches[*Dispatch](ctx, s.host.DB, store.DispatchFilter{ID: id, Limit: 1})
	if err != nil {
		return nil, err
	}
	if len(found) == 0 || id == "" {
		return nil, reply.Refuse(reply.NotFound, "there is no dispatch %q; list_queue_dispatches lists them", id)
	}
	return found[0], nil
}
