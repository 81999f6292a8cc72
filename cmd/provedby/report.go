package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
)

func newReport(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report FILE...",
		Short: "Print what test reports hold",
		Long: `Print the tests of reports with their results, and the failures outside any test.
It needs no project. A FILE may be a glob, or - for standard input.

The formats are JUnit XML, TRX, TAP, CTRF, Cucumber Messages, the XML of NUnit 3,
xUnit.net and Robot Framework, and the JSON of go test, Jest, Vitest, Mocha,
Playwright, testthat and Cucumber. The exit code is 0 whatever the results are,
and 2 for a report that is empty, cut off or of no known format.`,
		Example: `  provedby report junit.xml
  provedby report 'target/surefire-reports/*.xml' --json
  go test -json ./... | provedby report -`,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("no report is named; give one, as in `provedby report junit.xml`")
			}
			digest, err := report.Summarize(".", args)
			if err != nil {
				return err
			}
			a.diagnose(digest.Warnings)
			return a.show(digest, func(out printer) { a.printDigest(out, digest) })
		},
	}
	a.addJSONFlag(cmd)
	return cmd
}

func (a *app) printDigest(out printer, digest *report.Digest) {
	const margin = "         "
	labels := map[trace.Status]string{}
	for _, status := range trace.Statuses {
		labels[status] = "  " + a.paint(string(status), fmt.Sprintf("%-5s", status)) + "  "
	}
	counts := map[trace.Status]int{}
	file := ""
	for _, t := range digest.Tests {
		if t.File != file {
			file = t.File
			out.linef("%s", cmp.Or(file, "(no file)"))
		}
		counts[t.Status]++
		// In parts, since joining them for a million tests would double the heap.
		out.write(labels[t.Status], oneLine(t.FullTitle()), "\n")
		if t.Detail != nil && t.Failure != "" {
			out.write(indented(margin, t.Failure), "\n")
		}
	}
	for _, e := range digest.Errors {
		out.linef("%s failed outside any test", cmp.Or(e.File, e.Group, "The run"))
		out.write(indented(margin, e.Message), "\n")
	}
	summary := resultCounts(len(digest.Tests), counts)
	if len(digest.Errors) > 0 {
		summary += fmt.Sprintf("; %d failed outside any test", len(digest.Errors))
	}
	out.write("\n", digest.Format, ": ", summary, "\n")
}
