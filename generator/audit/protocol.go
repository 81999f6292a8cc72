package audit

import (
	"os"
	"path/filepath"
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

	p    *project.Project
	rows [][]string
	// open are the rows of its tests that have no date.
	open []trace.ManualRow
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
			protocol.rows = append(protocol.rows, []string{"MT-" + r.ID, r.ID, shortened(statementOf(r))})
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
		if t.Manual() != nil && r.Gap() && (t.Status != trace.Pass || r.Reworded()) {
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
	text := shortened(strings.Join(view.Map(protocol.p.Proves(t), statementOf), "\n"))
	ids := strings.Join(t.IDs, ", ")
	seen := map[[2]string]bool{}
	for _, row := range t.Manual().Rows {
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
	for _, row := range t.Manual().Rows {
		if row.Date == "" {
			protocol.open = append(protocol.open, row)
		}
	}
}

// Warnings name the files with rows that the protocol, written to out, cannot replace.
func (protocol *Protocol) Warnings(out string) (diags trace.Diagnostics) {
	outInfo, _ := os.Stat(out) // SameFile is false for a file that is missing
	warned := map[string]bool{}
	for _, row := range protocol.open {
		if warned[row.File] {
			continue
		}
		warned[row.File] = true
		info, _ := os.Stat(filepath.Join(protocol.p.Root, row.File))
		if !os.SameFile(info, outInfo) {
			diags.Warnf("open-row", row.File, row.Line, "a row with no date stands, whatever %s says of its test; "+
				"fill in the undated rows of this file, or remove them", out)
		}
	}
	return diags
}

// cellOf returns a row's cell under the first of some headers that it has.
func cellOf(row trace.ManualRow, headers ...string) string {
	names := view.Map(row.Columns, func(c trace.Column) string { return c.Name })
	if i := table.Column(names, headers...); i >= 0 {
		return row.Columns[i].Value
	}
	return ""
}

func statementOf(r *trace.Requirement) string { return r.ID + ": " + r.Statement() }

// shortened cuts a text that is too long for a cell.
func shortened(text string) string {
	const room = maxCell - len("…")
	if len(text) <= room {
		return text
	}
	return strings.ToValidUTF8(text[:room], "") + "…"
}
