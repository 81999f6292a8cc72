package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/starter"
)

func newInit(a *app) *cobra.Command {
	var opts starter.Options
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Start a project: a registry, a matrix and three workflows",
		Long: `Write a commented provedby.yaml with a suite for each test runner in use (Go, Vitest,
Jest, Playwright, pytest, testthat), a starter matrix, and three workflows for
GitHub Actions. Where there is a registry already, write only the workflows.

No file that exists is changed.`,
		Example: `  provedby init
  provedby init --matrix specs/requirements.xlsx`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if a.config != "" || a.matrices != "" {
				return errors.New("init takes neither --config nor --matrices; name your matrix with --matrix FILE")
			}
			opts.Version = currentVersion()
			result, err := starter.Init(cmd.Context(), ".", opts)
			if err != nil {
				return err
			}
			a.diagnose(result.Warnings)
			return a.show(result, func(out printer) { printInit(out, result, opts.Matrix != "") })
		},
	}
	cmd.Flags().StringVar(&opts.Matrix, "matrix", "", "start from your own matrix `FILE`: Markdown, CSV, TSV or XLSX")
	a.addJSONFlag(cmd)
	return cmd
}

func printInit(out printer, r *starter.Result, ownMatrix bool) {
	for _, name := range r.Written {
		out.linef("wrote  %s", name)
	}
	for _, name := range r.Kept {
		out.linef("kept   %s", name)
	}
	var steps []string
	if r.Matrix != "" && ownMatrix {
		steps = append(steps, "Name the IDs of "+r.Matrix+" in your tests' titles.")
	} else if r.Matrix != "" {
		steps = append(steps, "Write your requirements in "+r.Matrix+", and name their IDs in your tests' titles.")
	}
	run := "Run `provedby evidence`: it runs " + strings.Join(r.Suites, ", ") + " and stores the results."
	if len(r.Suites) == 0 {
		run = "Add a suite that runs your tests to " + r.Registry + ", then run `provedby evidence`."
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
