package ci

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"github.com/provedby/provedby/generator/policy"
	"github.com/provedby/provedby/internal/github/rest"
)

type circlePipeline struct {
	Number  int    `json:"number"`
	State   string `json:"state"`
	Created moment `json:"created_at"`
	Errors  []struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	} `json:"errors"`
	VCS struct {
		Revision string `json:"revision"`
		Branch   string `json:"branch"`
	} `json:"vcs"`
	Trigger struct {
		Git struct {
			Commit string `json:"checkout_sha"`
			Branch string `json:"branch"`
		} `json:"git"`
	} `json:"trigger_parameters"`
}

type circleWorkflow struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Status  string `json:"status"`
	Tag     string `json:"tag"`
	Created moment `json:"created_at"`
	Stopped moment `json:"stopped_at"`
}

type circleJob struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Type    string `json:"type"`
	Status  string `json:"status"`
	Number  int    `json:"job_number"`
	Started moment `json:"started_at"`
	Stopped moment `json:"stopped_at"`
}

// circleState reads the status of a workflow or a job. A status that is not
// known here counts as running until the job has stopped, and then as failed.
func circleState(status string, stopped moment) State {
	switch status {
	case "success":
		return Succeeded
	case "canceled":
		return Canceled
	case "not_run":
		return Skipped
	case "queued", "not_running", "blocked", "on_hold":
		return Queued
	case "running", "failing":
		return Running
	case "failed", "error", "unauthorized", "timedout", "infrastructure_fail", "terminated-unknown", "retried":
		return Failed
	}
	if stopped.IsZero() {
		return Running
	}
	return Failed
}

func (c *circleCI) pipeline(ctx context.Context, ref Ref) (*Pipeline, error) {
	if ref.ID == "" {
		id, err := c.find(ctx, ref)
		if err != nil {
			return nil, err
		}
		ref.ID = id
	}
	var answer circlePipeline
	err := c.get(ctx, "/pipeline/"+url.PathEscape(ref.ID), &answer)
	if rest.IsNotFound(err) {
		return nil, ErrNotFound
	}
	if err != nil {
		return nil, err
	}
	p := &Pipeline{
		ID:        ref.ID,
		Number:    answer.Number,
		Attempt:   1,
		URL:       c.page(answer.Number),
		State:     Queued,
		Branch:    cmp.Or(answer.VCS.Branch, answer.Trigger.Git.Branch),
		Commit:    cmp.Or(answer.Trigger.Git.Commit, answer.VCS.Revision),
		CreatedAt: answer.Created.Time,
	}
	for _, fault := range answer.Errors {
		p.Errors = append(p.Errors, fault.Type+": "+fault.Message)
	}
	if answer.State == "errored" {
		p.State = Failed
		return p, nil
	}
	if err := c.addWorkflows(ctx, p); err != nil {
		return nil, err
	}
	// Until a pipeline is "created", more workflows may come.
	if answer.State != "created" && p.State != Failed {
		p.State = Running
	}
	return p, nil
}

// precedence orders the states of a pipeline's workflows. The pipeline has no state
// of its own, so it takes the last of these that any workflow has.
var precedence = []State{Skipped, Succeeded, Canceled, Failed, Running}

// addWorkflows adds the latest run of each workflow, and sets the pipeline's state by them.
func (c *circleCI) addWorkflows(ctx context.Context, p *Pipeline) error {
	workflows, err := list[circleWorkflow](ctx, c, "/pipeline/"+url.PathEscape(p.ID)+"/workflow")
	if err != nil {
		return err
	}
	// A rerun adds a workflow of the same name.
	slices.SortStableFunc(workflows, func(a, b circleWorkflow) int { return b.Created.Compare(a.Created.Time) })
	runs := map[string]int{}
	for _, w := range workflows {
		runs[w.Name]++
		p.Attempt = max(p.Attempt, runs[w.Name])
		if runs[w.Name] > 1 {
			continue
		}
		state := circleState(w.Status, w.Stopped)
		p.Workflows = append(p.Workflows, Workflow{w.ID, w.Name, state})
		if !state.Done() {
			state = Running
		}
		// A setup workflow only starts the others, so its success says nothing of them.
		counts := w.Tag != "setup" || state != Succeeded
		if counts && slices.Index(precedence, state) > slices.Index(precedence, p.State) {
			p.State = state
		}
		if w.Stopped.After(p.FinishedAt) {
			p.FinishedAt = w.Stopped.Time
		}
		if err := c.addJobs(ctx, w, p); err != nil {
			return err
		}
	}
	return nil
}

// addJobs adds the jobs of a workflow.
func (c *circleCI) addJobs(ctx context.Context, w circleWorkflow, p *Pipeline) error {
	jobs, err := list[circleJob](ctx, c, "/workflow/"+url.PathEscape(w.ID)+"/job")
	for _, j := range jobs {
		job := Job{
			ID:         j.ID,
			Name:       j.Name,
			Workflow:   w.Name,
			State:      circleState(j.Status, j.Stopped),
			StartedAt:  j.Started.Time,
			FinishedAt: j.Stopped.Time,
		}
		switch {
		case policy.NeedsNoMachine(j.Type):
			job.NoMachine = true
		case j.Number == 0:
			job.OffClass = job.State == Succeeded // it has no details that would say where it ran
		default:
			if err := c.addDetails(ctx, j, &job); err != nil {
				return err
			}
		}
		p.Jobs = append(p.Jobs, job)
	}
	return err
}

// addDetails reads where a job ran. One that has not run may have no details yet.
func (c *circleCI) addDetails(ctx context.Context, j circleJob, job *Job) error {
	var details struct {
		URL      string `json:"web_url"`
		Executor struct {
			Class string `json:"resource_class"`
		} `json:"executor"`
	}
	ran := job.State == Succeeded || j.Status == "failed" || (job.State.Done() && !j.Started.IsZero())
	err := c.get(ctx, fmt.Sprintf("/project/%s/job/%d", c.runner.Project, j.Number), &details)
	if err != nil && (ran || !rest.IsNotFound(err)) {
		return err
	}
	job.ID = cmp.Or(j.ID, strconv.Itoa(j.Number))
	job.Number = j.Number
	job.URL = details.URL
	job.RanOn = details.Executor.Class
	willRun := job.RanOn != "" && !job.State.Done()
	job.OffClass = job.RanOn != c.runner.Class && (ran || willRun)
	return nil
}
