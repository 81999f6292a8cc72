package trace

import (
	"slices"
	"strings"
)

// rowTier is the tier of the coverage rows that see a test.
func rowTier(t *Test) string {
	if t.Tier == "js-unit" {
		return TierUnit
	}
	return t.Tier
}

// MaxRowTraces is how many traces the coverage rows of a project may make, beyond
// tracesPerRow for each row.
const (
	MaxRowTraces = 250_000
	tracesPerRow = 10
)

// MatchesTitle reports whether a row's Test cell matches the title of a test.
func (m *Model) MatchesTitle(row *CoverageRow) bool { return namesTest(row) && !m.untitled[row] }

// batchSize is about how many tests or rows are linked at a time. What all of them say is too much to hold at once.
const batchSize = 16 << 10

// linkRows adds the traces that coverage rows make.
func (m *Model) linkRows(documents [][]CoverageRow, noMatrix map[string]bool) {
	batches, count := batchesOf(documents)
	if count == 0 {
		return
	}
	m.untitled = map[*CoverageRow]bool{}
	limit := MaxRowTraces + tracesPerRow*count
	reader := rowReader{declared: m.Declared, testsOf: m.testsByScope(), shared: map[string]*titleIndex{}, limit: limit}
	made := 0
	grown := map[*Requirement]bool{}
	for _, rows := range batches {
		read := reader.read(rows)
		for i, row := range rows {
			ids, tests := m.lent(row, &read[i])
			made += max(1, len(ids)) * len(tests)
			if made > limit {
				m.refuseWideRow(reader.blame(row, &read[i]), limit)
				return
			}
			for _, id := range ids {
				r := m.target(id)
				if !noMatrix[row.Module] {
					m.unresolved(r, row.File, row.Line)
				}
				if r.addRowTraces(row, tests) {
					grown[r] = true
				}
			}
		}
	}
	for r := range grown {
		r.dropRepeatedTraces()
	}
}

// batchesOf returns the rows of the documents in batches that split no document, and counts them.
func batchesOf(documents [][]CoverageRow) (batches [][]*CoverageRow, count int) {
	var rows []*CoverageRow
	for n, document := range documents {
		for i := range document {
			rows = append(rows, &document[i])
		}
		count += len(document)
		if len(rows) >= batchSize || n == len(documents)-1 {
			batches = append(batches, rows)
			rows = nil
		}
	}
	return batches, count
}

func (m *Model) refuseWideRow(row *CoverageRow, limit int) {
	m.Diagnostics.Errorf("rows-too-wide", row.File, row.Line,
		"the coverage rows make more traces than the limit of %d; "+
			"write more of a test's title in this row's Test cell, and in those like it", limit)
}

// lent returns the IDs that a row lends proof to, and the tests that give it.
func (m *Model) lent(row *CoverageRow, c *readRow) (ids []string, tests []*Test) {
	m.refuseRange(c.tooWide, row.File, row.Line)
	if len(c.titled) > 0 {
		return slices.Compact(slices.Concat(c.first, c.second)), c.titled
	}
	if isPlaceholder(row.Test) {
		return nil, nil
	}
	if namesTest(row) {
		m.untitled[row] = true
	}
	ids = slices.DeleteFunc(c.second, func(id string) bool { return slices.Contains(c.first, id) })
	tests = m.namers(row, c.first, len(ids) > 0)
	if len(tests) == 0 {
		return nil, nil
	}
	return ids, tests
}

// addRowTraces reports whether it added a trace. Most rows repeat what a title
// says, so it looks for the test among the first traces. It may still add a repeat.
func (r *Requirement) addRowTraces(row *CoverageRow, tests []*Test) (added bool) {
	const searched = 8
	for _, t := range tests {
		first := r.Traces[:min(len(r.Traces), searched)]
		if !slices.ContainsFunc(first, func(have Trace) bool { return have.Test == t }) {
			r.Traces = append(r.Traces, Trace{Test: t, Via: ViaCoverage, Row: row})
			added = true
		}
	}
	return added
}

func (r *Requirement) dropRepeatedTraces() {
	seen := make(map[*Test]bool, len(r.Traces))
	r.Traces = slices.DeleteFunc(r.Traces, func(tr Trace) bool {
		repeated := seen[tr.Test]
		seen[tr.Test] = true
		return repeated
	})
}

// namers checks a row whose Test cell matches no title. If each of the IDs is
// named by a test in its scope, and collect is set, it returns those tests.
func (m *Model) namers(row *CoverageRow, ids []string, collect bool) []*Test {
	var tests []*Test
	var unnamed []string
	for _, id := range ids {
		found := m.testsNaming(id, row, collect)
		if len(found) == 0 {
			unnamed = append(unnamed, id)
		} else if collect {
			tests = append(tests, found...)
		}
	}
	warn := func(format string, args ...any) {
		m.Diagnostics.Warnf(CodeStaleRow, row.File, row.Line, format, args...)
	}
	switch {
	case namesTest(row):
		warn("no %s test of %s has %q in its title; copy the title of the test that proves this row, or remove the row",
			row.Tier, row.Module, row.Test)
	case len(unnamed) > 0:
		warn("no %s test of %s names %s, so this row proves nothing; name the ID in a test, or take it off the row",
			row.Tier, row.Module, strings.Join(unnamed, ", "))
	case len(ids) == 0 && collect:
		warn("this row names neither a test nor an ID that a test has, so it proves nothing; " +
			"fill in its Requirement ID or Test cell")
	}
	if len(unnamed) > 0 {
		return nil
	}
	return tests
}

// testsNaming returns the tests in a row's scope that name an ID: all of them, or only the first.
func (m *Model) testsNaming(id string, row *CoverageRow, all bool) (tests []*Test) {
	r := m.find(id)
	if r == nil {
		return nil
	}
	for _, tr := range r.Traces {
		if tr.Via != ViaCoverage && rowTier(tr.Test) == row.Tier && tr.Test.In(row.Module) {
			tests = append(tests, tr.Test)
			if !all {
				break
			}
		}
	}
	return tests
}

// namesTest reports whether a row's Test cell is there to match a title.
func namesTest(row *CoverageRow) bool {
	return strings.ContainsFunc(row.Test, isLetterOrDigit) && !isPlaceholder(row.Test)
}

// isPlaceholder reports whether a Test cell says that there is no test.
func isPlaceholder(cell string) bool {
	const longest = 12
	return len(cell) <= longest && slices.Contains([]string{"none", "na", "tbd"}, Fold(cell))
}
