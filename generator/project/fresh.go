package project

import (
	"slices"

	"github.com/provedby/provedby/generator/read/report"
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
	parallel.Light(len(tests), func(i int) { p.Place(tests[i]) })
	return tests
}

// Place gives a fresh test its claims, its modules and its artifacts.
func (p *Project) Place(t *trace.Test) {
	t.SetClaims(p.claimsOf(t))
	t.Modules = p.Route(t)
	p.attach(t)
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
	if failure.Failure() == "" {
		failure.SetFailure(e.Message)
	} else if len(failure.Failure()) < report.MaxFailure {
		failure.SetFailure(failure.Failure() + "\n" + e.Message)
	}
	if e.Group != "" && !slices.Contains(failure.Parts(), e.Group) {
		failure.SetParts(append(failure.Parts(), e.Group))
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

// layReports returns the results that count: the given reports over the stored evidence.
func (p *Project) layReports() []*trace.Test {
	if len(p.Options.Reports) == 0 {
		return p.Stored
	}
	run := p.NewRun(p.Options.Reports, p.Options.Partial)
	run.HasFile = func(file string) bool {
		exists := p.HasTestFile(file)
		if exists {
			p.lackedFiles = append(p.lackedFiles, file)
		}
		return exists
	}
	results := trace.NewResults(p.declared, p.Stored)
	laid := results.Lay(run)
	for _, d := range Shortfalls(run, laid.Lacking) {
		p.readDiags.Warnf("short-run", d.File, d.Line, "%s, so a missing failure still fails and other missing tests "+
			"are not run; give every report of the run, add --partial to keep the stored results, "+
			"or drop them with `provedby evidence --prune`", d.Message)
	}
	return results.Tests()
}
