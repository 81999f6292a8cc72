package view

import (
	"iter"

	"github.com/provedby/provedby/generator/trace"
)

// Node is a requirement at one place of a tree.
type Node struct {
	*trace.Requirement
	// Depth is 0 for a requirement that the walk starts from.
	Depth int
	// Repeated says that the requirement stands earlier in the tree, with its branches.
	Repeated bool
	// Cut says that it has branches, which lie past the walk's depth.
	Cut bool
}

// Branches returns the requirements to which a walk goes on from one.
type Branches func(*trace.Requirement) []*trace.Requirement

// Below walks down to the children, retired ones too. A retired one proves
// nothing, so the walk ends there.
func Below(r *trace.Requirement) []*trace.Requirement {
	if !Counts(r) {
		return nil
	}
	return r.Children
}

// Above is Below, but walks up to the parents.
func Above(r *trace.Requirement) []*trace.Requirement {
	if !Counts(r) {
		return nil
	}
	return r.Parents
}

// AnyDepth is the depth of a walk that cuts nothing.
const AnyDepth = -1

// Walk yields the trees from some requirements, each node before its branches, and
// none deeper than depth. A requirement's branches are followed once, so there is
// at most one node for each link, however many paths the links make.
func Walk(from []*trace.Requirement, branches Branches, depth int) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		followed := map[*trace.Requirement]bool{}
		// left holds, for each depth down to the present one, what is still to come there.
		left := [][]*trace.Requirement{from}
		for len(left) > 0 {
			last := len(left) - 1
			if len(left[last]) == 0 {
				left = left[:last]
				continue
			}
			r := left[last][0]
			left[last] = left[last][1:]
			node := Node{Requirement: r, Depth: last, Repeated: followed[r]}
			if !node.Repeated {
				next := branches(r)
				node.Cut = len(next) > 0 && node.Depth == depth
				if !node.Cut {
					followed[r] = true
					left = append(left, next)
				}
			}
			if !yield(node) {
				return
			}
		}
	}
}

// Reach returns the requirements that count and that a walk comes to, each once.
// Those that it starts from are among them.
func Reach(from []*trace.Requirement, branches Branches) (reached []*trace.Requirement) {
	for node := range Walk(from, branches, AnyDepth) {
		if !node.Repeated && Counts(node.Requirement) {
			reached = append(reached, node.Requirement)
		}
	}
	return reached
}
