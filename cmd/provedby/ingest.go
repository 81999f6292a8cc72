package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/api"
)

var _ = register(newIngest)

func newIngest(a *app) *cobra.Command {
	var server, db string
	var told qa.IngestRequest
	cmd := &cobra.Command{
		Use:   "ingest [TIER=]FILE...",
		Short: "Store test reports as a run of the QA service",
		Long: `Store test reports as one run, with its branch, commit and CI run, which are taken
from the CI variables or from git. A file may also be a catalog: the output of
"playwright test --list --reporter=json" or of "vitest list --json".

The same run is stored once, however often it is sent. Failing tests are results
too, so it exits 0 on them.`,
		Example: `  provedby ingest junit.xml
  provedby ingest --server https://qa.example.org --suite fast reports/vitest.json
  npx vitest list --json | provedby ingest -`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			req, err := ingestRequest(cmd.Context(), told, args)
			if err != nil {
				return err
			}
			var stored *qa.Ingested
			if cmd.Flags().Changed("server") {
				stored, err = ingestRemotely(cmd.Context(), server, req)
			} else {
				stored, err = a.ingestLocally(cmd.Context(), db, req)
			}
			if err != nil {
				return err
			}
			return a.printIngested(stored)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&server, "server", "", "post to the service at `URL`, with PROVEDBY_TOKEN (default: write to the project's database)")
	flags.StringSliceVar(&told.SuiteIDs, "suite", nil, "the reports hold all of the suite `ID`, so the tests of it that they lack are deleted")
	flags.StringVar(&told.Branch, "branch", "", "the `BRANCH` that was tested")
	flags.StringVar(&told.Commit, "commit", "", "the `COMMIT` that was tested")
	flags.StringVar(&told.CIRunID, "run-id", "", "add to the run with this `ID`, as the shards of one run do")
	addDBFlag(cmd, &db)
	a.addJSONFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("server", "db")
	return cmd
}

// ingestRequest fills in what the flags have not told.
func ingestRequest(ctx context.Context, told qa.IngestRequest, args []string) (qa.IngestRequest, error) {
	files, written, err := qa.ReadFiles(".", args)
	req := qa.IngestRequest{Origin: qa.LocalOrigin(ctx, ".", files, os.Getenv), Reports: files, SuiteIDs: told.SuiteIDs}
	if told.Commit != "" && told.Commit != req.Commit {
		req.Commit, req.CommittedAt, req.Dirty = told.Commit, time.Time{}, false
	}
	req.Branch, req.CIRunID = cmp.Or(told.Branch, req.Branch), cmp.Or(told.CIRunID, req.CIRunID)
	req.FinishedAt = written
	return req, err
}

func ingestRemotely(ctx context.Context, server string, req qa.IngestRequest) (*qa.Ingested, error) {
	client, err := api.NewClient(server, serviceToken())
	if err != nil {
		return nil, err
	}
	return client.Ingest(ctx, req)
}

func (a *app) ingestLocally(ctx context.Context, db string, req qa.IngestRequest) (*qa.Ingested, error) {
	service, err := a.openService(ctx, db, false)
	if err != nil {
		return nil, err
	}
	stored, err := service.Ingest(ctx, req)
	return stored, errors.Join(err, service.Close())
}

func (a *app) printIngested(stored *qa.Ingested) error {
	if a.json {
		return a.printJSON(stored)
	}
	verb, branch := "Stored", oneLine(stored.Branch)
	if stored.Duplicate {
		verb = "Already stored:"
	}
	if run := stored.Run; run != nil {
		c := run.Counts
		a.printf("%s run %s on %s: %d pass, %d fail, %d flaky, %d skip\n", verb, oneLine(run.ID), branch, c.Pass, c.Fail, c.Flaky, c.Skip)
	}
	if stored.Run == nil || stored.Listed > 0 {
		a.printf("%s a catalog of %d tests on %s\n", verb, stored.Listed, branch)
	}
	if !stored.Default {
		a.notef("provedby: note: %s is not the default branch, so this counts only where a request names it; sourceBranch in the registry sets the default\n", branch)
	}
	return nil
}
