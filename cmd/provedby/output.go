package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// shownOfAKind is how many warnings of one code are printed before the rest are counted.
const shownOfAKind = 5

func (a *app) addJSONFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.json, "json", false, "print JSON")
}

func (a *app) printJSON(v any) error {
	out := bufio.NewWriterSize(a.stdout, 1<<16)
	if err := textfile.Indented(out, v); err != nil {
		return err
	}
	return out.Flush()
}

// printf writes a result to stdout, and notef a remark to stderr. Text from a
// project's files goes through printable first.
func (a *app) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(watchedStdout{a}, format, args...)
}
func (a *app) notef(format string, args ...any) { _, _ = fmt.Fprintf(a.stderr, format, args...) }

// diagnose prints diagnostics to stderr. Warnings of one kind fold into a count.
func (a *app) diagnose(diags trace.Diagnostics) {
	var out strings.Builder
	counts := map[string]int{}
	var folded []string
	for _, d := range diags {
		if d.Severity == trace.Warning && !a.verbose {
			if counts[d.Code]++; counts[d.Code] == shownOfAKind+1 {
				folded = append(folded, d.Code)
			}
			if counts[d.Code] > shownOfAKind {
				continue
			}
		}
		out.WriteString(oneLine(d.String()) + "\n")
	}
	for _, code := range folded {
		fmt.Fprintf(&out, "provedby: warning: %d more of the kind %s; --verbose lists them\n", counts[code]-shownOfAKind, code)
	}
	a.notef("%s", out.String())
}

// printable keeps users' text from steering a terminal, or a CI runner that
// reads commands in the log.
func printable(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
	if text = strings.ReplaceAll(text, "##[", "## ["); !strings.Contains(text, "::") {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			lines[i] = strings.Replace(line, "::", ": :", 1)
		}
	}
	return strings.Join(lines, "\n")
}

// oneLine is printable for text that must stay on its line.
func oneLine(text string) string { return printable(strings.ReplaceAll(text, "\n", " ")) }

// indented is printable with a margin before every line.
func indented(margin, text string) string {
	return margin + strings.ReplaceAll(printable(strings.TrimRight(text, "\n")), "\n", "\n"+margin)
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

// paint gives text the colour of a verdict or a status, on a terminal alone.
func (a *app) paint(kind, text string) string {
	if os.Getenv("NO_COLOR") != "" || !isTerminal(a.stdout) {
		return text
	}
	colour := "33"
	switch kind {
	case string(trace.Verified), string(trace.Pass):
		colour = "32"
	case string(trace.Failing), string(trace.Fail):
		colour = "31"
	case string(trace.Retired):
		colour = "90"
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}
