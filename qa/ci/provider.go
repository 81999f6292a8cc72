// Package ci talks to the CI providers that run dispatched tests: CircleCI and
// GitHub Actions. Tokens and addresses come from the environment alone, and no
// token shows in anything that the package returns.
//
// A dispatch calls Config, policy.Resolve, Status, NewRequest and Trigger, in
// that order. Later it calls Pipeline until that is done, and then Results.
package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/internal/github/rest"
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

// rules suit a service, whose users wait for an answer. They repeat no write, so
// a dispatch is never sent twice.
func (o Options) rules() rest.Rules {
	const pause = 100 * time.Millisecond
	return rest.Rules{Tries: 3, FirstPause: pause, UsualWait: pause, MaxWait: 3 * time.Second, Now: o.Now}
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

// Provider is a CI service with a self-hosted runner class. It applies the rules
// that hold for both services. Its methods are safe for concurrent use, and each
// has its own time limit.
type Provider struct {
	adapter adapter
	runner  *registry.Runner
	opts    Options
	info    Info
	token   string
	// noToken is the error of every call while token is empty.
	noToken error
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

// New returns the runner's provider. It fails for a nil or incomplete runner.
// A missing token is no error here: Status reports it.
func New(runner *registry.Runner, opts Options) (*Provider, error) {
	err := runner.Validate()
	if err != nil {
		return nil, err
	}
	if opts.Now == nil {
		opts.Now = time.Now
	}
	opts.Timeout = cmp.Or(opts.Timeout, 15*time.Second)
	p := &Provider{runner: runner, opts: opts}
	for _, info := range Providers(runner, opts) {
		if info.Active {
			p.info = info
		}
	}
	p.token = opts.env(p.info.TokenVariable)
	if p.token == "" {
		p.noToken = fmt.Errorf("%s is not set; set it where the service runs", p.info.TokenVariable)
	}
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

// Name is "circleci" or "github".
func (p *Provider) Name() string { return p.info.ID }

// Trigger sends one request to start a pipeline, and never a second.
func (p *Provider) Trigger(ctx context.Context, req Request) Receipt {
	err := errors.Join(p.noToken, req.validate())
	if err != nil {
		return Receipt{Outcome: Rejected, Message: err.Error()}
	}
	ctx, cancel := context.WithTimeout(ctx, p.opts.Timeout)
	defer cancel()
	ref := Ref{RequestID: req.ID, Branch: req.Branch, File: req.File, SentAt: p.opts.Now().UTC()}
	receipt := Receipt{Outcome: Accepted, Ref: ref}
	receipt.Ref.ID, receipt.URL, err = p.adapter.trigger(ctx, req)
	if err != nil {
		receipt.Message = p.safe("trigger", err).Error()
		receipt.Outcome = Unknown
		if startedNothing(err) {
			receipt.Outcome = Rejected
		}
	}
	return receipt
}

// Pipeline reads what became of a trigger. It returns ErrNotFound or ErrUnsure while it
// cannot tell which pipeline a trigger with no ID started.
func (p *Provider) Pipeline(ctx context.Context, ref Ref) (*Pipeline, error) {
	if p.noToken != nil {
		return nil, p.noToken
	}
	ctx, cancel := context.WithTimeout(ctx, 4*p.opts.Timeout)
	defer cancel()
	pipeline, err := p.adapter.pipeline(ctx, ref)
	if err != nil {
		return nil, p.safe("read the pipeline", err)
	}
	pipeline.settle()
	for i, text := range pipeline.Errors {
		pipeline.Errors[i] = p.redact(text)
	}
	return pipeline, nil
}

// Results reads the reports and the artifact links of a pipeline that is done.
// An error that wraps ErrUnusable will not go away on a later call.
func (p *Provider) Results(ctx context.Context, pipeline *Pipeline) (*Results, error) {
	if slices.ContainsFunc(pipeline.Jobs, func(j Job) bool { return j.OffClass }) {
		return nil, fmt.Errorf("%w: a job ran outside the approved class", ErrUnusable)
	}
	if p.noToken != nil {
		return nil, p.noToken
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
			r.Tests[i].SetFailure(p.redact(r.Tests[i].Failure()))
		}
		for i := range r.Errors {
			r.Errors[i].Message = p.redact(r.Errors[i].Message)
		}
	}
	return &c.Results, nil
}

// Cancel stops what is left of a pipeline.
func (p *Provider) Cancel(ctx context.Context, pipeline *Pipeline) error {
	if p.noToken != nil {
		return p.noToken
	}
	ctx, cancel := context.WithTimeout(ctx, p.opts.Timeout)
	defer cancel()
	return p.safe("cancel the pipeline", p.adapter.cancel(ctx, pipeline))
}
