// Package imports finds the tests that depend on a file, by reading what each
// source file imports. It runs none of the project's code.
//
// Each language has a file here, with a type that implements language. To add one,
// list it in NewLoader, and give its files a tree.Language.
package imports

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"github.com/provedby/provedby/generator/plan/tree"
)

// language reads the imports of one programming language, and remembers them between plans.
type language interface {
	// read returns the imports in a tree that has these test files, of any language.
	// Where nothing that matters has changed, it returns its last reading again.
	read(ctx context.Context, t *tree.Tree, testFiles []string) (*reading, error)
	// changedBy lists the language's own nodes that a change to a file changes. It goes by the name alone.
	changedBy(file string) []node
}

// reading is what one language found in a tree.
type reading struct {
	language tree.Language
	tests    []node
	needs    map[node][]edge
	// opaque holds the tests whose imports do not show all that they test, as when they start a program.
	opaque map[node]bool
	// fault says why the imports could not be read.
	fault string
}

// node is something that a test can depend on.
type node struct {
	kind nodeKind
	name string
}

type nodeKind int

const (
	fileNode    nodeKind = iota
	folderNode           // every file below a folder
	globNode             // every file that matches a pattern, or is below a folder that does
	stemNode             // a file by its name with no extension, whether or not it exists
	packageNode          // a Go package, by its folder
	goTestsNode          // the tests of that package
	goneNode             // a Python module by a name that it had, such as "a/b", once its file is gone
	unknownNode          // an import that cannot be followed; the name says why
)

// edge leads to what a node needs.
type edge struct {
	node
	// guessed marks one that is not certain, such as a path in a string. It adds
	// tests to a plan, but a change that only guesses reach is still unexplained.
	guessed bool
}

func certain(kind nodeKind, name string) edge { return edge{node{kind, name}, false} }

func guess(kind nodeKind, name string) edge { return edge{node{kind, name}, true} }

// linkEdges leads from a symbolic link to its file, if that is in the project.
func linkEdges(t *tree.Tree, name string) []edge {
	if !t.Stamp(name).Link {
		return nil
	}
	file, _ := filepath.EvalSymlinks(t.Path(name)) // a broken link leads to nothing inside
	if target, inside := t.Name(file); inside {
		return []edge{certain(fileNode, target)}
	}
	return nil
}

// testsIn lists those of the test files that are in a language, sorted.
func testsIn(t *tree.Tree, language tree.Language, testFiles []string) (tests []string) {
	for _, file := range testFiles {
		if _, own := t.UnitOf(file); own == language {
			tests = append(tests, file)
		}
	}
	slices.Sort(tests)
	return slices.Compact(tests)
}

// Loader keeps a project's graph, and reads again only what has changed. It is safe for concurrent use.
type Loader struct {
	languages []language

	mu       sync.Mutex
	readings []*reading
	graph    *Graph
}

// NewLoader returns a loader that has read nothing yet.
func NewLoader() *Loader {
	return &Loader{languages: []language{
		&javaScript{scripts: map[string]*script{}}, &golang{}, &python{modules: map[string]*module{}},
	}}
}

// Load returns the graph of a tree that has these test files.
func (l *Loader) Load(ctx context.Context, t *tree.Tree, testFiles []string) (*Graph, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var readings []*reading
	for _, language := range l.languages {
		r, err := language.read(ctx, t, testFiles)
		if err != nil {
			return nil, err
		}
		readings = append(readings, r)
	}
	if !slices.Equal(readings, l.readings) {
		l.readings = readings
		l.graph = newGraph(t, l.languages, readings)
	}
	return l.graph, nil
}
