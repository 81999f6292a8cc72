package plan

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/evanw/esbuild/pkg/api"
)

// parsedAtOnce bounds the syntax trees that esbuild holds in memory.
const parsedAtOnce = 256

// scriptGraph is the imports of the test files, and of all that they reach.
type scriptGraph struct {
	*tree
	tests    []string // sorted
	files    map[string]*scriptFile
	needs    map[string][]edge
	packages *packages
	// esbuild can be asked only while the graph is loading.
	esbuild api.PluginBuild
}

// loadScripts parses only the files that changed since the old graph, which may be
// nil. Their imports are resolved again only if files came or went.
func loadScripts(t *tree, tests []string, old *scriptGraph) (*scriptGraph, error) {
	g := &scriptGraph{tree: t, tests: tests, files: map[string]*scriptFile{}, needs: map[string][]edge{}}
	if old != nil {
		g.files = maps.Clone(old.files)
		maps.DeleteFunc(g.files, func(name string, f *scriptFile) bool { return !t.has(name) || f.stamp != t.entries[name] })
		if slices.Equal(t.names, old.names) && slices.Equal(tests, old.tests) && !t.differs(old.tree, func(name string) bool { return isResolverInput(path.Base(name)) }) {
			g.needs, g.packages = maps.Clone(old.needs), old.packages
			maps.DeleteFunc(g.needs, func(name string, _ []edge) bool { return g.files[name] == nil })
		}
	}
	if g.packages == nil {
		g.packages = readPackages(t)
	}
	resolver, fault := api.Context(api.BuildOptions{
		AbsWorkingDir: t.root, Bundle: true, Platform: api.PlatformNode, LogLevel: api.LogLevelSilent,
		Plugins: []api.Plugin{{Name: "resolver", Setup: func(build api.PluginBuild) { g.esbuild = build }}},
	})
	if fault != nil {
		return nil, fmt.Errorf("start esbuild: %w", fault)
	}
	defer resolver.Dispose()
	seen := map[string]bool{}
	for level := slices.Clone(tests); len(level) > 0; {
		level = slices.DeleteFunc(level, func(name string) bool {
			repeated := seen[name]
			seen[name] = true
			return repeated || languageOf(name) != script && !isStyle(name)
		})
		for names := range slices.Chunk(slices.DeleteFunc(slices.Clone(level), func(name string) bool { return g.files[name] != nil }), parsedAtOnce) {
			maps.Copy(g.files, parseScripts(t, names))
		}
		var next []string
		for _, name := range level {
			if _, known := g.needs[name]; !known {
				g.needs[name] = g.edges(name)
			}
			for _, e := range g.needs[name] {
				if e.kind == fileNode {
					next = append(next, e.name)
				}
			}
		}
		level = next
	}
	return g, nil
}

// edges lists what a file imports and what it names in strings. A test also needs
// its runner's configuration, which names the setup files.
func (g *scriptGraph) edges(name string) (edges []edge) {
	f := g.files[name]
	for i, specifier := range f.specifiers {
		edges = append(edges, g.resolve(name, specifier, f.kinds[i])...)
	}
	if f.link {
		if file, err := filepath.EvalSymlinks(g.path(name)); err == nil {
			if target, inside := g.relative(file); inside {
				edges = append(edges, edge{node: node{fileNode, target}})
			}
		}
	}
	guess := func(kind nodeKind, name string) { edges = append(edges, edge{node{kind, name}, true}) }
	if f.fault != "" {
		guess(anyScriptNode, f.fault)
	}
	_, isTest := slices.BinarySearch(g.tests, name)
	for _, literal := range f.paths {
		for _, target := range []string{path.Join(path.Dir(name), literal), path.Join(g.nearest(name, "package.json"), literal)} {
			switch files := g.candidates(target); {
			case len(files) > 0 && !isTestFile(files[0]):
				guess(fileNode, files[0])
			case !g.has(target) && !isTestFile(target):
				guess(stemNode, target) // it may be the very file that was deleted
			}
			if isTest && g.entries[target].folder {
				guess(folderNode, target)
			}
		}
	}
	if isTest {
		own := runnerImported(f.specifiers)
		for dir := range ancestors(name) {
			for _, config := range g.packages.configs[dir] {
				if own == nil || own.configures(config) {
					guess(fileNode, config)
				}
			}
		}
	}
	return edges
}
