package site

import (
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// addCounts counts the requirements, in all and by module, and the tests.
func (m *reportMaker) addCounts() {
	m.Tally = tallyOf(m.p.Requirements)
	if len(m.p.Tests) > 0 {
		m.Tests = countTier(m.p.Tests)
	}
	for _, module := range m.p.Modules {
		if !module.Live {
			m.Planned = append(m.Planned, module.Title)
			continue
		}
		group := groupOf(module.Title, atHome(module))
		group.Source = module.SourceName()
		group.NoMatrix = module.Matrix == nil
		if group.NoMatrix {
			m.NoMatrix = append(m.NoMatrix, module.Title)
		}
		m.Groups = append(m.Groups, group)
	}
}

// atHome returns the requirements that a module is the first to show, so that the report has each once.
func atHome(m *project.Module) []*trace.Requirement {
	return slices.DeleteFunc(slices.Clone(m.Requirements), func(r *trace.Requirement) bool {
		return r.Modules[0] != m.Name
	})
}

func groupOf(title string, requirements []*trace.Requirement) groupView {
	totals := trace.Tally(requirements)
	group := groupView{
		Title: title, Counted: totals.Counted(),
		Verified: totals[trace.Verified], Failing: totals[trace.Failing], Untested: totals[trace.Untested],
	}
	group.Other = group.Counted - group.Verified - group.Failing - group.Untested
	return group
}

// runKey is where results come from.
type runKey struct {
	provenance provenanceView
	unseen     bool
}

// addRuns says when, where and at which commit the tests ran.
func (m *reportMaker) addRuns() {
	type origin struct {
		tier, file string
		notRun     bool
	}
	keys := map[origin]runKey{}
	var order []runKey
	testsOf := map[runKey][]*trace.Test{}
	for _, t := range m.p.Tests {
		from := origin{t.Tier, t.Origin, t.NotRun}
		key, known := keys[from]
		if !known {
			key = m.runOf(t)
			keys[from] = key
		}
		if testsOf[key] == nil {
			order = append(order, key)
		}
		testsOf[key] = append(testsOf[key], t)
	}
	for _, key := range order {
		m.Runs = append(m.Runs, reportRunView{
			provenanceView: key.provenance, Unseen: key.unseen,
			Modules: m.modulesOf(testsOf[key]), Tiers: view.Map(byTier(testsOf[key]), countTier),
		})
	}
	m.summariseRuns()
}

func (m *reportMaker) runOf(t *trace.Test) runKey {
	if t.NotRun && t.Manual() == nil && !m.p.IsStored(t) {
		return runKey{unseen: true}
	}
	// provenanceOf looks in the module's evidence set, so any module will do that has the test's.
	module := &project.Module{Module: &registry.Module{}}
	for _, other := range m.p.Modules {
		if other.Set != nil && other.Set.File == t.Origin {
			module = other
		}
	}
	return runKey{provenance: m.provenanceOf(module, t)}
}

// modulesOf names the modules of some tests, unless they are all of the project's.
func (m *reportMaker) modulesOf(tests []*trace.Test) string {
	const most = 4
	has := map[string]bool{}
	for _, t := range tests {
		for _, name := range t.Modules {
			has[name] = true
		}
	}
	var titles []string
	for _, module := range m.live {
		if has[module.Name] {
			titles = append(titles, module.Title)
		}
	}
	if len(titles) == len(m.live) {
		return ""
	}
	return view.Some(titles, most)
}

// summariseRuns works out what the cover says of the runs.
func (m *reportMaker) summariseRuns() {
	var days, daysByHand []string
	for _, run := range m.Runs {
		if run.Unseen || run.Reviews || run.Protocols {
			continue
		}
		days = append(days, dayOf(run.At))
		if run.Environment != "" {
			m.Environments = appendNew(m.Environments, run.Environment)
		}
		m.OtherCommits = m.OtherCommits || run.Commit == "" || run.Commit != m.Commit || run.Dirty
	}
	for _, t := range m.p.Tests {
		if t.Review() != nil {
			daysByHand = append(daysByHand, dayOf(t.Review().At))
		}
		if t.Manual() != nil {
			daysByHand = append(daysByHand, view.Map(t.Manual().Rows, dayOfRow)...)
		}
	}
	m.Tested = period(days)
	m.TestedByHand = period(daysByHand)
	m.lastDay = slices.Max(slices.Concat(days, daysByHand, []string{""}))
}

// dayOf returns the day of a time as YYYY-MM-DD, or "".
func dayOf(at string) string {
	day, err := table.Date(at)
	if err != nil {
		return ""
	}
	return day.Format(time.DateOnly)
}

// dayOfRow is empty for a row that is not run.
func dayOfRow(row trace.ManualRow) string {
	if row.Status == "" {
		return ""
	}
	return row.Date
}

// period names the first and the last of some days, of which any may be empty.
func period(days []string) string {
	days = slices.DeleteFunc(slices.Clone(days), func(day string) bool { return day == "" })
	if len(days) == 0 {
		return ""
	}
	return strings.Join(slices.Compact([]string{slices.Min(days), slices.Max(days)}), " to ")
}
