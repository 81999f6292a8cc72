package source

import (
	"fmt"
	"strings"
	"testing"

	"github.com/provedby/provedby/generator/read/registry"
)

const needsSample = `{"versions": {"1": {"needs": {"OLD": {"id": "OLD", "title": "Old"}}}, "2": {"needs": {
"A_1": {"id": "A_1", "title": "St...", "full_title": "Stop", "content": "It stops.", "post_content": "Soon.",
  "docname": "spec", "lineno": 20, "links": ["B_1.part", "C_1[status==\"open\"]"], "uses": ["B_1"],
  "avatar": "", "is_need": true, "style": "red", "tags": ["a", "b"], "status": null},
"B_1": {"id": "B_1", "title": "Heat", "description": "It heats.", "docname": "spec", "lineno": 9,
  "links_back": ["A_1"], "sections": ["Inner", "Outer"]}},
"needs_defaults_removed": true,
"needs_schema": {"properties": {"status": {"default": "open"}, "is_need": {"default": true}}}}},
"current_version": "2"}`

var needsCases = []toolCase{
	{name: "the current version", files: []string{"needs.json", needsSample}, want: []string{
		"needs.json:5 [Outer Inner] B_1: Heat\n\nIt heats. {status: open}",
		"needs.json:2 [] A_1: Stop\n\nIt stops.\n\nSoon. {uses: B_1} {tags: a, b} {Parents: B_1, C_1}",
	}},
	{
		name:  "other links, and the documents at hand",
		files: []string{"docs/_build/html/needs.json", needsSample, "docs/spec.rst", ":id: B_1"},
		named: withColumns(registry.Columns{Parents: []string{"uses", "usse"}}),
		want: []string{
			"docs/spec.rst:9 [Outer Inner] B_1: Heat\n\nIt heats. {status: open}",
			"docs/spec.rst:20 [] A_1: Stop\n\nIt stops.\n\nSoon. {links: B_1.part, C_1[status==\"open\"]} {tags: a, b} " +
				"{Parents: B_1}",
			"docs/_build/html/needs.json:1: warning: `columns.parents` names \"usse\"",
		},
	},
	{name: "an internal field", files: []string{"n.json", needsSample}, named: withWhere("style", ""), want: []string{
		"n.json:5 [Outer Inner] B_1: Heat\n\nIt heats. {status: open}",
	}},
	{name: "no such version", files: []string{"n.json", `{"current_version": "3", "versions": {"1": {}}}`}, want: []string{
		`n.json:1: error: current_version is "3", and the versions are "1"`,
	}},
}

func TestNeeds(t *testing.T) {
	t.Attr("requirement", "PB-SRC-034")
	checkToolCases(t, needsCases)
	checkRoundTrip(t, func(all []drawnRequirement) []string {
		var needs []string
		for _, r := range all {
			needs = append(needs, fmt.Sprintf(`%q: {"content": %q, "links": [%q]}`, r.id, r.text, r.parent))
		}
		return []string{"n.json", `{"versions": {"": {"needs": {` + strings.Join(needs, ",") + "}}}}"}
	})
}

func FuzzNeeds(f *testing.F) { fuzzTool(f, needsCases, "n.json") }
