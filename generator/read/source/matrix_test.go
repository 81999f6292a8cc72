package source

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"github.com/provedby/provedby/generator/read/registry"
)

// readLines returns a line for each requirement, and then for each diagnostic.
func readLines(name, content string, named registry.Reading) (lines []string) {
	requirements, diags := Read(fstest.MapFS{name: {Data: []byte(content)}}, name, named)
	for _, r := range requirements {
		var columns []string
		for _, c := range r.Columns {
			columns = append(columns, "{"+c.Name+" "+c.Value+"}")
		}
		lines = append(
			lines,
			fmt.Sprintf(
				"%d %s: %s [%s|%s] %v",
				r.Line,
				r.ID,
				r.Text,
				r.EvidenceType,
				r.Status,
				columns,
			),
		)
	}
	for _, d := range diags {
		lines = append(lines, fmt.Sprintf("%d %s %s", d.Line, d.Severity, d.Code))
	}
	return lines
}

func TestTables(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-010")
	const slips = "### S-1: a\n\n### S-2 b\n\n###S-3: c\n\n### S-4\n\n### S-1 in detail\n\n### Q3 plans"
	for _, tt := range []struct {
		name, content string
		named         registry.Reading
		want          []string
	}{
		{
			name:    "columns in any order and case",
			content: "| title | TYPE | Req. ID | Requirement | status |\n|-|-|-|-|-|\n| t | `unit` | **R-1** | a | **Draft** |",
			want:    []string{"3 R-1: a [unit|Draft] [{title t} {TYPE `unit`} {status **Draft**}]"},
		},
		{
			name: "named columns", content: "| # | Need |\n|-|-|\n| 1.1 | a |",
			named: registry.Reading{Columns: registry.Columns{ID: "#", Text: "need"}},
			want:  []string{"3 1.1: a [|] []"},
		},
		{
			name:    "rows that are no requirement",
			content: "| ID | Text |\n|-|-|\n| **Login** | |\n| | a |\n| R-1, R-2 | b |\n| R-3 | |",
			want:    []string{"6 R-3:  [|] []", "3 warning label-row", "4 error bad-id", "5 error bad-id", "6 warning no-text"},
		},
		{
			name:    "a misspelt header",
			content: "| ID | Text |\n|-|-|\n| R-1 | a |\n\n| ID | Requiremnet |\n|-|-|\n| R-2 | b |",
			want:    []string{"3 R-1: a [|] []", "5 error not-a-matrix"},
		},
		{
			name:    "a table of something else",
			content: "| ID | Text |\n|-|-|\n| R-1 | a |\n\n| ID | Owner |\n|-|-|\n| R-1 | b |",
			want:    []string{"3 R-1: a [|] []"},
		},
		{
			name: "rows that have lost their header",
			content: "| ID | Text |\n|-|-|\n| R-1 | a |\n\n| R-2 | b |\n|-|-|\n| R-3 | c |\n\n| R-1 | In detail |\n|-|-|\n" +
				"| Owner | Ann |",
			want: []string{"3 R-1: a [|] []", "5 error not-a-matrix"},
		},
		{
			name:    "a struck ID, and a dated heading",
			content: "| ID | Text |\n|-|-|\n| ~~R-1~~ | a |\n\n## 2027-03-31: Changes\nNone.",
			want:    []string{"3 R-1: a [|] []"},
		},
		{
			name:    "slips in the headings of stories",
			content: slips,
			want: []string{
				"1 S-1: a [|] [{Statement in detail}]", "3 S-2: b [|] [{Statement ###S-3: c}]", "7 S-4:  [|] []",
				"5 error bad-story", "7 warning no-text",
			},
		},
		{
			name:    "the same slips beside a table",
			content: slips + "\n\n| ID | Text |\n|-|-|\n| R-1 | a |",
			want: []string{
				"15 R-1: a [|] []", "1 S-1: a [|] [{Statement in detail}]",
				"3 error bad-story", "7 error bad-story", "5 error bad-story",
			},
		},
		{name: "no rows", content: "| ID | Text |\n|-|-|\n", want: []string{"1 error empty-matrix"}},
		{name: "nothing", want: []string{"1 error empty-matrix"}},
	} {
		if diff := cmp.Diff(readLines("m.md", tt.content, tt.named), tt.want); diff != "" {
			t.Errorf("%s (-got +want):\n%s", tt.name, diff)
		}
	}
}

const catalog = `# Stories

## G1: Find a product

### P1-G1-S1: A shopper searches

- **Persona:** First-time shopper
- Severity high

Status updates are prose.

**Given** a catalog
that holds a kettle
When the shopper searches
Then it is listed
And it has a price

### **P1-G1-S2**: Gone
Status: withdrawn

## Notes
Given time, more will come.
`

func TestStories(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-013")
	want := []string{
		"5 P1-G1-S1: A shopper searches [|] [{Persona First-time shopper} {Severity high}" +
			" {Given a catalog that holds a kettle} {When the shopper searches} {Then it is listed and it has a price}" +
			" {Statement Status updates are prose.}]",
		"18 P1-G1-S2: Gone [|withdrawn] [{Status withdrawn}]",
	}
	if diff := cmp.Diff(readLines("m.md", catalog, registry.Reading{}), want); diff != "" {
		t.Errorf("(-got +want):\n%s", diff)
	}
	mixed := "## 3.1: Login\n\n| ID | Text |\n|-|-|\n| R-1 | a |\n\n### R-1: In detail\nGiven b\n\n### R-2: c\n"
	want = []string{"5 R-1: a [|] [{Statement In detail\n\nGiven b}]", "10 R-2: c [|] []"}
	if diff := cmp.Diff(readLines("m.md", mixed, registry.Reading{}), want); diff != "" {
		t.Errorf("beside a table (-got +want):\n%s", diff)
	}
}

func TestASheetWithAMisspeltHeader(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-010")
	book := excelize.NewFile()
	_, err := book.NewSheet("More")
	var out strings.Builder
	if err := errors.Join(
		err,
		book.SetSheetRow(
			"Sheet1",
			"A1",
			&[]any{"ID", "Text"},
		),
		book.SetSheetRow("Sheet1", "A2", &[]any{"R-1", "a"}),
		book.SetSheetRow("More", "A3", &[]any{"ID", "Reqirement"}),
		book.Write(&out),
	); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(
		readLines("m.xlsx", out.String(), registry.Reading{}),
		[]string{"2 R-1: a [|] []", "3 error not-a-matrix"},
	); diff != "" {
		t.Errorf("(-got +want):\n%s", diff)
	}
}

func FuzzRead(f *testing.F) {
	for _, content := range []string{catalog, "> ID | Text\n> -|-\n> R-1 | a\n\nT\n===", "x\nID;Text\nR-1;\"a\"\"\";\n"} {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, name := range []string{"m.md", "m.csv"} {
			requirements, diags := Read(
				fstest.MapFS{name: {Data: []byte(content)}},
				name,
				registry.Reading{},
			)
			if len(requirements) == 0 && diags.Err() == nil {
				t.Errorf("%s has no rows and no error", name)
			}
			for _, r := range requirements {
				if r.ID == "" || r.Line < 1 ||
					r.Line > 1+strings.Count(content, "\n")+strings.Count(content, "\r") {
					t.Errorf("%s declares %q on line %d", name, r.ID, r.Line)
				}
			}
		}
	})
}
