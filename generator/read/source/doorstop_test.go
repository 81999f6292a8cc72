package source

import (
	"fmt"
	"slices"
	"testing"

	"github.com/provedby/provedby/generator/read/registry"
)

var doorstopTree = []string{
	"r/.doorstop.yml", "settings: {prefix: REQ}\nattributes: {reviewed: [limit]}",
	"r/REQ001.yml", "level: 2.10\nheader: Stop\ntext: It **stops**.\nlimit: 5 ml\nowner: Ann\nreviewed: abc=\nref: ''",
	"r/REQ002.yml", "level: 2.0\nnormative: false\ntext: |\n  Safety\n\n  About it.\n",
	"r/REQ003.yml", "level: 2.9\nderived: true\ntext: b\nlinks:\n- REQ001: abc=\n- REQ002: null\n- REQ004\n",
	"r/REQ004.yml", "active: no\ntext: Gone.",
	"r/more/REQ005.yaml", "level: 3\ntext: c",
	"r/index.yml", "initial: 1.0",
	"r/README.md", "# About",
	"r/sw/.doorstop.yml", "settings: {prefix: SW, sep: '-', parent: REQ, itemformat: markdown}",
	"r/sw/SW-PUMP.md", "---\nlinks: [REQ001]\n---\n\n# Pump\n\nIt pumps.\n\n---\n",
	"r/old/.doorstop.yml", "settings: {prefix: OLD}",
	"r/old/.doorstop.skip", "",
	"r/old/OLD1.yml", "text: d",
}

var doorstopTop = []string{
	"r/REQ003.yml:1 [REQ Safety] REQ003: b {Derived: marked as derived in Doorstop} {Parents: REQ001} " +
		"{Refers to: REQ002, REQ004}",
	"r/REQ001.yml:1 [REQ Safety] REQ001: Stop\n\nIt **stops**.\n\nlimit:\n5 ml {limit: 5 ml} {owner: Ann}",
	"r/more/REQ005.yaml:1 [REQ] REQ005: c",
}

func doorstopOf(name, content string) []string { return []string{".doorstop.yml", "", name, content} }

var doorstopCases = []toolCase{
	{
		name: "a tree", files: doorstopTree,
		want: append(doorstopTop, "r/sw/SW-PUMP.md:1 [SW] SW-PUMP: Pump\n\nIt pumps.\n\n--- {Parents: REQ001}"),
	},
	{name: "a child apart", files: doorstopTree, named: registry.Reading{Apart: []string{"r", "r/sw"}}, want: doorstopTop},
	{name: "a slip in a flag", files: doorstopOf("REQ1.yml", "text: a\nactive: ture"), want: []string{
		`REQ1.yml:2: error: active is "ture"`,
	}},
	{name: "a slip in a level", files: doorstopOf("REQ1.yml", "level: 1,2"), want: []string{`REQ1.yml:1: error: "1,2"`}},
	{name: "open front matter", files: doorstopOf("REQ1.md", "---\na: b\n"), want: []string{"REQ1.md:1: error: the attr"}},
	{name: "a conflict", files: doorstopOf("REQ1.yml", "<<<<<<< HEAD\n"), want: []string{"REQ1.yml:1: error: line 1 is"}},
}

func TestDoorstop(t *testing.T) {
	t.Attr("requirement", "PB-SRC-032")
	checkToolCases(t, doorstopCases)
	checkRoundTrip(t, func(all []drawnRequirement) []string {
		files := []string{".doorstop.yml", ""}
		for _, r := range all {
			files = append(files, r.id+".yml", fmt.Sprintf("text: %q\nlinks: [%s]\n", r.text, r.parent))
		}
		return files
	})
}

func TestDoorstopTellsWhatItRead(t *testing.T) {
	file, _ := ReadFile(filesOf(doorstopTree...), "r", registry.Reading{})
	want := []string{
		"r/.doorstop.yml", "r/REQ001.yml", "r/REQ002.yml", "r/REQ003.yml", "r/REQ004.yml", "r/more/REQ005.yaml",
		"r/sw/.doorstop.yml", "r/sw/SW-PUMP.md",
	}
	if !slices.Equal(file.Files, want) || len(file.Others) != 2 {
		t.Errorf("got %v and the others %v, want %v and two others", file.Files, file.Others, want)
	}
}

func FuzzDoorstopYAML(f *testing.F) { fuzzTool(f, doorstopCases, "REQ1.yml", ".doorstop.yml", "") }

func FuzzDoorstopMarkdown(f *testing.F) { fuzzTool(f, doorstopCases, "REQ1.md", ".doorstop.yml", "") }
