package main

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator"
	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
)

func newBuild(a *app) *cobra.Command {
	var opts generator.Options
	var base string
	cmd := &cobra.Command{
		Use:   "build",
		Short: "Build the evidence site, and check its links",
		Long: `Build the evidence site. A failing requirement is shown, and does not stop the
build. A broken link, a missing screenshot or an undocumented API item does, with
exit code 1, and leaves the last good site in place.`,
		Example: `  provedby build
  provedby build --report 'reports/*.xml' --base origin/main
  provedby build --emit hugo-project`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, _, err := a.loadAndBuild(cmd.Context(), base, &opts)
			if err != nil {
				return err
			}
			totals := trace.Tally(p.Requirements)
			a.printf("%s: %d of %d requirements verified (%s)\n",
				filepath.Join(opts.Out, "index.html"), totals[trace.Verified], totals.Counted(), p.ResultsFrom())
			return nil
		},
	}
	cmd.Flags().StringVar(&opts.Out, "out", "_site", "the site's `DIR`: new, empty, or an earlier site")
	cmd.Flags().StringVar(&base, "base", "", "add the Changes page, which compares with the git `REF`")
	cmd.Flags().StringVar(&opts.Emit, "emit", "", "also write the Hugo project to `DIR`")
	addFailureTextFlag(cmd, &opts.FailureText)
	a.addReportFlag(cmd)
	return cmd
}

func addFailureTextFlag(cmd *cobra.Command, value *bool) {
	cmd.Flags().BoolVar(value, "failure-text", false, "show why tests failed; that text can hold secrets")
}

// loadAndBuild loads the project and builds its site. With a base, it sets opts.Change.
func (a *app) loadAndBuild(ctx context.Context, base string, opts *generator.Options) (*project.Project, *generator.Result, error) {
	if base == "" {
		p, err := a.load()
		if err != nil {
			return nil, nil, err
		}
		result, err := a.build(ctx, p, *opts)
		return p, result, err
	}
	options, err := a.options()
	if err != nil {
		return nil, nil, err
	}
	before, p, err := change.Open(ctx, ".", base, options)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = before.Close() }() // it was only read
	a.diagnose(p.Diagnostics)
	if opts.Change, err = change.Compare(ctx, before, p); err != nil {
		return nil, nil, err
	}
	result, err := a.build(ctx, p, *opts)
	return p, result, err
}

// build builds a site, and shows progress on a terminal once that takes a while.
func (a *app) build(ctx context.Context, p *project.Project, opts generator.Options) (*generator.Result, error) {
	shown := false
	if next := time.Now().Add(300 * time.Millisecond); isTerminal(a.stderr) {
		opts.Progress = func(done, total int) {
			if now := time.Now(); now.After(next) {
				shown, next = true, now.Add(100*time.Millisecond)
				a.notef("\rBuilding page %d of %d", done, total)
			}
		}
	}
	result, err := generator.Build(ctx, p, opts)
	if shown {
		a.notef("\r\x1b[K")
	}
	if errors.Is(err, generator.ErrBroken) {
		return nil, checkFailed(err)
	} else if err != nil {
		return nil, err
	}
	a.diagnose(result.Warnings)
	return result, nil
}
