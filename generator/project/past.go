package project

import (
	"slices"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/signoff"
	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/trace"
)

// excusable holds the codes of the errors after which a project can still be traced.
var excusable = []string{
	signoff.CodeOutcome, signoff.CodeProtocol, source.CodeNoColumn, registry.CodeNoModule, codeMissingPath,
}

// excusePast makes warnings of the excusable errors of a project that is not on
// disk. Nobody can mend a git ref or a bundle, and the change that mends the work
// tree has to be compared with the ref before it.
func (p *Project) excusePast(diags trace.Diagnostics, moreCodes ...string) trace.Diagnostics {
	if p.Root != "" {
		return diags
	}
	for i := range diags {
		if slices.Contains(excusable, diags[i].Code) || slices.Contains(moreCodes, diags[i].Code) {
			diags[i].Severity = trace.Warning
		}
	}
	return diags
}
