package qa

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/policy"
	"github.com/provedby/provedby/generator/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/git"
	"github.com/provedby/provedby/qa/ci"
)

// recentFor is how old a status may be before RecentRunnerStatus asks again.
const recentFor = 5 * time.Second

// RunnerStatus says whether the runner can take a job now.
type RunnerStatus struct {
	ci.Status
	OpenDispatches int       `json:"open_dispatches" doc:"This service's dispatches that hold a place."`
	CheckedAt      time.Time `json:"checked_at"`
}

// Blocker is a blocked reason with its remedy.
type Blocker struct{ Reason, Remedy string }

// Blockers pairs each blocked reason with the words that say what to do about it.
func (s *RunnerStatus) Blockers() []Blocker {
	list := make([]Blocker, len(s.BlockedReasons))
	for i, reason := range s.BlockedReasons {
		list[i] = Blocker{reason, s.Details[i]}
	}
	return list
}

// RunnerStatus asks the provider, and counts this service's own dispatches.
func (s *Service) RunnerStatus(ctx context.Context) (*RunnerStatus, error) {
	select {
	case result := <-s.askRunner():
		status, _ := result.Val.(*RunnerStatus)
		return status, result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// RecentRunnerStatus is for a page that shows the status in passing. It answers
// at once with the last one, and asks for the next in the background. Only the
// first call, and one after a minute of none, waits for the provider.
func (s *Service) RecentRunnerStatus(ctx context.Context) (*RunnerStatus, error) {
	last := s.runner.Load()
	if last == nil || s.opts.Now().Sub(last.CheckedAt) > time.Minute {
		return s.RunnerStatus(ctx)
	}
	if s.opts.Now().Sub(last.CheckedAt) > recentFor {
		s.askRunner()
	}
	return last, nil
}

func (s *Service) askRunner() <-chan flight {
	return s.detached("runner", func(ctx context.Context) (any, error) {
		if err := s.reconcileFor(ctx, readPatience); err != nil {
			return nil, err
		}
		return s.runnerStatus(ctx, s.current.Load().source)
	})
}

// runnerStatus takes off the places of dispatches that the provider does not
// show as tasks yet. It reads those first: one that starts meanwhile is then
// counted twice, and never missed.
func (s *Service) runnerStatus(ctx context.Context, src *source) (*RunnerStatus, error) {
	open, err := s.openDispatches(ctx)
	if err != nil {
		return nil, err
	}
	status := &RunnerStatus{CheckedAt: s.opts.Now().UTC()}
	if src.provider == nil {
		status.Status = ci.Unconfigured(src.noProvider)
	} else {
		status.Status = src.provider.Status(ctx)
	}
	waiting := 0
	for _, d := range open {
		if d.holdsPlace(status.CheckedAt) {
			status.OpenDispatches++
			if !slices.ContainsFunc(d.Jobs, func(j Job) bool { return j.Status == RunRunning }) {
				waiting++
			}
		}
	}
	status.AvailableCapacity = max(0, min(status.AvailableCapacity-waiting, status.Capacity-status.OpenDispatches))
	if status.Ready && status.AvailableCapacity == 0 {
		status.Block(ci.NoCapacity, fmt.Sprintf("every place is taken, %d by open dispatches; wait for one to end", status.OpenDispatches))
	}
	s.runner.Store(status)
	return status, nil
}

// RunnerPolicy says what may be dispatched, and where it would run.
type RunnerPolicy struct {
	Provider      string           `json:"provider"`
	Project       string           `json:"project"`
	Class         string           `json:"class"`
	Capacity      int              `json:"capacity"`
	AllowPaid     bool             `json:"allow_paid"`
	CloudFallback bool             `json:"cloud_fallback" doc:"Always false."`
	AllowedJobs   []string         `json:"allowed_jobs" doc:"The whole allowlist."`
	Compliant     bool             `json:"compliant" doc:"In the work tree's CI configuration, every allowed job is provably on the class."`
	Violations    []string         `json:"violations"`
	Triggers      []policy.Trigger `json:"triggers" doc:"What dispatching each job starts."`
}

// RunnerPolicy applies the policy to the CI configuration in the work tree. A
// dispatch applies it to the one that the provider will use.
func (s *Service) RunnerPolicy(ctx context.Context) (*RunnerPolicy, error) {
	r := s.Project().Registry
	out := &RunnerPolicy{AllowedJobs: r.AllowedJobs()}
	if r.Runner == nil {
		out.Violations = []string{r.File + " names no runner, so nothing can be dispatched; add `runner:` to it"}
		return out, nil
	}
	out.Provider, out.Project, out.Class = r.Runner.Provider, r.Runner.Project, r.Runner.Class
	out.Capacity, out.AllowPaid = cmp.Or(r.Runner.Capacity, 1), r.Runner.AllowPaid
	triggers, violations := resolveAll(r, s.workTree(ctx), out.AllowedJobs)
	out.Triggers = mapped(triggers, func(t *policy.Trigger) policy.Trigger { return *t })
	out.Violations, out.Compliant = violations, len(violations) == 0
	return out, nil
}

// workTree is the repository that holds the project, or else the project.
func (s *Service) workTree(ctx context.Context) fs.FS {
	if top, err := git.Run(ctx, s.opts.Dir, "rev-parse", "--show-toplevel"); err == nil {
		return os.DirFS(top)
	}
	return s.Project().FS
}

func resolveAll(r *registry.Registry, files fs.FS, jobs []string) (triggers []*policy.Trigger, violations []string) {
	for _, job := range jobs {
		trigger, diags := policy.Resolve(r, files, job)
		triggers = append(triggers, trigger)
		for _, d := range diags {
			if text := strings.Replace(d.String(), ": error: ", ": ", 1); d.Severity == trace.Error && !slices.Contains(violations, text) {
				violations = append(violations, text)
			}
		}
	}
	return triggers, violations
}

// Providers lists the CI providers that provedby can dispatch to.
func (s *Service) Providers(_ context.Context, page Page) (*List[ci.Info], error) {
	p := s.Project()
	list, err := paginateAll(ci.Providers(p.Registry.Runner, s.ciOptions(p)), page, func(i ci.Info) string { return i.ID }, itself)
	return &list, err
}
