package source

import (
	"fmt"
	"strings"
	"testing"

	"github.com/provedby/provedby/generator/read/registry"
)

const sdocSample = `[DOCUMENT]
TITLE: Pump
OPTIONS:
  MARKUP: RST

[GRAMMAR]
ELEMENTS:
- TAG: HAZARD
  FIELDS:
  - TITLE: UID
    TYPE: String

[[SECTION]]
UID: SEC-1
TITLE: Safety

[TEXT]
STATEMENT: Prose.

[REQUIREMENT]
MID: 1f
UID: SW-1
STATUS: Active
TITLE: Stop
STATEMENT: >>>
It stops.

[REQUIREMENT]
  <<<
<<<
RATIONALE: Why.
RELATIONS:
- TYPE: Parent
  VALUE: SYS-1
  ROLE: Refines
- TYPE: Parent
  VALUE: SEC-1
- TYPE: Child
  VALUE: UNIT-1
- TYPE: File
  VALUE: a.c

[[/SECTION]]

[HAZARD]
UID: H-1
CONTENT: It bursts.
`

const sdocOld = `[SECTION]
TITLE: Old
[FREETEXT]
UID: none
[/FREETEXT]
[COMPOSITE_REQUIREMENT]
UID: A-1
TITLE: Both
[REQUIREMENT]
STATEMENT: It has no UID.
[REQUIREMENT]
UID: A-2
STATEMENT: b
REFS:
- TYPE: Parent
  VALUE: A-1
[/COMPOSITE_REQUIREMENT]
[REQUIREMENT]
STATEMENT: Nor has this.
[/SECTION]`

const (
	sdocOne      = "[REQUIREMENT]\nUID: R-1\nSTATEMENT: a\n"
	sdocIncludes = "[[SECTION]]\nTITLE: All\n[DOCUMENT_FROM_FILE]\nFILE: sub/b.sdoc\n[[/SECTION]]\n" + sdocOne
	sdocIncluded = "[DOCUMENT]\nTITLE: B\n[REQUIREMENT]\nUID: R-2\nSTATEMENT: b\n"
)

func sdoc(content string) []string { return []string{"a.sdoc", content} }

var sdocCases = []toolCase{
	{name: "today's syntax, saved on Windows", files: sdoc(strings.ReplaceAll(sdocSample, "\n", "\r\n")), want: []string{
		"a.sdoc:20 [Pump Safety] SW-1: Stop\n\nIt stops.\n\n[REQUIREMENT]\n  <<< {STATUS: Active} {RATIONALE: Why.} " +
			"{Parents: SYS-1} {Child Relations: UNIT-1} {Roles: Refines SYS-1} {Files: a.c} {Refers to: SEC-1}",
		"a.sdoc:45 [Pump] H-1: It bursts. {Node Type: HAZARD}",
	}},
	{name: "one type of node", files: sdoc(sdocSample), named: withWhere("node type", "hazard"), want: []string{
		"a.sdoc:45 [Pump] H-1: It bursts. {Node Type: HAZARD}",
	}},
	{name: "older syntax, and nodes with no UID", files: sdoc(sdocOld), want: []string{
		"a.sdoc:6 [Old] A-1: Both\n\nIt has no UID. {Node Type: COMPOSITE_REQUIREMENT}",
		"a.sdoc:11 [Old Both] A-2: b {Parents: A-1}",
		"a.sdoc:18: warning: this REQUIREMENT has no UID",
	}},
	{name: "an included document", files: append(sdoc(sdocIncludes), "sub/b.sdoc", sdocIncluded), want: []string{
		"sub/b.sdoc:3 [All B] R-2: b", "a.sdoc:6 [] R-1: a",
	}},
	{
		name: "one that is a source itself", files: append(sdoc(sdocIncludes), "sub/b.sdoc", sdocIncluded),
		named: registry.Reading{Apart: []string{"sub/b.sdoc"}}, want: []string{"a.sdoc:6 [] R-1: a"},
	},
	{name: "a missing one", files: sdoc(sdocIncludes), want: []string{"a.sdoc:3: error: the included document"}},
	{name: "a circle", files: sdoc("[DOCUMENT_FROM_FILE]\nFILE: a.sdoc"), want: []string{"a.sdoc:1: error: a.sdoc is"}},
	{name: "a wrapped value", files: sdoc(sdocOne + "and b\n"), want: []string{`a.sdoc:4: error: "and b" is no tag`}},
	{name: "a lost tag", files: sdoc(sdocOne + "\nUID: R-2\n"), want: []string{"a.sdoc:5: error: this is the second UID"}},
	{name: "an open text", files: sdoc(sdocOne + "COMMENT: >>>\n"), want: []string{"a.sdoc:4: error: this text is never"}},
	{name: "an open section", files: sdoc("[[SECTION]]\n"), want: []string{"a.sdoc:1: error: this SECTION is never"}},
	{name: "a stray end", files: sdoc("[[/SECTION]]\n"), want: []string{"a.sdoc:1: error: this closes no open"}},
	{name: "too deep", files: sdoc(strings.Repeat("[[A]]\n", 200)), named: withWhere("Node Type", "B"), want: []string{
		"a.sdoc:101: error: these nodes nest over",
	}},
	{name: "a misspelt relation", files: sdoc(sdocOne + "RELATIONS:\n- TYPE: Parnet\n  VALUE: R-0"), want: []string{
		"a.sdoc:1: error: this node has a relation that cannot be read",
	}},
}

func TestStrictDoc(t *testing.T) {
	t.Attr("requirement", "PB-SRC-030")
	checkToolCases(t, sdocCases)
	checkRoundTrip(t, func(all []drawnRequirement) []string {
		var text strings.Builder
		for _, r := range all {
			fmt.Fprintf(&text, "\n[REQUIREMENT]\nUID: %s\nSTATEMENT: >>>\n%s\n<<<\n", r.id, r.text)
			if r.parent != "" {
				fmt.Fprintf(&text, "RELATIONS:\n- TYPE: Parent\n  VALUE: %s\n", r.parent)
			}
		}
		return sdoc(text.String())
	})
}

func FuzzStrictDoc(f *testing.F) { fuzzTool(f, sdocCases, "a.sdoc") }
