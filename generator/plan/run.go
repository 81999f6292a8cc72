package plan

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
	"github.com/provedby/provedby/internal/atomicfile"
	"github.com/provedby/provedby/internal/shell"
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
		result.Tests = append(result.Tests, newWitness(test, test.Key().ID(), test.Title, reasons))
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
			err = errors.Join(err, os.RemoveAll(filepath.Join(reports, entry.Name())))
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

// run has the command write its report to a file whose name starts as stem does.
func (c *Command) run(ctx context.Context, root, stem string, stdout, stderr io.Writer) (err error) {
	start := func(cmd *exec.Cmd, env ...string) error {
		cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = filepath.Join(root, filepath.FromSlash(c.Dir)), stdout, stderr, 5*time.Second
		cmd.Env = append(cmd.Environ(), env...)
		return cmd.Run()
	}
	r := c.runner
	if r == nil {
		return runSuite(c.suite, root, stem, func(line string) error { return start(shell.Command(ctx, root, line)) })
	}
	file, own := stem+r.extension, c.Args[len(r.start):]
	args, env := r.report(file)
	args = slices.Concat(r.start, args, own)
	if r.toStdout {
		out, createErr := os.Create(file)
		if createErr != nil {
			return createErr
		}
		defer func() { err = cmp.Or(out.Close(), err) }()
		stdout = io.MultiWriter(out, stdout)
	}
	// On Windows npx is a batch file, whose arguments cmd.exe would read as code.
	if batch, _ := exec.LookPath(args[0]); args[0] == "npx" && strings.EqualFold(filepath.Ext(batch), ".cmd") {
		args = slices.Concat([]string{"node", filepath.Join(filepath.Dir(batch), "node_modules", "npm", "bin", "npx-cli.js")}, args[1:])
	}
	err = start(exec.CommandContext(ctx, args[0], args[1:]...), env...)
	if len(own) > 0 && own[0] == "-t" {
		return cmp.Or(dropUnselected(file, own[1]), err)
	}
	return err
}

// runSuite also copies the reports that a suite leaves in places of its own.
func runSuite(s *registry.Suite, root, stem string, start func(line string) error) error {
	left := func() map[string]int64 {
		times := map[string]int64{}
		if s.Report != "" {
			sources, _ := report.Expand(root, []string{s.Report}) // there may be none yet
			for _, source := range sources {
				if info, err := os.Stat(source.Path); err == nil {
					times[source.Path] = info.ModTime().UnixNano()
				}
			}
		}
		return times
	}
	before := left()
	ended := start(shell.Fill(s.Run, "{report}", stem+".json"))
	after := left()
	for i, name := range sortedKeys(after) {
		if after[name] == before[name] {
			continue
		}
		data, err := os.ReadFile(name)
		if err == nil {
			err = atomicfile.Write(fmt.Sprintf("%s-%d%s", stem, i+1, filepath.Ext(name)), data)
		}
		if err != nil {
			return err
		}
	}
	return ended
}
