package site

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// The bounds of the tree, within which a browser stays quick. Past them, a line
// leads to its row, which links all of its children.
const (
	maxTreeLines = 20_000
	maxTreeDepth = 20
)

// A tree of up to allOpen requirements starts unfolded. One of up to gapsOpen starts with its gaps unfolded.
const (
	allOpen  = 150
	gapsOpen = 2000
)

type tree struct {
	tops []branchView
	// shown has each requirement once.
	shown []*trace.Requirement
}

// growTree returns the trees below some requirements. The children of a requirement
// with several parents stand under the first.
func (s *Site) growTree(tops []*trace.Requirement) (t tree) {
	if len(tops) > maxTreeLines/2 {
		slices.SortStableFunc(tops, view.WorstFirst)
		tops = tops[:maxTreeLines/2]
	}
	fits := branchesThatFit(tops)
	branches := func(r *trace.Requirement) []*trace.Requirement {
		if !fits[r] {
			return nil
		}
		return view.Below(r)
	}
	seen := map[*trace.Requirement]bool{}
	// lists holds the list that takes the next line of each depth.
	lists := []*[]branchView{&t.tops}
	for node := range view.Walk(tops, branches, maxTreeDepth-1) {
		r := node.Requirement
		line := branchView{
			ID: r.ID, URL: RowPath(r), Verdict: string(r.Verdict), Text: s.headline(r),
			Note: branchNote(r, node.Cut || !fits[r]), Open: len(fits) <= allOpen || (r.Gap() && len(fits) <= gapsOpen),
		}
		if seen[r] {
			line.Earlier = rowAnchor(r.ID)
		} else {
			seen[r] = true
			t.shown = append(t.shown, r)
		}
		list := lists[node.Depth]
		*list = append(*list, line)
		lists = append(lists[:node.Depth+1], &(*list)[len(*list)-1].Children)
	}
	return t
}

// branchesThatFit says of each requirement in the tree whether its children are too.
// Gaps get their turn before anything that is verified, and higher levels before lower ones.
func branchesThatFit(tops []*trace.Requirement) map[*trace.Requirement]bool {
	fits := map[*trace.Requirement]bool{}
	var gaps, others []*trace.Requirement
	room := maxTreeLines
	add := func(lines []*trace.Requirement) {
		room -= len(lines)
		for _, r := range lines {
			if _, waits := fits[r]; waits {
				continue
			}
			fits[r] = false
			if r.Gap() {
				gaps = append(gaps, r)
			} else {
				others = append(others, r)
			}
		}
	}
	// unfold takes a queue's turns, to which it adds as it goes.
	unfold := func(queue *[]*trace.Requirement) {
		for i := 0; i < len(*queue); i++ {
			r := (*queue)[i]
			if len(view.Below(r)) <= room {
				fits[r] = true
				add(view.Below(r))
			}
		}
	}
	add(tops)
	unfold(&gaps)
	unfold(&others) // no gap is below these
	return fits
}

// branchNote counts a requirement's own tests by outcome, and says what else a reader would miss.
func branchNote(r *trace.Requirement, isCut bool) string {
	var notes []string
	if r.Orphan {
		notes = append(notes, "orphan")
	}
	if r.Waiver != nil {
		notes = append(notes, "waived")
	}
	if isCut && len(view.Below(r)) > 0 {
		notes = append(notes, "children on its row: "+strconv.Itoa(len(r.Children)))
	}
	if len(r.Traces) > 0 {
		notes = append(notes, "tests: "+countOutcomes(r.Traces))
	}
	return strings.Join(notes, " · ")
}

// countOutcomes writes "2 pass, 1 fail".
func countOutcomes(traces []trace.Trace) string {
	var outcomes []string
	counts := map[string]int{}
	for _, tr := range traces {
		outcomes = appendNew(outcomes, tr.Test.Outcome())
		counts[tr.Test.Outcome()]++
	}
	for i, outcome := range outcomes {
		outcomes[i] = fmt.Sprintf("%d %s", counts[outcome], outcome)
	}
	return strings.Join(outcomes, ", ")
}
