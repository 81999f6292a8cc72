package change

import (
	"slices"

	"github.com/provedby/provedby/generator/matrix"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
)

// borrowColumns gives the rows of extracts that hold only IDs and texts the
// columns that they have in head. Otherwise each Status and Evidence Type would
// look like a change. A verified or reworded row borrows no retirement, so that
// no proof leaves the count unseen.
func (b *Base) borrowColumns(head *project.Project) {
	borrowed := false
	for _, m := range b.Project.Modules {
		if m.Matrix == nil || m.Matrix.File != "" || !b.hasBareExtract(m) {
			continue
		}
		for i := range m.Matrix.Rows {
			row := &m.Matrix.Rows[i]
			old, now := b.Project.Requirement(row.ID), head.Requirement(row.ID)
			if old == nil || now == nil || len(row.Columns) > 0 || len(now.Columns) == 0 || row.File != b.Project.Registry.ExtractFile(m.Name) {
				continue
			}
			if now.Verdict == trace.Retired {
				if old.Verdict == trace.Verified || !trace.SameText(old.Text, now.Text) {
					continue
				}
				b.retired = append(b.retired, row.ID)
			}
			row.Columns, row.Status, row.EvidenceType, borrowed = now.Columns, now.Status, now.EvidenceType, true
		}
	}
	if borrowed {
		b.Project = b.Project.WithTests(b.Project.Tests)
	}
}

// hasBareExtract tells an extract that says nothing of columns from that of a
// matrix that had none.
func (b *Base) hasBareExtract(m *project.Module) bool {
	if !slices.ContainsFunc(m.Requirements, func(r *trace.Requirement) bool { return len(r.Columns) == 0 }) {
		return false
	}
	extract, _ := matrix.ReadExtract(b.files, b.Project.Registry.ExtractFile(m.Name)) // loading has reported its faults
	return extract != nil && extract.Columns == nil
}
