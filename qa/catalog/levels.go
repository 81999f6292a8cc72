package catalog

import (
	"slices"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// Evidence is a test that traces to a behaviour, or to one below it.
type Evidence struct {
	trace.Trace
	// Of is the requirement that it traces to.
	Of *trace.Requirement
}

// Evidence lists each test on which a behaviour's verdict rests, once, its own first.
func (b *Behaviour) Evidence() (evidence []Evidence) {
	seen := map[*trace.Test]bool{}
	for _, r := range append([]*trace.Requirement{b.Requirement}, b.descendants()...) {
		for _, tr := range r.Traces {
			if !seen[tr.Test] {
				seen[tr.Test] = true
				evidence = append(evidence, Evidence{tr, r})
			}
		}
	}
	return evidence
}

// descendants lists the requirements below a behaviour that count.
func (b *Behaviour) descendants() []*trace.Requirement {
	return view.Reach(view.Below(b.Requirement), view.Below)
}

// CauseOf says which gaps below a behaviour hold it back.
func (v *View) CauseOf(b *Behaviour) view.Cause { return v.causes[b.Requirement] }

// LevelOf returns the number of a behaviour's level, or 0 where it has none.
func (v *View) LevelOf(b *Behaviour) int { return v.levels.Of(b.Requirement) }

// addLevels works out what the links between the behaviours say.
func (v *View) addLevels(m *trace.Model) {
	v.levels = &view.Levels{}
	if m.HasLevels() {
		v.bottomUp = m.BottomUp()
		v.levels = view.LevelsOf(m)
		v.causes = view.CausesOf(m, view.HasWaiver)
	}
}

// SourcesOf says whose the results are on which a behaviour's verdict rests.
func (v *View) SourcesOf(b *Behaviour) []Source {
	if len(b.Children) > 0 {
		return v.sourcesOfParents()[b.Requirement]
	}
	return v.addSources(nil, b.Requirement, nil)
}

// findSourcesOfParents follows each link once, where a walk from each parent would repeat many.
func (v *View) findSourcesOfParents() map[*trace.Requirement][]Source {
	ofParents := map[*trace.Requirement][]Source{}
	for _, r := range v.bottomUp {
		if len(r.Children) == 0 {
			continue
		}
		sources := v.addSources(nil, r, nil)
		for _, child := range view.Below(r) {
			if view.Counts(child) {
				sources = v.addSources(sources, child, ofParents[child])
			}
		}
		ofParents[r] = sources
	}
	return ofParents
}

// addSources adds to a list the sources that it lacks: those of a requirement's tests, and more.
func (v *View) addSources(sources []Source, r *trace.Requirement, more []Source) []Source {
	add := func(source Source) {
		if !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	for _, tr := range r.Traces {
		add(v.SourceOf(v.TestOf(tr)))
	}
	for _, source := range more {
		add(source)
	}
	return sources
}

// behavioursOf returns the behaviours of requirements.
func (v *View) behavioursOf(requirements []*trace.Requirement) []*Behaviour {
	return view.Map(requirements, func(r *trace.Requirement) *Behaviour { return v.behaviourByID[r.ID] })
}

// ChildrenOf returns the children of a behaviour, retired ones too.
func (v *View) ChildrenOf(b *Behaviour) []*Behaviour { return v.behavioursOf(b.Children) }

// Under returns the behaviours below one that count.
func (v *View) Under(b *Behaviour) []*Behaviour { return v.behavioursOf(b.descendants()) }
