package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/suite"
	"github.com/provedby/provedby/generator/trace"
)

// runSuites runs each suite once, and returns the reports. Where reports are
// given, it only refreshes baselines.
func runSuites(ctx context.Context, p *project.Project, opts Options) ([]*report.Report, error) {
	platform := cmp.Or(p.Registry.Capture.Platform, "linux")
	if opts.Update && runtime.GOOS != platform && opts.Getenv("FORCE_EVIDENCE_UPDATE") != "1" {
		return nil, fmt.Errorf("baselines are captured on %s, and this is %s, which draws other pixels; "+
			"update them there, or set FORCE_EVIDENCE_UPDATE=1", platform, runtime.GOOS)
	}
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
	job := suite.Job{Root: p.Root, Stdout: opts.Stdout, Stderr: opts.Stderr}
	for _, s := range suites {
		job.Suite = s
		job.Destination = filepath.Join(scratch, s.ID+".report")
		reports, err := runSuite(ctx, job, opts)
		if err != nil {
			return nil, err
		}
		all = append(all, reports...)
	}
	return all, nil
}

// chooseSuites returns the suites to run. It finds the registry's faults before any suite takes time.
func chooseSuites(p *project.Project, opts Options) (chosen []*registry.Suite, _ error) {
	reg := p.Registry
	var faults trace.Diagnostics
	var anyReports, anyUpdates bool
	for i := range reg.Suites {
		s := &reg.Suites[i]
		leaveOut := func(reason string) { _, _ = fmt.Fprintf(opts.Stderr, "Leaving out %s, which %s\n", s.ID, reason) }
		switch {
		case s.Disabled():
			leaveOut("is disabled")
		case s.Paid():
			leaveOut("is paid")
		case s.Run == "" && (!opts.Update || s.Update == ""):
			leaveOut("has no run command")
		case s.Run != "" && s.Report == "" && !suite.HasPlaceholder(s.Run):
			faults.Errorf("suite", reg.File, reg.Line(fmt.Sprintf("suites.%d.run", i)),
				"the suite %s would leave no report; put {report} in its command, or name its files with `report:`",
				s.ID)
		case s.Tier == trace.TierReview:
			faults.Errorf("suite", reg.File, reg.Line(fmt.Sprintf("suites.%d.tier", i)),
				"the tier %s comes from text blocks and the reviews table; give the suite another tier", s.Tier)
		default:
			chosen = append(chosen, s)
			anyReports = anyReports || s.Run != "" || suite.HasPlaceholder(s.Update)
			anyUpdates = anyUpdates || s.Update != ""
		}
	}
	switch {
	case len(faults) > 0:
	case opts.Update && !anyUpdates:
		faults.Errorf("suite", reg.File, reg.Line("suites"),
			"no suite can refresh its baselines; give one an `update:` command")
	case !anyReports && len(opts.Reports) == 0 && !needsNoRun(p):
		faults.Errorf("suite", reg.File, reg.Line("suites"), "there is no suite to run; "+
			"name reports, as in `provedby evidence junit.xml`, or give a suite a `run:` command")
	}
	return chosen, faults.Err()
}

// runSuite refreshes a suite's baselines if that is asked for, and then runs its tests.
func runSuite(ctx context.Context, job suite.Job, opts Options) ([]*report.Report, error) {
	command := job.Run
	needsReports := len(opts.Reports) == 0
	if opts.Update && needsReports && suite.HasPlaceholder(job.Update) {
		command = job.Update // it runs the tests too
	} else if opts.Update && job.Update != "" {
		if err := updateBaselines(ctx, job); err != nil {
			return nil, err
		}
	}
	if command == "" || !needsReports {
		return nil, nil
	}
	result, err := execute(ctx, job, command)
	if err != nil {
		return nil, err
	}
	if result.Reports == nil {
		return nil, fmt.Errorf("the suite %s left no new report at %s (%w), "+
			"so no evidence is written; see its output above",
			job.ID, cmp.Or(job.Report, suite.Placeholder), cmp.Or(result.Exit, errors.New("exit status 0")))
	}
	return result.Read()
}

func updateBaselines(ctx context.Context, job suite.Job) error {
	result, err := execute(ctx, job, job.Update)
	if err == nil && result.Exit != nil {
		return fmt.Errorf("the update command of the suite %s failed (%w), "+
			"so no evidence is written; see its output above", job.ID, result.Exit)
	}
	return err
}

// execute announces a command, and runs it.
func execute(ctx context.Context, job suite.Job, command string) (*suite.Result, error) {
	_, _ = fmt.Fprintf(job.Stderr, "Running %s: %s\n", job.ID, command)
	result, err := job.Execute(ctx, command)
	if ctx.Err() != nil {
		return nil, fmt.Errorf("the suite %s was interrupted, so no evidence is written", job.ID)
	}
	if err != nil {
		return nil, fmt.Errorf("run the suite %s: %w", job.ID, err)
	}
	return result, nil
}
