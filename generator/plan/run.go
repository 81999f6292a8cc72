package plan

import (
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

	"github.com/provedby/provedby/generator/registry"
)

// ErrTestsFailed is wrapped by Run's error for a command that ran, and failed.
var ErrTestsFailed = errors.New("tests failed")

// PlanSelection gives the tests and the commands of what EncodeSelection wrote.
// It needs no catalog, so it can name tests that no evidence has yet. A test whose
// runner is unknown is run by the `run:` of a suite that selects it.
func (p *Planner) PlanSelection(r *registry.Registry, selection string) (*Plan, error) {
	tests, err := DecodeSelection(selection)
	if err != nil {
		return nil, err
	}
	t, err := p.readTree()
	if err != nil {
		return nil, err
	}
	lines, membership := newCommands(t, p.runners.in(t), false), NewMembership(r)
	result, reasons := &Plan{TotalTests: len(tests)}, []string{"it is in the selection"}
	var faults []string
	for _, test := range tests {
		result.Tests = append(result.Tests, newWitness(test, TestID(test), test.Title, reasons))
		if lines.add(test.File, test.Tier, []string{test.Title}, -1) {
			continue
		}
		ids := membership.Suites(test)
		if !t.has(test.File) {
			faults = appendNew(faults, fmt.Sprintf("%q is not in this checkout; run the selection on the commit that it was made for", test.File))
		} else if i := slices.IndexFunc(r.Suites, func(s registry.Suite) bool { return s.Run != "" && slices.Contains(ids, s.ID) }); i < 0 || !lines.addSuite(&r.Suites[i]) {
			faults = appendNew(faults, fmt.Sprintf("no command is known for %q; give its suite a `run:`", test.File))
		}
		if len(faults) == maxReasons {
			break
		}
	}
	if faults != nil {
		return nil, fmt.Errorf("%w: %s", ErrRequest, strings.Join(faults, "\n"))
	}
	result.Commands = lines.list()
	return result, nil
}

// Run runs every command, even after one fails, and has each write a report into
// the folder reports. Only a suite's own `run:` goes through a shell.
func (p *Planner) Run(ctx context.Context, commands []Command, reports string, stdout, stderr io.Writer) error {
	reports, err := filepath.Abs(reports)
	if err == nil {
		err = os.MkdirAll(reports, 0o777)
	}
	// A runner keeps its checkout, and an old report would pass for a new one.
	old, _ := os.ReadDir(reports)
	for _, entry := range old {
		if strings.HasPrefix(entry.Name(), reportPrefix) {
			err = errors.Join(err, os.Remove(filepath.Join(reports, entry.Name())))
		}
	}
	if err != nil {
		return fmt.Errorf("prepare the folder of the reports: %w", err)
	}
	failed := 0
	for i, c := range commands {
		err := c.run(ctx, p.root, filepath.Join(reports, fmt.Sprintf("%s%d", reportPrefix, i+1)), stdout, stderr)
		if _, ran := errors.AsType[*exec.ExitError](err); ran && ctx.Err() == nil {
			failed++
		} else if err != nil {
			return fmt.Errorf("run %s: %w", c.Args[0], errors.Join(ctx.Err(), err))
		}
	}
	if failed > 0 {
		return fmt.Errorf("%w in %d of %d commands; their reports are in %s", ErrTestsFailed, failed, len(commands), reports)
	}
	return nil
}

const reportPrefix = "provedby-run-"

func (c *Command) run(ctx context.Context, root, report string, stdout, stderr io.Writer) (err error) {
	var args, env []string
	if r := c.runner; r == nil {
		args = shell(suiteLine(c.suite, report+".json"))
	} else {
		report += r.extension
		args, env = r.report(report)
		args = slices.Concat(r.start, args, c.Args[len(r.start):])
		if r.toStdout {
			file, createErr := os.Create(report)
			if createErr != nil {
				return createErr
			}
			defer func() { err = errors.Join(err, file.Close()) }()
			stdout = io.MultiWriter(file, stdout)
		}
	}
	// On Windows npx is a batch file, whose arguments cmd.exe would read as code.
	if batch, _ := exec.LookPath(args[0]); args[0] == "npx" && strings.EqualFold(filepath.Ext(batch), ".cmd") {
		args = slices.Concat([]string{"node", filepath.Join(filepath.Dir(batch), "node_modules", "npm", "bin", "npx-cli.js")}, args[1:])
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = filepath.Join(root, filepath.FromSlash(c.Dir)), stdout, stderr, 5*time.Second
	cmd.Env = append(cmd.Environ(), env...)
	err = cmd.Run()
	if r := c.runner; (r == vitest || r == jest) && len(c.Args) > len(r.start) && c.Args[len(r.start)] == "-t" {
		if dropErr := dropUnselected(report, c.Args[len(r.start)+1]); dropErr != nil {
			return dropErr
		}
	}
	return err
}
