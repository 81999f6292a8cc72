package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/audit"
	"github.com/provedby/provedby/generator/trace"
)

func newVerify(a *app) *cobra.Command {
	var digest string
	cmd := &cobra.Command{
		Use:   "verify BUNDLE",
		Short: "Check an audit bundle, and compute its verdicts again",
		Long: `Check a zip that export bundle wrote. Name each changed, missing or added file,
and compute the verdicts again from the bundled inputs. It needs no project and
no network, and unpacks nothing. Where today's rules give another verdict than a
bundle of an earlier release shows, that is listed, and is no failure.

Without --digest, this shows only that the bundle agrees with itself. It never
shows that the tests were really run.`,
		Example: `  provedby verify evidence.zip
  provedby verify evidence.zip --digest "$DIGEST"`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if digest == "" && cmd.Flags().Changed("digest") {
				return errors.New("--digest is empty; give the SHA-256 that `export bundle` printed")
			}
			v, err := audit.Verify(cmd.Context(), args[0], digest)
			if err != nil {
				return err
			}
			if a.json {
				err = a.printJSON(v)
			} else {
				a.printVerification(v)
			}
			if err == nil && !v.Intact {
				return errCheckFailed
			}
			return err
		},
	}
	cmd.Flags().StringVar(&digest, "digest", "", "the `SHA256` that the zip must have")
	a.addJSONFlag(cmd)
	return cmd
}

func (a *app) printVerification(v *audit.Verification) {
	if !v.Intact {
		var out strings.Builder
		for _, problem := range v.Problems {
			out.WriteString(oneLine(problem.String()) + "\n")
		}
		a.printf("%s\nThe bundle is not as it was written. Get it again from its sender.\n", out.String())
		return
	}
	a.printf("All %d files are as the manifest lists them.\n%s", v.Files, verdictsText(v))
	a.printf("Results: %s\nCommit:  %s\nSHA-256: %s\n", oneLine(v.Source.Results), oneLine(v.Source.Checkout()), v.Digest)
	if v.Pinned {
		a.printf("That is the digest that was given.\n")
	} else {
		a.printf("No --digest was given: compare this one with its sender's.\n")
	}
}

// verdictsText says what the inputs of an intact bundle give.
func verdictsText(v *audit.Verification) string {
	verified := fmt.Sprintf("%d of %d requirements verified", v.Totals[trace.Verified], v.Totals.Counted())
	const older = "An earlier release made this bundle, and today's rules "
	switch {
	case v.Older != nil && v.Older.Unread != "":
		return older + "cannot read its inputs, so no verdict was computed:\n  " + oneLine(v.Older.Unread) + "\n"
	case v.Older == nil || len(v.Older.Differences) == 0:
		return "The inputs give the verdicts that it shows: " + verified + ".\n"
	}
	var out strings.Builder
	out.WriteString(older + "give other verdicts: " + verified + ".\n")
	for _, d := range v.Older.Differences {
		fmt.Fprintf(&out, "  %s: %s in the bundle, %s today\n",
			oneLine(d.ID), oneLine(string(cmp.Or(d.Shown, "not counted"))), cmp.Or(d.Today, "not counted"))
	}
	return out.String()
}
