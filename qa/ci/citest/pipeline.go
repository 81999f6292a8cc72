package citest

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/provedby/provedby/internal/git"
)

type pipeline struct {
	Trigger
	number   int
	attempts int
	started  bool
	result   *Result
	ranOn    string
	created  time.Time
}

// id is ID as a number. It is too large for 32 bits, as GitHub's are.
func (p *pipeline) id() int { return 90210000000 + p.number }

// job is the name of the pipeline's one job.
func (p *pipeline) job() string { return cmp.Or(p.Parameters["qa_job"], p.Parameters["job"], "build") }

func (s *Server) find(id string) *pipeline {
	for _, p := range s.pipelines {
		if p.ID == id {
			return p
		}
	}
	return nil
}

// create starts a pipeline, or says why it does not.
func (s *Server) create(r *http.Request, t Trigger) (*pipeline, error) {
	for name := range t.Parameters {
		if s.state.Declared != nil && !slices.Contains(s.state.Declared, name) {
			return nil, errors.New("Unexpected argument(s): " + name)
		}
	}
	t.Commit = "c0ffee12c0ffee12c0ffee12c0ffee12c0ffee12" // until there is a Push
	if s.remote != "" {
		commit, err := git.Resolve(r.Context(), s.remote, "refs/heads/"+t.Branch)
		if err != nil {
			return nil, errors.New("No ref found for: " + t.Branch)
		}
		t.Commit = commit
	}
	p := &pipeline{Trigger: t, number: len(s.pipelines) + 1, attempts: 1, created: time.Now().UTC()}
	p.ID = strconv.Itoa(p.id())
	s.pipelines = append(s.pipelines, p)
	return p, nil
}

// status picks the provider's word for how far the pipeline is.
func (p *pipeline) status(queued, running, succeeded, failed, canceled string) string {
	switch {
	case p.Canceled:
		return canceled
	case !p.started:
		return queued
	case p.result == nil:
		return running
	case p.result.Failed:
		return cmp.Or(p.result.Status, failed)
	default:
		return cmp.Or(p.result.Status, succeeded)
	}
}

// ended is the result, which is empty until there is one.
func (p *pipeline) ended() *Result { return cmp.Or(p.result, &Result{RanOn: p.ranOn}) }
