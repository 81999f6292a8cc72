package project

import (
	"cmp"
	"slices"
	"strings"
	"sync"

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

// outsideFailures turns the reports' errors into failed tests. Each names what
// the tests of its file or class name, fresh or stored, or what its whole report
// names.
func (p *Project) outsideFailures(reports []*report.Report, fresh []*trace.Test) []*trace.Test {
	type place struct{ tier, title string }
	index := sync.OnceValue(func() nameIndex { return indexNames(slices.Concat(fresh, p.Stored)) })
	var failures []*trace.Test
	seen := map[place]*trace.Test{}
	for _, r := range reports {
		done, wholly := map[report.Error]bool{}, false
		for _, e := range r.Errors {
			title := cmp.Or(e.File, e.Group, "The run") + " failed outside any test"
			failure := seen[place{r.Tier, title}]
			if failure == nil {
				failure = &trace.Test{Tier: r.Tier, Title: title, File: e.File, Status: trace.Fail, Outside: true, Failure: e.Message, Origin: r.Name}
				seen[place{r.Tier, title}], failures = failure, append(failures, failure)
			} else if len(failure.Failure) < report.MaxFailure {
				failure.Failure += "\n" + e.Message
			}
			if e.Message = ""; done[e] {
				continue
			}
			done[e] = true
			covered := index().covered(e, r.Tier)
			if e.File == "" && len(covered) == 0 && !wholly {
				wholly = true
				for i := range r.Tests {
					covered = append(covered, &r.Tests[i])
				}
			}
			for _, t := range covered {
				failure.IDs = append(failure.IDs, p.declared.Named(t)...)
			}
		}
	}
	for _, failure := range failures {
		slices.Sort(failure.IDs)
		failure.IDs = slices.Compact(failure.IDs)
	}
	return failures
}

// nameIndex lists tests by their files, groups and titles, in order.
type nameIndex []namedTest

type namedTest struct {
	name string
	test *trace.Test
}

func indexNames(tests []*trace.Test) (x nameIndex) {
	for _, t := range tests {
		x = append(x, namedTest{t.File, t}, namedTest{t.Title, t})
		for _, group := range t.Groups {
			x = append(x, namedTest{group, t})
		}
	}
	slices.SortFunc(x, func(a, b namedTest) int { return cmp.Compare(a.name, b.name) })
	return x
}

// covered returns the tests of a tier that a failure reddens. They include the
// stored record of the same failure, which keeps the IDs of tests that it hid.
func (x nameIndex) covered(e report.Error, tier string) (tests []*trace.Test) {
	for _, name := range []string{e.File, e.Group} {
		i, _ := slices.BinarySearchFunc(x, name, func(n namedTest, name string) int { return cmp.Compare(n.name, name) })
		for ; name != "" && i < len(x) && strings.HasPrefix(x[i].name, name); i++ {
			if t := x[i].test; t.Tier == tier && e.Covers(t) {
				tests = append(tests, t)
			}
		}
	}
	return tests
}
