package main

import (
	"context"
	"errors"
	"os"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/api"
	"github.com/provedby/provedby/qa/mcp"
)

func newMCP(a *app) *cobra.Command {
	var server, db string
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Give a coding agent the QA tools, over stdio",
		Long: `Speak the Model Context Protocol on standard input and output. The tools answer
from the project in this folder, for the checked-out branch and its uncommitted
changes, or from the service at --server.`,
		Example: `  provedby -C path/to/project mcp
  PROVEDBY_TOKEN=... provedby mcp --server https://qa.example.org`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("server") {
				client, err := api.NewClient(server, serviceToken())
				if err != nil {
					return err
				}
				return a.speakMCP(cmd.Context(), api.New(nil, currentVersion()), client)
			}
			opts := a.serviceOptions(db)
			opts.Follow = true
			opts.CheckedOut = true
			service, err := qa.Open(cmd.Context(), opts)
			if err != nil {
				return err
			}
			routes := api.New(service, currentVersion())
			routes.AddLocal(service)
			return errors.Join(a.speakMCP(cmd.Context(), routes, routes), service.Close())
		},
	}
	cmd.Flags().StringVar(&server, "server", "", "use the service at `URL`")
	addDBFlag(cmd, &db)
	a.addReportFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("server", "db")
	cmd.MarkFlagsMutuallyExclusive("server", "report")
	return cmd
}

func (a *app) speakMCP(ctx context.Context, described *api.API, caller api.Caller) error {
	transport := &sdk.IOTransport{Reader: os.Stdin, Writer: watchedStdout{a}}
	err := mcp.NewServer(described.OpenAPI(), caller).Run(ctx, transport)
	if ctx.Err() != nil {
		return nil //nolint:nilerr // a signal is a normal way to end
	}
	return err
}
