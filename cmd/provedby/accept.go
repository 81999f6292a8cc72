package main

import (
	"context"
	"iter"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/gate"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/signoff"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/atomicfile"
)

func newAccept(a *app) *cobra.Command {
	var signature gate.Signature
	var ref string
	cmd := &cobra.Command{
		Use:   "accept ID... --by NAME [--reason TEXT]",
		Short: "Accept the present evidence for a changed text",
		Long: `Record that a person has checked that the tests still prove a requirement whose
text, or whose reviewed text block, has changed. For a requirement that was
removed, retired or taken out of the count, or whose Evidence Type asks for less
than it did, record that this was meant.

This adds a dated entry to the log in docs/accepted.json; commit it with the
change. It makes no failing or skipped test pass.`,
		Example: `  provedby accept REQ-7 --by "Ada Lovelace" --reason "Only clearer"
  provedby accept REQ-8 REQ-9 --by ada --base origin/main`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeIDs,
		RunE: func(cmd *cobra.Command, ids []string) error {
			signature.Now = time.Now()
			outcomes, err := a.accept(cmd.Context(), ids, signature, ref)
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
	cmd.Flags().StringVar(&signature.By, "by", "", "the `NAME` of the person who accepts (required)")
	cmd.Flags().StringVar(&signature.Reason, "reason", "", "the `TEXT` that says why, for the log")
	cmd.Flags().StringVar(&ref, "base", "", "the git `REF` that check compares with (default: recent commits)")
	a.addJSONFlag(cmd)
	return cmd
}

func (a *app) accept(ctx context.Context, ids []string, signature gate.Signature, ref string) ([]gate.Outcome, error) {
	unlock, err := project.Lock(ctx, ".")
	if err != nil {
		return nil, err
	}
	defer unlock()
	p, earlier, err := a.openWithEarlier(ctx, ref)
	if err != nil {
		return nil, err
	}
	all, outcomes, err := gate.Accept(p, ids, signature, earlier)
	if err != nil {
		return nil, err
	}
	data, err := signoff.EncodeAccepted(all)
	if err != nil {
		return nil, err
	}
	return outcomes, atomicfile.Write(filepath.FromSlash(p.Registry.Paths.Accepted), data)
}

// openWithEarlier is open, with earlier states of the project: that at a ref or,
// with no ref, those of recent commits.
func (a *app) openWithEarlier(ctx context.Context, ref string) (*project.Project, iter.Seq[*project.Project], error) {
	if ref == "" {
		p, err := a.open()
		return p, change.Earlier(ctx, p), err
	}
	base, p, err := a.openWithBase(ctx, ref)
	if err != nil {
		return nil, nil, err
	}
	return p, slices.Values([]*project.Project{base.Project}), base.Close()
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
	default:
		out.linef("%s: accepted by %s", o.ID, o.By)
	}
}
