package trace

import (
	"bytes"
	"index/suffixarray"
	"slices"
	"sort"
	"strings"

	"github.com/provedby/provedby/internal/parallel"
)

// scope is the tests that a coverage row may look at.
type scope struct{ module, tier string }

// rowTier is the tier of the coverage rows that see a test.
func rowTier(t *Test) string {
	if t.Tier == "js-unit" {
		return TierUnit
	}
	return t.Tier
}

// claim is a coverage row, read.
type claim struct {
	first, second naming
	titled        []*Test
}

// linkRows adds the traces that coverage rows make.
func (m *Model) linkRows(documents [][]CoverageRow, noMatrix map[string]bool) {
	var rows []*CoverageRow
	for _, document := range documents {
		for i := range document {
			rows = append(rows, &document[i])
		}
	}
	if len(rows) == 0 {
		return
	}
	claims := m.readClaims(rows)
	grown := map[*Requirement]bool{}
	for i := range rows {
		row, c := rows[i], &claims[i]
		m.refuseRange(c.first, row.File, row.Line)
		m.refuseRange(c.second, row.File, row.Line)
		tests, lent := c.titled, slices.Concat(c.first.ids, c.second.ids)
		if len(tests) == 0 {
			lent = slices.DeleteFunc(lent[len(c.first.ids):], func(id string) bool { return slices.Contains(c.first.ids, id) })
			tests = m.namers(row, c.first.ids, len(lent) > 0)
		}
		if len(tests) == 0 {
			continue
		}
		for _, id := range slices.Compact(lent) {
			r := m.target(id)
			if !noMatrix[row.Module] {
				m.unresolved(r, row.File, row.Line)
			}
			for _, t := range tests {
				// Most rows repeat what the title says. The rest is sorted out below.
				if !slices.ContainsFunc(r.Traces[:min(len(r.Traces), 8)], func(have Trace) bool { return have.Test == t }) {
					r.Traces, grown[r] = append(r.Traces, Trace{t, ViaCoverage, row}), true
				}
			}
		}
	}
	for r := range grown {
		seen := make(map[*Test]bool, len(r.Traces))
		r.Traces = slices.DeleteFunc(r.Traces, func(t Trace) bool {
			repeated := seen[t.Test]
			seen[t.Test] = true
			return repeated
		})
	}
}

// namers checks a row whose Test cell matches no title. If each of the IDs is
// named by a test in its scope, and collect is set, it returns those tests.
func (m *Model) namers(row *CoverageRow, ids []string, collect bool) []*Test {
	var tests []*Test
	var unnamed []string
	for _, id := range ids {
		named := false
		if r := m.find(id); r != nil {
			for _, t := range r.Traces {
				if t.Via != ViaCoverage && rowTier(t.Test) == row.Tier && t.Test.In(row.Module) {
					if named = true; !collect {
						break
					}
					tests = append(tests, t.Test)
				}
			}
		}
		if !named {
			unnamed = append(unnamed, id)
		}
	}
	switch {
	case hasWord(row.Test):
		m.Diagnostics.Warnf(CodeStaleRow, row.File, row.Line, "no %s test of %s has %q in its title; copy the title of the test that proves this row, or remove the row", row.Tier, row.Module, row.Test)
	case len(unnamed) > 0:
		m.Diagnostics.Warnf(CodeStaleRow, row.File, row.Line, "no %s test of %s names %s, so this row proves nothing; name the ID in a test, or take it off the row", row.Tier, row.Module, strings.Join(unnamed, ", "))
	case len(ids) == 0 && collect:
		m.Diagnostics.Warnf(CodeStaleRow, row.File, row.Line, "this row names neither a test nor an ID that a test has, so it proves nothing; fill in its Requirement ID or Test cell")
	}
	if len(unnamed) > 0 {
		return nil
	}
	return tests
}

func hasWord(cell string) bool { return cell != "" && Fold(cell) != "" }

// readClaims reads the IDs of each row, and finds the tests with its title.
func (m *Model) readClaims(rows []*CoverageRow) []claim {
	var scopes []scope
	rowsOf := map[scope][]int{}
	for i := range rows {
		s := scope{rows[i].Module, rows[i].Tier}
		if rowsOf[s] == nil {
			scopes = append(scopes, s)
		}
		rowsOf[s] = append(rowsOf[s], i)
	}
	testsOf := map[scope][]*Test{}
	for _, t := range m.Tests {
		modules := t.Modules
		if len(modules) == 0 {
			modules = []string{""}
		}
		for _, module := range modules {
			s := scope{module, rowTier(t)}
			testsOf[s] = append(testsOf[s], t)
		}
	}
	shared := map[string]*titleIndex{}
	for _, s := range scopes {
		if shared[s.tier] == nil {
			shared[s.tier] = newTitleIndex(testsOf[scope{"", s.tier}])
		}
	}
	claims := make([]claim, len(rows))
	parallel.For(len(scopes), func(n int) {
		var own *titleIndex
		for _, i := range rowsOf[scopes[n]] {
			row, c := rows[i], &claims[i]
			c.first, c.second = m.Declared.cell(row.IDs), m.Declared.cell(row.Sources)
			if !hasWord(row.Test) {
				continue
			}
			if own == nil {
				own = newTitleIndex(testsOf[scopes[n]])
			}
			// People quote a title, or set it as code.
			for _, text := range slices.Compact([]string{row.Test, strings.Trim(row.Test, "`\"“”")}) {
				if c.titled = append(own.containing(text), shared[row.Tier].containing(text)...); len(c.titled) > 0 {
					break
				}
			}
		}
	})
	return claims
}

// titleIndex finds a part of a title without a pass over every test.
type titleIndex struct {
	tests  []*Test
	starts []int
	index  *suffixarray.Index
}

func newTitleIndex(tests []*Test) *titleIndex {
	x := &titleIndex{tests: tests, starts: make([]int, len(tests))}
	var titles bytes.Buffer
	for i, t := range tests {
		x.starts[i] = titles.Len()
		titles.WriteString(t.FullTitle())
		titles.WriteByte(0)
	}
	x.index = suffixarray.New(titles.Bytes())
	return x
}

func (x *titleIndex) containing(text string) []*Test {
	found := x.index.Lookup([]byte(text), -1)
	slices.Sort(found)
	var tests []*Test
	for _, offset := range found {
		tests = append(tests, x.tests[sort.SearchInts(x.starts, offset+1)-1])
	}
	return slices.Compact(tests)
}
