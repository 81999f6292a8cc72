package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/gate"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/atomicfile"
	"github.com/provedby/provedby/internal/git"
)

// maxJobSummary is the size past which GitHub drops the summary of a step.
const maxJobSummary = 1 << 20

func newCheck(a *app) *cobra.Command {
	var opts gate.Options
	var ref, junit string
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Fail on what the tests no longer prove",
		Long: `Fail, with exit code 1, on a failing test, a suspect requirement, an expired
waiver, a review dated in the future, a broken runner policy, or a test that
breaks the naming rules. The flags add to that. Each failure says what to do.

A waiver excuses its requirement until it expires. Under GitHub Actions, check
also writes annotations on the matrix lines, and a job summary.`,
		Example: `  provedby check --base origin/main
  provedby check --done checkout
  provedby check --strict --report junit.xml --junit gate.xml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			var p *project.Project
			// An empty --base, as from a variable that is not set, must not turn the ratchet off.
			if cmd.Flags().Changed("base") {
				if opts.Base, p, err = a.openWithBase(cmd.Context(), ref); err != nil {
					return err
				}
				defer func() { _ = opts.Base.Close() }() // it was only read
			} else if p, err = a.open(); err != nil {
				return err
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
	if !opts.Strict { // which lists them as failures
		a.diagnose(result.Diagnostics)
	}
	if a.json {
		err = a.printJSON(result)
	} else {
		a.printCheck(result)
	}
	if junit != "" && err == nil {
		if err = checkOutputFile(p, junit); err == nil {
			err = atomicfile.Stream(junit, result.WriteJUnit)
		}
	}
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		a.annotate(ctx, result)
	}
	if file := os.Getenv("GITHUB_STEP_SUMMARY"); file != "" {
		if err := appendCheckSummary(ctx, file, result, opts.Base, p); err != nil {
			a.notef("provedby: warning: the job summary was not written: %s\n", oneLine(err.Error()))
		}
	}
	if err == nil && !result.Passed {
		return errCheckFailed
	}
	return err
}

func (a *app) printCheck(result *gate.Result) {
	var out strings.Builder
	for _, f := range result.Failures {
		out.WriteString(oneLine(f.String()) + "\n")
	}
	if a.verbose {
		for _, f := range result.Waived {
			out.WriteString(oneLine("waived: "+f.String()) + "\n")
		}
	}
	for _, list := range result.Done {
		out.WriteString("\nIs " + list.Module + " done?\n")
		for _, step := range list.Steps {
			out.WriteString("  " + oneLine(step.String()) + "\n")
		}
	}
	if out.Len() > 0 {
		out.WriteString("\n")
	}
	for _, caveat := range result.Caveats {
		out.WriteString(oneLine(caveat) + "\n")
	}
	a.printf("%s%s\n", out.String(), result.Summary())
}

// annotate leaves stdout to the JSON, if that is there; the runner reads both streams.
func (a *app) annotate(ctx context.Context, result *gate.Result) {
	if result.Passed {
		return
	}
	write := a.printf
	if a.json {
		write = a.notef
	}
	repo, _ := git.Open(ctx, ".") // outside git, the project is the root
	write("%s\n", strings.Join(result.Annotations(repo.Prefix), "\n"))
}

func appendCheckSummary(ctx context.Context, file string, result *gate.Result, base *change.Base, p *project.Project) (err error) {
	var changed *change.Change
	if base != nil {
		if changed, err = change.Compare(ctx, base, p); err != nil {
			return err
		}
	}
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	// Half of the room is left to the commands that follow in the same step.
	room := (maxJobSummary - int(info.Size())) / 2
	if room < 4<<10 {
		return fmt.Errorf("%s is full; run check in a step of its own", file)
	}
	_, err = f.WriteString("\n" + result.Markdown(changed, room))
	return err
}
