package mcp

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/qa/reply"
)

// object is a JSON object that keeps the order of its members.
type object []member

type member struct {
	name  string
	value jsontext.Value
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (o *object) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	_, err := in.ReadToken()
	for err == nil && in.PeekKind() != '}' {
		var m member
		err = json.UnmarshalDecode(in, &m.name)
		if err == nil {
			err = json.UnmarshalDecode(in, &m.value)
		}
		*o = append(*o, m)
	}
	if err == nil {
		_, err = in.ReadToken()
	}
	return err
}

// MarshalJSON implements json.Marshaler.
func (o object) MarshalJSON() (text []byte, err error) {
	members := make([][]byte, len(o))
	for i, m := range o {
		members[i], err = jsontext.AppendQuote(nil, m.name)
		if err != nil {
			return nil, err
		}
		members[i] = slices.Concat(members[i], []byte(":"), m.value)
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), nil
}

// testLists name the lists of tests inside an answer. A page of list_tests is none, since a cursor runs through it.
var testLists = []string{"tests", "other_tests", "results"}

// sharedKeys are said once for the tests of a file.
var sharedKeys = []string{"file", "tier", "suite", "reasons"}

// shorten spares an agent's context: it groups an answer's tests by file, and drops
// library frames from its failures.
func shorten(answer jsontext.Value) (jsontext.Value, error) { return shortenMember("", answer) }

func shortenMember(name string, value jsontext.Value) (jsontext.Value, error) {
	switch {
	case value.Kind() == '{':
		var o object
		err := json.Unmarshal(value, &o)
		for i := 0; err == nil && i < len(o); i++ {
			o[i].value, err = shortenMember(o[i].name, o[i].value)
		}
		return encode(o, err)
	case value.Kind() == '[':
		var items []jsontext.Value
		err := json.Unmarshal(value, &items)
		for i := 0; err == nil && i < len(items); i++ {
			items[i], err = shortenMember("", items[i])
		}
		if err == nil && len(items) > 0 && items[0].Kind() == '{' && slices.Contains(testLists, name) {
			return groupByFile(items)
		}
		return encode(items, err)
	case value.Kind() == '"' && name == "failure":
		var text string
		err := json.Unmarshal(value, &text)
		return encode(reply.WithoutLibraryFrames(text), err)
	default:
		return value, nil
	}
}

func encode(v any, err error) (jsontext.Value, error) {
	if err != nil {
		return nil, err
	}
	return json.Marshal(v)
}

// groupByFile makes a group of the tests that agree in sharedKeys, at the place of the first.
func groupByFile(tests []jsontext.Value) (jsontext.Value, error) {
	var groups []object
	var members [][]object
	places := map[string]int{}
	for _, value := range tests {
		var test, shared, own object
		if err := json.Unmarshal(value, &test); err != nil {
			return nil, err
		}
		key := ""
		for _, m := range test {
			if slices.Contains(sharedKeys, m.name) {
				shared = append(shared, m)
				key += m.name + string(m.value)
			} else {
				own = append(own, m)
			}
		}
		if _, known := places[key]; !known {
			places[key] = len(groups)
			groups = append(groups, shared)
			members = append(members, nil)
		}
		members[places[key]] = append(members[places[key]], own)
	}
	for i := range groups {
		list, err := json.Marshal(members[i])
		if err != nil {
			return nil, err
		}
		groups[i] = append(groups[i], member{"tests", list})
	}
	return json.Marshal(groups)
}
