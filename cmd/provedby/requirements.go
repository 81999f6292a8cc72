package main

import (
	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/store"
)

func newRequirements(a *app) *cobra.Command {
	return a.syncCommand(store.Requirements, &cobra.Command{
		Use:   "requirements",
		Short: "Copy the matrices into extracts, for when they are out of reach",
		Long: `Copy each module's requirements, with all of their columns, from its matrix into an
extract that the project commits. Where the matrices are in another checkout, the
extracts then give the same verdicts without it. A module's GitHub issues are
fetched into its extract, with GITHUB_TOKEN or GH_TOKEN if one is set.

--check names each ID that is added, removed or changed, and exits 1 if any is.
Where the matrices are out of reach, it checks that the extracts can be read.`,
		Example: `  provedby requirements --matrices ../specs/requirements
  REQUIREMENTS_SRC=../specs/requirements provedby requirements --check`,
	})
}
