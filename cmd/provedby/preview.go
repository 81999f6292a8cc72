package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/site/preview"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/loopback"
	"github.com/provedby/provedby/internal/watch"
)

func newPreview(a *app) *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use:   "preview",
		Short: "Serve the site on this machine, and reload it on every change",
		Long: `Serve the site on loopback. Each saved file rebuilds it and reloads the open
pages, which show its errors and warnings. Failure text is shown too. Nothing is
written to the project.`,
		Example: `  provedby preview
  provedby preview --report junit.xml --listen 127.0.0.1:0`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !loopback.Is(address) {
				return fmt.Errorf("a preview holds failure text, and listens on loopback alone; "+
					"give --listen as 127.0.0.1:PORT, not %s", address)
			}
			listener, err := net.Listen("tcp", address)
			if err != nil {
				return fmt.Errorf("%w; choose another port with --listen", err)
			}
			return a.preview(cmd.Context(), listener)
		},
	}
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:8791",
		"the loopback `ADDRESS` to serve on; port 0 takes a free one")
	a.addReportFlag(cmd)
	return cmd
}

func (a *app) preview(ctx context.Context, listener net.Listener) error {
	dir, err := os.MkdirTemp("", "provedby-preview-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }() // it is in the temporary folder
	watcher, err := watch.New(".")
	if err != nil {
		return fmt.Errorf("watch the project: %w; raise the system's limit on watched folders", err)
	}
	draft := generator.NewDraft(dir)
	pages := preview.NewServer(dir)
	var last preview.Outcome
	rebuild := func() {
		outcome := pages.Rebuild(func() preview.Outcome {
			a.watchSources(watcher)
			a.watchReports(watcher)
			return a.buildDraft(ctx, draft)
		})
		// The log may be a file of the project, where each line would start another build.
		if outcome != last {
			a.notef("%s%s", outcome.Warnings, outcome.Fault)
		}
		last = outcome
	}
	rebuild()
	server := &http.Server{Handler: pages, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // it ends when the server is closed
	a.printf("Previewing at http://%s/ (Ctrl+C stops it)\n", listener.Addr())
	return errors.Join(watcher.Run(ctx, rebuild), server.Close())
}

// buildDraft brings a draft up to date, and returns what `build` would print of its faults.
func (a *app) buildDraft(ctx context.Context, draft *generator.Draft) (outcome preview.Outcome) {
	var printed strings.Builder
	quiet := *a
	quiet.stderr = &printed
	p, err := quiet.load()
	if err == nil {
		var warnings trace.Diagnostics
		warnings, err = draft.Build(ctx, p)
		quiet.diagnose(warnings)
	}
	if err != nil {
		outcome.Fault = printable(err.Error()) + "\n"
	}
	outcome.Warnings = printed.String()
	return outcome
}

// watchSources watches the sources that are in hidden folders or in another checkout.
func (a *app) watchSources(watcher *watch.Watcher) {
	opts := a.options()
	reg := project.OpenRegistry(".", opts)
	if reg == nil {
		return // loading it says why
	}
	watcher.Include(reg.PathNames())
	if folder := cmp.Or(opts.Matrices, reg.Paths.Matrices); folder != "" {
		_ = watcher.AddTree(folder) // past the system's limit, the rest is still watched
	}
}

// watchReports watches the given reports, which may be in a folder that is otherwise ignored.
func (a *app) watchReports(watcher *watch.Watcher) {
	sources, _ := report.Expand(".", a.reports) // loading them reports any fault
	for _, source := range sources {
		watcher.Add(filepath.Dir(source.Path))
	}
}
