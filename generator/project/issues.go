package project

import (
	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/trace"
)

// readIssues fills in the matrix of a module of GitHub issues: from those that were
// just fetched, or else from its extract.
func (p *Project) readIssues(m *Matrix) (diags trace.Diagnostics) {
	module := m.modules[0]
	file := p.Registry.ExtractFile(module.Name)
	if issues, isFetched := p.Options.Issues[module.Name]; isFetched {
		found, diags := source.ReadIssues(file, issues, m.Reading)
		m.Rows = found.Requirements
		m.others = found.Others
		return diags
	}
	if !p.has(file) {
		diags.Errorf(codeMissingPath, p.Registry.File, module.Line,
			"the issues of %s have not been read; run `provedby requirements`, and commit %s", module.Name, file)
		return diags
	}
	extract, diags := p.addExtract(m, file, map[string]int{})
	if extract != nil && extract.Matrix != m.Name {
		diags.Warnf("extract", file, 0, "this extract holds %q, and the registry names %q; run `provedby requirements`",
			extract.Matrix, m.Name)
	}
	return diags
}
