package main

import (
	"bufio"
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

func newEvidence(a *app) *cobra.Command {
	opts := store.Options{Getenv: os.Getenv, Now: time.Now}
	cmd := &cobra.Command{
		Use:   "evidence [[TIER=]FILE...]",
		Short: "Write the evidence sets from reports, or from one run of the suites",
		Long: `Write the results of a run into the evidence sets, to be committed. The run is the
given reports or, with none, one run of each suite that has a run command and is
neither paid nor disabled. Its tiers are replaced, and the others are kept. The
tests of deleted files are dropped, and a git conflict in a set or in the accepted
texts is merged.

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
			out, err := store.Evidence(cmd.Context(), ".", opts)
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
	cmd.Flags().BoolVar(&opts.Prune, "prune", false, "drop the stored tests that a short run lacks, even failing ones")
	cmd.Flags().BoolVar(&opts.Partial, "partial", false,
		"the run is of some tests only, so the others keep their stored results")
	cmd.Flags().BoolVar(&opts.Restamp, "restamp", false, "record the run's time and commit even where no result changed")
	cmd.MarkFlagsMutuallyExclusive("check", "update")
	cmd.MarkFlagsMutuallyExclusive("check", "restamp")
	a.addJSONFlag(cmd)
	return cmd
}

func (a *app) printEvidence(outcome *store.Outcome, check bool) error {
	out := bufio.NewWriterSize(a.stdout, 1<<16)
	printf := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format, args...) } // Flush has the error
	added := 0
	for _, c := range outcome.Changes {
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
		printf("%-8s %s: %s\n", kind, oneLine(c.Tier), oneLine(text))
	}
	for _, file := range outcome.Merged {
		printf("merged   %s (stage it with `git add`)\n", oneLine(file))
	}
	for _, file := range outcome.Written {
		printf("wrote    %s\n", oneLine(file))
	}
	counts := map[trace.Status]int{}
	for _, t := range outcome.Tests {
		counts[t.Status]++
	}
	tiers := cmp.Or(strings.Join(outcome.Tiers, ", "), "no run")
	printf("%s: %s; ", oneLine(tiers), resultCounts(len(outcome.Tests), counts))
	switch {
	case len(outcome.Written) > 0:
		printf("%d new\n", added)
	case len(outcome.Changes) > 0:
		printf("differences from the stored evidence: %d\n", len(outcome.Changes))
	default:
		printf("the stored evidence is current\n")
	}
	return out.Flush()
}

func evidenceJSON(out *store.Outcome) any {
	return struct {
		Tiers   []string          `json:"tiers"`
		Tests   int               `json:"tests"`
		Changes []evidence.Change `json:"changes"`
		Written []string          `json:"written"`
		Merged  []string          `json:"merged"`
	}{out.Tiers, len(out.Tests), out.Changes, out.Written, out.Merged}
}
