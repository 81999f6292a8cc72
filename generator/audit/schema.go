package audit

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/provedby/provedby/generator/trace"
)

// Schema returns the JSON Schema of what JSON writes, generated from the Go types.
func Schema() ([]byte, error) {
	root, err := jsonschema.For[model](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[trace.Verdict]():  oneOf(trace.Verdicts...),
		reflect.TypeFor[trace.Status]():   oneOf(trace.Statuses...),
		reflect.TypeFor[trace.Via]():      oneOf(trace.ViaTitle, trace.ViaTag, trace.ViaComment, trace.ViaCoverage),
		reflect.TypeFor[trace.Severity](): oneOf(trace.Warning),
		reflect.TypeFor[trace.Chain]():    {Type: "object"},
	}})
	if err != nil {
		return nil, err
	}
	refine(root)
	refineRequirement(root.Properties["requirements"].Items)
	root.Schema = "https://json-schema.org/draft/2020-12/schema"
	root.Title = "provedby model"
	data, err := json.MarshalIndent(root, "", "  ")
	return append(data, '\n'), err
}

func oneOf[T ~string](values ...T) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "string"}
	for _, v := range values {
		s.Enum = append(s.Enum, string(v))
	}
	return s
}

// refine says that nothing is null, and leaves room for the fields of later releases.
func refine(s *jsonschema.Schema) {
	if len(s.Types) == 2 { // "null" and the real type
		s.Type = s.Types[1]
		s.Types = nil
	}
	if s.Properties != nil {
		s.AdditionalProperties = nil
	}
	for _, property := range s.Properties {
		refine(property)
	}
	if s.Items != nil {
		refine(s.Items)
	}
}

// refineRequirement leaves out the keys of a view.Requirement that only
// `status --json` has, and requires those that only an export has.
func refineRequirement(s *jsonschema.Schema) {
	delete(s.Properties, "module")
	delete(s.Properties, "statement")
	s.PropertyOrder = slices.DeleteFunc(s.PropertyOrder, func(key string) bool { return s.Properties[key] == nil })
	required := append(s.Required, "modules", "columns")
	s.Required = slices.DeleteFunc(slices.Clone(s.PropertyOrder), func(key string) bool {
		return !slices.Contains(required, key)
	})
}
