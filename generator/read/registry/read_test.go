package registry

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

func readText(name, content string) (*Registry, string) {
	r, diags := Read(fstest.MapFS{name: {Data: []byte(content)}}, "")
	return r, diags.Sorted().Error()
}

func TestFaultsAreReportedTogether(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-014, PB-MODEL-022")
	_, got := readText("provedby.yaml", `siteTitel: A
modules:
  - module: app
    matirx: app.md
    status: done
  - {module: App, hero: ../x.png}
  - {module: ../up, experimental: maybe}
suites: {id: x}
`)
	want := []string{
		`provedby.yaml:1: error: unknown key "siteTitel"; did you mean "siteTitle"?`,
		`provedby.yaml:4: error: unknown key "matirx"; did you mean "matrix"?`,
		`provedby.yaml:5: error: "done" is no status; use available or planned`,
		`provedby.yaml:6: error: ../x.png leads out of its folder; write a relative path with no ".."`,
		`provedby.yaml:6: error: module App is already listed on line 3; give one of the two a new name`,
		`provedby.yaml:7: error: "../up" cannot name a module; set ` + "`module:`" +
			` to letters, digits, dots, dashes and underscores`,
		`provedby.yaml:7: error: modules.2.experimental has the wrong kind of value; write true or false`,
		`provedby.yaml:8: error: suites has the wrong kind of value; write a list, each item after a dash`,
	}
	if diff := cmp.Diff(strings.Split(got, "\n"), want); diff != "" {
		t.Errorf("(-got +want):\n%s", diff)
	}
}

func TestDefaultsDependOnTheFile(t *testing.T) {
	for name, tt := range map[string][2]string{
		"provedby.yaml": {"version: 1.10\nx-base: &b {matrix: a.md}\nmodules: [{module: a, <<: *b, prefixes: A}]",
			"1.10 once docs/site [] a.md [A]"},
		"config.yaml": {"\ufeffcomponents:\r\n- module: a\r\n  matrix: sub\\a.md\r\n", " once . [] sub/a.md []"},
		"site/config.json": {"{\n\t\"version\": \"\\ud83d\\ude00\\/\",\n\t\"other\": 1,\n" +
			"\t\"displays\": [{\"module\": \"a\", \"paths\": [], \"hero\": null}]}", "😀/ copy docs/site [hero demo api]  []"},
	} {
		r, faults := readText(name, tt[0])
		if r == nil {
			t.Fatalf("%s: %s", name, faults)
		}
		if got := fmt.Sprintf(
			"%s %s %s %v %s %v",
			r.Version,
			r.Shared,
			r.Paths.Site,
			r.Done,
			r.Modules[0].Matrix,
			r.Modules[0].Prefixes,
		); got != tt[1] {
			t.Errorf("%s: got %q, want %q", name, got, tt[1])
		}
	}
}

func TestJSONAsPeopleTypeIt(t *testing.T) {
	for content, want := range map[string]string{
		`{"modules": [{"module": "a"},],}`:         "",
		"{\n\"modules\": [{\"module\": \"a b\"}]}": "site/config.json:2: error: \"a b\" cannot name",
		"{\n// the parts\n\"modules\": []}":        "site/config.json:2: error: the JSON is broken",
		"{\"modules\": [],\n\"modules\": []}":      "already defined at line 1",
		"":                                         "is empty",
	} {
		r, got := readText("site/config.json", content)
		if (r != nil) != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", content, got, want)
		}
	}
}

func TestUnusableRegistries(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-024")
	wide := "x-a: &a [" + strings.Repeat(
		"a,",
		2000,
	) + "]\nx-m: &m {module: a, prefixes: *a}\nmodules: [" + strings.Repeat(
		"*m,",
		2000,
	) + "]"
	for content, want := range map[string]string{
		"":                         "is empty",
		"siteTitle: a":             "lists no module",
		"modules:\n\t- a":          ":2: error: found character",
		"modules: []\nmodules: []": "already defined",
		"repoUrl: https://me:secret@example.org/a": "no credentials",
		wide: "over 1000000 values",
	} {
		if r, got := readText(
			"config.yaml",
			content,
		); r != nil || !strings.Contains(got, want) ||
			strings.Contains(got, "secret") {
			t.Errorf("%.40q: got %.200q, want %q", content, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(
		"modules: [&a {module: a, tests: [x/**], api: {go: .}}]\ntags: {a: [b]}\nrunner: {provider: github}",
	)
	f.Fuzz(func(t *testing.T, content string) {
		for _, name := range Names[1:] {
			if r, faults := readText(
				name,
				content,
			); (r == nil) != strings.Contains(faults, "error") ||
				(r != nil && len(r.Modules) == 0) {
				t.Errorf("%s: got %v with %q", name, r, faults)
			}
		}
	})
}
