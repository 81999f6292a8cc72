package trace

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/provedby/provedby/internal/parallel"
)

// scope is the tests that a coverage row may look at.
type scope struct{ module, tier string }

// readRow is what a coverage row says.
type readRow struct {
	// first and second are the IDs of its two columns, and titled the tests that its Test cell matches.
	first, second []string
	titled        []*Test
	// tooWide is a range in either column that is over the limit.
	tooWide string
}

// rowReader reads coverage rows, a batch at a time.
type rowReader struct {
	declared *Declared
	testsOf  map[scope][]*Test
	// shared holds the tests of no module, by tier.
	shared map[string]*titleIndex
	// found counts the tests that were found so far. Past limit, it looks for no more.
	found atomic.Int64
	limit int
	// widest is the row that has matched the most tests so far, and most is how many.
	widest *CoverageRow
	most   int
}

// blame returns the row that matches the most tests, or else the one that went over the limit.
func (r *rowReader) blame(last *CoverageRow, read *readRow) *CoverageRow {
	if r.most > len(read.titled) {
		return r.widest
	}
	return last
}

// read reads the IDs of each row, and finds the tests with its title.
func (r *rowReader) read(rows []*CoverageRow) []readRow {
	var scopes []scope
	rowsOf := map[scope][]int{}
	for i, row := range rows {
		s := scope{module: row.Module, tier: row.Tier}
		if rowsOf[s] == nil {
			scopes = append(scopes, s)
		}
		rowsOf[s] = append(rowsOf[s], i)
	}
	for _, s := range scopes {
		if r.shared[s.tier] == nil {
			r.shared[s.tier] = newTitleIndex(r.testsOf[scope{tier: s.tier}])
		}
	}
	read := make([]readRow, len(rows))
	parallel.For(len(scopes), func(n int) {
		own := sync.OnceValue(func() *titleIndex { return newTitleIndex(r.testsOf[scopes[n]]) })
		for _, i := range rowsOf[scopes[n]] {
			row := rows[i]
			first := r.declared.cell(row.IDs, row.Module)
			second := r.declared.cell(row.Sources, row.Module)
			read[i] = readRow{first: first.ids, second: second.ids, tooWide: cmp.Or(first.tooWide, second.tooWide)}
			if namesTest(row) && r.found.Load() <= int64(r.limit) {
				read[i].titled = findTitled(row.Test, own(), r.shared[row.Tier])
				r.found.Add(int64(len(read[i].titled)))
			}
		}
	})
	for i, row := range rows {
		if len(read[i].titled) > r.most {
			r.widest = row
			r.most = len(read[i].titled)
		}
	}
	return read
}

// testsByScope lists the tests of each module and tier. Shared tests are under the module "".
func (m *Model) testsByScope() map[scope][]*Test {
	tests := map[scope][]*Test{}
	for _, t := range m.Tests {
		modules := t.Modules
		if len(modules) == 0 {
			modules = []string{""}
		}
		for _, module := range modules {
			s := scope{module: module, tier: rowTier(t)}
			tests[s] = append(tests[s], t)
		}
	}
	return tests
}

// findTitled returns the tests of the indexes that a Test cell means, as it stands or unquoted.
func findTitled(cell string, indexes ...*titleIndex) (tests []*Test) {
	for _, text := range slices.Compact([]string{cell, unquoted(cell)}) {
		for _, index := range indexes {
			tests = append(tests, index.matching(text)...)
		}
		if len(tests) > 0 {
			break
		}
	}
	return tests
}
