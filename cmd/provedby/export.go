package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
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

func newExport(a *app) *cobra.Command {
	var job exportJob
	cmd := &cobra.Command{
		Use:   "export csv|xlsx|json|bundle --out FILE",
		Short: "Write the traceability matrix, the model or an audit bundle",
		Long: `Write what an auditor takes away.

  csv     a row for each requirement or, with --by test, for each test
  xlsx    both directions, with filters and the verdicts in colour
  json    the whole model
  bundle  a zip of the site, its inputs and a SHA-256 manifest; see verify

Equal inputs give equal bytes. The exit code is 0 whatever the verdicts are.`,
		Example: `  provedby export xlsx --out matrix.xlsx
  provedby export csv --by test --out -
  provedby export bundle --report junit.xml --out evidence.zip`,
		ValidArgs: []string{"csv", "xlsx", "json", "bundle"},
		Args:      cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			job.format, job.Version = args[0], currentVersion()
			switch {
			case !slices.Contains(cmd.ValidArgs, job.format):
				return fmt.Errorf("%q is no format; write csv, xlsx, json or bundle", job.format)
			case job.out == "":
				return errors.New("export needs a file; name it with --out FILE")
			case job.out == "-" && (job.format == "bundle" || a.json):
				return errors.New("stdout is taken by the result; name a file with --out FILE")
			case job.by != "requirement" && job.by != "test":
				return fmt.Errorf("--by is %q; write requirement or test", job.by)
			case job.by == "test" && job.format != "csv":
				return fmt.Errorf("%s holds both directions; leave out --by", job.format)
			}
			return a.export(cmd.Context(), job)
		},
	}
	cmd.Flags().StringVarP(&job.out, "out", "o", "", "the `FILE` to write, or - for stdout (required)")
	cmd.Flags().StringVar(&job.by, "by", "requirement", "what a row of the CSV is: requirement or test")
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
	if job.format != "csv" {
		job.Tree = audit.TreeOf(ctx, p, job.out)
	}
	if job.out == "-" {
		return job.write(a.stdout, p)
	}
	if err := checkOutputFile(p, job.out); err != nil {
		return err
	}
	written := struct {
		File   string       `json:"file"`
		Digest string       `json:"digest,omitempty"`
		Totals trace.Totals `json:"totals"`
	}{File: job.out, Totals: trace.Tally(p.Requirements)}
	results := p.ResultsFrom() // so that a bundle can let go of p
	if job.format == "bundle" {
		var leftOut trace.Diagnostics
		written.Digest, leftOut, err = audit.Bundle(ctx, p, job.Options, job.out)
		a.diagnose(leftOut)
	} else {
		err = atomicfile.Stream(job.out, func(w io.Writer) error { return job.write(w, p) })
	}
	switch {
	case errors.Is(err, audit.ErrBrokenSite):
		return checkFailed(err)
	case err != nil:
		return err
	case a.json:
		return a.printJSON(written)
	}
	a.printf("%s: %d of %d requirements verified (%s)\n", job.out, written.Totals[trace.Verified], written.Totals.Counted(), results)
	if written.Digest != "" {
		a.printf("SHA-256: %s\nSend that digest by another way than the zip; `provedby verify --digest` takes it.\n", written.Digest)
	}
	return nil
}

func (job exportJob) write(w io.Writer, p *project.Project) error {
	switch {
	case job.format == "json":
		return audit.JSON(w, p, job.Options)
	case job.format == "xlsx":
		return audit.XLSX(w, p, job.Options)
	case job.by == "test":
		return audit.TestsCSV(w, p)
	default:
		return audit.RequirementsCSV(w, p)
	}
}

// checkOutputFile keeps an output from replacing a folder, a device, or a file
// that the verdicts come from.
func checkOutputFile(p *project.Project, out string) error {
	target, err := os.Stat(out)
	if err != nil {
		return nil //nolint:nilerr // nothing is there to lose
	}
	if !target.Mode().IsRegular() {
		return fmt.Errorf("%s is no regular file; name a file to write", out)
	}
	paths := p.Registry.Paths
	inputs := []string{p.Registry.File, paths.Waivers, paths.Reviews, paths.Accepted}
	for _, m := range p.Modules {
		if inputs = append(inputs, p.Registry.ExtractFile(m.Name), p.Registry.CoverageFile(m.Name), p.Registry.APIFile(m.Module)); m.Matrix != nil {
			inputs = append(inputs, m.Matrix.File)
		}
	}
	for _, set := range p.Sets {
		inputs = append(inputs, set.File)
	}
	for _, r := range p.Options.Reports {
		inputs = append(inputs, r.Name)
	}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(info, target) {
			return fmt.Errorf("%s is one of the project's inputs; write to another file", out)
		}
	}
	return nil
}
