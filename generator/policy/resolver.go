package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// jobCharacters are those that no shell misreads in a job's name.
const jobCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./ "

// resolver works out one trigger, for either provider.
type resolver struct {
	Trigger
	registry *registry.Registry
	runner   *registry.Runner
	files    *files
	diags    trace.Diagnostics
	steps    int
	// intended records that something starts which is meant for this dispatch:
	// it has the job's name, or it starts because of the job parameter.
	intended bool
}

func resolve(reg *registry.Registry, files *files, job string) (*Trigger, trace.Diagnostics) {
	r := &resolver{registry: reg, runner: reg.Runner, files: files}
	r.Trigger = Trigger{Job: job, Starts: []Start{}, TestsParameters: []string{}}
	switch err := reg.Runner.Validate(); {
	case err != nil:
		r.registryErrorf("runner", "%v", err)
	case !slices.Contains(reg.AllowedJobs(), job):
		r.registryErrorf("runner", "job %q is not on the allowlist; name it as a suite's job, or under runner.jobs", job)
	case strings.HasPrefix(job, "-") || strings.Trim(job, jobCharacters) != "":
		r.registryErrorf(r.jobKey(),
			"a shell could misread the job name %q; use letters, digits, dashes and underscores", job)
	case reg.Runner.Provider == "circleci":
		r.circleCI()
	default:
		r.gitHub()
	}
	if r.steps > maxSteps {
		r.diags = nil // most of them would only say that the work was cut short
		r.errorf(0, "a dispatch of %s expands to over %d jobs and values; use smaller matrices", job, maxSteps)
	}
	trigger := r.Trigger
	seen := map[Start]bool{}
	trigger.Starts = slices.DeleteFunc(trigger.Starts, func(s Start) bool {
		repeated := seen[s]
		seen[s] = true
		return repeated
	})
	return &trigger, r.diags.Sorted()
}

// errorf reports a fault on a line of the trigger's file.
func (r *resolver) errorf(line int, format string, args ...any) {
	r.diags.Errorf(Code, r.File, line, format, args...)
}

// registryErrorf reports a fault at a key of the registry.
func (r *resolver) registryErrorf(key, format string, args ...any) {
	r.diags.Errorf(Code, r.registry.File, r.registry.Line(key), format, args...)
}

// step counts work, and reports whether more may be done.
func (r *resolver) step() bool {
	r.steps++
	return r.steps <= maxSteps
}

// jobKey is the key at which the registry allows the job.
func (r *resolver) jobKey() string {
	for i, s := range r.registry.Suites {
		if s.Job == r.Job {
			return fmt.Sprintf("suites.%d.job", i)
		}
	}
	return "runner.jobs"
}

// load returns a file's top mapping, or reports why it cannot and returns nil.
func (r *resolver) load(name string) *node {
	root, err := r.files.load(name)
	if err != nil {
		r.diags.Errorf(Code, name, textfile.LineOf(err), "%v", err)
	}
	return root
}

// noteName takes the name of something that starts.
func (r *resolver) noteName(name string) { r.intended = r.intended || name == r.Job }

// start records a job that can start. With a fault, it is not approved.
func (r *resolver) start(file, workflow, job, class string, fault error) {
	r.noteName(job)
	r.noteName(workflow)
	r.Starts = append(r.Starts, Start{Workflow: workflow, Job: job, Class: class, Approved: fault == nil})
	if fault == nil {
		return
	}
	line := textfile.LineOf(fault)
	if job == r.Job {
		r.diags.Errorf(Code, file, line, "job %s %v", job, fault)
	} else {
		r.diags.Errorf(Code, file, line, "job %s (which a dispatch of %s can start) %v, "+
			"or keep a dispatch from starting it with a condition", job, r.Job, fault)
	}
}

// requireStarted reports a trigger that would not run the job at all. Where the
// configuration defines a job of that very name, nothing else can stand in for it.
func (r *resolver) requireStarted(config *node) {
	started := slices.ContainsFunc(r.Starts, func(s Start) bool { return s.Job == r.Job })
	if started || r.diags.Err() != nil || r.intended && !config.get("jobs").has(r.Job) {
		return
	}
	r.registryErrorf(r.jobKey(), "nothing in %s starts job %s when it is dispatched; "+
		"add the job to a workflow there, or correct its name", r.File, r.Job)
}

// findParameters picks the parameters that a dispatch sends from the declared
// ones. choicesKey is the key that lists the values of one that is no free text.
func (r *resolver) findParameters(declared *node, choicesKey string) {
	isText := func(name string) bool {
		kind := declared.get(name, "type").text()
		return declared.has(name) && (kind == "string" || kind == "")
	}
	isTextOrChoice := func(name string) bool { return isText(name) || declared.get(name).has(choicesKey) }
	// pick returns the name that the registry gives, else the first usable one of the usual names.
	pick := func(key, configured string, usable func(string) bool, names ...string) string {
		if configured != "" {
			names = []string{configured}
		}
		if i := slices.IndexFunc(names, usable); i >= 0 {
			return names[i]
		}
		if configured != "" {
			r.registryErrorf("runner.parameters."+key,
				"%s declares no text parameter %s; declare it there, or correct the name", r.File, configured)
		}
		return ""
	}
	configured := r.runner.Parameters
	r.JobParameter = pick("job", configured.Job, isTextOrChoice, "qa_job", "job")
	r.RequestParameter = pick("request", configured.Request, isText, "qa_request", "request")
	// A long selection goes on in NAME_2, NAME_3 and so on.
	first := pick("tests", configured.Tests, isText, "qa_tests")
	for name := first; first != "" && isText(name); {
		r.TestsParameters = append(r.TestsParameters, name)
		name = fmt.Sprintf("%s_%d", first, len(r.TestsParameters)+1)
	}
	values := declared.get(r.JobParameter, choicesKey)
	if values != nil && !slices.Contains(values.texts(), r.Job) {
		r.errorf(values.line, "parameter %s does not allow job %s; add it to the values", r.JobParameter, r.Job)
	}
}

// parameter is the value that a declared parameter has in this dispatch.
func (r *resolver) parameter(declared *node, name string) value {
	switch {
	case !declared.has(name) || name == r.RequestParameter || slices.Contains(r.TestsParameters, name):
		return unknown
	case name == r.JobParameter:
		return r.Job
	default:
		return declared.get(name, "default").value()
	}
}

// faultf is a fault on a line. One that says why a job is not provably on the
// class reads as the rest of a sentence that starts with the job's name.
func faultf(line int, format string, args ...any) error {
	return &textfile.LineError{Line: line, Err: fmt.Errorf(format, args...)}
}
