package plan

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
)

// node is something that a test can depend on.
type node struct {
	kind nodeKind
	name string
}

type nodeKind int

const (
	fileNode      nodeKind = iota
	folderNode             // all that is below it
	stemNode               // a script by its name less the extension, present or not
	globNode               // a pattern of go:embed
	packageNode            // a Go package by its folder
	goTestsNode            // the tests of that package
	anyScriptNode          // whatever a script could import; the name says why
)

// edge leads to what a node needs. A weak one is a guess, such as a path in a
// string: it adds tests to a plan, and never counts as explaining a change.
type edge struct {
	node
	weak bool
}

// graph leads from files to the tests that depend on them. It is never changed
// once it is built.
type graph struct {
	users map[node][]edge
	// imported holds what some test surely depends on.
	imported map[node]bool
	// globs and unfollowed are the nodes of those two kinds.
	globs, unfollowed []node
	// blind holds the tests that run their subject as another process.
	blind map[node]bool
	// goFault says why Go's imports are unknown.
	goFault string
}

// newGraph turns round what the tests can reach.
func newGraph(tests []node, needs func(node) []edge) *graph {
	g := &graph{users: map[node][]edge{}, imported: map[node]bool{}, blind: map[node]bool{}}
	walk := func(seen map[node]bool, follow func(from node, e edge) bool) {
		queue := slices.Clone(tests)
		for _, test := range tests {
			seen[test] = true
		}
		for i := 0; i < len(queue); i++ {
			for _, e := range needs(queue[i]) {
				if follow(queue[i], e) && !seen[e.node] {
					seen[e.node], queue = true, append(queue, e.node)
				}
			}
		}
	}
	walk(g.imported, func(_ node, e edge) bool { return !e.weak })
	walk(map[node]bool{}, func(from node, e edge) bool {
		if first := g.users[e.node] == nil; first && e.kind == globNode {
			g.globs = append(g.globs, e.node)
		} else if first && e.kind == anyScriptNode {
			g.unfollowed = append(g.unfollowed, e.node)
		}
		g.users[e.node] = append(g.users[e.node], edge{from, e.weak})
		return true
	})
	return g
}

// compiled are the extensions of what the Go tool builds into a package.
var compiled = strings.Fields(".go .s .S .c .h .cc .cpp .cxx .hpp .m .syso")

// nodesOf lists the nodes that a change to a file changes. The file may be gone.
func (g *graph) nodesOf(name string) []node {
	dir := path.Dir(name)
	nodes := []node{{fileNode, name}, {stemNode, name}}
	if languageOf(name) == script || path.Ext(name) == ".json" {
		if nodes = append(nodes, node{stemNode, stemOf(name)}); stemOf(path.Base(name)) == "index" {
			nodes = append(nodes, node{stemNode, dir})
		}
	}
	if strings.HasSuffix(name, "_test.go") {
		nodes = append(nodes, node{goTestsNode, dir})
	} else if slices.Contains(compiled, path.Ext(name)) {
		nodes = append(nodes, node{packageNode, dir})
	}
	for folder := range ancestors(name) {
		nodes = append(nodes, node{folderNode, folder})
	}
	for _, glob := range g.globs {
		if doublestar.MatchUnvalidated(glob.name, name) || doublestar.MatchUnvalidated(glob.name+"/**", name) {
			nodes = append(nodes, glob)
		}
	}
	return nodes
}

// imports reports whether some test surely depends on the file.
func (g *graph) imports(name string) bool {
	return slices.ContainsFunc(g.nodesOf(name), func(n node) bool { return g.imported[n] })
}

// route is how a change reaches a node.
type route struct {
	changed string
	start   node
	// last is what the node itself needs on the way, and steps the way's length.
	last  node
	steps int
	weak  bool
}

// reach finds what depends on the changed files, each by a shortest route, and
// by one with no weak edge where there is one. code, if it is not empty, is one
// of them that an import which cannot be followed might lead to.
func (g *graph) reach(changed []string, code string) map[node]route {
	routes := map[node]route{}
	var queue []node
	start := func(n node, name string) {
		if _, seen := routes[n]; !seen {
			routes[n], queue = route{changed: name, start: n}, append(queue, n)
		}
	}
	for _, name := range changed {
		for _, n := range g.nodesOf(name) {
			start(n, name)
		}
	}
	if code != "" {
		for _, n := range g.unfollowed {
			start(n, code)
		}
	}
	for _, weakToo := range []bool{false, true} {
		for i := 0; i < len(queue); i++ {
			r := routes[queue[i]]
			for _, user := range g.users[queue[i]] {
				if _, seen := routes[user.node]; !seen && (weakToo || !user.weak) {
					next := route{r.changed, r.start, queue[i], r.steps + 1, r.weak || user.weak}
					if user.kind == goTestsNode && queue[i] == (node{packageNode, user.name}) {
						next.last, next.steps = r.last, r.steps // a package's tests are no step away from it
					}
					routes[user.node], queue = next, append(queue, user.node)
				}
			}
		}
	}
	return routes
}

func (r route) reason() string {
	through := ""
	if r.steps > 1 {
		through = ", through " + r.last.name
	}
	switch {
	case r.start.kind == anyScriptNode:
		return "it may import " + r.changed + ": " + r.start.name
	case r.weak:
		return "it may read " + r.changed + through
	case r.steps == 0:
		return r.changed + " is in its package"
	case r.start.kind == globNode:
		return "it embeds " + r.changed + through
	case r.start.kind == folderNode && path.Base(r.start.name) == "testdata":
		return r.changed + " is in its testdata"
	default:
		return "it imports " + r.changed + through
	}
}

// isWayUp reports whether a path has no name in it, as "../.." has none.
func isWayUp(p string) bool { return strings.Trim(p, "./") == "" }

// pathsIn lists the strings of a source file that could be paths. Strings in a
// row are also joined, as path.join would join them.
func pathsIn(source []byte) []string {
	const quotes, maxRow = "\"'`", 20
	var paths, row []string
	add := func(p string, whole bool) {
		if strings.ContainsAny(p, "./") && !isWayUp(p) || whole && strings.HasPrefix(p, "..") {
			paths = append(paths, strings.Clone(p))
		}
	}
	for text := string(source); ; {
		open := strings.IndexAny(text, quotes)
		if open < 0 || strings.Trim(text[:open], ", ") != "" || len(row) == maxRow {
			add(strings.Join(row, "/"), true)
			row = row[:0]
		}
		if open < 0 {
			break
		}
		quote := text[open]
		text = text[open+1:]
		end := strings.IndexFunc(text, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_@./-", r)
		})
		if end > 0 && text[end] == quote {
			add(text[:end], false)
			row, text = append(row, text[:end]), text[end+1:]
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
