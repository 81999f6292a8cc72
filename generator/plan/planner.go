package plan

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"sync"
)

// Planner keeps a project's import graphs loaded, and reads them again when
// source files change. It is safe for concurrent use.
type Planner struct {
	root    string
	runners runnerCache

	mu sync.Mutex
	// tree is what the graphs were loaded from.
	tree    *tree
	golang  *goGraph
	scripts *scriptGraph
	graph   *graph
}

// NewPlanner plans for the project in the folder root. It reads nothing yet.
func NewPlanner(root string) *Planner { return &Planner{root: root} }

func (p *Planner) readTree() (*tree, error) {
	root, err := filepath.Abs(p.root)
	if err == nil {
		root, err = filepath.EvalSymlinks(root) // go list and esbuild answer with real paths
	}
	if err != nil {
		return nil, err
	}
	return readTree(root)
}

// Plan answers a request.
func (p *Planner) Plan(ctx context.Context, ix *Index, req Request) (*Plan, error) {
	if len(req.Paths)+len(req.Diff)+len(req.Since)+len(req.BehaviourIDs)+len(req.TestIDs)+len(req.SuiteIDs)+len(req.Text) == 0 {
		return nil, fmt.Errorf("%w: it names nothing; give paths, a diff, a git ref, IDs or text", ErrRequest)
	}
	t, err := p.readTree()
	if err != nil {
		return nil, err
	}
	s := newSelection(ix, t, p.runners.in(t))
	if err := s.byIDs(req); err != nil {
		return nil, err
	}
	if err := s.byText(ctx, req.Text); err != nil {
		return nil, err
	}
	c, err := readChange(ctx, t, req)
	if err != nil {
		return nil, err
	}
	defer func() { c.close() }()
	if rest := s.byKind(c); len(rest) > 0 && !s.plan.Everything {
		g, err := p.load(ctx, t, s.Index)
		if err != nil {
			return nil, err
		}
		s.byPaths(g, rest)
	}
	return s.finish(), nil
}

// load returns the graph of the tree, and reads only what has changed.
func (p *Planner) load(ctx context.Context, t *tree, ix *Index) (*graph, error) {
	var tests []string
	for i := range ix.groups {
		if _, lang := t.nodeOf(ix.groups[i].file); lang == script {
			tests = append(tests, ix.groups[i].file)
		}
	}
	slices.Sort(tests)
	tests = slices.Compact(tests)

	p.mu.Lock()
	defer p.mu.Unlock()
	if !t.differs(p.tree, func(string) bool { return true }) && slices.Equal(tests, p.scripts.tests) && p.golang.fault == "" {
		return p.graph, nil
	}
	if t.differs(p.tree, func(name string) bool { return languageOf(name) == golang || isResolverInput(path.Base(name)) }) || p.golang.fault != "" {
		loaded := loadGo(ctx, t)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		p.golang = loaded
	}
	scripts, err := loadScripts(t, tests, p.scripts)
	if err != nil {
		return nil, err
	}
	p.tree, p.scripts = t, scripts
	var roots []node
	for _, file := range tests {
		roots = append(roots, node{fileNode, file})
	}
	for _, file := range t.testFiles {
		if n, lang := t.nodeOf(file); lang == golang {
			roots = append(roots, n)
		}
	}
	p.graph = newGraph(roots, p.needs)
	p.graph.goFault = p.golang.fault
	for _, n := range roots {
		// Go tests in a folder of their own often run the project as a program.
		p.graph.blind[n] = n.kind == fileNode && p.scripts.files[n.name].spawns() || n.kind == goTestsNode && (p.golang.fault != "" || p.golang.alone[n.name])
	}
	return p.graph, nil
}

func (p *Planner) needs(n node) []edge {
	if n.kind == fileNode {
		return p.scripts.needs[n.name]
	}
	return p.golang.needs[n]
}
