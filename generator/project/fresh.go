package project

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

// Fresh returns the tests of reports as the project sees them: with their files
// relative to it, routed to modules, with their artifacts, and with one more
// failed test for each file that failed outside its tests. The tests are the
// reports' own, so one report must not be given to two calls at once.
func (p *Project) Fresh(reports []*report.Report) []*trace.Test {
	p.Locate(reports...)
	var tests []*trace.Test
	for _, r := range reports {
		for i := range r.Tests {
			r.Tests[i].Origin = r.Name
			tests = append(tests, &r.Tests[i])
		}
	}
	tests = append(tests, p.outsideFailures(reports, tests)...)
	parallel.Light(len(tests), func(i int) {
		tests[i].Modules = p.Route(tests[i])
		p.attach(tests[i])
	})
	return tests
}

// outsideFailures turns the reports' errors into failed tests. Each names what the
// tests of its file or class name or, where it has none, what its whole report names.
func (p *Project) outsideFailures(reports []*report.Report, fresh []*trace.Test) []*trace.Test {
	var failures []*trace.Test
	byKey := map[trace.Key]*trace.Test{}
	reportsOf := map[*trace.Test][]*report.Report{}
	for _, r := range reports {
		for _, e := range r.Errors {
			found := trace.OutsideFailure(r.Tier, e.File, e.Group)
			failure := byKey[found.Key()]
			if failure == nil {
				failure = found
				failure.Origin = r.Name
				byKey[found.Key()] = failure
				failures = append(failures, failure)
			}
			addError(failure, e)
			reportsOf[failure] = slices.Compact(append(reportsOf[failure], r))
		}
	}
	if len(failures) == 0 {
		return nil
	}
	for _, failure := range p.declared.NameOutside(failures, slices.Concat(fresh, p.Stored)) {
		for _, r := range reportsOf[failure] {
			for i := range r.Tests {
				failure.IDs = append(failure.IDs, p.declared.Named(&r.Tests[i])...)
			}
		}
		slices.Sort(failure.IDs)
		failure.IDs = slices.Compact(failure.IDs)
	}
	return failures
}

// addError adds an error's text and group to the failure that stands for it.
func addError(failure *trace.Test, e report.Error) {
	if failure.Failure == "" {
		failure.Failure = e.Message
	} else if len(failure.Failure) < report.MaxFailure {
		failure.Failure += "\n" + e.Message
	}
	if e.Group != "" && !slices.Contains(failure.Parts, e.Group) {
		failure.Parts = append(failure.Parts, e.Group)
	}
}

// NewRun returns reports as one run of their tiers, with its tests as Fresh gives them.
func (p *Project) NewRun(reports []*report.Report, partial bool) trace.Run {
	run := trace.Run{Tests: p.Fresh(reports), Partial: partial, HasFile: p.HasTestFile}
	for _, r := range reports {
		run.Tiers = append(run.Tiers, r.Tier)
	}
	slices.Sort(run.Tiers)
	run.Tiers = slices.Compact(run.Tiers)
	return run
}

// HasTestFile reports whether a test file, or a Go package with tests, is in the project.
func (p *Project) HasTestFile(name string) bool {
	if entries, err := fs.ReadDir(p.FS, name); err == nil {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.HasSuffix(e.Name(), "_test.go") })
	}
	_, err := fs.Stat(p.FS, name)
	return err == nil
}
