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
			} else if a.json {
				return a.printJSON(map[string]any{"accepted": outcomes})
			}
			for _, outcome := range outcomes {
				a.printAccepted(outcome)
			}
			return nil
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

// openWithEarlier is open, with the project at a ref or, for none, in recent commits.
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

func (a *app) printAccepted(o gate.Outcome) {
	say := func(text string) { a.printf("%s\n", oneLine(o.ID+": "+text)) }
	switch {
	case !o.Changed:
		say("already accepted by " + o.By)
	case o.Gone:
		say("leaves the count, accepted by " + o.By)
	case len(o.Blocks) > 0:
		for _, file := range o.Blocks {
			say("accepted with the present " + file)
		}
	case o.Was != "":
		say("accepted by " + o.By + ": " + trace.MarkedDiff(o.Was, o.Text))
	default:
		say("accepted by " + o.By)
	}
}
