package project

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
)

// router says which modules a test file belongs to.
type router struct {
	// The indexes narrow down the modules to try: by the prefixes of their IDs, by
	// the plain text in their globs, and by their names and test prefixes.
	byID, byPath, byName *prefixIndex
	// byFile remembers the modules of each file that was routed.
	byFile sync.Map
}

func newRouter(reg *registry.Registry) *router {
	modules := make([]*registry.Module, len(reg.Modules))
	for i := range modules {
		modules[i] = &reg.Modules[i]
	}
	return &router{
		byID: indexPrefixes(modules, unscopedPrefixes),
		byPath: indexPrefixes(modules, func(m *registry.Module) (starts []string) {
			for _, glob := range m.Tests {
				starts = append(starts, plainStart(glob))
			}
			return starts
		}),
		byName: indexPrefixes(modules, func(m *registry.Module) []string {
			return append([]string{m.Name}, m.TestPrefixes...)
		}),
	}
}

// plainStart returns text that follows the start or a slash in every path that
// a glob matches, or "". It takes the last, which best tells modules apart.
func plainStart(glob string) (last string) {
	glob = glob[:strings.IndexAny(glob+"{", `{[\`)] // past these, a slash need not be one
	run := ""
	for part := range strings.SplitAfterSeq(glob, "/") {
		plain := part[:strings.IndexAny(part+"*", "*?")]
		run += plain
		if plain != "" {
			last = run
		}
		if plain != part {
			run = ""
		}
	}
	return strings.TrimSuffix(last, "/") // folder/** matches the folder too
}

// tails returns a path, and what follows each of its slashes.
func tails(file string) (all []string) {
	all = append(all, file)
	for i := range len(file) {
		if file[i] == '/' {
			all = append(all, file[i+1:])
		}
	}
	return all
}

// Route returns the modules whose evidence a test belongs in, or none for a
// shared test. The caller must not change the list.
func (p *Project) Route(t *trace.Test) []string {
	if modules := p.RouteFile(t.File); len(modules) > 0 {
		return modules
	}
	return p.claimants(p.namedWithClaims(t), !p.Registry.CopiesShared())
}

// RouteFile is Route for a test of which only the file is known.
func (p *Project) RouteFile(file string) []string {
	if file == "" {
		return nil
	}
	known, ok := p.router.byFile.Load(file)
	if !ok {
		known, _ = p.router.byFile.LoadOrStore(file, p.router.route(file))
	}
	modules, _ := known.([]string)
	return modules
}

// route tries globs, then prefixes, then the conventions. Of prefixes and of
// module names the longest wins, so that chart-3d-axes.test.js is not chart's.
func (r *router) route(file string) []string {
	f := testPath{file: file, name: path.Base(file)}
	f.bare = strings.TrimPrefix(f.name, "test-")
	_, f.belowUnit, _ = strings.Cut(file, "tests/unit/")
	if modules := bestScoring(r.byPath.starting(tails(file)...), f.scoreByGlob); modules != nil {
		return modules
	}
	named := r.byName.starting(f.name, f.bare, f.belowUnit)
	if modules := bestScoring(named, f.scoreByPrefix); modules != nil {
		return modules
	}
	return bestScoring(named, f.scoreByConvention)
}

// bestScoring returns the names of the modules with the highest score above 0.
func bestScoring(modules []*registry.Module, score func(*registry.Module) int) (names []string) {
	best := 1
	for _, m := range modules {
		s := score(m)
		if s > best {
			best = s
			names = nil
		}
		if s == best {
			names = append(names, m.Name)
		}
	}
	return slices.Clip(names)
}

// testPath is the path of a test file, with the parts that routing looks at.
type testPath struct {
	// bare is name less any "test-", and belowUnit is what follows "tests/unit/".
	file, name, bare, belowUnit string
}

func (f testPath) scoreByGlob(m *registry.Module) int {
	for _, glob := range m.Tests {
		if doublestar.MatchUnvalidated(glob, f.file) || strings.HasPrefix(f.file, glob+"/") {
			return 1
		}
	}
	return 0
}

func (f testPath) scoreByPrefix(m *registry.Module) (longest int) {
	for _, prefix := range m.TestPrefixes {
		if strings.HasPrefix(f.bare, prefix) || strings.HasPrefix(f.name, prefix) {
			longest = max(longest, len(prefix))
		}
	}
	return longest
}

// scoreByConvention knows tests/unit/<module>/, <module>.spec.*, <module>-*.test.* and test-<module>-*.R.
func (f testPath) scoreByConvention(m *registry.Module) int {
	if strings.HasPrefix(f.belowUnit, m.Name+"/") {
		return len(f.file)
	}
	isR := f.bare != f.name && strings.EqualFold(path.Ext(f.name), ".R")
	topic, hasTopic := strings.CutPrefix(f.bare, m.Name+"-")
	if strings.HasPrefix(f.bare, m.Name+".spec.") || (hasTopic && (isR || strings.Contains(topic, ".test."))) {
		return len(m.Name)
	}
	return 0
}

// claimants returns the modules whose prefixes claim the IDs or, if declaring
// is set, whose matrix declares them.
func (p *Project) claimants(ids []string, declaring bool) []string {
	var modules []string
	seen := map[string]bool{}
	add := func(name string) {
		if !seen[name] {
			seen[name] = true
			modules = append(modules, name)
		}
	}
	for _, id := range ids {
		i, declared := p.declared.Index(id)
		if declared && p.requirements[i].Scope != "" {
			add(p.requirements[i].Scope)
			continue
		}
		claiming := p.router.byID.claiming(id)
		for _, name := range claiming {
			add(name)
		}
		if claiming != nil || !declaring || !declared {
			continue
		}
		// A test of a row that several modules show does not make a planned one live.
		planned := func(name string) bool { return p.Registry.Modules[p.moduleIndex[name]].Planned() }
		showing := p.requirements[i].Modules
		anyAvailable := slices.ContainsFunc(showing, func(name string) bool { return !planned(name) })
		for _, name := range showing {
			if !anyAvailable || !planned(name) {
				add(name)
			}
		}
	}
	return modules
}
