package trace

import (
	"slices"
	"strings"
	"sync"
)

// linkNamedTests traces the tests that requirements name in their own TestCell.
// Each entry is a coverage row of any tier. One that matches no test is not run.
func (m *Model) linkNamedTests() {
	index := sync.OnceValue(func() *titleIndex { return newTitleIndex(m.Tests) })
	notRun := map[string]*Test{}
	limit := MaxRowTraces
	made := 0
	for _, r := range m.Requirements {
		if r.TestCell == "" {
			continue
		}
		for _, row := range r.testRows() {
			tests := preferOwn(findTitled(row.Test, index()), r.Modules)
			if len(tests) == 0 {
				tests = []*Test{m.notRunTest(row, notRun)}
			}
			limit += tracesPerRow
			made += len(tests)
			if made > limit {
				m.refuseWideRow(row, limit)
				return
			}
			r.addRowTraces(row, tests)
		}
		r.dropRepeatedTraces()
	}
}

// testRows returns a row for each entry of the requirement's TestCell.
func (r *Requirement) testRows() (rows []*CoverageRow) {
	for entry := range strings.FieldsFuncSeq(r.TestCell, func(c rune) bool { return c == ';' || c == '\n' }) {
		row := &CoverageRow{Module: r.Modules[0], File: r.File, Line: r.Line, IDs: r.ID, Test: strings.TrimSpace(entry)}
		if namesTest(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// preferOwn returns the tests that are shared or of one of the modules, if there are any.
// A namesake in another module is then not meant.
func preferOwn(tests []*Test, modules []string) []*Test {
	own := slices.DeleteFunc(slices.Clone(tests), func(t *Test) bool { return !slices.ContainsFunc(modules, t.In) })
	if len(own) == 0 {
		return tests
	}
	return own
}

// notRunTest returns the test that stands for an entry with no result, and adds it to the model once.
func (m *Model) notRunTest(row *CoverageRow, known map[string]*Test) *Test {
	title := unquoted(row.Test)
	if known[title] == nil {
		known[title] = &Test{
			Tier: TierUnit, Title: title, Status: Skip, NotRun: true,
			Modules: []string{row.Module}, Origin: row.File, Line: row.Line,
		}
		m.Tests = append(m.Tests, known[title])
	}
	return known[title]
}
