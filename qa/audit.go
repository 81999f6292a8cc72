package qa

import (
	"context"
	"time"

	"github.com/provedby/provedby/qa/ci"
	"github.com/provedby/provedby/qa/store"
)

// DispatchStatus is how far a dispatch is.
type DispatchStatus string

// A dispatch is recorded as pending. The provider's answer makes it accepted,
// rejected or unknown, and its pipeline's end makes it completed or failed.
const (
	DispatchPending   DispatchStatus = "pending"
	DispatchAccepted  DispatchStatus = "accepted"
	DispatchRejected  DispatchStatus = "rejected"
	DispatchUnknown   DispatchStatus = "unknown"
	DispatchCompleted DispatchStatus = "completed"
	DispatchFailed    DispatchStatus = "failed"
)

// Dispatch is the audit row of one request to CI.
type Dispatch struct {
	ID      string         `json:"id"`
	Status  DispatchStatus `json:"status" enum:"pending,accepted,rejected,unknown,completed,failed" doc:"completed means that it ran and passed."`
	Done    bool           `json:"done" doc:"It will not change again."`
	Message string         `json:"message,omitempty" doc:"Why it failed or was rejected, or what is in doubt."`

	Kind         string   `json:"kind" enum:"suite,tests,job"`
	Job          string   `json:"job"`
	SuiteIDs     []string `json:"suite_ids"`
	BehaviourIDs []string `json:"behaviour_ids,omitempty"`
	TestIDs      []string `json:"test_ids,omitempty" doc:"The first 50 of the selected tests."`
	TestCount    int      `json:"test_count,omitzero"`
	Scope        ci.Scope `json:"scope" doc:"What CI was told to run: those tests, their files, or the whole job."`

	Provider    string `json:"provider"`
	RunnerClass string `json:"runner_class"`
	Branch      string `json:"branch"`
	Commit      string `json:"commit" doc:"The commit that is tested."`

	PipelineID     string   `json:"pipeline_id,omitempty"`
	PipelineNumber int      `json:"pipeline_number,omitzero"`
	PipelineState  ci.State `json:"pipeline_state,omitempty"`
	URL            string   `json:"url,omitempty" doc:"The pipeline's page at the provider."`
	Jobs           []Job    `json:"jobs,omitempty"`

	RunID          string   `json:"run_id,omitempty" doc:"The run that holds its results."`
	EvidenceURL    string   `json:"evidence_url,omitempty" doc:"That run's page on the dashboard."`
	Counts         *Counts  `json:"counts,omitzero"`
	MissingTestIDs []string `json:"missing_test_ids,omitempty" doc:"The first 50 selected tests that have no result."`

	CreatedAt       time.Time `json:"created_at"`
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

func (d *audit) public() Dispatch { return d.Dispatch }

func (d *audit) finish(status DispatchStatus, at time.Time) {
	d.Status, d.Done, d.FinishedAt, d.DurationSeconds = status, true, at.UTC(), max(at.Sub(d.CreatedAt), 0).Round(time.Millisecond).Seconds()
}

// unseenFor is how long a dispatch holds a place while no pipeline of it is known.
// Had one started, the provider would count it among its tasks by then.
const unseenFor = 5 * time.Minute

func (d *audit) holdsPlace(now time.Time) bool {
	return d.PipelineState != "" || now.Sub(d.CreatedAt) < unseenFor
}

func (s *Service) save(ctx context.Context, rows ...*audit) error {
	return s.store.PutDispatches(ctx, mapped(rows, func(d *audit) store.Dispatch {
		return store.Dispatch{ID: d.ID, IdempotencyKey: d.Key, Status: string(d.Status), Body: d}
	})...)
}

func (s *Service) openDispatches(ctx context.Context) ([]*audit, error) {
	return store.Dispatches[*audit](ctx, s.store, store.DispatchFilter{Statuses: []string{string(DispatchPending), string(DispatchAccepted), string(DispatchUnknown)}})
}

// DispatchQuery filters the dispatches.
type DispatchQuery struct {
	Status string `query:"status" enum:"pending,accepted,rejected,unknown,completed,failed"`
	Page
}

// ListDispatches lists the dispatches, newest first, once the open ones are reconciled.
func (s *Service) ListDispatches(ctx context.Context, q DispatchQuery) (*List[Dispatch], error) {
	if err := s.reconcileFor(ctx, readPatience); err != nil {
		return nil, err
	}
	var filter store.DispatchFilter
	if q.Status != "" {
		filter.Statuses = []string{q.Status}
	}
	total, err := s.store.CountDispatches(ctx, filter)
	if err != nil {
		return nil, err
	}
	if known, err := s.store.CountDispatches(ctx, store.DispatchFilter{ID: q.Cursor}); err == nil && known == 0 && q.Cursor != "" {
		return nil, errCursor()
	}
	filter.Before, filter.Limit = q.Cursor, q.size()+1
	rows, err := store.Dispatches[Dispatch](ctx, s.store, filter)
	list := &List[Dispatch]{Items: first(rows, q.size()), Total: total}
	if len(rows) > q.size() {
		list.NextCursor = &rows[q.size()-1].ID
	}
	return list, err
}

// InspectDispatch returns one dispatch, reconciled with the provider.
func (s *Service) InspectDispatch(ctx context.Context, q ByID) (*Dispatch, error) {
	d, err := s.storedDispatch(ctx, q.ID)
	if err != nil || d.Done {
		return d, err
	}
	if err := s.reconcileFor(ctx, readPatience); err != nil {
		return nil, err
	}
	return s.storedDispatch(ctx, q.ID)
}

func (s *Service) storedDispatch(ctx context.Context, id string) (*Dispatch, error) {
	rows, err := store.Dispatches[*Dispatch](ctx, s.store, store.DispatchFilter{ID: id, Limit: 1})
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 || id == "" {
		return nil, refuse(NotFound, "there is no dispatch %q; list_queue_dispatches lists them", id)
	}
	return rows[0], nil
}
