package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/audit"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/atomicfile"
)

// exportJob is what the command line asks of export.
type exportJob struct {
	format, out, by string
	audit.Options
}

// exported is what `export --json` prints.
type exported struct {
	File   string       `json:"file"`
	Digest string       `json:"digest,omitempty"`
	Totals trace.Totals `json:"totals"`
}

func newExport(a *app) *cobra.Command {
	var job exportJob
	cmd := &cobra.Command{
		Use:   "export csv|xlsx|json|protocol|report|bundle --out FILE",
		Short: "Write the matrix, the validation report or an audit bundle",
		Long: `Write what an auditor takes away.

  csv       a row for each requirement or, with --by, for each test, chain or acceptance
  xlsx      both directions, with filters and the verdicts in colour
  json      the whole model
  protocol  a workbook to fill in, for the requirements that need manual proof
  report    the validation report, as FILE.html or, with Chrome or Edge, FILE.pdf
  bundle    a zip of the report, the site, their inputs and a SHA-256 manifest; see verify

Equal inputs give equal bytes, but for a PDF. The exit code is 0 whatever the verdicts are.`,
		Example: `  provedby export xlsx --out matrix.xlsx
  provedby export csv --by test --out -
  provedby export report --out validation.pdf
  provedby export bundle --report junit.xml --out evidence.zip`,
		ValidArgs: []string{"csv", "xlsx", "json", "protocol", "report", "bundle"},
		Args:      cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			job.format = args[0]
			job.Version = currentVersion()
			switch {
			case !slices.Contains(cmd.ValidArgs, job.format):
				return fmt.Errorf("%q is no format; write csv, xlsx, json, protocol, report or bundle", job.format)
			case job.out == "":
				return errors.New("export needs a file; name it with --out FILE")
			case job.out == "-" && (job.format == "bundle" || a.json):
				return errors.New("stdout is taken by the result; name a file with --out FILE")
			case !slices.Contains([]string{"requirement", "test", "chain", "acceptance"}, job.by):
				return fmt.Errorf("--by is %q; write requirement, test, chain or acceptance", job.by)
			case job.by != "requirement" && job.format != "csv":
				return fmt.Errorf("%s holds both directions; leave out --by", job.format)
			}
			return a.export(cmd.Context(), job)
		},
	}
	cmd.Flags().StringVarP(&job.out, "out", "o", "", "the `FILE` to write, or - for stdout (required)")
	cmd.Flags().StringVar(&job.by, "by", "requirement", "what a row of the CSV is: requirement, test, chain or acceptance")
	addFailureTextFlag(cmd, &job.FailureText)
	a.addReportFlag(cmd)
	a.addJSONFlag(cmd)
	return cmd
}

func (a *app) export(ctx context.Context, job exportJob) error {
	p, err := a.load()
	if err != nil {
		return err
	}
	if job.format == "protocol" {
		return a.exportProtocol(p, job.out)
	}
	if job.format != "csv" {
		job.Tree = audit.TreeOf(ctx, p, job.out)
	}
	if job.format == "report" {
		return a.exportReport(ctx, p, job)
	}
	if job.out == "-" {
		return job.write(a.stdout, p)
	}
	if err := checkOutputFile(p, job.out); err != nil {
		return err
	}
	written := exported{File: job.out, Totals: trace.Tally(p.Requirements)}
	results := p.ResultsFrom() // asked now, so that the memory of p is freed while a bundle is written
	if job.format == "bundle" {
		var leftOut trace.Diagnostics
		written.Digest, leftOut, err = audit.Bundle(ctx, p, job.Options, job.out)
		a.diagnose(leftOut)
	} else {
		err = atomicfile.Stream(job.out, func(w io.Writer) error { return job.write(w, p) })
	}
	if errors.Is(err, audit.ErrBrokenSite) {
		return failedCheck{err}
	}
	if err != nil {
		return err
	}
	return a.show(written, func(out printer) {
		out.linef("%s: %s (%s)", job.out, verifiedShare(written.Totals), results)
		if written.Digest != "" {
			out.linef("SHA-256: %s", written.Digest)
			out.linef("Send that digest by another way than the zip; `provedby verify --digest` takes it.")
		}
	})
}

func (job exportJob) write(w io.Writer, p *project.Project) error {
	switch {
	case job.format == "json":
		return audit.JSON(w, p, job.Options)
	case job.format == "xlsx":
		return audit.XLSX(w, p, job.Options)
	case job.by == "test":
		return audit.TestsCSV(w, p)
	case job.by == "acceptance":
		return audit.AcceptancesCSV(w, p)
	case job.by == "chain":
		return audit.ChainCSV(w, p)
	default:
		return audit.RequirementsCSV(w, p)
	}
}
