package ci

import (
	"fmt"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/policy"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
)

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
	size, parts := gitHubInputsSize, 1
	if runner.Provider == "circleci" {
		size, parts = circleValueSize, circleTestsParts
	}
	if parts = min(parts, len(t.TestsParameters)); parts == 0 || len(tests) == 0 {
		return req
	}
	for _, scope := range []Scope{ScopeTests, ScopeFiles} {
		if selection, err := plan.EncodeSelection(tests, scope == ScopeFiles); err == nil && len(selection) <= size*parts {
			for i, part := range slices.Collect(slices.Chunk([]byte(selection), size)) {
				req.Parameters[t.TestsParameters[i]] = string(part)
			}
			req.Scope = scope
			break
		}
	}
	return req
}

// validate keeps what a shell could misread from the provider, which pastes
// parameters into the configuration as text.
func (r Request) validate() error {
	for name, value := range r.Parameters {
		if strings.Trim(value, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./ ") != "" {
			return fmt.Errorf("a shell could misread the value of parameter %s", name)
		}
	}
	return nil
}
