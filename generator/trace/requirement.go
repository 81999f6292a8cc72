package trace

import (
	"slices"
	"time"
)

// Requirement is one row of a matrix. Link fills in the fields from Verdict on.
type Requirement struct {
	ID string
	// Scope is the module that ID starts with, as in cart/FR-001, or empty.
	Scope string
	// Text is its main column or its heading, in Markdown. FullText adds the rest.
	Text string
	// File and Line say where it is declared. An issue, or a row of an old extract, has no Line.
	File string
	Line int
	// EvidenceType and Status are the matrix's own columns of those names.
	EvidenceType, Status string
	// BareType says that EvidenceType is from a column named only Type, which may
	// hold other things than kinds of proof.
	BareType bool
	// Narrow says that it is from an extract too old to hold the text under a heading,
	// so that its statement may be longer. An acceptance of it is Narrow too.
	Narrow bool
	// Columns are all columns but ID and text, in order, with no empty ones.
	// A story's persona, goal, severity, given, when and then are columns too. Rows may share the list.
	Columns []Column
	// FormerSteps is the StepsText that an acceptance of format 1 holds, where that took
	// other lines for steps: a wrapped sentence, or a child.
	FormerSteps *string
	// Section is the headings that it stands under in its source, outermost first.
	Section []string
	// ParentIDs lists the IDs of its parents, and TestCell the tests that its source names for it.
	ParentIDs, TestCell string
	// Revision and Needs are OpenFastTrace's. Needs lists the kinds that must cover it.
	Revision string
	Needs    []string
	// Modules show the requirement. The first is its home.
	Modules []string

	Verdict Verdict
	Traces  []Trace
	// Parents and Children include those that are retired.
	Parents, Children []*Requirement
	// OwnGap says that it would be a gap even if all of its children were verified.
	OwnGap bool
	// Orphan says that it lacks the parent which its module asks for.
	Orphan bool
	// ImplementedIn lists the places in the code that claim it.
	ImplementedIn []*Claim
	// Outdated says what names another Revision of it.
	Outdated []string
	// MissingNeeds are those of Needs that nothing covers.
	MissingNeeds []string
	// Demand is what EvidenceType asks for in this project.
	Demand Demand
	// MissingTier is a kind of test that EvidenceType asks for, if none of it passes.
	MissingTier string
	// Stale lists the reviewed text blocks that changed after their approval.
	Stale []string
	// BrokenChains lists the results files that are missing, or differ from their chain's hash.
	BrokenChains []string
	Waiver       *Waiver
	// Accepted is the entry of Log that the statement is held against.
	Accepted *Acceptance
	Log      Log

	// place is its number among all that are declared.
	place int32
	// hasProof and hasPass say that it, or a requirement below it, has a test, and one that passes.
	retired, hasProof, hasPass bool
}

// unlink takes back all that Link has filled in.
func (r *Requirement) unlink() {
	r.Verdict = ""
	r.Traces = nil
	r.Parents = nil
	r.Children = nil
	r.OwnGap = false
	r.Orphan = false
	r.ImplementedIn = nil
	r.Outdated = nil
	r.MissingNeeds = nil
	r.Demand = nil
	r.MissingTier = ""
	r.Stale = nil
	r.BrokenChains = nil
	r.Waiver = nil
	r.Accepted = nil
	r.Log = nil
	r.hasProof = false
	r.hasPass = false
}

// Column is a named cell of a requirement's row.
type Column struct {
	Name, Value string
	// InStatement says that the value is part of what the requirement demands.
	InStatement bool
}

// Column returns the value of the named column, in any letter case.
func (r *Requirement) Column(name string) string {
	i := slices.IndexFunc(r.Columns, func(c Column) bool { return Fold(c.Name) == Fold(name) })
	if i < 0 {
		return ""
	}
	return r.Columns[i].Value
}

// Via says how a test traces to a requirement.
type Via string

// The ways to trace. ViaTag covers tags, annotations, properties and stored IDs.
const (
	ViaTitle    Via = "title"
	ViaTag      Via = "tag"
	ViaComment  Via = "comment"
	ViaCoverage Via = "coverage"
)

// Trace ties a test to a requirement.
type Trace struct {
	Test *Test
	Via  Via
	// Row is the coverage row that makes a trace ViaCoverage.
	Row *CoverageRow
}

// CoverageRow is a hand-written row of a coverage table, or an entry of a
// requirement's TestCell, which has no Tier.
type CoverageRow struct {
	Module, Tier string
	File         string
	Line         int
	// IDs and Sources are the cells Requirement ID and Source matrix rows.
	IDs, Sources string
	Issue        string
	// Test is whole words of a test's title, a pattern, or a file. TestFile is only shown.
	Test, TestFile string
}

// Waiver lets the gate pass a requirement. It never changes a verdict.
type Waiver struct {
	ID, Reason, Owner string
	// Expires is the last day on which it holds, at midnight UTC.
	Expires time.Time
	File    string
	Line    int
}
