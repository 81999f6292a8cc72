package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/read/evidence"
	"github.com/provedby/provedby/generator/store"
	"github.com/provedby/provedby/generator/trace"
)

var errStale = errors.New(
	"the stored evidence is stale; run `provedby evidence` without --check, and commit what it writes")

func newEvidence(a *app) *cobra.Command {
	opts := store.Options{Getenv: os.Getenv, Now: time.Now, Stdout: a.stdout, Stderr: a.stderr}
	cmd := &cobra.Command{
		Use:   "evidence [[TIER=]FILE...]",
		Short: "Write the evidence sets from reports, or from one run of the suites",
		Long: `Write the results of a run into the evidence sets, to be committed. The run is the
given reports or, with none, one run of each suite that has a run command and is
neither paid nor disabled. Its tiers are replaced, and the others are kept. The
tests of deleted files are dropped, and a git conflict in a set or in the accepted
texts is merged. A renamed group is one line, and --verbose lists its tests.

Failing tests are evidence too, so the exit code is 0 on them. With --check it is
1 where the stored evidence differs from the run.`,
		Example: `  provedby evidence
  provedby evidence vitest.json 'browser=shards/*.xml'
  go test -json ./... | provedby evidence --check -`,
		RunE: func(cmd *cobra.Command, reports []string) error {
			opts.Project = a.options()
			opts.Reports = reports
			if a.json {
				opts.Stdout = a.stderr // so that the suites' output stays out of the JSON
			}
			outcome, err := store.Evidence(cmd.Context(), ".", opts)
			if err != nil {
				return err
			}
			a.diagnose(outcome.Warnings)
			result := evidenceResult{
				Tiers: outcome.Tiers, Tests: len(outcome.Tests), Changes: outcome.Changes,
				Written: outcome.Written, Merged: outcome.Merged,
			}
			err = a.show(result, func(out printer) { a.printEvidence(out, outcome, opts.Check) })
			if err == nil && opts.Check && len(outcome.Changes) > 0 {
				return failedCheck{errStale}
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&opts.Check, "check", false, "write nothing, name each test that differs, and exit 1 if any does")
	flags.BoolVar(&opts.Update, "update", false, "refresh baselines first, with each suite's update command")
	flags.BoolVar(&opts.Prune, "prune", false, "drop the stored tests that a short run lacks, even failing ones")
	flags.BoolVar(&opts.Partial, "partial", false,
		"the run is of some tests only, so the others keep their stored results")
	flags.BoolVar(&opts.Restamp, "restamp", false, "record the run's time and commit even where no result changed")
	cmd.MarkFlagsMutuallyExclusive("check", "update")
	cmd.MarkFlagsMutuallyExclusive("check", "restamp")
	a.addJSONFlag(cmd)
	return cmd
}

func (a *app) printEvidence(out printer, outcome *store.Outcome, check bool) {
	changes := outcome.Changes
	if !a.verbose {
		changes = evidence.Summary(changes)
	}
	added := 0
	for _, c := range changes {
		kind := string(c.Kind)
		text := c.Title
		switch {
		case c.Kind == evidence.New && !check:
			added++
			continue
		case c.Kind == evidence.Missing && !check:
			kind = "dropped"
		case c.Kind == evidence.Renamed:
			text = c.Was + " -> " + text
		}
		if c.Detail != "" {
			text += " (" + c.Detail + ")"
		}
		out.linef("%-8s %s: %s", kind, c.Tier, text)
	}
	for _, file := range outcome.Merged {
		out.linef("merged   %s (stage it with `git add`)", file)
	}
	for _, file := range outcome.Written {
		out.linef("wrote    %s", file)
	}
	counts := map[trace.Status]int{}
	for _, t := range outcome.Tests {
		counts[t.Status]++
	}
	state := "the stored evidence is current"
	if len(outcome.Written) > 0 {
		state = fmt.Sprintf("%d new", added)
	} else if len(outcome.Changes) > 0 {
		state = fmt.Sprintf("differences from the stored evidence: %d", len(outcome.Changes))
	}
	tiers := cmp.Or(strings.Join(outcome.Tiers, ", "), "no run")
	out.linef("%s: %s; %s", tiers, resultCounts(len(outcome.Tests), counts), state)
}

// evidenceResult is what `evidence --json` prints.
type evidenceResult struct {
	Tiers   []string          `json:"tiers"`
	Tests   int               `json:"tests"`
	Changes []evidence.Change `json:"changes"`
	Written []string          `json:"written"`
	Merged  []string          `json:"merged"`
}
