package trace

// RowTier is the tier of the coverage rows that see the tests of a tier.
func RowTier(tier string) string { return rowTier(&Test{Tier: tier}) }

// CellMatcher returns the tests that a Test cell means.
type CellMatcher func(cell string) []*Test

// MatcherOf matches Test cells against some tests, whatever their module and tier.
func MatcherOf(tests []*Test) CellMatcher { return newMatcher(newTitleIndex(tests)) }

// RowMatcher matches Test cells as the coverage rows of a module and tier do, so that
// a row can be tried before it is written.
func (m *Model) RowMatcher(module, tier string) CellMatcher {
	tests := m.testsByScope()
	return newMatcher(newTitleIndex(tests[scope{module, tier}]), newTitleIndex(tests[scope{tier: tier}]))
}

func newMatcher(indexes ...*titleIndex) CellMatcher {
	return func(cell string) []*Test {
		if !namesTest(&CoverageRow{Test: cell}) {
			return nil
		}
		return findTitled(cell, indexes...)
	}
}

// RowIDs returns the IDs that a coverage row names in its first column.
func (m *Model) RowIDs(row CoverageRow) []string { return m.Declared.cell(row.IDs, row.Module).ids }
