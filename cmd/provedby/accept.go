package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/gate"
	"github.com/provedby/provedby/generator/trace"
)

func newAccept(a *app) *cobra.Command {
	var request gate.Request
	cmd := &cobra.Command{
		Use:   "accept ID... --by NAME [--reason TEXT]",
		Short: "Accept the present evidence for a changed text",
		Long: `Record that a person has checked that the tests still prove a requirement whose
text, or whose reviewed text block, has changed. For a requirement that was
removed, retired or taken out of the count, that lost a child, or whose Evidence
Type asks for less than it did, record that this was meant.

This adds a dated entry to the log in docs/accepted.json; commit it with the
change. It makes no failing or skipped test pass.`,
		Example: `  provedby accept REQ-7 --by "Ada Lovelace" --reason "Only clearer"
  provedby accept REQ-8 REQ-9 --by ada --base origin/main`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeIDs,
		RunE: func(cmd *cobra.Command, ids []string) error {
			request.IDs = ids
			request.Now = time.Now()
			outcomes, err := gate.Record(cmd.Context(), ".", a.options(), request)
			if err != nil {
				return err
			}
			return a.show(map[string]any{"accepted": outcomes}, func(out printer) {
				for _, outcome := range outcomes {
					printAccepted(out, outcome)
				}
			})
		},
	}
	cmd.Flags().StringVar(&request.By, "by", "", "the `NAME` of the person who accepts (required)")
	cmd.Flags().StringVar(&request.Reason, "reason", "", "the `TEXT` that says why, for the log")
	cmd.Flags().StringVar(&request.Ref, "base", "", "the git `REF` that check compares with (default: recent commits)")
	a.addJSONFlag(cmd)
	return cmd
}

func printAccepted(out printer, o gate.Outcome) {
	switch {
	case !o.Changed:
		out.linef("%s: already accepted by %s", o.ID, o.By)
	case o.Gone:
		out.linef("%s: leaves the count, accepted by %s", o.ID, o.By)
	case len(o.Blocks) > 0:
		for _, file := range o.Blocks {
			out.linef("%s: accepted with the present %s", o.ID, file)
		}
	case o.Was != "":
		out.linef("%s: accepted by %s: %s", o.ID, o.By, trace.MarkedDiff(o.Was, o.Text))
	case o.Children != "":
		out.linef("%s: accepted by %s, with the children %s", o.ID, o.By, o.Children)
	default:
		out.linef("%s: accepted by %s", o.ID, o.By)
	}
}
