package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/starter"
	"github.com/provedby/provedby/generator/trace"
)

func newInit(a *app) *cobra.Command {
	var opts starter.Options
	var fromTests bool
	cmd := &cobra.Command{
		Use:   "init [--from-tests [TIER=]REPORT...]",
		Short: "Start a project: find its requirements and tests, and write a registry",
		Long: `Find the project's requirements, in any format that provedby reads, and its test
runners (Go, Vitest, Jest, Playwright, pytest, testthat, Maven, Gradle), in each
package. Write a commented provedby.yaml for them, and three workflows for GitHub
Actions. Then print the first verdicts. Where there is a registry already, write
only the workflows.

A project with no requirements gets a starter matrix. With --from-tests, it gets
a drafted requirement for each group of the reports' tests that prove nothing.
A draft is partial at best until its text is rewritten.

No file that exists is changed.`,
		Example: `  provedby init
  provedby init --matrix specs/requirements.xlsx
  provedby init --from-tests junit.xml browser=playwright.json`,
		RunE: func(cmd *cobra.Command, reports []string) (err error) {
			switch {
			case a.config != "" || a.matrices != "":
				return errors.New("init takes neither --config nor --matrices; name your matrix with --matrix FILE")
			case fromTests != (len(reports) > 0):
				return errors.New("init takes reports after --from-tests, and no other arguments; " +
					"write `provedby init` or `provedby init --from-tests junit.xml`")
			case fromTests:
				opts.Reports, err = report.Load(".", reports)
			}
			if err != nil {
				return err
			}
			opts.Version = currentVersion()
			result, err := starter.Init(cmd.Context(), ".", opts)
			if err != nil {
				return err
			}
			return a.showInit(result, opts)
		},
	}
	cmd.Flags().StringVar(&opts.Matrix, "matrix", "", "take the requirements from this `FILE` or folder only")
	cmd.Flags().BoolVar(&fromTests, "from-tests", false, "draft requirements from the tests of the reports that follow")
	a.addJSONFlag(cmd)
	return cmd
}

// started is the output of init.
type started struct {
	*starter.Result
	// Totals are the first verdicts. There are none where the project has an error, or had a registry.
	Totals trace.Totals `json:"totals"`

	project *project.Project
	isNew   bool
}

func (a *app) showInit(result *starter.Result, opts starter.Options) error {
	s := started{Result: result, isNew: slices.Contains(result.Written, result.Registry)}
	if s.isNew {
		var err error
		s.project, err = generator.Load(".", project.Options{Reports: opts.Reports})
		faults, isFault := errors.AsType[trace.Diagnostics](err)
		switch {
		case isFault:
			s.Warnings = append(s.Warnings, faults...)
		case err != nil:
			return err
		default:
			s.Totals = trace.Tally(s.project.Requirements)
		}
	}
	a.diagnose(s.Warnings)
	if a.json {
		return a.printJSON(s)
	}
	out := a.newPrinter()
	s.printFiles(out)
	if s.project != nil && len(s.Sources)+len(s.Drafts) > 0 {
		out.write("\n")
		if err := out.Flush(); err != nil {
			return err
		}
		a.printTotals(s.project)
		if slices.ContainsFunc(s.project.Tests, func(t *trace.Test) bool { return t.NotRun }) {
			out.write("The tests that comments link count as skipped until they have run.\n")
		}
	}
	s.printSteps(out)
	return out.Flush()
}

func (s *started) printFiles(out printer) {
	const mostLeftOut = 10
	for _, name := range s.Sources {
		out.linef("found  %s", name)
	}
	for _, left := range s.LeftOut[:min(len(s.LeftOut), mostLeftOut)] {
		out.linef("left   %s: %s", left.File, left.Reason)
	}
	if more := len(s.LeftOut) - mostLeftOut; more > 0 {
		out.linef("left   %d more, which --json lists", more)
	}
	for _, name := range s.Written {
		out.linef("wrote  %s", name)
	}
	for _, name := range s.Kept {
		out.linef("kept   %s", name)
	}
}

func (s *started) printSteps(out printer) {
	steps := s.stepsToLink()
	run := "Run `provedby evidence`: it runs " + strings.Join(s.Suites, ", ") + " and stores the results."
	if len(s.Suites) == 0 {
		run = "Add a suite that runs your tests to " + s.Registry + ", then run `provedby evidence`."
	}
	steps = append(steps, run,
		"See the site with `provedby preview`, then commit and push.",
		"After the first CI run, choose the branch gh-pages under Settings > Pages on GitHub.")
	out.write("\nNext:\n")
	for i, step := range steps {
		out.linef("  %d. %s", i+1, step)
	}
	out.write("\nA GitHub Pages site is public, even where the repository is private.\n")
}

// stepsToLink says what the requirements and their links still need.
func (s *started) stepsToLink() (steps []string) {
	if s.isNew && s.project == nil {
		return []string{"Mend the errors above, or take their files out of " + s.Registry + "."}
	}
	if len(s.LeftOut) > 0 {
		steps = append(steps, "If a file that was left holds requirements, add it to "+s.Registry+".")
	}
	switch {
	case s.Drafts != "":
		steps = append(steps, "Rewrite each draft in "+s.Drafts+" as what the product must do. Until then it is partial.")
	case !s.isNew:
		return nil
	case len(s.Sources) == 0:
		steps = append(steps, "Write your requirements in "+s.Matrix+", and name their IDs in your tests' titles.")
	case s.Totals[trace.Untested] == s.Totals.Counted():
		ids := cmp.Or(s.Matrix, "the requirements")
		steps = append(steps, "Name the IDs of "+ids+" in your tests, or find the links with `provedby suggest`.")
	}
	if s.project != nil && len(s.project.Diagnostics) > 0 {
		steps = append(steps, fmt.Sprintf("Read the warnings (%d) with `provedby status`.", len(s.project.Diagnostics)))
	}
	return steps
}
