package store_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/store"
	"github.com/provedby/provedby/internal/gittest"
)

// linkable writes a project with the requirement R-1, some passing tests of a.js, and a coverage document.
func linkable(t *testing.T, coverageFile, coverage string, titles ...string) string {
	var records []map[string]string
	for _, title := range titles {
		records = append(records, map[string]string{"test": title, "suite": "unit", "status": "pass", "file": "a.js"})
	}
	set, _ := json.Marshal(map[string]any{"module": "app", "records": records})
	files := map[string]string{
		"provedby.yaml": "modules: [{module: app, title: App, matrix: app.md}]\n" +
			"paths: {coverage: '<module>-" + coverageFile + "'}",
		"app.md":                          "| ID | Requirement |\n|---|---|\n| R-1 | One. |\n| R-2 | Two. |\n",
		"docs/evidence/app/evidence.json": string(set),
	}
	if coverage != "" {
		files["app-"+coverageFile] = coverage
	}
	dir := t.TempDir()
	gittest.Write(t, dir, files)
	return dir
}

func TestLinkWritesARowInTheStyleOfItsFile(t *testing.T) {
	t.Attr("requirement", "PB-ADOPT-012")
	utf16 := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	const plain = "| ID | Test |\n|---|---|\n| R-2 | old |\n"
	const section = "## Unit evidence\n\n| Requirement ID | Test |\n|---|---|\n| R-1 | new |\n"
	// What stands between « and » is to be added.
	for name, marked := range map[string]string{
		"none.md":     "«# App requirement coverage\n\n" + section + "»",
		"prose.md":    "# Ours\n\n" + plain + "«| R-1 | new |\n»\nNotes.\n",
		"unended.md":  "| ID | Test |\n|---|---|\n| R-2 | old |«\n| R-1 | new |\n»",
		"empty.md":    "| ID | Test |\n| --- | --- |\n«| R-1 | new |\n»",
		"aligned.md":  "| ID    | Test   |\n| ----- | ------ |\n| `R-2` | `old`  |\n«| `R-1` | `new`  |\n»",
		"bare.md":     "Test | ID\n---|---\nold | R-2\n«new | R-1\n»",
		"columns.md":  "| ID | Issue | Test file | Test |\n|---|---|---|---|\n«| R-1 |  | a.js | new |\n»",
		"quoted.md":   "> | ID | Test |\n> |---|---|\n> | R-2 | old |\n«> | R-1 | new |\n»",
		"tiers.md":    "## Browser\n\n| ID | Test |\n|---|---|\n«\n" + section + "»",
		"windows.md":  "\ufeff| ID | Test |\r\n|---|---|\r\n| R-2 | old |\r\n«| R-1 | new |\r\n»\nMixed.\n",
		"utf16.md":    plain + "«| R-1 | new |\n»",
		"none.csv":    "«Requirement ID,Test\nR-1,new\n»",
		"german.csv":  "Title\r\nID;Notes;Test\r\nR-2;a, b, c;old\r\n«R-1;;new\r\n»",
		"unended.tsv": "ID\tTest\nR-2\told«\nR-1\tnew\n»",
	} {
		start, rest, _ := strings.Cut(marked, "«")
		added, end, _ := strings.Cut(rest, "»")
		before, want := start+end, start+added+end
		if name == "utf16.md" {
			before, want = utf16(before), utf16(want)
		}
		dir := linkable(t, name, before, "old", "new")
		linked, err := store.Link(t.Context(), dir, project.Options{}, store.LinkRequest{ID: "R-1", Test: "new"})
		if err != nil || linked.Verdict != "verified" {
			t.Errorf("%s: Link gives %+v, %v; want verified", name, linked, err)
		}
		got, _ := os.ReadFile(filepath.Join(dir, "app-"+name))
		if string(got) != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

// linkedTitles links R-1 to a test, and returns the titles that then trace to it.
func linkedTitles(t *testing.T, dir, test string) (titles []string, err error) {
	if _, err := store.Link(t.Context(), dir, project.Options{}, store.LinkRequest{ID: "R-1", Test: test}); err != nil {
		return nil, err
	}
	p, err := project.Open(dir, project.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, tr := range p.Requirement("R-1").Traces {
		titles = append(titles, tr.Test.Title)
	}
	slices.Sort(titles)
	return titles, nil
}

func TestLinkTakesATestWithItsCasesAndNoOther(t *testing.T) {
	t.Attr("requirement", "PB-ADOPT-006")
	titles := []string{
		"TestA", "TestA/x", "TestA/x/deep", "TestA/x_too", "TestAB", "adds", "adds (twice)", "a|b", "two\nlines",
		"test_p[1]", "test_p[2]", "calls test_p", "join 1", "join 2", "join works", "none", "=sum *", "=sum all",
	}
	for test, want := range map[string][]string{
		"TestA":      {"TestA", "TestA/x", "TestA/x/deep", "TestA/x_too"},
		"TestA/x":    {"TestA/x", "TestA/x/deep"},
		"adds":       {"adds"},
		"twice":      {"adds (twice)"},
		"a|b":        {"a|b"},
		"two\nlines": {"two\nlines"},
		"test_p":     {"test_p[1]", "test_p[2]"},
		"test_p[2]":  {"test_p[2]"},
		"join *":     {"join 1", "join 2"},
		"none":       {"none"},
		"=sum *":     {"=sum *"},
	} {
		for _, file := range []string{"c.md", "c.csv"} {
			got, err := linkedTitles(t, linkable(t, file, "", titles...), test)
			if err != nil || !cmp.Equal(got, want) {
				t.Errorf("in %s, %q links %q, %v; want %q", file, test, got, err, want)
			}
		}
	}
}

func TestLinkOfAnyTitleTracesItOrWritesNothing(t *testing.T) {
	t.Attr("requirement", "PB-ADOPT-006")
	pieces := []string{"a", "b", " ", "|", `\`, "`", `"`, "*", "^", "$", "::", "\n", "<!-- provedby:generated -->"}
	title := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 4), func(parts []string) string {
		return strings.TrimSpace("a" + strings.Join(parts, ""))
	})
	rapid.Check(t, func(r *rapid.T) {
		titles := rapid.SliceOfNDistinct(title, 1, 5, rapid.ID).Draw(r, "titles")
		dir := linkable(t, "c.md", "", titles...)
		got, err := linkedTitles(t, dir, titles[0])
		if _, statErr := os.Stat(filepath.Join(dir, "app-c.md")); err != nil && statErr == nil {
			r.Errorf("Link wrote a file, and failed: %v", err)
		}
		if err == nil && !cmp.Equal(got, titles[:1]) {
			r.Errorf("%q links %q", titles[0], got)
		}
	})
}
