package source

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/generator/read/registry"
)

// Outside a table, each declaration may have other fields, in another order and file.
func TestDeclarationsNeedNotShareAHeader(t *testing.T) {
	c := newCollector("reqs", registry.Reading{Columns: registry.Columns{Statement: []string{"Limit", "Lmit"}}})
	for i, fields := range [][2]string{
		{"id,text,status", "R-1,a,draft"},
		{"limit,Verification method,Title,Key", "5 ml,UI,b,R-2"},
		{"id,owner", "R-3,Ann"},
		{"text", "d"},
	} {
		names, values := strings.Split(fields[0], ","), strings.Split(fields[1], ",")
		c.add(declaration{file: fmt.Sprint("f", i), line: 7, names: names, values: values})
	}
	file, diags := c.finish("")
	var got []string
	for _, r := range file.Requirements {
		got = append(
			got,
			fmt.Sprintf(
				"%s:%d %s %q [%s|%s]",
				r.File,
				r.Line,
				r.ID,
				r.Statement(),
				r.EvidenceType,
				r.Status,
			),
		)
	}
	for _, d := range diags {
		got = append(got, fmt.Sprintf("%s:%d %s", d.File, d.Line, d.Code))
	}
	want := []string{
		`f0:7 R-1 "a" [|draft]`, `f1:7 R-2 "b\n\nlimit:\n5 ml" [UI|]`, `f2:7 R-3 "" [|]`,
		"f2:7 no-text", "f3:7 bad-id", "reqs:1 no-column",
	}
	if diff := cmp.Diff(got, want); diff != "" {
		t.Errorf("(-got +want):\n%s", diff)
	}
}
