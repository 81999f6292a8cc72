// Package report reads what test runners write: JUnit XML, TRX, TAP, CTRF, Cucumber
// Messages, the XML of NUnit, xUnit.net and Robot Framework, and the JSON of go test,
// Jest, Vitest, Mocha, Playwright, testthat and Cucumber. A format is told by its
// content. Tests are counted, never taken from a header's totals, and a report that is
// cut off or has an unknown status is refused.
package report

import (
	"strings"
	"time"

	"github.com/provedby/provedby/generator/trace"
)

// The limits past which a report is refused, and the most failure text that is
// kept for one test.
const (
	MaxSize    = 1 << 30
	MaxValue   = 64 << 20 // one line, XML tag or JSON string
	MaxTests   = 2_000_000
	MaxDepth   = 100
	MaxFailure = 8 << 10
)

// VerdictsName is the name of the root of a JUnit file that the gate writes.
const VerdictsName = "provedby verdicts"

// Report is what one report file holds.
type Report struct {
	// Name is the file, as the user gave it.
	Name   string
	Format string
	// Tier is that of all of its tests.
	Tier  string
	Tests []trace.Test
	// Time is when the run started, by the report's own word, in UTC. It is zero
	// where the report has none.
	Time time.Time
	// Errors are the failures outside any test.
	Errors []Error
	// Environment holds the versions of tools, where the report gives them.
	Environment map[string]string
	// Listing says that no test was run, as with playwright test --list.
	Listing bool

	// verdicts marks a file that the gate wrote, which is no evidence.
	verdicts bool
	// packages are the values of File that are Go import paths.
	packages map[string]bool
	// configDir is the folder of the runner's configuration, where it ran.
	configDir string
}

// SetTier puts the report and its tests in another tier. The empty tier keeps
// that of the format.
func (r *Report) SetTier(tier string) {
	if tier == "" {
		return
	}
	r.Tier = tier
	for i := range r.Tests {
		r.Tests[i].Tier = tier
	}
}

// Error is a load, build, hook or crash failure.
type Error struct {
	// File is the test file or the Go package's folder, or empty for the whole run.
	File string `json:"file"`
	// Group is the class or suite that failed, where the runner names no file.
	Group   string `json:"group,omitempty"`
	Message string `json:"message"`
}

// isWithin reports whether name is outer, or a name that is qualified by it.
func isWithin(name, outer string) bool {
	rest, ok := strings.CutPrefix(name, outer)
	return ok && (rest == "" || strings.ContainsRune(`.$+\/: `, rune(rest[0])))
}
