package starter

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/provedby/provedby/generator/plan/tree"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/starter/layout"
	"github.com/provedby/provedby/internal/shell"
	"github.com/provedby/provedby/internal/textfile"
)

// stack is what a project, or a package of it, tests with, and so what a workflow
// must install. The templates ask its folder about lock files and the like.
type stack struct {
	folder
	// Dir is its package's path in the project, or ".". Folder is its place in the
	// repository, with a final slash, or "".
	Dir, Folder string
	Suites      []registry.Suite

	Go, Playwright, R bool
	// Node is the package manager: npm, pnpm, yarn or bun. NodeExec runs a package's program.
	Node, NodeExec string
	// Python is the package manager: pip, uv or poetry.
	Python string
}

// folder answers questions about a project's files. One that cannot be read counts as absent.
type folder struct{ fs.FS }

func (f folder) glob(patterns ...string) (names []string) {
	for _, pattern := range patterns {
		found, _ := doublestar.Glob(f.FS, pattern) // the patterns are ours
		names = append(names, found...)
	}
	return names
}

func (f folder) Has(patterns ...string) bool { return len(f.glob(patterns...)) > 0 }

// First returns the first of the names that exists, or "".
func (f folder) First(names ...string) string { return cmp.Or(f.glob(names...)...) }

func (f folder) text(name string) string {
	data, _ := textfile.Read(f.FS, name)
	return string(data)
}

func (f folder) Mentions(word string, patterns ...string) bool {
	hasWord := func(name string) bool { return strings.Contains(f.text(name), word) }
	return slices.ContainsFunc(f.glob(patterns...), hasWord)
}

// dependsOn reports whether the folder's package.json lists a package.
func (f folder) dependsOn(name string) bool {
	var manifest struct{ Dependencies, DevDependencies map[string]any }
	_ = json.Unmarshal([]byte(f.text("package.json")), &manifest) // without it, the config files still show the runners
	return manifest.Dependencies[name] != nil || manifest.DevDependencies[name] != nil
}

// detector finds the suites of a project and of its packages.
type detector struct {
	*layout.Tree
	root     *stack
	packages []*stack
	// names are those that the suites have taken.
	names layout.Names
}

// detect returns the project's stack, which has all of the suites, and those of its packages.
func detect(t *layout.Tree, prefix string) (root *stack, packages []*stack) {
	d := detector{Tree: t, root: &stack{folder: folder{t.FS}, Dir: ".", Folder: prefix}, names: layout.Names{}}
	for _, dir := range t.Packages {
		files, _ := fs.Sub(t.FS, dir) // the path is from a walk
		d.packages = append(d.packages, &stack{folder: folder{files}, Dir: dir, Folder: prefix + dir + "/"})
	}
	for _, r := range runners {
		for _, s := range d.placesOf(r) {
			suite := r.suite(s, d.root)
			suite.Tests = []string{path.Join(layout.GlobOf(s.Dir), r.files)}
			d.add(s, suite)
		}
	}
	d.root.Suites = withNeededGlobs(d.root.Suites)
	return d.root, d.packages
}

// withNeededGlobs keeps the globs that tell the suites of one tier apart. A suite with none
// has the tests of its tier, which is all that tells Vitest's from Playwright's in one package.
func withNeededGlobs(all []registry.Suite) []registry.Suite {
	suites := slices.Clone(all)
	for i, s := range all {
		sharesTier := func(other registry.Suite) bool { return other.ID != s.ID && other.Tier == s.Tier }
		sharesFiles := func(other registry.Suite) bool { return other.ID != s.ID && slices.Equal(other.Tests, s.Tests) }
		if !slices.ContainsFunc(all, sharesTier) || slices.ContainsFunc(all, sharesFiles) {
			suites[i].Tests = nil
		}
	}
	return suites
}

// placesOf returns where a runner must be started, so that each of its tests runs once.
func (d *detector) placesOf(r runner) (places []*stack) {
	hasTests := map[string]bool{}
	for _, file := range d.Tests {
		if doublestar.MatchUnvalidated(r.files, file) {
			hasTests[d.PackageOf(file)] = true
		}
	}
	atRoot := r.isUsed(d.root.folder)
	tested := slices.DeleteFunc(slices.Clone(d.packages), func(s *stack) bool { return !hasTests[s.Dir] })
	own := slices.DeleteFunc(slices.Clone(tested), func(s *stack) bool { return !r.isUsed(s.folder) })
	switch {
	case !atRoot:
		places = own
	case r.staysInPackage:
		places = append([]*stack{d.root}, own...)
	case len(own) == 0 || hasTests["."] || d.root.Has(r.configs...):
		return []*stack{d.root}
	default:
		// The root only installs the runner for its packages.
		places = tested
	}
	if r.staysInPackage {
		return places
	}
	return slices.DeleteFunc(slices.Clone(places), func(inner *stack) bool {
		return slices.ContainsFunc(places, func(outer *stack) bool { return tree.Inside(inner.Dir, outer.Dir) })
	})
}

// add adds a suite that runs in a stack's folder. Its report goes to a place that the workflows
// know, in place of each {report}, so that the commands after `evidence` can read it too.
func (d *detector) add(s *stack, suite registry.Suite) {
	if s != d.root {
		suite.ID = path.Base(s.Dir) + "-" + suite.ID
		suite.Label += " in " + s.Dir
		enter := "cd " + shell.Quote(s.Dir) + " && "
		suite.Run = enter + suite.Run
		if suite.Update != "" {
			suite.Update = enter + suite.Update
		}
	}
	suite.ID = d.names.Take(suite.ID)
	if strings.Contains(suite.Run, "{report}") {
		suite.Report = reportPrefix(suite.Tier) + suite.ID + suite.Report
		suite.Run = strings.ReplaceAll(suite.Run, "{report}", path.Join(s.wayUp(), suite.Report))
	} else {
		suite.Report = path.Join(layout.GlobOf(s.Dir), suite.Report)
	}
	d.root.Suites = append(d.root.Suites, suite)
}

// wayUp returns the way from the stack's folder to the project's.
func (s *stack) wayUp() string {
	if s.Dir == "." {
		return "."
	}
	return path.Clean(strings.Repeat("../", strings.Count(s.Dir, "/")+1))
}
