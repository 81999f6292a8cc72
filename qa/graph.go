package qa

import (
	"context"
	"slices"

	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/catalog"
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
	Kind string `json:"kind" enum:"covered_by,proved_by,runs,child_of" doc:"To a suite, to a test, suite to test, to a parent."`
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

// Graph pages through the suites, then the behaviours, then the tests. A page has
// the edges to the nodes before its own, so none refers to a later page.
func (s *Service) Graph(ctx context.Context, q GraphQuery) (*Graph, error) {
	v, err := s.read(ctx, q.Branch)
	if err != nil {
		return nil, err
	}
	return v.graphPage(v.Vertices(), q.Page, false)
}

// Neighborhood returns the nodes within some steps of one, nearest first, and
// the edges among those of the page.
func (s *Service) Neighborhood(ctx context.Context, q NeighborhoodQuery) (*Graph, error) {
	v, err := s.read(ctx, q.Branch)
	if err != nil {
		return nil, err
	}
	start, found := v.FindVertex(q.ID)
	if !found {
		return nil, reply.Refuse(reply.NotFound,
			"no behaviour, suite or test has the ID %q; list_behaviours, list_suites and list_tests give IDs", q.ID)
	}
	return v.graphPage(v.Around(start, max(q.Depth, 1)), q.Page, true)
}

// graphPage shows a page of vertices. If it is closed, no edge leaves the page.
func (v reading) graphPage(all []catalog.Vertex, p reply.Page, closed bool) (*Graph, error) {
	page, err := reply.PaginateAll(all, p, v.VertexID)
	out := &Graph{Nodes: view.Map(page.Items, v.node), Total: page.Total, NextCursor: page.NextCursor, Basis: v.basis}
	for _, x := range page.Items {
		v.Neighbours(x, false, func(other catalog.Vertex) {
			if !closed || slices.Contains(page.Items, other) {
				out.Edges = append(out.Edges, v.edge(x, other))
			}
		})
	}
	return out, err
}

func (v reading) node(x catalog.Vertex) Node {
	switch x.Kind {
	case catalog.SuiteKind:
		return Node{ID: v.VertexID(x), Kind: "suite", Label: v.Suites[x.Number].Name()}
	case catalog.BehaviourKind:
		b := v.Behaviours[x.Number]
		return Node{ID: b.ID, Kind: "behaviour", Label: b.FullText(), Status: string(b.Verdict), Sources: v.SourcesOf(b)}
	default:
		t := v.Tests[x.Number]
		sources := []catalog.Source{v.SourceOf(t)}
		return Node{ID: t.ID, Kind: "test", Label: t.Result.FullTitle(), Status: t.StatusFacet(), Sources: sources}
	}
}

// edge links a behaviour or a test with an earlier vertex.
func (v reading) edge(x, earlier catalog.Vertex) Edge {
	id, earlierID := v.VertexID(x), v.VertexID(earlier)
	linksBehaviours := x.Kind == catalog.BehaviourKind && earlier.Kind == catalog.BehaviourKind
	switch {
	case linksBehaviours && slices.Contains(v.Behaviours[x.Number].Parents, v.Behaviours[earlier.Number].Requirement):
		return Edge{id, earlierID, "child_of"}
	case linksBehaviours:
		return Edge{earlierID, id, "child_of"}
	case x.Kind == catalog.BehaviourKind:
		return Edge{id, earlierID, "covered_by"}
	case earlier.Kind == catalog.SuiteKind:
		return Edge{earlierID, id, "runs"}
	default:
		return Edge{earlierID, id, "proved_by"}
	}
}
