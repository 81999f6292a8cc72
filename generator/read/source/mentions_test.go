package source

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/xuri/excelize/v2"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
)

// unread returns the warnings of a matrix in a project that declares REQ-1 and SYS-1.
func unread(name, content string) string {
	file, _ := ReadFile(fstest.MapFS{name: {Data: []byte(content)}}, name, registry.Reading{})
	return file.Mentions.Unread(name, trace.Declare([]string{"REQ-1", "SYS-1"})).Error()
}

func TestUnreadRequirements(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-046")
	const matrix = "| ID | Text |\n|-|-|\n| REQ-1 | a |\n\n"
	for _, rest := range []string{
		"- SYS-2: b", "1. **SYS-2** b", "* [x] `SYS-2` b", "> - _SYS-2_",
		"- [SYS‑2](x.md) b", "SYS-2: b", "<li>SYS-2</li>",
		"## 3.1 ✅ SYS-2 Encrypt", "###SYS-2 b", "SYS-2 b\n===", "## SYS-2: b\n### X-1: c",
		"| Req | Wording |\n|-|-|\n| SYS-2 | b |", "| # | Req |\n|-|-|\n| 1 | SYS-2 |",
		"| Old | ID | Text |\n|-|-|-|\n| SYS-2 | X-1 | b |",
		"## Removed accounts\n- SYS-2: b", "## Removed\n## More\n- SYS-2: b",
	} {
		if got := unread("m.md", matrix+rest); strings.Count(got, "opens with SYS-2,") != 1 {
			t.Errorf("%q gives %q", rest, got)
		}
	}
	for _, rest := range []string{
		"- SYS-1: b", "- See SYS-2", "- UTF-8 is used", "It is like\nSYS-2 was.",
		"```\n- SYS-2\n```", "<!--\n- SYS-2\n-->",
		"## 5. Removed requirements\n- SYS-2: b",
	} {
		if got := unread("m.md", matrix+rest); got != "" {
			t.Errorf("%q gives %q", rest, got)
		}
	}
	if got := unread(
		"m.csv",
		"\"SYS-2\";b\nID;Text\nREQ-1;a\n",
	); !strings.HasPrefix(
		got,
		"m.csv:1: warning",
	) {
		t.Errorf("a row above the header gives %q", got)
	}
	book := excelize.NewFile()
	_, err := book.NewSheet("More")
	var out strings.Builder
	err = errors.Join(
		err,
		book.SetSheetRow(
			"Sheet1",
			"A1",
			&[]any{"ID", "Text"},
		),
		book.SetSheetRow("Sheet1", "A2", &[]any{"REQ-1", "a"}),
		book.SetSheetRow("More", "B3", &[]any{"SYS-2", "b"}),
		book.Write(&out),
	)
	got := unread("m.xlsx", out.String())
	if err != nil || !strings.HasPrefix(got, "m.xlsx:3: warning: in the sheet More") {
		t.Errorf("another sheet gives %q, %v", got, err)
	}
}
