package change

import (
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
)

// columns lists the edits to every column that is no part of a statement.
func columns(before, after *project.Project) []Edit {
	var edits []Edit
	for _, now := range after.Requirements {
		old := before.Requirement(now.ID)
		if old == nil {
			continue
		}
		own := withoutParentCell(cellEdits(old.Columns, now.Columns), old, now)
		own = withUsualName(own, Edit{"Evidence Type", old.EvidenceType, now.EvidenceType})
		own = withUsualName(own, Edit{"Status", old.Status, now.Status})
		for _, edit := range own {
			edit.Key = now.ID + ": " + edit.Key
			edits = append(edits, edit)
		}
	}
	return edits
}

// cellEdits compares the cells of one row by their headers, whatever their order.
func cellEdits(before, after []trace.Column) []Edit {
	if slices.Equal(before, after) {
		return nil
	}
	old := cellsByHeader(before)
	now := cellsByHeader(after)
	var edits []Edit
	seen := map[string]bool{}
	for _, c := range slices.Concat(after, before) {
		header := headerOf(c)
		if c.InStatement || c.Step() != "" || seen[header] {
			continue
		}
		seen[header] = true
		if !trace.SameText(old[header], now[header]) {
			edits = append(edits, Edit{c.Name, old[header], now[header]})
		}
	}
	return edits
}

func headerOf(c trace.Column) string { return strings.ToLower(c.Name) }

// cellsByHeader joins the cells of a header that stands more than once.
func cellsByHeader(row []trace.Column) map[string]string {
	cells := make(map[string]string, len(row))
	for _, c := range row {
		header := headerOf(c)
		if cells[header] != "" {
			cells[header] += "; "
		}
		cells[header] += c.Value
	}
	return cells
}

// withUsualName adds the edit of an Evidence Type or a Status under that name. A matrix
// may call the column anything, so an edit with the same two values is replaced.
func withUsualName(edits []Edit, usual Edit) []Edit {
	if usual.Before == usual.After {
		return edits
	}
	i := slices.IndexFunc(edits, usual.hasSameValues)
	if i < 0 {
		return append(edits, usual)
	}
	edits[i] = usual
	return edits
}

// hasSameValues reports whether two edits are alike in all but their keys and their markup.
func (e Edit) hasSameValues(other Edit) bool {
	return trace.Fold(e.Before) == trace.Fold(other.Before) && trace.Fold(e.After) == trace.Fold(other.After)
}

// moves lists the requirements that are shown by other modules than they were.
func moves(before, after *project.Project) []Edit {
	list := func(modules []string) string { return strings.Join(slices.Sorted(slices.Values(modules)), ", ") }
	var edits []Edit
	for _, now := range after.Requirements {
		old := before.Requirement(now.ID)
		if old == nil || slices.Equal(old.Modules, now.Modules) {
			continue
		}
		edit := Edit{now.ID, list(old.Modules), list(now.Modules)}
		if edit.Before != edit.After {
			edits = append(edits, edit)
		}
	}
	return edits
}
