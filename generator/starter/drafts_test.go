package starter_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/starter"
	"github.com/provedby/provedby/internal/gittest"
)

// drafted runs Init on the report run.txt in a new folder named shop, and returns the project under that report.
func drafted(t *testing.T, existing files) *project.Project {
	t.Helper()
	root := filepath.Join(t.TempDir(), "shop")
	gittest.Write(t, root, existing)
	load := func() []*report.Report {
		reports, err := report.Load(root, []string{"run.txt"})
		if err != nil {
			t.Fatal(err)
		}
		return reports
	}
	if _, err := starter.Init(t.Context(), root, starter.Options{Reports: load()}); err != nil {
		t.Fatal(err)
	}
	return open(t, root, project.Options{Reports: load()})
}

func goRun(tests ...string) (run string) {
	for _, name := range tests {
		run += `{"Action":"run","Package":"shop/cart","Test":"` + name + `"}` + "\n"
		run += `{"Action":"pass","Package":"shop/cart","Test":"` + name + `"}` + "\n"
	}
	return run + `{"Action":"pass","Package":"shop/cart"}` + "\n"
}

func TestDraftsARequirementForEachGroup(t *testing.T) {
	t.Attr("requirement", "PB-INIT-010")
	for name, tt := range map[string]struct {
		existing files
		want     []string
	}{
		"classes": {files{"run.txt": `<testsuite><testcase classname="a.b.CartTest" name="testAddsTax"/>
			<testcase classname="a.b.CartTest" name="test_keeps[1]"/><testcase classname="a.b.CartTest" name="test_keeps[2]"/>
			<testcase classname="a.b.PayTest" name="charges"><failure/></testcase></testsuite>`},
			[]string{"SHOP-1 partial 3 cart: adds tax; keeps.", "SHOP-2 failing 1 pay: charges."}},
		"describes, one of which another's test names": {files{"a.test.js": "", "run.txt": `{"testResults": [
			{"name": "a.test.js", "status": "passed", "assertionResults": [
			{"ancestorTitles": ["parse"], "title": "reads a | b", "status": "passed"},
			{"ancestorTitles": ["format"], "title": "undoes parse", "status": "passed"}]}]}`},
			[]string{"SHOP-1 partial 1 parse: reads a b.", "SHOP-2 partial 1 format: undoes parse."}},
		"the files of a Go package": {files{
			"go.mod": "module shop", "run.txt": goRun("TestAdds", "TestAddsTwice", "TestRounds"),
			"cart/add_test.go": "package cart\nfunc TestAdds() {}\nfunc TestAddsTwice() {}",
			"cart/tax_test.go": "package cart\nfunc TestRounds() {}",
		}, []string{"SHOP-1 partial 2 add: adds; adds twice.", "SHOP-2 partial 1 tax: rounds."}},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, r := range drafted(t, tt.existing).Requirements {
				got = append(got, fmt.Sprint(r.ID, " ", r.Verdict, " ", len(r.Traces), " ", r.Text))
				if r.Status != "draft" {
					t.Errorf("%s has the Status %q", r.ID, r.Status)
				}
			}
			if diff := cmp.Diff(got, tt.want); diff != "" {
				t.Errorf("drafts (-got +want):\n%s", diff)
			}
		})
	}
}

func TestDraftsOnlyWhatProvesNothing(t *testing.T) {
	t.Attr("requirement", "PB-INIT-012")
	p := drafted(t, files{
		"requirements.md": "| ID | Requirement |\n|---|---|\n| SHOP-1 | It adds. |\n",
		"run.txt": `<testsuite><testcase classname="CartTest" name="SHOP-1 adds"/>
			<testcase classname="CartTest" name="empties"/></testsuite>`,
	})
	if got := idsByModule(p); got != "app: SHOP-1; drafts: SHOP-DRAFT-1" {
		t.Fatalf("modules = %q, want one draft of another family", got)
	}
	if traces := p.Requirement("SHOP-DRAFT-1").Traces; len(traces) != 1 || traces[0].Test.Title != "empties" {
		t.Errorf("the draft has the traces %v, want only the test that proved nothing", traces)
	}
	named := drafted(t, files{"run.txt": `<testsuite><testcase classname="CartTest" name="SHOP-2 adds"/></testsuite>`})
	if got := idsByModule(named); got != "app: SHOP-DRAFT-1" {
		t.Errorf("modules = %q, want no ID of the family that a test names", got)
	}
}
