package registry

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// Runner names the self-hosted runner class that may run dispatched tests.
// It holds no token and no address: those come from the environment.
type Runner struct {
	Provider  string   `json:"provider" jsonschema:"circleci or github."`
	Project   string   `json:"project" jsonschema:"The CircleCI project slug, or owner/repository on GitHub."`
	Class     string   `json:"class,omitempty" jsonschema:"The CircleCI resource class, or the GitHub runner label."`
	Capacity  int      `json:"capacity,omitempty" jsonschema:"How many jobs may run at once. Default: 1."`
	Jobs      []string `json:"jobs,omitempty" jsonschema:"Jobs that may be dispatched, beside those of the suites."`
	AllowPaid bool     `json:"allowPaid,omitempty" jsonschema:"Lets paid suites be dispatched."`
	Local     bool     `json:"local,omitempty" jsonschema:"Lets an agent run tests on its own machine too, with run_proof."`

	Config       string `json:"config,omitempty" jsonschema:"CircleCI: the configuration's path in the repository. Default: .circleci/config.yml."`
	DefinitionID string `json:"definitionId,omitempty" jsonschema:"CircleCI: the pipeline definition to run. GitHub App projects need it."`
	ConfigBranch string `json:"configBranch,omitempty" jsonschema:"CircleCI: the branch whose configuration runs, whichever branch is tested."`

	Workflow string   `json:"workflow,omitempty" jsonschema:"GitHub: the workflow's file name. Default: the one workflow_dispatch workflow that has the job."`
	Labels   []string `json:"labels,omitempty" jsonschema:"GitHub: labels that a runner needs, beside self-hosted and the class."`

	Parameters Parameters `json:"parameters,omitzero" jsonschema:"The names of the pipeline parameters or workflow inputs, where they are not the usual ones."`
}

// Parameters names what a dispatch sends. Each is sent only where the CI
// configuration declares it.
type Parameters struct {
	Job     string `json:"job,omitempty" jsonschema:"Gets the job's name. Default: qa_job, else job."`
	Request string `json:"request,omitempty" jsonschema:"Gets the dispatch's ID. Default: qa_request, else request."`
	Tests   string `json:"tests,omitempty" jsonschema:"Gets the selected tests, continued in the same name with _2, _3 and so on. Default: qa_tests."`
}

// Validate says what keeps the runner from being used. The runner may be nil.
func (r *Runner) Validate() error {
	switch {
	case r == nil:
		return errors.New("the registry names no runner; add `runner:` with provider, project and class")
	case !slices.Contains(Choices["provider"], r.Provider):
		return errors.New("the runner has no provider; set runner.provider to circleci or github")
	case !r.hasProject():
		return fmt.Errorf("%q names no project; "+
			"set runner.project to a slug such as gh/acme/shop on CircleCI, or acme/shop on GitHub", r.Project)
	case r.Provider == "circleci" && !strings.Contains(r.Class, "/"):
		return fmt.Errorf("%q is no self-hosted resource class; set runner.class to namespace/name", r.Class)
	case r.Class == "" && len(r.Labels) == 0:
		return errors.New("the runner has no label; set runner.class to the label of the approved runners")
	case r.Capacity < 0:
		return errors.New("the runner's capacity is negative; " +
			"set runner.capacity to the number of jobs that may run at once")
	default:
		return nil
	}
}

// hasProject reports whether Project has the provider's form, and is safe in a URL.
func (r *Runner) hasProject() bool {
	slashes := 1
	if r.Provider == "circleci" {
		slashes = 2
	}
	isSafe := fs.ValidPath(r.Project) && !strings.ContainsAny(r.Project, "?#% \\")
	return isSafe && strings.Count(r.Project, "/") == slashes
}

// MissingLabels lists the labels of RunnerLabels that are not among these, in
// any letter case.
func (r *Runner) MissingLabels(labels []string) []string {
	return slices.DeleteFunc(r.RunnerLabels(), func(want string) bool {
		return slices.ContainsFunc(labels, func(have string) bool { return strings.EqualFold(have, want) })
	})
}

// RunnerLabels lists the labels that a GitHub job must ask for.
func (r *Runner) RunnerLabels() []string {
	labels := []string{"self-hosted"}
	for _, label := range append(strings.Split(r.Class, ","), r.Labels...) {
		labels = appendNew(labels, strings.TrimSpace(label))
	}
	return labels
}

// AllowedJobs lists the only jobs that may be dispatched: those of the suites,
// then runner.jobs.
func (r *Registry) AllowedJobs() []string {
	jobs := []string{}
	for i := range r.Suites {
		jobs = appendNew(jobs, r.Suites[i].Job)
	}
	if r.Runner != nil {
		jobs = appendNew(jobs, r.Runner.Jobs...)
	}
	return jobs
}

// appendNew appends the names that are not empty, and not in the list yet.
func appendNew(list []string, names ...string) []string {
	for _, name := range names {
		if name != "" && !slices.Contains(list, name) {
			list = append(list, name)
		}
	}
	return list
}
