package site

import (
	"slices"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// maxTops is how many of the top-level requirements above one are named.
const maxTops = 8

// addChain follows the links between the levels, down and up. Each has at most one row a link.
func (m *reportMaker) addChain() {
	if !m.p.HasLevels() {
		return
	}
	levels := view.LevelsOf(m.p.Model)
	m.Chain = &reportChainView{Unlinked: len(levels.Unlinked)}
	tops := slices.DeleteFunc(view.Tops(m.p.Model), func(r *trace.Requirement) bool { return levels.Of(r) == 0 })
	slices.SortStableFunc(tops, func(a, b *trace.Requirement) int { return levels.Of(a) - levels.Of(b) })
	nodes := slices.Collect(view.Walk(tops, view.Below, view.AnyDepth))
	m.Chain.DownRowsHTML = addPieces(m, "down-rows.html", nodes, m.downOf)
	topsAbove := topsAbove(m.p.Model)
	for _, level := range levels.All {
		title := "Level " + strconv.Itoa(level.Number) + ": " + m.titleOfLevel(level)
		m.Levels = append(m.Levels, groupOf(title, level.Requirements))
		if level.Number > 1 {
			rows := addPieces(m, "up-rows.html", level.Requirements, func(r *trace.Requirement) upView {
				return upOf(r, topsAbove[r])
			})
			m.Chain.Up = append(m.Chain.Up, upLevelView{Title: title, RowsHTML: rows})
		}
	}
	slices.Reverse(m.Chain.Up)
}

// titleOfLevel is the title of the module that a level is named after, or else its name.
func (m *reportMaker) titleOfLevel(level view.Level) string {
	if module := m.p.Module(level.Name); module != nil {
		return module.Title
	}
	return level.Name
}

func (m *reportMaker) downOf(node view.Node) downView {
	return downView{
		briefView: m.brief(node.Requirement), Depth: node.Depth,
		Repeated: node.Repeated && node.IsParent(), Tests: outcomesOf(node.Traces),
	}
}

func upOf(r *trace.Requirement, tops []string) upView {
	up := upView{
		ID: r.ID, Verdict: string(r.Verdict), Parents: view.Map(r.Parents, view.ID),
		Tops: tops[:min(len(tops), maxTops)], MoreTops: len(tops) > maxTops,
	}
	if !r.Orphan {
		up.Derived = r.Column("Derived")
	}
	return up
}

// topsAbove gives each requirement the first few that its parents lead up to, and one more if there are more.
func topsAbove(model *trace.Model) map[*trace.Requirement][]string {
	tops := map[*trace.Requirement][]string{}
	for _, r := range slices.Backward(model.BottomUp()) {
		for _, parent := range view.Above(r) {
			above := tops[parent]
			if above == nil && view.Counts(parent) {
				above = []string{parent.ID}
			}
			for _, id := range above {
				if len(tops[r]) <= maxTops {
					tops[r] = appendNew(tops[r], id)
				}
			}
		}
	}
	return tops
}

// outcomesOf counts tests by their outcome, as in "2 pass, 1 fail".
func outcomesOf(traces []trace.Trace) string {
	var outcomes []string
	counts := map[string]int{}
	for _, tr := range traces {
		outcomes = appendNew(outcomes, tr.Test.Outcome())
		counts[tr.Test.Outcome()]++
	}
	count := func(outcome string) string { return strconv.Itoa(counts[outcome]) + " " + outcome }
	return strings.Join(view.Map(outcomes, count), ", ")
}
