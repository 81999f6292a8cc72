package plan

import (
	"maps"
	"slices"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// byLevels selects the tests below each parent that was picked. It goes down from all of
// them in one walk, so a requirement below several has the first as its reason.
func (d *draft) byLevels() {
	var parents []*trace.Requirement
	for _, n := range slices.Sorted(maps.Keys(d.parentClauses)) {
		parents = append(parents, d.catalog.Requirements[n])
	}
	var below string
	for node := range view.Walk(parents, view.Below, view.AnyDepth) {
		n := d.requirementByID[node.ID]
		switch {
		case node.Depth == 0:
			below = "below " + node.ID + ", " + d.parentClauses[n]
		case view.Counts(node.Requirement) && d.requirementReasons[n] == nil:
			d.pickOne(n, "it is "+below, below)
		}
	}
}

// addAncestors gives a reason to each requirement that has none, and is above one that has.
// reasons has a list for each requirement.
func (d *draft) addAncestors(reasons [][]string) {
	var touched []*trace.Requirement
	for n, r := range d.catalog.Requirements {
		if reasons[n] != nil && len(r.Parents) > 0 {
			touched = append(touched, r)
		}
	}
	var from string
	for node := range view.Walk(touched, view.Above, view.AnyDepth) {
		n := d.requirementByID[node.ID]
		switch {
		case node.Depth == 0:
			from = node.ID
		case view.Counts(node.Requirement) && reasons[n] == nil:
			reasons[n] = []string{"it rests on " + from}
		}
	}
}
