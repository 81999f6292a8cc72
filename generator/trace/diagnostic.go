package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Severity says whether a flaw stops the work.
type Severity string

// An Error makes the input unusable. A Warning fails only `check --strict`.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Diagnostic is a flaw in the user's input. Its message reads
// "what is wrong; what to do".
type Diagnostic struct {
	Severity Severity `json:"severity"`
	Code     string   `json:"code"`
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Message  string   `json:"message"`
}

// String formats the diagnostic as compilers do.
func (d Diagnostic) String() string {
	place := cmp.Or(d.File, "provedby")
	if d.Line > 0 {
		place += ":" + strconv.Itoa(d.Line)
	}
	return place + ": " + string(d.Severity) + ": " + d.Message
}

// Diagnostics collects flaws, so that one run reports them all.
type Diagnostics []Diagnostic

// Errorf adds an error. The line is 0 where there is none.
func (ds *Diagnostics) Errorf(code, file string, line int, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	*ds = append(*ds, Diagnostic{Severity: Error, Code: code, File: file, Line: line, Message: message})
}

// Warnf adds a warning.
func (ds *Diagnostics) Warnf(code, file string, line int, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	*ds = append(*ds, Diagnostic{Severity: Warning, Code: code, File: file, Line: line, Message: message})
}

// Sorted orders the diagnostics by position, and drops repeats. It is never nil.
func (ds Diagnostics) Sorted() Diagnostics {
	sorted := append(Diagnostics{}, ds...)
	slices.SortFunc(sorted, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(sorted)
}

// Err returns all of the diagnostics as one error if any of them is an error.
func (ds Diagnostics) Err() error {
	if slices.ContainsFunc(ds, func(d Diagnostic) bool { return d.Severity == Error }) {
		return ds.Sorted()
	}
	return nil
}

// Error lists the diagnostics, one a line.
func (ds Diagnostics) Error() string {
	lines := make([]string, len(ds))
	for i, d := range ds {
		lines[i] = d.String()
	}
	return strings.Join(lines, "\n")
}
