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
			p, changed, done, err := a.loadChange(cmd.Context(), base)
			defer done()
			if err != nil {
				return err
			}
			opts.Change = changed
			_, err = a.build(cmd.Context(), p, opts)
			if err != nil {
				return err
			}
			home := filepath.Join(opts.Out, "index.html")
			a.printf("%s: %s (%s)\n", home, verifiedShare(trace.Tally(p.Requirements)), p.ResultsFrom())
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

// loadChange loads the project and, with a git ref, what changed since. The caller
// calls done once the change is no longer read.
func (a *app) loadChange(
	ctx context.Context, ref string,
) (p *project.Project, changed *change.Change, done func(), err error) {
	done = func() {}
	if ref == "" {
		p, err = a.load()
		return p, nil, done, err
	}
	base, p, err := a.openWithBase(ctx, ref)
	if err != nil {
		return nil, nil, done, err
	}
	done = func() { _ = base.Close() } // it was only read
	a.diagnose(p.Diagnostics)
	changed, err = change.Compare(ctx, base, p)
	return p, changed, done, err
}

// build builds a site, and shows progress on a terminal once that takes a while.
func (a *app) build(ctx context.Context, p *project.Project, opts generator.Options) (*generator.Result, error) {
	shown := false
	due := time.Now().Add(300 * time.Millisecond)
	if isTerminal(a.stderr) {
		opts.Progress = func(done, total int) {
			if time.Now().After(due) {
				shown = true
				due = time.Now().Add(100 * time.Millisecond)
				a.notef("\rBuilding page %d of %d", done, total)
			}
		}
	}
	result, err := generator.Build(ctx, p, opts)
	if shown {
		a.notef("\r\x1b[K") // clears the line
	}
	if errors.Is(err, generator.ErrBroken) {
		return nil, failedCheck{err}
	}
	if err == nil {
		a.diagnose(result.Warnings)
	}
	return result, err
}
