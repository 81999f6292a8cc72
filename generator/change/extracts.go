package change

import (
	"slices"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/trace"
)

// borrowColumns fills in what an older extract did not keep of its rows, from the
// same rows in head. Otherwise every such column would look like a change.
func (b *Base) borrowColumns(head *project.Project) {
	borrowed := false
	for _, m := range b.Project.Modules {
		if m.Matrix == nil || m.Matrix.File != "" {
			continue
		}
		borrow := b.borrowBody
		if b.hasBareExtract(m) {
			borrow = b.borrowAll
		} else if slices.ContainsFunc(m.Requirements, hasBody) {
			continue
		}
		file := b.Project.Registry.ExtractFile(m.Name)
		for i := range m.Matrix.Rows {
			row := &m.Matrix.Rows[i]
			old := b.Project.Requirement(row.ID)
			now := head.Requirement(row.ID)
			if old != nil && now != nil && row.File == file && borrow(row, old, now) {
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

// borrowBody gives a row the text under its heading, which an extract lacks if it is
// as old as format 1 of accepted.json.
func (b *Base) borrowBody(row, old, now *trace.Requirement) bool {
	i := slices.IndexFunc(now.Columns, isBody)
	if i < 0 || isPinnedWhole(old) {
		return false
	}
	row.Columns = append(slices.Clip(row.Columns), now.Columns[i])
	b.bodiless = true
	return true
}

func isBody(c trace.Column) bool { return c.Name == "Statement" }

func hasBody(r *trace.Requirement) bool { return slices.ContainsFunc(r.Columns, isBody) }

// isPinnedWhole reports whether accepted.json confirms that the extract has the whole statement.
func isPinnedWhole(r *trace.Requirement) bool {
	return r.Accepted != nil && !r.Accepted.Narrow && !r.Reworded()
}

// hasBareExtract reports whether a module's extract is too old to record columns.
// A newer one lists them, even where the matrix has none.
func (b *Base) hasBareExtract(m *project.Module) bool {
	if !slices.ContainsFunc(m.Requirements, func(r *trace.Requirement) bool { return len(r.Columns) == 0 }) {
		return false
	}
	extract, _ := source.ReadExtract(b.files, b.Project.Registry.ExtractFile(m.Name)) // loading has reported its faults
	return extract != nil && extract.Columns == nil
}
