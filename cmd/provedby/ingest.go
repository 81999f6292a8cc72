package main

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/api"
)

func newIngest(a *app) *cobra.Command {
	var server, db string
	var told qa.IngestRequest
	cmd := &cobra.Command{
		Use:   "ingest [TIER=]FILE...",
		Short: "Store test reports as a run of the QA service",
		Long: `Store test reports as one run, with its branch, commit and CI run, which are taken
from the CI variables or from git. A file may also be a catalog: the output of
"playwright test --list --reporter=json" or of "vitest list --json".

A run with uncommitted changes counts only for this work tree, while it is
unchanged. Failing tests are results too, so it exits 0 on them.`,
		Example: `  provedby ingest junit.xml
  provedby ingest --server https://qa.example.org --suite fast reports/vitest.json
  npx vitest list --json | provedby ingest -`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts := a.serviceOptions(db)
			req, err := ingestRequest(cmd.Context(), opts, told, args)
			if err != nil {
				return err
			}
			var stored *qa.Ingested
			if cmd.Flags().Changed("server") {
				stored, err = ingestRemotely(cmd.Context(), server, req)
			} else {
				stored, err = ingestLocally(cmd.Context(), opts, req)
			}
			if err != nil {
				return err
			}
			err = a.show(stored, func(out printer) { printIngested(out, stored) })
			if !a.json {
				a.noteWhereItCounts(stored, req)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&server, "server", "",
		"post to the service at `URL`, with PROVEDBY_TOKEN (default: write to the project's database)")
	flags.StringSliceVar(&told.SuiteIDs, "suite", nil, "the reports hold all of the suite `ID`")
	flags.BoolVar(&told.Prune, "prune", false,
		"take all that the reports lack of the suite, or else of their tiers, for deleted, even a failing test")
	flags.StringVar(&told.Branch, "branch", "", "the `BRANCH` that was tested")
	flags.StringVar(&told.Commit, "commit", "", "the `COMMIT` that was tested")
	flags.StringVar(&told.CIRunID, "run-id", "", "add to the run with this `ID`, as the shards of one run do")
	addDBFlag(cmd, &db)
	a.addJSONFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("server", "db")
	return cmd
}

// ingestRequest reads the reports. What the flags have not told of their run comes from CI or from git.
func ingestRequest(
	ctx context.Context, opts qa.Options, told qa.IngestRequest, args []string,
) (qa.IngestRequest, error) {
	req, err := opts.LocalRun(ctx, args)
	if !strings.HasPrefix(req.Commit, told.Commit) {
		// The run took place elsewhere, so this work tree says nothing of it.
		req.Commit = told.Commit
		req.CommittedAt = time.Time{}
		req.Dirty = false
		req.WorkTree = nil
	}
	req.Outdated = req.Outdated && told.Commit == "" // the caller knows which code it tested
	req.Branch = cmp.Or(told.Branch, req.Branch)
	req.CIRunID = cmp.Or(told.CIRunID, req.CIRunID)
	req.SuiteIDs = told.SuiteIDs
	req.Prune = told.Prune
	return req, err
}

func ingestRemotely(ctx context.Context, server string, req qa.IngestRequest) (*qa.Ingested, error) {
	client, err := api.NewClient(server, serviceToken())
	if err != nil {
		return nil, err
	}
	return client.Ingest(ctx, req)
}

func ingestLocally(ctx context.Context, opts qa.Options, req qa.IngestRequest) (*qa.Ingested, error) {
	service, err := qa.Open(ctx, opts)
	if err != nil {
		return nil, err
	}
	stored, err := service.Ingest(ctx, req)
	return stored, errors.Join(err, service.Close())
}

func printIngested(out printer, stored *qa.Ingested) {
	verb := "Stored"
	if stored.Duplicate {
		verb = "Already stored:"
	}
	if run := stored.Run; run != nil {
		c := run.Counts
		out.linef("%s run %s on %s: %d pass, %d fail, %d flaky, %d skip",
			verb, run.ID, stored.Branch, c.Pass, c.Fail, c.Flaky, c.Skip)
	}
	if stored.Run == nil || stored.Listed > 0 {
		out.linef("%s a catalog of %d tests on %s", verb, stored.Listed, stored.Branch)
	}
}

// noteWhereItCounts says so if a run does not count in full for the default branch.
func (a *app) noteWhereItCounts(stored *qa.Ingested, req qa.IngestRequest) {
	switch {
	case req.Outdated:
		a.remarkf("note: code was written after the report, so only what did not pass counts; " +
			"run the tests again, or name the --commit that they ran on")
	case req.WorkTree != nil:
		a.remarkf("note: there are uncommitted changes, so this counts only for this work tree, while it is unchanged")
	case req.Dirty:
		a.remarkf("note: the job changed files that git tracks, so only what did not pass counts; " +
			"restore them before you ingest")
	case !stored.Default:
		a.remarkf("note: %s is not the default branch, so this counts only for that branch; "+
			"sourceBranch in the registry sets the default", stored.Branch)
	}
}
