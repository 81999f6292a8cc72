package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/audit"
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
			err = a.show(v, func(out printer) { printVerification(out, v) })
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

func printVerification(out printer, v *audit.Verification) {
	if !v.Intact {
		for _, problem := range v.Problems {
			out.linef("%s", problem)
		}
		out.write("\nThe bundle is not as it was written. Get it again from its sender.\n")
		return
	}
	out.linef("All %d files are as the manifest lists them.", v.Files)
	printVerdicts(out, v)
	out.linef("Results: %s", v.Origin.Results)
	out.linef("Commit:  %s", v.Origin.Checkout())
	out.linef("SHA-256: %s", v.Digest)
	if v.Pinned {
		out.linef("That is the digest that was given.")
	} else {
		out.linef("No --digest was given: compare this one with its sender's.")
	}
}

// printVerdicts says what the inputs of an intact bundle give.
func printVerdicts(out printer, v *audit.Verification) {
	const older = "An earlier release made this bundle, and today's rules"
	switch {
	case v.Older != nil && v.Older.Unread != "":
		out.linef("%s cannot read its inputs, so no verdict was computed:", older)
		out.linef("  %s", v.Older.Unread)
	case v.Older != nil && len(v.Older.Differences) > 0:
		out.linef("%s give other verdicts: %s.", older, verifiedShare(v.Totals))
		for _, d := range v.Older.Differences {
			out.linef("  %s: %s in the bundle, %s today", d.ID, cmp.Or(d.Shown, "not counted"), cmp.Or(d.Today, "not counted"))
		}
	default:
		out.linef("The inputs give the verdicts that it shows: %s.", verifiedShare(v.Totals))
	}
}
