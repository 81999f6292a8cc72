package trace

// Manual is what the protocols record of a test that a person runs. Such a test
// names the IDs of its Requirements cells, and no others.
type Manual struct {
	// Tester and Date are those of the rows that stand. Date is the latest, as YYYY-MM-DD.
	Tester, Date string
	// Rows stand, and give the test its status. Earlier are those that later ones replace.
	Rows, Earlier []ManualRow
}

// ManualRow is a row of a protocol: one run of a test, or one step of a run.
type ManualRow struct {
	File string
	Line int
	// Status is empty for a row that is not run.
	Status       Status
	Tester, Date string
	// Columns are its other cells, in order, with no empty ones.
	Columns []Column
	// Links are the destinations of a workbook's hyperlinks in the row.
	Links []string
}

// Outcome is the row's status as people read it.
func (r *ManualRow) Outcome() string {
	if r.Status == "" {
		return "not run"
	}
	return string(r.Status)
}

// ByHand reports whether a test is a review or is from a protocol, so that no runner has it.
func (t *Test) ByHand() bool { return t.Tier == TierReview || t.Manual() != nil }
