package source

import (
	"testing"

	"github.com/provedby/provedby/generator/read/registry"
)

func TestATableOfAttributesUnderAHeadingIsRead(t *testing.T) {
	t.Attr("requirement", "PB-SRC-003")
	for rows, want := range map[string][2]string{
		"|Field|Value|\n|-|-|\n|**Parent:**|UN-1<br>UN-2|\n|Verification Method|Inspection|": {"UN-1\nUN-2", "Inspection"},

		"**Priority:** High | **Parent:** UN-1 | **Evidence Type**: browser": {"UN-1", "browser"},
		"Status: Draft · Parent: UN-1":                                       {"UN-1", ""},
		"| | |\n|-|-|\n|Traces to|[UN-1](n.md#un-1)|":                        {"UN-1", ""},
		"|Parent|UN-1|\n|-|-|\n|Priority|High|":                              {"UN-1", ""},
		"|Priority|Satisfies|Evidence Type|\n|-|-|-|\n|High|UN-1|browser|":   {"UN-1", "browser"},
		"|Key|Meaning|\n|-|-|\n|Parent|The folder above|\n|Status|Deleted|":  {"", ""},
		"|Node|Parent|\n|-|-|\n|N-2|N-1|\n|N-3|N-1|":                         {"", ""},
		"|Verification Method|Notes|\n|-|-|\n|Test|a|\n|Analysis|b|":         {"", ""},
	} {
		file, diags := readProse("## R-1: a\n\n"+rows+"\n\n## R-2: b\n", registry.Reading{})
		if len(diags) > 0 || len(file.Requirements) != 2 {
			t.Fatalf("%q gives %v and %v", rows, file.Requirements, diags)
		}
		r, next := file.Requirements[0], file.Requirements[1]
		if got := [2]string{r.ParentIDs, r.EvidenceType}; got != want || r.Status == "Deleted" || len(next.Columns) > 0 {
			t.Errorf("%q gives %q with the status %q, want %q", rows, got, r.Status, want)
		}
	}
}
