package report

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/generator/trace"
)

// number is a count or a duration. Writers quote it too, or put "NA" for none.
type number float64

// UnmarshalJSON implements json.Unmarshaler.
func (n *number) UnmarshalJSON(data []byte) error {
	value, _ := strconv.ParseFloat(string(bytes.Trim(data, `"`)), 64)
	*n = number(value)
	return nil
}

// words is a value that writers give as a string, a number, an object with a
// name, or a list of those.
type words []string

// UnmarshalJSON implements json.Unmarshaler.
func (w *words) UnmarshalJSON(data []byte) error {
	var value any
	if err := json.Unmarshal(data, &value, jsontext.AllowInvalidUTF8(true)); err != nil {
		return err
	}
	w.add(value)
	return nil
}

func (w *words) add(value any) {
	switch value := value.(type) {
	case nil:
	case []any:
		for _, v := range value {
			w.add(v)
		}
	case map[string]any:
		w.add(value["name"])
	default:
		*w = append(*w, fmt.Sprint(value))
	}
}

func (w words) String() string { return strings.Join(w, ", ") }

// tags returns the words as tags: each once, and with no "@".
func (w words) tags() []string {
	var tags []string
	seen := map[string]bool{"": true}
	for _, word := range w {
		tag := strings.TrimPrefix(word, "@")
		if !seen[tag] {
			seen[tag] = true
			tags = append(tags, tag)
		}
	}
	return tags
}

// labels returns an object's members as annotations, in the order of their keys.
func labels(members map[string]words) []trace.Annotation {
	if len(members) == 0 {
		return nil
	}
	var annotations []trace.Annotation
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if len(members[key]) > 0 {
			annotations = append(annotations, trace.Annotation{Type: key, Value: members[key].String()})
		}
	}
	return annotations
}
