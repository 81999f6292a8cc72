package project

import (
	"cmp"
	"slices"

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
	const batch = 1024
	parallel.For((len(tests)+batch-1)/batch, func(b int) {
		for _, t := range tests[b*batch : min((b+1)*batch, len(tests))] {
			t.Modules = p.Route(t)
			p.attach(t)
		}
	})
	return tests
}

// outsideFailures turns the reports' errors into failed tests. Each names what
// the tests of its file name, fresh or stored, or what its whole report names.
func (p *Project) outsideFailures(reports []*report.Report, fresh []*trace.Test) []*trace.Test {
	type place struct{ tier, name string }
	var byFile map[place][]*trace.Test
	var failures []*trace.Test
	seen := map[place]*trace.Test{}
	for _, r := range reports {
		for _, e := range r.Errors {
			if byFile == nil {
				byFile = map[place][]*trace.Test{}
				for _, t := range slices.Concat(fresh, p.Stored) {
					byFile[place{t.Tier, t.File}] = append(byFile[place{t.Tier, t.File}], t)
				}
			}
			title := cmp.Or(e.File, e.Group, "The run") + " failed outside any test"
			failure := seen[place{r.Tier, title}]
			if failure == nil {
				failure = &trace.Test{Tier: r.Tier, Title: title, File: e.File, Status: trace.Fail, Outside: true, Failure: e.Message, Origin: r.Name}
				seen[place{r.Tier, title}], failures = failure, append(failures, failure)
			} else if len(failure.Failure) < report.MaxFailure {
				failure.Failure += "\n" + e.Message
			}
			var covered []*trace.Test
			if e.Group != "" {
				for _, t := range slices.Concat(fresh, p.Stored) {
					if t.Tier == r.Tier && (e.Covers(t) || t.Title == title) {
						covered = append(covered, t)
					}
				}
			} else if e.File != "" {
				covered = byFile[place{r.Tier, e.File}]
			}
			if e.File == "" && len(covered) == 0 {
				for i := range r.Tests {
					covered = append(covered, &r.Tests[i])
				}
			}
			for _, t := range covered {
				failure.IDs = append(failure.IDs, p.declared.Named(t)...)
			}
			slices.Sort(failure.IDs)
			failure.IDs = slices.Compact(failure.IDs)
		}
	}
	return failures
}
