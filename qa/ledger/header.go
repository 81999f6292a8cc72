package ledger

import (
	"cmp"
	"maps"
	"time"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/qa/checkout"
	"github.com/provedby/provedby/qa/store"
)

// Header is what a batch says of its run. It is stored as JSON.
type Header struct {
	Origin
	ReceivedAt time.Time `json:"received_at"`
	// Starts has, for each tier, when its reports or their sender say that it began.
	Starts map[string]time.Time `json:"starts,omitempty"`
	// Timed says that the sender gave the run's start and its end.
	Timed bool `json:"timed,omitzero"`
	// Listing says that it has catalogs alone.
	Listing    bool    `json:"listing,omitzero"`
	DispatchID string  `json:"dispatch_id,omitempty"`
	Sweeps     []Sweep `json:"sweeps,omitempty"`
	// Key is the same for the posts of one CI run or, with none, for the same reports.
	Key string `json:"key,omitempty"`
	// Again says that the same reports were stored before another run.
	Again bool `json:"again,omitzero"`
	// Evidence has, for each tier, a digest of the committed evidence when the run arrived.
	Evidence map[string]string `json:"evidence,omitempty"`
	Progress
}

// Sweep is a run's word that it holds every test of a scope. It is stored as JSON.
type Sweep struct {
	// The scope is a suite, the whole of the tiers, the tests with some names, or else a catalog's workspaces.
	Suite      string   `json:"suite,omitempty"`
	Whole      bool     `json:"whole,omitzero"`
	Names      []string `json:"names,omitempty"`
	Workspaces []string `json:"workspaces,omitempty"`
	Tiers      []string `json:"tiers"`
	// Spares are the statuses of the tests that a catalog does not list.
	Spares []trace.Status `json:"spares,omitempty"`
	// Prune is that of trace.Run.
	Prune bool `json:"prune,omitzero"`
	// Millis is how long the suite took.
	Millis uint32 `json:"millis,omitzero"`
}

// OfCatalog reports whether the sweep is about the listed tests, and not the results.
func (s *Sweep) OfCatalog() bool { return s.Suite == "" && !s.Whole && len(s.Names) == 0 }

// SweepName is how Sweep.Names lists a test. That list is sorted.
func SweepName(t *trace.Test) string { return store.Digest(t.File, t.FullTitle()) }

// CIKey is the Key of a run that has a CI run's ID. It holds the branch and the
// uncommitted changes, so that no post adds to a run of other code.
func (o Origin) CIKey() string {
	key := store.Digest(o.Provider, o.CIRunID, max(o.Attempt, 1), o.Branch, o.Commit)
	if o.WorkTree != nil {
		return store.Digest(key, o.WorkTree)
	}
	return key
}

// settle fills in the times that the sender left out. None may lie ahead, or
// its run would outrank all that follow it.
func (h *Header) settle(now time.Time) {
	h.ReceivedAt = now.UTC()
	h.FinishedAt = cmp.Or(h.FinishedAt, h.StartedAt, now)
	h.StartedAt = cmp.Or(h.StartedAt, h.FinishedAt)
	maps.DeleteFunc(h.Starts, func(_ string, start time.Time) bool { return start.After(now) })
	for _, t := range []*time.Time{&h.CommittedAt, &h.StartedAt, &h.FinishedAt} {
		*t = t.UTC()
		if t.After(now) {
			*t = h.ReceivedAt
		}
	}
}

// RunStatus is how a run, a job or a gate stands.
type RunStatus string

// The statuses of a run. A job can also be queued.
const (
	RunRunning  RunStatus = "running"
	RunPassed   RunStatus = "passed"
	RunFailed   RunStatus = "failed"
	RunCanceled RunStatus = "canceled"
	// RunSkipped is that of a run that would have passed, and has only skips.
	RunSkipped RunStatus = "skipped"
)

// Origin says where and when a run took place.
type Origin struct {
	Provider    string `json:"provider,omitempty" maxLength:"100"`
	CIRunID     string `json:"run_id,omitempty" maxLength:"200" doc:"CI's ID of the run. Posts with one ID add up."`
	Attempt     int    `json:"attempt,omitzero" minimum:"0"`
	URL         string `json:"url,omitempty" pattern:"^https?://" maxLength:"2000"`
	Branch      string `json:"branch,omitempty" maxLength:"255" doc:"Default: the default branch."`
	Commit      string `json:"commit,omitempty" maxLength:"100"`
	PullRequest string `json:"pull_request,omitempty" maxLength:"100" doc:"Its run is never the default branch's."`

	Dirty    bool               `json:"dirty,omitzero" doc:"It had uncommitted changes, so it proves no branch."`
	WorkTree *checkout.WorkTree `json:"work_tree,omitzero" doc:"The changes, as provedby ingest names them."`
	Outdated bool               `json:"outdated,omitzero" doc:"The code changed after it ran, so its passes do not count."`

	CommittedAt time.Time `json:"committed_at,omitzero" doc:"A run of an older commit replaces no newer one's result."`
	StartedAt   time.Time `json:"started_at,omitzero" doc:"Orders the runs where their commits do not."`
	FinishedAt  time.Time `json:"finished_at,omitzero"`
}

// isDoubted reports whether nothing tells which code the run tested.
func (o Origin) isDoubted() bool { return o.Outdated || o.Dirty && o.WorkTree == nil }

// Progress is what CI says of a run, beside its reports.
type Progress struct {
	Status RunStatus `json:"status,omitempty" enum:"running,passed,failed,canceled" doc:"Any failure fails the run."`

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
