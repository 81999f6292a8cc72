package ci

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
)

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

// circleState reads the status of a workflow or a job. One that is not known
// here goes on until it has stopped, and has then failed.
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
		return nil, ErrNotFound
	}
	var answer struct {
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
	path := "/pipeline/" + url.PathEscape(ref.ID)
	if err := c.get(ctx, path, &answer); statusOf(err) == http.StatusNotFound {
		return nil, ErrNotFound
	} else if err != nil {
		return nil, err
	}
	p := &Pipeline{
		ID: ref.ID, Number: answer.Number, Attempt: 1, URL: c.page(answer.Number), State: Queued, CreatedAt: answer.Created.Time,
		Commit: cmp.Or(answer.Trigger.Git.Commit, answer.VCS.Revision), Branch: cmp.Or(answer.VCS.Branch, answer.Trigger.Git.Branch),
	}
	for _, fault := range answer.Errors {
		p.Errors = append(p.Errors, fault.Type+": "+fault.Message)
	}
	if answer.State == "errored" {
		p.State = Failed
		return p, nil
	}
	workflows, err := list[circleWorkflow](ctx, c, path+"/workflow")
	if err != nil {
		return nil, err
	}
	// A rerun adds a workflow of the same name.
	slices.SortStableFunc(workflows, func(a, b circleWorkflow) int { return b.Created.Compare(a.Created.Time) })
	var states []State
	runs := map[string]int{}
	for _, w := range workflows {
		runs[w.Name]++
		if p.Attempt = max(p.Attempt, runs[w.Name]); runs[w.Name] > 1 {
			continue
		}
		state := circleState(w.Status, w.Stopped)
		p.Workflows = append(p.Workflows, Workflow{w.ID, w.Name, state})
		if w.Tag != "setup" || state != Succeeded {
			states = append(states, state)
		}
		if w.Stopped.After(p.FinishedAt) {
			p.FinishedAt = w.Stopped.Time
		}
		if err := c.jobs(ctx, w, p); err != nil {
			return nil, err
		}
	}
	// A pipeline has no finished state of its own.
	for _, state := range []State{Skipped, Succeeded, Canceled, Failed} {
		if slices.Contains(states, state) {
			p.State = state
		}
	}
	if slices.ContainsFunc(states, func(s State) bool { return !s.Done() }) || answer.State != "created" && p.State != Failed {
		p.State = Running
	}
	return p, nil
}

func (c *circleCI) jobs(ctx context.Context, w circleWorkflow, p *Pipeline) error {
	jobs, err := list[circleJob](ctx, c, "/workflow/"+url.PathEscape(w.ID)+"/job")
	for _, j := range jobs {
		job := Job{ID: j.ID, Name: j.Name, Workflow: w.Name, State: circleState(j.Status, j.Stopped), StartedAt: j.Started.Time, FinishedAt: j.Stopped.Time}
		hasExecutor := !slices.Contains([]string{"approval", "no-op", "release"}, j.Type)
		job.OffClass = hasExecutor && job.State == Succeeded // until its details say where it ran
		if hasExecutor && j.Number != 0 {
			var detail struct {
				URL      string `json:"web_url"`
				Executor struct {
					Class string `json:"resource_class"`
				} `json:"executor"`
			}
			ran := job.State == Succeeded || j.Status == "failed" || job.State.Done() && !j.Started.IsZero()
			err := c.get(ctx, fmt.Sprintf("/project/%s/job/%d", c.runner.Project, j.Number), &detail)
			if err != nil && (ran || statusOf(err) != http.StatusNotFound) {
				return err
			}
			job.ID, job.Number, job.URL, job.RanOn = cmp.Or(j.ID, strconv.Itoa(j.Number)), j.Number, detail.URL, detail.Executor.Class
			job.OffClass = job.RanOn != c.runner.Class && (ran || job.RanOn != "" && !job.State.Done())
		}
		p.Jobs = append(p.Jobs, job)
	}
	return err
}
