package dispatch

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/policy"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/checkout"
	"github.com/provedby/provedby/qa/ci"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/reply"
)

// RunnerPolicy says what may be dispatched, and where it would run.
type RunnerPolicy struct {
	Provider      string            `json:"provider"`
	Project       string            `json:"project"`
	Class         string            `json:"class"`
	Capacity      int               `json:"capacity"`
	AllowPaid     bool              `json:"allow_paid"`
	Local         bool              `json:"local" doc:"An agent may run tests on its own machine too."`
	CloudFallback bool              `json:"cloud_fallback" doc:"Always false."`
	AllowedJobs   []string          `json:"allowed_jobs" doc:"The whole allowlist."`
	Compliant     bool              `json:"compliant" doc:"The work tree keeps every allowed job on the class."`
	Violations    []string          `json:"violations"`
	Triggers      []*policy.Trigger `json:"triggers" doc:"What dispatching each job starts."`
}

// RunnerPolicy applies the policy to the CI configuration in the work tree. A
// dispatch applies it to the one that the provider will use.
func (s *Dispatcher) RunnerPolicy(ctx context.Context) (*RunnerPolicy, error) {
	r := s.setup().Registry
	jobs := r.AllowedJobs()
	if r.Runner == nil {
		violation := r.File + " names no runner, so nothing can be dispatched; add `runner:` to it"
		return &RunnerPolicy{AllowedJobs: jobs, Local: true, Violations: []string{violation}}, nil
	}
	triggers, violations := resolveAll(r, s.workTree(ctx), jobs)
	return &RunnerPolicy{
		Provider: r.Runner.Provider, Project: r.Runner.Project, Class: r.Runner.Class,
		Capacity: cmp.Or(r.Runner.Capacity, 1), AllowPaid: r.Runner.AllowPaid, Local: r.Runner.Local,
		AllowedJobs: jobs, Compliant: len(violations) == 0, Violations: violations, Triggers: triggers,
	}, nil
}

// workTree is the repository that holds the project, or else the project.
func (s *Dispatcher) workTree(ctx context.Context) fs.FS {
	if top := s.host.Checkout.Top(ctx); top != "" {
		return os.DirFS(top)
	}
	return s.setup().FS
}

func resolveAll(r *registry.Registry, files fs.FS, jobs []string) (triggers []*policy.Trigger, violations []string) {
	for _, job := range jobs {
		trigger, diags := policy.Resolve(r, files, job)
		triggers = append(triggers, trigger)
		for _, d := range diags {
			if d.Severity == trace.Error {
				violations = append(violations, strings.Replace(d.String(), ": error: ", ": ", 1))
			}
		}
	}
	return triggers, lists.Distinct(violations)
}

// clearance is the outcome of step 2.
type clearance struct {
	triggers []*policy.Trigger
	commit   string
	// obstacle refuses the dispatch. It is told only once the runner is ready,
	// since pushing is of no use to one who has no runner.
	obstacle error
	// mayPass says that the obstacle is a remote that did not answer.
	mayPass bool
}

// clear is step 2: every job that the triggers can start is on the approved class, in the
// configuration that the provider will use. An implied branch must have no unpushed work.
func (s *Dispatcher) clear(
	ctx context.Context, setup *setup, orders []*order, branch string, implied bool,
) (c clearance, err error) {
	if setup.provider == nil {
		return clearance{obstacle: setup.noProvider}, nil
	}
	jobs := view.Map(orders, func(o *order) string { return o.job })
	config, err := setup.provider.Config(ctx, branch)
	if err != nil {
		c.obstacle = reply.Refuse(reply.BranchUnavailable, "%v", err)
		c.mayPass = !errors.Is(err, ci.ErrNoBranch)
		if branch == checkout.Detached {
			c.obstacle = reply.Refuse(reply.BranchUnavailable, "no branch is checked out; give the branch to run")
		}
		_, violations := resolveAll(setup.Registry, s.workTree(ctx), jobs)
		return c, refuseViolations("the work tree", violations)
	}
	defer func() { _ = config.Close() }() // it was only read
	triggers, violations := resolveAll(setup.Registry, config.FS, jobs)
	if err := refuseViolations(branch+" on the remote", violations); err != nil {
		return c, err
	}
	c = clearance{triggers: triggers, commit: config.Commit}
	if err := startsNothingPaid(setup.Registry, triggers); err != nil || !implied {
		return c, err
	}
	work, err := s.host.Checkout.Unpushed(ctx, config.Commit)
	if work != "" {
		c.obstacle = reply.Refuse(reply.UnpushedWork, "%s has %s, so CI would test other code than yours; "+
			"commit and push, or give branch to run it as the remote has it", branch, work)
	}
	return c, err
}

func refuseViolations(where string, violations []string) error {
	if len(violations) == 0 {
		return nil
	}
	return reply.Refuse(reply.PolicyViolation,
		"the CI configuration of %s may run a job off the approved runner class: %s",
		where, strings.Join(lists.First(violations, 10), "; "))
}

// startsNothingPaid keeps a free job from starting a paid one that it depends on.
func startsNothingPaid(r *registry.Registry, triggers []*policy.Trigger) error {
	for _, t := range triggers {
		for _, suite := range r.Suites {
			starts := slices.ContainsFunc(t.Starts, func(s policy.Start) bool { return s.Job == suite.Job })
			if starts && suite.Job != t.Job && suite.Paid() && !r.Runner.AllowPaid {
				return reply.Refuse(reply.SuiteBlocked, "the job %s also starts %s, of the paid suite %s; "+
					"part the two in %s, or set runner.allowPaid", t.Job, suite.Job, suite.ID, t.File)
			}
		}
	}
	return nil
}
