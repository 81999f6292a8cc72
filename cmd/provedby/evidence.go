package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/evidence"
	"github.com/provedby/provedby/generator/record"
	"github.com/provedby/provedby/generator/trace"
)

var _ = register(newEvidence)

func newEvidence(a *app) *cobra.Command {
	opts := record.Options{Getenv: os.Getenv, Now: time.Now}
	cmd := &cobra.Command{
		Use:   "evidence [[TIER=]FILE...]",
		Short: "Write the evidence sets from reports, or from one run of the suites",
		Long: `Write the results of a run into the evidence sets, to be committed. The run is the
given reports or, with none, one run of each suite that has a run command and is
neither paid nor disabled. Its tiers are replaced, and the others are kept.

Failing tests are evidence too, so the exit code is 0 on them. With --check it is
1 where the stored evidence differs from the run.`,
		Example: `  provedby evidence
  provedby evidence vitest.json 'browser=shards/*.xml'
  go test -json ./... | provedby evidence --check -`,
		RunE: func(cmd *cobra.Command, reports []string) (err error) {
			if opts.Project, err = a.options(); err != nil {
				return err
			}
			opts.Reports, opts.Stdout, opts.Stderr = reports, a.stdout, a.stderr
			if a.json {
				opts.Stdout = a.stderr
			}
			out, err := record.Evidence(cmd.Context(), ".", opts)
			if err != nil {
				return err
			}
			a.diagnose(out.Warnings)
			if a.json {
				err = a.printJSON(evidenceJSON(out))
			} else {
				err = a.printEvidence(out, opts.Check)
			}
			if err == nil && opts.Check && len(out.Changes) > 0 {
				return checkFailed(errors.New("the stored evidence is stale; run `provedby evidence` without --check, and commit what it writes"))
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&opts.Check, "check", false, "write nothing, name each test that differs, and exit 1 if any does")
	cmd.Flags().BoolVar(&opts.Update, "update", false, "refresh baselines first, with each suite's update command")
	cmd.Flags().BoolVar(&opts.Prune, "prune", false, "drop the stored tests of a file that still exists, and that the run lacks")
	cmd.MarkFlagsMutuallyExclusive("check", "update")
	a.addJSONFlag(cmd)
	return cmd
}

func (a *app) printEvidence(outcome *record.Outcome, check bool) error {
	out := bufio.NewWriterSize(a.stdout, 1<<16)
	printf := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format, args...) } // Flush has the error
	added := 0
	for _, c := range outcome.Changes {
		kind, text := string(c.Kind), c.Test().FullTitle()
		switch {
		case c.Kind == evidence.New && !check:
			added++
			continue
		case c.Kind == evidence.Missing && !check:
			kind = "dropped"
		case c.Kind == evidence.Renamed:
			text = c.Stored.FullTitle() + " -> " + text
		}
		if detail := c.Detail(); detail != "" {
			text += " (" + detail + ")"
		}
		printf("%-8s %s: %s\n", kind, oneLine(c.Test().Tier), oneLine(text))
	}
	for _, file := range outcome.Written {
		printf("wrote    %s\n", oneLine(file))
	}
	counts := map[trace.Status]int{}
	for _, t := range outcome.Tests {
		counts[t.Status]++
	}
	printf("%s: %s; ", oneLine(strings.Join(outcome.Tiers, ", ")), resultCounts(len(outcome.Tests), counts))
	switch {
	case check && len(outcome.Changes) > 0:
		printf("differences from the stored evidence: %d\n", len(outcome.Changes))
	case len(outcome.Written) == 0:
		printf("the stored evidence is current\n")
	default:
		printf("%d new\n", added)
	}
	return out.Flush()
}

func evidenceJSON(out *record.Outcome) any {
	type change struct {
		Kind   evidence.Kind `json:"kind"`
		Tier   string        `json:"tier"`
		Title  string        `json:"title"`
		File   string        `json:"file"`
		Was    string        `json:"was"`
		Detail string        `json:"detail"`
	}
	changes := make([]change, len(out.Changes))
	for i, c := range out.Changes {
		changes[i] = change{Kind: c.Kind, Tier: c.Test().Tier, Title: c.Test().FullTitle(), File: c.Test().File, Detail: c.Detail()}
		if c.Kind == evidence.Renamed {
			changes[i].Was = c.Stored.FullTitle()
		}
	}
	return struct {
		Tiers   []string `json:"tiers"`
		Tests   int      `json:"tests"`
		Changes []change `json:"changes"`
		Written []string `json:"written"`
	}{out.Tiers, len(out.Tests), changes, out.Written}
}
