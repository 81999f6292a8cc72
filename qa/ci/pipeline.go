package ci

import (
	"fmt"
	"time"
)

// State is how far a pipeline or a job is. A provider's word that is not known
// here never becomes Succeeded.
type State string

// The states.
const (
	Queued    State = "queued"
	Running   State = "running"
	Succeeded State = "succeeded"
	Failed    State = "failed"
	Canceled  State = "canceled"
	Skipped   State = "skipped"
)

// Done reports whether the state is final.
func (s State) Done() bool { return s != Queued && s != Running }

// QueueDeadline is how long a pipeline may wait for a runner before its caller should
// cancel it: a job that no runner takes holds up the organisation's others.
const QueueDeadline = 30 * time.Minute

// Pipeline is a CircleCI pipeline or a GitHub workflow run.
type Pipeline struct {
	ID      string `json:"id"`
	Number  int    `json:"number"`
	Attempt int    `json:"attempt"`
	URL     string `json:"url"`
	// State is Queued until a job has started.
	State  State  `json:"state"`
	Branch string `json:"branch"`
	Commit string `json:"commit"`
	// Errors say why it failed, other than by its tests.
	Errors     []string   `json:"errors"`
	Workflows  []Workflow `json:"workflows"`
	Jobs       []Job      `json:"jobs"`
	CreatedAt  time.Time  `json:"created_at,omitzero"`
	FinishedAt time.Time  `json:"finished_at,omitzero"`
}

// Workflow is a group of jobs.
type Workflow struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	State State  `json:"state"`
}

// Job is a job of a pipeline.
type Job struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Workflow string `json:"workflow"`
	// Number is CircleCI's, and 0 for a job with no executor.
	Number int    `json:"number,omitempty"`
	State  State  `json:"state"`
	URL    string `json:"url"`
	// RanOn is the resource class or the labels, as the provider reports them.
	RanOn string `json:"ran_on"`
	// NoMachine marks what the provider lists as a job and runs nowhere: an approval, a lock, a check run.
	NoMachine bool `json:"no_machine,omitzero"`
	// OffClass marks a job that cannot be shown to have run on the approved class.
	// Its pipeline fails and gives no results, so the caller should cancel it.
	OffClass   bool      `json:"off_class"`
	StartedAt  time.Time `json:"started_at,omitzero"`
	FinishedAt time.Time `json:"finished_at,omitzero"`
}

// IdleSince reports whether the pipeline waits for a runner, with no job on one.
// since is when its last job ended, and zero if none has.
func (p *Pipeline) IdleSince() (since time.Time, isIdle bool) {
	isIdle = p.State == Queued
	for _, j := range p.Jobs {
		if j.State == Running {
			return time.Time{}, false
		}
		isIdle = isIdle || j.State == Queued
		if !j.NoMachine && j.FinishedAt.After(since) {
			since = j.FinishedAt
		}
	}
	return since, isIdle && !p.State.Done()
}

// settle corrects the provider's state by what the jobs show. A pipeline in which
// no job ran, or one ran off the class, never succeeds.
func (p *Pipeline) settle() {
	started := false
	for i, j := range p.Jobs {
		if j.NoMachine && j.State == Running {
			p.Jobs[i].State = Queued // it takes no place on the runner
		}
		started = started || (!j.NoMachine && j.State != Queued && j.State != Skipped)
	}
	if p.State == Running && !started {
		p.State = Queued
	}
	if p.State == Skipped || (p.State == Succeeded && !started) {
		p.Errors = append(p.Errors, "no job ran")
	}
	for _, job := range p.Jobs {
		if job.OffClass {
			p.Errors = append(p.Errors, fmt.Sprintf("job %s ran on %q, which is not the approved class", job.Name, job.RanOn))
		}
	}
	if p.State.Done() && len(p.Errors) > 0 {
		p.State = Failed
	}
}
