package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/textfile"
)

// planFlags are the flags that are no part of the request.
type planFlags struct {
	diff, selection, out string
	run                  bool
}

// changeFlags are the flags that say what to plan for.
var changeFlags = []string{"since", "diff", "behaviour", "test", "suite", "text", "selection"}

func newPlan(a *app) *cobra.Command {
	var req plan.Request
	var f planFlags
	cmd := &cobra.Command{
		Use:   "plan [PATH...]",
		Short: "Find the tests that a change needs, and how to run them",
		Long: `Find the tests that a change needs, each with its reason, the cheapest suites that
run them, and the commands that run just those tests here. Where it cannot tell,
the plan selects everything and says why.

With no path and no flag, the change is the work that is not committed.

--run stores its results for this work tree, where the MCP tools and the dashboard
see them. status, check and the site read the evidence, which "evidence" records.`,
		Example: `  provedby plan src/cart.js
  provedby plan --since origin/main --json
  git diff | provedby plan --diff -
  provedby plan --behaviour REQ-7 --run
  provedby plan --suite fast --selection "$QA_TESTS" --run`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			req.Paths = paths
			if cmd.Flags().Changed("since") && req.Since == "" {
				return errors.New("--since is empty; name a git ref, such as origin/main")
			}
			if len(paths) == 0 && !slices.ContainsFunc(changeFlags, cmd.Flags().Changed) {
				req.Since = "HEAD"
			}
			return a.plan(cmd.Context(), req, f)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&req.Since, "since", "", "compare the git `REF` with the work tree")
	flags.StringVar(&f.diff, "diff", "", "read a unified diff from `FILE`, or from standard input for -")
	flags.StringSliceVar(&req.BehaviourIDs, "behaviour", nil, "prove the requirement or story `ID`")
	flags.StringSliceVar(&req.TestIDs, "test", nil, "run the test `ID`")
	flags.StringSliceVar(&req.SuiteIDs, "suite", nil, "run all of the suite `ID`")
	flags.StringVar(&req.Text, "text", "", "find tests by failure `TEXT`, or by any words")
	flags.StringVar(&f.selection, "selection", "",
		"take the `TESTS` that a dispatch sent, unless that is empty, in place of all else")
	flags.BoolVar(&f.run, "run", false, "run the commands, and print the verdicts that move; exit 1 if a test fails")
	flags.StringVar(&f.out, "out", ".provedby/provedby-reports", "the `DIR` in which --run leaves the reports")
	a.addReportFlag(cmd)
	a.addJSONFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("run", "json")
	return cmd
}

func (a *app) plan(ctx context.Context, req plan.Request, f planFlags) error {
	p, err := a.open()
	if err != nil {
		return err
	}
	planner := plan.NewPlanner(".")
	result, err := f.plan(ctx, planner, p, req)
	if err != nil {
		return err
	}
	err = a.show(result, func(out printer) { a.printPlan(out, result) })
	if err != nil || !f.run {
		return err
	}
	opts := plan.RunOptions{Reports: f.out, Stdout: a.stdout, Stderr: a.stderr}
	var outcome *plan.Outcome
	if f.isDispatched() {
		outcome, err = planner.Run(ctx, result, opts) // its results go to the service that sent it
	} else {
		outcome, err = a.prove(ctx, result, opts)
	}
	if err != nil {
		return err
	}
	if err := outcome.Err(); err != nil {
		return failedCheck{err}
	}
	return nil
}

func (f planFlags) isDispatched() bool { return strings.TrimSpace(f.selection) != "" }

// plan plans for the selection if there is one, and else for the request with the diff.
func (f planFlags) plan(
	ctx context.Context, planner *plan.Planner, p *project.Project, req plan.Request,
) (result *plan.Plan, err error) {
	if f.isDispatched() {
		return planner.PlanSelection(p.Registry, f.selection)
	}
	if f.diff != "" {
		req.Diff, err = readDiff(f.diff)
		if err != nil {
			return nil, err
		}
	}
	index := plan.NewIndex(plan.Catalog{Registry: p.Registry, Requirements: p.Requirements, Tests: p.Tests})
	return planner.Plan(ctx, index, req)
}

// readDiff reads a file, or standard input for "-". It takes UTF-16 too, which PowerShell writes.
func readDiff(name string) (diff string, err error) {
	file := os.Stdin
	if name != "-" {
		file, err = os.Open(name)
		if err != nil {
			return "", fmt.Errorf("%w; give --diff a file, or - for standard input", err)
		}
		defer func() { _ = file.Close() }() // it was only read
	}
	text := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(text, textfile.MaxSize+1))
	if len(data) > textfile.MaxSize {
		return "", fmt.Errorf("the diff is over the limit of %d MiB; use --since", textfile.MaxSize>>20)
	}
	// The line end tells an empty diff from a request that has none.
	return string(data) + "\n", err
}
