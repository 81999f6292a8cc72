package mcp

import (
	"maps"
	"slices"

	"github.com/danielgtaylor/huma/v2"
)

// inputSchema puts an operation's parameters and its body's fields in one object.
func inputSchema(registry huma.Registry, op *huma.Operation) *huma.Schema {
	schema := &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{}, AdditionalProperties: false}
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

// outputSchema allows a refusal too, since clients check those against it as well.
func outputSchema(registry huma.Registry, op *huma.Operation) *huma.Schema {
	text := &huma.Schema{Type: huma.TypeString}
	refusal := &huma.Schema{
		Type:       huma.TypeObject,
		Required:   []string{"error", "message"},
		Properties: map[string]*huma.Schema{"error": text, "message": text},
	}
	schema := &huma.Schema{Type: huma.TypeObject}
	for status, response := range op.Responses {
		if status != "default" {
			schema.AnyOf = []*huma.Schema{inline(registry, response.Content["application/json"].Schema), refusal}
		}
	}
	return schema
}

// inline copies a schema with its references filled in, since not every client can follow
// them. The copy allows unknown fields, which a later release behind --server may send.
func inline(registry huma.Registry, s *huma.Schema) *huma.Schema {
	if s == nil {
		return nil
	}
	if s.Ref != "" {
		s = registry.SchemaFromRef(s.Ref)
	}
	out := *s
	out.Items = inline(registry, s.Items)
	out.AdditionalProperties = nil
	if values, ok := s.AdditionalProperties.(*huma.Schema); ok {
		out.AdditionalProperties = inline(registry, values)
	}
	if s.Type == huma.TypeInteger || s.Type == huma.TypeNumber {
		out.Format = "" // int64 and double are OpenAPI's, and unknown to JSON Schema
	}
	out.Properties = maps.Clone(s.Properties)
	for name, property := range s.Properties {
		out.Properties[name] = inline(registry, property)
	}
	return &out
}
