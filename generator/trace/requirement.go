package trace

import (
	"slices"
	"strings"
	"time"
)

// Requirement is one row of a matrix. Link fills in the fields from Verdict on.
type Requirement struct {
	ID string
	// Text is Markdown, as the matrix has it.
	Text string
	// File and Line say where it is declared. An extract has no Line.
	File string
	Line int
	// EvidenceType and Status are the matrix's own columns of those names.
	EvidenceType, Status string
	// Columns are all columns but ID and text, in order, with no empty ones.
	// A story's persona, goal, severity, given, when and then are columns too.
	Columns []Column
	// Modules show the requirement. The first is its home.
	Modules []string

	Verdict Verdict
	Traces  []Trace
	// MissingTier is the tier that EvidenceType asks for, if no test of it passes.
	MissingTier string
	// Stale lists the reviewed text blocks that changed after their approval.
	Stale    []string
	Waiver   *Waiver
	Accepted *Acceptance
}

// Column is a named cell of a requirement's row.
type Column struct {
	Name, Value string
}

// Column returns the value of the named column, in any letter case.
func (r *Requirement) Column(name string) string {
	i := slices.IndexFunc(r.Columns, func(c Column) bool { return Fold(c.Name) == Fold(name) })
	if i < 0 {
		return ""
	}
	return r.Columns[i].Value
}

// Statement is all that the requirement demands: its text and, for a story,
// its given, when and then. Evidence is accepted for a statement.
func (r *Requirement) Statement() string {
	text := r.Text
	for _, c := range r.Columns {
		for _, step := range [...]string{"Given", "When", "Then"} {
			if strings.EqualFold(c.Name, step) {
				text += "\n" + step + " " + c.Value
			}
		}
	}
	return text
}

// Via says how a test traces to a requirement.
type Via string

// The ways to trace. ViaTag covers tags, annotations, properties and stored IDs.
const (
	ViaTitle    Via = "title"
	ViaTag      Via = "tag"
	ViaCoverage Via = "coverage"
)

// Trace ties a test to a requirement.
type Trace struct {
	Test *Test
	Via  Via
	// Row is the coverage row that makes a trace ViaCoverage.
	Row *CoverageRow
}

// CoverageRow is a hand-written row of a coverage table.
type CoverageRow struct {
	Module, Tier string
	File         string
	Line         int
	// IDs and Sources are the cells Requirement ID and Source matrix rows.
	IDs, Sources string
	Issue        string
	// Test is a part of a test's title. TestFile is only shown.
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

// Acceptance is the Statement that a requirement had when its evidence was taken.
type Acceptance struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// By is empty in an entry that `evidence` added.
	By string `json:"by,omitempty"`
	// Was is the text that By accepted a change from.
	Was string `json:"was,omitempty"`
	// Gone records that By accepted the requirement's leaving the count.
	Gone bool `json:"gone,omitzero"`
}

// Accepted is what docs/accepted.json holds.
type Accepted struct {
	// Requirements is keyed by ID, and Blocks by file.
	Requirements map[string]Acceptance
	Blocks       map[string]BlockAcceptance
}

// BlockAcceptance is the digest that a text block had when it was approved.
type BlockAcceptance struct {
	File string `json:"file"`
	Hash string `json:"hash"`
	By   string `json:"by,omitempty"`
}
