package project

import (
	"slices"

	"github.com/provedby/provedby/generator/trace"
)

// link traces the tests with trace.Link or trace.LinkInPlace, and fills in all that depends on them.
func (p *Project) link(tests []*trace.Test, linkModel func(trace.Input) *trace.Model) {
	if p.hasReviews {
		// Reviews count as their own files have them now, not as the evidence copied them.
		tests = slices.DeleteFunc(slices.Clone(tests), func(t *trace.Test) bool {
			return t.Tier == trace.TierReview && (!p.Given(trace.TierReview) || (t.Review() != nil && t.Review().Live))
		})
		tests = append(tests, p.reviews...)
	}
	tests = p.withManualTests(tests)
	tests, deletions := p.markDeleted(tests)
	tests, p.joinDiags = p.joinClaims(tests)
	p.placeTests(tests)
	in := trace.Input{
		Requirements: p.shown(), Declared: p.declared, Tests: tests,
		Waivers: p.Waivers, Accepted: p.Accepted, NoMatrix: map[string]bool{},
		EvidenceTypes: p.Registry.EvidenceTypes, Retired: p.Registry.Retired,
		BrokenChains: p.brokenChains(tests), ParentModules: map[string][]string{}, CodeLinks: p.codeLinks,
	}
	for _, m := range p.Modules {
		in.NoMatrix[m.Name] = m.Matrix == nil
		if len(m.Parents) > 0 {
			in.ParentModules[m.Name] = m.Parents
		}
		if m.Live && m.Coverage != nil {
			in.Rows = append(in.Rows, m.Coverage.Rows)
		}
	}
	for _, suite := range p.Registry.Suites {
		if suite.Tier != "" {
			in.Tiers = append(in.Tiers, suite.Tier)
		}
	}
	p.Model = linkModel(in)
	p.Diagnostics = slices.Concat(p.readDiags, deletions, p.joinDiags, p.Model.Diagnostics, p.placeRequirements()).Sorted()
}

func (p *Project) placeTests(tests []*trace.Test) {
	p.Modules = make([]*Module, len(p.Registry.Modules))
	p.Shared = nil
	for i := range p.Modules {
		entry := &p.Registry.Modules[i]
		p.Modules[i] = &Module{Module: entry, Matrix: p.matrices[i], Set: p.Sets[entry.Name], Coverage: p.coverage[i]}
	}
	for _, t := range tests {
		if len(t.Modules) == 0 {
			p.Shared = append(p.Shared, t)
		}
		for _, name := range t.Modules {
			if m := p.Module(name); m != nil {
				m.Tests = append(m.Tests, t)
			}
		}
	}
	for _, m := range p.Modules {
		m.Live = !m.Planned() || m.Set != nil || len(m.Tests) > 0
	}
}

// shown returns the requirements, each with only its live modules.
func (p *Project) shown() []trace.Requirement {
	if !slices.ContainsFunc(p.Modules, func(m *Module) bool { return !m.Live }) {
		return p.requirements
	}
	queued := func(name string) bool { return !p.Module(name).Live }
	shown := slices.Clone(p.requirements)
	for i := range shown {
		if slices.ContainsFunc(shown[i].Modules, queued) {
			shown[i].Modules = slices.DeleteFunc(slices.Clone(shown[i].Modules), queued)
		}
	}
	return shown
}

// placeRequirements gives each module its requirements, and warns of a module
// whose tests name IDs and which has no matrix to say what they mean.
func (p *Project) placeRequirements() (diags trace.Diagnostics) {
	for _, r := range p.Requirements {
		for _, name := range r.Modules {
			m := p.Module(name)
			m.Requirements = append(m.Requirements, r)
		}
	}
	for _, r := range p.Undeclared {
		for _, t := range r.Traces {
			for _, name := range t.Test.Modules {
				if m := p.Module(name); m != nil && !slices.Contains(r.Modules, name) {
					r.Modules = append(r.Modules, name)
					m.Undeclared = append(m.Undeclared, r)
				}
			}
		}
	}
	for _, m := range p.Modules {
		if !m.HasSource() && len(m.Undeclared) > 0 {
			diags.Warnf("no-matrix", p.Registry.File, m.Line,
				"%s has no matrix, so the %d IDs that its tests name have no text and are not counted; "+
					"set its `matrix:`", m.Name, len(m.Undeclared))
		}
	}
	return diags
}
