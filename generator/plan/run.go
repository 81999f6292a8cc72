package plan

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/suite"
	"github.com/provedby/provedby/internal/atomicfile"
)

// ErrTestsFailed is wrapped by Run's error for a command that ran, and failed.
var ErrTestsFailed = errors.New("tests failed")

// reportPrefix starts the name of each report that Run leaves.
const reportPrefix = "provedby-run-"

// Run runs every command, even after one fails, and has each write a report into
// the folder reports. Only a suite's own `run:` goes through a shell.
func (p *Planner) Run(ctx context.Context, commands []Command, reports string, stdout, stderr io.Writer) error {
	reports, err := filepath.Abs(reports)
	if err == nil {
		err = clearReports(reports)
	}
	if err != nil {
		return fmt.Errorf("prepare the folder of the reports: %w", err)
	}
	failed := 0
	for i, c := range commands {
		stem := filepath.Join(reports, reportPrefix+strconv.Itoa(i+1))
		if c.runner != nil {
			err = c.runner.Run(ctx, c.Args, filepath.Join(p.root, c.Dir), stem, stdout, stderr)
		} else {
			job := suite.Job{Suite: c.suite, Root: p.root, Destination: stem + ".json", Stdout: stdout, Stderr: stderr}
			err = runSuite(ctx, job, stem)
		}
		if _, exited := errors.AsType[*exec.ExitError](err); exited && ctx.Err() == nil {
			failed++
		} else if err != nil {
			return fmt.Errorf("run %s: %w", c.Args[0], errors.Join(ctx.Err(), err))
		}
	}
	if failed > 0 {
		return fmt.Errorf("%w in %d of %d commands; their reports are in %s",
			ErrTestsFailed, failed, len(commands), reports)
	}
	return nil
}

// clearReports makes the folder, with none of our reports in it. A CI runner
// keeps its checkout, and an old report would pass for a new one.
func clearReports(dir string) error {
	err := os.MkdirAll(dir, 0o777)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), reportPrefix) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

// runSuite runs a suite, and copies the reports that it leaves elsewhere to files whose names start with stem.
func runSuite(ctx context.Context, job suite.Job, stem string) error {
	result, err := job.Execute(ctx, job.Run)
	if err != nil {
		return err
	}
	for i, source := range result.Reports {
		if strings.HasPrefix(source.Path, job.Destination) {
			continue
		}
		data, err := os.ReadFile(source.Path)
		if err == nil {
			err = atomicfile.Write(fmt.Sprintf("%s-%d%s", stem, i+1, filepath.Ext(source.Path)), data)
		}
		if err != nil {
			return err
		}
	}
	return result.Exit
}
