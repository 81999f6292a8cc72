// Package ci talks to the CI providers that run dispatched tests: CircleCI and
// GitHub Actions. Tokens and addresses come from the environment alone, and no
// token shows in anything that the package returns.
//
// A dispatch calls Config, policy.Resolve, Status, NewRequest and Trigger, in
// that order. Later it calls Pipeline until that is done, and then Results.
package ci

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/provedby/provedby/generator/read/report"
)

// Provider is a CI service with a self-hosted runner class. Its methods are
// safe for concurrent use, and each has its own time limit.
type Provider interface {
	// Name is "circleci" or "github".
	Name() string
	// Status says whether the runner can take a job now. A fault of any kind
	// is a blocked reason.
	Status(ctx context.Context) Status
	// Config returns the files from which the provider will read its
	// configuration for a branch. The caller closes it.
	Config(ctx context.Context, branch string) (*Config, error)
	// Trigger sends one request to start a pipeline, and never a second.
	Trigger(ctx context.Context, req Request) Receipt
	// Pipeline reads what became of a trigger. It returns ErrNotFound while
	// it cannot tell which pipeline a trigger with no ID started.
	Pipeline(ctx context.Context, ref Ref) (*Pipeline, error)
	// Results reads the reports and the artifact links of a pipeline that is
	// done. An error that wraps ErrUnusable will not go away on a later call.
	Results(ctx context.Context, p *Pipeline) (*Results, error)
	// Cancel stops what is left of a pipeline.
	Cancel(ctx context.Context, p *Pipeline) error
}

// The errors that a caller can act on.
var (
	ErrNotFound = errors.New("the provider knows no such pipeline")
	ErrUnusable = errors.New("the results are unusable")
	ErrNoRemote = errors.New("CI runs a branch as the git remote has it, and the project has no remote, so the CI configuration that would run cannot be checked")
	ErrNoBranch = errors.New("the remote has no such branch")
)

// Status is the readiness of the approved runner class. No list in it is nil.
type Status struct {
	Provider string `json:"provider"`
	Class    string `json:"class"`
	Ready    bool   `json:"ready"`
	// BlockedReasons are codes, and Details say the same in words.
	BlockedReasons    []string `json:"blocked_reasons"`
	Details           []string `json:"details"`
	Runners           []Runner `json:"runners"`
	RunningTasks      int      `json:"running_tasks"`
	UnclaimedTasks    int      `json:"unclaimed_tasks"`
	Capacity          int      `json:"capacity"`
	AvailableCapacity int      `json:"available_capacity"`
	// CloudFallback is always false.
	CloudFallback bool `json:"cloud_fallback"`
}

// Block makes the status not ready.
func (s *Status) Block(reason, detail string) {
	s.Ready, s.AvailableCapacity = false, 0
	s.BlockedReasons, s.Details = append(s.BlockedReasons, reason), append(s.Details, detail)
}

// The blocked reasons. The first four follow the provider's name and "_", as in
// circleci_token_unconfigured.
const (
	TokenUnconfigured = "token_unconfigured"
	TokenRefused      = "token_refused"
	RateLimited       = "rate_limited"
	Unreachable       = "unreachable"

	RunnerUnconfigured = "runner_unconfigured"
	NoRunners          = "no_runners"
	RunnerOffline      = "runner_offline"
	UnclaimedBacklog   = "unclaimed_backlog"
	NoCapacity         = "no_capacity"
)

// Runner is one machine of the class.
type Runner struct {
	ID       string     `json:"id"`
	Name     string     `json:"name"`
	Online   bool       `json:"online"`
	LastSeen *time.Time `json:"last_seen,omitempty"`
}

// Config is the repository as the provider will read it.
type Config struct {
	// Commit is the tip of the branch under test, on the remote.
	Commit string
	// FS is for policy.Resolve.
	FS    fs.FS
	close func() error
}

// Close releases the files.
func (c *Config) Close() error {
	if c.close == nil {
		return nil
	}
	return c.close()
}

// Request is one trigger. NewRequest makes it.
type Request struct {
	// ID is the dispatch's own: letters, digits, "_" and "-".
	ID     string
	Branch string
	// File is the configuration or workflow that the policy has passed.
	File string
	// Parameters holds declared parameters only.
	Parameters map[string]string
	// Scope says how much of the job runs.
	Scope Scope
}

// Scope says how closely a request could name the selected tests.
type Scope string

// A selection that is too long for the declared parameters widens to its
// files, and then to the whole job.
const (
	ScopeTests Scope = "tests"
	ScopeFiles Scope = "files"
	ScopeJob   Scope = "job"
)

// Outcome is what a trigger is known to have done.
type Outcome string

// After Unknown, a pipeline may be running or not.
const (
	Accepted Outcome = "accepted"
	Rejected Outcome = "rejected"
	Unknown  Outcome = "unknown"
)

// Receipt is the provider's answer to a trigger.
type Receipt struct {
	Outcome Outcome
	// Ref is what Pipeline takes. Store it whatever the outcome.
	Ref Ref
	URL string
	// Message says why the trigger is rejected, or of unknown outcome.
	Message string
}

// Ref finds a pipeline: by its ID or, where GitHub gave none, by the rest.
type Ref struct {
	ID        string    `json:"id,omitempty"`
	RequestID string    `json:"request_id,omitempty"`
	File      string    `json:"file,omitempty"`
	SentAt    time.Time `json:"sent_at,omitzero"`
}

// State is how far a pipeline or a job is. What a provider calls by a name that
// is unknown here is never Succeeded.
type State string

// The states.
const (
	Queued    State = "queued"
	Running   State = "running"
	Succeeded State = "succeeded"
	Failed    State = "failed"
	Canceled  State = "canceled"
	Skipped   State = "skipped"
)

// Done reports whether the state is final.
func (s State) Done() bool { return s != Queued && s != Running }

// QueueDeadline is how long a pipeline may stay Queued before its caller should
// cancel it: a job that no runner takes holds up the organisation's others.
const QueueDeadline = 30 * time.Minute

// Pipeline is a CircleCI pipeline or a GitHub workflow run.
type Pipeline struct {
	ID      string `json:"id"`
	Number  int    `json:"number"`
	Attempt int    `json:"attempt"`
	URL     string `json:"url"`
	// State is Queued until a job has started.
	State  State  `json:"state"`
	Branch string `json:"branch"`
	Commit string `json:"commit"`
	// Errors say why it failed, other than by its tests.
	Errors     []string   `json:"errors"`
	Workflows  []Workflow `json:"workflows"`
	Jobs       []Job      `json:"jobs"`
	CreatedAt  time.Time  `json:"created_at,omitzero"`
	FinishedAt time.Time  `json:"finished_at,omitzero"`
}

// Workflow is a group of jobs.
type Workflow struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	State State  `json:"state"`
}

// Job is a job of a pipeline.
type Job struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Workflow string `json:"workflow"`
	// Number is CircleCI's, and 0 for a job with no executor.
	Number int    `json:"number,omitempty"`
	State  State  `json:"state"`
	URL    string `json:"url"`
	// RanOn is the resource class or the labels, as the provider reports them.
	RanOn string `json:"ran_on"`
	// OffClass marks a job that ran anywhere but provably on the approved class.
	// Its pipeline should be canceled, fails in any case, and gives no results.
	OffClass   bool      `json:"off_class"`
	StartedAt  time.Time `json:"started_at,omitzero"`
	FinishedAt time.Time `json:"finished_at,omitzero"`
}

// Results is what a pipeline left. No report at all is not a pass.
type Results struct {
	// Reports have their format's tier, and paths as Options.Project has them.
	Reports   []*report.Report
	Artifacts []Artifact
}

// Artifact links to a file that a job kept.
type Artifact struct {
	Job  string `json:"job"`
	Path string `json:"path"`
	URL  string `json:"url"`
}
