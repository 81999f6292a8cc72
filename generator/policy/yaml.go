package policy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/provedby/provedby/internal/textfile"
)

// The limits of one configuration file. maxValues counts through aliases.
const (
	maxFileSize = 8 << 20
	maxValues   = 1_000_000
)

// files parses each file once.
type files struct {
	fsys fs.FS
	seen map[string]parsed
}

type parsed struct {
	root *node
	err  error
}

func newFiles(fsys fs.FS) *files { return &files{fsys, map[string]parsed{}} }

func (f *files) load(name string) (*node, error) {
	p, seen := f.seen[name]
	if !seen {
		p.root, p.err = parse(f.fsys, name)
		f.seen[name] = p
	}
	return p.root, p.err
}

func parse(fsys fs.FS, name string) (*node, error) {
	data, err := textfile.Read(fsys, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("this CI configuration is missing, so no job is provably on the approved runner; " +
			"add it, or correct `runner:` in the registry")
	}
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("the file is over the limit of %d MiB; split it", maxFileSize>>20)
	}
	var doc, next yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	err = decoder.Decode(&doc)
	if err != nil && !errors.Is(err, io.EOF) {
		var line int
		_, _ = fmt.Sscanf(err.Error(), "yaml: line %d:", &line) // some faults have no line
		return nil, faultf(line, "%v; correct the YAML", err)
	}
	if len(doc.Content) == 0 || doc.Content[0].Kind != yaml.MappingNode {
		return nil, errors.New("the file holds no CI configuration; write its jobs and workflows as YAML keys")
	}
	err = decoder.Decode(&next)
	if !errors.Is(err, io.EOF) && (err != nil || next.Content[0].ShortTag() != "!!null") {
		return nil, faultf(next.Line, "the file holds a second YAML document; keep one")
	}
	return converter{}.convert(doc.Content[0])
}

// converter shares the node of each anchor among its aliases. The entry of an
// anchor is nil while it is being read.
type converter map[*yaml.Node]*node

func (c converter) convert(y *yaml.Node) (*node, error) {
	if y.Kind == yaml.AliasNode {
		n, seen := c[y.Alias]
		if n != nil {
			return n, nil
		}
		if seen {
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
		n.size += item.size
		if n.size > maxValues {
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
			n.set(key, pair[1])
		}
	}
	n.items = nil
	for _, source := range merged.list() {
		if !source.isMap() {
			return faultf(source.line, "`<<` merges something that is no mapping; name the anchor of a mapping")
		}
		for key, field := range source.all {
			if !n.has(key) {
				n.set(key, field)
			}
		}
	}
	return nil
}

func (n *node) set(key string, v *node) {
	n.keys = append(n.keys, key)
	n.fields[key] = v
}
