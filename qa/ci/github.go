package ci

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"

	gh "github.com/google/go-github/v93/github"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/internal/github"
	"github.com/provedby/provedby/internal/github/rest"
)

// maxQueuedRuns bounds the runs whose jobs one look at the backlog reads.
const maxQueuedRuns = 20

// gitHub is the adapter for GitHub Actions.
type gitHub struct {
	*github.Client
	runner *registry.Runner
}

func newGitHub(runner *registry.Runner, opts Options, token string) (*gitHub, error) {
	client, err := github.New(opts.env("GITHUB_API_URL"), runner.Project, token, opts.rules())
	return &gitHub{client, runner}, err
}

// approves reports whether labels name the approved class.
func (g *gitHub) approves(labels []string) bool { return len(g.runner.MissingLabels(labels)) == 0 }

func (g *gitHub) load(ctx context.Context, s *Status) (free int, err error) {
	runners, err := g.runners(ctx)
	if err != nil {
		return 0, err
	}
	for _, r := range runners {
		online := r.GetStatus() == "online"
		s.Runners = append(s.Runners, Runner{ID: formatID(r.GetID()), Name: r.GetName(), Online: online})
		if r.GetBusy() {
			s.RunningTasks++
		} else if online {
			free++
		}
	}
	s.UnclaimedTasks, err = g.backlog(ctx)
	return free, err
}

// runners lists the repository's runners of the class or, where it has none, the
// organisation's. A token may be allowed to see only one of the two lists.
func (g *gitHub) runners(ctx context.Context) ([]*gh.Runner, error) {
	options := &gh.ListRunnersOptions{ListOptions: github.FullPage}
	own, err := g.ofClass(g.Actions.ListRunnersIter(ctx, g.Owner, g.Repo, options))
	if len(own) > 0 || (err != nil && !isHidden(err)) {
		return own, err
	}
	shared, sharedErr := g.ofClass(g.Actions.ListOrganizationRunnersIter(ctx, g.Owner, options))
	if isHidden(sharedErr) {
		return nil, err
	}
	return shared, sharedErr
}

func (g *gitHub) ofClass(list iter.Seq2[*gh.Runner, error]) ([]*gh.Runner, error) {
	runners, err := github.Collect(list)
	return slices.DeleteFunc(runners, func(r *gh.Runner) bool {
		var labels []string
		for _, label := range r.GetLabels() {
			labels = append(labels, label.GetName())
		}
		return !g.approves(labels)
	}), err
}

// isHidden reports whether a call has failed because the token may not see its subject.
func isHidden(err error) bool {
	return rest.Status(err) == http.StatusForbidden || rest.IsNotFound(err)
}

// backlog counts the repository's jobs that wait for a runner of the class.
func (g *gitHub) backlog(ctx context.Context) (waiting int, err error) {
	options := &gh.ListWorkflowRunsOptions{Status: "queued", ListOptions: gh.ListOptions{PerPage: maxQueuedRuns}}
	runs, _, err := g.Actions.ListRepositoryWorkflowRuns(ctx, g.Owner, g.Repo, options)
	if rest.IsNotFound(err) {
		return 0, nil
	}
	for _, run := range runs.GetWorkflowRuns() {
		jobs, err := g.jobs(ctx, run)
		if err != nil {
			return 0, err
		}
		for _, job := range jobs {
			if job.GetStatus() == "queued" && g.approves(job.Labels) {
				waiting++
			}
		}
	}
	return waiting, err
}

func (g *gitHub) jobs(ctx context.Context, run *gh.WorkflowRun) ([]*gh.WorkflowJob, error) {
	options := &gh.ListWorkflowJobsOptions{Filter: "latest", ListOptions: github.FullPage}
	return github.Collect(g.Actions.ListWorkflowJobsIter(ctx, g.Owner, g.Repo, run.GetID(), options))
}

func (g *gitHub) trigger(ctx context.Context, req Request) (id, address string, err error) {
	event := gh.CreateWorkflowDispatchEventRequest{Ref: req.Branch, Inputs: map[string]any{}, ReturnRunDetails: new(true)}
	for name, value := range req.Parameters {
		event.Inputs[name] = value
	}
	run, _, err := g.Actions.CreateWorkflowDispatchEventByFileName(ctx, g.Owner, g.Repo, workflowName(req.File), event)
	if err != nil || run.GetWorkflowRunID() == 0 {
		return "", "", err // a 204 accepts it, and names no run
	}
	return formatID(run.GetWorkflowRunID()), run.GetHTMLURL(), nil
}

func (g *gitHub) cancel(ctx context.Context, p *Pipeline) error {
	id, err := strconv.ParseInt(p.ID, 10, 64)
	if err != nil {
		return ErrNotFound
	}
	_, err = g.Actions.CancelWorkflowRunByID(ctx, g.Owner, g.Repo, id)
	_, accepted := errors.AsType[*gh.AcceptedError](err)
	if accepted || rest.Status(err) == http.StatusConflict {
		return nil // a conflict is a run that has ended
	}
	return err
}

// workflowName is how the API's paths name the workflow in a file.
func workflowName(file string) string { return url.PathEscape(path.Base(file)) }

func formatID(id int64) string { return strconv.FormatInt(id, 10) }
