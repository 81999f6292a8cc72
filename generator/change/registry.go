package change

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/registry"
)

// registryEdits compares what the registries mean, not their text. So a comment,
// another order or a default that is written out is no edit.
func registryEdits(base *Base, head *project.Project) ([]Edit, error) {
	if base.Unregistered {
		return []Edit{{Key: "file", After: head.Registry.File}}, nil
	}
	before, err := asTree(base.Project.Registry)
	if err != nil {
		return nil, err
	}
	after, err := asTree(head.Registry)
	return treeEdits("", before, after), err
}

// asTree returns a registry as nested maps, with its modules and suites under their names.
func asTree(reg *registry.Registry) (map[string]any, error) {
	var tree map[string]any
	data, err := json.Marshal(reg.AsListed())
	if err == nil {
		err = json.Unmarshal(data, &tree)
	}
	if err != nil {
		return nil, fmt.Errorf("compare %s: %w", reg.File, err)
	}
	tree["file"] = reg.File
	tree["modules"] = byName(tree["modules"], "module", "each")
	tree["suites"] = byName(tree["suites"], "id")
	return tree, nil
}

// byName files each item under the first of the keys that it has.
func byName(list any, keys ...string) map[string]any {
	items, _ := list.([]any)
	named := make(map[string]any, len(items))
	for _, item := range items {
		fields, _ := item.(map[string]any)
		for _, key := range keys {
			if fields[key] != nil {
				named[shown(fields[key])] = item
				break
			}
		}
	}
	return named
}

// treeEdits lists the values that differ, under keys such as "paths.matrices".
func treeEdits(prefix string, before, after map[string]any) []Edit {
	var edits []Edit
	both := maps.Clone(before)
	maps.Copy(both, after)
	for _, key := range slices.Sorted(maps.Keys(both)) {
		old, wasMap := before[key].(map[string]any)
		now, isMap := after[key].(map[string]any)
		if wasMap && isMap {
			edits = append(edits, treeEdits(prefix+key+".", old, now)...)
			continue
		}
		edit := Edit{prefix + key, shown(before[key]), shown(after[key])}
		if edit.Before != edit.After {
			edits = append(edits, edit)
		}
	}
	return edits
}

func shown(value any) string {
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	data, _ := json.Marshal(value, json.Deterministic(true)) // it was decoded from JSON
	return string(data)
}
