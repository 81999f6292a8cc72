package policy

import (
	"maps"
	"strings"
)

// scope gives the references in a value their meaning.
type scope struct {
	// names holds parameters, inputs and matrix values by their full names.
	// One that the caller of the API can set has each value that it may have.
	names map[string][]bound
	// namespace is the CircleCI configuration or inline orb that holds the value.
	namespace *node
}

// bound is a value with the scope in which it was written.
type bound struct {
	*node
	scope *scope
}

// with returns the scope with more names.
func (s *scope) with(names map[string][]bound) *scope {
	all := map[string][]bound{}
	maps.Copy(all, s.names)
	maps.Copy(all, names)
	return &scope{all, s.namespace}
}

// find looks a name up, and into the mapping that a shorter name has.
func (s *scope) find(name string) []bound {
	if values, ok := s.names[name]; ok {
		return values
	}
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 || strings.Count(name, ".") > maxDepth {
		return nil
	}
	var values []bound
	for _, outer := range s.find(name[:dot]) {
		if !outer.has(name[dot+1:]) {
			return nil
		}
		values = append(values, bound{outer.get(name[dot+1:]), outer.scope})
	}
	return values
}

// delimiters enclose a reference.
type delimiters struct{ open, close string }

var (
	circleDelimiters = delimiters{"<<", ">>"}
	gitHubDelimiters = delimiters{"${{", "}}"}
)

// cut splits text at its first reference.
func (d delimiters) cut(text string) (before, reference, after string, found bool) {
	before, rest, found := strings.Cut(text, d.open)
	reference, after, _ = strings.Cut(rest, d.close)
	return before, strings.TrimSpace(reference), after, found
}

// expand lists every value that b may have once its references are filled in.
func (r *resolver) expand(d delimiters, b bound, depth int) ([]bound, error) {
	before, reference, after, found := d.cut(b.text())
	if !found {
		return []bound{b}, nil
	}
	choices := b.scope.find(reference)
	if len(choices) == 0 || depth > maxDepth {
		return nil, faultf(b.line, "takes its runner from %s %s %s, which is not fixed by this file; write the runner out", d.open, reference, d.close)
	}
	var heads []bound
	for _, choice := range choices {
		values, err := r.expand(d, choice, depth+1)
		if err != nil || !r.step() {
			return nil, err
		}
		heads = append(heads, values...)
	}
	if before == "" && after == "" {
		return heads, nil // a whole value may be a list or a mapping
	}
	tails, err := r.expand(d, bound{textNode(after, b.line), b.scope}, depth+1)
	var values []bound
	for _, head := range heads {
		for _, tail := range tails {
			text := before + head.text() + tail.text()
			if !head.isScalar() || !tail.isScalar() || len(text) > maxName || !r.step() {
				return nil, faultf(b.line, "takes its runner from %q, which is no name; write the runner out", b.text())
			}
			values = append(values, bound{textNode(text, b.line), b.scope})
		}
	}
	return values, err
}

// maxName bounds a class or a label that is put together from references.
const maxName = 1024

// combination is one entry of a matrix.
type combination map[string]*node

// product lists the cross product of the named lists of a matrix.
func (r *resolver) product(matrix *node, names []string) []combination {
	all := []combination{{}}
	for _, name := range names {
		var next []combination
		for _, c := range all {
			for _, v := range matrix.get(name).list() {
				if !r.step() {
					return nil
				}
				wider := maps.Clone(c)
				wider[name] = v
				next = append(next, wider)
			}
		}
		all = next
	}
	return all
}

// fits reports whether the combination has each value of the entry.
func (c combination) fits(entry *node) bool {
	for name, v := range entry.all {
		if !v.same(c[name]) {
			return false
		}
	}
	return entry.isMap() && len(entry.keys) > 0
}

// names binds the combination's values as matrix.NAME.
func (c combination) names(s *scope) map[string][]bound {
	names := map[string][]bound{}
	for name, v := range c {
		names["matrix."+name] = []bound{{v, s}}
	}
	return names
}

// choices binds each declared parameter that has a closed list of values. One
// with free text stays unbound, since any caller of the API can set it.
func choices(declared *node, prefix, kind, key string, s *scope) map[string][]bound {
	names := map[string][]bound{}
	for name, parameter := range declared.all {
		if parameter.get("type").text() == kind {
			for _, v := range append(parameter.get("default").list(), parameter.get(key).list()...) {
				names[prefix+name] = append(names[prefix+name], bound{v, s})
			}
		}
	}
	return names
}
