package imports

import (
	"path"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/provedby/provedby/generator/plan/runner"
	"github.com/provedby/provedby/generator/plan/tree"
)

// importable are the extensions that an import may leave out.
var importable = slices.Concat(tree.ScriptExtensions, []string{".json"})

// packages is what the project's package.json files, and the like, say.
type packages struct {
	// folders holds the folder of each of the project's own packages, and declared the names of its dependencies.
	folders  map[string]string
	declared map[string]bool
	// configs lists the test runners' configuration files in each folder.
	configs map[string][]string
	// answers remembers what esbuild said, since each question costs it a look at the disk.
	answers map[question]api.ResolveResult
}

type question struct {
	dir, specifier string
	kind           api.ResolveKind
}

func readPackages(t *tree.Tree) *packages {
	p := &packages{
		folders:  map[string]string{},
		declared: map[string]bool{},
		configs:  map[string][]string{},
		answers:  map[question]api.ResolveResult{},
	}
	for _, name := range t.Files {
		dir := path.Dir(name)
		if runner.ConfiguredBy(name) != nil {
			p.configs[dir] = append(p.configs[dir], name)
		}
		if path.Base(name) != "package.json" || tree.IsFixture(name) || tree.Under(name, "dist") {
			continue
		}
		m := t.Manifest(dir)
		p.folders[m.Name] = dir
		for _, dependencies := range []map[string]string{m.Needs, m.Dev, m.Peer, m.Optional} {
			for dependency := range dependencies {
				p.declared[dependency] = true
			}
		}
	}
	return p
}

func isBuilt(name string) bool { return tree.Under(name, "dist", "build", "out") }

func unknownImport(specifier string) edge {
	return guess(unknownNode, "the import of "+specifier+" cannot be followed")
}

// resolve returns what an import leads to in the project.
func (js *javaScript) resolve(importer, specifier string, kind api.ResolveKind) []edge {
	specifier, _, _ = strings.Cut(specifier, "?")
	switch {
	case specifier == "" || strings.Contains(specifier, ":"): // node:fs, data: and the like
		return nil
	case specifier[0] == '.' || specifier[0] == '/' || tree.IsStyle(importer):
		return js.resolvePath(importer, specifier, kind)
	default:
		return js.resolvePackage(importer, specifier, kind)
	}
}

func (js *javaScript) resolvePath(importer, specifier string, kind api.ResolveKind) (edges []edge) {
	dir := path.Dir(importer)
	target := path.Join(dir, specifier)
	if specifier[0] == '/' {
		target = path.Join(js.workspaceOf(importer), specifier)
	}
	for _, file := range js.candidates(target) {
		edges = append(edges, certain(fileNode, file))
	}
	if edges == nil {
		if file, _ := js.ask(question{dir, specifier, kind}); file != "" {
			edges = []edge{certain(fileNode, file)}
		} else { // it may be the very file that was deleted
			edges = []edge{certain(stemNode, target), certain(stemNode, tree.Stem(target))}
		}
	}
	if isBuilt(edges[0].name) && !isBuilt(importer) {
		edges = append(edges, unknownImport(specifier)) // what it is built from is unknown
	}
	return edges
}

// resolvePackage follows an import of a package, or of an alias that looks like one.
func (js *javaScript) resolvePackage(importer, specifier string, kind api.ResolveKind) (edges []edge) {
	parts := strings.Split(specifier, "/")
	name := parts[0]
	if name[0] == '@' && len(parts) > 1 {
		name += "/" + parts[1]
	}
	file, found := js.ask(question{js.workspaceOf(importer), specifier, kind})
	if file != "" {
		edges = append(edges, certain(fileNode, file))
	}
	dir, isOwn := js.packages.folders[name]
	if isOwn && (file == "" || isBuilt(file) || js.Has(path.Join(dir, "src")) && !tree.Under(file, "src")) {
		// The project's own package is not installed, or is used as built: any of its sources may count.
		for _, source := range js.Files {
			if tree.Inside(source, dir) && tree.IsScript(source) && !tree.IsTest(source) && !isBuilt(source) {
				edges = append(edges, certain(fileNode, source))
			}
		}
	} else if !found && !js.packages.declared[name] && runner.Imported(name) == nil {
		edges = append(edges, unknownImport(specifier)) // an alias in a bundler's configuration
	}
	return edges
}

func (js *javaScript) workspaceOf(file string) string {
	return js.Nearest(path.Dir(file), "package.json", "tsconfig.json", "jsconfig.json")
}

// candidates lists the files that an import of target may mean. Runners differ
// on which comes first, so all count.
func (js *javaScript) candidates(target string) (files []string) {
	exists := js.IsFile(target)
	stems := []string{target}
	if tree.IsScript(target) {
		stems[0] = tree.Stem(target) // TypeScript imports a.ts as a.js
	} else if exists {
		return stems
	}
	if js.IsFolder(target) {
		stems = append(stems, path.Join(target, "index"))
	}
	for _, stem := range stems {
		for _, ext := range importable {
			if js.IsFile(stem+ext) && (stem+ext == target || !exists || strings.Contains(ext, "ts")) {
				files = append(files, stem+ext)
			}
		}
	}
	return files
}

// ask has esbuild resolve an import, with tsconfig paths and package exports.
// file is empty for what is found outside the project's own files.
func (js *javaScript) ask(q question) (file string, found bool) {
	answer, asked := js.packages.answers[q]
	if !asked {
		answer = js.esbuild.Resolve(q.specifier, api.ResolveOptions{ResolveDir: js.Path(q.dir), Kind: q.kind})
		js.packages.answers[q] = answer
	}
	if file, inside := js.Name(answer.Path); inside && !tree.Under(file, "node_modules") {
		return file, true
	}
	return "", len(answer.Errors) == 0
}
