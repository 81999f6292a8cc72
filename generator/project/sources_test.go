package project

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/fixture"
)

// table is an archive of one Markdown matrix.
func table(file string, ids ...string) string {
	text := "-- " + file + " --\n| ID | Requirement |\n|---|---|\n"
	for _, id := range ids {
		text += "| " + id + " | It works. |\n"
	}
	return text
}

func modules(entries ...string) string {
	return "-- provedby.yaml --\nmodules:\n  - " + strings.Join(entries, "\n  - ") + "\n"
}

// summary lists the IDs with their modules, and then the diagnostics.
func summary(p *Project, err error) string {
	if err != nil {
		return err.Error()
	}
	var parts []string
	for _, r := range p.Requirements {
		parts = append(parts, fmt.Sprint(r.ID, r.Modules))
	}
	for _, d := range p.Diagnostics {
		parts = append(parts, d.Code+"@"+d.File)
	}
	return strings.Join(parts, " ")
}

type sourceCase struct {
	name  string
	files []string
	// want is all of the summary, and fault a part of the error.
	want, fault string
}

func checkSources(t *testing.T, cases []sourceCase) {
	t.Helper()
	for _, tt := range cases {
		t.Run(tt.name, func(t *testing.T) {
			p, err := Open(fixture.Dir(t, tt.files...), Options{})
			got := summary(p, err)
			if tt.fault == "" && got != tt.want {
				t.Errorf("got %s\nwant %s", got, tt.want)
			}
			if tt.fault != "" && (err == nil || !strings.Contains(got, tt.fault)) {
				t.Errorf("got %s\nwant the error %s", got, tt.fault)
			}
		})
	}
}

const notes = "-- docs/README.md --\n# Notes\n\nNothing is required here.\n"

func TestAMatrixOfSeveralFiles(t *testing.T) {
	t.Attr("requirement", "PB-SRC-050")
	docs := table("docs/10.md", "R-10") + table("docs/9.md", "R-9") + table("docs/a/b.md", "R-2") + notes
	with := func(matrix string, more ...string) []string {
		return append([]string{modules("{module: m, matrix: " + matrix + "}"), docs}, more...)
	}
	checkSources(t, []sourceCase{
		{name: "a glob, in natural order", files: with("docs/*.md"), want: "R-9[m] R-10[m]"},
		{name: "a folder", files: with("docs/"), want: "R-9[m] R-10[m] R-2[m]"},
		{name: "a list keeps its order", files: with("[docs/a, docs/10.md, docs/**]"), want: "R-2[m] R-10[m] R-9[m]"},
		{name: "an exclusion", files: with(`[docs, "!docs/a", "!**/9.md"]`), want: "R-10[m]"},
		{name: "the matrices folder comes first", files: with("'*.md'", table("matrices/x.md", "X-1")), want: "X-1[m]"},
		{
			name:  "** starts at the root",
			files: with("'**/b.md'", table("matrices/b.md", "X-1")), want: "R-2[m] X-1[m]",
		},
		{name: "a name that looks like a glob", files: with("'a [1].md'", table("a [1].md", "X-1")), want: "X-1[m]"},
		{name: "a hidden folder after a star", files: with("'*/.kiro/*.md'", table("a/.kiro/r.md", "X-1")), want: "X-1[m]"},
		{name: "a hidden folder that is named", files: with(".kiro/**", table(".kiro/s/r.md", "X-1")), want: "X-1[m]"},
		{
			name: "from the root, beside a folder of matrices",
			files: []string{
				"-- provedby.yaml --\npaths: {matrices: specs}\nmodules: [{module: m, matrix: [x.md, docs/9.md, TOP.md]}]\n",
				docs, table("specs/x.md", "X-1"), table("TOP.md", "T-1"),
			},
			want: "X-1[m] R-9[m] T-1[m]",
		},
		{
			name: "leftovers and provedby's own files are no sources",
			files: with("docs", table("docs/.old.md", "R-9"), table("docs/node_modules/x.md", "R-9"),
				table("docs/_site/9.md", "R-9"), "-- docs/_site/.provedby-site --\n-- docs/~$a.xlsx --\n-- docs/a.png --\n",
				`-- docs/requirements/m.json --`+"\n"+`{"module": "m", "requirements": {"R-9": "It works."}}`+"\n",
				"-- docs/waivers.md --\n| ID | Reason | Owner | Expires | Text |\n|-|-|-|-|-|\n| R-9 | a | b | 2999-01-01 | c |\n"),
			want: "R-9[m] R-10[m] R-2[m]",
		},
		{
			name:  "a column need be in only one file",
			files: with("docs, columns: {statement: Why}", "-- docs/w.csv --\nID,Requirement,Why\nW-1,a,b\n"),
			want:  "R-9[m] R-10[m] R-2[m] W-1[m]",
		},
		{name: "a column in no file", files: with("docs, columns: {statement: Why}"), fault: `names "Why"`},
		{name: "nothing at all", files: with("docs/R*.md"), fault: "declares no requirement"},
		{name: "a named file that is empty", files: with("[docs/9.md, docs/README.md]"), fault: "has no rows"},
		{name: "a missing entry", files: with("[docs/9.md, docs/*.csv]"), fault: "docs/*.csv of m is not in"},
		{name: "an ID in two files", files: with("docs", table("docs/z.md", "R-9")), fault: "at docs/9.md:3"},
	})
}

func TestNoFileVanishesFromAMatrix(t *testing.T) {
	t.Attr("requirement", "PB-SRC-051")
	with := func(more string) []string {
		return []string{modules("{module: m, matrix: docs}"), table("docs/a.md", "R-1"), more}
	}
	checkSources(t, []sourceCase{
		{name: "a Word file", files: with("-- docs/b.docx --\n"), want: "R-1[m] unread-file@docs/b.docx"},
		{name: "unknown headers", files: with("-- docs/b.csv --\nNummer,Wortlaut\nR-2,b\n"), fault: `"!docs/b.csv"`},
		{
			name:  "records with other keys",
			files: with("-- docs/b.yml --\n- {nr: R-2, soll: b}\n-- docs/c.yml --\nsee: R-1\n"),
			want:  "R-1[m] unread-requirement@docs/b.yml",
		},
		{name: "another encoding", files: with("-- docs/b.md --\n\xff\n"), fault: "docs/b.md:1"},
		{
			name:  "a file that only mentions an ID",
			files: with("-- docs/b.md --\n- R-2 must hold\n"), want: "R-1[m] unread-requirement@docs/b.md",
		},
	})
	dir := fixture.Dir(t, with(table("more/b.md", "R-2"))...)
	if err := os.Symlink("../more", filepath.Join(dir, "docs", "linked")); err != nil {
		t.Skip(err)
	}
	if got, want := summary(Open(dir, Options{})), "R-1[m] unread-file@docs/linked"; got != want {
		t.Errorf("with a link to a folder: got %s, want %s", got, want)
	}
}

func TestEachMatchIsAModule(t *testing.T) {
	t.Attr("requirement", "PB-SRC-052")
	specs := table("specs/10-pay/spec.md", "FR-1") + table("specs/9-cart/spec.md", "FR-1")
	const both = "9-cart/FR-1[9-cart] 10-pay/FR-1[10-pay]"
	const each = "{each: specs/*/spec.md}"
	checkSources(t, []sourceCase{
		{name: "files", files: []string{modules(each), specs}, want: both},
		{name: "folders", files: []string{modules("{each: specs/*/}"), specs, "-- specs/a.png --\n"}, want: both},
		{
			name:  "matches with the same name are one module",
			files: []string{modules("{each: specs/*/*.md}"), specs, table("specs/10-pay/x.md", "FR-2")},
			want:  both + " 10-pay/FR-2[10-pay]",
		},
		{
			name:  "a glob that matches nothing",
			files: []string{modules("{each: 'docs/{srs,sys}-*.md'}", "{each: docs/a*.md}"), table("docs/srs-b.md", "R-1")},
			fault: "docs/a*.md matches no source",
		},
		{
			name:  "a coverage document is no match",
			files: []string{modules("{each: docs/*.md}"), table("docs/b.md", "R-1"), "-- docs/b-coverage.md --\n"},
			want:  "b/R-1[b]",
		},
		{
			name: "safe names",
			files: []string{
				modules("{each: 's/**/r.md'}"),
				table("s/Über uns!/r.md", "R-1"), table("s/a/b/r.md", "R-1"), table("s/購物/r.md", "R-1"), table("s/r.md", "R-1"),
			},
			want: "a-b/R-1[a-b] s/R-1[s] Uber-uns/R-1[Uber-uns] 7c108e/R-1[7c108e]",
		},
		{
			name:  "a start for the names, and an exclusion",
			files: []string{modules(`{module: web, each: [specs/*/spec.md, "!specs/9-*"]}`), specs},
			want:  "web-10-pay/FR-1[web-10-pay]",
		},
		{
			name:  "one match listed by itself",
			files: []string{modules(each, "{module: 9-cart, matrix: specs/9-cart/spec.md}"), specs},
			want:  "10-pay/FR-1[10-pay] FR-1[9-cart]",
		},
		{name: "a name that is taken", files: []string{modules(each, "{module: 9-CART}"), specs},
			fault: "line 3 has that name"},
		{name: "an empty match", files: []string{modules(each), specs, "-- specs/x/spec.md --\n"}, fault: "has no rows"},
		{name: "no star", files: []string{modules("{each: specs}"), specs}, fault: "write a glob with a *"},
		{name: "two sources", files: []string{modules("{each: a/*, matrix: b.md}")}, fault: "has one source"},
	})
}

func TestTheModulesOfEachHaveTheEntrysKeys(t *testing.T) {
	t.Attr("requirement", "PB-SRC-052")
	p := mustLoad(t, modules("{each: 'pkg/*/spec.md', title: The <module>, tests: 'pkg/<module>/**', blurb: b}"),
		table("pkg/my cart/spec.md", "FR-1"), table("pkg/pay/spec.md", "FR-1"))
	m := p.Module("my-cart")
	if m.Title != "The my cart" || m.Blurb != "b" {
		t.Errorf("got the title %q and the blurb %q", m.Title, m.Blurb)
	}
	test := &trace.Test{Title: "FR-1 holds", File: "pkg/my cart/a_test.go", Tier: trace.TierUnit, Status: trace.Fail}
	p.Place(test)
	checkVerdicts(t, p.WithTests([]*trace.Test{test}), "my-cart/FR-1=failing pay/FR-1=untested")
}

func TestModulesReadOneFileEachInItsOwnWay(t *testing.T) {
	t.Attr("requirement", "PB-SRC-053")
	const all = "-- all.csv --\nID,Requirement,Level,Case\nA-1,a,sys,T1\nB-1,b,sw,T2\nC-1,c,\"sys, sw\",T3\n"
	with := func(a, b string) []string {
		return []string{modules("{module: a, matrix: all.csv, "+a+"}", "{module: b, matrix: all.csv, "+b+"}"), all}
	}
	checkSources(t, []sourceCase{
		{name: "where", files: with("where: {Level: sys}", "where: {Level: sw}"), want: "A-1[a] C-1[a b] B-1[b]"},
		{
			name:  "prefixes hold across settings",
			files: with("prefixes: A", "prefixes: B, numbered: true"), want: "A-1[a] C-1[a b] B-1[b]",
		},
		{
			name:  "scoped, by the prefixes of bare IDs",
			files: with("prefixes: [A, C], scoped: true", "prefixes: B, scoped: true"), want: "a/A-1[a] a/C-1[a] b/B-1[b]",
		},
	})
	p := mustLoad(t, with("prefixes: A", "prefixes: B, columns: {tests: Case}")...)
	for id, want := range map[string]string{"A-1": "", "B-1": "T2", "C-1": "T3"} {
		if got := p.Requirement(id).TestCell; got != want {
			t.Errorf("%s names the tests %q, want %q", id, got, want)
		}
	}
}

func TestADoorstopTreeIsReadOnce(t *testing.T) {
	t.Attr("requirement", "PB-SRC-050")
	const tree = `
-- reqs/.doorstop.yml --
settings: {prefix: REQ}
-- reqs/REQ001.yml --
text: a
-- reqs/assets/notes.pdf --
-- reqs/sw/.doorstop.yml --
settings: {prefix: SW, parent: REQ}
-- reqs/sw/SW001.yml --
text: b
`
	with := func(entries ...string) []string { return []string{modules(entries...), tree} }
	checkSources(t, []sourceCase{
		{name: "a folder", files: with("{module: m, matrix: reqs}"), want: "REQ001[m] SW001[m]"},
		{name: "a glob", files: with("{module: m, matrix: reqs/**}"), want: "REQ001[m] SW001[m]"},
		{name: "less a child", files: with(`{module: m, matrix: [reqs, "!reqs/sw"]}`), want: "REQ001[m]"},
		{
			name:  "a child in a module of its own",
			files: with("{module: m, matrix: reqs}", "{module: sw, matrix: reqs/sw}"), want: "REQ001[m] SW001[sw]",
		},
		{name: "each", files: with("{each: reqs/**/.doorstop.yml}"), want: "reqs/REQ001[reqs] sw/SW001[sw]"},
	})
}

func TestParentsNameModules(t *testing.T) {
	t.Attr("requirement", "PB-SRC-054")
	files := table("needs/a.md", "N-1") + "-- sw.csv --\nID,Requirement,Parent\nS-1,a,N-1\n"
	with := func(parents string) []string {
		sw := "{module: sw, matrix: sw.csv, parents: " + parents + "}"
		return []string{modules("{module: needs, each: needs/*.md}", sw), files}
	}
	checkSources(t, []sourceCase{
		{name: "a match", files: with("needs-a"), want: "needs-a/N-1[needs-a] S-1[sw]"},
		{name: "all matches", files: with("needs"), want: "needs-a/N-1[needs-a] S-1[sw]"},
		{name: "a slip", files: with("neds-a"), fault: `did you mean "needs-a"?`},
	})
}
