package registry_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"

	"github.com/provedby/provedby/generator/read/registry"
)

func TestTheCommittedSchemaIsFresh(t *testing.T) {
	want, err := registry.Schema()
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile("../../../static/schema/registry.json")
	if strings.ReplaceAll(string(got), "\r\n", "\n") != string(want) {
		t.Errorf(
			"the schema is stale (%v); run `go run ./cmd/provedby schema > static/schema/registry.json`",
			err,
		)
	}
}

func TestTheSchemaJudgesRegistries(t *testing.T) {
	t.Attr("requirement", "PB-PUB-020")
	data, err := registry.Schema()
	if err != nil {
		t.Fatal(err)
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(data, &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for text, valid := range map[string]bool{
		"modules: [{module: a, status: planned, tests: [a/**]}]":                true,
		"renderers: [{module: a, tests: a/**, x-note: 1}]":                      true,
		"{version: 1.2, done: [hero], tags: {slow: a/**}, environment: {a: b}}": true,
		"suites: [{id: unit, budget: paid, enabled: false}]":                    true,
		"modules: [{each: a/*.md}, {module: b, matrix: [b.md, c]}]":             true,
		"modules: [{module: a, status: soon}]":                                  false,
		"displays: [{module: a, matirx: a.md}]":                                 false,
		"modules: [{title: A}]":                                                 false,
		"done: [video]":                                                         false,
		"runner: {provider: jenkins, project: a/b}":                             false,
	} {
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		if err := resolved.Validate(value); (err == nil) != valid {
			t.Errorf("Validate(%s) = %v, want valid: %v", text, err, valid)
		}
	}
}
