package change

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/registry"
)

// registryEdits compares the registries as they are understood, so that
// comments, order and spelling out a default are no edits.
func registryEdits(base *Base, head *project.Project) ([]Edit, error) {
	if base.Unregistered {
		return []Edit{{Key: "file", After: head.Registry.File}}, nil
	}
	var sides [2]map[string]any
	for i, reg := range []*registry.Registry{base.Project.Registry, head.Registry} {
		data, err := json.Marshal(reg)
		if err == nil {
			err = json.Unmarshal(data, &sides[i])
		}
		if err != nil {
			return nil, fmt.Errorf("compare %s: %w", reg.File, err)
		}
		sides[i]["file"] = reg.File
		sides[i]["modules"], sides[i]["suites"] = byName(sides[i]["modules"], "module"), byName(sides[i]["suites"], "id")
	}
	return appendEdits(nil, "", sides[0], sides[1]), nil
}

func byName(list any, key string) map[string]any {
	items, _ := list.([]any)
	named := make(map[string]any, len(items))
	for _, item := range items {
		fields, _ := item.(map[string]any)
		named[fmt.Sprint(fields[key])] = item
	}
	return named
}

func appendEdits(edits []Edit, prefix string, before, after map[string]any) []Edit {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		old, wasMap := before[key].(map[string]any)
		now, isMap := after[key].(map[string]any)
		if wasMap && isMap {
			edits = appendEdits(edits, prefix+key+".", old, now)
		} else if edit := (Edit{prefix + key, shown(before[key]), shown(after[key])}); edit.Before != edit.After {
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
