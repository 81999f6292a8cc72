package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/internal/gcpace"
	"github.com/provedby/provedby/internal/loopback"
	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/api"
	"github.com/provedby/provedby/qa/mcp"
	"github.com/provedby/provedby/qa/ui"
)

func newServe(a *app) *cobra.Command {
	var listen, db string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the QA API, the MCP tools and the dashboard",
		Long: `Serve the project's behaviours, tests, runs and plans: the API under /v1, the MCP
tools at /mcp, and the dashboard. It reads the project again when its files change.

On loopback it needs no token. It listens elsewhere only with PROVEDBY_TOKEN set.`,
		Example: `  provedby serve
  provedby serve --report junit.xml
  PROVEDBY_TOKEN=... provedby serve --listen :8790 --db /var/lib/provedby/qa.db`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), listen, db) },
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:8790", "the `HOST:PORT` to listen on")
	addDBFlag(cmd, &db)
	a.addReportFlag(cmd)
	return cmd
}

func addDBFlag(cmd *cobra.Command, db *string) {
	cmd.Flags().StringVar(db, "db", "", "the database `FILE` (default: .provedby/qa.db)")
}

func serviceToken() string { return strings.TrimSpace(os.Getenv("PROVEDBY_TOKEN")) }

// serviceOptions leaves the reports to the service, which stores them as a run.
func (a *app) serviceOptions(db string) qa.Options {
	return qa.Options{Dir: ".", Project: a.options(), DB: db, Reports: a.reports}
}

func (a *app) serve(ctx context.Context, listen, db string) (err error) {
	if _, _, err := net.SplitHostPort(listen); err != nil {
		return fmt.Errorf("%w; give --listen a host and a port, such as 127.0.0.1:8790", err)
	}
	access := api.Access{Token: serviceToken(), AnyHost: !loopback.Is(listen)}
	if access.AnyHost && access.Token == "" {
		return fmt.Errorf("other machines could reach %s; set PROVEDBY_TOKEN, or listen on 127.0.0.1", listen)
	}
	listener, err := net.Listen("tcp", listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer func() { _ = listener.Close() }() // for an error before it is served
	opts := a.serviceOptions(db)
	opts.Follow = true
	gcpace.FavourSpeed()
	service, err := qa.Open(ctx, opts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, service.Close()) }()
	a.diagnose(service.Project().Diagnostics)
	if _, err := service.Health(ctx); err != nil {
		return err
	}

	// While an ingest keeps all of Go's processors busy, the network is polled only
	// every 10 ms. With a few to spare, the system's scheduler lets requests in.
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 4)
	}
	routes := api.New(service, currentVersion())
	a.printf("Serving on http://%s\n", listener.Addr())
	return serveUntilDone(ctx, listener, routes.Handler(access, mcp.Handler(routes), ui.New(service, access)))
}

func serveUntilDone(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       5 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(listener) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		// A trigger that is under way has this long to be answered and recorded.
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 20*time.Second)
		defer cancel()
		return server.Shutdown(grace)
	}
}
