package change

import (
	"slices"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
)

// borrowColumns fills in what an older extract did not keep of its rows, from the
// same rows in head. Otherwise every such column would look like a change.
func (b *Base) borrowColumns(head *project.Project) {
	borrowed := false
	for _, m := range b.Project.Modules {
		if m.Matrix == nil {
			continue
		}
		for _, extract := range m.Matrix.OldExtracts {
			if extract.File == b.Project.Registry.ExtractFile(m.Name) && b.borrowFor(m.Matrix, extract, head) {
				borrowed = true
			}
		}
	}
	if borrowed {
		b.Project = b.Project.WithTests(b.Project.Tests)
		// A status that only today's registry retires was not retired then.
		b.retired = slices.DeleteFunc(b.retired, func(id string) bool {
			return b.Project.Requirement(id).Verdict != trace.Retired
		})
	}
}

// borrowFor fills in the rows that a matrix has from one extract, and reports whether it changed any.
func (b *Base) borrowFor(m *project.Matrix, extract project.OldExtract, head *project.Project) (borrowed bool) {
	borrow := b.borrowAll
	if extract.HasColumns {
		borrow = b.borrowBody
	}
	for i := range m.Rows {
		row := &m.Rows[i]
		old := b.Project.Requirement(row.ID)
		now := head.Requirement(row.ID)
		if old == nil || now == nil || row.File != extract.File {
			continue
		}
		asTraced := *old // the row may be that very requirement
		if borrow(row, &asTraced, now) {
			borrowed = true
		}
	}
	return borrowed
}

// borrowAll fills in a row that has only its ID and text. It passes over one that is
// retired now and was verified or had another text, so that the gate sees it leave.
func (b *Base) borrowAll(row, old, now *trace.Requirement) bool {
	if len(row.Columns) > 0 || len(now.Columns) == 0 {
		return false
	}
	if now.Verdict == trace.Retired {
		if old.Verdict == trace.Verified || !trace.SameText(old.Text, now.Text) {
			return false
		}
		b.retired = append(b.retired, row.ID)
	}
	row.Columns = now.Columns
	if isPinnedWhole(old) {
		row.Columns = slices.DeleteFunc(slices.Clone(now.Columns), func(c trace.Column) bool { return c.InStatement })
	}
	row.Status = now.Status
	row.EvidenceType = now.EvidenceType
	row.BareType = now.BareType
	return true
}

// borrowBody gives a row the text under its heading.
func (b *Base) borrowBody(row, old, now *trace.Requirement) bool {
	i := slices.IndexFunc(now.Columns, isBody)
	if i < 0 || slices.ContainsFunc(row.Columns, isBody) || isPinnedWhole(old) {
		return false
	}
	row.Columns = append(slices.Clip(row.Columns), now.Columns[i])
	b.bodiless = true
	return true
}

func isBody(c trace.Column) bool { return c.Name == "Statement" }

// isPinnedWhole reports whether accepted.json confirms that the extract has the whole statement.
func isPinnedWhole(r *trace.Requirement) bool {
	return r.Accepted != nil && !r.Accepted.Narrow && !r.Reworded()
}
