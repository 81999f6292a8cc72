package plan

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/provedby/provedby/generator/trace"
)

// maxFailuresShown is how many failures of a silent command are printed.
const maxFailuresShown = 20

// lockedWriter lets one writer take both streams of a command.
type lockedWriter struct {
	*sync.Mutex
	out io.Writer
}

func (w lockedWriter) Write(data []byte) (int, error) {
	w.Lock()
	defer w.Unlock()
	return w.out.Write(data)
}

// takingTurns returns writers that never write at the same time.
func takingTurns(a, b io.Writer) (io.Writer, io.Writer) {
	turn := new(sync.Mutex)
	return lockedWriter{turn, a}, lockedWriter{turn, b}
}

// showUnseen prints the results of a command that sent all of its output to its reports.
func (j job) showUnseen(reports []Report) {
	if j.stdout.Wrote {
		return
	}
	for _, r := range reports {
		if r.Format != "gotest" {
			printResults(j.stdout, r)
		} else if events, err := os.Open(r.Path); err == nil { // it has just been read
			_, _ = io.Copy(j.stdout, events)
			_ = events.Close()
		}
	}
	j.stdout.Flush()
}

// printResults prints a report's failures, and counts its tests.
func printResults(out io.Writer, r Report) {
	printFailure := func(what, text string) {
		lines := strings.ReplaceAll("\n"+strings.TrimSpace(text), "\n", "\n    ")
		_, _ = fmt.Fprintln(out, strings.TrimSpace("FAIL "+what+lines))
	}
	for _, e := range r.Errors[:min(len(r.Errors), maxFailuresShown)] {
		printFailure(e.File+e.Group, e.Message)
	}
	counts := map[trace.Status]int{}
	for i := range r.Tests {
		t := &r.Tests[i]
		counts[t.Status]++
		if t.Status == trace.Fail && counts[trace.Fail] <= maxFailuresShown {
			printFailure(t.FullTitle(), t.Failure())
		}
	}
	_, _ = fmt.Fprintf(out, "%d passed, %d failed, %d flaky, %d skipped\n",
		counts[trace.Pass], counts[trace.Fail], counts[trace.Flaky], counts[trace.Skip])
}
