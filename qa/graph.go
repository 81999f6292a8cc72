package qa

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// Node is a suite, a behaviour or a test.
type Node struct {
	ID     string `json:"id"`
	Kind   string `json:"kind" enum:"suite,behaviour,test"`
	Label  string `json:"label"`
	Status string `json:"status,omitempty" doc:"A behaviour's verdict, or a test's last status."`
}

// Edge links two nodes by their IDs.
type Edge struct {
	From string `json:"from"`
	To   string `json:"to"`
	Kind string `json:"kind" enum:"covered_by,proved_by,runs" doc:"A behaviour is covered_by a suite and proved_by a test. A suite runs a test."`
}

// Graph is a part of the graph.
type Graph struct {
	Nodes      []Node  `json:"nodes"`
	Edges      []Edge  `json:"edges"`
	Total      int     `json:"total" doc:"How many nodes there are. If that is more than are shown, raise limit or follow next_cursor."`
	NextCursor *string `json:"next_cursor"`
}

// GraphQuery asks for a page of the whole graph.
type GraphQuery struct {
	OnBranch
	Page
}

// NeighborhoodQuery asks for the nodes around one.
type NeighborhoodQuery struct {
	ID    string `query:"id" required:"true" doc:"A behaviour's, suite's or test's ID. Put suite: before a suite's if a behaviour has the same."`
	Depth int    `query:"depth" minimum:"1" maximum:"5" doc:"How many steps out. Default: 1."`
	OnBranch
	Page
}

// node is a *suite, a *behaviour or a *row.
type node interface {
	key() string
	node() Node
	// edges leads to the nodes of the kinds that come before its own: suites,
	// behaviours, tests. So no page of the graph refers to a later one.
	edges(yield func(Edge, string))
}

func (s *suite) node() Node             { return Node{ID: s.ID, Kind: "suite", Label: s.Label} }
func (*suite) edges(func(Edge, string)) {}

func (b *behaviour) node() Node { return Node{b.ID, "behaviour", b.Text, string(b.Verdict)} }

func (b *behaviour) edges(yield func(Edge, string)) {
	for _, suite := range b.suites {
		yield(Edge{b.ID, suite, "covered_by"}, "suite:"+suite)
	}
}

func (r *row) node() Node { return Node{r.id, "test", r.entry.test.FullTitle(), r.status()} }

func (r *row) edges(yield func(Edge, string)) {
	for _, suite := range r.suites {
		yield(Edge{suite, r.id, "runs"}, "suite:"+suite)
	}
	for _, b := range r.behaviours {
		yield(Edge{b.ID, r.id, "proved_by"}, "behaviour:"+b.ID)
	}
}

// status is the row's value of the status facet.
func (r *row) status() string { return cmp.Or(string(r.outcome.Status()), NeverRun) }

func nodes[T node](list []T) []node { return mapped(list, func(item T) node { return item }) }

// Graph pages through the suites, then the behaviours, then the tests.
func (s *Service) Graph(ctx context.Context, q GraphQuery) (*Graph, error) {
	v, err := s.read(ctx, q.Branch)
	if err != nil {
		return nil, err
	}
	return graphPage(v.nodes(), q.Page, false)
}

func graphPage(all []node, p Page, closed bool) (*Graph, error) {
	page, err := paginateAll(all, p, node.key, itself)
	out, shown := &Graph{Nodes: mapped(page.Items, node.node), Total: page.Total, NextCursor: page.NextCursor}, map[string]bool{}
	for _, n := range out.Nodes {
		shown[n.Kind+":"+n.ID] = true
	}
	for _, n := range page.Items {
		n.edges(func(e Edge, other string) {
			if !closed || shown[other] {
				out.Edges = append(out.Edges, e)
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
	w := newWalk(v.view)
	named, _ := v.suite(strings.TrimPrefix(q.ID, "suite:"))
	switch b, r := v.behaviour(q.ID), v.rowByID[q.ID]; {
	case b != nil:
		w.addBehaviours(b)
	case named != nil:
		w.addSuites(named.ID)
	case r != nil:
		w.addRows(r)
	default:
		return nil, refuse(NotFound, "no behaviour, suite or test has the ID %q; list_behaviours, list_suites and list_tests give IDs", q.ID)
	}
	for from, depth := 0, max(q.Depth, 1); depth > 0; depth-- {
		ring := w.found[from:]
		from = len(w.found)
		for _, n := range ring {
			w.step(n)
		}
	}
	return graphPage(w.found, q.Page, true)
}

// walk collects nodes, each once.
type walk struct {
	*view
	found                []node
	hasBehaviour, hasRow []bool
	suitesFound          []string
}

func newWalk(v *view) *walk {
	return &walk{view: v, hasBehaviour: make([]bool, len(v.behaviours)), hasRow: make([]bool, len(v.rows))}
}

func (w *walk) step(n node) {
	switch n := n.(type) {
	case *suite:
		w.addBehaviours(n.behaviours...)
		w.addRows(n.rows...)
	case *behaviour:
		w.addSuites(n.suites...)
		for _, t := range n.Traces {
			w.addRows(w.rowOf(t.Test))
		}
	case *row:
		w.addSuites(n.suites...)
		w.addBehaviours(n.behaviours...)
	}
}

func (w *walk) addSuites(ids ...string) {
	for _, id := range ids {
		if !slices.Contains(w.suitesFound, id) {
			s, _ := w.suite(id) // a row names only the view's suites
			w.suitesFound, w.found = append(w.suitesFound, id), append(w.found, s)
		}
	}
}

func (w *walk) addBehaviours(list ...*behaviour) {
	for _, b := range list {
		if !w.hasBehaviour[b.number] {
			w.hasBehaviour[b.number], w.found = true, append(w.found, b)
		}
	}
}

func (w *walk) addRows(list ...*row) {
	for _, r := range list {
		if !w.hasRow[r.number] {
			w.hasRow[r.number], w.found = true, append(w.found, r)
		}
	}
}
