package main

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator"
	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/report"
)

// addReportFlag lets a command take results from reports, in place of stored ones.
func (a *app) addReportFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&a.reports, "report", nil,
		"use the results in `[TIER=]FILE` in place of the stored ones of that tier (repeatable, takes globs)")
	cmd.Flags().BoolVar(&a.partial, "partial", false,
		"the reports are of some tests only, so the others keep their stored results")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if a.partial && len(a.reports) == 0 {
			return errors.New("--partial is for the reports of a partial run; name them with --report FILE")
		}
		return nil
	}
}

// options turns the flags into the options of a project, with no reports.
func (a *app) options() project.Options {
	matrices := cmp.Or(a.matrices, os.Getenv("REQUIREMENTS_SRC"))
	return project.Options{Config: a.config, Matrices: matrices, Partial: a.partial}
}

// optionsWithReports also reads the reports that --report names.
func (a *app) optionsWithReports() (opts project.Options, err error) {
	opts = a.options()
	if len(a.reports) > 0 {
		opts.Reports, err = report.Load(".", a.reports)
	}
	return opts, err
}

// open reads the project, and leaves its warnings to the caller.
func (a *app) open() (*project.Project, error) {
	opts, err := a.optionsWithReports()
	if err != nil {
		return nil, err
	}
	return generator.Load(".", opts)
}

// load reads the project, and prints its warnings.
func (a *app) load() (*project.Project, error) {
	p, err := a.open()
	if err == nil {
		a.diagnose(p.Diagnostics)
	}
	return p, err
}

// openWithBase is open, with the same project at a git ref. The caller closes the base.
func (a *app) openWithBase(ctx context.Context, ref string) (*change.Base, *project.Project, error) {
	opts, err := a.optionsWithReports()
	if err != nil {
		return nil, nil, err
	}
	return change.Open(ctx, ".", ref, opts)
}
