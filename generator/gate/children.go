package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// unlinkedSince returns, by the ID of each parent, the IDs of the children that it had
// at the base and has no longer, though both still count. The rule Removed is for the others.
func unlinkedSince(base, p *project.Project) map[string][]string {
	unlinked := map[string][]string{}
	if !base.HasLevels() {
		return unlinked
	}
	for _, old := range base.Requirements {
		now := p.Requirement(old.ID)
		if !view.Counts(old) || !view.Counts(now) {
			continue
		}
		kept := setOf(view.Map(now.Parents, view.ID))
		for _, parent := range old.Parents {
			if !kept[parent.ID] && view.Counts(parent) && view.Counts(p.Requirement(parent.ID)) {
				unlinked[parent.ID] = append(unlinked[parent.ID], old.ID)
			}
		}
	}
	return unlinked
}

func setOf(ids []string) map[string]bool {
	set := make(map[string]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}

// lostChildren finds the parents from which a link was taken. No waiver excuses that,
// since the link would not come back when it expires.
func (c *checker) lostChildren() {
	unlinked := unlinkedSince(c.Base.Project, c.p)
	for _, r := range c.p.Requirements {
		lost := unlinked[r.ID]
		if len(lost) == 0 {
			continue
		}
		for _, entry := range c.signedSince(r.ID) {
			// An entry with no date is of format 1, which knew nothing of children.
			if entry.Date != "" && !entry.Gone {
				had := setOf(strings.Split(entry.Children, childSeparator))
				lost = slices.DeleteFunc(lost, func(id string) bool { return !had[id] })
			}
		}
		if len(lost) > 0 {
			c.fail(about(LostChild, r, fmt.Sprintf(
				"It was a parent of %s at %s, and is not now. Put the link back, or run %s",
				some(lost), c.Base.Ref, c.accept(r.ID))))
		}
	}
}

const childSeparator = ", "

// describeChildren writes the children that count as an entry of the log holds them.
func describeChildren(r *trace.Requirement) string {
	var ids []string
	for _, child := range r.Children {
		if view.Counts(child) {
			ids = append(ids, child.ID)
		}
	}
	return strings.Join(ids, childSeparator)
}

// parentsLeftBy returns the IDs of the parents that lose a requirement which leaves the count.
func (c *checker) parentsLeftBy(old *trace.Requirement) (ids []string) {
	for _, parent := range old.Parents {
		if view.Counts(parent) && view.Counts(c.p.Requirement(parent.ID)) {
			ids = append(ids, parent.ID)
		}
	}
	return ids
}
