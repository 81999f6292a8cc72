package trace

import (
	"slices"
	"strings"
)

// IsBare reports whether an ID, with or without a revision, is one that a scoped module declares.
func (d *Declared) IsBare(cited string) bool {
	id, _ := d.splitRevision(cited)
	return len(d.candidates[id]) > 0
}

// ResolveClaim returns the requirements that a claimed ID may stand for: one, unless it
// is a bare ID that stays ambiguous. modules are those that its file routes to. texts
// are its comment, and then what stands around that, the innermost first.
func (d *Declared) ResolveClaim(cited string, modules, texts []string) (ids []string) {
	id, _ := d.splitRevision(cited)
	candidates := d.candidates[id]
	if len(candidates) == 0 {
		return []string{cited}
	}
	feature := featureIn(texts)
	_, isModule := d.Index(feature + "/" + id)
	if isModule && (len(modules) == 0 || slices.Contains(modules, feature)) {
		return []string{feature + "/" + cited}
	}
	if feature != "" && isWeak(id) && modulesNamed(candidates, feature) == nil {
		// Every feature has a 1.1, so another's is not meant, even if no other is declared.
		return []string{feature + "/" + cited}
	}
	// The first text that names a module decides.
	naming := ""
	for _, text := range append([]string{feature}, texts...) {
		if len(candidates) > 1 && modulesNamed(candidates, text) != nil {
			naming = text
			break
		}
	}
	revision := cited[len(id):]
	if resolved, clear := d.Resolve(id, modules, naming); clear {
		return []string{resolved + revision}
	}
	for _, c := range candidates {
		ids = append(ids, c.id+revision)
	}
	return ids
}

// featureIn returns the name after the first "Feature:", as Kiro writes it into a test, or "".
func featureIn(texts []string) string {
	for _, text := range texts {
		if _, rest, found := strings.Cut(text, "Feature:"); found {
			rest = strings.TrimLeft(rest, markup)
			end := skip(rest, 0, func(c byte) bool { return strings.IndexByte(",.;:*`(\"\n", c) < 0 })
			return strings.TrimSpace(rest[:end])
		}
	}
	return ""
}
