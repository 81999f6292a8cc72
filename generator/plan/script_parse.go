package plan

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"
)

// scriptFile is what one JavaScript, TypeScript or CSS file says, whatever other
// files there are.
type scriptFile struct {
	stamp
	// specifiers are its imports as they are written, each with its kind.
	specifiers []string
	kinds      []api.ResolveKind
	// paths are its other strings that could name a file.
	paths []string
	// fault says why it may import more than that.
	fault string
}

// spawns reports whether a file starts other programs.
func (f *scriptFile) spawns() bool {
	return slices.ContainsFunc(f.specifiers, func(s string) bool {
		return slices.Contains([]string{"child_process", "node:child_process", "execa", "tinyexec", "zx"}, s)
	})
}

// parseScripts has esbuild parse the files. It follows no import, so that one
// broken file hides nothing of the others.
func parseScripts(t *tree, names []string) map[string]*scriptFile {
	files := make(map[string]*scriptFile, len(names))
	var entry strings.Builder
	for i, name := range names {
		files[name] = &scriptFile{stamp: t.entries[name]}
		entry.WriteString(`import "` + strconv.Itoa(i) + "\"\n")
	}
	entry.WriteString(`import "stop"`)
	// esbuild works on many files at once, and on each file in order.
	onResolve := func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		if f := files[args.Importer]; args.Namespace == "source" {
			f.specifiers, f.kinds = append(f.specifiers, args.Path), append(f.kinds, args.Kind)
			return api.OnResolveResult{External: true}, nil
		}
		i, err := strconv.Atoi(args.Path)
		if err != nil {
			return api.OnResolveResult{}, errors.New("stop") // an error spares the work of linking
		}
		return api.OnResolveResult{Path: names[i], Namespace: "source"}, nil
	}
	result := api.Build(api.BuildOptions{
		Stdin: &api.StdinOptions{Contents: entry.String()}, AbsWorkingDir: t.root,
		Bundle: true, Platform: api.PlatformNode, Format: api.FormatESModule, Outdir: "out", LogLevel: api.LogLevelSilent,
		Plugins: []api.Plugin{{Name: "imports", Setup: func(build api.PluginBuild) {
			build.OnResolve(api.OnResolveOptions{Filter: ".*"}, onResolve)
			build.OnLoad(api.OnLoadOptions{Filter: ".*", Namespace: "source"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
				return files[args.Path].load(t, args.Path), nil
			})
		}}},
	})
	for _, fault := range result.Errors {
		if at := fault.Location; at != nil {
			if name, ok := strings.CutPrefix(at.File, "source:"); ok && files[name] != nil {
				files[name].fault = cmp.Or(files[name].fault, fmt.Sprintf("%s:%d cannot be followed (%s)", name, at.Line, fault.Text))
			}
		}
	}
	for _, f := range files {
		f.paths = slices.DeleteFunc(f.paths, func(p string) bool { return isWayUp(p) || slices.Contains(f.specifiers, p) })
	}
	return files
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
func (f *scriptFile) load(t *tree, name string) api.OnLoadResult {
	source, err := t.read(name)
	text := string(source)
	if err != nil {
		f.fault = name + " cannot be read"
	} else if (strings.Contains(text, "import(") || strings.Contains(text, "require") || strings.Contains(text, ".glob")) && computedImport().MatchString(text) {
		f.fault = name + " computes what it imports"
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
