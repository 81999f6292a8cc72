package registry

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/spell"
	"github.com/provedby/provedby/internal/textfile"
)

// Names lists the places of a registry. The first that exists is the one.
var Names = []string{"provedby.yaml", "config.yaml", "site/config.json"}

const (
	maxSize   = 4 << 20   // a file takes a hundred times its size to parse
	maxValues = 1_000_000 // what aliases may expand to
	maxKeys   = 5000      // YAML compares each key of a mapping with every other
	maxFaults = 10_000
)

// Read reads the named registry or, if name is empty, the first of Names.
// The registry is nil if the diagnostics hold an error.
func Read(fsys fs.FS, name string) (*Registry, trace.Diagnostics) {
	d := decoder{Registry: &Registry{File: name, lines: map[string]int{}}}
	if name == "" {
		i := slices.IndexFunc(Names, func(name string) bool {
			_, err := fs.Stat(fsys, name)
			return !errors.Is(err, fs.ErrNotExist)
		})
		if i < 0 {
			d.diags.Errorf(CodeMissing, "", 0, "there is no provedby.yaml, config.yaml or site/config.json here; run `provedby init`, or name the project with -C DIR")
			return nil, d.diags
		}
		d.File = Names[i]
	}
	root, err := d.parse(fsys)
	if err != nil {
		d.diags.Errorf("registry", d.File, textfile.LineOf(err), "%v", err)
		return nil, d.diags
	}
	d.decode(root, reflect.ValueOf(d.Registry).Elem(), "")
	if !d.stopped() {
		d.complete()
	}
	if d.diags.Err() != nil {
		return nil, d.diags
	}
	return d.Registry, d.diags
}

// CodeMissing is the code of the diagnostic for a project with no registry.
const CodeMissing = "no-registry"

// decoder fills a Registry from YAML nodes. It goes on after a fault, and
// knows the line of every key, which yaml.Unmarshal cannot offer.
type decoder struct {
	*Registry
	diags  trace.Diagnostics
	values int
}

var (
	yamlFault = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	// YAML reads all of JSON but for its "\/" and its surrogate pairs.
	jsonEscape = regexp.MustCompile(`\\u[dD][89abAB]..\\u....|\\.`)
)

func (d *decoder) parse(fsys fs.FS) (*yaml.Node, error) {
	data, err := textfile.Read(fsys, d.File)
	if err != nil {
		return nil, err
	}
	if len(data) > maxSize {
		return nil, fmt.Errorf("the registry is over the limit of %d MiB; use globs in place of long lists", maxSize>>20)
	}
	if d.IsJSON() {
		data = jsonEscape.ReplaceAllFunc(data, plainEscape)
	}
	var root *yaml.Node
	for stream := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc yaml.Node
		switch err := stream.Decode(&doc); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, errors.New("the registry is empty; list at least one module under `modules:`")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil && d.IsJSON():
			fault := cmp.Or(textfile.JSON(data, new(any)), err)
			return nil, fmt.Errorf("%w; write it as plain JSON, with no comments", fault)
		case err != nil:
			return nil, syntaxFault(err)
		case len(doc.Content) == 0 || doc.Content[0].ShortTag() == "!!null":
		case root != nil:
			return nil, &textfile.LineError{Line: doc.Line, Err: errors.New("a second YAML document starts here, and would not be read; remove the line of three dashes")}
		default:
			root = doc.Content[0]
		}
	}
}

func syntaxFault(err error) error {
	line := 0
	if m := yamlFault.FindStringSubmatch(err.Error()); m != nil {
		line, _ = strconv.Atoi(m[1])
	}
	fault := yamlFault.ReplaceAllString(err.Error(), "")
	return &textfile.LineError{Line: line, Err: errors.New(fault + "; indent with spaces, and quote a value that holds a colon or starts with * or {")}
}

func plainEscape(escape []byte) []byte {
	if len(escape) == 2 && escape[1] != '/' {
		return escape
	}
	var s string
	if textfile.JSON([]byte(`"`+string(escape)+`"`), &s) != nil {
		return escape
	}
	return []byte(s)
}

// stopped is true past a limit, where the registry is left half read.
func (d *decoder) stopped() bool { return d.values > maxValues || len(d.diags) > maxFaults }

func (d *decoder) decode(n *yaml.Node, v reflect.Value, key string) {
	if d.stopped() {
		return
	}
	line := n.Line
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if d.values += len(n.Content); d.values > maxValues {
		d.diags = nil // each is repeated as often as its alias
		d.diags.Errorf("registry", d.File, line, "the registry expands to over %d values; use fewer aliases", maxValues)
		return
	}
	if n.ShortTag() == "!!null" {
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.decode(n, v.Elem(), key)
	case reflect.Struct, reflect.Map:
		d.decodeKeys(n, v, key)
	case reflect.Slice:
		items := n.Content
		if n.Kind == yaml.ScalarNode && v.Type().Elem().Kind() == reflect.String {
			items = []*yaml.Node{n} // one value needs no brackets
		} else if n.Kind != yaml.SequenceNode {
			d.wrongKind(n, key, "a list, each item after a dash")
			return
		}
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
		for i, item := range items {
			at := key + "." + strconv.Itoa(i)
			d.lines[at] = item.Line
			d.decode(item, v.Index(i), at)
		}
	default:
		if v.Kind() == reflect.String && n.Kind == yaml.ScalarNode {
			v.SetString(n.Value) // as it is written: version 1.10 is not 1.1
		} else if n.Decode(v.Addr().Interface()) != nil {
			want := map[reflect.Kind]string{reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.String: "one piece of text"}
			d.wrongKind(n, key, want[v.Kind()])
		}
	}
}

func (d *decoder) wrongKind(n *yaml.Node, key, want string) {
	if key == "" {
		key = "the registry"
	}
	d.diags.Errorf("registry", d.File, n.Line, "%s has the wrong kind of value; write %s", key, want)
}

func (d *decoder) decodeKeys(n *yaml.Node, v reflect.Value, key string) {
	if n.Kind != yaml.MappingNode {
		d.wrongKind(n, key, "keys with values")
		return
	}
	if len(n.Content) > 2*maxKeys {
		d.diags.Errorf("registry", d.File, n.Line, "these keys are over the limit of %d in one place; use fewer", maxKeys)
		return
	}
	// Decoding to a map resolves merge keys, and refuses a repeated key.
	var entries map[string]yaml.Node
	if err := n.Decode(&entries); err != nil {
		d.diags.Errorf("registry", d.File, n.Line, "%s; give each key once", strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: unmarshal errors:")), " "))
		return
	}
	keyLines := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		keyLines[pair[0].Value] = pair[0].Line
	}
	known := keysOf(v.Type())
	for name, value := range entries {
		at := strings.TrimPrefix(key+"."+name, ".")
		line, own := keyLines[name]
		if !own {
			line = value.Line
		}
		d.lines[at] = line
		switch i := slices.Index(known, name); {
		case v.Kind() == reflect.Map:
			if v.IsNil() {
				v.Set(reflect.MakeMap(v.Type()))
			}
			item := reflect.New(v.Type().Elem()).Elem()
			d.decode(&value, item, at)
			v.SetMapIndex(reflect.ValueOf(name), item)
		case i >= 0 && name != "":
			d.decode(&value, v.Field(i), at)
		case !d.IsJSON() && name != "$schema" && !strings.HasPrefix(name, "x-"):
			d.diags.Errorf("unknown-key", d.File, line, "unknown key %q; did you mean %q?", name,
				spell.Nearest(name, slices.DeleteFunc(slices.Clone(known), func(s string) bool { return s == "" })))
		}
	}
}

// keysOf lists the key of each field of a struct, and "" where it has none.
func keysOf(t reflect.Type) []string {
	if t.Kind() != reflect.Struct {
		return nil
	}
	keys := make([]string, t.NumField())
	for i := range keys {
		if name, _, _ := strings.Cut(t.Field(i).Tag.Get("json"), ","); name != "-" {
			keys[i] = name
		}
	}
	return keys
}
