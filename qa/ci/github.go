package ci

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/google/go-github/v93/github"

	"github.com/provedby/provedby/generator/read/registry"
)

// maxQueuedRuns bounds the runs whose jobs one look at the backlog reads.
const maxQueuedRuns = 20

var fullPage = github.ListOptions{PerPage: 100}

type gitHub struct {
	runner      *registry.Runner
	owner, repo string
	api         *url.URL
	http        *http.Client
	actions     *github.ActionsService
}

func newGitHub(runner *registry.Runner, opts Options, token string) (*gitHub, error) {
	api, err := address(opts, "GITHUB_API_URL", "https://api.github.com")
	if err != nil {
		return nil, err
	}
	g := &gitHub{runner: runner, api: api}
	g.owner, g.repo, _ = strings.Cut(runner.Project, "/")
	trusts := func(u *url.URL) bool { return sameOrigin(u, api) }
	g.http = (&transport{header: "Authorization", credential: "Bearer " + token, trusts: trusts, resetIsEpoch: true, now: opts.Now}).client()
	client, err := github.NewClient(github.WithHTTPClient(g.http), github.WithURLs(new(api.String()+"/"), nil), github.WithDisableRateLimitCheck())
	if err != nil {
		return nil, err
	}
	g.actions = client.Actions
	return g, nil
}

// collect reads every page.
func collect[T any](items iter.Seq2[T, error]) ([]T, error) {
	var all []T
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		if all = append(all, item); len(all) > maxItems {
			return nil, errEndless
		}
	}
	return all, nil
}

func (g *gitHub) approves(labels []string) bool { return len(g.runner.MissingLabels(labels)) == 0 }

func (g *gitHub) load(ctx context.Context, s *Status) (free int, err error) {
	options := &github.ListRunnersOptions{ListOptions: fullPage}
	offClass := func(r *github.Runner) bool {
		var labels []string
		for _, label := range r.GetLabels() {
			labels = append(labels, label.GetName())
		}
		return !g.approves(labels)
	}
	runners, err := collect(g.actions.ListRunnersIter(ctx, g.owner, g.repo, options))
	if runners = slices.DeleteFunc(runners, offClass); len(runners) == 0 && (err == nil || isRefusal(err)) {
		// The repository's list leaves out the organisation's runners, and a
		// token may see only one of the two.
		if shared, sharedErr := collect(g.actions.ListOrganizationRunnersIter(ctx, g.owner, options)); !isRefusal(sharedErr) {
			runners, err = slices.DeleteFunc(shared, offClass), sharedErr
		}
	}
	if err != nil {
		return 0, err
	}
	for _, r := range runners {
		online := r.GetStatus() == "online"
		s.Runners = append(s.Runners, Runner{ID: strconv.FormatInt(r.GetID(), 10), Name: r.GetName(), Online: online})
		if r.GetBusy() {
			s.RunningTasks++
		} else if online {
			free++
		}
	}
	s.UnclaimedTasks, err = g.backlog(ctx)
	return free, err
}

func isRefusal(err error) bool {
	return statusOf(err) == http.StatusForbidden || statusOf(err) == http.StatusNotFound
}

// backlog counts the repository's jobs that wait for a runner of the class.
func (g *gitHub) backlog(ctx context.Context) (waiting int, err error) {
	runs, _, err := g.actions.ListRepositoryWorkflowRuns(ctx, g.owner, g.repo, &github.ListWorkflowRunsOptions{Status: "queued", ListOptions: github.ListOptions{PerPage: maxQueuedRuns}})
	if statusOf(err) == http.StatusNotFound {
		return 0, nil
	}
	for _, run := range runs.GetWorkflowRuns() {
		jobs, err := g.jobs(ctx, run.GetID())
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

func (g *gitHub) jobs(ctx context.Context, run int64) ([]*github.WorkflowJob, error) {
	return collect(g.actions.ListWorkflowJobsIter(ctx, g.owner, g.repo, run, &github.ListWorkflowJobsOptions{Filter: "latest", ListOptions: fullPage}))
}

func (g *gitHub) trigger(ctx context.Context, req Request) (id, address string, err error) {
	inputs := map[string]any{}
	for name, value := range req.Parameters {
		inputs[name] = value
	}
	run, _, err := g.actions.CreateWorkflowDispatchEventByFileName(ctx, g.owner, g.repo, url.PathEscape(path.Base(req.File)),
		github.CreateWorkflowDispatchEventRequest{Ref: req.Branch, Inputs: inputs, ReturnRunDetails: new(true)})
	if err != nil || run.GetWorkflowRunID() == 0 {
		return "", "", err // a 204 accepts it, and names no run
	}
	return strconv.FormatInt(run.GetWorkflowRunID(), 10), run.GetHTMLURL(), nil
}

// find reads a run by its ID, else by the dispatch's ID in its run-name. The
// newest run could be anyone's.
func (g *gitHub) find(ctx context.Context, ref Ref) (*github.WorkflowRun, error) {
	if id, err := strconv.ParseInt(ref.ID, 10, 64); err == nil {
		run, _, err := g.actions.GetWorkflowRunByID(ctx, g.owner, g.repo, id)
		return run, err
	}
	if ref.RequestID == "" {
		return nil, ErrNotFound
	}
	const clockSkew = 10 * time.Minute
	options := &github.ListWorkflowRunsOptions{Event: "workflow_dispatch", Created: ">=" + ref.SentAt.Add(-clockSkew).UTC().Format(time.RFC3339), ListOptions: fullPage}
	for run, err := range g.actions.ListWorkflowRunsByFileNameIter(ctx, g.owner, g.repo, url.PathEscape(path.Base(ref.File)), options) {
		if err != nil || hasWord(run.GetDisplayTitle(), ref.RequestID) {
			return run, err
		}
	}
	return nil, ErrNotFound
}

// hasWord reports whether text holds word with no letter or digit next to it.
func hasWord(text, word string) bool {
	pad := func(s string) string {
		return " " + strings.Join(strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ") + " "
	}
	return strings.Contains(pad(text), pad(word))
}

func gitHubState(status, conclusion string) State {
	switch status {
	case "completed":
		return cmp.Or(map[string]State{"success": Succeeded, "cancelled": Canceled, "skipped": Skipped}[conclusion], Failed)
	case "requested", "queued", "pending", "waiting":
		return Queued
	default:
		return Running
	}
}

func (g *gitHub) pipeline(ctx context.Context, ref Ref) (*Pipeline, error) {
	run, err := g.find(ctx, ref)
	if statusOf(err) == http.StatusNotFound {
		return nil, ErrNotFound
	} else if err != nil {
		return nil, err
	}
	jobs, err := g.jobs(ctx, run.GetID())
	if err != nil {
		return nil, err
	}
	p := &Pipeline{
		ID: strconv.FormatInt(run.GetID(), 10), Number: run.GetRunNumber(), Attempt: max(1, run.GetRunAttempt()), URL: run.GetHTMLURL(),
		State: gitHubState(run.GetStatus(), run.GetConclusion()), Branch: run.GetHeadBranch(), Commit: run.GetHeadSHA(), CreatedAt: run.GetCreatedAt().Time,
	}
	p.Workflows = []Workflow{{p.ID, run.GetName(), p.State}}
	if p.State.Done() {
		p.FinishedAt = run.GetUpdatedAt().Time
	} else {
		p.State = Running // a run is "queued" again between its jobs
	}
	if p.State == Failed && run.GetConclusion() != "failure" {
		p.Errors = append(p.Errors, "the run ended as "+cmp.Or(run.GetConclusion(), "unknown"))
	}
	for _, j := range jobs {
		job := Job{
			ID: strconv.FormatInt(j.GetID(), 10), Name: j.GetName(), Workflow: run.GetName(), State: gitHubState(j.GetStatus(), j.GetConclusion()),
			URL: j.GetHTMLURL(), RanOn: strings.Join(j.Labels, ", "), StartedAt: j.GetStartedAt().Time, FinishedAt: j.GetCompletedAt().Time,
		}
		// A job that never ran may have no labels.
		job.OffClass = !g.approves(j.Labels) && job.State != Skipped && (len(j.Labels) > 0 || job.State == Succeeded || j.GetRunnerID() != 0)
		p.Jobs = append(p.Jobs, job)
	}
	return p, nil
}

func (g *gitHub) cancel(ctx context.Context, p *Pipeline) error {
	id, err := strconv.ParseInt(p.ID, 10, 64)
	if err != nil {
		return ErrNotFound
	}
	_, err = g.actions.CancelWorkflowRunByID(ctx, g.owner, g.repo, id)
	if _, accepted := errors.AsType[*github.AcceptedError](err); accepted || statusOf(err) == http.StatusConflict {
		return nil // a conflict is a run that has ended
	}
	return err
}
