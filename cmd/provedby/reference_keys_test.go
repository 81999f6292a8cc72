package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/provedby/provedby/generator/read/registry"
)

const keysHead = `---
# Generated from the registry's schema by cmd/provedby/reference_keys_test.go.
title: Registry keys
description: Every key of the registry.
weight: 60
---

These are the keys of [the registry](registry.md), as [its schema](../schema/registry.json) describes them.
A value is text unless its key says otherwise, and a list of one text needs no brackets.
`

// keySchema is the part of a JSON Schema that the page shows. It is read as
// YAML, whose nodes keep the order of the properties.
type keySchema struct {
	Type        any
	Description string
	Required    []string
	Properties  yaml.Node
	Items       *keySchema
	Definitions map[string]*keySchema
}

func TestTheReferenceListsTheRegistryKeys(t *testing.T) {
	t.Attr("requirement", "PB-SITE-029")
	data, err := registry.Schema()
	if err != nil {
		t.Fatal(err)
	}
	var root keySchema
	if err := yaml.Unmarshal(data, &root); err != nil {
		t.Fatal(err)
	}
	page := keysHead
	page += "\n## The project\n\n" + describeKeys(t, &root, "")
	page += "\n## A module\n\n" + describeKeys(t, root.Definitions["module"], "")
	comparePage(t, "content/reference/registry-keys.md", page)
}

// describeKeys lists the properties of an object, or of a list's items, each above its own.
func describeKeys(t *testing.T, parent *keySchema, indent string) string {
	object := cmp.Or(parent.Items, parent)
	var list string
	for pair := range slices.Chunk(object.Properties.Content, 2) {
		name := pair[0].Value
		var key keySchema
		if err := pair[1].Decode(&key); err != nil {
			t.Fatal(err)
		}
		notes := key.kind()
		if slices.Contains(object.Required, name) {
			notes += " (required)"
		}
		list += fmt.Sprintf("%s- `%s`%s: %s\n", indent, name, notes, markCode(key.Description))
		list += describeKeys(t, &key, indent+"  ")
	}
	return list
}

// kind names the type of a key's value, unless that is text or its own keys show it.
func (s *keySchema) kind() string {
	types := fmt.Sprint(s.Type)
	switch {
	case strings.Contains(types, "array"):
		return " (list)"
	case strings.Contains(types, "boolean"):
		return " (boolean)"
	case strings.Contains(types, "integer"):
		return " (number)"
	case strings.Contains(types, "object") && s.Properties.IsZero():
		return " (map)"
	default:
		return ""
	}
}
