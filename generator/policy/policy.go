// Package policy finds the CI jobs that a dispatch can start, and whether each
// is provably on the approved runner class. It calls no provider, and refuses
// whatever it cannot resolve from the configuration's own text.
package policy

import (
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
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
func Check(r *registry.Registry, fsys fs.FS) trace.Diagnostics {
	var all trace.Diagnostics
	if r.Runner != nil {
		files := &files{fsys, map[string]parsed{}}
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
	return resolve(r, &files{fsys, map[string]parsed{}}, job)
}

// resolver works out one trigger.
type resolver struct {
	registry *registry.Registry
	runner   *registry.Runner
	files    *files
	trigger  *Trigger
	diags    trace.Diagnostics
	steps    int
	// named records that something which starts has the job's name, and gated
	// that it starts because of the job parameter.
	named, gated bool
}

func resolve(reg *registry.Registry, files *files, job string) (*Trigger, trace.Diagnostics) {
	r := &resolver{registry: reg, runner: reg.Runner, files: files, trigger: &Trigger{Job: job, Starts: []Start{}, TestsParameters: []string{}}}
	switch err := reg.Runner.Validate(); {
	case err != nil:
		r.diags.Errorf(Code, reg.File, reg.Line("runner"), "%v", err)
	case !slices.Contains(reg.AllowedJobs(), job):
		r.diags.Errorf(Code, reg.File, reg.Line("runner"), "job %q is not on the allowlist; name it as a suite's job, or under runner.jobs", job)
	case strings.HasPrefix(job, "-") || strings.Trim(job, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./ ") != "":
		r.diags.Errorf(Code, reg.File, r.jobLine(), "a shell could misread the job name %q; use letters, digits, dashes and underscores", job)
	case reg.Runner.Provider == "circleci":
		r.circleCI()
	default:
		r.gitHub()
	}
	if r.steps > maxSteps {
		r.diags = nil // most of them would only say that the work was cut short
		r.diags.Errorf(Code, r.trigger.File, 0, "a dispatch of %s expands to over %d jobs and values; use smaller matrices", job, maxSteps)
	}
	seen := map[Start]bool{}
	r.trigger.Starts = slices.DeleteFunc(r.trigger.Starts, func(s Start) bool {
		repeated := seen[s]
		seen[s] = true
		return repeated
	})
	return r.trigger, r.diags.Sorted()
}

// step counts work, and reports whether more may be done.
func (r *resolver) step() bool {
	r.steps++
	return r.steps <= maxSteps
}

// jobLine is where the registry allows the job.
func (r *resolver) jobLine() int {
	if i := slices.IndexFunc(r.registry.Suites, func(s registry.Suite) bool { return s.Job == r.trigger.Job }); i >= 0 {
		return r.registry.Line(fmt.Sprintf("suites.%d.job", i))
	}
	return r.registry.Line("runner.jobs")
}

// load returns a file's top mapping, or reports why it cannot.
func (r *resolver) load(name string) *node {
	root, err := r.files.load(name)
	if err != nil {
		r.diags.Errorf(Code, name, textfile.LineOf(err), "%v", err)
	}
	return root
}

// start records a job that can start. With a fault, it is not approved.
func (r *resolver) start(file, workflow, job, class string, fault error) {
	r.named = r.named || job == r.trigger.Job || workflow == r.trigger.Job
	r.trigger.Starts = append(r.trigger.Starts, Start{workflow, job, class, fault == nil})
	if fault == nil {
		return
	}
	subject, otherwise := "job "+job, ""
	if job != r.trigger.Job {
		subject += " (which a dispatch of " + r.trigger.Job + " can start)"
		otherwise = ", or keep a dispatch from starting it with a condition"
	}
	r.diags.Errorf(Code, file, textfile.LineOf(fault), "%s %v%s", subject, fault, otherwise)
}

// requireStarted reports a trigger that would not run the job at all. defined
// says that the configuration has a job of that very name.
func (r *resolver) requireStarted(defined bool) {
	job := r.trigger.Job
	if r.diags.Err() != nil || slices.ContainsFunc(r.trigger.Starts, func(s Start) bool { return s.Job == job }) || !defined && (r.named || r.gated) {
		return
	}
	r.diags.Errorf(Code, r.registry.File, r.jobLine(), "nothing in %s starts job %s when it is dispatched; add the job to a workflow there, or correct its name", r.trigger.File, job)
}

// findParameters picks the parameters that a dispatch sends from the declared
// ones. choices is the key that lists the values of one that is no free text.
func (r *resolver) findParameters(declared *node, choices string) {
	t, names := r.trigger, r.runner.Parameters
	isText := func(name string) bool {
		kind := declared.get(name).get("type").text()
		return declared.has(name) && (kind == "string" || kind == "")
	}
	pick := func(key, configured string, usable func(string) bool, usual ...string) string {
		if configured != "" {
			if usable(configured) {
				return configured
			}
			r.diags.Errorf(Code, r.registry.File, r.registry.Line("runner.parameters."+key), "%s declares no text parameter %s; declare it there, or correct the name", t.File, configured)
		} else if i := slices.IndexFunc(usual, usable); i >= 0 {
			return usual[i]
		}
		return ""
	}
	t.JobParameter = pick("job", names.Job, func(name string) bool { return isText(name) || declared.get(name).has(choices) }, "qa_job", "job")
	t.RequestParameter = pick("request", names.Request, isText, "qa_request", "request")
	first := pick("tests", names.Tests, isText, "qa_tests")
	for name := first; first != "" && isText(name); name = first + "_" + strconv.Itoa(len(t.TestsParameters)+1) {
		t.TestsParameters = append(t.TestsParameters, name)
	}
	if values := declared.get(t.JobParameter).get(choices); values != nil && !slices.Contains(values.texts(), t.Job) {
		r.diags.Errorf(Code, t.File, values.line, "parameter %s does not allow job %s; add it to the values", t.JobParameter, t.Job)
	}
}

// parameter is the value that a declared parameter has in this dispatch.
func (r *resolver) parameter(declared *node, name string) value {
	switch t := r.trigger; {
	case !declared.has(name) || name == t.RequestParameter || slices.Contains(t.TestsParameters, name):
		return unknown
	case name == t.JobParameter:
		return t.Job
	default:
		return declared.get(name).get("default").value()
	}
}

// faultf is why a job is not provably on the class. It reads as the rest of a
// sentence that starts with the job's name.
func faultf(line int, format string, args ...any) error {
	return &textfile.LineError{Line: line, Err: fmt.Errorf(format, args...)}
}
