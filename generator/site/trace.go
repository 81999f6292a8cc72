package site

import (
	"slices"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// maxLevels is how many levels the picture has. Its last stands for all that are lower.
const maxLevels = 8

// hasTrace reports whether the site gets our Trace page. A project's own page of that name stays.
func (s *Site) hasTrace() bool {
	return s.p.HasLevels() && !s.hasContent(tracePage) && s.files[tracePage] == nil
}

// addTrace adds the page that follows the requirements from level to level.
func (s *Site) addTrace() {
	if !s.view.HasTrace {
		return
	}
	levels := view.LevelsOf(s.p.Model)
	v := traceView{Levels: drawLevels(levels.All), Unlinked: len(levels.Unlinked)}
	for i, level := range v.Levels {
		if m := s.p.Module(level.Name); m != nil {
			v.Levels[i].Name = m.Title
		}
	}
	var tops []*trace.Requirement
	for _, level := range levels.All {
		v.Linked += len(level.Requirements)
		tops = append(tops, slices.DeleteFunc(slices.Clone(level.Requirements), hasParent)...)
	}
	tree := s.growTree(tops)
	v.Tree = tree.tops
	v.Tally = tallyOf(tree.shown)
	s.addPage(tracePage, page{layout: "trace", title: "Trace", view: v, rows: len(tree.shown)})
}

func hasParent(r *trace.Requirement) bool { return slices.ContainsFunc(r.Parents, view.Counts) }

// drawLevels returns the picture of the levels.
func drawLevels(all []view.Level) []levelView {
	drawn := slices.Clone(all[:min(len(all), maxLevels)])
	last := len(drawn) - 1
	for _, lower := range all[len(drawn):] {
		drawn[last].Requirements = append(drawn[last].Requirements, lower.Requirements...)
	}
	views := view.Map(drawn, drawLevel)
	for i := range last {
		views[i].Bands = bandsOf(drawn[i].Requirements, drawn[i+1].Requirements)
	}
	if len(all) > maxLevels {
		views[last].Last = len(all)
	}
	return views
}

func drawLevel(level view.Level) levelView {
	v := levelView{First: level.Number, Last: level.Number, Name: level.Name, Tally: tallyOf(level.Requirements)}
	v.Bar = barOf(v.Tally)
	for _, r := range level.Requirements {
		if len(r.Traces) > 0 {
			v.Tested++
		}
		if level.Number > 1 && !hasParent(r) {
			v.Parentless++
		}
	}
	return v
}
