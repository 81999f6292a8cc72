package plan

import (
	"path"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/go-json-experiment/json"
)

// packages is what the project's package.json files say.
type packages struct {
	// folders holds the project's own packages, and declared its dependencies.
	folders  map[string]string
	declared map[string]bool
	// configs lists the test runners' configuration files in each folder.
	configs map[string][]string
	// resolved remembers esbuild's answers, which each cost it a look at the disk.
	resolved map[lookup]api.ResolveResult
}

type lookup struct {
	dir, specifier string
	kind           api.ResolveKind
}

type manifest struct {
	Name     string            `json:"name"`
	Needs    map[string]string `json:"dependencies"`
	Dev      map[string]string `json:"devDependencies"`
	Peer     map[string]string `json:"peerDependencies"`
	Optional map[string]string `json:"optionalDependencies"`
}

// readManifest returns what it can. A broken file declares less, and so leaves
// more imports unfollowed.
func (t *tree) readManifest(dir string) (m manifest) {
	if data, err := t.read(path.Join(dir, "package.json")); err == nil {
		_ = json.Unmarshal(data, &m)
	}
	return m
}

func readPackages(t *tree) *packages {
	p := &packages{folders: map[string]string{}, declared: map[string]bool{}, configs: map[string][]string{}, resolved: map[lookup]api.ResolveResult{}}
	for _, name := range t.names {
		if dir := path.Dir(name); path.Base(name) == "package.json" && !isFixture(name) && !under(name, "dist") {
			m := t.readManifest(dir)
			p.folders[m.Name] = dir
			for _, list := range []map[string]string{m.Needs, m.Dev, m.Peer, m.Optional} {
				for dependency := range list {
					p.declared[dependency] = true
				}
			}
		} else if slices.ContainsFunc(scriptRunners, func(r *runner) bool { return r.configures(name) }) {
			p.configs[dir] = append(p.configs[dir], name)
		}
	}
	return p
}

// candidates lists the files that an import of target may mean. Runners differ
// on which comes first, so all count.
func (t *tree) candidates(target string) []string {
	if t.isFile(target) && languageOf(target) != script {
		return []string{target}
	}
	stem := target
	if languageOf(target) == script {
		stem = stemOf(target) // TypeScript imports a.ts as a.js
	}
	var files []string
	for _, base := range []string{stem, path.Join(target, "index")} {
		for _, ext := range append(slices.Clip(scriptExtensions), ".json") {
			if t.isFile(base+ext) && (base+ext == target || !t.isFile(target) || strings.Contains(ext, "ts")) {
				files = append(files, base+ext)
			}
		}
		if !t.entries[target].folder {
			break
		}
	}
	return files
}

// resolve returns what an import leads to in the project.
func (g *scriptGraph) resolve(importer, specifier string, kind api.ResolveKind) []edge {
	specifier, _, _ = strings.Cut(specifier, "?")
	lost := edge{node{anyScriptNode, "the import of " + specifier + " cannot be followed"}, true}
	var edges []edge
	add := func(files ...string) {
		for _, name := range files {
			edges = append(edges, edge{node: node{fileNode, name}})
		}
	}
	workspace := func() string { return g.nearest(importer, "package.json", "tsconfig.json", "jsconfig.json") }
	switch {
	case strings.Contains(specifier, ":") || specifier == "": // node:fs, data: and the like
		return nil
	case specifier[0] == '.' || specifier[0] == '/' || isStyle(importer):
		target := path.Join(path.Dir(importer), specifier)
		if specifier[0] == '/' {
			target = path.Join(workspace(), specifier)
		}
		if add(g.candidates(target)...); edges == nil {
			if name, _ := g.ask(path.Dir(importer), specifier, kind); name != "" {
				add(name)
			}
		}
		if edges == nil { // it may be the very file that was deleted
			edges = []edge{{node: node{stemNode, target}}, {node: node{stemNode, stemOf(target)}}}
		}
		if isBuilt(edges[0].name) && !isBuilt(importer) {
			edges = append(edges, lost) // what it is built from is unknown
		}
		return edges
	}
	parts := strings.SplitN(specifier, "/", 3)
	pkg := parts[0]
	if pkg[0] == '@' && len(parts) > 1 {
		pkg += "/" + parts[1]
	}
	name, found := g.ask(workspace(), specifier, kind)
	if name != "" {
		add(name)
	}
	if dir, own := g.packages.folders[pkg]; own && (name == "" || isBuilt(name) || g.has(path.Join(dir, "src")) && !under(name, "src")) {
		// It is not installed, or is used as built: any of its sources may count.
		add(slices.DeleteFunc(slices.Clone(g.names), func(name string) bool {
			return dir != "." && !strings.HasPrefix(name, dir+"/") || languageOf(name) != script || isTestFile(name) || isBuilt(name)
		})...)
	} else if !found && !g.packages.declared[pkg] && runnerImported([]string{pkg}) == nil {
		edges = append(edges, lost) // an alias in a bundler's configuration
	}
	return edges
}

// ask has esbuild resolve an import, with tsconfig paths and package exports.
// name is empty for what is found outside the project's own files.
func (g *scriptGraph) ask(dir, specifier string, kind api.ResolveKind) (name string, found bool) {
	q := lookup{dir, specifier, kind}
	result, ok := g.packages.resolved[q]
	if !ok {
		result = g.esbuild.Resolve(specifier, api.ResolveOptions{ResolveDir: g.path(dir), Kind: kind})
		g.packages.resolved[q] = result
	}
	if name, inside := g.relative(result.Path); inside && !under(name, "node_modules") {
		return name, true
	}
	return "", len(result.Errors) == 0
}
