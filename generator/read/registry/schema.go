package registry

import (
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema returns the registry's JSON Schema, for editors. It is generated from
// the Go types, in draft 7, which every editor reads.
func Schema() ([]byte, error) {
	root, err := jsonschema.For[Registry](nil)
	if err != nil {
		return nil, err
	}
	refine(root, "")
	root.Schema = "http://json-schema.org/draft-07/schema#"
	root.Title = "provedby registry"
	module := root.Properties["modules"].Items
	module.AnyOf = []*jsonschema.Schema{{Required: []string{"module"}}, {Required: []string{"each"}}}
	root.Definitions = map[string]*jsonschema.Schema{"module": module}
	for _, list := range []string{"modules", "renderers", "components", "displays"} {
		root.Properties[list].Items = &jsonschema.Schema{Ref: "#/definitions/module"}
	}
	data, err := json.MarshalIndent(root, "", "  ")
	return append(data, '\n'), err
}

// refine adds what the types cannot say: the Choices, and the shorter
// spellings that Read takes.
func refine(s *jsonschema.Schema, key string) {
	for name, property := range s.Properties {
		refine(property, name)
	}
	if s.Properties != nil {
		s.PatternProperties = map[string]*jsonschema.Schema{`^(x-|\$schema$)`: {}}
	} else if s.AdditionalProperties != nil {
		refine(s.AdditionalProperties, "")
	}
	if s.Items != nil {
		refine(s.Items, key)
		if s.Items.Type == "string" {
			s.Types = append(s.Types, "string") // one value needs no brackets
		}
	}
	if s.Type == "string" {
		for _, choice := range Choices[key] {
			s.Enum = append(s.Enum, choice)
		}
	}
	if key == "version" {
		s.Type = ""
		s.Types = []string{"string", "number"}
	}
}
