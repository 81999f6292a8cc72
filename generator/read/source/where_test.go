package source

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
)

// readIDs returns the IDs of a source, and then its diagnostics with those of unread requirements.
func readIDs(name, content string, named registry.Reading) (ids string, diags trace.Diagnostics) {
	file, diags := ReadFile(fstest.MapFS{name: {Data: []byte(content)}}, name, named)
	var found []string
	for _, r := range file.Requirements {
		found = append(found, r.ID)
	}
	return strings.Join(found, " "), append(diags, file.Mentions.Unread(name, trace.Declare(found))...)
}

func TestWhere(t *testing.T) {
	t.Attr("requirement", "PB-SRC-001, PB-SRC-011")
	const sheet = "ID,Text,Item type,Tags\nR-1,a,Requirement,\"ui, Safety\"\n,Scope,Heading,\nR-2,b,REQUIREMENT,\n" +
		"R-3,c,Note,safety\n"
	const stories = "| ID | Text | Status |\n|-|-|-|\n| R-1 | a | **done** |\n| R-2 | b | draft |\n\n" +
		"### R-2: In detail\n\n- R-2 is open\n\n### R-3: c\nStatus: Done\n\n### R-4: d\n"
	const slips = "ID,Text,Kind\nR-1,a,Constraint\nR-2,b,Constriant\nR-3,c,Constraints\nR-4,d,Non functional\n" +
		"R-5,e,non-functional\nR-6,f,Class A\nR-7,g,Class B\nR-8,h,Approved\nR-9,i,Unapproved\n"
	type where = map[string][]string
	for _, tt := range []struct {
		name, content string
		where         where
		ids, message  string
	}{
		{"m.csv", sheet, where{"item_type": {"requirement"}}, "R-1 R-2", ""},
		{"m.csv", sheet, where{"Tags": {"safety"}}, "R-1 R-3", ""},
		{"m.csv", sheet, where{"Item type": {"Requirement", "Note"}, "Tags": {""}}, "R-2", ""},
		{"m.md", stories, where{"Status": {"done"}}, "R-1 R-3", ""},
		{"m.csv", sheet, where{"Type": {"Note"}}, "", `no such column; choose from "ID", "Text", "Item type", "Tags"`},
		{"m.csv", sheet, where{"Item type": {"Req"}}, "", `Item type is "Requirement", "Heading", "REQUIREMENT"`},
		{"m.csv", sheet, where{"Item type": {"Note", "Requiremet"}}, "R-3", `whose Item type is "Requirement", "REQ`},
		{"m.csv", slips, where{"Kind": {"Constraint"}}, "R-1", `whose Kind is "Constriant", "Constraints", and`},
		{"m.csv", slips, where{"Kind": {"Non functional"}}, "R-4", `whose Kind is "non-functional", and`},
		{"m.csv", slips, where{"Kind": {"Class A", "Approved"}}, "R-6 R-8", ""},
	} {
		ids, diags := readIDs(tt.name, tt.content, registry.Reading{Where: tt.where})
		diags = slices.DeleteFunc(diags, func(d trace.Diagnostic) bool { return d.Code == "unfiltered-table" })
		if ids != tt.ids || !strings.Contains(diags.Error(), tt.message) || len(diags) != min(1, len(tt.message)) {
			t.Errorf("%v: got %q and %v, want %q and %q", tt.where, ids, diags, tt.ids, tt.message)
		}
	}
}

func TestKindsOfFileAndHeader(t *testing.T) {
	t.Attr("requirement", "PB-SRC-002")
	const matrix = "| ID | Text |\n|-|-|\n| R-1 | a |\n"
	for _, tt := range []struct{ name, content, ids, code, message string }{
		{"m.csv", "UID,STATEMENT\nREQ 001,a\n", "REQ 001", "", ""},
		{"m.csv", "Summary,Issue key,Issue id\na,SHOP-1,10001\n", "SHOP-1", "", ""},
		{"m.TXT", matrix, "R-1", "", ""},
		{"m.rst", matrix, "R-1", "", ""},
		{"m.rst", "Title\n=====\n", "", CodeUnknownKind, "m.rst is no kind of file"},
		{"m.docx", "PK\x00", "", CodeUnknownKind, "m.docx is no kind of file"},
		{"m.csv", "Lastenheft\nNummer;Wortlaut\nB-1;a\n", "", "not-a-matrix", `headers are "Nummer", "Wortlaut";`},
		{"m.md", "| Nummer | Wortlaut |\n|-|-|\n| 1 | a |\n", "", CodeEmpty, `headers are "Nummer", "Wortlaut";`},
		{"m.md", "| ID | Requiremnet |\n|-|-|\n| R-1 | a |\n", "", "not-a-matrix", "Requiremnet"},
		{"README.md", "# Read me\n", "", CodeEmpty, "has no rows"},
	} {
		ids, diags := readIDs(tt.name, tt.content, registry.Reading{})
		var codes []string
		for _, d := range diags {
			codes = append(codes, d.Code)
		}
		diff := cmp.Diff([]string{ids, strings.Join(codes, " ")}, []string{tt.ids, tt.code})
		if diff != "" || !strings.Contains(diags.Error(), tt.message) {
			t.Errorf("%s %q: %v (-got +want):\n%s", tt.name, tt.content, diags, diff)
		}
	}
}
