package source

import (
	"testing"

	"github.com/provedby/provedby/generator/read/registry"
)

func TestAParentNeedsNoLabel(t *testing.T) {
	t.Attr("requirement", "PB-SRC-012")
	for text, want := range map[string]string{
		"## R-1: a\n\nDerived from UN-2.":                              "UN-2",
		"## R-1: a\n\n**Traces to** UN-1, UN-2":                        "UN-1, UN-2",
		"## R-1: a (Parent: UN-1)":                                     "UN-1",
		"## R-1: a\n\nIt stops (mitigates HAZ-3).":                     "HAZ-3",
		"- R-1: It stops. (Parent: UN-1)":                              "UN-1",
		"- R-1: It stops.\n  - Refines UN-1":                           "UN-1",
		"## R-1: a\n\n### Parents\n\n- UN-1\n- UN-2\n\n### More\nUN-3": "UN-1\nUN-2",
		"## R-1: a\n\nParent: UN-1":                                    "UN-1",
		"## R-1: a\n\n## Parents\n\n- UN-1":                            "",
		"## R-1: a\n\nThe lid\ncovers UN-1.":                           "",
		"## R-1: a\n\nCovers UN-1 in part only.":                       "",
		"## R-1: a\n\nCovers RS-232.":                                  "",
		"## R-1: a\n\nIt stops (see UN-1).":                            "",
		"## R-1: a\n\nNot derived from UN-1.":                          "",
	} {
		file, diags := readProse(text+"\n", registry.Reading{})
		if len(diags) > 0 || len(file.Requirements) != 1 {
			t.Fatalf("%q gives %v and %v", text, file.Requirements, diags)
		}
		if got := file.Requirements[0].ParentIDs; got != want {
			t.Errorf("%q has the parents %q, want %q", text, got, want)
		}
	}
}
