package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/report"
)

// Options is what a provider needs beside the registry's runner.
type Options struct {
	// Root is the project's folder, and Project its files.
	Root    string
	Project fs.FS
	// Getenv is os.Getenv, and Now is time.Now, if they are nil.
	Getenv func(string) string
	Now    func() time.Time
	// Timeout limits each call to the provider. The default is 15 seconds.
	Timeout time.Duration
}

func (o Options) env(name string) string {
	if o.Getenv == nil {
		return strings.TrimSpace(os.Getenv(name))
	}
	return strings.TrimSpace(o.Getenv(name))
}

// Info describes a provider, whether or not the project uses it.
type Info struct {
	ID            string `json:"id"`
	Label         string `json:"label"`
	Active        bool   `json:"active" doc:"The registry's runner names it."`
	TokenVariable string `json:"token_variable"`
	TokenSet      bool   `json:"token_configured"`
}

// Providers lists both providers. The runner may be nil.
func Providers(runner *registry.Runner, opts Options) []Info {
	all := []Info{
		{ID: "circleci", Label: "CircleCI", TokenVariable: "CIRCLE_TOKEN"},
		{ID: "github", Label: "GitHub Actions", TokenVariable: "GITHUB_TOKEN"},
	}
	for i, info := range all {
		all[i].Active = runner != nil && runner.Provider == info.ID
		all[i].TokenSet = opts.env(info.TokenVariable) != ""
	}
	return all
}

// New returns the runner's provider. It fails for a nil or incomplete runner;
// a missing token is no error, but a blocked reason.
func New(runner *registry.Runner, opts Options) (Provider, error) {
	if err := runner.Validate(); err != nil {
		return nil, err
	}
	if opts.Now == nil {
		opts.Now = time.Now
	}
	opts.Timeout = cmp.Or(opts.Timeout, 15*time.Second)
	all := Providers(runner, opts)
	p := &provider{runner: runner, opts: opts, info: all[slices.IndexFunc(all, func(i Info) bool { return i.Active })]}
	p.token = opts.env(p.info.TokenVariable)
	var err error
	if runner.Provider == "circleci" {
		p.adapter, err = newCircleCI(runner, opts, p.token)
	} else {
		p.adapter, err = newGitHub(runner, opts, p.token)
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Unconfigured is the status of a project for which New failed.
func Unconfigured(err error) Status {
	s := Status{Runners: []Runner{}}
	s.Block(RunnerUnconfigured, err.Error())
	return s
}

// adapter is what differs between the providers. Its errors may hold the token.
type adapter interface {
	// load fills in the runners and the tasks, and returns how many more tasks
	// the runners could take, whatever the configured capacity.
	load(ctx context.Context, s *Status) (free int, err error)
	// trigger returns the pipeline's ID and address, where the provider gives them.
	trigger(ctx context.Context, req Request) (id, url string, err error)
	pipeline(ctx context.Context, ref Ref) (*Pipeline, error)
	results(ctx context.Context, p *Pipeline, c *collector) error
	cancel(ctx context.Context, p *Pipeline) error
}

// provider applies the rules that hold for both adapters.
type provider struct {
	adapter adapter
	runner  *registry.Runner
	opts    Options
	info    Info
	token   string
}

func (p *provider) Name() string { return p.info.ID }

func (p *provider) Status(ctx context.Context) Status {
	s := Status{
		Provider: p.Name(), Class: p.runner.Class, Capacity: cmp.Or(p.runner.Capacity, 1), Ready: true,
		BlockedReasons: []string{}, Details: []string{}, Runners: []Runner{},
	}
	if err := p.requireToken(); err != nil {
		s.Block(p.Name()+"_"+TokenUnconfigured, err.Error())
		return s
	}
	ctx, cancel := context.WithTimeout(ctx, p.opts.Timeout)
	defer cancel()
	free, err := p.adapter.load(ctx, &s)
	if err != nil {
		reason := Unreachable
		if _, limited := errors.AsType[*limitError](err); limited {
			reason = RateLimited
		} else if status := statusOf(err); status == http.StatusUnauthorized || status == http.StatusForbidden {
			reason = TokenRefused
		}
		s.Block(p.Name()+"_"+reason, p.safe("list the runners", err).Error())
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
		s.Block(UnclaimedBacklog, fmt.Sprintf("%d tasks wait for a runner; wait until they are taken, or cancel them", s.UnclaimedTasks))
	}
	return s
}

func (p *provider) Trigger(ctx context.Context, req Request) Receipt {
	if err := errors.Join(p.requireToken(), req.validate()); err != nil {
		return Receipt{Outcome: Rejected, Message: err.Error()}
	}
	ctx, cancel := context.WithTimeout(ctx, p.opts.Timeout)
	defer cancel()
	receipt := Receipt{Outcome: Accepted, Ref: Ref{RequestID: req.ID, File: req.File, SentAt: p.opts.Now().UTC()}}
	var err error
	if receipt.Ref.ID, receipt.URL, err = p.adapter.trigger(ctx, req); err != nil {
		receipt.Outcome, receipt.Message = Unknown, p.safe("trigger", err).Error()
		if changedNothing(err) {
			receipt.Outcome = Rejected
		}
	}
	return receipt
}

func (p *provider) Pipeline(ctx context.Context, ref Ref) (*Pipeline, error) {
	if err := p.requireToken(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 4*p.opts.Timeout)
	defer cancel()
	pipeline, err := p.adapter.pipeline(ctx, ref)
	if err != nil {
		return nil, p.safe("read the pipeline", err)
	}
	started := slices.ContainsFunc(pipeline.Jobs, func(j Job) bool { return j.State != Queued && j.State != Skipped })
	if pipeline.State == Running && !started {
		pipeline.State = Queued
	}
	if pipeline.State == Skipped || pipeline.State == Succeeded && !started {
		pipeline.Errors = append(pipeline.Errors, "no job ran")
	}
	for _, job := range pipeline.Jobs {
		if job.OffClass {
			pipeline.Errors = append(pipeline.Errors, fmt.Sprintf("job %s ran on %q, which is not the approved class", job.Name, job.RanOn))
		}
	}
	for i, text := range pipeline.Errors {
		pipeline.Errors[i] = p.redact(text)
	}
	if pipeline.State.Done() && len(pipeline.Errors) > 0 {
		pipeline.State = Failed
	}
	return pipeline, nil
}

func (p *provider) Results(ctx context.Context, pipeline *Pipeline) (*Results, error) {
	if slices.ContainsFunc(pipeline.Jobs, func(j Job) bool { return j.OffClass }) {
		return nil, fmt.Errorf("%w: a job ran outside the approved class", ErrUnusable)
	}
	if err := p.requireToken(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 20*p.opts.Timeout)
	defer cancel()
	c := &collector{}
	if err := p.adapter.results(ctx, pipeline, c); err != nil {
		return nil, p.safe("read the results", err)
	}
	if p.opts.Project != nil {
		report.Locate(p.opts.Project, p.opts.Root, nil, c.Reports...)
	}
	for _, r := range c.Reports {
		for i := range r.Tests {
			r.Tests[i].Failure = p.redact(r.Tests[i].Failure)
		}
		for i := range r.Errors {
			r.Errors[i].Message = p.redact(r.Errors[i].Message)
		}
	}
	return &c.Results, nil
}

func (p *provider) Cancel(ctx context.Context, pipeline *Pipeline) error {
	if err := p.requireToken(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, p.opts.Timeout)
	defer cancel()
	return p.safe("cancel the pipeline", p.adapter.cancel(ctx, pipeline))
}

func (p *provider) requireToken() error {
	if p.token == "" {
		return fmt.Errorf("%s is not set; set it where the service runs", p.info.TokenVariable)
	}
	return nil
}

func (p *provider) redact(text string) string {
	if p.token == "" {
		return text
	}
	return strings.ReplaceAll(text, p.token, "[token]")
}

// safe makes an error that holds no token, and wraps only this package's own.
func (p *provider) safe(action string, err error) error {
	if err == nil {
		return nil
	}
	safe := &safeError{text: p.info.Label + ": " + action + ": " + p.redact(describe(err))}
	for _, known := range []error{ErrNotFound, ErrUnusable} {
		if errors.Is(err, known) {
			safe.cause = known
		}
	}
	return safe
}

type safeError struct {
	text  string
	cause error
}

func (e *safeError) Error() string { return e.text }
func (e *safeError) Unwrap() error { return e.cause }
