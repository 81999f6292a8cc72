package ci

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/policy"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
)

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

// Ref finds a pipeline: by its ID or, where the provider gave none, by the rest.
type Ref struct {
	ID        string    `json:"id,omitempty"`
	RequestID string    `json:"request_id,omitempty"`
	Branch    string    `json:"branch,omitempty"`
	File      string    `json:"file,omitempty"`
	SentAt    time.Time `json:"sent_at,omitzero"`
}

// clockSkew is how far from Ref.SentAt a pipeline is looked for.
const clockSkew = 10 * time.Minute

// The providers' limits on parameters. Two places are kept for the job's name
// and the dispatch's ID.
const (
	circleValueSize  = 512
	circleTestsParts = 100 - 2
	gitHubInputsSize = 60_000 // of 65,535 for all names and values
)

// NewRequest builds the trigger that the policy has passed. With no tests, it
// runs the whole job.
func NewRequest(runner *registry.Runner, t *policy.Trigger, id, branch string, tests []*trace.Test) Request {
	req := Request{ID: id, Branch: branch, File: t.File, Parameters: map[string]string{}, Scope: ScopeJob}
	if t.JobParameter != "" {
		req.Parameters[t.JobParameter] = t.Job
	}
	if t.RequestParameter != "" {
		req.Parameters[t.RequestParameter] = id
	}
	size := gitHubInputsSize
	parts := 1
	if runner.Provider == "circleci" {
		size = circleValueSize
		parts = circleTestsParts
	}
	parameters := t.TestsParameters[:min(parts, len(t.TestsParameters))]
	if len(parameters) == 0 || len(tests) == 0 {
		return req
	}
	for _, scope := range []Scope{ScopeTests, ScopeFiles} {
		selection, err := plan.EncodeSelection(tests, scope == ScopeFiles)
		if err != nil || len(selection) > size*len(parameters) {
			continue
		}
		for i, part := range slices.Collect(slices.Chunk([]byte(selection), size)) {
			req.Parameters[parameters[i]] = string(part)
		}
		req.Scope = scope
		break
	}
	return req
}

var safeInShell = regexp.MustCompile(`^[\w./ -]*$`)

// validate refuses a value that a shell could misread, because the provider
// pastes parameters into the configuration as text.
func (r Request) validate() error {
	for name, value := range r.Parameters {
		if !safeInShell.MatchString(value) {
			return fmt.Errorf("a shell could misread the value of parameter %s", name)
		}
	}
	return nil
}
