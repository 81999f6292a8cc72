package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/store"
)

// syncFunc brings one generated file for each module up to date or, with check, only compares it.
type syncFunc func(ctx context.Context, dir string, opts project.Options, check bool) ([]store.Item, error)

// syncCommand gives a command the flags and the action that requirements and coverage share.
func (a *app) syncCommand(sync syncFunc, cmd *cobra.Command) *cobra.Command {
	check := cmd.Flags().Bool("check", false, "write nothing, and exit 1 if a file is stale")
	a.addJSONFlag(cmd)
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		items, err := sync(cmd.Context(), ".", a.options(), *check)
		if err != nil {
			return err
		}
		err = a.show(map[string]any{"modules": items}, func(out printer) { printItems(out, items) })
		for _, item := range items {
			if item.State == store.Stale && err == nil {
				return failedCheck{
					fmt.Errorf("%s is stale; run `%s`, and commit what it writes", item.File, cmd.CommandPath()),
				}
			}
		}
		return err
	}
	return cmd
}

func printItems(out printer, items []store.Item) {
	for _, item := range items {
		line := item.File
		if item.State == store.Skipped {
			line = item.Module
		}
		if item.Note != "" && item.State != store.Written {
			line += ": " + item.Note
		}
		out.linef("%-8s %s", item.State, line)
		if item.Note != "" && item.State == store.Written {
			continue // the file is new, so each of its IDs would be listed as added
		}
		for _, c := range item.Changes {
			out.linef("  %s: %s", c.Kind, c.ID)
			if strings.HasSuffix(c.Kind, "changed") {
				out.linef("    - %s", c.Before)
				out.linef("    + %s", c.After)
			}
		}
	}
}
