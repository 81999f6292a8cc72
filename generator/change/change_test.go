package change_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/gittest"
)

const evidenceDir = "docs/evidence/app/"

func shop(records string) map[string]string {
	return map[string]string{
		"provedby.yaml":               "modules: [{module: app, matrix: app.md}]",
		"matrices/app.md":             "| ID | Requirement |\n|---|---|\n| R-1 | It adds. |\n",
		evidenceDir + "evidence.json": `{"records": [` + records + `]}`,
	}
}

func compare(t *testing.T, dir string, opts project.Options) *change.Change {
	t.Helper()
	base, head, err := change.Open(t.Context(), dir, "main", opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = base.Close() })
	c, err := change.Compare(t.Context(), base, head)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestTestsArePaired(t *testing.T) {
	t.Attr("requirement", "PB-GATE-018")
	// records takes tests of the form "title/status/file/group".
	records := func(tests string) string {
		var list []string
		for test := range strings.FieldsSeq(tests) {
			f := strings.Split(test+"//", "/")
			list = append(
				list,
				fmt.Sprintf(
					`{"suite": "unit", "test": %q, "status": %q, "file": %q, "groups": %q}`,
					f[0],
					f[1],
					f[2],
					strings.Fields(f[3]),
				),
			)
		}
		return strings.Join(list, ",")
	}
	for _, tt := range []struct{ name, before, after, want string }{
		{"order is no change", "a/pass a/fail", "a/fail a/pass", ""},
		{"one of two equal titles goes", "a/pass a/pass", "a/pass", "a: removed, pass (unit);"},
		{
			"a record gains its file and group",
			"a/pass b/pass", "a/pass/x.js/G b/fail/x.js/G", "G › b: pass → fail (unit, x.js);",
		},
		{
			"it moves to another file",
			"a/pass/x.js", "a/pass/y.js", "a: removed, pass (unit, x.js);a: added, pass (unit, y.js);",
		},
		{
			"equal titles swap results",
			"a/pass/x.js a/fail/y.js", "a/fail/x.js a/pass/y.js", "a: pass → fail (unit, x.js);a: fail → pass (unit, y.js);",
		},
		{
			"its group is renamed",
			"a/pass/x.js/G", "a/pass/x.js/H", "G › a: removed, pass (unit, x.js);H › a: added, pass (unit, x.js);",
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			dir := gittest.New(t)
			gittest.Commit(t, dir, shop(records(tt.before)))
			gittest.Write(t, dir, shop(records(tt.after)))
			got := ""
			for _, section := range compare(t, dir, project.Options{}).Sections(nil) {
				for _, item := range section.Items {
					got += item.Name + ": " + item.Text + ";"
				}
			}
			if got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestScreenshotsAreComparedByContent(t *testing.T) {
	t.Attr("requirement", "PB-GATE-018")
	dir := gittest.New(t)
	gittest.Write(t, dir, shop(""))
	gittest.Commit(t, dir, map[string]string{
		".gitattributes":                "*.svg text eol=crlf",
		evidenceDir + "R-1-a.png":       "old",
		evidenceDir + "R-1-touched.png": "same",
		evidenceDir + "R-1-ends.svg":    "<svg/>\n",
	})
	gittest.Write(t, dir, map[string]string{evidenceDir + "R-1-a.png": "new", evidenceDir + "R-1-ends.svg": "<svg/>\r\n"})
	if err := os.Chtimes(filepath.Join(dir, evidenceDir, "R-1-touched.png"), time.Time{}, time.Unix(1e9, 0)); err != nil {
		t.Fatal(err)
	}
	c := compare(t, dir, project.Options{})
	if len(c.Screenshots) != 1 || c.Screenshots[0].ID != "R-1" {
		t.Fatalf("the screenshots are %+v, want one of R-1", c.Screenshots)
	}
	if before, after, err := c.Pictures(c.Screenshots[0]); string(before) != "old" || string(after) != "new" {
		t.Errorf("Pictures = %q, %q, %v; want old and new", before, after, err)
	}
	link := func(r *trace.Requirement) string { return "app/evidence.html#" + r.ID }
	if got := c.Markdown(
		change.MarkdownOptions{Link: link},
	); !strings.Contains(
		got,
		"(<app/evidence.html#R-1>): changed",
	) {
		t.Errorf("the Markdown does not link the row:\n%s", got)
	}
}

func TestOptionsThatTheRefLacks(t *testing.T) {
	t.Attr("requirement", "PB-GATE-022")
	dir := gittest.New(t)
	gittest.Commit(t, dir, shop(""))
	gittest.Write(
		t,
		dir,
		map[string]string{
			"qa/new.yaml":  shop("")["provedby.yaml"],
			"specs/app.md": "| ID | Requirement |\n|---|---|\n| R-2 | It prints. |\n",
		},
	)
	c := compare(
		t,
		dir,
		project.Options{Config: filepath.Join(dir, "qa", "new.yaml"), Matrices: filepath.Join(dir, "specs")},
	)
	if len(c.Requirements) != 2 || c.Requirements[0].ID != "R-1" || c.Requirements[0].Kind != change.Removed {
		t.Errorf("the change hides that R-1 is gone:\n%s", c.Text())
	}
}

func TestMatricesBesideTheProjectAreReadFromTheRef(t *testing.T) {
	t.Attr("requirement", "PB-GATE-022")
	const header = "| ID | Requirement |\n|---|---|\n| R-2 | It prints. |\n"
	for paths, opts := range map[string]project.Options{"paths: {matrices: ../specs}": {}, "": {Matrices: "../specs"}} {
		dir := gittest.New(t)
		gittest.Commit(t, dir, map[string]string{
			"app/provedby.yaml": "modules: [{module: app, matrix: app.md}]\n" + paths,
			"specs/app.md":      header + "| R-1 | It adds. |\n",
		})
		gittest.Write(t, dir, map[string]string{"specs/app.md": header})
		c := compare(t, filepath.Join(dir, "app"), opts)
		if len(c.Requirements) != 1 || c.Requirements[0].ID != "R-1" || c.Requirements[0].Kind != change.Removed {
			t.Errorf("with %q, the change is not that R-1 is gone:\n%s", paths, c.Text())
		}
		gittest.Commit(t, dir, nil)
		if !slices.ContainsFunc(
			slices.Collect(change.Earlier(t.Context(), c.Head)),
			func(p *project.Project) bool { return p.Requirement("R-1") != nil },
		) {
			t.Errorf("with %q, no earlier project has R-1", paths)
		}
	}
}
