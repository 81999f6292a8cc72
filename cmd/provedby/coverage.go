package main

import (
	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/store"
)

func newCoverage(a *app) *cobra.Command {
	return a.syncCommand(store.Coverage, &cobra.Command{
		Use:   "coverage",
		Short: "Generate the coverage tables from the stored evidence",
		Long: `Write into each module's coverage document a table of the tests that trace to its
requirements. The tables stand between two markers. Prose and hand-written rows
stay as they are, and no verdict changes.

--check exits 1 if a document's tables do not show the stored evidence.`,
		Example: `  provedby coverage
  provedby coverage --check`,
	})
}
