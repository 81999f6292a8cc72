package plan

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"
)

// scriptFile is what one JavaScript, TypeScript or CSS file needs.
type scriptFile struct {
	stamp
	needs []edge
	// specifiers are its imports as they are written, and paths its other strings
	// that could name a file.
	specifiers, paths []string
}

// unfollowed records that the file may need anything.
func (f *scriptFile) unfollowed(why string) {
	f.needs = append(f.needs, edge{node{anyScriptNode, why}, true})
}

// scriptGraph is the imports of the test files, and of all that they reach.
type scriptGraph struct {
	*tree
	files    map[string]*scriptFile
	packages *packages
}

// loadScripts keeps what the old graph, which may be nil, knows of unchanged files.
func loadScripts(t *tree, tests []string, old *scriptGraph) *scriptGraph {
	g := &scriptGraph{tree: t, files: map[string]*scriptFile{}}
	if old != nil && !t.differs(old.tree, func(name string) bool { return isResolverInput(path.Base(name)) }) {
		g.files, g.packages = maps.Clone(old.files), old.packages
		maps.DeleteFunc(g.files, func(name string, f *scriptFile) bool { return !t.has(name) || f.stamp != t.entries[name] })
	} else {
		g.packages = readPackages(t)
	}
	seen := map[string]bool{}
	for level := tests; len(level) > 0; {
		level = slices.DeleteFunc(slices.Clone(level), func(name string) bool {
			repeated := seen[name]
			seen[name] = true
			return repeated || languageOf(name) != script && !isStyle(name)
		})
		g.scan(slices.DeleteFunc(slices.Clone(level), func(name string) bool { return g.files[name] != nil }), tests)
		var next []string
		for _, name := range level {
			for _, e := range g.files[name].needs {
				if e.kind == fileNode {
					next = append(next, e.name)
				}
			}
		}
		level = next
	}
	return g
}

const entryName = "provedby:tests"

// scan has esbuild parse the files. It follows no import, so that one broken
// file hides nothing of the others.
func (g *scriptGraph) scan(names, tests []string) {
	if len(names) == 0 {
		return
	}
	var entry strings.Builder
	for i, name := range names {
		g.files[name] = &scriptFile{stamp: g.entries[name]}
		entry.WriteString(`import "` + strconv.Itoa(i) + "\"\n")
	}
	entry.WriteString(`import "stop"`)
	var mu sync.Mutex
	result := api.Build(api.BuildOptions{
		Stdin: &api.StdinOptions{Contents: entry.String(), Sourcefile: entryName}, AbsWorkingDir: g.root,
		Bundle: true, Platform: api.PlatformNode, Format: api.FormatESModule, Outdir: "out", LogLevel: api.LogLevelSilent,
		Plugins: []api.Plugin{{Name: "imports", Setup: func(build api.PluginBuild) {
			build.OnResolve(api.OnResolveOptions{Filter: ".*"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
				if args.Importer == entryName {
					i, err := strconv.Atoi(args.Path)
					if err != nil {
						return api.OnResolveResult{}, errors.New("stop") // an error spares the work of linking
					}
					return api.OnResolveResult{Path: names[i], Namespace: "source"}, nil
				} else if args.Namespace != "source" {
					return api.OnResolveResult{}, nil // a call of build.Resolve
				}
				needs := g.resolve(build, args.Importer, args.Path, args.Kind)
				mu.Lock()
				defer mu.Unlock()
				f := g.files[args.Importer]
				f.needs, f.specifiers = append(f.needs, needs...), append(f.specifiers, args.Path)
				return api.OnResolveResult{External: true}, nil
			})
			build.OnLoad(api.OnLoadOptions{Filter: ".*", Namespace: "source"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
				return g.load(args.Path), nil
			})
		}}},
	})
	for _, fault := range result.Errors {
		if fault.Location != nil {
			if name, ok := strings.CutPrefix(fault.Location.File, "source:"); ok && g.files[name] != nil {
				g.files[name].unfollowed(name + ":" + strconv.Itoa(fault.Location.Line) + " cannot be followed (" + fault.Text + ")")
			}
		}
	}
	for _, name := range names {
		_, isTest := slices.BinarySearch(tests, name)
		g.addGuesses(name, isTest)
	}
}

var (
	computedImport = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`import\.meta\.glob|require\.context|(?:^|[^.\w])(?:import|require)\(\s*(?:/\*.*?\*/\s*)?(?:[\w$]|` + "`[^`]*\\$\\{" + `|"[^"]*"\s*\+|'[^']*'\s*\+)`)
	})
	componentImport = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:\bfrom|\bimport\(?|\bsrc=)\s*["']([^"'\\\n]+)["']`)
	})
	mocked = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:vi|jest)\.(?:mock|doMock|importActual|importMock|requireActual|requireMock)(?:<.*?>)?\(\s*["']([^"'\\\n]+)["']`)
	})
)

// load gives esbuild a file, with an import for each module that it mocks, since
// a mock can be made from the real one.
func (g *scriptGraph) load(name string) api.OnLoadResult {
	f := g.files[name]
	source, err := g.read(name)
	text := string(source)
	if err != nil && g.has(name) {
		f.unfollowed(name + " cannot be read")
	} else if (strings.Contains(text, "import(") || strings.Contains(text, "require") || strings.Contains(text, ".glob")) && computedImport().MatchString(text) {
		f.unfollowed(name + " computes what it imports")
	}
	f.paths = pathsIn(source)
	imports := func(re *regexp.Regexp) string {
		var lines strings.Builder
		for _, m := range re.FindAllStringSubmatch(text, -1) {
			lines.WriteString("\n;import('" + m[1] + "')")
		}
		return lines.String()
	}
	ext := path.Ext(name)
	if slices.Contains([]string{".vue", ".svelte", ".astro"}, ext) {
		text = imports(componentImport()) // esbuild reads no component
	} else if (strings.Contains(text, "vi.") || strings.Contains(text, "jest.")) && !isStyle(name) {
		text += imports(mocked())
	}
	loader := map[string]api.Loader{".ts": api.LoaderTS, ".mts": api.LoaderTS, ".cts": api.LoaderTS, ".tsx": api.LoaderTSX, ".css": api.LoaderCSS}[ext]
	return api.OnLoadResult{Contents: &text, Loader: cmp.Or(loader, api.LoaderJSX)}
}

// addGuesses adds the files that a file names in strings and, for a test, its
// runner's configuration, which names the setup files.
func (g *scriptGraph) addGuesses(name string, isTest bool) {
	f := g.files[name]
	slices.SortFunc(f.needs, func(a, b edge) int { return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.name, b.name)) })
	workspace := g.nearest(name, "package.json")
	for _, literal := range f.paths {
		if slices.Contains(f.specifiers, literal) {
			continue
		}
		for _, target := range []string{path.Join(path.Dir(name), literal), path.Join(workspace, literal)} {
			if files := g.candidates(target); len(files) > 0 && !isTestFile(files[0]) {
				f.needs = append(f.needs, edge{node{fileNode, files[0]}, true})
			} else if isTest && g.entries[target].folder {
				f.needs = append(f.needs, edge{node{folderNode, target}, true})
			}
		}
	}
	f.paths = nil
	if !isTest {
		return
	}
	own := runnerImported(f.specifiers)
	for dir := range ancestors(name) {
		for _, config := range g.packages.configs[dir] {
			if own == nil || own.configures(config) {
				f.needs = append(f.needs, edge{node{fileNode, config}, true})
			}
		}
	}
}

// spawns reports whether a file starts other programs.
func (f *scriptFile) spawns() bool {
	return f != nil && slices.ContainsFunc(f.specifiers, func(s string) bool {
		return slices.Contains([]string{"child_process", "node:child_process", "execa", "tinyexec", "zx"}, s)
	})
}
