package imports

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/provedby/provedby/generator/plan/tree"
)

const (
	// parsedAtOnce bounds the syntax trees that esbuild holds in memory.
	parsedAtOnce = 256
	// namespace is esbuild's name for the files that we hand it.
	namespace = "source"
)

var (
	// programStarters are the modules with which a script starts other programs.
	programStarters = strings.Fields("child_process node:child_process execa tinyexec zx")
	// fileSigns are what a script that works with files is likely to hold.
	fileSigns = strings.Fields(`__dirname import.meta cwd( readdir readFile glob 'fs "fs :fs 'path "path :path`)
	// components are the files that esbuild cannot parse, so that their imports are found by a pattern.
	components = strings.Fields(".vue .svelte .astro")
	// loaders has the kinds of file that are not read as JSX.
	loaders = map[string]api.Loader{
		".ts": api.LoaderTS, ".mts": api.LoaderTS, ".cts": api.LoaderTS, ".tsx": api.LoaderTSX, ".css": api.LoaderCSS,
	}

	// computedImport matches a glob import, or a call whose argument is a variable, a template or a sum.
	computedImport = pattern(`import\.meta\.glob|require\.context|(?:^|[^.\w])(?:import|require)\(\s*(?:/\*.*?\*/\s*)?` +
		`(?:[\w$]|\x60[^\x60]*\$\{|"[^"]*"\s*\+|'[^']*'\s*\+)`)
	componentImport = pattern(`(?:\bfrom|\bimport\(?|\bsrc=)\s*["']([^"'\\\n]+)["']`)
	mockedImport    = pattern(`\b(?:vi|jest)\.(?:mock|doMock|importActual|importMock|requireActual|requireMock)` +
		`(?:<.*?>)?\(\s*["']([^"'\\\n]+)["']`)
)

// pattern compiles an expression when it is first used, so that other commands do not pay for it.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// script is what one JavaScript, TypeScript or CSS file says, whatever other files there are.
type script struct {
	stamp tree.Stamp
	// specifiers are its imports as they are written, and kinds has the kind of each.
	specifiers []string
	kinds      []api.ResolveKind
	// paths are its other strings that could name a file.
	paths []string
	// readsFiles says that it shows a sign of working with files.
	readsFiles bool
	// fault says why it may import more than that.
	fault string
}

func (s *script) startsPrograms() bool {
	return slices.ContainsFunc(programStarters, func(module string) bool { return slices.Contains(s.specifiers, module) })
}

// parse reads those of the files that are not parsed yet.
func (js *javaScript) parse(names []string) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return js.scripts[name] != nil })
	for _, name := range names {
		js.scripts[name] = &script{stamp: js.Stamp(name)}
	}
	for batch := range slices.Chunk(names, parsedAtOnce) {
		for _, fault := range js.bundle(batch).Errors {
			if fault.Location == nil {
				continue
			}
			name, ours := strings.CutPrefix(fault.Location.File, namespace+":")
			if s := js.scripts[name]; ours && s != nil && s.fault == "" {
				s.fault = fmt.Sprintf("%s:%d cannot be followed (%s)", name, fault.Location.Line, fault.Text)
			}
		}
	}
	for _, name := range names {
		s := js.scripts[name]
		s.paths = slices.DeleteFunc(s.paths, func(p string) bool { return isWayUp(p) || slices.Contains(s.specifiers, p) })
	}
}

// bundle has esbuild parse the files, which it does only as part of a build. The build's
// entry imports each file by its number. What the files import is noted and not followed,
// so that one broken file hides nothing of the others.
func (js *javaScript) bundle(names []string) api.BuildResult {
	var entry strings.Builder
	for i := range names {
		fmt.Fprintf(&entry, "import '%d'\n", i)
	}
	// esbuild calls these for many files at once, but never twice at once for one file.
	onResolve := func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		if args.Namespace == namespace {
			s := js.scripts[args.Importer]
			s.specifiers = append(s.specifiers, args.Path)
			s.kinds = append(s.kinds, args.Kind)
			return api.OnResolveResult{External: true}, nil
		}
		i, err := strconv.Atoi(args.Path)
		// A file with no side effects is left out of the output, which nothing reads.
		return api.OnResolveResult{Path: names[i], Namespace: namespace, SideEffects: api.SideEffectsFalse}, err
	}
	return api.Build(api.BuildOptions{
		Stdin:         &api.StdinOptions{Contents: entry.String()},
		AbsWorkingDir: js.Root,
		Bundle:        true,
		Platform:      api.PlatformNode,
		Format:        api.FormatESModule,
		Outdir:        "out", // CSS needs one, though nothing is written
		Plugins: []api.Plugin{{Name: "imports", Setup: func(build api.PluginBuild) {
			build.OnResolve(api.OnResolveOptions{Filter: ".*"}, onResolve)
			build.OnLoad(api.OnLoadOptions{Filter: ".*", Namespace: namespace}, js.load)
		}}},
	})
}

// load gives esbuild the text of a file, and notes what esbuild would not tell of it.
func (js *javaScript) load(args api.OnLoadArgs) (api.OnLoadResult, error) {
	name := args.Path
	s := js.scripts[name]
	source, err := js.Source(name)
	text := string(source)
	if err != nil {
		s.fault = name + " cannot be read"
	} else if containsAny(text, "import(", "require", ".glob") && computedImport().MatchString(text) {
		s.fault = name + " computes what it imports"
	}
	s.paths = pathsIn(text)
	s.readsFiles = containsAny(text, fileSigns...)
	if slices.Contains(components, path.Ext(name)) {
		text = asImports(componentImport(), text)
	} else if containsAny(text, "vi.", "jest.") && !tree.IsStyle(name) {
		text += asImports(mockedImport(), text) // a mock can be made from the real module
	}
	return api.OnLoadResult{Contents: &text, Loader: cmp.Or(loaders[path.Ext(name)], api.LoaderJSX)}, nil
}

// containsAny is a quick test that spares most files a slow pattern.
func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// asImports writes an import for each module that the pattern finds in the text.
func asImports(modules *regexp.Regexp, text string) string {
	var lines strings.Builder
	for _, match := range modules.FindAllStringSubmatch(text, -1) {
		fmt.Fprintf(&lines, "\n;import('%s')", match[1])
	}
	return lines.String()
}
