package policy

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// node is a YAML value with its aliases and merge keys resolved. Its methods
// take nil for an absent value.
type node struct {
	line   int
	source *yaml.Node // of a scalar
	items  []*node
	keys   []string
	fields map[string]*node // not nil in a mapping
	size   int              // how many values it holds, with those behind aliases
}

func textNode(text string, line int) *node {
	return &node{line: line, source: &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}}
}

func (n *node) isMap() bool    { return n != nil && n.fields != nil }
func (n *node) isScalar() bool { return n != nil && n.source != nil }

func (n *node) has(key string) bool { return n.get(key) != nil }

func (n *node) hasInAnyCase(key string) bool {
	return n != nil && slices.ContainsFunc(n.keys, func(k string) bool { return strings.EqualFold(k, key) })
}

// get follows keys down through mappings.
func (n *node) get(keys ...string) *node {
	for _, key := range keys {
		if n != nil {
			n = n.fields[key]
		}
	}
	return n
}

// mentions reports whether any scalar in the value holds the text.
func (n *node) mentions(text string) bool {
	for _, child := range slices.AppendSeq(slices.Clip(n.items), maps.Values(n.fields)) {
		if child.mentions(text) {
			return true
		}
	}
	return strings.Contains(n.text(), text)
}

// all yields a mapping's entries in the order of the file.
func (n *node) all(yield func(string, *node) bool) {
	if n != nil {
		for _, key := range n.keys {
			if !yield(key, n.fields[key]) {
				return
			}
		}
	}
}

// text is a scalar's text, and "" for null and for anything else.
func (n *node) text() string {
	if !n.isScalar() || n.source.ShortTag() == "!!null" {
		return ""
	}
	return n.source.Value
}

// list takes a lone value for a list of one.
func (n *node) list() []*node {
	switch {
	case n == nil:
		return nil
	case n.isScalar() || n.isMap():
		return []*node{n}
	default:
		return n.items
	}
}

func (n *node) texts() []string {
	var texts []string
	for _, item := range n.list() {
		texts = append(texts, item.text())
	}
	return texts
}

// value is a scalar for a condition. It is unknown where YAML 1.1 and 1.2 differ.
func (n *node) value() value {
	if !n.isScalar() {
		return unknown
	}
	text := n.source.Value
	switch n.source.ShortTag() {
	case "!!bool":
		return strings.EqualFold(text, "true")
	case "!!int", "!!float":
		number, err := strconv.ParseFloat(text, 64)
		if err == nil && strconv.FormatFloat(number, 'f', -1, 64) == text {
			return number
		}
	case "!!str":
		if n.source.Style != 0 || !slices.Contains([]string{"yes", "no", "on", "off"}, strings.ToLower(text)) {
			return text
		}
	}
	return unknown
}

// same reports whether two values are written alike.
func (n *node) same(o *node) bool {
	if n == nil || o == nil || n == o {
		return n == o
	}
	if n.isScalar() || o.isScalar() {
		return n.isScalar() && o.isScalar() &&
			n.source.Value == o.source.Value && n.source.ShortTag() == o.source.ShortTag()
	}
	return len(n.keys) == len(o.keys) && slices.EqualFunc(n.items, o.items, (*node).same) &&
		!slices.ContainsFunc(n.keys, func(key string) bool { return !n.get(key).same(o.get(key)) })
}
