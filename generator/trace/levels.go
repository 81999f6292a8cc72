package trace

import (
	"slices"
	"strings"
)

// The codes of the flaws in the links between requirements.
const (
	CodeCycle   = "cycle"
	CodeOrphan  = "orphan"
	CodeParents = "parents"
)

// ChildrenColumn lists a requirement's children, where its source links downwards, as StrictDoc may.
const ChildrenColumn = "Child Relations"

// BottomUp returns the requirements with each child before its parents.
func (m *Model) BottomUp() []*Requirement { return m.bottomUp }

// HasLevels reports whether any requirement has a parent.
func (m *Model) HasLevels() bool { return m.hasLevels }

// linkParents fills in Parents and Children, and orders the requirements.
func (m *Model) linkParents() {
	for _, r := range m.Requirements {
		if r.ParentIDs == "" {
			continue
		}
		if doubt := DoubtOfList(r.ParentIDs); doubt != "" {
			m.Diagnostics.Warnf(CodeParents, r.File, r.Line, "%s has the parents %.120q: %s", r.ID, r.ParentIDs, doubt)
		}
		for _, cited := range m.Declared.cited(r.ParentIDs, r.Modules) {
			m.linkParent(r, cited)
		}
	}
	for _, r := range m.Requirements {
		for _, c := range r.Columns {
			if c.Name == ChildrenColumn {
				m.linkChildren(r, c.Value)
			}
		}
	}
	m.bottomUp = m.Requirements
	if m.hasLevels {
		m.orderLevels()
	}
}

// linkParent links a requirement to one ID of its parents, which may name a revision.
func (m *Model) linkParent(r *Requirement, cited string) {
	id, revision := m.Declared.splitRevision(cited)
	if _, declared := m.Declared.Index(id); !declared {
		m.Diagnostics.Warnf(m.Declared.codeOfUnknown(id), r.File, r.Line,
			"%s has the parent %s, which no matrix declares; %s", r.ID, id, m.Declared.Suggest(id))
		return
	}
	parent := m.Requirement(id)
	// A planned parent has no verdict. A repeated one has r as its last child.
	if parent == nil || (len(parent.Children) > 0 && parent.Children[len(parent.Children)-1] == r) {
		return
	}
	r.Parents = append(r.Parents, parent)
	parent.Children = append(parent.Children, r)
	m.hasLevels = true
	if parent.isOtherRevision(revision) && !r.retired {
		parent.Outdated = append(parent.Outdated, r.ID+" covers "+cited)
	}
}

// linkChildren links a requirement to the children in a cell, unless they name it themselves.
func (m *Model) linkChildren(r *Requirement, cell string) {
	for _, id := range m.Declared.cited(cell, r.Modules) {
		_, declared := m.Declared.Index(id)
		if !declared {
			m.Diagnostics.Warnf(m.Declared.codeOfUnknown(id), r.File, r.Line,
				"%s has the child %s, which no matrix declares; %s", r.ID, id, m.Declared.Suggest(id))
			continue
		}
		child := m.Requirement(id)
		if child != nil && !slices.Contains(child.Parents, r) {
			m.linkParent(child, r.ID)
		}
	}
}

// orderLevels sets bottomUp. Each link is followed once, however many paths it is on.
func (m *Model) orderLevels() {
	// waiting counts the children of each requirement that are not in the order yet.
	waiting := make([]int32, len(m.all))
	order := make([]*Requirement, 0, len(m.Requirements))
	for _, r := range m.Requirements {
		waiting[r.place] = int32(len(r.Children))
		if len(r.Children) == 0 {
			order = append(order, r)
		}
	}
	for i := 0; i < len(order); i++ {
		for _, parent := range order[i].Parents {
			waiting[parent.place]--
			if waiting[parent.place] == 0 {
				order = append(order, parent)
			}
		}
	}
	m.bottomUp = order
	if len(order) < len(m.Requirements) {
		m.reportCycles(func(r *Requirement) bool { return waiting[r.place] > 0 })
	}
}

// reportCycles lists the cycles among the requirements that could not be ordered.
// Each of those has a child that could not be either, so a walk down them comes round.
func (m *Model) reportCycles(unordered func(*Requirement) bool) {
	walked := map[*Requirement]bool{}
	for _, start := range m.Requirements {
		if !unordered(start) {
			continue
		}
		var path []*Requirement
		r := start
		for !walked[r] {
			walked[r] = true
			path = append(path, r)
			r = r.Children[slices.IndexFunc(r.Children, unordered)]
		}
		if i := slices.Index(path, r); i >= 0 {
			m.Diagnostics.Errorf(CodeCycle, r.File, r.Line,
				"these requirements are each other's parents: %s; take one of the links out", listCycle(path[i:]))
		}
	}
}

// listCycle writes a cycle from child to parent, and back to its start.
func listCycle(downwards []*Requirement) string {
	const most = 100
	ids := []string{downwards[0].ID}
	for _, r := range slices.Backward(downwards) {
		if len(ids) == most {
			ids = append(ids, "...", downwards[0].ID)
			break
		}
		ids = append(ids, r.ID)
	}
	return strings.Join(ids, " -> ")
}

// findOrphans marks each requirement that lacks the parent which its module asks for.
func (m *Model) findOrphans(parentModules map[string][]string) {
	if len(parentModules) == 0 {
		return
	}
	for _, r := range m.Requirements {
		for _, module := range r.Modules {
			above := parentModules[module]
			if len(above) == 0 || r.retired || r.hasParentIn(above) || r.isDerived() {
				continue
			}
			r.Orphan = true
			m.Diagnostics.Warnf(CodeOrphan, r.File, r.Line,
				"%s has no parent in %s; name one, or give the reason in a column named Derived",
				r.ID, strings.Join(above, " or "))
			break
		}
	}
}

// hasParentIn reports whether a parent that counts is in one of the modules. A
// numbered item, such as 7.1, needs none but the heading that it stands under.
func (r *Requirement) hasParentIn(modules []string) bool {
	return slices.ContainsFunc(r.Parents, func(parent *Requirement) bool {
		isItem := parent.File == r.File && strings.HasPrefix(r.ID, parent.ID+".")
		isAbove := slices.ContainsFunc(parent.Modules, func(name string) bool { return slices.Contains(modules, name) })
		return !parent.retired && (isItem || isAbove)
	})
}

// isDerived reports whether the Derived column gives a reason, not a mere yes or no.
func (r *Requirement) isDerived() bool {
	reason := r.Column("Derived")
	noReasons := []string{"", "yes", "y", "true", "x", "no", "n", "false", "0", "1"}
	return !isPlaceholder(reason) && !slices.Contains(noReasons, Fold(reason))
}
