package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// YAML and JSON are both parsed to a yaml.Node, which has the line of each value. An
// alias is left as it is, so a caller that follows aliases must limit how often.

// maxKeys is the most keys in one mapping, since the library compares each with every other.
const maxKeys = 5000

var yamlErrorStart = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// ParseYAML returns the one document of a YAML file, or nil if it has none.
func ParseYAML(data []byte) (root *yaml.Node, err error) {
	documents := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var doc yaml.Node
		err := documents.Decode(&doc)
		switch {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, yamlFault(err.Error())
		case len(doc.Content) == 0 || IsNull(doc.Content[0]):
			continue
		case root != nil:
			return nil, Faultf(doc.Line,
				"a second YAML document starts here, and would not be read; remove the line of three dashes")
		}
		root = doc.Content[0]
	}
}

// yamlFault takes the line out of the library's message, and adds a remedy.
func yamlFault(message string) error {
	line := 0
	if start := yamlErrorStart.FindStringSubmatch(message); start != nil {
		line, _ = strconv.Atoi(start[1]) // some faults have no line
		message = strings.TrimPrefix(message, start[0])
	}
	return Faultf(line, "%s; indent with spaces, and quote a value that holds a colon or starts with * or {", message)
}

// ParseJSON returns the document of a JSON file. The YAML parser is no substitute:
// it refuses the escape \/ and surrogate pairs.
func ParseJSON(data []byte) (*yaml.Node, error) {
	twice := jsontext.AllowDuplicateNames(true) // Members reports them, as it does in YAML
	if !jsontext.Value(data).IsValid(twice) {
		return nil, JSON(data, new(any)) // it finds the fault, and its line
	}
	p := jsonParser{dec: jsontext.NewDecoder(bytes.NewBuffer(data), twice), lines: LineCounter{Text: data}}
	return p.value(), nil
}

// jsonParser reads JSON that is known to be valid.
type jsonParser struct {
	dec   *jsontext.Decoder
	lines LineCounter
}

func (p *jsonParser) value() *yaml.Node {
	token, _ := p.dec.ReadToken()
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: p.lines.LineAt(int(p.dec.InputOffset()))}
	switch token.Kind() {
	case '{':
		n.Kind = yaml.MappingNode
		n.Content = p.valuesUntil('}')
	case '[':
		n.Kind = yaml.SequenceNode
		n.Content = p.valuesUntil(']')
	case '"':
		n.Tag = "!!str"
		n.Value = token.String()
	default: // a number, true, false and null mean the same in YAML
		n.Value = token.String()
	}
	return n
}

func (p *jsonParser) valuesUntil(end jsontext.Kind) (values []*yaml.Node) {
	for p.dec.PeekKind() != end {
		values = append(values, p.value())
	}
	_, _ = p.dec.ReadToken()
	return values
}

// IsNull reports whether a node has no value.
func IsNull(n *yaml.Node) bool { return n.ShortTag() == "!!null" }

// Member is a key of a mapping, with its line and its value.
type Member struct {
	Key   string
	Line  int
	Value *yaml.Node
}

// Members returns a mapping's own keys in order, and then those that `<<` merges into it.
func Members(mapping *yaml.Node) ([]Member, error) {
	if len(mapping.Content) > 2*maxKeys {
		return nil, fmt.Errorf("these keys are over the limit of %d in one place; use fewer", maxKeys)
	}
	// Decoding to a map resolves merges, and refuses a repeated key.
	var values map[string]yaml.Node
	if err := mapping.Decode(&values); err != nil {
		words := strings.Fields(strings.TrimPrefix(err.Error(), "yaml: unmarshal errors:"))
		return nil, fmt.Errorf("%s; give each key once", strings.Join(words, " "))
	}
	var members []Member
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := pair[0]
		if _, ok := values[key.Value]; ok {
			members = append(members, Member{key.Value, key.Line, pair[1]})
			delete(values, key.Value)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value := values[key]
		members = append(members, Member{key, value.Line, &value})
	}
	return members, nil
}
