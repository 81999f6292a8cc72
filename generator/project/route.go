package project

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/provedby/provedby/generator/registry"
	"github.com/provedby/provedby/generator/trace"
)

// router says which modules a test file belongs to.
type router struct {
	registry *registry.Registry
	// claiming are the modules that have prefixes.
	claiming []*registry.Module
	byFile   sync.Map
}

func newRouter(reg *registry.Registry) *router {
	r := &router{registry: reg}
	for i := range reg.Modules {
		if len(reg.Modules[i].Prefixes) > 0 {
			r.claiming = append(r.claiming, &reg.Modules[i])
		}
	}
	return r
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
			_, below, _ := strings.Cut(file, "tests/unit/")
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
	for _, rule := range rules {
		var modules []string
		best := 1
		for i := range r.registry.Modules {
			m := &r.registry.Modules[i]
			if score := rule(m); score > best {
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
	add := func(name string) {
		if !slices.Contains(modules, name) {
			modules = append(modules, name)
		}
	}
	for _, id := range ids {
		claimed := false
		for _, m := range p.router.claiming {
			if claims(m, id) {
				claimed = true
				add(m.Name)
			}
		}
		i, declared := p.declared.Index(id)
		if claimed || !declaring || !declared {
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
