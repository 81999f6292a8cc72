package project

import "testing"

func TestAColumnThatTheRegistryNamesIsNotLostUnseen(t *testing.T) {
	t.Attr("requirement", "PB-SRC-001")
	files := table("needs.md", "UN-1") +
		"-- app.md --\n| ID | Requirement | Need | Case | Kind |\n|-|-|-|-|-|\n| R-1 | a | UN-1 | n/a | Shall |\n"
	with := func(app, more string) []string {
		return []string{files, modules("{module: n, matrix: needs.md}", "{module: a, matrix: app.md"+app+"}") + more}
	}
	const both = "UN-1[n] R-1[a]"
	checkSources(t, []sourceCase{
		{name: "named for all", files: with("", "columns: {parents: [Need], tests: Case}\n"), want: both},
		{name: "parents", files: with(", columns: {parents: [Ned]}", ""), want: both + " no-column@provedby.yaml"},
		{name: "tests", files: with(", columns: {tests: Kase}", ""), want: both + " no-column@provedby.yaml"},
		{
			name:  "where",
			files: []string{files, modules("{module: a, matrix: [app.md, needs.md], where: {Kind: Shall}}")},
			want:  "R-1[a] unfiltered-table@needs.md",
		},
	})
}
