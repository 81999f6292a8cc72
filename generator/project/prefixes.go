package project

import (
	"slices"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
)

// prefixIndex finds modules by how a name starts, without a pass over all of them.
type prefixIndex struct {
	modules map[string][]*registry.Module
	place   map[*registry.Module]int
	lengths []int
}

// indexPrefixes lists each module under the prefixes that it has.
func indexPrefixes(modules []*registry.Module, prefixes func(*registry.Module) []string) *prefixIndex {
	x := &prefixIndex{modules: map[string][]*registry.Module{}, place: map[*registry.Module]int{}}
	for i, m := range modules {
		for _, prefix := range prefixes(m) {
			x.modules[prefix] = append(x.modules[prefix], m)
			x.place[m] = i
			x.lengths = append(x.lengths, len(prefix))
		}
	}
	slices.Sort(x.lengths)
	x.lengths = slices.Compact(x.lengths)
	return x
}

// starting returns the modules with a prefix of one of the names, in their order.
func (x *prefixIndex) starting(names ...string) (found []*registry.Module) {
	for _, name := range names {
		for _, n := range x.lengths {
			if n <= len(name) {
				found = append(found, x.modules[name[:n]]...)
			}
		}
	}
	slices.SortFunc(found, func(a, b *registry.Module) int { return x.place[a] - x.place[b] })
	return slices.Compact(found)
}

func idPrefixes(m *registry.Module) []string { return m.Prefixes }

// unscopedPrefixes leaves out those of a scoped module, whose bare IDs others may have too.
func unscopedPrefixes(m *registry.Module) []string {
	if m.Scoped {
		return nil
	}
	return m.Prefixes
}

// claiming returns the modules that claim an ID, from an index of idPrefixes.
func (x *prefixIndex) claiming(id string) (names []string) {
	for _, m := range x.starting(id) {
		if slices.ContainsFunc(m.Prefixes, func(prefix string) bool { return trace.HasPrefix(id, prefix) }) {
			names = append(names, m.Name)
		}
	}
	return names
}
