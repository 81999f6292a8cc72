package source

import (
	"fmt"
	"strings"
	"testing"

	"github.com/provedby/provedby/generator/read/registry"
)

const recordsSample = `title: Pump
authors: [{name: Ann}]
requirements:
  - &first
    id: 1.10
    title: Stop
    acceptance_criteria: [fast, quiet]
    tags: [a, b]
    limits: {volume: 5.0, modes: [x]}
  -
  - {<<: *first, id: 007, acceptance_criteria: null, tags: [], limits: ~, parents: [1.10]}
`

const recordsNested = `sections:
- title: Safety
  requirements:
  - id: R-1
    text: a
    children:
    - {id: R-2, text: b}
risks:
- {id: H-1, description: c}
`

var recordCases = []toolCase{
	{name: "a list under a key", files: []string{"a.yml", recordsSample}, want: []string{
		"a.yml:4 [] 1.10: Stop\n\nAcceptance Criteria:\n- fast\n- quiet {tags: a, b} {limits: volume: 5.0\nmodes:\n  - x}",
		"a.yml:11 [] 007: Stop {parents: 1.10}",
	}},
	{name: "several lists, and records in records", files: []string{"a.yaml", recordsNested}, want: []string{
		"a.yaml:4 [sections Safety] R-1: a", "a.yaml:7 [sections Safety] R-2: b {Parents: R-1}", "a.yaml:9 [risks] H-1: c",
	}},
	{
		name: "JSON", files: []string{"a.JSON", "\ufeff[\n{\"ref\": 1.10, \"shall\": \"a\\/b\", \"tests\": [\"x\", \"y\"]}]"},
		named: withColumns(registry.Columns{ID: "ref", Text: "shall", Tests: "tests"}),
		want:  []string{"a.JSON:2 [] 1.10: a/b {tests: x\ny}"},
	},
	{name: "one record", files: []string{"a.yml", "id: R-1\ntext: a\nacceptance criteria: [{id: 1, text: b}]"},
		want: []string{
			"a.yml:1 [] R-1: a\n\nAcceptance Criteria:\n- id: 1\n  text: b",
		}},
	{name: "other data", files: []string{"a.json", `[{"nr": 1, "wortlaut": "a"}]`}, want: []string{
		"a.json:1: error: this matrix has no rows; it needs a list of records with the keys id and text, or others that " +
			"the registry names, as in `columns: {id: ref, text: shall}`; here the keys are \"nr\", \"wortlaut\"",
	}},
	{name: "slips", files: []string{"a.yml", "- {id: R-1, text: a}\n- {di: R-2, text: b}\n- R-3"}, want: []string{
		"a.yml:1 [] R-1: a", "a.yml:2: error: this record has no ID", "a.yml:3: error: this item is no record",
	}},
	{name: "a lost dash", files: []string{"a.yml", "- id: R-1\n  text: a\n  id: R-2\n"}, want: []string{
		`a.yml:3: error: the key "id" is already on line 1`,
	}},
}

func TestRecords(t *testing.T) {
	t.Attr("requirement", "PB-SRC-037")
	checkToolCases(t, recordCases)
	for _, name := range []string{"a.yml", "a.json"} {
		checkRoundTrip(t, func(all []drawnRequirement) []string {
			var records []string
			for _, r := range all {
				records = append(records, fmt.Sprintf(`{"id": %q, "text": %q, "parent": %q}`, r.id, r.text, r.parent))
			}
			return []string{name, "[" + strings.Join(records, ",\n") + "]"}
		})
	}
}

func FuzzYAMLRecords(f *testing.F) { fuzzTool(f, recordCases, "a.yml") }

func FuzzJSONRecords(f *testing.F) { fuzzTool(f, recordCases, "a.json") }
