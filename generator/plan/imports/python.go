package imports

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/plan/tree"
	"github.com/provedby/provedby/internal/parallel"
)

const (
	packageFile = "__init__.py"
	conftest    = "conftest.py"
)

var (
	// standardNames are those modules of Python's own whose names a project's packages often use too.
	standardNames = strings.Fields(`abc array ast asyncio base64 calendar code collections copy csv dataclasses datetime
		decimal email enum functools glob hashlib html http inspect io itertools json logging math numbers operator os
		pathlib pickle platform queue random re secrets select signal socket ssl statistics string struct subprocess sys
		tempfile threading time token types typing unittest urllib uuid warnings xml`)
	// usualRoots are on the import path of many projects, even with an __init__.py in them.
	usualRoots = strings.Fields(". src lib test tests")

	// pluginFlag matches `-p NAME`, and pluginSection the entry points by which a project is a plugin of pytest.
	pluginFlag    = pattern(`(?:^|[\s"'])-p[\s"',]*([\w.]+)`)
	pluginSection = pattern(`pytest11[^\n]*(?:\n[^\[\n][^\n]*)*`)
	pluginTarget  = pattern(`=[ \t"']*([\w.]+)`)
)

// python reads the imports of Python tests, and of all that they reach. Its unit is the file.
//
// Only a run knows the import path. So a name such as a.b leads to every a/b.py and
// a/b/__init__.py of the project, whichever folder that is in.
type python struct {
	*tree.Tree
	last *reading
	// tests are the test files, sorted.
	tests   []string
	modules map[string]*module
	// byName lists the files that each name, such as "a/b", may mean.
	byName map[string][]edge
}

func isPython(name string) bool { return tree.LanguageOf(name) == tree.Python }

// modulePath is a file as an import names it, from the project's root and with slashes.
func modulePath(file string) string {
	if path.Base(file) == packageFile {
		return path.Dir(file)
	}
	return tree.Stem(file)
}

// namesOf yields each name that a file has from some folder above it, with that folder.
func namesOf(file string, yield func(name, root string)) {
	full := modulePath(file)
	for root := range tree.Upwards(path.Dir(full)) {
		yield(strings.TrimPrefix(full, root+"/"), root)
	}
}

func (*python) changedBy(file string) (nodes []node) {
	if isPython(file) {
		namesOf(file, func(name, _ string) { nodes = append(nodes, node{goneNode, name}) })
	}
	return nodes
}

func (py *python) read(_ context.Context, t *tree.Tree, testFiles []string) (*reading, error) {
	tests := testsIn(t, tree.Python, testFiles)
	if py.last != nil && tests == nil && py.tests == nil {
		return py.last, nil
	}
	matters := func(name string) bool { return isPython(name) || tree.ConfiguresImports(name) }
	if !t.Differs(py.Tree, matters) && slices.Equal(t.Files, py.Files) && slices.Equal(tests, py.tests) {
		return py.last, nil
	}
	maps.DeleteFunc(py.modules, func(name string, m *module) bool { return !t.Has(name) || m.stamp != t.Stamp(name) })
	py.Tree = t
	py.tests = tests
	py.last = &reading{language: tree.Python, needs: map[node][]edge{}, opaque: map[node]bool{}}
	if tests == nil {
		return py.last, nil
	}
	py.listNames()
	py.followImports(py.sessionEdges())
	for _, file := range tests {
		test := node{fileNode, file}
		py.last.tests = append(py.last.tests, test)
		py.last.opaque[test] = py.modules[file].drives
	}
	return py.last, nil
}

func (py *python) listNames() {
	py.byName = map[string][]edge{}
	for _, file := range py.Files {
		if !isPython(file) || tree.Under(file, "site-packages") {
			continue
		}
		namesOf(file, func(name, root string) {
			top, _, _ := strings.Cut(name, "/")
			switch {
			case slices.Contains(usualRoots, path.Base(root)):
				py.byName[name] = append(py.byName[name], certain(fileNode, file))
			case slices.Contains(standardNames, top):
				// The name means Python's own module.
			case py.Has(path.Join(root, packageFile)):
				py.byName[name] = append(py.byName[name], guess(fileNode, file)) // a package is seldom on the path
			default:
				py.byName[name] = append(py.byName[name], certain(fileNode, file))
			}
		})
	}
}

// parse reads those of the files that are not parsed yet.
func (py *python) parse(names []string) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return py.modules[name] != nil })
	for i, m := range parallel.Map(names, func(name string) *module { return readModule(py.Tree, name) }) {
		py.modules[names[i]] = m
	}
}

// sessionEdges lists what every test may need: pytest's plugins, and each conftest.py that acts on a whole run.
func (py *python) sessionEdges() (edges []edge) {
	for _, name := range py.Files {
		base := path.Base(name)
		if tree.IsFixture(name) || tree.Under(name, "site-packages") {
			continue
		}
		if base == conftest {
			py.parse([]string{name})
			if py.modules[name].actsOnAll {
				edges = append(edges, guess(fileNode, name))
			}
		} else if slices.Contains(tree.PytestConfigs, base) {
			edges = append(edges, py.pluginEdges(name)...)
		}
	}
	return edges
}

func (py *python) pluginEdges(config string) (edges []edge) {
	source, _ := py.Source(config) // then pytest cannot read it either
	text := string(source)
	plugins := slices.Concat(pluginFlag().FindAllStringSubmatch(text, -1),
		pluginTarget().FindAllStringSubmatch(pluginSection().FindString(text), -1))
	for _, plugin := range plugins {
		edges = append(edges, asGuesses(py.resolve(config, plugin[1]))...)
	}
	if strings.Contains(text, "DJANGO_SETTINGS_MODULE") {
		edges = append(edges, guess(unknownNode, config+" sets up Django, which loads modules by itself"))
	}
	return edges
}

// followImports reads the tests, then what they import, and so on, a whole level at a time.
func (py *python) followImports(ofEveryTest []edge) {
	next := py.tests
	seen := map[string]bool{}
	for _, test := range py.tests {
		seen[test] = true
	}
	for next != nil {
		level := next
		next = nil
		py.parse(level)
		for i, edges := range parallel.Map(level, py.edges) {
			if py.isTest(level[i]) {
				edges = append(edges, ofEveryTest...)
			}
			py.last.needs[node{fileNode, level[i]}] = edges
			for _, e := range edges {
				if e.kind == fileNode && !seen[e.name] && isPython(e.name) && py.IsFile(e.name) {
					seen[e.name] = true
					next = append(next, e.name)
				}
			}
		}
	}
}

func (py *python) isTest(name string) bool {
	_, found := slices.BinarySearch(py.tests, name)
	return found
}

// edges lists what a file imports, and what it may read.
func (py *python) edges(name string) (edges []edge) {
	m := py.modules[name]
	for _, dotted := range m.imports {
		edges = append(edges, py.resolve(name, dotted)...)
	}
	for _, dotted := range m.names {
		edges = append(edges, asGuesses(py.resolve(name, dotted))...)
	}
	edges = append(edges, linkEdges(py.Tree, name)...)
	ofTests := py.isTest(name) || path.Base(name) == conftest || tree.Under(name, "test", "tests", "testing")
	if m.fault != "" {
		edges = append(edges, guess(unknownNode, m.fault))
	} else if m.drives && ofTests {
		edges = append(edges, guess(unknownNode, name+" starts other programs"))
	}
	for folder := range tree.Upwards(path.Dir(name)) {
		// Python runs the packages around a module first, and pytest each conftest.py above a test.
		if file := path.Join(folder, packageFile); py.Has(file) && file != name {
			edges = append(edges, certain(fileNode, file))
		}
		if py.isTest(name) {
			edges = append(edges, certain(fileNode, path.Join(folder, conftest)))
		}
		edges = append(edges, py.pathEdges(m, folder, ofTests)...)
	}
	return distinct(edges)
}

// pathEdges lists what a module's strings name, from one folder. Only test code is taken to read whole folders.
func (py *python) pathEdges(m *module, folder string, ofTests bool) (edges []edge) {
	for _, literal := range m.paths {
		target := path.Join(folder, literal)
		switch {
		case isWayUp(literal) || tree.IsTest(target):
		case py.IsFile(target):
			edges = append(edges, guess(fileNode, target))
		case py.IsFolder(target) && ofTests && literal[0] != '/':
			edges = append(edges, guess(folderNode, target))
		}
	}
	return edges
}

// resolve returns what the import of a dotted name leads to: the module, and each package on the way to it.
func (py *python) resolve(importer, dotted string) (edges []edge) {
	rest := strings.TrimLeft(dotted, ".")
	name := ""
	isRelative := rest != dotted
	if isRelative {
		name = path.Join(importer, strings.Repeat("../", len(dotted)-len(rest)))
	}
	for part := range strings.SplitSeq(rest, ".") {
		if part == "*" {
			return append(edges, py.starEdges(edges, name, isRelative)...)
		}
		name = path.Join(name, part)
		edges = append(edges, certain(goneNode, name))
		if !isRelative {
			edges = append(edges, py.byName[name]...)
			continue
		}
		for _, file := range []string{name + ".py", path.Join(name, packageFile)} {
			if py.Has(file) {
				edges = append(edges, certain(fileNode, file))
			}
		}
	}
	return edges
}

// starEdges lists the modules of the package in `from PACKAGE import *`, since its __all__ may name any.
func (py *python) starEdges(found []edge, name string, isRelative bool) (edges []edge) {
	if isRelative {
		found = []edge{certain(fileNode, path.Join(name, packageFile))}
	}
	for _, e := range found {
		dir := path.Dir(e.name)
		if e.kind != fileNode || path.Base(e.name) != packageFile || !py.Has(e.name) || path.Base(dir) != path.Base(name) {
			continue
		}
		for _, file := range py.Files {
			if isPython(file) && path.Dir(modulePath(file)) == dir && !tree.IsTest(file) {
				edges = append(edges, guess(fileNode, file))
			}
		}
	}
	return edges
}

func asGuesses(edges []edge) []edge {
	for i := range edges {
		edges[i].guessed = true
	}
	return edges
}

// distinct drops the edges that repeat an earlier one.
func distinct(edges []edge) []edge {
	seen := make(map[edge]bool, len(edges))
	return slices.DeleteFunc(edges, func(e edge) bool {
		repeated := seen[e]
		seen[e] = true
		return repeated
	})
}
