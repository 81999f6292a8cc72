package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/internal/textfile"
)

// planFlags are the flags that are no part of the request.
type planFlags struct {
	diff, selection, out string
	run                  bool
}

func newPlan(a *app) *cobra.Command {
	var req plan.Request
	var f planFlags
	cmd := &cobra.Command{
		Use:   "plan [PATH...]",
		Short: "Find the tests that a change needs, and how to run them",
		Long: `Find the tests that a change needs, each with its reason, the cheapest suites that
run them, and the commands that run just those tests here. Where it cannot tell,
the plan selects everything and says why.

With no path and no flag, the change is the work that is not committed.`,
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
			if !slices.ContainsFunc([]string{"since", "diff", "behaviour", "test", "suite", "text", "selection"}, cmd.Flags().Changed) && len(paths) == 0 {
				req.Since = "HEAD"
			}
			return a.plan(cmd, req, f)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&req.Since, "since", "", "compare the git `REF` with the work tree")
	flags.StringVar(&f.diff, "diff", "", "read a unified diff from `FILE`, or from standard input for -")
	flags.StringSliceVar(&req.BehaviourIDs, "behaviour", nil, "prove the requirement or story `ID`")
	flags.StringSliceVar(&req.TestIDs, "test", nil, "run the test `ID`")
	flags.StringSliceVar(&req.SuiteIDs, "suite", nil, "run all of the suite `ID`")
	flags.StringVar(&req.Text, "text", "", "find tests by failure `TEXT`, or by any words")
	flags.StringVar(&f.selection, "selection", "", "take the `TESTS` that a dispatch sent, unless that is empty, in place of all else")
	flags.BoolVar(&f.run, "run", false, "run the commands; exit 1 if a test fails")
	flags.StringVar(&f.out, "out", ".provedby/provedby-reports", "the `DIR` in which --run leaves the reports")
	a.addReportFlag(cmd)
	a.addJSONFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("run", "json")
	return cmd
}

func (a *app) plan(cmd *cobra.Command, req plan.Request, f planFlags) error {
	p, err := a.open()
	if err != nil {
		return err
	}
	planner := plan.NewPlanner(".")
	var result *plan.Plan
	if strings.TrimSpace(f.selection) != "" {
		result, err = planner.PlanSelection(p.Registry, f.selection)
	} else if req.Diff, err = readDiff(f.diff); err == nil {
		result, err = planner.Plan(cmd.Context(), plan.NewIndex(plan.Catalog{Registry: p.Registry, Requirements: p.Requirements, Tests: p.Tests}), req)
	}
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(result)
	}
	a.printPlan(result)
	if !f.run {
		return nil
	}
	if len(result.Tests)+len(req.SuiteIDs) > 0 && len(result.Commands) == 0 || slices.ContainsFunc(result.Skipped, plan.Omission.IsUnrunnable) {
		return errors.New("no command is known for some of the tests, so none was run; give their suite a `run:`")
	}
	if err = planner.Run(cmd.Context(), result.Commands, f.out, a.stdout, a.stderr); errors.Is(err, plan.ErrTestsFailed) {
		return checkFailed(err)
	}
	return err
}

// readDiff takes UTF-16 too, which PowerShell writes. An empty diff is a line end.
func readDiff(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	file := os.Stdin
	if name != "-" {
		var err error
		if file, err = os.Open(name); err != nil {
			return "", fmt.Errorf("%w; give --diff a file, or - for standard input", err)
		}
		defer func() { _ = file.Close() }()
	}
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), textfile.MaxSize+1))
	if len(data) > textfile.MaxSize {
		return "", fmt.Errorf("the diff is over the limit of %d MiB; use --since", textfile.MaxSize>>20)
	}
	return string(data) + "\n", err
}

// shownOfAList is how much of a list is printed without --verbose.
const shownOfAList = 30

func (a *app) printPlan(p *plan.Plan) {
	section := func(title string, lines []string) {
		if len(lines) > 0 {
			a.printf("\n%s\n", title)
		}
		for i, line := range lines {
			if i == shownOfAList && !a.verbose && title != "Commands" {
				a.printf("  and %d more; --verbose lists them\n", len(lines)-i)
				break
			}
			a.printf("%s\n", indented("  ", line))
		}
	}
	a.printf("%d of %d tests", len(p.Tests), p.TotalTests)
	if p.EstimatedSeconds >= 1 {
		a.printf(", about %s", seconds(p.EstimatedSeconds))
	}
	a.printf("\n")
	var behaviours, suites, commands []string
	for _, b := range p.Behaviours {
		behaviours = append(behaviours, oneLine(fmt.Sprintf("%s (%s): %s", b.ID, b.Verdict, b.Reasons[0])))
	}
	for _, s := range p.Suites {
		line := s.ID + ": " + s.Reasons[0]
		if s.EstimatedSeconds >= 1 {
			line += "; about " + seconds(s.EstimatedSeconds)
		}
		if s.RunnerRequired && p.RunnerClass != "" {
			line += "; needs the runner " + p.RunnerClass
		}
		suites = append(suites, line)
	}
	for _, c := range p.Commands {
		commands = append(commands, c.Line)
	}
	section("Everything is selected", p.Reasons)
	if !p.Everything || a.verbose {
		section("Tests", witnessLines(p.Tests))
		section("Behaviours", behaviours)
	}
	section("Suites", suites)
	section("Blocked", omissionLines(p.Blocked))
	section("Skipped", omissionLines(p.Skipped))
	section("Commands", commands)
}

// witnessLines folds the tests of a file that have the same reasons.
func witnessLines(tests []plan.Witness) (lines []string) {
	type fold struct{ file, tier, reasons string }
	foldOf := func(t plan.Witness) fold { return fold{t.File, t.Tier, strings.Join(t.Reasons, "; ")} }
	counts := map[fold]int{}
	for _, t := range tests {
		counts[foldOf(t)]++
	}
	for _, t := range tests {
		f, what := foldOf(t), t.Title
		if counts[f] == 0 {
			continue
		} else if counts[f] > 1 {
			what = fmt.Sprintf("%d tests", counts[f])
		}
		if !t.WholeFile {
			what = cmp.Or(t.File, t.Tier) + ": " + what
		}
		counts[f], lines = 0, append(lines, oneLine(what)+"\n    "+oneLine(f.reasons))
	}
	return lines
}

func omissionLines(omissions []plan.Omission) (lines []string) {
	for _, o := range omissions {
		lines = append(lines, oneLine(o.ID+": "+o.Reason))
	}
	return lines
}

func seconds(s float64) string {
	return time.Duration(s * float64(time.Second)).Round(time.Second).String()
}
