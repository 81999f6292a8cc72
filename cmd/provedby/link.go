package main

import (
	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/store"
	"github.com/provedby/provedby/generator/view"
)

func newLink(a *app) *cobra.Command {
	var request store.LinkRequest
	cmd := &cobra.Command{
		Use:   "link ID TEST [--tier TIER]",
		Short: "Add a coverage row that traces a test to a requirement",
		Long: `Add a row to the module's coverage document, and print the verdict that follows.

TEST is a title, or words that only one test has. A title less its parameters
means all of its cases. Where several files have the title, put the file before
it, as in FILE::TEST. Without --all, the row matches that test and no other, or
nothing is written.`,
		Example: `  provedby link REQ-7 TestExpiredCoupon
  provedby link REQ-8 'cart.spec.js::shows the total' --tier browser
  provedby link REQ-9 tests/test_tax.py --all`,
		Args: cobra.ExactArgs(2),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return a.completeIDs(cmd, args, typed)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, err := a.optionsWithReports()
			if err != nil {
				return err
			}
			request.ID = args[0]
			request.Test = args[1]
			linked, err := store.Link(cmd.Context(), ".", opts, request)
			if err != nil {
				return err
			}
			a.diagnose(linked.Warnings)
			return a.show(linked, func(out printer) { a.printLinked(out, linked) })
		},
	}
	cmd.Flags().StringVar(&request.Tier, "tier", "", "look only among the tests of `TIER`")
	cmd.Flags().BoolVar(&request.All, "all", false, "link every test that TEST matches, such as a group's or a file's")
	a.addReportFlag(cmd)
	a.addJSONFlag(cmd)
	return cmd
}

func (a *app) printLinked(out printer, l *store.Linked) {
	test := view.WithCases(l.Test, l.Cases)
	if len(l.Rows) == 0 {
		out.linef("%s traces to %s already", test, l.ID)
	} else {
		out.linef("linked %s in %s", test, view.Some(l.Rows, 1))
	}
	out.write(oneLine(l.ID), ": ")
	if l.Was != l.Verdict {
		out.write(string(l.Was), " -> ")
	}
	out.write(a.paint(string(l.Verdict), string(l.Verdict)), "\n")
	if l.Remedy != "" {
		out.linef("  %s", l.Remedy)
	}
	for _, file := range l.Outdated {
		out.linef("  Run `provedby coverage` to bring the generated tables of %s up to date.", file)
	}
}
