package registry

import "slices"

// Runner names the self-hosted runner class that may run dispatched tests.
// It holds no token and no address: those come from the environment.
type Runner struct {
	Provider  string   `json:"provider" jsonschema:"circleci or github."`
	Project   string   `json:"project" jsonschema:"The CircleCI project slug, or owner/repository on GitHub."`
	Class     string   `json:"class,omitempty" jsonschema:"The CircleCI resource class, or the GitHub runner label."`
	Capacity  int      `json:"capacity,omitempty" jsonschema:"How many jobs may run at once. Default: 1."`
	Jobs      []string `json:"jobs,omitempty" jsonschema:"Jobs that may be dispatched, beside those of the suites."`
	AllowPaid bool     `json:"allowPaid,omitempty" jsonschema:"Lets paid suites be dispatched."`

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

// RunnerLabels lists the labels that a GitHub job must ask for.
func (r *Runner) RunnerLabels() []string {
	labels := []string{"self-hosted"}
	for _, label := range append([]string{r.Class}, r.Labels...) {
		if label != "" && !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return labels
}

// AllowedJobs lists the only jobs that may be dispatched: those of the suites,
// then runner.jobs.
func (r *Registry) AllowedJobs() []string {
	jobs := []string{}
	add := func(job string) {
		if job != "" && !slices.Contains(jobs, job) {
			jobs = append(jobs, job)
		}
	}
	for i := range r.Suites {
		add(r.Suites[i].Job)
	}
	if r.Runner != nil {
		for _, job := range r.Runner.Jobs {
			add(job)
		}
	}
	return jobs
}
