package main

import (
	"errors"

	"github.com/spf13/cobra"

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

func (a *app) givenReports() ([]*report.Report, error) {
	if len(a.reports) == 0 {
		return nil, nil
	}
	return report.Load(".", a.reports)
}
