package plan_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/atomicfile"
	"github.com/provedby/provedby/internal/gittest"
)

// fixture is a project on disk. Its file "catalog" lists the catalog, a test a
// line, as tier|file|title, and then its groups.
type fixture struct {
	*testing.T
	root    string
	planner *plan.Planner
	catalog plan.Catalog
}

func load(t *testing.T, name string) *fixture {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
	f := &fixture{T: t, root: t.TempDir()}
	if err = errors.Join(err, txtar.Write(archive, f.root)); err != nil {
		t.Fatal(err)
	}
	f.planner = plan.NewPlanner(f.root)
	f.reload()
	return f
}

func (f *fixture) reload() {
	f.Helper()
	p, err := project.Open(f.root, project.Options{})
	if err != nil {
		f.Fatal(err)
	}
	var tests []*trace.Test
	for line := range strings.Lines(f.read("catalog")) {
		cells := strings.Split(strings.TrimSpace(line), "|")
		test := &trace.Test{Tier: cells[0], File: cells[1], Title: cells[2], Status: trace.Pass}
		test.Groups = cells[3:]
		test.Modules = p.Route(test)
		tests = append(tests, test)
	}
	p = p.WithTests(tests)
	f.catalog = plan.Catalog{Registry: p.Registry, Requirements: p.Requirements, Tests: p.Tests}
}

func (f *fixture) read(name string) string {
	f.Helper()
	data, err := os.ReadFile(filepath.Join(f.root, name))
	if err != nil {
		f.Fatal(err)
	}
	return string(data)
}

func (f *fixture) write(name, text string) {
	f.Helper()
	if err := atomicfile.Write(filepath.Join(f.root, name), []byte(text)); err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) git(args ...string) string {
	f.Helper()
	return gittest.Run(f, f.root, args...) + "\n"
}

func (f *fixture) commit() {
	gittest.Isolate(f)
	f.git("init", "-q")
	gittest.Commit(f, f.root, nil)
}

func (f *fixture) plan(req plan.Request) *plan.Plan {
	f.Helper()
	p, err := f.planner.Plan(f.Context(), plan.NewIndex(f.catalog), req)
	if err != nil {
		f.Fatal(err)
	}
	return p
}

// expect compares the last words of the chosen tests' titles, or "everything".
func (f *fixture) expect(req plan.Request, want string) *plan.Plan {
	f.Helper()
	p := f.plan(req)
	var got []string
	for _, w := range p.Tests {
		got = append(got, w.Title[strings.LastIndex(w.Title, " ")+1:])
		if len(w.Reasons) == 0 {
			f.Errorf("%s has no reason", w.Title)
		}
	}
	slices.Sort(got)
	if p.Everything && len(p.Tests) == p.TotalTests && len(p.Reasons) > 0 {
		got = []string{"everything"}
	}
	if strings.Join(got, " ") != want {
		f.Errorf("%+v: got %q, want %q\n%+v", req, strings.Join(got, " "), want, p.Tests)
	}
	return p
}

func paths(names ...string) plan.Request { return plan.Request{Paths: names} }

func TestScriptImports(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-001")
	f := load(t, "scripts")
	for name, want := range map[string]string{
		"src/deep.ts":                           "alias direct",
		"src/cycle/index.js":                    "required",
		"src/cycle/other.cjs":                   "required",
		"src/prices.json":                       "direct",
		"src/lazy.js":                           "lazy",
		"src/mocked.js":                         "mocks",
		"src/Card.vue":                          "component",
		"src/format.js":                         "component",
		"src/base.css":                          "component",
		"src/deleted.js":                        "broken",
		"packages/ui/src/button.ts":             "workspace",
		"tests/direct.test.ts":                  "direct",
		`.\src\lazy.js`:                         "lazy",
		"src/cycle":                             "required",
		"src/setup-only.js":                     "everything",
		"tests/__snapshots__/lazy.test.js.snap": "lazy",
	} {
		f.expect(paths(name), want)
	}
	f.expect(paths(filepath.Join(f.root, "src", "lazy.js")), "lazy")
	got := f.plan(paths("src/deep.ts")).Tests[1].Reasons
	if !slices.Equal(got, []string{"it imports src/deep.ts, through src/top.ts"}) {
		t.Errorf("got the reasons %q", got)
	}
}

func TestLinkedFiles(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-001")
	f := load(t, "scripts")
	if err := os.Symlink("lazy.js", filepath.Join(f.root, "src", "deleted.js")); err != nil {
		t.Fatal(err)
	}
	f.expect(paths("src/lazy.js"), "broken lazy")
}

func TestSetupFilesCountForEveryTest(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-001")
	f := load(t, "scripts")
	f.write("tests/setup.js", "import '../src/lazy.js'")
	f.expect(paths("src/lazy.js"), "alias broken component direct lazy mocks required workspace")
}

func TestUnfollowedImportsAreNotTrusted(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-004")
	for _, source := range []string{
		"import '@/somewhere'", "import 'undeclared-alias/x'", "await import(name)", "require(`./${name}.js`)",
		"import.meta.glob('./*.js')", "import '../dist/bundle.js'", "const = broken syntax",
	} {
		f := load(t, "scripts")
		f.expect(paths("src/lazy.js"), "lazy")
		f.write("src/mocked.js", source)
		f.expect(paths("src/lazy.js"), "lazy mocks")
		f.expect(paths("README.md"), "")
	}
}

func TestGoImports(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-002")
	f := load(t, "golang")
	for name, want := range map[string]string{
		"money/money.go":           "TestCart TestMoney TestTool",
		"money/gone.go":            "TestCart TestMoney TestTool",
		"money/money_test.go":      "TestMoney",
		"money/testdata/deep/a.md": "TestMoney",
		"money/testdata/go.mod":    "TestMoney",
		"cart/templates/new.md":    "TestCart TestTool",
		"helper/helper.go":         "TestCart",
		"tagged/tagged.go":         "TestSearch",
		"removed/removed.go":       "TestSearch",
		"docs/manual.md":           "TestSearch",
		"docs/other.md":            "",
		"root.go":                  "TestRoot",
		"go.sum":                   "everything",
		"untested/untested.go":     "everything",
	} {
		f.expect(paths(name), want)
	}
	var lines []string
	for _, req := range []plan.Request{
		paths("money/money.go", "root.go"), {BehaviourIDs: []string{"R-1"}}, paths("go.sum"),
	} {
		for _, c := range f.plan(req).Commands {
			lines = append(lines, c.Line)
		}
	}
	want := []string{
		"go test . ./cart ./money",
		"(cd ./tool && go test .)",
		"go test ./money",
		"go test ./...",
		"(cd ./tool && go test ./...)",
	}
	if diff := cmp.Diff(want, lines); diff != "" {
		t.Error(diff)
	}
	f.write("go.mod", "not a module")
	f.expect(paths("money/money.go"), "everything")
}

func TestGraphFollowsEdits(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-003")
	f := load(t, "scripts")
	f.expect(paths("src/lazy.js"), "lazy")
	f.write("src/mocked.js", "export * from './lazy.js'")
	f.expect(paths("src/lazy.js"), "lazy mocks")
	f.write("tests/new.test.js", "import '../src/lazy.js'")
	f.expect(paths("src/lazy.js"), "lazy mocks tests/new.test.js)")

	f = load(t, "golang")
	f.expect(paths("helper/helper.go"), "TestCart")
	f.write("root.go", `package shop; import _ "example.org/shop/helper"`)
	f.expect(paths("helper/helper.go"), "TestCart TestRoot")
	f.write("money/money_test.go", `package money; var root = ".."`)
	f.expect(paths("docs/other.md"), "TestMoney")
}

func TestPlansAtOnceShareOnePlanner(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-003")
	f := load(t, "scripts")
	f.write("tests/new.test.js", "import '../src/lazy.js'")
	index := plan.NewIndex(f.catalog)
	var plans sync.WaitGroup
	for i := range 8 {
		plans.Go(func() {
			p, err := f.planner.Plan(t.Context(), index, paths("src/lazy.js"))
			if err != nil || len(p.Tests) != 2 {
				t.Errorf("got %+v, %v; want the two tests that import the file", p, err)
			}
		})
		f.write("src/format.js", strings.Repeat(";", i))
	}
	plans.Wait()
}

func TestWhereImportsCannotTell(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-005")
	f := load(t, "shop")
	f.expect(paths("src/cart/total.js"), "checkout fileless sum zero")
	f.expect(paths("src/cart/rates.csv"), "checkout fileless sum zero")
	f.expect(paths("src/cart/README.md"), "")
	f.catalog.Registry.Paths.Evidence = "src"
	f.expect(paths("src/cart/total.js"), "checkout fileless sum zero")
	f.expect(paths("tests/cart/total.test.js"), "sum zero")
	p := f.expect(paths("server/BuyTotals.js"), "checkout fileless invoice")
	if !slices.Equal(p.PathTokens, []string{"buy", "server"}) {
		t.Errorf("got the tokens %q", p.PathTokens)
	}
}

func TestATokenNeverStandsForEverything(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-035")
	f := load(t, "shop")
	for _, name := range []string{"lib/Buy.java", "R/total.R", "buy.csv", "lib/invoice.js", "lib/total.py"} {
		f.expect(paths(name), "everything")
	}
}

func TestAnAddressIsNoFolder(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-037")
	f := load(t, "scripts")
	f.write("tests/new.test.js", "")
	const own = "tests/new.test.js)"
	for source, want := range map[string]string{
		"get('/tests')": own, "get('./tests')": own, "get('tests/')": own,
		"list(process.cwd() + '/tests')": "lazy " + own, "import 'node:fs'; list('./tests')": "lazy " + own,
	} {
		f.write("tests/lazy.test.js", source)
		f.expect(paths("tests/new.test.js"), want)
	}
}

func TestEverythingOrNothing(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-004")
	f := load(t, "shop")
	for _, name := range []string{
		"src/cart/yarn.lock", "package.json", "vite.config.ts", "config.yaml", ".circleci/config.yml",
		"tools/unknown.sh", "vendor/cart/total.go", "../beside.js",
	} {
		f.expect(paths("README.md", name), "everything")
	}
	f.expect(plan.Request{Since: "HEAD"}, "everything")
	for _, name := range []string{
		"README.md", "docs/guide/figure.png", "LICENSE", "docs/evidence/cart/evidence.json", "docs/accepted.json",
	} {
		p := f.expect(paths(name), "")
		if len(p.Skipped) != 1 || p.Skipped[0].ID != name || len(p.Suites)+len(p.Commands) > 0 {
			t.Errorf("%s: got %+v", name, p)
		}
	}
}

func TestMatrixRows(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-006")
	for _, tt := range []struct{ file, old, new, want string }{
		{"matrices/cart.md", "adds up", "sums", "sum"},
		{"matrices/cart.md", "| C-2 | An empty cart is free. |\n", "", "zero"},
		{"matrices/cart.md", "# Cart", "# The cart", ""},
		{"matrices/cart.md", "adds up", "**adds**  up", ""},
		{"matrices/stories.md", "Then it is paid", "Then it is refused", "checkout"},
	} {
		f := load(t, "shop")
		f.commit()
		before := f.read(tt.file)
		f.write(tt.file, strings.Replace(before, tt.old, tt.new, 1))
		f.reload()
		f.expect(plan.Request{Since: "HEAD"}, tt.want)
		diff := f.git("diff")
		f.expect(plan.Request{Diff: diff}, tt.want)
		f.write(tt.file, before)
		f.reload()
		f.expect(plan.Request{Diff: strings.ReplaceAll(diff, "\n", "\r\n")}, tt.want)
	}
	f := load(t, "shop")
	f.expect(paths("matrices/cart.md"), "sum zero")
	const head = "--- a/matrices/cart.md\n+++ b/matrices/cart.md\n@@ -90 +90 @@\n"
	f.expect(plan.Request{Diff: head + "-| C-2 | Older |\n+| C-2 | Newer |\n"}, "zero")
	f.expect(plan.Request{Diff: head + "-older\n+newer\n"}, "sum zero")
}

func TestChangesFromGit(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-007")
	f := load(t, "scripts")
	f.commit()
	f.expect(plan.Request{Since: "HEAD"}, "")
	f.git("mv", "src/lazy.js", "src/deleted.js")
	f.write("docs/é ü.md", "new")
	f.git("add", "docs")
	f.write("notes.md", "not added")
	want := []string{"docs/é ü.md", "notes.md", "src/deleted.js", "src/lazy.js"}
	if got := f.expect(plan.Request{Since: "HEAD"}, "broken lazy").Paths; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	want = slices.Delete(want, 1, 2)
	for _, flag := range []string{"-M", "--no-renames", "--no-prefix", "-R", "-U0"} {
		got := f.expect(plan.Request{Diff: f.git("diff", flag, "HEAD")}, "broken lazy").Paths
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", flag, got, want)
		}
	}
	f.commit()
	f.expect(plan.Request{Diff: f.git("format-patch", "--stdout", "-1")}, "broken lazy")
	f.expect(plan.Request{Since: "HEAD~5"}, "everything")
	f.expect(plan.Request{Since: "--output=x"}, "everything")
}

func TestDiffForms(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-007")
	f := load(t, "scripts")
	const hunk = "@@ -1 +1 @@\n-a\n+b"
	for _, diff := range []string{
		"--- src/lazy.js\t2027-01-02 10:00:00.000000000 +0000\n+++ src/lazy.js\t2027-01-02 10:00:01.000000000 +0000\n" + hunk,
		"diff -ru old/src/lazy.js new/src/lazy.js\n--- old/src/lazy.js\n+++ new/src/lazy.js\n" + hunk,
		"--- i/src/lazy.js\n+++ w/src/lazy.js\n" + hunk,
		"--- a/README.md\n+++ b/README.md\n" + hunk + "\n--- a/src/lazy.js\n+++ b/src/lazy.js\n" + hunk,
		"diff --git a/src/lazy.js b/src/lazy.js\nold mode 100644\nnew mode 100755\n",
		"diff --git a/src/lazy.js b/src/lazy.js\nindex 1..2 100644\nBinary files a/src/lazy.js and b/src/lazy.js differ\n",
		"diff --git a/src/lazy.js b/src/lazy.js\n--- a/src/lazy.js\n+++ b/src/lazy.js\n",
		"diff --git a/src/lazy.js b/src/lazy.js\n--- a/src/lazy.js\n+++ b/src/lazy.js\n@@\n-a\n+b\n",
		"diff --git a/src/lazy.js b/src/lazy.js\n",
	} {
		f.expect(plan.Request{Diff: diff}, "lazy")
	}
}

func TestIDsAndText(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-008")
	f := load(t, "shop")
	f.catalog.Tests[3].SetFailure("ZeroDivisionError in the ledger")
	f.expect(plan.Request{BehaviourIDs: []string{"C-1"}, TestIDs: []string{f.catalog.Tests[2].Key().ID()}}, "checkout sum")
	f.expect(plan.Request{SuiteIDs: []string{"unit"}}, "fileless sum zero")
	f.expect(plan.Request{Text: `FAIL at C:\ci\shop\e2e\buy.spec.js:3:9`}, "checkout")
	f.expect(plan.Request{Text: "what about C-2?"}, "zero")
	f.expect(plan.Request{Text: "ledger"}, "invoice")
	if p := f.expect(plan.Request{Text: `"( AND *`}, ""); len(p.Skipped) != 1 {
		t.Errorf("got %+v", p.Skipped)
	}
	f.catalog.Search = func(context.Context, string) ([]plan.Hit, error) {
		return []plan.Hit{{BehaviourID: "S-1"}, {TestID: "deleted"}}, nil
	}
	f.expect(plan.Request{Text: "ledger"}, "checkout")
	for req, want := range map[*plan.Request]error{
		{}: plan.ErrRequest, {Diff: "no diff"}: plan.ErrRequest, {Paths: []string{""}}: plan.ErrRequest,
		{BehaviourIDs: []string{"C-9"}}: plan.ErrUnknown,
		{TestIDs: []string{"t0"}}:       plan.ErrUnknown,
		{SuiteIDs: []string{"unti"}}:    plan.ErrUnknown,
	} {
		if _, err := f.planner.Plan(t.Context(), plan.NewIndex(f.catalog), *req); !errors.Is(err, want) {
			t.Errorf("%+v: got %v, want %v", *req, err, want)
		}
	}
}

func TestSuites(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-009")
	f := load(t, "shop")
	expect := func(req plan.Request, want string, seconds float64) {
		t.Helper()
		p := f.plan(req)
		var got []string
		for _, s := range p.Suites {
			got = append(got, s.ID)
		}
		for _, o := range p.Blocked {
			got = append(got, "blocked:"+o.ID)
		}
		if strings.Join(got, " ") != want || p.EstimatedSeconds != seconds || p.RunnerRequired != (seconds > 0) {
			t.Errorf("%+v: got %q in %vs, want %q in %vs", req, got, p.EstimatedSeconds, want, seconds)
		}
	}
	expect(plan.Request{BehaviourIDs: []string{"C-1"}}, "unit", 20)
	expect(plan.Request{BehaviourIDs: []string{"S-1"}}, "stories", 60)
	expect(plan.Request{BehaviourIDs: []string{"C-1", "S-1"}}, "both", 70)
	expect(paths("server/test_invoice.py"), "blocked:farm", 0)
	expect(plan.Request{SuiteIDs: []string{"off"}}, "blocked:off", 0)
	f.catalog.Registry.Runner.AllowPaid = true
	expect(paths("server/test_invoice.py"), "farm", 1)
	expect(plan.Request{BehaviourIDs: []string{"S-1"}}, "stories", 60)
	f.catalog.SuiteDuration = func(id string) time.Duration { return map[string]time.Duration{"both": time.Hour}[id] }
	expect(plan.Request{BehaviourIDs: []string{"C-1", "S-1"}}, "unit stories", 80)
}

func TestTestID(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-010")
	ids := trace.TestIDs([]*trace.Test{
		{
			Tier:  "unit",
			File:  "a.js",
			Title: "cart adds",
		},
		{Tier: "unit", File: "a.js", Title: "cart > adds", Status: trace.Fail},
		{Tier: "unit", File: "a.js", Groups: []string{"cart"}, Title: "adds"},
		{Tier: "unit", File: "b.js", Title: "cart adds"},
		{Tier: "browser", File: "a.js", Title: "cart adds"},
	})
	// The service stores these, so the first must never change.
	const first = "t432a7e5431da30f2"
	if !slices.Equal(ids[:3], []string{first, first + "-2", first + "-3"}) || strings.HasPrefix(ids[3], first) ||
		strings.HasPrefix(ids[4], first) {
		t.Errorf("got %q", ids)
	}
}
