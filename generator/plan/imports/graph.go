package imports

import (
	"maps"
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/provedby/provedby/generator/plan/tree"
)

// Graph leads from files to the tests that depend on them. It never changes once it is built.
type Graph struct {
	// Faults says, for each language whose imports could not be read, why that is.
	Faults map[tree.Language]string

	tree      *tree.Tree
	languages []language
	// users leads from a node to those that need it.
	users map[node][]edge
	// imported holds what some test certainly depends on.
	imported map[node]bool
	opaque   map[node]bool
	// byKind lists the patterns and the unknown imports that some test needs.
	byKind map[nodeKind][]node
}

func newGraph(t *tree.Tree, languages []language, readings []*reading) *Graph {
	g := &Graph{
		Faults:    map[tree.Language]string{},
		tree:      t,
		languages: languages,
		users:     map[node][]edge{},
		opaque:    map[node]bool{},
		byKind:    map[nodeKind][]node{},
	}
	for _, r := range readings {
		g.Faults[r.language] = r.fault
		maps.Copy(g.opaque, r.opaque)
	}
	g.imported = walk(readings, func(_ node, e edge) bool { return !e.guessed })
	walk(readings, func(user node, e edge) bool {
		if (e.kind == globNode || e.kind == unknownNode) && g.users[e.node] == nil {
			g.byKind[e.kind] = append(g.byKind[e.kind], e.node)
		}
		g.users[e.node] = append(g.users[e.node], edge{user, e.guessed})
		return true
	})
	return g
}

// walk starts at the tests, goes along each edge that follow accepts, and returns the nodes that it saw.
func walk(readings []*reading, follow func(from node, e edge) bool) map[node]bool {
	var queue []node
	seen := map[node]bool{}
	visit := func(n node) {
		if !seen[n] {
			seen[n] = true
			queue = append(queue, n)
		}
	}
	for _, r := range readings {
		for _, test := range r.tests {
			visit(test)
		}
	}
	for i := 0; i < len(queue); i++ {
		for _, r := range readings {
			for _, e := range r.needs[queue[i]] {
				if follow(queue[i], e) {
					visit(e.node)
				}
			}
		}
	}
	return seen
}

// changedBy lists the nodes that a change to a file changes. The file may be gone.
func (g *Graph) changedBy(file string) []node {
	nodes := []node{{fileNode, file}, {stemNode, file}}
	for _, language := range g.languages {
		nodes = append(nodes, language.changedBy(file)...)
	}
	if g.tree.Has(file) {
		nodes = slices.DeleteFunc(nodes, func(n node) bool { return n.kind == goneNode })
	}
	for folder := range tree.Upwards(path.Dir(file)) {
		nodes = append(nodes, node{folderNode, folder})
	}
	for _, glob := range g.byKind[globNode] {
		if doublestar.MatchUnvalidated(glob.name, file) || doublestar.MatchUnvalidated(glob.name+"/**", file) {
			nodes = append(nodes, glob)
		}
	}
	return nodes
}

// IsImported reports whether some test certainly depends on the file.
func (g *Graph) IsImported(file string) bool {
	return slices.ContainsFunc(g.changedBy(file), func(n node) bool { return g.imported[n] })
}

// IsOpaque reports whether the tests of a file may test more than they import.
func (g *Graph) IsOpaque(testFile string) bool { return g.opaque[g.nodeOf(testFile)] }

func (g *Graph) nodeOf(testFile string) node {
	unit, language := g.tree.UnitOf(testFile)
	if language == tree.Go {
		return node{goTestsNode, unit}
	}
	return node{fileNode, unit}
}
