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
	// byID holds the modules by their prefixes. The others hold them by what a
	// part of a path, or a name, must start with, to be theirs by a glob or by its name.
	byID, byPath, byName *prefixIndex
	byFile               sync.Map
}

func newRouter(reg *registry.Registry) *router {
	modules := make([]*registry.Module, len(reg.Modules))
	for i := range modules {
		modules[i] = &reg.Modules[i]
	}
	return &router{
		byID: indexPrefixes(modules, idPrefixes),
		byPath: indexPrefixes(modules, func(m *registry.Module) (starts []string) {
			for _, glob := range m.Tests {
				starts = append(starts, plainStart(glob))
			}
			return starts
		}),
		byName: indexPrefixes(modules, func(m *registry.Module) []string { return append([]string{m.Name}, m.TestPrefixes...) }),
	}
}

// plainStart returns text that follows the start or a slash in every path that
// a glob matches, or "". It takes the last, which best tells modules apart.
func plainStart(glob string) (last string) {
	glob = glob[:strings.IndexAny(glob+"{", `{[\`)] // past these, a slash need not be one
	run := ""
	for part := range strings.SplitAfterSeq(glob, "/") {
		plain := part[:strings.IndexAny(part+"*", "*?")]
		if run += plain; plain != "" {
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
	for more := true; more; _, file, more = strings.Cut(file, "/") {
		all = append(all, file)
	}
	return all
}

// Route returns the modules whose evidence a test belongs in, or none for
// shared scaffold. The caller must not change the list.
func (p *Project) Route(t *trace.Test) []string {
	if modules := p.RouteFile(t.File); len(modules) > 0 {
		return modules
	}
	return p.claimants(p.declared.Named(t), !p.Registry.CopiesShared())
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
	name := path.Base(file)
	bare := strings.TrimPrefix(name, "test-")
	_, below, _ := strings.Cut(file, "tests/unit/")
	rules := []func(m *registry.Module) int{
		func(m *registry.Module) int {
			if slices.ContainsFunc(m.Tests, func(glob string) bool {
				return doublestar.MatchUnvalidated(glob, file) || strings.HasPrefix(file, glob+"/")
			}) {
				return 1
			}
			return 0
		},
		func(m *registry.Module) (longest int) {
			for _, prefix := range m.TestPrefixes {
				if strings.HasPrefix(bare, prefix) || strings.HasPrefix(name, prefix) {
					longest = max(longest, len(prefix))
				}
			}
			return longest
		},
		func(m *registry.Module) int {
			if rest, ok := strings.CutPrefix(below, m.Name); ok && strings.HasPrefix(rest, "/") {
				return len(file)
			}
			rest, ok := strings.CutPrefix(bare, m.Name)
			isR := bare != name && strings.EqualFold(path.Ext(name), ".R")
			if ok && (strings.HasPrefix(rest, ".spec.") || (strings.HasPrefix(rest, "-") && (isR || strings.Contains(rest, ".test.")))) {
				return len(m.Name)
			}
			return 0
		},
	}
	named := r.byName.starting(name, bare, below)
	for n, candidates := range [][]*registry.Module{r.byPath.starting(tails(file)...), named, named} {
		var modules []string
		best := 1
		for _, m := range candidates {
			if score := rules[n](m); score > best {
				best, modules = score, []string{m.Name}
			} else if score == best {
				modules = append(modules, m.Name)
			}
		}
		if modules != nil {
			return slices.Clip(modules)
		}
	}
	return nil
}

// claimants returns the modules whose prefixes claim the IDs or, if declaring
// is set, whose matrix declares them.
func (p *Project) claimants(ids []string, declaring bool) []string {
	var modules []string
	seen := map[string]bool{}
	add := func(name string) {
		if !seen[name] {
			seen[name], modules = true, append(modules, name)
		}
	}
	for _, id := range ids {
		claiming := p.router.byID.claiming(id)
		for _, name := range claiming {
			add(name)
		}
		i, declared := p.declared.Index(id)
		if claiming != nil || !declaring || !declared {
			continue
		}
		// A row that several modules show takes no planned one out of the queue.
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
