package change

import (
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// parentEdit compares the parents of one requirement, whatever their order.
func parentEdit(old, now *trace.Requirement) (edit Edit, differs bool) {
	edit = Edit{now.ID, listParents(old), listParents(now)}
	return edit, edit.Before != edit.After
}

func listParents(r *trace.Requirement) string {
	ids := view.Map(r.Parents, view.ID)
	slices.Sort(ids)
	return strings.Join(ids, ", ")
}

// parents lists the requirements that have other parents than they had.
func parents(before, after *project.Project) (edits []Edit) {
	if !before.HasLevels() && !after.HasLevels() {
		return nil
	}
	for _, now := range after.Requirements {
		old := before.Requirement(now.ID)
		if old == nil {
			continue
		}
		if edit, differs := parentEdit(old, now); differs {
			edits = append(edits, edit)
		}
	}
	return edits
}

// withoutParentCell drops the edit of the cell that names the parents, where parents lists it.
func withoutParentCell(edits []Edit, old, now *trace.Requirement) []Edit {
	if old.ParentIDs == now.ParentIDs {
		return edits
	}
	if _, differs := parentEdit(old, now); !differs {
		return edits
	}
	return slices.DeleteFunc(edits, Edit{Before: old.ParentIDs, After: now.ParentIDs}.hasSameValues)
}
