package audit

import (
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// Protocol is a blank protocol for the requirements that still need manual proof.
type Protocol struct {
	// Requirements counts those.
	Requirements int
	// Open are the manual tests that have a row with no result already. Such a
	// row stands until it is filled in or removed.
	Open []*trace.Test

	p    *project.Project
	rows [][]string
}

// ProtocolOf lists again each manual test that has to be run again, under its own name so
// that the new result replaces the old. It adds a test for each requirement that lacks one.
func ProtocolOf(p *project.Project) *Protocol {
	protocol := &Protocol{p: p}
	listed := map[*trace.Test]bool{}
	for _, r := range p.Requirements {
		due := testsToRepeat(r)
		if len(due) == 0 && !lacksManualProof(r) {
			continue
		}
		protocol.Requirements++
		if len(due) == 0 {
			protocol.rows = append(protocol.rows, []string{"MT-" + r.ID, r.ID, shortened(r.Statement())})
		}
		for _, t := range due {
			if !listed[t] {
				listed[t] = true
				protocol.repeat(t)
			}
		}
	}
	return protocol
}

// testsToRepeat returns the manual tests of a requirement that did not pass, or that passed for another text.
func testsToRepeat(r *trace.Requirement) (due []*trace.Test) {
	for _, tr := range r.Traces {
		t := tr.Test
		if t.Manual != nil && r.Gap() && (t.Status != trace.Pass || r.Reworded()) {
			due = append(due, t)
		}
	}
	return due
}

// lacksManualProof reports whether a manual test would meet a part of the Evidence Type that nothing meets.
func lacksManualProof(r *trace.Requirement) bool {
	if !r.Gap() || r.MissingTier == "" {
		return false
	}
	return slices.ContainsFunc(r.Demand, func(choice []string) bool {
		meets := func(tr trace.Trace) bool {
			return tr.Test.Status == trace.Pass && (tr.Test.ByHand() || slices.Contains(choice, tr.Test.Tier))
		}
		return slices.Contains(choice, trace.TierManual) && !slices.ContainsFunc(r.Traces, meets)
	})
}

// repeat adds a test's steps and what they expect, and nothing of what was seen.
func (protocol *Protocol) repeat(t *trace.Test) {
	var statements []string
	for _, r := range protocol.p.Proves(t) {
		statements = append(statements, r.ID+": "+r.Statement())
	}
	text := shortened(strings.Join(statements, "\n"))
	ids := strings.Join(t.IDs, ", ")
	seen := map[[2]string]bool{}
	for _, row := range t.Manual.Rows {
		steps := view.Join(". ",
			strings.TrimSuffix(cellOf(row, "Step no", "Step number", "Step", "Test step"), "."),
			cellOf(row, "Steps", "Test steps", "Action", "Procedure"))
		expected := cellOf(row, "Expected", "Expected result", "Expected results")
		if key := [2]string{steps, expected}; !seen[key] {
			seen[key] = true
			protocol.rows = append(protocol.rows, []string{t.Title, ids, text, steps, expected})
			text = "" // once is enough
		}
	}
	if slices.ContainsFunc(t.Manual.Rows, func(row trace.ManualRow) bool { return row.Status == "" }) {
		protocol.Open = append(protocol.Open, t)
	}
}

// cellOf returns a row's cell under the first of some headers that it has.
func cellOf(row trace.ManualRow, headers ...string) string {
	names := view.Map(row.Columns, func(c trace.Column) string { return c.Name })
	if i := table.Column(names, headers...); i >= 0 {
		return row.Columns[i].Value
	}
	return ""
}

// shortened cuts a text that is too long for a cell.
func shortened(text string) string {
	const room = maxCell - len("…")
	if len(text) <= room {
		return text
	}
	return strings.ToValidUTF8(text[:room], "") + "…"
}
