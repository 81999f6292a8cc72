package site

import (
	"slices"
	"strings"
	"unicode"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// maxChildren is how many children a row shows unfolded.
const maxChildren = 12

// links returns what ties a requirement to others and to the code, or nil for nothing.
func (m *evidenceMaker) links(r *trace.Requirement) *linksView {
	count := len(r.Parents) + len(r.Children) + len(r.ImplementedIn) + len(r.Outdated) + len(r.MissingNeeds)
	if count == 0 && !r.Orphan {
		return nil
	}
	links := &linksView{
		Parents: view.Map(r.Parents, m.relative), Orphan: r.Orphan, Code: view.Map(r.ImplementedIn, m.codeLink),
		Outdated: r.Outdated,
	}
	links.ParentsAs = "Parents"
	if len(r.Parents) == 1 {
		links.ParentsAs = "Parent"
	}
	for _, column := range r.Columns {
		if isLinkedParents(r, column) && !strings.HasPrefix(trace.Fold(column.Name), "parent") {
			links.ParentsAs = column.Name
		}
	}
	if view.Counts(r) {
		links.MissingNeeds = r.MissingNeeds
	}
	children := r.Children
	if len(children) > maxChildren {
		children = slices.Clone(children)
		slices.SortStableFunc(children, view.WorstFirst) // so that the fold hides none that is worse
		links.MoreChildren = view.Map(children[maxChildren:], m.child)
		children = children[:maxChildren]
	}
	links.Children = view.Map(children, m.child)
	return links
}

// isLinkedParents reports whether a column says no more than the links to the parents do.
// One that names an ID which nothing declares says more.
func isLinkedParents(r *trace.Requirement, column trace.Column) bool {
	if len(r.Parents) == 0 || column.Value != r.ParentIDs {
		return false
	}
	words := len(strings.FieldsFunc(column.Value, func(c rune) bool { return unicode.IsSpace(c) || c == ',' || c == ';' }))
	for _, parent := range r.Parents {
		words -= 1 + strings.Count(parent.BareID(), " ")
	}
	return words <= 0
}

// relative links the row of a parent or a child. On its own page it needs no
// scope, unless it would then read as a count.
func (m *evidenceMaker) relative(r *trace.Requirement) relativeView {
	relative := relativeView{ID: r.ID, Verdict: string(r.Verdict)}
	if !slices.Contains(r.Modules, m.module) {
		relative.URL = "../" + RowPath(r)
		return relative
	}
	relative.URL = rowAnchor(r.ID)
	if strings.Trim(r.BareID(), "0123456789") != "" {
		relative.ID = r.BareID()
	}
	return relative
}

func (m *evidenceMaker) child(r *trace.Requirement) relativeView {
	child := m.relative(r)
	child.Text = m.headline(r)
	return child
}

// relativeFromRoot links a row from a page at the site's root.
func relativeFromRoot(r *trace.Requirement) relativeView {
	return relativeView{ID: r.ID, URL: RowPath(r), Verdict: string(r.Verdict)}
}

func (s *Site) codeLink(code *trace.Claim) link { return s.placeLink(code.File, code.Line) }
