package ci

import (
	"errors"
	"io/fs"
	"time"

	"github.com/provedby/provedby/generator/policy"
	"github.com/provedby/provedby/generator/registry"
	"github.com/provedby/provedby/generator/trace"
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

// New returns the runner's provider. It fails for a nil or incomplete runner;
// a missing token is no error, but a blocked reason.
func New(runner *registry.Runner, opts Options) (Provider, error) {
	return nil, errors.ErrUnsupported
}

// Unconfigured is the status of a project for which New failed.
func Unconfigured(err error) Status {
	s := Status{Runners: []Runner{}}
	s.Block(RunnerUnconfigured, err.Error())
	return s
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
	return nil
}

// NewRequest builds the trigger that the policy has passed. With no tests, it
// runs the whole job.
func NewRequest(runner *registry.Runner, t *policy.Trigger, id, branch string, tests []*trace.Test) Request {
	return Request{}
}
