package textfile

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// The limits of a file that is read as a Value. What an alias repeats counts each time.
const (
	MaxYAML   = 64 << 20
	MaxValues = 10_000_000
	MaxDepth  = 100
)

// Kind tells what a Value is.
type Kind uint8

// A Scalar is a text, a number, a boolean or null.
const (
	Scalar Kind = iota
	List
	Mapping
)

// Value is YAML or JSON that holds data. It takes a fraction of the memory of a
// yaml.Node, has its aliases resolved, and has no key twice in one mapping.
type Value struct {
	// Key is its name in the mapping that holds it.
	Key string
	// Text is a scalar as it is written, so 1.10 stays 1.10. It is empty for null.
	Text string
	// Items are those of a list or a mapping, in order.
	Items []Value
	// Line is that of its key, or else where it starts.
	Line int32
	Kind Kind
}

// Get returns the value under a key, or an empty scalar.
func (v Value) Get(key string) Value {
	for i := range v.Items {
		if v.Items[i].Key == key {
			return v.Items[i]
		}
	}
	return Value{}
}

// IsEmpty reports whether the value has no text and no items.
func (v Value) IsEmpty() bool { return v.Text == "" && len(v.Items) == 0 }

// builder gathers the items of the lists and mappings that a parser has open, and holds it to the limits.
type builder struct {
	open   []Value
	values int
}

func (b *builder) add(item Value) {
	b.open = append(b.open, item)
	b.values++
}

// check refuses a value at a depth, if the file is over a limit.
func (b *builder) check(line, depth int) error {
	switch {
	case depth > MaxDepth:
		return Faultf(line, "these values nest over the limit of %d deep; flatten them", MaxDepth)
	case b.values > MaxValues:
		return Faultf(line, "the file is over the limit of %d values; split it", MaxValues)
	}
	return nil
}

// close gives a list or mapping the items that were added since there were start open ones.
func (b *builder) close(v Value, start int) (Value, error) {
	if len(b.open) > start {
		v.Items = slices.Clone(b.open[start:])
		b.open = b.open[:start]
	}
	if v.Kind != Mapping {
		return v, nil
	}
	i := repeatedKey(v.Items)
	if i >= 0 {
		again := v.Items[i]
		return v, Faultf(int(again.Line), "the key %.60q is already on line %d; give each key once in a record",
			again.Key, v.Get(again.Key).Line)
	}
	return v, nil
}

// repeatedKey returns the place of the first item that has the key of an earlier one, or -1.
func repeatedKey(items []Value) int {
	const few = 32 // so many are quicker to compare than to hash
	if len(items) <= few {
		for i := range items {
			for earlier := range i {
				if items[earlier].Key == items[i].Key {
					return i
				}
			}
		}
		return -1
	}
	seen := make(map[string]bool, len(items))
	for i := range items {
		if seen[items[i].Key] {
			return i
		}
		seen[items[i].Key] = true
	}
	return -1
}

// YAMLValue returns the one document of a YAML file.
func YAMLValue(data []byte) (Value, error) {
	if len(data) > MaxYAML {
		return Value{}, Faultf(0, "the YAML is over the limit of %d MiB; split it", MaxYAML>>20)
	}
	v, ok := simpleYAMLValue(WithLineFeeds(data))
	if ok {
		return v, nil
	}
	return anyYAMLValue(data)
}

func anyYAMLValue(data []byte) (Value, error) {
	root, err := ParseYAML(data)
	if err != nil || root == nil {
		return Value{}, err
	}
	// Without aliases, a file has fewer values than bytes. A small one cannot grow large through them.
	const repeats = 100_000
	c := converter{spare: len(data) + repeats}
	return c.value(root, 0)
}

// converter makes a Value of a yaml.Node.
type converter struct {
	builder
	// spare is how many more values there may be, and bytes how much text there is.
	spare, bytes int
}

func (c *converter) value(n *yaml.Node, depth int) (Value, error) {
	v := Value{Line: int32(n.Line)}
	if n.Alias != nil {
		n = n.Alias
	}
	c.spare--
	c.bytes += len(n.Value)
	if c.spare < 0 || c.bytes > MaxSize {
		return v, Faultf(int(v.Line), "the aliases repeat values over the limit; write the values out")
	}
	members, err := membersOf(n)
	if err != nil {
		return v, Faultf(int(v.Line), "%w", err)
	}
	switch {
	case n.Kind == yaml.MappingNode:
		v.Kind = Mapping
	case n.Kind == yaml.SequenceNode:
		v.Kind = List
	case !IsNull(n):
		v.Text = n.Value
	}
	start := len(c.open)
	for _, member := range members {
		err := c.check(member.Line, depth+1)
		if err != nil {
			return v, err
		}
		item, err := c.value(member.Value, depth+1)
		if err != nil {
			return v, err
		}
		c.bytes += len(member.Key)
		item.Key = member.Key
		item.Line = int32(member.Line)
		c.add(item)
	}
	return c.close(v, start)
}

// membersOf returns the items of a list, with no keys, or those of a mapping.
func membersOf(n *yaml.Node) ([]Member, error) {
	members := make([]Member, 0, len(n.Content))
	if n.Kind != yaml.MappingNode {
		for _, item := range n.Content {
			members = append(members, Member{Line: item.Line, Value: item})
		}
		return members, nil
	}
	for pair := range slices.Chunk(n.Content, 2) {
		key := pair[0]
		if key.ShortTag() == "!!merge" {
			return Members(n) // it is slower
		}
		members = append(members, Member{key.Value, key.Line, pair[1]})
	}
	return members, nil
}
