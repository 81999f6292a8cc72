package imports

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/provedby/provedby/generator/plan/runner"
	"github.com/provedby/provedby/generator/plan/tree"
)

// javaScript reads the imports of JavaScript and TypeScript tests, and of all
// that they reach, with esbuild. Its unit is the file.
type javaScript struct {
	*tree.Tree
	last *reading
	// tests are the test files, sorted.
	tests []string
	// scripts holds the files that are parsed, and needs those whose imports are resolved too.
	scripts  map[string]*script
	needs    map[node][]edge
	packages *packages
	// esbuild can be asked only during a read.
	esbuild api.PluginBuild
}

func (*javaScript) changedBy(file string) []node {
	if !tree.IsScript(file) && path.Ext(file) != ".json" {
		return nil
	}
	stem := tree.Stem(file)
	if path.Base(stem) == "index" {
		return []node{{stemNode, stem}, {stemNode, path.Dir(file)}}
	}
	return []node{{stemNode, stem}}
}

func (js *javaScript) read(_ context.Context, t *tree.Tree, testFiles []string) (*reading, error) {
	tests := testsIn(t, tree.JavaScript, testFiles)
	if !t.Differs(js.Tree, func(string) bool { return true }) && slices.Equal(tests, js.tests) {
		return js.last, nil
	}
	resolver, fault := api.Context(api.BuildOptions{
		AbsWorkingDir: t.Root,
		Bundle:        true,
		Platform:      api.PlatformNode,
		Plugins:       []api.Plugin{{Name: "resolver", Setup: func(build api.PluginBuild) { js.esbuild = build }}},
	})
	if fault != nil {
		return nil, fmt.Errorf("start esbuild: %w", fault)
	}
	defer resolver.Dispose()
	js.moveTo(t, tests)
	js.followImports()
	js.last = &reading{language: tree.JavaScript, needs: js.needs, opaque: map[node]bool{}}
	for _, file := range tests {
		test := node{fileNode, file}
		js.last.tests = append(js.last.tests, test)
		js.last.opaque[test] = js.scripts[file].startsPrograms()
	}
	return js.last, nil
}

// moveTo forgets what does not hold in a newer tree. Only a changed file is parsed again.
// The imports of the others are resolved again only if they could lead somewhere else.
func (js *javaScript) moveTo(t *tree.Tree, tests []string) {
	maps.DeleteFunc(js.scripts, func(name string, s *script) bool { return !t.Has(name) || s.stamp != t.Stamp(name) })
	maps.DeleteFunc(js.needs, func(n node, _ []edge) bool { return js.scripts[n.name] == nil })
	if t.Differs(js.Tree, tree.ConfiguresImports) || !slices.Equal(t.Files, js.Files) || !slices.Equal(tests, js.tests) {
		js.needs = map[node][]edge{}
		js.packages = readPackages(t)
	}
	js.Tree = t
	js.tests = tests
}

// followImports reads the tests, then what they import, and so on. It takes a
// whole level at a time, which esbuild parses in parallel.
func (js *javaScript) followImports() {
	var next []string
	seen := map[string]bool{}
	visit := func(name string) {
		if !seen[name] && (tree.IsScript(name) || tree.IsStyle(name)) {
			seen[name] = true
			next = append(next, name)
		}
	}
	for _, test := range js.tests {
		visit(test)
	}
	for next != nil {
		level := next
		next = nil
		js.parse(level)
		for _, name := range level {
			file := node{fileNode, name}
			if _, known := js.needs[file]; !known {
				js.needs[file] = js.edges(name)
			}
			for _, e := range js.needs[file] {
				if e.kind == fileNode {
					visit(e.name)
				}
			}
		}
	}
}

// edges lists what a file imports, and what it may read.
func (js *javaScript) edges(name string) (edges []edge) {
	s := js.scripts[name]
	for i, specifier := range s.specifiers {
		edges = append(edges, js.resolve(name, specifier, s.kinds[i])...)
	}
	edges = append(edges, linkEdges(js.Tree, name)...)
	if s.fault != "" {
		edges = append(edges, guess(unknownNode, s.fault))
	}
	dir := path.Dir(name)
	_, isTest := slices.BinarySearch(js.tests, name)
	for _, literal := range s.paths {
		for _, from := range []string{dir, js.Nearest(dir, "package.json")} {
			target := path.Join(from, literal)
			edges = append(edges, js.guesses(target)...)
			// In a test that shows no sign of reading files, "/test" is an address, and its own folder is no data.
			mayBeData := s.readsFiles || literal[0] != '/' && !tree.Inside(name, target)
			if isTest && mayBeData && js.IsFolder(target) {
				edges = append(edges, guess(folderNode, target))
			}
		}
	}
	if !isTest {
		return edges
	}
	// A test also needs its runner's configuration, which names the setup files.
	own := runner.Imported(s.specifiers...)
	for folder := range tree.Upwards(dir) {
		for _, config := range js.packages.configs[folder] {
			if own == nil || own == runner.ConfiguredBy(config) {
				edges = append(edges, guess(fileNode, config))
			}
		}
	}
	return edges
}

// guesses lists the files that a path in a string may mean. It never means a test file.
func (js *javaScript) guesses(target string) (edges []edge) {
	files := js.candidates(target)
	if len(files) > 0 && !tree.IsTest(files[0]) {
		edges = append(edges, guess(fileNode, files[0]))
	} else if !js.Has(target) && !tree.IsTest(target) {
		edges = append(edges, guess(stemNode, target)) // it may be the very file that was deleted
	}
	return edges
}
