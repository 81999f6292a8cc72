// Package policy finds the CI jobs that a dispatch can start, and whether each
// is provably on the approved runner class. It calls no provider, and refuses
// whatever it cannot resolve from the configuration's own text.
package policy

import (
	"io/fs"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
)

// Code is the code of this package's diagnostics.
const Code = "runner-policy"

// Trigger is what dispatching one job does.
type Trigger struct {
	Job string `json:"job"`
	// File is the CircleCI configuration, or the GitHub workflow to dispatch.
	File string `json:"file"`
	// Starts lists every job that the trigger can start.
	Starts []Start `json:"starts"`
	// The parameters that the configuration declares for the job's name, the
	// dispatch's ID and the selected tests. Each is empty where it has none.
	JobParameter     string   `json:"job_parameter"`
	RequestParameter string   `json:"request_parameter"`
	TestsParameters  []string `json:"tests_parameters"`
}

// Start is a job that a trigger can start.
type Start struct {
	Workflow string `json:"workflow"`
	Job      string `json:"job"`
	// Class is the resource class or the labels, or empty if that is unknown.
	Class    string `json:"class"`
	Approved bool   `json:"approved"`
}

// maxSteps bounds the jobs, matrix entries and parameter values that one
// trigger expands to, and maxDepth how deep they refer to one another.
const (
	maxSteps = 100_000
	maxDepth = 50
)

// Check applies the policy to every job of the allowlist. fsys holds the
// repository. A project with no runner has no policy to break.
func Check(r *registry.Registry, fsys fs.FS) (all trace.Diagnostics) {
	if r.Runner != nil {
		files := newFiles(fsys)
		for _, job := range r.AllowedJobs() {
			_, diags := resolve(r, files, job)
			all = append(all, diags...)
		}
	}
	return all.Sorted()
}

// Resolve applies the policy to one job. fsys holds the repository as the
// provider will read it. The job may be dispatched only if the diagnostics hold
// no error. The trigger is never nil.
func Resolve(r *registry.Registry, fsys fs.FS, job string) (*Trigger, trace.Diagnostics) {
	return resolve(r, newFiles(fsys), job)
}
