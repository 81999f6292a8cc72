package registry

import (
	"cmp"
	"reflect"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/spell"
	"github.com/provedby/provedby/internal/textfile"
)

const (
	maxValues = 1_000_000 // what aliases may expand to
	maxFaults = 10_000
)

// decoder fills a Registry from a parsed file. Unlike yaml.Unmarshal, it goes on
// after a fault, and notes the line of every key.
type decoder struct {
	*Registry
	diags trace.Diagnostics
	// values counts those that have been read, through aliases too.
	values int
}

func (d *decoder) faultAt(line int, format string, args ...any) {
	d.diags.Errorf("registry", d.File, line, format, args...)
}

// stopped is true past a limit, where the registry is left half read.
func (d *decoder) stopped() bool { return d.values > maxValues || len(d.diags) > maxFaults }

// decode sets v from a node. key is the path to it, such as "modules.0.matrix".
func (d *decoder) decode(n *yaml.Node, v reflect.Value, key string) {
	if d.stopped() {
		return
	}
	line := n.Line
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	d.values += len(n.Content)
	if d.values > maxValues {
		d.diags = nil // each is repeated as often as its alias
		d.faultAt(line, "the registry expands to over %d values; use fewer aliases", maxValues)
		return
	}
	if textfile.IsNull(n) {
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.decode(n, v.Elem(), key)
	case reflect.Struct, reflect.Map:
		d.decodeMapping(n, v, key)
	case reflect.Slice:
		d.decodeList(n, v, key)
	case reflect.String:
		if d.expect(n.Kind == yaml.ScalarNode, n, key, "one piece of text") {
			v.SetString(n.Value) // as it is written: version 1.10 is not 1.1
		}
	case reflect.Bool:
		err := n.Decode(v.Addr().Interface())
		d.expect(err == nil, n, key, "true or false")
	default:
		err := n.Decode(v.Addr().Interface())
		d.expect(err == nil, n, key, "a whole number")
	}
}

// expect returns ok. If that is false, it reports that the key wants another kind of value.
func (d *decoder) expect(ok bool, n *yaml.Node, key, want string) bool {
	if !ok {
		d.faultAt(n.Line, "%s has the wrong kind of value; write %s", cmp.Or(key, "the registry"), want)
	}
	return ok
}

func (d *decoder) decodeList(n *yaml.Node, v reflect.Value, key string) {
	items := n.Content
	if n.Kind == yaml.ScalarNode && v.Type().Elem().Kind() == reflect.String {
		items = []*yaml.Node{n} // one value needs no brackets
	} else if !d.expect(n.Kind == yaml.SequenceNode, n, key, "a list, each item after a dash") {
		return
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		at := key + "." + strconv.Itoa(i)
		d.lines[at] = item.Line
		d.decode(item, v.Index(i), at)
	}
}

// decodeMapping sets the entries of a map, or the fields of a struct.
func (d *decoder) decodeMapping(n *yaml.Node, v reflect.Value, key string) {
	if !d.expect(n.Kind == yaml.MappingNode, n, key, "keys with values") {
		return
	}
	members, err := textfile.Members(n)
	if err != nil {
		d.faultAt(n.Line, "%v", err)
		return
	}
	keys, fields := fieldsOf(v)
	for _, m := range members {
		at := strings.TrimPrefix(key+"."+m.Key, ".")
		d.lines[at] = m.Line
		field, isKnown := fields[m.Key]
		switch {
		case v.Kind() == reflect.Map:
			if v.IsNil() {
				v.Set(reflect.MakeMap(v.Type()))
			}
			item := reflect.New(v.Type().Elem()).Elem()
			d.decode(m.Value, item, at)
			v.SetMapIndex(reflect.ValueOf(m.Key), item)
		case isKnown:
			d.decode(m.Value, field, at)
		case !d.IsJSON() && m.Key != "$schema" && !strings.HasPrefix(m.Key, "x-"):
			nearest := spell.Nearest(m.Key, keys)
			d.diags.Errorf("unknown-key", d.File, m.Line, "unknown key %q; did you mean %q?", m.Key, nearest)
		}
	}
}

// fieldsOf returns a struct's keys in order, and the field of each. A map has neither.
func fieldsOf(v reflect.Value) (keys []string, fields map[string]reflect.Value) {
	if v.Kind() != reflect.Struct {
		return nil, nil
	}
	fields = map[string]reflect.Value{}
	for field, value := range v.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if key != "" && key != "-" {
			keys = append(keys, key)
			fields[key] = value
		}
	}
	return keys, fields
}
