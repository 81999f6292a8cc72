package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/gate"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/atomicfile"
)

func newCheck(a *app) *cobra.Command {
	var opts gate.Options
	var ref, junit string
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Fail on what the tests no longer prove",
		Long: `Fail, with exit code 1, on a failing test, a suspect requirement, an expired
waiver, a review dated in the future, a broken runner policy, or a test that
breaks the naming rules. The flags add to that. Each failure says what to do.

Of a parent's gap, check names the deepest cause. A waiver excuses its requirement,
and what that alone causes above it, until it expires. Under GitHub Actions, check
also writes annotations on the matrix lines, and a job summary.`,
		Example: `  provedby check --base origin/main
  provedby check --done checkout
  provedby check --strict --report junit.xml --junit gate.xml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			var p *project.Project
			// An empty --base, as from a variable that is not set, must not turn the ratchet off.
			if cmd.Flags().Changed("base") {
				opts.Base, p, err = a.openWithBase(cmd.Context(), ref)
			} else {
				p, err = a.open()
			}
			if err != nil {
				return err
			}
			if opts.Base != nil {
				defer func() { _ = opts.Base.Close() }() // it was only read
			}
			opts.Now = time.Now()
			return a.check(cmd.Context(), p, opts, junit)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&ref, "base", "", "also fail on what got worse since this branch left the git `REF`; old gaps stand")
	flags.StringArrayVar(&opts.Done, "done", nil, "also fail unless `MODULE` is finished (repeatable)")
	flags.BoolVar(&opts.Strict, "strict", false, "also fail on any requirement that is not verified, and on any warning")
	flags.StringVar(&junit, "junit", "", "write one JUnit case a requirement to `FILE`")
	a.addReportFlag(cmd)
	a.addJSONFlag(cmd)
	return cmd
}

func (a *app) check(ctx context.Context, p *project.Project, opts gate.Options, junit string) error {
	result, err := gate.Check(ctx, p, opts)
	if err != nil {
		return err
	}
	if !opts.Strict { // a strict check lists them among its failures
		a.diagnose(result.Diagnostics)
	}
	err = a.show(result, func(out printer) { a.printCheck(out, result) })
	if err == nil && junit != "" {
		err = checkOutputFile(p, junit)
		if err == nil {
			err = atomicfile.Stream(junit, result.WriteJUnit)
		}
	}
	a.annotate(ctx, result)
	if err := summariseCheck(ctx, result, opts.Base, p); err != nil {
		a.remarkf("warning: the job summary was not written: %v", err)
	}
	if err == nil && !result.Passed {
		return errCheckFailed
	}
	return err
}

func (a *app) printCheck(out printer, result *gate.Result) {
	var lines []string
	for _, f := range result.Failures {
		lines = append(lines, f.String())
	}
	if a.verbose {
		for _, f := range result.Waived {
			lines = append(lines, "waived: "+f.String())
		}
	}
	for _, list := range result.Done {
		lines = append(lines, "", "Is "+list.Module+" done?")
		for _, step := range list.Steps {
			lines = append(lines, "  "+step.String())
		}
	}
	if len(lines) > 0 {
		lines = append(lines, "")
	}
	for _, line := range append(lines, result.Caveats...) {
		out.linef("%s", line)
	}
	out.write(result.Summary(), "\n")
}
