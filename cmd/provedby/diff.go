package main

import (
	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/change"
)

func newDiff(a *app) *cobra.Command {
	var markdown bool
	cmd := &cobra.Command{
		Use:   "diff REF",
		Short: "Print what changed in requirements, verdicts and tests since a git ref",
		Long: `Compare the project with itself at the merge base of a git ref and HEAD:
requirements that were added, removed, reworded or moved, their parents, columns
and verdicts, tests, screenshots, and the waivers, acceptances, coverage rows and
registry edits that can turn a gate green.

The ref is read from git with its stored results; the work tree is not touched.
The exit code is 0 whatever changed; use check --base to fail on it.`,
		Example: `  provedby diff origin/main
  provedby diff v1.4.0 --markdown >changes.md
  provedby diff HEAD --report junit.xml --json`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			base, head, err := a.openWithBase(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			defer func() { _ = base.Close() }() // it was only read
			a.diagnose(head.Diagnostics)
			c, err := change.Compare(cmd.Context(), base, head)
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(c.JSON())
			case markdown:
				a.printf("%s", c.Markdown(change.MarkdownOptions{}))
			default:
				a.printf("%s", printable(c.Text()))
			}
			return nil
		},
	}
	a.addReportFlag(cmd)
	a.addJSONFlag(cmd)
	cmd.Flags().BoolVar(&markdown, "markdown", false, "print Markdown that is safe to post")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	return cmd
}
