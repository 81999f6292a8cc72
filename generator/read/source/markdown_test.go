package source

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/seeded"
)

// readProse reads a Markdown file, and warns of what it leaves unread as a project does.
func readProse(content string, named registry.Reading) (File, trace.Diagnostics) {
	file, diags := ReadFile(fstest.MapFS{"m.md": {Data: []byte(content)}}, "m.md", named)
	var ids []string
	for _, r := range file.Requirements {
		ids = append(ids, r.ID)
	}
	return file, append(diags, file.Mentions.Unread("m.md", trace.Declare(ids))...)
}

// outline returns "ID<parents: statement" for each requirement, and then "line code" for each diagnostic.
func outline(content string, named registry.Reading) (lines []string) {
	file, diags := readProse(content, named)
	for _, r := range file.Requirements {
		lines = append(lines, strings.TrimSuffix(r.ID+"<"+r.ParentIDs, "<")+": "+r.Statement())
	}
	for _, d := range diags {
		lines = append(lines, fmt.Sprint(d.Line, " ", d.Code))
	}
	return lines
}

// checkOutlines reads the first text of each case, and wants the others as its outline.
func checkOutlines(t *testing.T, named registry.Reading, cases map[string][]string) {
	t.Helper()
	for name, texts := range cases {
		if diff := cmp.Diff(outline(texts[0], named), texts[1:]); diff != "" {
			t.Errorf("%s (-got +want):\n%s", name, diff)
		}
	}
}

func TestAHeadingThatOpensWithAnIDDeclares(t *testing.T) {
	t.Attr("requirement", "PB-SRC-003")
	for heading, want := range map[string]string{
		"REQ-1 Login": "REQ-1", "3.1 REQ-1 Login": "REQ-1", "A.1 REQ-1. Login": "REQ-1", "🔒 REQ-1: Login {#r}": "REQ-1",
		":lock: **REQ-1** – Login": "REQ-1", "[REQ-1] Login": "REQ-1", "`REQ-1` Login": "REQ-1", "REQ‑1 Login": "REQ-1",
		`<a id="r"></a>REQ-1 Login`: "REQ-1", "Requirement REQ-1: Login": "REQ-1", "REQ 001: Login": "REQ 001",
		`REQ\_1 Login`: "REQ_1", "FR1 Login": "FR1", "SYS001 Login": "SYS001", "SWREQ_TEMP Login": "SWREQ_TEMP",
	} {
		checkOutlines(t, registry.Reading{}, map[string][]string{
			heading: {"# Spec\n\n## " + heading + "\n\nIt asks.\n", want + ": Login\n\nIt asks."},
		})
	}
	checkOutlines(t, registry.Reading{}, map[string][]string{
		"no title":      {"## REQ-1\nIt asks.\n\nTwice.", "REQ-1: It asks.\n\nTwice."},
		"underlined":    {"REQ-1 Login\n===\nIt asks.", "REQ-1: Login\n\nIt asks."},
		"front matter":  {"---\ntitle: Spec\n---\n## REQ-1 Login", "REQ-1: Login"},
		"said again":    {"## REQ-1 Login\n## REQ-1: Login\n", "REQ-1: Login"},
		"a titled file": {"# R-5: a\nb\n## R-5.1: c\n## R-5.2 d", "R-5: a\n\nb", "R-5.1<R-5: c", "R-5.2<R-5: d"},
		"equals":        {"## REQ-1 a\nb\n### REQ-2 c", "REQ-1: a\n\nb", "REQ-2: c"},
	})
}

func TestAnItemThatOpensWithAnIDDeclares(t *testing.T) {
	t.Attr("requirement", "PB-SRC-004")
	for _, line := range []string{
		"- **FR-001**: It totals.", "- **FR-001:** It totals.", "* FR-001 - It totals.", "1. FR-001 — It totals.",
		"- [ ] **FR-001**: It totals.", "- [x] ✅ `FR-001`: It totals.", "**FR-001**: It totals.", "> FR-001：It totals.",
		"- **FR-001** It totals.", "- **[FR-001]** It totals.", "- **FR-001**. It totals.", "- FR–001: It totals.",
	} {
		checkOutlines(t, registry.Reading{}, map[string][]string{line: {"# Cart\n\n" + line + "\n", "FR-001: It totals."}})
	}
	checkOutlines(t, registry.Reading{}, map[string][]string{
		"wrapped":    {"- FR-1: a\n  b\nc\n- FR-2: d\n\nAn end.", "FR-1: a\nb\nc", "FR-2: d"},
		"a sublist":  {"- FR-1: It shows:\n  - a\n  - Status: b\n- Other", "FR-1: It shows:\n\n- a\n- Status: b"},
		"a table":    {"- FR-1: As:\n\n|a|\n|-|\n|1|\n\n- FR-2: c", "FR-1: As:\n\n| a |\n| --- |\n| 1 |", "FR-2: c"},
		"paragraphs": {"FR-1: a\n\nb\n\nFR-2: c\n\n---\n\nd", "FR-1: a\n\nb", "FR-2: c"},
		"a note":     {"- **FR-1 (must)**: a", "FR-1: (must): a"},
		"nested":     {"- FR-1: a\n  - FR-1.1: b\n  - FR-2: c", "FR-1: a", "FR-1.1<FR-1: b", "FR-2: c"},
		"a suffix":   {"- FR-1: a\n- FR-1a: b", "FR-1: a", "FR-1a: b"},
		"a parent":   {"- FR-1: a\n  - Parent: SYS-1, SYS-2", "FR-1<SYS-1, SYS-2: a"},
		"two kinds":  {"**Cart**\n- FR-1: a\n\n**Pay**\n- SC-1: b", "FR-1: a", "SC-1: b"},
		"under one":  {"## US-1 Pay\nAll.\n\n- FR-1: a", "US-1: Pay\n\nAll.", "FR-1<US-1: a"},
		"short IDs":  {"- EC1: a\n- EC2: b", "EC1: a", "EC2: b"},
	})
}

func TestWhatOnlyLooksLikeAnIDDeclaresNothing(t *testing.T) {
	t.Attr("requirement", "PB-SRC-005")
	for _, other := range []string{
		"- UTF-8: names", "- 404: gone", "- 2FA: on", "- S3: a bucket", "- P1: first", "- Step 1: go", "- FR-xx: to come",
		"## ISO-9001 notes", "## 2027-03-31: Changes", "## v1.2: Changes", "## 3. Scope", "1.5 seconds is the limit.",
		"- [FR-1](#fr-1): a", "- [FR-1: a](#fr-1)", "- FR-1 to FR-5: all", "- **FR-1** Is cited.", "- **FR-1** is cited.",
		"See also:\n- FR-1: a", "## Traceability\n- FR-1: TestTotals", "## Removed requirements\n- FR-9: old",
		"```\n- FR-9: code\n```", "<!--\n- FR-9: comment\n-->",
	} {
		checkOutlines(t, registry.Reading{}, map[string][]string{other: {"## A\n- FR-1: a\n\n## B\n\n" + other, "FR-1: a"}})
	}
	checkOutlines(t, registry.Reading{}, map[string][]string{
		"local IDs": {"## R-1 a\n- AC-1: b\n## R-2 c\n- AC-1: d", "R-1: a\n\n- AC-1: b", "R-2: c\n\n- AC-1: d"},
		"codes":     {"## R-1 a\n- E404: b\n- E500: c", "R-1: a\n\n- E404: b\n- E500: c"},
	})
}

func TestProseThatIsNotReadIsReported(t *testing.T) {
	t.Attr("requirement", "PB-SRC-006")
	checkOutlines(t, registry.Reading{}, map[string][]string{
		"no colon":       {"- FR-1: a\n- FR-2 has none", "FR-1: a", "2 unread-requirement"},
		"only cited":     {"- FR-1: a\n\n## References\n- FR-2: b", "FR-1: a", "4 unread-requirement"},
		"beside a table": {"| ID | Text |\n|-|-|\n| FR-1 | a |\n\n- FR-2: b", "FR-1: a", "5 unread-requirement"},
		"another family": {
			"| ID | Text |\n|-|-|\n| D-1 | a |\n\n- FR-2: It must b\n- BUG-3: c", "D-1: a", "5 unread-requirement",
		},
		"on its side": {"- FR-1: a\n\n## B\n| ID | FR-2 |\n|-|-|\n| Text | b |", "FR-1: a", "4 unread-requirement"},
		"no text":     {"- FR-1:\n- FR-2: b", "FR-1: ", "FR-2: b", "1 no-text"},
		"no ID":       {"# Spec\n\nIt totals.", "1 empty-matrix"},
	})
}

func TestKiroCriteriaAreChildren(t *testing.T) {
	t.Attr("requirement", "PB-SRC-007")
	for _, spec := range []string{
		"### Requirement 7\n\n**User Story:** Pay\n\n#### Acceptance Criteria\n\n1. WHEN a\n2. IF b",
		"### Requirement 7: Pay\n\n**Acceptance Criteria:**\n1. WHEN a\n1. IF b",
		"### **Requirement 7** - Pay\n1) WHEN a\n2) IF b",
		"### Requirement 7: Pay\n#### Acceptance Criteria (EARS)\n\n7.1. WHEN a\n7.2 IF b",
		"### Requirement 7: Pay\n#### Acceptance Criteria\n- **7.1** WHEN a\n- 7.2: IF b",
		"### 7. Pay\n#### Acceptance Criteria\n1. WHEN a\n2. IF b",
		"### 要件7: Pay\n#### 受け入れ基準\n1. WHEN a\n2. IF b",
		"### Requisito 7\nPay\n#### Critérios de Aceitação\n1. WHEN a\n2. IF b",
	} {
		checkOutlines(t, registry.Reading{}, map[string][]string{
			spec: {"# Requirements\n\n## Glossary\n\n1. A word\n\n" + spec, "7: Pay", "7.1<7: WHEN a", "7.2<7: IF b"},
		})
	}
	const head = "### Requirement 1: a\n#### Acceptance Criteria\n"
	checkOutlines(t, registry.Reading{}, map[string][]string{
		"details": {head + "1. b\n   1. c\n2. d", "1: a", "1.1<1: b\n\n1. c", "1.2<1: d"},
		"notes":   {head + "1. b\n#### Notes\n1. c", "1: a\n\n#### Notes\n1. c", "1.1<1: b"},
		"groups":  {head + "##### G\n1. b\n##### H\n2. c", "1: a\n\n##### G\n##### H", "1.1<1: b", "1.2<1: c"},
		"wrapped": {head + "1.1 In\n1.5 seconds\n1.2 起動", "1: a", "1.1<1: In\n1.5 seconds", "1.2<1: 起動"},
		"a gap":   {head + "1. b\n3. c", "1: a", "1.1<1: b", "1.2<1: c", "4 item-number"},
		"a second list": {
			head + "1. b\n##### G\n1. c", "1: a\n\n##### G", "1.1a<1: b", "1.1b<1: c", "3 item-number", "5 item-number",
		},
		"a heading's number": {
			head + "1. b\n### Requirement 1.1: c\n1. d", "1: a", "1.1a<1: b", "1.1: c", "1.1.1<1.1: d", "3 item-number",
		},
		"declared twice": {head + "1. b\n### Requirement 1.1: c", "1: a", "1.1<1: b", "1.1: c"},
		"bullets":        {head + "- b", "1: a\n\n#### Acceptance Criteria\n- b"},
		"a bugfix":       {"### Current\n1.1 It fails\n### Expected\n2.1 It SHALL b", "2.1: It SHALL b"},
		"a story ID":     {"### 要件1: a\nb", "要件1: a\n\nb"},
	})
}

func TestNumberedMakesChildrenUnderAnyID(t *testing.T) {
	t.Attr("requirement", "PB-SRC-008")
	const spec = "# DW-5: Jobs\n\n1. Intro\n\n## DW-5.4: Start\n\n1. It MUST a.\n   1. b\n2. It MUST c.\n"
	checkOutlines(t, registry.Reading{Numbered: true}, map[string][]string{
		"with it": {
			spec, "DW-5: Jobs\n\n1. Intro", "DW-5.4<DW-5: Start", "DW-5.4.1<DW-5.4: It MUST a.\n\n1. b",
			"DW-5.4.2<DW-5.4: It MUST c.",
		},
	})
	checkOutlines(t, registry.Reading{}, map[string][]string{
		"without": {spec, "DW-5: Jobs\n\n1. Intro", "DW-5.4<DW-5: Start\n\n1. It MUST a.\n   1. b\n2. It MUST c."},
	})
	if file, _ := readProse(spec, registry.Reading{}); !file.NeedsNumbered {
		t.Error("nothing says that the file needs `numbered`")
	}
	file, _ := readProse("## R-1: a\nStatus: withdrawn\n\n1. b\n", registry.Reading{Numbered: true})
	if len(file.Requirements) != 2 || file.Requirements[1].Status != "withdrawn" {
		t.Errorf("an item is not retired with its heading: %v", file.Requirements)
	}
}

func TestProseKeepsItsLinesAndHeadings(t *testing.T) {
	t.Attr("requirement", "PB-SRC-009")
	const spec = "# Cart\n\n## *Totals*\n\n- FR-2: a\n  - Tier: 1\n\n## Pay\n\n### FR-1 b\nTier: 2\n"
	for name, content := range map[string]string{
		"as typed": spec, "from Windows": "\uFEFF" + strings.ReplaceAll(spec, "\n", "\r\n"),
	} {
		file, _ := readProse(content, registry.Reading{})
		var got []string
		for _, r := range file.Requirements {
			got = append(got, fmt.Sprint(r.ID, " ", r.Line, r.Section))
		}
		if diff := cmp.Diff(got, []string{"FR-2 5 [Cart Totals]", "FR-1 10 [Cart Pay]"}); diff != "" {
			t.Errorf("%s (-got +want):\n%s", name, diff)
		}
	}
	checkOutlines(t, registry.Reading{Where: map[string][]string{"tier": {"2"}}}, map[string][]string{
		"where": {spec, "FR-1: b\n\nTier: 2"},
	})
}

// Whatever the layout, each requirement is read at its line, with its own words and no other's.
func TestEveryRequirementOfProseKeepsItsWords(t *testing.T) {
	t.Attr("requirement", "PB-SRC-009")
	openings := rapid.SampledFrom([]string{
		"### %s: %s", "### 2.1 %s %s", "### ✅ **%s** - %s", "### %s\n\n%s", "## G\n\n- **%s**: %s", "## G\n\n1. %s — %s",
		"## G\n\n**%s:** %s", "## G\n\n- [ ] **%s** X%s",
	})
	details := rapid.SampledFrom([]string{
		"   %s", "\n   %s", "   - %s", "\n   1. %s", "\n   > %s", "\n   ```\n   %s\n   ```", "\n   | %s |\n   |-|",
	})
	seeded.Check(t, func(t *rapid.T) {
		content := "# Spec\n\n"
		var words [][]string
		for n := range rapid.IntRange(1, 5).Draw(t, "requirements") {
			own := []string{fmt.Sprintf("word%cx", 'a'+n)}
			content += fmt.Sprintf(openings.Draw(t, "opening"), fmt.Sprint("REQ-", n), own[0]) + "\n"
			for i, detail := range rapid.SliceOfN(details, 0, 3).Draw(t, "details") {
				own = append(own, fmt.Sprintf("word%c%c", 'a'+n, 'a'+i))
				content += fmt.Sprintf(detail, own[i+1]) + "\n"
			}
			content += "\n"
			words = append(words, own)
		}
		file, diags := readProse(content, registry.Reading{})
		if len(file.Requirements) != len(words) || len(diags) > 0 {
			t.Fatalf("%q gives %v and %v", content, file.Requirements, diags)
		}
		for n, r := range file.Requirements {
			isAtItsLine := strings.Contains(strings.Split(content, "\n")[r.Line-1], r.ID)
			hasAll := all(words[n], func(word string) bool { return strings.Contains(r.Statement(), word) })
			if !isAtItsLine || !hasAll || strings.Count(r.Statement(), "word") != len(words[n]) {
				t.Fatalf("%q gives %s at line %d as %q", content, r.ID, r.Line, r.Statement())
			}
		}
	})
}

func FuzzProse(f *testing.F) {
	f.Add("# R-1: a\n\n## 1.1 🔒 [R-1.1](x) b\n1. c\n\n- **FR-1 (x)**: d:\n  - Parent: R-1\n\n> FR 2 - e\n---\n")
	f.Add("### Requirement 1\n**User Story:** a\n#### Acceptance Criteria\n1. b\n   - c\n\n1.3 WHEN d\n### 2. e\n")
	f.Add("### T\n`req~a~1`\nStatus: draft\nb\n\nCovers:\n* `feat~c~2`\n\nNeeds: dsn\n---\n")
	f.Add("a --> b : req~a~1\n<!-- oft:off -->\n")
	f.Fuzz(func(t *testing.T, content string) {
		lines := 1 + strings.Count(content, "\n") + strings.Count(content, "\r")
		for _, numbered := range []bool{false, true} {
			file, diags := readProse(content, registry.Reading{Numbered: numbered})
			if len(file.Requirements) == 0 && diags.Err() == nil {
				t.Error("there are no requirements and no error")
			}
			for _, r := range file.Requirements {
				if r.ID == "" || r.Line < 1 || r.Line > lines {
					t.Errorf("%q is declared on line %d", r.ID, r.Line)
				}
			}
		}
	})
}
