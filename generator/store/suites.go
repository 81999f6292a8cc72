package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/shell"
)

// placeholder stands in a suite's command for the file that its report goes to.
const placeholder = "{report}"

// runSuites runs each suite once, and returns the reports. Where reports are
// given, it only refreshes baselines.
func runSuites(ctx context.Context, p *project.Project, opts Options) ([]*report.Report, error) {
	suites, err := chooseSuites(p, opts)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "provedby-reports-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // it is in the system's temporary folder
	var all []*report.Report
	for _, s := range suites {
		job := suiteJob{s, p, opts, filepath.Join(scratch, s.ID+".report")}
		reports, err := job.do(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, reports...)
	}
	return all, nil
}

// chooseSuites refuses all that it can before any suite has run.
func chooseSuites(p *project.Project, opts Options) (chosen []*registry.Suite, _ error) {
	reg := p.Registry
	if canonical := cmp.Or(reg.Capture.Platform, "linux"); opts.Update && runtime.GOOS != canonical && opts.Getenv("FORCE_EVIDENCE_UPDATE") != "1" {
		return nil, fmt.Errorf("baselines are captured on %s, and this is %s, which draws other pixels; update them there, or set FORCE_EVIDENCE_UPDATE=1", canonical, runtime.GOOS)
	}
	var faults trace.Diagnostics
	for i := range reg.Suites {
		s := &reg.Suites[i]
		var reason string
		switch {
		case s.Disabled():
			reason = "is disabled"
		case s.Paid():
			reason = "is paid"
		case s.Run == "" && (!opts.Update || s.Update == ""):
			reason = "has no run command"
		case s.Run != "" && s.Report == "" && !strings.Contains(s.Run, placeholder):
			faults.Errorf("suite", reg.File, reg.Line("suites."+strconv.Itoa(i)+".run"), "the suite %s would leave no report; put %s in its command, or name its files with `report:`", s.ID, placeholder)
		case s.Tier == trace.TierReview:
			faults.Errorf("suite", reg.File, reg.Line("suites."+strconv.Itoa(i)+".tier"), "the tier %s comes from text blocks and the reviews table; give the suite another tier", s.Tier)
		default:
			chosen = append(chosen, s)
		}
		if reason != "" {
			_, _ = fmt.Fprintf(opts.Stderr, "Leaving out %s, which %s\n", s.ID, reason)
		}
	}
	runs := slices.ContainsFunc(chosen, func(s *registry.Suite) bool { return s.Run != "" || strings.Contains(s.Update, placeholder) })
	switch {
	case len(faults) > 0:
	case opts.Update && !slices.ContainsFunc(chosen, func(s *registry.Suite) bool { return s.Update != "" }):
		faults.Errorf("suite", reg.File, reg.Line("suites"), "no suite can refresh its baselines; give one an `update:` command")
	case !runs && len(opts.Reports) == 0 && !needsNoRun(p):
		faults.Errorf("suite", reg.File, reg.Line("suites"), "there is no suite to run; name reports, as in `provedby evidence junit.xml`, or give a suite a `run:` command")
	}
	return chosen, faults.Err()
}

type suiteJob struct {
	*registry.Suite
	p    *project.Project
	opts Options
	// file is what the placeholder stands for.
	file string
}

func (j suiteJob) do(ctx context.Context) ([]*report.Report, error) {
	command, collect := j.Run, len(j.opts.Reports) == 0
	if j.opts.Update && strings.Contains(j.Update, placeholder) && collect {
		command = j.Update // it is the suite's one run
	} else if j.opts.Update && j.Update != "" {
		if exit, err := j.execute(ctx, j.Update); err != nil || exit != nil {
			return nil, cmp.Or(err, fmt.Errorf("the update command of the suite %s failed (%w), so no evidence is written; see its output above", j.ID, exit))
		}
		if err := os.RemoveAll(j.file); err != nil {
			return nil, err
		}
	}
	if command == "" || !collect {
		return nil, nil
	}
	before := j.left(command)
	exit, err := j.execute(ctx, command)
	if err != nil {
		return nil, err
	}
	// A report that an earlier run left behind says nothing of this one.
	var sources []report.Source
	for source, modified := range j.left(command) {
		if was, ok := before[source]; !ok || !was.Equal(modified) {
			sources = append(sources, source)
		}
	}
	if sources == nil {
		ended := "exit status 0"
		if exit != nil {
			ended = exit.Error()
		}
		return nil, fmt.Errorf("the suite %s left no new report at %s (%s), so no evidence is written; see its output above", j.ID, cmp.Or(j.Report, placeholder), ended)
	}
	slices.SortFunc(sources, func(a, b report.Source) int { return cmp.Compare(a.Path, b.Path) })
	for _, source := range sources {
		if err := source.Unmark(); err != nil {
			return nil, err
		}
	}
	reports, err := report.ReadAll(sources)
	if err != nil || exit == nil || slices.ContainsFunc(reports, isRed) {
		return reports, err
	}
	message := fmt.Sprintf("the suite %s ended with %v, though no test failed", j.ID, exit)
	for i, r := range reports {
		r.Fail(message)
		if err := sources[i].MarkFailed(message); err != nil {
			return nil, err
		}
	}
	return reports, nil
}

func isRed(r *report.Report) bool {
	return len(r.Errors) > 0 || slices.ContainsFunc(r.Tests, func(t trace.Test) bool { return t.Status == trace.Fail })
}

// left returns the reports that are in the suite's places, with their times.
func (j suiteJob) left(command string) map[report.Source]time.Time {
	var patterns []string
	if j.Report != "" {
		patterns = append(patterns, j.Report)
	}
	if strings.Contains(command, placeholder) {
		// Some runners take a folder, and name the files themselves.
		patterns = append(patterns, j.file, filepath.ToSlash(j.file)+"/**/*.{xml,trx,json,jsonl,tap}")
	}
	sources, _ := report.Expand(j.p.Root, patterns) // what matches nothing is not there
	found := map[report.Source]time.Time{}
	for _, source := range sources {
		if info, err := os.Stat(source.Path); err == nil && !info.IsDir() {
			if rest, ok := strings.CutPrefix(source.Path, j.file); ok {
				source.Name = "the report of the suite " + j.ID + filepath.ToSlash(rest)
			}
			source.Tier = j.Tier
			found[source] = info.ModTime()
		}
	}
	return found
}

// execute runs a command to its end. exit is nil if it exited with 0.
func (j suiteJob) execute(ctx context.Context, command string) (exit *exec.ExitError, err error) {
	_, _ = fmt.Fprintf(j.opts.Stderr, "Running %s: %s\n", j.ID, command)
	cmd := shell.Command(ctx, j.p.Root, shell.Fill(command, placeholder, j.file))
	cmd.Stdout, cmd.Stderr = j.opts.Stdout, j.opts.Stderr
	err = cmd.Run()
	if ctx.Err() != nil {
		return nil, fmt.Errorf("the suite %s was interrupted, so no evidence is written", j.ID)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok || err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return exit, nil
	}
	return nil, fmt.Errorf("run the suite %s: %w", j.ID, err)
}
