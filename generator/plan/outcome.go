package plan

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/suite"
)

// ErrTestsFailed is wrapped by the error of an Outcome that is no success.
var ErrTestsFailed = errors.New("tests failed")

// maxMissingShown is how many of the tests with no result an error names.
const maxMissingShown = 10

// Outcome is what a run of a plan found.
type Outcome struct {
	// Reports are of some tests only, so they say nothing of those that they lack.
	Reports []Report
	// Missing are the planned tests that have no result.
	Missing []Witness
	// Faults tell of the commands that failed with no report, or left one that cannot be read.
	Faults []string

	dir              string
	commands, failed int
}

// Report is a report that a run left, with its tier set and its files relative to the project.
type Report struct {
	*report.Report
	// Suite is the ID of the suite whose command wrote it, or empty.
	Suite string
	// Path is its file in the folder of the run.
	Path string
}

// add reads the reports of a command that has ended, and returns them.
func (o *Outcome) add(j job, result *suite.Result) (added []Report) {
	o.commands++
	reports, err := result.Read()
	failed := err != nil || result.Exit != nil
	if err != nil {
		o.Faults = append(o.Faults, err.Error())
	} else if len(reports) == 0 && failed {
		o.Faults = append(o.Faults, fmt.Sprintf("%s ended with %v and left no report; see its output",
			j.name(), result.Exit))
	}
	for i, r := range reports {
		failed = failed || suite.HasFailure(r) // a pipe hides the runner's exit code
		added = append(added, Report{Report: r, Path: result.Reports[i].Path})
		if j.suite != nil {
			added[i].Suite = j.suite.ID
		}
	}
	if failed {
		o.failed++
	}
	o.Reports = append(o.Reports, added...)
	return added
}

// Err is nil if every command passed and every planned test has a result. Otherwise it
// wraps ErrTestsFailed, and says what went wrong.
func (o *Outcome) Err() error {
	var lines []string
	if o.failed > 0 {
		lines = append(lines, fmt.Sprintf("tests failed in %d of %d commands; their reports are in %s",
			o.failed, o.commands, o.dir))
	}
	lines = append(lines, o.Faults...)
	if len(o.Missing) > 0 {
		line := fmt.Sprintf("no result came for %d of the planned tests", len(o.Missing))
		if o.failed == 0 { // else a crash or a file that did not load is the likely cause
			line += "; check that their suite's `run:` runs them, or run `provedby evidence` if they were renamed or removed"
		}
		lines = append(lines, line)
	}
	for i, w := range o.Missing {
		if i == maxMissingShown {
			lines = append(lines, fmt.Sprintf("  and %d more", len(o.Missing)-i))
			break
		}
		lines = append(lines, "  "+cmp.Or(w.Home(), w.Tier)+": "+w.Title)
	}
	if lines == nil {
		return nil
	}
	return runFailure(strings.Join(lines, "\n"))
}

type runFailure string

func (f runFailure) Error() string { return string(f) }

func (runFailure) Unwrap() error { return ErrTestsFailed }
