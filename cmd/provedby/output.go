package main

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

func (a *app) addJSONFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.json, "json", false, "print JSON")
}

// show prints a command's result as JSON if --json is set, and else calls printText.
func (a *app) show(result any, printText func(out printer)) error {
	if a.json {
		return a.printJSON(result)
	}
	out := a.newPrinter()
	printText(out)
	return out.Flush()
}

func (a *app) printJSON(v any) error {
	out := a.newPrinter()
	if err := textfile.Indented(out, v); err != nil {
		return err
	}
	return out.Flush()
}

// printer is standard output with a buffer. Flush returns the error of any write.
type printer struct{ *bufio.Writer }

func (a *app) newPrinter() printer { return printer{bufio.NewWriterSize(a.stdout, 64<<10)} }

// write prints texts as they are. Text from a project's files must be made printable first.
func (out printer) write(texts ...string) {
	for _, text := range texts {
		_, _ = out.WriteString(text)
	}
}

// linef prints one line, which may hold text from a project's files.
func (out printer) linef(format string, args ...any) {
	out.write(oneLine(fmt.Sprintf(format, args...)), "\n")
}

// printf writes to stdout at once. Text from a project's files must be made printable first.
func (a *app) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(watchedStdout{a}, format, args...)
}

// notef is printf for stderr.
func (a *app) notef(format string, args ...any) { _, _ = fmt.Fprintf(a.stderr, format, args...) }

// remarkf prints one line to stderr, after the program's name. It may hold text from a project's files.
func (a *app) remarkf(format string, args ...any) {
	a.notef("provedby: %s\n", oneLine(fmt.Sprintf(format, args...)))
}

// shownOfAKind is how many warnings of one code are printed before the rest are counted.
const shownOfAKind = 5

// diagnose prints diagnostics to stderr. Warnings of one kind fold into a count.
func (a *app) diagnose(diags trace.Diagnostics) {
	var out strings.Builder
	counts := map[string]int{}
	var folded []string
	for _, d := range diags {
		if d.Severity == trace.Warning && !a.verbose {
			counts[d.Code]++
			if counts[d.Code] == shownOfAKind+1 {
				folded = append(folded, d.Code)
			}
			if counts[d.Code] > shownOfAKind {
				continue
			}
		}
		out.WriteString(oneLine(d.String()) + "\n")
	}
	a.notef("%s", out.String())
	for _, code := range folded {
		a.remarkf("warning: %d more of the kind %s; --verbose lists them", counts[code]-shownOfAKind, code)
	}
}

// verifiedShare reads "3 of 5 requirements verified".
func verifiedShare(totals trace.Totals) string {
	return fmt.Sprintf("%d of %d requirements verified", totals[trace.Verified], totals.Counted())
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
