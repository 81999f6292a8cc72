package plan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io"
	"maps"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/internal/parallel"
)

// goPackage is what `go list` says of a package.
type goPackage struct {
	Dir, ImportPath                                      string
	Imports, TestImports, XTestImports                   []string
	EmbedPatterns, TestEmbedPatterns, XTestEmbedPatterns []string
	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles         []string
	Module                                               struct{ Path, Dir string }
}

// goGraph is the imports of every Go module in the project.
type goGraph struct {
	needs map[node][]edge
	// alone holds the folders that have only tests, and no other Go file.
	alone map[string]bool
	fault string
}

func loadGo(ctx context.Context, t *tree) *goGraph {
	g := &goGraph{needs: map[node][]edge{}, alone: map[string]bool{}}
	packages, modules := map[string]*goPackage{}, map[string]string{}
	sources := map[string][]string{}
	for _, name := range t.names {
		if under(name, "testdata") {
			continue
		}
		if languageOf(name) == golang {
			sources[path.Dir(name)] = append(sources[path.Dir(name)], name)
		} else if path.Base(name) == "go.mod" {
			listed, err := goList(ctx, t.path(path.Dir(name)))
			if err != nil {
				g.fault = fmt.Sprintf("`go list` failed for %s (%v)", name, err)
				return g
			}
			for _, p := range listed {
				if dir, inside := t.relative(p.Dir); inside && p.Module.Path != "" {
					packages[dir], modules[p.Module.Path] = p, path.Dir(name)
				}
			}
		}
	}
	dirs := slices.Collect(maps.Keys(sources))
	own, tests := make([][]edge, len(dirs)), make([][]edge, len(dirs))
	parallel.For(len(dirs), func(i int) {
		own[i], tests[i] = goFolder{t, modules, dirs[i]}.edges(packages[dirs[i]], sources[dirs[i]])
	})
	for i, dir := range dirs {
		g.needs[node{packageNode, dir}], g.needs[node{goTestsNode, dir}] = own[i], tests[i]
		g.alone[dir] = len(sources[dir]) == len(t.goTests[dir])
	}
	if len(modules) == 0 && len(dirs) > 0 {
		g.fault = "the project holds no Go module"
	}
	return g
}

func goList(ctx context.Context, dir string) ([]*goPackage, error) {
	const fields = "Dir,ImportPath,Module,Imports,TestImports,XTestImports,EmbedPatterns,TestEmbedPatterns,XTestEmbedPatterns,GoFiles,CgoFiles,TestGoFiles,XTestGoFiles"
	cmd := exec.CommandContext(ctx, "go", "list", "-e", "-json="+fields, "./...")
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), "GOPROXY=off") // only the project's own packages matter
	out, err := cmd.Output()
	if err != nil {
		first, _, _ := strings.Cut(stderr.String(), "\n")
		return nil, fmt.Errorf("%w: %s", err, first)
	}
	var packages []*goPackage
	for decoder := jsontext.NewDecoder(bytes.NewReader(out)); ; {
		p := new(goPackage)
		if err := json.UnmarshalDecode(decoder, p); errors.Is(err, io.EOF) {
			return packages, nil
		} else if err != nil {
			return nil, err
		}
		packages = append(packages, p)
	}
}

// goFolder finds what the Go files of one folder need.
type goFolder struct {
	*tree
	modules map[string]string // the folder of each module path
	dir     string
}

// edges returns what the package needs, and what its tests need. p is nil where
// build constraints leave out every file.
func (f goFolder) edges(p *goPackage, files []string) (own, tests []edge) {
	if p == nil {
		p = &goPackage{}
	}
	own = f.links(p.Imports, p.EmbedPatterns)
	tests = append(f.links(slices.Concat(p.TestImports, p.XTestImports), slices.Concat(p.TestEmbedPatterns, p.XTestEmbedPatterns)),
		edge{node: node{packageNode, f.dir}}, edge{node: node{folderNode, path.Join(f.dir, "testdata")}})
	listed := slices.Concat(p.GoFiles, p.CgoFiles, p.TestGoFiles, p.XTestGoFiles)
	for _, name := range files {
		source, _ := f.read(name) // it then has no more edges than go list gave it
		var found []edge
		if !slices.Contains(listed, path.Base(name)) {
			found = f.links(constrainedImports(source)) // CI may build with other tags
		}
		if strings.HasSuffix(name, "_test.go") {
			tests = slices.Concat(tests, found, f.mentions(source, true))
		} else {
			own = slices.Concat(own, found, f.mentions(source, false))
		}
	}
	return own, tests
}

func constrainedImports(source []byte) (imports, embeds []string) {
	if file, _ := parser.ParseFile(token.NewFileSet(), "", source, parser.ImportsOnly); file != nil {
		for _, spec := range file.Imports {
			imports = append(imports, strings.Trim(spec.Path.Value, "\"`"))
		}
	}
	for line := range strings.Lines(string(source)) {
		if patterns, ok := strings.CutPrefix(strings.TrimSpace(line), "//go:embed "); ok {
			embeds = append(embeds, strings.Fields(strings.ReplaceAll(patterns, `"`, ""))...)
		}
	}
	return imports, embeds
}

func (f goFolder) links(imports, embeds []string) []edge {
	var edges []edge
	for _, importPath := range imports {
		for _, dir := range f.folders(importPath) {
			edges = append(edges, edge{node: node{packageNode, dir}})
		}
	}
	for _, pattern := range embeds {
		edges = append(edges, edge{node: node{globNode, path.Join(f.dir, strings.TrimPrefix(pattern, "all:"))}})
	}
	return edges
}

// folders lists where in the project an import path may lead, whether or not a
// package is still there.
func (f goFolder) folders(importPath string) []string {
	var dirs []string
	for module := range ancestors(importPath + "/x") {
		if dir, ok := f.modules[module]; ok {
			dirs = append(dirs, path.Join(dir, importPath[min(len(module), len(importPath)):]))
		}
	}
	return dirs
}

// mentions finds the files that a test reads, and the commands that it builds.
// Code that is no test runs in some other folder, so there only a way up counts.
func (f goFolder) mentions(source []byte, isTest bool) []edge {
	var edges []edge
	for _, literal := range pathsIn(source) {
		// A test that finds the project's root may read anything in it.
		if !isTest && (!strings.HasPrefix(literal, "../") || isWayUp(literal)) || isWayUp(literal) && path.Join(f.dir, literal) != "." {
			continue
		}
		for _, dir := range f.folders(literal) {
			edges = append(edges, edge{node{packageNode, dir}, true})
		}
		names := []string{path.Join(f.dir, literal)}
		if strings.HasPrefix(literal, "./") {
			names = append(names, path.Join(f.nearest(f.dir+"/x", "go.mod"), literal))
		}
		// What it names may be gone, or not there yet.
		for _, name := range names {
			for _, kind := range []nodeKind{fileNode, folderNode, packageNode} {
				edges = append(edges, edge{node{kind, name}, true})
			}
		}
	}
	return edges
}
