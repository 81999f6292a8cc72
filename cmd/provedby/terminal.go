package main

import (
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/provedby/provedby/generator/trace"
)

// printable takes the control characters out of users' text, and breaks up what a
// CI runner would read as a command: "##[" anywhere, and "::" at the start of a line.
func printable(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
	text = strings.ReplaceAll(text, "##[", "## [")
	if !strings.Contains(text, "::") {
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

// paint gives text the colour of a verdict or a status, but only on a terminal.
func (a *app) paint(kind, text string) string {
	if os.Getenv("NO_COLOR") != "" || !isTerminal(a.stdout) {
		return text
	}
	colour := "33" // yellow
	switch kind {
	case string(trace.Verified), string(trace.Pass):
		colour = "32" // green
	case string(trace.Failing), string(trace.Fail):
		colour = "31" // red
	case string(trace.Retired):
		colour = "90" // grey
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}
