package starter_test

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/starter"
	"github.com/provedby/provedby/internal/gittest"
)

var update = flag.Bool("update", false, "rewrite the golden files")

type files = map[string]string

const table = "| ID | Requirement |\n|---|---|\n| OWN-1 | It is ours. |\n"

// start runs Init in folder, below a new repository that has the files.
func start(t *testing.T, folder string, existing files, opts starter.Options) (root string, _ *starter.Result) {
	t.Helper()
	root = filepath.Join(gittest.New(t), "widget")
	gittest.Run(t, filepath.Dir(root), "init", "--initial-branch=main", "widget")
	gittest.Write(t, root, existing)
	result, err := starter.Init(t.Context(), filepath.Join(root, folder), opts)
	if err != nil {
		t.Fatal(err)
	}
	return root, result
}

func read(t *testing.T, elem ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(elem...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestFindsTheRunners(t *testing.T) {
	t.Attr("requirement", "PB-PUB-016")
	for _, tt := range []struct {
		name     string
		existing files
		want     string
	}{
		{"nothing", nil, ""},
		{"Go", files{"go.mod": ""}, "go test -json"},
		{"Vitest and Playwright",
			files{"package.json": "\ufeff" + `{"devDependencies": {"vitest": "4", "@playwright/test": "1"}}`},
			"npx vitest run, npx playwright test"},
		{"Jest under pnpm, by its config", files{"package.json": "{", "jest.config.ts": "", "pnpm-lock.yaml": ""},
			"pnpm exec jest"},
		{"a package that only sounds like one", files{"package.json": `{"dependencies": {"jest-diff": "1"}}`}, ""},
		{"pytest by its tests", files{"tests/test_a.py": ""}, "python -m pytest"},
		{"pytest under uv", files{"pyproject.toml": "[tool.pytest.ini_options]", "uv.lock": ""}, "uv run pytest"},
		{"an R package", files{"DESCRIPTION": "Package: a\nSuggests: testthat\n"},
			`Rscript -e "options(testthat.output_file`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			root, result := start(t, ".", tt.existing, starter.Options{})
			p, err := project.Open(root, project.Options{})
			if err != nil {
				t.Fatal(err)
			}
			var commands []string
			for _, suite := range p.Registry.Suites {
				commands = append(commands, strings.Join(strings.Fields(suite.Run)[:3], " "))
				if !strings.Contains(suite.Run, suite.Report) {
					t.Errorf("%q does not write %s", suite.Run, suite.Report)
				}
			}
			if got := strings.Join(commands, ", "); got != tt.want {
				t.Errorf("suites run %q, want %q", got, tt.want)
			}
			if warnings := slices.Concat(result.Warnings, p.Diagnostics); len(warnings) > 0 || len(p.Requirements) != 2 {
				t.Errorf("the project has %d requirements and the warnings %v, want 2 and none", len(p.Requirements), warnings)
			}
		})
	}
}

// The golden workflows are also what `make lint` gives to actionlint.
func TestWorkflows(t *testing.T) {
	t.Attr("requirement", "PB-PUB-018")
	for name, tt := range map[string]struct {
		folder, version string
		existing        files
	}{
		"empty": {".", "v0.0.0-20270101000000-abcdefabcdef", nil},
		"usual": {".", "v1.2.3", files{
			"go.mod": "", "package-lock.json": "",
			"package.json":   `{"devDependencies": {"vitest": "4", "@playwright/test": "1"}}`,
			"pyproject.toml": "[project]", "requirements-dev.txt": "pytest", "DESCRIPTION": "Package: a\nSuggests: testthat",
		}},
		"subfolder": {"apps/it's here", "v1.2.3", files{
			".github/workflows/ci.yml": "name: Theirs", "apps/it's here/jest.config.js": "",
			"apps/it's here/yarn.lock": "", "apps/it's here/.nvmrc": "",
			"apps/it's here/conftest.py": "", "apps/it's here/uv.lock": "",
			"apps/it's here/tests/testthat/test-a.R": "", "apps/it's here/renv.lock": "",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			root, result := start(t, tt.folder, tt.existing, starter.Options{Version: tt.version})
			workflows := slices.DeleteFunc(result.Written, func(name string) bool { return !strings.HasSuffix(name, ".yml") })
			if len(workflows) != 3 {
				t.Fatalf("workflows = %q, want three", workflows)
			}
			for _, file := range workflows {
				got, golden := read(t, root, tt.folder, file), filepath.Join("testdata", name, "workflows")
				if *update {
					gittest.Write(t, golden, files{filepath.Base(file): got})
				}
				if diff := cmp.Diff(got, read(t, golden, filepath.Base(file))); diff != "" {
					t.Errorf("%s (-got +want):\n%s", file, diff)
				}
				checkSafe(t, file, got)
			}
		})
	}
}

func TestOurOwnWorkflowsAreSafe(t *testing.T) {
	t.Attr("requirement", "PB-PUB-018")
	const dir = "../../.github/workflows"
	names, _ := fs.Glob(os.DirFS(dir), "*.yml")
	if len(names) == 0 {
		t.Fatal("there is no workflow")
	}
	for _, name := range names {
		checkSafe(t, name, read(t, dir, name))
	}
}

var runsTests = regexp.MustCompile(`provedby evidence --check|make test|\.ci/run`)

// checkSafe fails on an expression in a shell line, on a job that takes the
// default permissions, and on one that runs a pull request's tests and may write.
func checkSafe(t *testing.T, name, text string) {
	t.Helper()
	var workflow struct {
		Permissions map[string]string
		Jobs        map[string]struct {
			Permissions map[string]string
			Steps       []struct{ Run string }
		}
	}
	if err := yaml.Unmarshal([]byte(text), &workflow); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	if workflow.Permissions == nil || len(workflow.Permissions) > 0 {
		t.Errorf("%s grants %v to every job, want nothing", name, workflow.Permissions)
	}
	for id, job := range workflow.Jobs {
		if len(job.Permissions) == 0 {
			t.Errorf("%s: %s names no permissions", name, id)
		}
		for _, step := range job.Steps {
			if strings.Contains(step.Run, "${{") {
				t.Errorf("%s: %s has an expression in the shell line %q", name, id, step.Run)
			}
			if strings.Contains(text, "pull_request:") && runsTests.MatchString(step.Run) &&
				job.Permissions["contents"] != "read" {
				t.Errorf("%s: %s runs the tests with %v", name, id, job.Permissions)
			}
		}
	}
}

func TestOverwritesNothing(t *testing.T) {
	t.Attr("requirement", "PB-PUB-017")
	existing := files{
		".gitignore":               "bin/\n",
		"matrices/app.md":          table,
		".github/workflows/ci.yml": "name: Theirs\n",
		"config.yaml":              "port: 80\n",
	}
	root, result := start(t, ".", existing, starter.Options{})
	for name, text := range existing {
		if got := read(t, root, name); got != text {
			t.Errorf("%s = %q, want it as it was", name, got)
		}
	}
	if !slices.Contains(result.Written, ".github/workflows/provedby-ci.yml") ||
		!slices.Contains(result.Written, "provedby.yaml") {
		t.Errorf("Written = %q, want a registry, and our CI beside theirs", result.Written)
	}
	if len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0].Message, "/_site/") {
		t.Errorf("Warnings = %v, want one about _site", result.Warnings)
	}
	if again, err := starter.Init(t.Context(), root, starter.Options{}); err != nil || len(again.Written) > 0 {
		t.Errorf("a second Init = %v, %v, want nothing written", again, err)
	}
}

func TestHidesNoRegistry(t *testing.T) {
	t.Attr("requirement", "PB-PUB-017")
	root, result := start(
		t,
		".",
		files{"config.yaml": "modules: [{module: a}]\nsuites: [{id: e2e, tier: smoke, run: 'run {report}'}]\n"},
		starter.Options{},
	)
	if result.Registry != "config.yaml" || slices.Contains(result.Written, "provedby.yaml") {
		t.Errorf("Init = %+v, want config.yaml kept as the registry", result)
	}
	if len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0].Message, "test-reports/smoke-e2e") {
		t.Errorf("Warnings = %v, want one that says where the report must go", result.Warnings)
	}
	gittest.Write(t, root, files{"config.yaml": "siteTitle: A\nmoduls: []\n"})
	if _, err := starter.Init(
		t.Context(),
		root,
		starter.Options{},
	); err == nil ||
		!strings.Contains(err.Error(), "moduls") {
		t.Errorf("Init over a broken registry = %v, want its fault", err)
	}
}

func TestTakesTheUsersMatrix(t *testing.T) {
	t.Attr("requirement", "PB-PUB-016")
	elsewhere := t.TempDir()
	gittest.Write(t, elsewhere, files{"far.csv": "Key;Text\nOWN-1;It is ours.\n", "notes.md": "No table."})
	for given, want := range map[string]string{
		"top.md": "top.md", "specs/a: #1.md": "specs/a: #1.md", filepath.Join(elsewhere, "far.csv"): "matrices/far.csv",
	} {
		root, result := start(t, ".", files{"top.md": table, "specs/a: #1.md": table}, starter.Options{Matrix: given})
		p, err := project.Open(root, project.Options{})
		if err != nil || result.Matrix != want || len(p.Requirements) != 1 || p.Requirement("OWN-1") == nil {
			t.Errorf("with %s: matrix %q, %v, want %s with its one row", given, result.Matrix, err, want)
		}
	}
	for _, given := range []string{"missing.md", filepath.Join(elsewhere, "notes.md")} {
		dir := t.TempDir()
		_, err := starter.Init(t.Context(), dir, starter.Options{Matrix: given})
		if left, _ := os.ReadDir(dir); err == nil || len(left) > 0 {
			t.Errorf("with %s: %v and the files %v, want an error and none", given, err, left)
		}
	}
}

func TestKeepsCredentialsOutOfTheRegistry(t *testing.T) {
	dir := gittest.New(t)
	gittest.Run(t, dir, "remote", "add", "origin", "https://me:secret@github.com/acme/widget.git")
	gittest.Run(t, dir, "symbolic-ref", "HEAD", "refs/heads/trunk")
	if _, err := starter.Init(t.Context(), dir, starter.Options{}); err != nil {
		t.Fatal(err)
	}
	if got := read(
		t,
		dir,
		"provedby.yaml",
	); !strings.Contains(
		got,
		"repoUrl: \"https://github.com/acme/widget\"\nsourceBranch: \"trunk\"\n",
	) {
		t.Errorf("the registry lacks the plain address and the branch:\n%s", got)
	}
}
