package mcp

import (
	"maps"
	"slices"

	"github.com/danielgtaylor/huma/v2"
)

// objectSchema has properties even where there are none, or OpenAI's API refuses every tool.
type objectSchema struct {
	Type                 string                  `json:"type"`
	Properties           map[string]*huma.Schema `json:"properties"`
	Required             []string                `json:"required,omitempty"`
	AdditionalProperties bool                    `json:"additionalProperties"`
}

// inputSchema puts an operation's parameters and its body's fields in one object.
func inputSchema(registry huma.Registry, op *huma.Operation) *objectSchema {
	schema := &objectSchema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{}}
	if op.RequestBody != nil {
		body := inline(registry, op.RequestBody.Content["application/json"].Schema)
		maps.Copy(schema.Properties, body.Properties)
		schema.Required = slices.Clone(body.Required)
	}
	for _, p := range op.Parameters {
		if p.In == "header" {
			continue // the body has the same field
		}
		schema.Properties[p.Name] = inline(registry, p.Schema)
		if p.Required {
			schema.Required = append(schema.Required, p.Name)
		}
	}
	if limit := schema.Properties["limit"]; limit != nil {
		limit.Default = defaultLimit
	}
	return schema
}

// inline copies a schema with its references filled in, since not every client can follow
// them. The copy leaves out the bounds, which the API checks.
func inline(registry huma.Registry, s *huma.Schema) *huma.Schema {
	if s == nil {
		return nil
	}
	if s.Ref != "" {
		s = registry.SchemaFromRef(s.Ref)
	}
	out := *s
	out.Items = inline(registry, s.Items)
	out.MaxLength = nil
	out.MaxItems = nil
	if s.Type == huma.TypeInteger || s.Type == huma.TypeNumber {
		out.Format = "" // int64 and double are OpenAPI's, and unknown to JSON Schema
	}
	out.Properties = maps.Clone(s.Properties)
	for name, property := range s.Properties {
		out.Properties[name] = inline(registry, property)
	}
	return &out
}
