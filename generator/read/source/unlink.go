package source

import (
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// refersColumn lists the links that make no parent.
const refersColumn = "Refers to"

// Unlink moves each link to one of the others, which are no requirements, from a
// requirement's parents to its column "Refers to". So the link is still shown, and
// is not taken for a slip. A source does that for its own File.Others. A caller that
// reads several does it for the Others of them all, less any that one declares.
func Unlink(requirements []trace.Requirement, others map[string]bool) {
	if len(others) == 0 {
		return
	}
	for i := range requirements {
		r := &requirements[i]
		n := slices.IndexFunc(r.Columns, func(c trace.Column) bool { return c.Name == parentsColumn })
		if n < 0 {
			continue
		}
		all := r.Columns[n].Value
		var parents, refers []string
		for id := range strings.SplitSeq(all, ", ") {
			if others[id] {
				refers = append(refers, id)
			} else {
				parents = append(parents, id)
			}
		}
		if len(refers) == 0 {
			continue
		}
		r.ParentIDs = strings.Replace(r.ParentIDs, all, strings.Join(parents, ", "), 1)
		r.Columns[n].Value = strings.Join(parents, ", ")
		r.Columns = slices.DeleteFunc(r.Columns, func(c trace.Column) bool { return c.Value == "" })
		addReferences(r, refers)
	}
}

func addReferences(r *trace.Requirement, ids []string) {
	list := strings.Join(ids, ", ")
	n := slices.IndexFunc(r.Columns, func(c trace.Column) bool { return c.Name == refersColumn })
	if n < 0 {
		r.Columns = append(r.Columns, trace.Column{Name: refersColumn, Value: list})
		return
	}
	r.Columns[n].Value += ", " + list
}
