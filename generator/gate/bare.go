package gate

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/registry"
)

// withScopes puts its module before each bare ID. One that has left a module counts as
// that module's too, so that accepting a removal cannot sign a namesake's text.
func withScopes(p *project.Project, ids []string, earlier iter.Seq[*project.Project]) ([]string, error) {
	isBare := func(id string) bool {
		_, declared := p.Declared.Index(id)
		return !declared && !strings.Contains(id, "/")
	}
	isScoped := func(m registry.Module) bool { return m.Scoped }
	if !slices.ContainsFunc(ids, isBare) || !slices.ContainsFunc(p.Registry.Modules, isScoped) {
		return ids, nil
	}
	meanings := map[string][]string{}
	note := func(version *project.Project) {
		for _, r := range version.Requirements {
			if bare := r.BareID(); slices.Contains(ids, bare) && !slices.Contains(meanings[bare], r.ID) {
				meanings[bare] = append(meanings[bare], r.ID)
			}
		}
	}
	note(p)
	for old := range earlier {
		note(old)
	}
	scoped := slices.Clone(ids)
	for i, id := range ids {
		switch found := meanings[id]; {
		case !isBare(id) || len(found) == 0 || slices.Contains(found, id):
		case len(found) == 1:
			scoped[i] = found[0]
		default:
			return nil, fmt.Errorf("%s is or was in several modules; write it as %s or %s", id, found[0], found[1])
		}
	}
	return scoped, nil
}
