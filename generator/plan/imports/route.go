package imports

import "path"

// Route is how a change reaches something that depends on it.
type Route struct {
	// Changed is the file at which the route starts, and start the node that this file changes.
	Changed string
	start   node
	// via is the node before the route's end, and steps the route's length.
	via     node
	steps   int
	guessed bool
}

// Reach holds a route to all that a change reaches.
type Reach struct {
	graph  *Graph
	routes map[node]Route
	queue  []node
}

// Reach finds what depends on the changed files. Each route is a shortest one,
// and has no guess in it if that is possible. code is a changed file that an
// unknown import might lead to, or "" if there is none.
func (g *Graph) Reach(changed []string, code string) *Reach {
	r := &Reach{graph: g, routes: map[node]Route{}}
	for _, file := range changed {
		r.startAt(g.changedBy(file), file)
	}
	if code != "" {
		r.startAt(g.byKind[unknownNode], code)
	}
	r.spread(false)
	r.spread(true)
	return r
}

func (r *Reach) startAt(nodes []node, file string) {
	for _, n := range nodes {
		r.add(n, Route{Changed: file, start: n})
	}
}

// add keeps the first route to each node.
func (r *Reach) add(n node, route Route) {
	if _, seen := r.routes[n]; !seen {
		r.routes[n] = route
		r.queue = append(r.queue, n)
	}
}

// spread extends the routes to all who use what is reached so far.
func (r *Reach) spread(withGuesses bool) {
	for i := 0; i < len(r.queue); i++ {
		used := r.queue[i]
		route := r.routes[used]
		for _, user := range r.graph.users[used] {
			if user.guessed && !withGuesses {
				continue
			}
			next := route
			next.guessed = route.guessed || user.guessed
			// It is no step from a Go package to its own tests.
			if used.kind != packageNode || user.node != (node{goTestsNode, used.name}) {
				next.via = used
				next.steps++
			}
			r.add(user.node, next)
		}
	}
}

// To returns the route to the tests of a file. That the file itself has changed is no route.
func (r *Reach) To(testFile string) (route Route, found bool) {
	n := r.graph.nodeOf(testFile)
	route, found = r.routes[n]
	return route, found && (route.steps > 0 || n.kind == goTestsNode)
}

// IsDirect reports whether the test's own file certainly needs the changed one.
func (r Route) IsDirect() bool { return r.steps <= 1 && !r.guessed }

// Reason tells a user why the test at the route's end is selected.
func (r Route) Reason() string {
	through := ""
	if r.steps > 1 {
		through = ", through " + r.via.name
	}
	switch {
	case r.start.kind == unknownNode:
		return "it may import " + r.Changed + ": " + r.start.name
	case r.guessed:
		return "it may read " + r.Changed + through
	case r.steps == 0:
		return r.Changed + " is in its package"
	case r.start.kind == globNode:
		return "it embeds " + r.Changed + through
	case r.start.kind == folderNode && path.Base(r.start.name) == "testdata":
		return r.Changed + " is in its testdata"
	case r.steps == 1 && path.Base(r.Changed) == conftest:
		return "pytest loads " + r.Changed + " for it"
	default:
		return "it imports " + r.Changed + through
	}
}
