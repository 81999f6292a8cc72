package policy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/provedby/provedby/internal/textfile"
)

// The limits of one configuration file. maxValues counts through aliases.
const (
	maxFileSize = 8 << 20
	maxValues   = 1_000_000
)

// node is a YAML value with its aliases and merge keys resolved. Its methods
// take nil for an absent value.
type node struct {
	line   int
	source *yaml.Node // of a scalar
	items  []*node
	keys   []string
	fields map[string]*node // not nil in a mapping
	size   int
}

func textNode(text string, line int) *node {
	return &node{line: line, source: &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: text}}
}

func (n *node) isMap() bool    { return n != nil && n.fields != nil }
func (n *node) isScalar() bool { return n != nil && n.source != nil }

func (n *node) has(key string) bool { return n.get(key) != nil }

func (n *node) get(key string) *node {
	if n == nil {
		return nil
	}
	return n.fields[key]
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
		if number, err := strconv.ParseFloat(text, 64); err == nil && strconv.FormatFloat(number, 'f', -1, 64) == text {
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
		return n.isScalar() && o.isScalar() && n.source.Value == o.source.Value && n.source.ShortTag() == o.source.ShortTag()
	}
	return len(n.keys) == len(o.keys) && slices.EqualFunc(n.items, o.items, (*node).same) &&
		!slices.ContainsFunc(n.keys, func(key string) bool { return !n.get(key).same(o.get(key)) })
}

// files parses each file once.
type files struct {
	fsys fs.FS
	seen map[string]parsed
}

type parsed struct {
	root *node
	err  error
}

func (f *files) load(name string) (*node, error) {
	p, ok := f.seen[name]
	if !ok {
		var data []byte
		if data, p.err = textfile.Read(f.fsys, name); errors.Is(p.err, fs.ErrNotExist) {
			p.err = errors.New("this CI configuration is missing, so no job is provably on the approved runner; add it, or correct `runner:` in the registry")
		} else if p.err == nil {
			p.root, p.err = parse(data)
		}
		f.seen[name] = p
	}
	return p.root, p.err
}

func parse(data []byte) (*node, error) {
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("the file is over the limit of %d MiB; split it", maxFileSize>>20)
	}
	var doc, next yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&doc); err != nil && !errors.Is(err, io.EOF) {
		var line int
		_, _ = fmt.Sscanf(err.Error(), "yaml: line %d:", &line) // some faults have no line
		return nil, faultf(line, "%v; correct the YAML", err)
	}
	if len(doc.Content) == 0 || doc.Content[0].Kind != yaml.MappingNode {
		return nil, errors.New("the file holds no CI configuration; write its jobs and workflows as YAML keys")
	}
	if err := decoder.Decode(&next); !errors.Is(err, io.EOF) && (err != nil || next.Content[0].ShortTag() != "!!null") {
		return nil, faultf(next.Line, "the file holds a second YAML document; keep one")
	}
	return converter{}.convert(doc.Content[0])
}

// converter shares the node of each anchor among its aliases. The entry of an
// anchor is nil while it is being read.
type converter map[*yaml.Node]*node

func (c converter) convert(y *yaml.Node) (*node, error) {
	if y.Kind == yaml.AliasNode {
		if n, seen := c[y.Alias]; n != nil {
			return n, nil
		} else if seen {
			return nil, faultf(y.Line, "the alias *%s is inside its own anchor; take it out", y.Value)
		}
		y = y.Alias
	}
	if y.Anchor != "" {
		c[y] = nil
	}
	n := &node{line: y.Line, size: 1}
	for _, child := range y.Content {
		item, err := c.convert(child)
		if err != nil {
			return nil, err
		}
		n.items = append(n.items, item)
		if n.size += item.size; n.size > maxValues {
			return nil, faultf(y.Line, "the file expands to over %d values; use fewer aliases", maxValues)
		}
	}
	if y.Kind == yaml.ScalarNode {
		n.source = y
	}
	if y.Kind == yaml.MappingNode {
		if err := n.pairUp(); err != nil {
			return nil, err
		}
	}
	if y.Anchor != "" {
		c[y] = n
	}
	return n, nil
}

// pairUp turns the items of a mapping into its fields. Its own keys win over
// merged ones, and an earlier merged mapping over a later one.
func (n *node) pairUp() error {
	n.fields = map[string]*node{}
	var merged *node
	for pair := range slices.Chunk(n.items, 2) {
		key := pair[0].text()
		isMerge := pair[0].isScalar() && pair[0].source.ShortTag() == "!!merge"
		switch {
		case n.has(key) || isMerge && merged != nil:
			return faultf(pair[0].line, "the key %q is given twice; give each key once", key)
		case isMerge:
			merged = pair[1]
		default:
			n.keys, n.fields[key] = append(n.keys, key), pair[1]
		}
	}
	n.items = nil
	for _, source := range merged.list() {
		if !source.isMap() {
			return faultf(source.line, "`<<` merges something that is no mapping; name the anchor of a mapping")
		}
		for key, field := range source.all {
			if !n.has(key) {
				n.keys, n.fields[key] = append(n.keys, key), field
			}
		}
	}
	return nil
}
