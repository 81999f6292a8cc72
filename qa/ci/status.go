package ci

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/provedby/provedby/internal/github/rest"
)

// Status is the readiness of the approved runner class. No list in it is nil.
type Status struct {
	Provider string `json:"provider"`
	Class    string `json:"class"`
	Ready    bool   `json:"ready"`
	// BlockedReasons are codes, and Details say the same in words.
	BlockedReasons    []string `json:"blocked_reasons"`
	Details           []string `json:"details"`
	Runners           []Runner `json:"runners"`
	RunningTasks      int      `json:"running_tasks"`
	UnclaimedTasks    int      `json:"unclaimed_tasks"`
	Capacity          int      `json:"capacity"`
	AvailableCapacity int      `json:"available_capacity"`
	// CloudFallback is always false.
	CloudFallback bool `json:"cloud_fallback"`
}

// Block makes the status not ready.
func (s *Status) Block(reason, detail string) {
	s.Ready = false
	s.AvailableCapacity = 0
	s.BlockedReasons = append(s.BlockedReasons, reason)
	s.Details = append(s.Details, detail)
}

// The blocked reasons. The first four follow the provider's name and "_", as in
// circleci_token_unconfigured.
const (
	TokenUnconfigured = "token_unconfigured"
	TokenRefused      = "token_refused"
	RateLimited       = "rate_limited"
	Unreachable       = "unreachable"

	RunnerUnconfigured = "runner_unconfigured"
	NoRunners          = "no_runners"
	RunnerOffline      = "runner_offline"
	UnclaimedBacklog   = "unclaimed_backlog"
	NoCapacity         = "no_capacity"
)

// Runner is one machine of the class.
type Runner struct {
	ID       string     `json:"id"`
	Name     string     `json:"name"`
	Online   bool       `json:"online"`
	LastSeen *time.Time `json:"last_seen,omitempty"`
}

// Unconfigured is the status of a project for which New failed.
func Unconfigured(err error) Status {
	s := Status{Runners: []Runner{}}
	s.Block(RunnerUnconfigured, err.Error())
	return s
}

// Status says whether the runner can take a job now. A fault of any kind is a blocked reason.
func (p *Provider) Status(ctx context.Context) Status {
	s := Status{
		Provider: p.Name(), Class: p.runner.Class, Capacity: cmp.Or(p.runner.Capacity, 1), Ready: true,
		BlockedReasons: []string{}, Details: []string{}, Runners: []Runner{},
	}
	if p.noToken != nil {
		s.Block(p.Name()+"_"+TokenUnconfigured, p.noToken.Error())
		return s
	}
	ctx, cancel := context.WithTimeout(ctx, p.opts.Timeout)
	defer cancel()
	free, err := p.adapter.load(ctx, &s)
	if err != nil {
		s.Block(p.Name()+"_"+reasonFor(err), p.safe("list the runners", err).Error())
		return s
	}
	s.AvailableCapacity = max(0, min(free, s.Capacity-s.RunningTasks))
	switch {
	case len(s.Runners) == 0:
		s.Block(NoRunners, "no runner of the approved class is registered; start one")
	case !slices.ContainsFunc(s.Runners, func(r Runner) bool { return r.Online }):
		s.Block(RunnerOffline, "no runner of the approved class was seen lately; start one")
	case s.AvailableCapacity == 0:
		s.Block(NoCapacity, fmt.Sprintf("the runners are busy with %d tasks; wait for one to end", s.RunningTasks))
	}
	if s.UnclaimedTasks > 0 {
		s.Block(UnclaimedBacklog,
			fmt.Sprintf("%d tasks wait for a runner; wait until they are taken, or cancel them", s.UnclaimedTasks))
	}
	return s
}

// reasonFor returns the blocked reason for a call that has failed.
func reasonFor(err error) string {
	switch {
	case rest.IsLimited(err):
		return RateLimited
	case rest.Status(err) == http.StatusUnauthorized, rest.Status(err) == http.StatusForbidden:
		return TokenRefused
	default:
		return Unreachable
	}
}
