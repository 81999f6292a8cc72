package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/store"
)

func newRequirements(a *app) *cobra.Command {
	return a.keeper(store.Requirements, &cobra.Command{
		Use:   "requirements",
		Short: "Copy the matrices into extracts, for when they are out of reach",
		Long: `Copy each module's requirements, with all of their columns, from its matrix into an
extract that the project commits. Where the matrices are in another checkout, the
extracts then give the same verdicts without it.

--check names each ID that is added, removed or changed, and exits 1 if any is.
Where the matrices are out of reach, it checks that the extracts can be read.`,
		Example: `  provedby requirements --matrices ../specs/requirements
  REQUIREMENTS_SRC=../specs/requirements provedby requirements --check`,
	})
}

// keeper completes a command that keeps one generated file for each module.
func (a *app) keeper(keep func(context.Context, string, project.Options, bool) ([]store.Item, error), cmd *cobra.Command) *cobra.Command {
	check := cmd.Flags().Bool("check", false, "write nothing, and exit 1 if a file is stale")
	a.addJSONFlag(cmd)
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		opts, err := a.options()
		if err != nil {
			return err
		}
		items, err := keep(cmd.Context(), ".", opts, *check)
		if err != nil {
			return err
		}
		if a.json {
			err = a.printJSON(map[string]any{"modules": items})
		} else {
			a.printItems(items)
		}
		for _, item := range items {
			if item.State == store.Stale && err == nil {
				return checkFailed(fmt.Errorf("%s is stale; run `%s`, and commit what it writes", item.File, cmd.CommandPath()))
			}
		}
		return err
	}
	return cmd
}

func (a *app) printItems(items []store.Item) {
	var out strings.Builder
	for _, item := range items {
		line := item.File
		if item.State == store.Skipped {
			line = item.Module
		}
		if item.Note != "" && item.State != store.Written {
			line += ": " + item.Note
		}
		fmt.Fprintf(&out, "%-8s %s\n", item.State, oneLine(line))
		if item.Note != "" && item.State == store.Written {
			continue // all of a new file is added
		}
		for _, c := range item.Changes {
			fmt.Fprintf(&out, "  %s: %s\n", c.Kind, oneLine(c.ID))
			if strings.HasSuffix(c.Kind, "changed") {
				fmt.Fprintf(&out, "    - %s\n    + %s\n", oneLine(c.Before), oneLine(c.After))
			}
		}
	}
	a.printf("%s", out.String())
}
