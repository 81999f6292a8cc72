// Package suite runs the commands of the registry's suites, and finds the
// reports that they leave. It stores nothing.
package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/shell"
)

// Placeholder stands in a suite's command for the place of its report.
const Placeholder = "{report}"

// HasPlaceholder reports whether a command can be told where to write its report.
func HasPlaceholder(command string) bool { return strings.Contains(command, Placeholder) }

// Job says where a suite runs, and where its report and its output go.
type Job struct {
	*registry.Suite
	// Root is the project's folder, and Destination the absolute path that fills the placeholder.
	Root, Destination string
	Stdout, Stderr    io.Writer
	// Env holds variables, as NAME=VALUE, that the command gets beside the inherited ones.
	Env []string
}

// Result is how a command ended.
type Result struct {
	// Exit is nil if the command exited with 0, and else an *exec.ExitError.
	Exit error
	// Reports are the files that this run wrote, sorted by path.
	Reports []report.File

	// Name says what ran, such as "the suite unit".
	Name string
}

// Execute runs one of the suite's commands in the system's shell. An error means
// that it could not start, or that ctx stopped it.
func (j Job) Execute(ctx context.Context, command string) (*Result, error) {
	before := j.reportTimes(command)
	cmd := shell.Command(ctx, j.Root, shell.Fill(command, Placeholder, j.Destination))
	cmd.Env = append(cmd.Environ(), j.Env...)
	cmd.Stdout = j.Stdout
	cmd.Stderr = j.Stderr
	err := cmd.Run()
	result := &Result{Name: "the suite " + j.ID}
	_, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return nil, cmp.Or(err, ctx.Err())
	case exited:
		result.Exit = err
	case err != nil && !errors.Is(err, exec.ErrWaitDelay): // a server that it started may outlive it
		return nil, err
	}
	// A report that an earlier run left behind says nothing of this one.
	for source, modified := range j.reportTimes(command) {
		if !modified.Equal(before[source]) {
			result.Reports = append(result.Reports, source)
		}
	}
	slices.SortFunc(result.Reports, func(a, b report.File) int { return cmp.Compare(a.Path, b.Path) })
	return result, nil
}

// reportTimes returns the reports that are where the command leaves them, each
// with the time when it was written.
func (j Job) reportTimes(command string) map[report.File]time.Time {
	var patterns []string
	if j.Report != "" {
		patterns = append(patterns, j.Report)
	}
	if HasPlaceholder(command) {
		// Some runners take a folder, and name the files themselves.
		patterns = append(patterns, j.Destination, report.GlobIn(j.Destination))
	}
	sources, _ := report.Expand(j.Root, patterns) // a pattern may match nothing yet
	times := map[report.File]time.Time{}
	for _, source := range sources {
		info, err := os.Stat(source.Path)
		if err != nil || info.IsDir() {
			continue
		}
		if rest, ok := strings.CutPrefix(source.Path, j.Destination); ok {
			source.Name = "the report of the suite " + j.ID + filepath.ToSlash(rest)
		}
		source.Tier = j.Tier
		times[source] = info.ModTime()
	}
	return times
}

// Read reads the reports. If the command failed and no report says so, each gets
// a failure, which is also noted beside its file for whoever reads that later.
func (r *Result) Read() ([]*report.Report, error) {
	for _, source := range r.Reports {
		if err := source.Unmark(); err != nil {
			return nil, err
		}
	}
	reports, err := report.ReadAll(r.Reports)
	if err != nil || r.Exit == nil || slices.ContainsFunc(reports, HasFailure) {
		return reports, err
	}
	message := fmt.Sprintf("%s ended with %v, though no test failed", r.Name, r.Exit)
	for i, source := range r.Reports {
		reports[i].Fail(message)
		if err := source.MarkFailed(message); err != nil {
			return nil, err
		}
	}
	return reports, nil
}

// HasFailure reports whether a test of a report failed, or something outside any test.
func HasFailure(r *report.Report) bool {
	return len(r.Errors) > 0 || slices.ContainsFunc(r.Tests, func(t trace.Test) bool { return t.Status == trace.Fail })
}
