package plan_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
)

func behaviours(ids ...string) plan.Request { return plan.Request{BehaviourIDs: ids} }

func (f *fixture) lines(req plan.Request) (lines []string) {
	f.Helper()
	for _, c := range f.plan(req).Commands {
		lines = append(lines, strings.ReplaceAll(c.Line, "s-report.json", "R"))
	}
	return lines
}

// run runs a plan, and returns all that it printed too.
func (f *fixture) run(p *plan.Plan) (*plan.Outcome, string) {
	f.Helper()
	var out strings.Builder
	opts := plan.RunOptions{Reports: filepath.Join(f.root, "out"), Stdout: &out, Stderr: &out}
	outcome, err := f.planner.Run(f.Context(), p, opts)
	if err != nil {
		f.Fatal(err)
	}
	return outcome, out.String()
}

func (f *fixture) usePytest() {
	f.Helper()
	if err := os.Chmod(filepath.Join(f.root, "bin", "pytest"), 0o755); err != nil {
		f.Fatal(err)
	}
	f.catalog.Registry.Suites = []registry.Suite{
		{ID: "py", Tier: "unit", Run: "PYTHONPATH=src bin/pytest --junitxml={report} tests"},
	}
}

func TestCommandsBuildOnTheSuite(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-030")
	const python = "./tests/test_signer.py ./tests/test_timed.py"
	const script = "./tests/cart.test.js"
	const title = `-t '(R-2\W+adds)\s*$' `
	f := load(t, "suites")
	for id, runs := range map[string]map[string]string{
		"R-1": {
			"go test -json -tags money ./... > {report}": "go test -json -tags money -run '^(R-1 TestRounds)$' ./money > R",
			"go test -json -run Slow ./... > {report}":   "go test -json -run Slow ./money > R",
			"go test -race ./...":                        "go test -race -json > R -run '^(R-1 TestRounds)$' ./money",
			"gotestsum --jsonfile {report}":              "gotestsum --jsonfile R -- -run '^(R-1 TestRounds)$' ./money",
			"go test -json $(go list ./...) > {report}":  "go test -json $(go list ./...) > R",
		},
		"R-2": {
			"cd web && pnpm exec vitest run --coverage --reporter=json > {report}": "cd web && pnpm exec vitest run " +
				title + script + " --reporter=json > R",
			"cd web && npm test -- --reporter=json > {report}": "cd web && npm test -- " +
				title + script + " --reporter=json > R",
			"cd web && yarn test --reporter=junit > {report}": "cd web && yarn test " + script + " --reporter=junit > R",
			"cd web && npm run all -- > {report}":             "cd web && npm run all -- > R",
			"cd web && npm run then > {report}":               "cd web && npm run then > R",
			"pnpm -C web exec vitest run > {report}":          "pnpm -C web exec vitest run > R",
		},
		"R-3": {
			"PYTHONPATH=src python3 -m pytest -q tests --junitxml={report}": "PYTHONPATH=src python3 -m pytest -q " +
				python + " --junitxml=R",
			"uv run --with pytest pytest --junitxml={report}": "uv run --with pytest pytest " + python + " --junitxml=R",
			"pip install pytest && pytest":                    "pip install pytest && pytest --junitxml=R " + python,
			"pytest --cov tests --junitxml={report}":          "pytest " + python + " --no-cov --cov tests --junitxml=R",
			"pytest --unknown tests --junitxml={report}":      "pytest --unknown tests --junitxml=R",
			"make pytest REPORT={report}":                     "make pytest REPORT=R",
			"pytest --junitxml={report} 'unclosed":            "pytest --junitxml=R 'unclosed",
			"make test":                                       "pytest " + python,
		},
	} {
		for run, want := range runs {
			f.catalog.Registry.Suites = []registry.Suite{{ID: "s", Run: run}}
			if diff := cmp.Diff([]string{want}, f.lines(behaviours(id))); diff != "" {
				t.Errorf("%s: %s", run, diff)
			}
		}
	}
}

func TestSuitesOfOneTierRunTheirOwnTests(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-030")
	f := load(t, "suites")
	f.catalog.Registry.Suites = []registry.Suite{
		{ID: "go", Tier: "unit", Run: "go test -json ./... > all/go.jsonl", Report: "all/go.jsonl"},
		{ID: "other", Tier: "unit", Run: "A=1 pytest other --junitxml={report}"},
		{ID: "s", Tier: "unit", Run: "B=1 pytest tests --junitxml={report}"},
	}
	want := []string{
		"go test -json ./money > go-report.json", "B=1 pytest ./tests/test_timed.py --junitxml=R",
	}
	if diff := cmp.Diff(want, f.lines(paths("money/money_test.go", "tests/test_timed.py"))); diff != "" {
		t.Error(diff)
	}
	want = []string{"B=1 pytest ./tests/test_timed.py --junitxml=R", "go test -json ./... > all/go.jsonl"}
	req := plan.Request{SuiteIDs: []string{"go"}, Paths: []string{"tests/test_timed.py"}}
	if diff := cmp.Diff(want, f.lines(req)); diff != "" {
		t.Error(diff)
	}
}

func TestInheritedTestsRun(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-031")
	f := load(t, "suites")
	f.usePytest()
	p := f.expect(paths("tests/test_timed.py"), "test_expires test_r_3_signs")
	if w := p.Tests[0]; w.File != "tests/test_signer.py" || w.InheritedIn != "tests/test_timed.py" {
		t.Errorf("got %+v, want the inherited test", w)
	}
	local := f.plan(behaviours("R-3"))
	selection, err := plan.EncodeSelection([]*trace.Test{local.Tests[0].Test, local.Tests[1].Test}, false)
	if err != nil {
		t.Fatal(err)
	}
	dispatched, err := f.planner.PlanSelection(f.catalog.Registry, selection)
	if err != nil {
		t.Fatal(err)
	}
	for _, p = range []*plan.Plan{local, dispatched} {
		outcome, printed := f.run(p)
		if r := outcome.Reports[0]; outcome.Err() != nil || r.Suite != "py" || len(r.Tests) != 3 {
			t.Errorf("got %v and %+v, want three results", outcome.Err(), r.Report)
		}
		if printed != "src pytest\n" {
			t.Errorf("got the output %q", printed)
		}
	}
}

func TestAPlannedTestNeedsAResult(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-032")
	f := load(t, "suites")
	f.usePytest()
	f.catalog.Tests[5].Title = "test_was_renamed"
	f.write("tests/test_new.py", "")
	outcome, _ := f.run(f.plan(paths("tests/test_timed.py", "tests/test_new.py")))
	err := outcome.Err()
	if len(outcome.Missing) != 2 || !errors.Is(err, plan.ErrTestsFailed) ||
		!strings.Contains(err.Error(), "test_was_renamed\n  tests/test_new.py: (every test") {
		t.Errorf("got %v, want the renamed test and the new file", err)
	}
	for run, want := range map[string]string{
		"true {report}":          "no result came for 2 of",
		"false {report}":         "the suite py ended with exit status 1 and left no report",
		"echo '<test' >{report}": "the report of the suite py",
	} {
		f.catalog.Registry.Suites[0].Run = run
		if outcome, _ := f.run(f.plan(behaviours("R-3"))); !strings.Contains(outcome.Err().Error(), want) {
			t.Errorf("%s: got %v, want %q", run, outcome.Err(), want)
		}
	}
}

func TestATestFromSourceIsKnownByItsName(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-032")
	f := load(t, "golang")
	f.write("config.yaml", f.read("config.yaml")+"comments: {tests: [helper/**]}\n")
	f.write("helper/helper_test.go", `package helper
import "testing"
func TestCases(t *testing.T) {
	for _, name := range []string{"a", "b"} {
		// R-1: each case rounds.
		t.Run("rounds "+name, func(t *testing.T) {})
	}
}`)
	f.write("helper/other_test.go", "//go:build never\npackage helper\n\n// R-1: never.\nfunc TestNever(t *testing.T) {}")
	f.reload()
	outcome, _ := f.run(f.plan(paths("helper/helper_test.go")))
	if len(outcome.Missing) != 1 || outcome.Missing[0].Title != "TestNever" {
		t.Errorf("got %v, want only TestNever to be missing", outcome.Err())
	}
}

const helperTests = `package helper
import "testing"
func TestTotal(t *testing.T) { t.Log("all is well") }
func TestTotalIsBroken(t *testing.T) { t.Error("the total is off") }`

func TestRunIsReadableAndLeavesNothing(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-033")
	f := load(t, "golang")
	f.write("helper/helper_test.go", helperTests)
	f.commit()
	for _, suites := range [][]registry.Suite{
		nil,
		{{ID: "go", Run: "go test -json ./... > go.jsonl", Report: "go.jsonl"}},
		{{ID: "go", Run: "go test -json ./... | tee {report}"}},
	} {
		f.catalog.Registry.Suites = suites
		outcome, printed := f.run(f.plan(paths("helper/helper_test.go")))
		if !errors.Is(outcome.Err(), plan.ErrTestsFailed) || len(outcome.Missing) > 0 {
			t.Errorf("%v: got %v, want a failure and nothing missing", suites, outcome.Err())
		}
		if !strings.Contains(printed, "the total is off\n--- FAIL: TestTotalIsBroken") ||
			strings.Contains(printed, "{") || strings.Contains(printed, "all is well") {
			t.Errorf("%v: got the output\n%s", suites, printed)
		}
		if left := f.git("status", "--porcelain"); left != "\n" {
			t.Errorf("%v: git sees %s", suites, left)
		}
	}
}

func TestRunSelection(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-013")
	f := load(t, "golang")
	f.write("helper/helper_test.go", helperTests)
	for title, want := range map[string]int{"TestTotal/$(exit 1)": 1, "TestTotal": 1, "": 2} {
		selection, err := plan.EncodeSelection([]*trace.Test{{Tier: "unit", File: "helper", Title: title}}, false)
		if err != nil {
			t.Fatal(err)
		}
		p, err := f.planner.PlanSelection(f.catalog.Registry, selection)
		if err != nil {
			t.Fatal(err)
		}
		outcome, _ := f.run(p)
		if tests := outcome.Reports[0].Tests; len(tests) != want || (outcome.Err() == nil) != (title == "TestTotal") {
			t.Errorf("%q: got %+v, %v; want %d tests", title, tests, outcome.Err(), want)
		}
	}
}
