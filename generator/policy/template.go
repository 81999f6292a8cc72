package policy

import (
	"maps"
	"slices"
	"strings"
)

// maxName bounds a class or a label that is put together from references.
const maxName = 1024

// scope gives the references in a value their meaning.
type scope struct {
	names bindings
	// namespace is the CircleCI configuration or inline orb that holds the value.
	namespace *node
}

// bindings holds parameters, inputs and matrix values by their full names.
// One that the caller of the API can set has each value that it may have.
type bindings map[string][]bound

// bound is a value with the scope in which it was written.
type bound struct {
	*node
	scope *scope
}

// field is get for a value that keeps its scope.
func (b bound) field(key string) bound { return bound{b.get(key), b.scope} }

// or returns the other value where this one is absent.
func (b bound) or(other bound) bound {
	if b.node == nil {
		return other
	}
	return b
}

// with returns the scope with more names.
func (s *scope) with(more bindings) *scope {
	all := bindings{}
	maps.Copy(all, s.names)
	maps.Copy(all, more)
	return &scope{all, s.namespace}
}

// withMatrix returns the scope with the combination's values as matrix.NAME.
func (s *scope) withMatrix(c combination) *scope {
	names := bindings{}
	for name, v := range c {
		names["matrix."+name] = []bound{{v, s}}
	}
	return s.with(names)
}

// choices binds each declared parameter of a type that has a closed list of values under
// choicesKey. One with free text stays unbound, since any caller of the API can set it.
func (s *scope) choices(declared *node, prefix, choiceType, choicesKey string) bindings {
	names := bindings{}
	for name, parameter := range declared.all {
		if parameter.get("type").text() == choiceType {
			for _, v := range slices.Concat(parameter.get("default").list(), parameter.get(choicesKey).list()) {
				names[prefix+name] = append(names[prefix+name], bound{v, s})
			}
		}
	}
	return names
}

// find returns the values of a name. For a.b it also looks for the key b in the values of a.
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
		inner := outer.field(name[dot+1:])
		if inner.node == nil {
			return nil
		}
		values = append(values, inner)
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
		return nil, faultf(b.line, "takes its runner from %s %s %s, which is not fixed by this file; "+
			"write the runner out", d.open, reference, d.close)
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
