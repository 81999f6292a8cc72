package trace

import (
	"slices"
	"strings"
)

// A scoped module numbers its requirements by itself, so their IDs are written
// module/FR-001. The part after the slash is the bare ID.

// CodeAmbiguous is the code of the warning for a bare ID that several modules declare.
const CodeAmbiguous = "ambiguous-id"

// candidate is a requirement that a bare ID may stand for.
type candidate struct {
	id      string
	modules []string
}

// BareID is the ID as its own source writes it, with no module before it.
func (r *Requirement) BareID() string {
	if r.Scope == "" {
		return r.ID
	}
	return strings.TrimPrefix(r.ID, r.Scope+"/")
}

// candidatesOf lists the requirements of each bare ID that a scoped module declares.
func candidatesOf(requirements []Requirement) map[string][]candidate {
	candidates := map[string][]candidate{}
	for i := range requirements {
		if r := &requirements[i]; r.Scope != "" {
			candidates[r.BareID()] = append(candidates[r.BareID()], candidate{id: r.ID, modules: r.Modules})
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	for i := range requirements {
		if r := &requirements[i]; r.Scope == "" && candidates[r.ID] != nil {
			candidates[r.ID] = append(candidates[r.ID], candidate{id: r.ID, modules: r.Modules})
		}
	}
	return candidates
}

// Resolve returns the ID that a bare one stands for: that of the only module which
// declares it, or else that of the module which is among modules or which the text
// names. If these leave a choice or disagree, it returns the bare ID and false.
// Any other ID is returned as it is.
func (d *Declared) Resolve(id string, modules []string, text string) (resolved string, clear bool) {
	candidates := d.candidates[id]
	if len(candidates) == 0 {
		return id, true
	}
	if len(candidates) > 1 {
		routed := candidatesIn(candidates, modules)
		named := candidatesIn(candidates, modulesNamed(candidates, text))
		switch {
		case len(routed) == 0:
			candidates = named
		case len(named) == 0:
			candidates = routed
		default:
			candidates = candidatesIn(named, modules)
		}
	}
	if len(candidates) != 1 {
		return id, false
	}
	return candidates[0].id, true
}

// unknownScopeStart returns where the module starts that is written before the bare ID
// text[start:end], if it is none of that ID's. Otherwise it returns start. A test of a
// module that was renamed or removed must not prove another's FR-001.
func (d *Declared) unknownScopeStart(text string, start, end int) int {
	if at(text, start-1) != '/' || len(d.candidates[text[start:end]]) == 0 {
		return start
	}
	first := start - 1
	for c := at(text, first-1); isLower(c) || isDigit(c) || c == '-' || c == '_'; c = at(text, first-1) {
		first--
	}
	name := text[first : start-1]
	// A path, another ID and a tag's key are no modules: docs/spec/FR-1, US1/FR-1, req/FR-1.
	isWord := name != "" && (first == 0 || strings.IndexByte(markup+",:;", text[first-1]) >= 0)
	if !isWord || d.idEnd(text, first, true) > 0 || d.holdsIDs(name) {
		return start
	}
	for _, c := range d.candidates[text[start:end]] {
		if slices.ContainsFunc(c.modules, func(module string) bool { return strings.HasSuffix("-"+module, "-"+name) }) {
			return start // cart, for 001-cart
		}
	}
	return first
}

func candidatesIn(candidates []candidate, modules []string) (found []candidate) {
	for _, c := range candidates {
		if slices.ContainsFunc(c.modules, func(name string) bool { return slices.Contains(modules, name) }) {
			found = append(found, c)
		}
	}
	return found
}

// modulesNamed returns the candidates' modules whose names stand in a text, in any
// spelling. A name that is only part of another, as "cart" is of "cart-api", is left out.
func modulesNamed(candidates []candidate, text string) (named []string) {
	if text == "" {
		return nil
	}
	words := spacedWords(text)
	for _, c := range candidates {
		for _, module := range c.modules {
			if strings.Contains(words, spacedWords(module)) {
				named = append(named, module)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(named), func(module string) bool {
		rest := words
		for _, other := range named {
			if len(other) > len(module) {
				rest = strings.ReplaceAll(rest, spacedWords(other), " ")
			}
		}
		return !strings.Contains(rest, spacedWords(module))
	})
}

// spacedWords is the words of a text, with a space before and after each.
func spacedWords(text string) string { return " " + strings.Join(SplitWords(text), " ") + " " }

// resolveFor resolves the bare IDs that a test names. It keeps those that stay
// ambiguous, and lists them.
func (d *Declared) resolveFor(t *Test, n *naming) {
	if d.candidates == nil {
		return
	}
	title := t.FullTitle()
	resolved := naming{tooWide: n.tooWide, ranged: n.ranged, mentions: n.mentions, revisions: n.revisions}
	for i, id := range n.ids {
		id, clear := d.Resolve(id, t.Modules, title)
		if slices.Contains(resolved.ids, id) {
			continue
		}
		resolved.ids = append(resolved.ids, id)
		if !clear {
			resolved.ambiguous = append(resolved.ambiguous, id)
		}
		if i < n.inTitle {
			resolved.inTitle++
		}
		if i < n.inTitle+n.inComments {
			resolved.inComments = len(resolved.ids) - resolved.inTitle
		}
	}
	*n = resolved
}

// linkAmbiguous reports a bare ID that could be several requirements. A failure
// reaches them all, and any other result none.
func (m *Model) linkAmbiguous(id string, tr Trace) {
	t := tr.Test
	m.Diagnostics.Warnf(CodeAmbiguous, t.Origin, t.Line, "%.120q names %s, which several modules declare; %s",
		t.Title, id, m.Declared.Suggest(id))
	if t.Status != Fail {
		return
	}
	for _, c := range m.Declared.candidates[id] {
		r := m.target(c.id)
		r.Traces = append(r.Traces, tr)
		r.dropRepeatedTraces()
	}
}

// codeOfUnknown is the code of the warning for an ID that is no requirement's.
func (d *Declared) codeOfUnknown(id string) string {
	if len(d.candidates[id]) > 0 {
		return CodeAmbiguous
	}
	return CodeUnresolved
}

// suggestScoped is the remedy for a bare ID.
func suggestScoped(candidates []candidate) string {
	const most = 3
	var ids []string
	for _, c := range candidates[:min(len(candidates), most)] {
		ids = append(ids, c.id)
	}
	return "write it with its module, as in " + strings.Join(ids, " or ")
}
