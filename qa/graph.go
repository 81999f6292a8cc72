package qa

import (
	"context"
	"slices"
	"strings"

	"github.com/provedby/provedby/qa/catalog"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/reply"
)

// Node is a suite, a behaviour or a test.
type Node struct {
	ID      string           `json:"id"`
	Kind    string           `json:"kind" enum:"suite,behaviour,test"`
	Label   string           `json:"label"`
	Status  string           `json:"status,omitempty" doc:"A behaviour's verdict, or a test's last status."`
	Sources []catalog.Source `json:"sources,omitempty" doc:"Whose results the status rests on."`
}

// Edge links two nodes by their IDs.
type Edge struct {
	From string `json:"from"`
	To   string `json:"to"`
	Kind string `json:"kind" enum:"covered_by,proved_by,runs" doc:"To a suite, to a test, or from a suite to a test."`
}

// Graph is a part of the graph.
type Graph struct {
	Nodes      []Node  `json:"nodes"`
	Edges      []Edge  `json:"edges"`
	Total      int     `json:"total" doc:"How many nodes there are, on all pages."`
	NextCursor *string `json:"next_cursor"`
	Basis
}

// GraphQuery asks for a page of the whole graph.
type GraphQuery struct {
	OnBranch
	reply.Page
}

// NeighborhoodQuery asks for the nodes around one.
type NeighborhoodQuery struct {
	ID    string `query:"id" required:"true" doc:"Any node's ID, or suite:ID where a behaviour has the same."`
	Depth int    `query:"depth" minimum:"1" maximum:"5" doc:"How many steps out. Default: 1."`
	OnBranch
	reply.Page
}

// vertex is a node by its kind and its number in a view. The whole graph has the
// kinds in this order, and edges lead to earlier kinds, so no page refers to a later one.
type vertex struct{ kind, number int }

const (
	suiteKind = iota
	behaviourKind
	testKind
)

// vertices lists the whole graph.
func vertices(v *catalog.View) (all []vertex) {
	for kind, count := range []int{len(v.Suites), len(v.Behaviours), len(v.Tests)} {
		for number := range count {
			all = append(all, vertex{kind, number})
		}
	}
	return all
}

func (v reading) id(x vertex) string {
	switch x.kind {
	case suiteKind:
		return v.Suites[x.number].ID
	case behaviourKind:
		return v.Behaviours[x.number].ID
	default:
		return v.Tests[x.number].ID
	}
}

func (v reading) node(x vertex) Node {
	switch x.kind {
	case suiteKind:
		return Node{ID: v.id(x), Kind: "suite", Label: v.Suites[x.number].Name()}
	case behaviourKind:
		b := v.Behaviours[x.number]
		return Node{b.ID, "behaviour", b.FullText(), string(b.Verdict), v.SourcesOf(b)}
	default:
		t := v.Tests[x.number]
		return Node{t.ID, "test", t.Result.FullTitle(), t.StatusFacet(), []catalog.Source{v.SourceOf(t)}}
	}
}

// neighbours calls visit on each vertex that has an edge with x. Unless all is
// set, it leaves out those of later kinds.
func (v reading) neighbours(x vertex, all bool, visit func(vertex)) {
	var suites []string
	var behaviours []*catalog.Behaviour
	var tests []*catalog.Test
	switch {
	case x.kind == testKind:
		suites = v.Tests[x.number].Suites
		behaviours = v.Tests[x.number].Behaviours
	case x.kind == behaviourKind:
		suites = v.Behaviours[x.number].Suites
		if all {
			tests = lists.Map(v.Behaviours[x.number].Traces, v.TestOf)
		}
	case all:
		behaviours = v.Suites[x.number].Behaviours
		tests = v.Suites[x.number].Members
	}
	for _, id := range suites {
		visit(v.suiteVertex(id))
	}
	for _, b := range behaviours {
		visit(vertex{behaviourKind, b.Number})
	}
	for _, t := range tests {
		visit(vertex{testKind, t.Number})
	}
}

// suiteVertex has the number -1 if there is no such suite.
func (v reading) suiteVertex(id string) vertex {
	return vertex{suiteKind, slices.IndexFunc(v.Suites, func(s *catalog.Suite) bool { return s.ID == id })}
}

// Graph pages through the suites, then the behaviours, then the tests.
func (s *Service) Graph(ctx context.Context, q GraphQuery) (*Graph, error) {
	v, err := s.read(ctx, q.Branch)
	if err != nil {
		return nil, err
	}
	return v.graphPage(v.vertices(), q.Page, false)
}

// graphPage shows a page of vertices. If it is closed, no edge leaves the page.
func (v reading) graphPage(all []vertex, p reply.Page, closed bool) (*Graph, error) {
	page, err := reply.PaginateAll(all, p, v.id, lists.Itself)
	out := &Graph{Nodes: lists.Map(page.Items, v.node), Total: page.Total, NextCursor: page.NextCursor, Basis: v.basis}
	for _, x := range page.Items {
		v.neighbours(x, false, func(other vertex) {
			switch {
			case closed && !slices.Contains(page.Items, other):
			case x.kind == behaviourKind:
				out.Edges = append(out.Edges, Edge{v.id(x), v.id(other), "covered_by"})
			case other.kind == suiteKind:
				out.Edges = append(out.Edges, Edge{v.id(other), v.id(x), "runs"})
			default:
				out.Edges = append(out.Edges, Edge{v.id(other), v.id(x), "proved_by"})
			}
		})
	}
	return out, err
}

// Neighborhood returns the nodes within some steps of one, nearest first, and
// the edges among those of the page.
func (s *Service) Neighborhood(ctx context.Context, q NeighborhoodQuery) (*Graph, error) {
	v, err := s.read(ctx, q.Branch)
	if err != nil {
		return nil, err
	}
	start := v.suiteVertex(strings.TrimPrefix(q.ID, "suite:"))
	if b := v.Behaviour(q.ID); b != nil {
		start = vertex{behaviourKind, b.Number}
	} else if t := v.Test(q.ID); t != nil && start.number < 0 {
		start = vertex{testKind, t.Number}
	}
	if start.number < 0 {
		return nil, reply.Refuse(reply.NotFound,
			"no behaviour, suite or test has the ID %q; list_behaviours, list_suites and list_tests give IDs", q.ID)
	}
	var found []vertex
	seen := [][]bool{make([]bool, len(v.Suites)), make([]bool, len(v.Behaviours)), make([]bool, len(v.Tests))}
	add := func(x vertex) {
		if !seen[x.kind][x.number] {
			seen[x.kind][x.number] = true
			found = append(found, x)
		}
	}
	add(start)
	walked := 0
	for range max(q.Depth, 1) {
		ring := found[walked:]
		walked = len(found)
		for _, x := range ring {
			v.neighbours(x, true, add)
		}
	}
	return v.graphPage(found, q.Page, true)
}
