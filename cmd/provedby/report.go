package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"strings"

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

The formats are JUnit XML, TRX, TAP, CTRF, and the JSON of go test, Jest, Vitest,
Mocha, Playwright, testthat and Cucumber. The exit code is 0 whatever the results
are, and 2 for a report that is empty, cut off or of no known format.`,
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
			if a.json {
				return a.printJSON(digest)
			}
			return a.printDigest(digest)
		},
	}
	a.addJSONFlag(cmd)
	return cmd
}

func (a *app) printDigest(digest *report.Digest) error {
	out := bufio.NewWriterSize(a.stdout, 1<<16)
	labels, counts := map[trace.Status]string{}, map[trace.Status]int{}
	for _, status := range trace.Statuses {
		labels[status] = "  " + a.paint(string(status), fmt.Sprintf("%-5s", status)) + "  "
	}
	file := ""
	for _, t := range digest.Tests {
		if t.File != file {
			file = t.File
			_, _ = out.WriteString(oneLine(cmp.Or(file, "(no file)")) + "\n")
		}
		counts[t.Status]++
		// In parts, since joining them for a million tests would double the heap. Flush has the error.
		_, _ = out.WriteString(labels[t.Status])
		_, _ = out.WriteString(oneLine(t.FullTitle()))
		_ = out.WriteByte('\n')
		if t.Detail != nil && t.Failure != "" {
			_, _ = out.WriteString(indented("         ", t.Failure) + "\n")
		}
	}
	for _, e := range digest.Errors {
		_, _ = fmt.Fprintf(out, "%s failed outside any test\n%s\n", oneLine(cmp.Or(e.File, e.Group, "The run")), indented("         ", e.Message))
	}
	_, _ = fmt.Fprintf(out, "\n%s: %s", digest.Format, resultCounts(len(digest.Tests), counts))
	if len(digest.Errors) > 0 {
		_, _ = fmt.Fprintf(out, "; %d failed outside any test", len(digest.Errors))
	}
	_ = out.WriteByte('\n')
	return out.Flush()
}

// resultCounts reads "5 tests (1 fail, 4 pass)".
func resultCounts(total int, counts map[trace.Status]int) string {
	var parts []string
	for _, status := range trace.Statuses {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	switch total {
	case 0:
		return "no tests"
	case 1:
		return "1 test (" + parts[0] + ")"
	}
	return fmt.Sprintf("%d tests (%s)", total, strings.Join(parts, ", "))
}
