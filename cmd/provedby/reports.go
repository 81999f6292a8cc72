package main

import (
	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/report"
)

// addReportFlag lets a command take results from reports, in place of stored ones.
func (a *app) addReportFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&a.reports, "report", nil,
		"use the results in `[TIER=]FILE` in place of the stored ones of that tier (repeatable, takes globs)")
}

func (a *app) givenReports() ([]*report.Report, error) {
	if len(a.reports) == 0 {
		return nil, nil
	}
	return report.Load(".", a.reports)
}
