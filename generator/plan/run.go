package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/plan/runner"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/suite"
	"github.com/provedby/provedby/internal/atomicfile"
)

// ErrNoCommand is Run's error for a plan with tests that no command runs.
var ErrNoCommand = errors.New("no command is known for some of the tests, so none was run; give their suite a `run:`")

// reportPrefix starts the name of each report that Run leaves.
const reportPrefix = "provedby-run-"

// RunOptions says where a run's reports and output go.
type RunOptions struct {
	// Reports is a folder. It keeps the reports of this run alone, and git does not see them.
	Reports string
	// Stdout and Stderr get the runners' output, in a form for people. They may be the same writer.
	Stdout, Stderr io.Writer
}

// Run runs every command of a plan, even after one fails. A test that fails is no error: see Outcome.Err.
func (p *Planner) Run(ctx context.Context, planned *Plan, opts RunOptions) (*Outcome, error) {
	hasWork := len(planned.Tests) > 0 || planned.asksForSuites
	if hasWork && len(planned.Commands) == 0 || slices.ContainsFunc(planned.Skipped, Omission.isUnrunnable) {
		return nil, ErrNoCommand
	}
	root, err := filepath.Abs(p.root)
	if err != nil {
		return nil, err
	}
	outcome := &Outcome{}
	outcome.dir, err = prepareReports(opts.Reports)
	if err != nil {
		return nil, fmt.Errorf("prepare the folder of the reports: %w", err)
	}
	stdout, stderr := takingTurns(opts.Stdout, opts.Stderr)
	for i, c := range planned.Commands {
		j := job{
			Command: c, root: root, stem: filepath.Join(outcome.dir, reportPrefix+strconv.Itoa(i+1)),
			stdout: runner.NewReadable(stdout), stderr: stderr,
		}
		result, err := j.execute(ctx)
		if err != nil {
			return nil, fmt.Errorf("run %s: %w", j.name(), errors.Join(ctx.Err(), err))
		}
		j.showUnseen(outcome.add(j, result))
	}
	outcome.findMissing(root, planned.Tests, stderr)
	return outcome, nil
}

// prepareReports makes the folder, with none of our reports in it, and returns its absolute path.
// A CI runner keeps its checkout, and an old report would pass for a new one.
func prepareReports(folder string) (string, error) {
	dir, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	err = os.MkdirAll(dir, 0o777)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), reportPrefix) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	ignore := filepath.Join(dir, ".gitignore")
	if _, absent := os.Lstat(ignore); err == nil && errors.Is(absent, fs.ErrNotExist) {
		err = atomicfile.Write(ignore, []byte("/.gitignore\n/"+reportPrefix+"*\n"))
	}
	return dir, err
}

// job is a command that is to run. The names of its reports start with stem.
type job struct {
	Command
	root, stem string
	stdout     *runner.Readable
	stderr     io.Writer
}

func (j job) name() string {
	if j.suite != nil {
		return "the suite " + j.suite.ID
	}
	return "`" + strings.Join(j.Args[:min(2, len(j.Args))], " ") + "`"
}

// execute runs the command, and returns its reports as they lie in the folder of the run.
func (j job) execute(ctx context.Context) (result *suite.Result, err error) {
	if j.suite != nil {
		result, err = j.executeSuite(ctx)
	} else {
		result, err = j.executeBare(ctx)
	}
	j.stdout.Flush()
	if err != nil || j.runner == nil {
		return result, err
	}
	exit, exited := errors.AsType[*exec.ExitError](result.Exit)
	if exited && j.narrowed && exit.ExitCode() == j.runner.NoTestsCode {
		// Another command may have the tests. If none has, they are missing.
		for _, file := range result.Reports {
			err = errors.Join(err, os.Remove(file.Path))
		}
		return &suite.Result{}, err
	}
	for _, file := range result.Reports {
		err = errors.Join(err, j.runner.DropUnselected(file.Path, j.titles))
	}
	return result, err
}

func (j job) executeBare(ctx context.Context) (*suite.Result, error) {
	file := report.File{Name: "the report of " + j.name(), Path: j.runner.ReportFile(j.stem), Tier: j.tier}
	err := j.runner.Run(ctx, j.Args, filepath.Join(j.root, j.Dir), file.Path, j.stdout, j.stderr)
	result := &suite.Result{Name: j.name()}
	if _, exited := errors.AsType[*exec.ExitError](err); exited && ctx.Err() == nil {
		result.Exit = err
	} else if err != nil && !errors.Is(err, exec.ErrWaitDelay) { // a server that it started may outlive it
		return nil, err
	}
	if _, err := os.Stat(file.Path); err == nil {
		result.Reports = []report.File{file}
	}
	return result, nil
}

// executeSuite runs a suite's command, and copies the reports that it leaves elsewhere.
func (j job) executeSuite(ctx context.Context) (*suite.Result, error) {
	run := suite.Job{Suite: j.suite, Root: j.root, Destination: j.stem + ".json", Stdout: j.stdout, Stderr: j.stderr}
	if j.runner != nil {
		run.Destination = j.runner.ReportFile(j.stem)
		run.Env = j.runner.Env
	}
	result, err := run.Execute(ctx, run.Run)
	if err != nil {
		return nil, err
	}
	for i, source := range result.Reports {
		if strings.HasPrefix(source.Path, run.Destination) {
			continue
		}
		result.Reports[i].Path = fmt.Sprintf("%s-%d%s", j.stem, i+1, cmp.Or(filepath.Ext(source.Path), ".json"))
		data, err := os.ReadFile(source.Path)
		if err == nil {
			err = atomicfile.Write(result.Reports[i].Path, data)
		}
		if err != nil {
			return nil, err
		}
	}
	return result, nil
}
