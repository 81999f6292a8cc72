package ci

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"
	"unicode"

	gh "github.com/google/go-github/v93/github"

	"github.com/provedby/provedby/internal/github"
	"github.com/provedby/provedby/internal/github/rest"
)

func (g *gitHub) pipeline(ctx context.Context, ref Ref) (*Pipeline, error) {
	run, err := g.find(ctx, ref)
	if rest.IsNotFound(err) {
		return nil, ErrNotFound
	}
	if err != nil {
		return nil, err
	}
	jobs, err := g.jobs(ctx, run)
	if err != nil {
		return nil, err
	}
	p := &Pipeline{
		ID:        formatID(run.GetID()),
		Number:    run.GetRunNumber(),
		Attempt:   max(1, run.GetRunAttempt()),
		URL:       run.GetHTMLURL(),
		State:     gitHubState(run.GetStatus(), run.GetConclusion()),
		Branch:    run.GetHeadBranch(),
		Commit:    run.GetHeadSHA(),
		CreatedAt: run.GetCreatedAt().Time,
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
			ID:         formatID(j.GetID()),
			Name:       j.GetName(),
			Workflow:   run.GetName(),
			State:      gitHubState(j.GetStatus(), j.GetConclusion()),
			URL:        j.GetHTMLURL(),
			RanOn:      strings.Join(j.Labels, ", "),
			StartedAt:  j.GetStartedAt().Time,
			FinishedAt: j.GetCompletedAt().Time,
		}
		// A step can add a check run, which is listed as a job.
		job.NoMachine = len(j.Labels)+len(j.Steps) == 0 && j.GetRunnerID() == 0 && j.GetRunnerName() == ""
		if job.NoMachine && j.GetConclusion() == "neutral" {
			job.State = Skipped
		}
		// A job that no runner took may have no labels.
		neverTaken := len(j.Labels) == 0 && job.State != Succeeded && j.GetRunnerID() == 0
		job.OffClass = !g.approves(j.Labels) && job.State != Skipped && !neverTaken && !job.NoMachine
		p.Jobs = append(p.Jobs, job)
	}
	return p, nil
}

// find reads a run by its ID, or else by the dispatch's ID in its run-name. It
// never guesses the newest run, which could be anyone's.
func (g *gitHub) find(ctx context.Context, ref Ref) (*gh.WorkflowRun, error) {
	id, err := strconv.ParseInt(ref.ID, 10, 64)
	if err == nil {
		run, _, err := g.Actions.GetWorkflowRunByID(ctx, g.Owner, g.Repo, id)
		return run, err
	}
	if ref.RequestID == "" {
		return nil, ErrNotFound
	}
	since := ref.SentAt.Add(-clockSkew).UTC().Format(time.RFC3339)
	options := &gh.ListWorkflowRunsOptions{Event: "workflow_dispatch", Created: ">=" + since, ListOptions: github.FullPage}
	for run, err := range g.Actions.ListWorkflowRunsByFileNameIter(ctx, g.Owner, g.Repo, workflowName(ref.File), options) {
		if err != nil || strings.Contains(spacedWords(run.GetDisplayTitle()), spacedWords(ref.RequestID)) {
			return run, err
		}
	}
	return nil, ErrNotFound
}

// spacedWords returns the words of a text with one space around each, so that
// "d-1" is found in "QA d-1", and not in "QA d-10".
func spacedWords(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return " " + strings.Join(words, " ") + " "
}

var gitHubConclusions = map[string]State{"success": Succeeded, "cancelled": Canceled, "skipped": Skipped}

func gitHubState(status, conclusion string) State {
	switch status {
	case "completed":
		return cmp.Or(gitHubConclusions[conclusion], Failed)
	case "requested", "queued", "pending", "waiting":
		return Queued
	default:
		return Running
	}
}
