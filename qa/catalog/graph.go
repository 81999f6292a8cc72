package catalog

import (
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/view"
)

// Vertex is a suite, a behaviour or a test, by its kind and its number in a view.
type Vertex struct{ Kind, Number int }

// The kinds of vertex, in the order in which the whole graph lists them.
const (
	SuiteKind = iota
	BehaviourKind
	TestKind
)

func (v *View) listVertices() (all []Vertex) {
	for kind, size := range []int{len(v.Suites), len(v.Behaviours), len(v.Tests)} {
		for number := range size {
			all = append(all, Vertex{kind, number})
		}
	}
	return all
}

// VertexID returns the ID of a vertex's suite, behaviour or test.
func (v *View) VertexID(x Vertex) string {
	switch x.Kind {
	case SuiteKind:
		return v.Suites[x.Number].ID
	case BehaviourKind:
		return v.Behaviours[x.Number].ID
	default:
		return v.Tests[x.Number].ID
	}
}

// FindVertex returns the vertex of an ID. A suite's may be written as suite:ID.
func (v *View) FindVertex(id string) (x Vertex, found bool) {
	if b := v.Behaviour(id); b != nil {
		return Vertex{BehaviourKind, b.Number}, true
	}
	x = v.suiteVertex(strings.TrimPrefix(id, "suite:"))
	if t := v.Test(id); t != nil && x.Number < 0 {
		x = Vertex{TestKind, t.Number}
	}
	return x, x.Number >= 0
}

// suiteVertex has the number -1 if there is no such suite.
func (v *View) suiteVertex(id string) Vertex {
	return Vertex{SuiteKind, slices.IndexFunc(v.Suites, func(s *Suite) bool { return s.ID == id })}
}

// Neighbours calls visit on each vertex that has an edge with x. Unless all is
// set, it leaves out those that the whole graph lists after x.
func (v *View) Neighbours(x Vertex, all bool, visit func(Vertex)) {
	var suites []string
	var behaviours []*Behaviour
	var tests []*Test
	switch {
	case x.Kind == TestKind:
		suites = v.Tests[x.Number].Suites
		behaviours = v.Tests[x.Number].Behaviours
	case x.Kind == BehaviourKind:
		b := v.Behaviours[x.Number]
		suites = b.Suites
		behaviours = v.behavioursOf(slices.Concat(b.Parents, b.Children))
		if all {
			tests = view.Map(b.Traces, v.TestOf)
		} else {
			behaviours = slices.DeleteFunc(behaviours, func(other *Behaviour) bool { return other.Number > b.Number })
		}
	case all:
		behaviours = v.Suites[x.Number].Behaviours
		tests = v.Suites[x.Number].Members
	}
	for _, id := range suites {
		visit(v.suiteVertex(id))
	}
	for _, b := range behaviours {
		visit(Vertex{BehaviourKind, b.Number})
	}
	for _, t := range tests {
		visit(Vertex{TestKind, t.Number})
	}
}

// Around returns the vertices within some steps of one, nearest first.
func (v *View) Around(start Vertex, steps int) (found []Vertex) {
	seen := [][]bool{make([]bool, len(v.Suites)), make([]bool, len(v.Behaviours)), make([]bool, len(v.Tests))}
	add := func(x Vertex) {
		if !seen[x.Kind][x.Number] {
			seen[x.Kind][x.Number] = true
			found = append(found, x)
		}
	}
	add(start)
	walked := 0
	for range steps {
		ring := found[walked:]
		walked = len(found)
		for _, x := range ring {
			v.Neighbours(x, true, add)
		}
	}
	return found
}
