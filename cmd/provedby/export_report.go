package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/provedby/provedby/generator/audit"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/internal/atomicfile"
	"github.com/provedby/provedby/internal/chrome"
)

func (a *app) exportReport(ctx context.Context, p *project.Project, job exportJob) error {
	if err := checkOutputFile(p, job.out); err != nil {
		return err
	}
	var warnings trace.Diagnostics
	write := func(w io.Writer) (err error) {
		warnings, err = audit.Report(w, p, job.Options)
		return err
	}
	var err error
	switch ext := strings.ToLower(filepath.Ext(job.out)); {
	case job.out == "-":
		err = write(a.stdout)
	case ext == ".html" || ext == ".htm":
		err = atomicfile.Stream(job.out, write)
	case ext == ".pdf":
		err = printReport(ctx, write, job.out)
	default:
		return fmt.Errorf("a report is HTML or PDF, and %s is named as neither; name it FILE.html or FILE.pdf", job.out)
	}
	if errors.Is(err, audit.ErrBrokenSite) {
		return failedCheck{err}
	}
	if err != nil {
		return err
	}
	if job.Tree.Dirty() {
		warnings.Warnf("uncommitted", "", 0, "the report's cover says that the tree has uncommitted changes (%s); "+
			"commit them, or have git ignore them", view.Some(job.Tree.Changed, 3))
	}
	a.diagnose(warnings)
	if job.out == "-" {
		return nil
	}
	written := exported{File: job.out, Totals: trace.Tally(p.Requirements)}
	return a.show(written, func(out printer) {
		out.linef("%s: %s (%s)", job.out, verifiedShare(written.Totals), p.ResultsFrom())
	})
}

func printReport(ctx context.Context, write func(io.Writer) error, file string) error {
	browser, err := chrome.Find()
	if err != nil {
		return fmt.Errorf("a PDF is printed by a browser, and %w. Or write FILE.html, and print that", err)
	}
	return audit.PrintPDF(ctx, browser, write, file)
}
