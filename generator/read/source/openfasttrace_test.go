package source

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/internal/seeded"
)

const rounding = `# Design

## Totals

### Rounding
<a id="rounding"></a>
'dsn~half-up.v2~3'
Status: approved

Half goes up.

| ID | Description |
|-|-|
| half | 0.5 |

Rationale:
Banks do.

Comment:
Ask again.

Covers:

* ['req~totals~1'](requirements.md#totals)
* 'req~tax~2'

Depends:
- dsn~money~1

Needs: impl, utest

Tags: Cart
`

func TestAnOpenFastTraceItem(t *testing.T) {
	t.Attr("requirement", "PB-SRC-010")
	content := strings.ReplaceAll(rounding, "'", "`")
	want := []string{
		"7 dsn~half-up.v2: Rounding [|approved] [{Statement Half goes up.\n\n| ID | Description |\n|-|-|\n| half | 0.5 |}" +
			" {Revision 3} {Status approved} {Parents req~totals~1, req~tax~2} {Needs impl, utest} {Depends dsn~money~1}" +
			" {Tags Cart} {Rationale Banks do.} {Comment Ask again.}]",
	}
	if diff := cmp.Diff(readLines("m.md", content, registry.Reading{}), want); diff != "" {
		t.Fatalf("(-got +want):\n%s", diff)
	}
	r := first(t, content)
	if got := fmt.Sprint(r.Revision, r.Needs, r.Section); got != "3[impl utest] [Design Totals]" {
		t.Errorf("got %s", got)
	}
}

func TestTheLayoutsOfOpenFastTrace(t *testing.T) {
	t.Attr("requirement", "PB-SRC-010")
	checkOutlines(t, registry.Reading{}, map[string][]string{
		"no title":       {"# Spec\nAn intro.\n\nreq~a~1\nb\n`req~c~1`\n\nDescription:\nd", "req~a: b", "req~c: d"},
		"underlined":     {"Title\n-----\n`req~a~1`\nb", "req~a: Title\n\nb"},
		"ruled off":      {"`req~a~1`\nb\n\nNeeds: dsn\n---\n`req~c~1`\nd", "req~a: b", "req~c: d"},
		"a heading ends": {"`req~a~1`\nb\n## Notes\nc", "req~a: b"},
		"late text":      {"`req~a~1`\nb\n\nNeeds:\n- dsn\n\nc\nNeeds: more thought", "req~a: b\n\nc\nNeeds: more thought"},
		"covers inline":  {"`dsn~a~1`\nb\nCovers: req~c~1", "dsn~a<req~c~1: b"},
		"an example":     {"`req~a~1`\n```\n`req~b~1`\n```\n\n    `req~c~1`", "req~a: ```\n`req~b~1`\n```\n\n    `req~c~1`"},
		"switched off":   {"<!-- oft:off -->\n## T\n`req~c~1`\n<!-- oft:on -->\n`req~d~1`\ne", "req~d: e"},
		"a forward":      {"* `arch --> dsn, itest : req~a~2`", "arch~a<req~a~2: Forwards `req~a~2` to dsn, itest."},
		"prose beside":   {"### 1.2: Title\n`req~a~1`\n- FR-1: b", "req~a: 1.2: Title\n\n- FR-1: b"},
		"no revision":    {"`req~a~1`\nb\n## T\n`req~c`\nd", "req~a: b", "4 unread-requirement"},
		"a bare link":    {"`dsn~a~1`\nb\nCovers:\n* [req~c](#c)\n* SYS-1", "dsn~a<SYS-1: b", "4 no-revision"},
		"in bold":        {"`req~a~1`\nb\n## T\n**req~c~1**\nd", "req~a: b", "4 unread-requirement"},
	})
}

// In whatever order its parts stand, an item keeps each, and takes none of its neighbour's.
func TestAnItemsPartsStandInAnyOrder(t *testing.T) {
	t.Attr("requirement", "PB-SRC-010")
	parts := []string{
		"Description:\nIt does #.", "Rationale:\nFor #.", "Covers:\n+ `feat~f#~1`", "Needs:\n* impl\n* utest", "Tags: t#",
	}
	gaps := rapid.SampledFrom([]string{"\n", "\n\n", "\r\n", " \n\n\n"})
	titles := rapid.SampledFrom([]string{"### T#\n", "## T#\n\n", "\nT#\n===\n"})
	seeded.Check(t, func(t *rapid.T) {
		content := ""
		var want []string
		for n := range rapid.IntRange(1, 4).Draw(t, "items") {
			item := titles.Draw(t, "title") + "`req~r#~#`"
			for _, part := range rapid.Permutation(parts).Draw(t, "parts") {
				item += gaps.Draw(t, "gap") + part
			}
			number := strings.NewReplacer("### ", "### ", "## ", "## ", "#", fmt.Sprint(n))
			content += number.Replace(item) + "\n"
			want = append(want, number.Replace("req~r#|#|T#\n\nIt does #.|feat~f#~1|[impl utest]|For #.|t#"))
		}
		file, diags := readProse(content, registry.Reading{})
		var got []string
		for _, r := range file.Requirements {
			got = append(got, strings.Join([]string{
				r.ID, r.Revision, r.Statement(), r.ParentIDs, fmt.Sprint(r.Needs), r.Column("Rationale"), r.Column("Tags"),
			}, "|"))
		}
		if diff := cmp.Diff(got, want); diff != "" || len(diags) > 0 {
			t.Fatalf("%q gives %v (-got +want):\n%s", content, diags, diff)
		}
	})
}
