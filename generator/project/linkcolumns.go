package project

import (
	"slices"

	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/trace"
)

// unusedLinkColumns reports each name under `columns.parents` and `columns.tests` that links
// nothing in any matrix that it is named for. A slip there would hide failing children and tests.
func (p *Project) unusedLinkColumns(matrices []*Matrix) (diags trace.Diagnostics) {
	if slices.ContainsFunc(p.readDiags, func(d trace.Diagnostic) bool { return d.Code == source.CodeNoColumn }) {
		return nil // a reader has said so
	}
	type column struct{ key, name string }
	var columns []column
	lines := map[column]int{}
	used := map[column]bool{}
	note := func(m *Matrix, c column, uses func(r trace.Requirement) bool) {
		if _, known := lines[c]; !known {
			columns = append(columns, c)
			lines[c] = m.modules[0].Line
		}
		used[c] = used[c] || slices.ContainsFunc(m.Rows, uses)
	}
	for _, m := range matrices {
		if name := m.Reading.Tests; name != "" {
			note(m, column{"tests", name}, func(r trace.Requirement) bool { return r.TestCell != "" })
		}
		for _, name := range m.Reading.Parents {
			note(m, column{"parents", name}, func(r trace.Requirement) bool { return source.MayLinkBy(&r, name) })
		}
	}
	for _, c := range columns {
		if !used[c] {
			diags.Warnf(source.CodeNoColumn, p.Registry.File, lines[c], "`columns.%s` names %q, and no requirement has "+
				"anything in such a column; mend the name, or fill the column in", c.key, c.name)
		}
	}
	return diags
}
