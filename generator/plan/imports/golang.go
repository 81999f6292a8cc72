package imports

import (
	"bytes"
	"context"
	"fmt"
	"go/parser"
	"go/token"
	"maps"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/generator/plan/tree"
	"github.com/provedby/provedby/internal/parallel"
)

// golang reads the imports of every Go module in the project, with `go list`.
// Its unit is the package, and a package's tests are a node of their own.
type golang struct {
	*tree.Tree
	last *reading
	// modules holds the folder of each module path, and packages what `go list` says of each folder.
	modules  map[string]string
	packages map[string]goPackage
}

// goPackage is what `go list` says of a package, when it is asked for goListFields.
type goPackage struct {
	Dir                                                  string
	Module                                               struct{ Path string }
	Imports, TestImports, XTestImports                   []string
	EmbedPatterns, TestEmbedPatterns, XTestEmbedPatterns []string
	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles         []string
}

const goListFields = "Dir,Module,Imports,TestImports,XTestImports," +
	"EmbedPatterns,TestEmbedPatterns,XTestEmbedPatterns,GoFiles,CgoFiles,TestGoFiles,XTestGoFiles"

// compiled are the extensions of what the Go tool builds into a package.
var compiled = strings.Fields(".go .s .S .c .h .cc .cpp .cxx .hpp .m .syso")

func (*golang) changedBy(file string) []node {
	switch {
	case strings.HasSuffix(file, "_test.go"):
		return []node{{goTestsNode, path.Dir(file)}}
	case slices.Contains(compiled, path.Ext(file)):
		return []node{{packageNode, path.Dir(file)}}
	default:
		return nil
	}
}

func (g *golang) read(ctx context.Context, t *tree.Tree, _ []string) (*reading, error) {
	matters := func(name string) bool { return path.Ext(name) == ".go" || tree.ConfiguresImports(name) }
	if !t.Differs(g.Tree, matters) && g.last.fault == "" {
		return g.last, nil
	}
	g.Tree = t
	r := &reading{language: tree.Go, needs: map[node][]edge{}, opaque: map[node]bool{}}
	g.last = r
	sources, err := g.list(ctx)
	if err != nil {
		r.fault = err.Error()
	} else if len(g.modules) == 0 && len(sources) > 0 {
		r.fault = "the project holds no Go module"
	}
	dirs := slices.Collect(maps.Keys(sources))
	for _, needs := range parallel.Map(dirs, func(dir string) map[node][]edge { return g.needs(dir, sources[dir]) }) {
		maps.Copy(r.needs, needs)
	}
	for _, dir := range t.TestFiles {
		if t.GoTests[dir] != nil {
			test := node{goTestsNode, dir}
			r.tests = append(r.tests, test)
			// Tests in a folder with no other Go file often run the project as a program.
			r.opaque[test] = r.fault != "" || len(sources[dir]) == len(t.GoTests[dir])
		}
	}
	return r, ctx.Err()
}

// list finds the modules and their packages, and returns the Go files of each folder.
func (g *golang) list(ctx context.Context) (map[string][]string, error) {
	g.modules = map[string]string{}
	g.packages = map[string]goPackage{}
	sources := map[string][]string{}
	for _, name := range g.Files {
		dir := path.Dir(name)
		switch {
		case tree.Under(name, "testdata"):
		case path.Ext(name) == ".go":
			sources[dir] = append(sources[dir], name)
		case path.Base(name) == "go.mod":
			if err := g.listModule(ctx, dir); err != nil {
				return nil, fmt.Errorf("`go list` failed for %s (%w)", name, err)
			}
		}
	}
	return sources, nil
}

func (g *golang) listModule(ctx context.Context, moduleDir string) error {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", "list", "-e", "-json="+goListFields, "./...")
	cmd.Dir = g.Path(moduleDir)
	cmd.Stderr = &stderr
	cmd.Env = append(cmd.Environ(), "GOPROXY=off") // only the project's own packages matter
	out, err := cmd.Output()
	if err != nil {
		firstLine, _, _ := strings.Cut(stderr.String(), "\n")
		return fmt.Errorf("%w: %s", err, firstLine)
	}
	decoder := jsontext.NewDecoder(bytes.NewReader(out))
	for len(bytes.TrimSpace(out[decoder.InputOffset():])) > 0 {
		var p goPackage
		if err := json.UnmarshalDecode(decoder, &p); err != nil {
			return err
		}
		if dir, inside := g.Name(p.Dir); inside && p.Module.Path != "" {
			g.packages[dir] = p
			g.modules[p.Module.Path] = moduleDir
		}
	}
	return nil
}

// needs returns what the package in a folder needs, and what its tests need.
func (g *golang) needs(dir string, files []string) map[node][]edge {
	p := g.packages[dir] // it is empty where build constraints leave out every file
	own := g.edges(dir, p.Imports, p.EmbedPatterns)
	tests := g.edges(dir,
		slices.Concat(p.TestImports, p.XTestImports), slices.Concat(p.TestEmbedPatterns, p.XTestEmbedPatterns))
	tests = append(tests, certain(packageNode, dir), certain(folderNode, path.Join(dir, "testdata")))
	listed := slices.Concat(p.GoFiles, p.CgoFiles, p.TestGoFiles, p.XTestGoFiles)
	for _, name := range files {
		data, _ := g.Source(name) // then it has no more edges than `go list` gave it
		source := string(data)
		var found []edge
		if !slices.Contains(listed, path.Base(name)) {
			found = g.parse(dir, source) // CI may build with other tags
		}
		if strings.HasSuffix(name, "_test.go") {
			tests = slices.Concat(tests, found, g.guesses(dir, source, true))
		} else {
			own = slices.Concat(own, found, g.guesses(dir, source, false))
		}
	}
	return map[node][]edge{{packageNode, dir}: own, {goTestsNode, dir}: tests}
}

// parse finds the edges of a file that `go list` left out for its build constraints.
func (g *golang) parse(dir, source string) []edge {
	var imports, embeds []string
	file, _ := parser.ParseFile(token.NewFileSet(), "", source, parser.ImportsOnly) // a broken file gives what it has
	for _, spec := range file.Imports {
		imports = append(imports, strings.Trim(spec.Path.Value, "\"`"))
	}
	for line := range strings.Lines(source) {
		if patterns, ok := strings.CutPrefix(strings.TrimSpace(line), "//go:embed "); ok {
			embeds = append(embeds, strings.Fields(strings.ReplaceAll(patterns, `"`, ""))...)
		}
	}
	return g.edges(dir, imports, embeds)
}

func (g *golang) edges(dir string, imports, embeds []string) (edges []edge) {
	for _, importPath := range imports {
		for _, folder := range g.foldersOf(importPath) {
			edges = append(edges, certain(packageNode, folder))
		}
	}
	for _, pattern := range embeds {
		edges = append(edges, certain(globNode, path.Join(dir, strings.TrimPrefix(pattern, "all:"))))
	}
	return edges
}

// foldersOf lists where in the project an import path may lead, whether or not a package is still there.
func (g *golang) foldersOf(importPath string) (folders []string) {
	for module := range tree.Upwards(importPath) {
		if dir, ok := g.modules[module]; ok {
			folders = append(folders, path.Join(dir, strings.TrimPrefix(importPath, module)))
		}
	}
	return folders
}

// guesses finds, in a file's strings, the files that it reads and the commands that it builds.
func (g *golang) guesses(dir, source string, isTest bool) (edges []edge) {
	for _, literal := range pathsIn(source) {
		target := path.Join(dir, literal)
		if isWayUp(literal) {
			if !isTest || target != "." {
				continue // only a test that finds the project's root is taken to read all that is in a folder
			}
		} else if !isTest && !strings.HasPrefix(literal, "../") {
			continue // other paths of the product's code are relative to where its users run it
		}
		for _, folder := range g.foldersOf(literal) {
			edges = append(edges, guess(packageNode, folder))
		}
		targets := []string{target}
		if strings.HasPrefix(literal, "./") {
			targets = append(targets, path.Join(g.Nearest(dir, "go.mod"), literal))
		}
		for _, name := range targets {
			// It may be gone, or not there yet, so it could be any of these.
			edges = append(edges, guess(fileNode, name), guess(folderNode, name), guess(packageNode, name))
		}
	}
	return edges
}
