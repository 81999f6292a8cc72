package starter_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/starter"
	"github.com/provedby/provedby/internal/gittest"
)

const (
	specKit = "# Feature\n\n## Requirements\n\n- **FR-001**: System MUST %s\n"
	kiro    = "### Requirement 1\n\n**User Story:** As a user I %s.\n\n#### Acceptance Criteria\n\n1. WHEN a THEN b\n"
	prose   = "## SRS-1: It starts\n\nThe pump shall start.\n\n## SRS-2: It stops\n\nThe pump shall stop.\n"
	sdoc    = "[DOCUMENT]\nTITLE: Pump\n\n[REQUIREMENT]\nUID: SD-1\nSTATEMENT: It pumps.\n"
	reqIF   = `<REQ-IF><CORE-CONTENT><REQ-IF-CONTENT><SPEC-TYPES><SPEC-OBJECT-TYPE IDENTIFIER="t"><SPEC-ATTRIBUTES>
<ATTRIBUTE-DEFINITION-STRING IDENTIFIER="id" LONG-NAME="ReqIF.ForeignID"/>
<ATTRIBUTE-DEFINITION-STRING IDENTIFIER="text" LONG-NAME="ReqIF.Text"/>
</SPEC-ATTRIBUTES></SPEC-OBJECT-TYPE></SPEC-TYPES><SPEC-OBJECTS><SPEC-OBJECT IDENTIFIER="o"><VALUES>
<ATTRIBUTE-VALUE-STRING THE-VALUE="RI-1"><DEFINITION>
<ATTRIBUTE-DEFINITION-STRING-REF>id</ATTRIBUTE-DEFINITION-STRING-REF></DEFINITION></ATTRIBUTE-VALUE-STRING>
<ATTRIBUTE-VALUE-STRING THE-VALUE="It pumps."><DEFINITION>
<ATTRIBUTE-DEFINITION-STRING-REF>text</ATTRIBUTE-DEFINITION-STRING-REF></DEFINITION></ATTRIBUTE-VALUE-STRING>
</VALUES></SPEC-OBJECT></SPEC-OBJECTS></REQ-IF-CONTENT></CORE-CONTENT></REQ-IF>`
)

func open(t *testing.T, root string, opts project.Options) *project.Project {
	t.Helper()
	p, err := project.Open(root, opts)
	if err != nil {
		t.Fatalf("%v\n%s", err, read(t, root, "provedby.yaml"))
	}
	return p
}

// idsByModule reads "cart: R-1 R-2; pay: R-3".
func idsByModule(p *project.Project) string {
	var modules []string
	for _, m := range p.Modules {
		line := m.Name + ":"
		for _, r := range m.Requirements {
			line += " " + r.ID
		}
		modules = append(modules, line)
	}
	return strings.Join(modules, "; ")
}

type layoutCase struct {
	existing files
	want     string
}

func checkLayouts(t *testing.T, cases map[string]layoutCase) {
	t.Helper()
	for name, tt := range cases {
		t.Run(name, func(t *testing.T) {
			root, result := start(t, ".", tt.existing, starter.Options{})
			if got := idsByModule(open(t, root, project.Options{})); got != tt.want {
				t.Errorf("modules = %q, want %q\n%s", got, tt.want, read(t, root, "provedby.yaml"))
			}
			if slices.Contains(result.Written, "matrices/app.md") {
				t.Error("there is a starter matrix beside the real ones")
			}
		})
	}
}

func TestFindsEachFormat(t *testing.T) {
	t.Attr("requirement", "PB-INIT-001")
	const item = "active: true\nnormative: true\ntext: It does.\n"
	checkLayouts(t, map[string]layoutCase{
		"a table by its folder": {files{"matrices/pump.md": table}, "app: OWN-1"},
		"a table by its header": {files{"docs/shop.csv": "ID,Requirement\nS-1,Adds.\nS-2,Pays.\n"}, "app: S-1 S-2"},
		"prose by what it says": {files{"pump.md": strings.ReplaceAll(prose, "SRS", "PMP")}, "app: PMP-1 PMP-2"},
		"a folder for each part": {files{"doc/specs/pump/a.md": prose, "doc/specs/ui/b.md": table},
			"pump: SRS-1 SRS-2; ui: OWN-1"},
		"numbered items": {files{"specs/cli.md": "## CLI-1: Flags\n\n1. It MUST a.\n2. It MUST b.\n"},
			"app: CLI-1 CLI-1.1 CLI-1.2"},
		"OpenFastTrace": {files{"doc/design.md": "## Rounding\n`dsn~rounding~1`\n\nIt rounds.\n"}, "app: dsn~rounding"},
		"StrictDoc":     {files{"docs/a.sdoc": sdoc, "docs/guide.sdoc": "[DOCUMENT]\nTITLE: Guide\n"}, "app: SD-1"},
		"ReqIF":         {files{"pump.reqif": reqIF}, "app: RI-1"},
		"records":       {files{"requirements.yml": "- {id: Y-1, text: It pumps.}\n"}, "app: Y-1"},
		"sphinx-needs": {files{"docs/needs.json": `{"current_version": "1", "versions": {"1": {"needs":
			{"N_1": {"id": "N_1", "title": "It pumps", "type": "req"}}}}}`}, "app: N_1"},
		"Doorstop, with a document among the tests": {files{
			"reqs/.doorstop.yml": "settings: {prefix: REQ}", "reqs/REQ001.yml": item,
			"a/tests/docs/.doorstop.yml": "settings: {prefix: LLT}", "a/tests/docs/LLT001.yml": item + "links: [REQ001]\n",
			"a/tests/files/.doorstop.yml": "settings: {prefix: FIX}", "a/tests/files/FIX001.yml": item,
		}, "req: REQ001; llt: LLT001"},
		"a traceability matrix": {files{"docs/traceability.md": table}, "app: OWN-1"},
		"prose beside its index": {files{"srs/pump.md": prose, "srs/README.md": "- SRS-1: Priming\n- SRS-2: Halting\n"},
			"app: SRS-1 SRS-2"},
		"a folder whose name is a glob": {files{"specs/[id]/a.md": prose}, "id: SRS-1 SRS-2"},
	})
}

func TestAFileThatIsAddedLaterIsRead(t *testing.T) {
	t.Attr("requirement", "PB-INIT-001")
	root, _ := start(t, ".", files{"docs/srs/a.md": prose}, starter.Options{})
	gittest.Write(t, root, files{"docs/srs/b.md": table})
	if got := idsByModule(open(t, root, project.Options{})); got != "app: SRS-1 SRS-2 OWN-1" {
		t.Errorf("modules = %q, want the new file's row too", got)
	}
}

func TestAColumnOfTestsIsOfferedAndNotSet(t *testing.T) {
	t.Attr("requirement", "PB-INIT-001")
	root, _ := start(t, ".", files{"rtm.csv": "ID,Requirement,Test Case\nR-1,It adds.,unit\n"}, starter.Options{})
	text := read(t, root, "provedby.yaml")
	if !strings.Contains(text, `# columns: {tests: "Test Case"}`) || len(open(t, root, project.Options{}).Tests) > 0 {
		t.Errorf("the registry should name the column only in a comment:\n%s", text)
	}
}

func TestScopesWhatIsNumberedByItself(t *testing.T) {
	t.Attr("requirement", "PB-INIT-003")
	adds := fmt.Sprintf(specKit, "add")
	pays := fmt.Sprintf(specKit, "pay")
	checkLayouts(t, map[string]layoutCase{
		"spec-kit": {files{
			"specs/001-cart/spec.md": adds, "specs/002-pay/spec.md": pays, "specs/003-new/spec.md": "# To come",
			"specs/001-cart/tasks.md": "- T001: Write it\n- T002: Test it\n", ".specify/templates/spec-template.md": adds,
			"specs/001-cart/checklists/requirements.md": "- CHK001: Clear?\n- CHK002: Whole?\n",
		}, "001-cart: 001-cart/FR-001; 002-pay: 002-pay/FR-001"},
		"Kiro": {files{".kiro/specs/cart/requirements.md": fmt.Sprintf(kiro, "add"), ".kiro/specs/cart/design.md": prose},
			"cart: cart/1 cart/1.1"},
		"Kiro, with a bugfix": {files{
			".kiro/specs/cart/requirements.md": fmt.Sprintf(kiro, "add"), ".kiro/specs/leak/bugfix.md": "2.1 WHEN a IT SHALL b",
		}, "leak: leak/2.1; cart: cart/1 cart/1.1"},
		"features of one name in two packages": {files{"a/specs/cart/spec.md": adds, "b/specs/cart/spec.md": pays},
			"cart: cart/FR-001; b-cart: b-cart/FR-001"},
		"files": {files{"docs/specs/cart.md": adds, "docs/specs/pay.md": pays}, "cart: cart/FR-001; pay: pay/FR-001"},
		"packages": {files{"apps/cart/docs/requirements.md": adds, "apps/pay/docs/requirements.md": adds},
			"cart: cart/FR-001; pay: pay/FR-001"},
	})
}

func TestTakesNothingElseForRequirements(t *testing.T) {
	t.Attr("requirement", "PB-INIT-002")
	existing := files{
		".gitignore": "/out/\n/_site/\n", "CHANGELOG.md": "## 1.2.0 - Spring\n\n## 1.1.0 - Winter\n",
		"spec/cart.schema.json":    `{"$id": "https://example.com/cart", "title": "Cart"}`,
		"requirements.txt":         "- REQ-1: a\n- REQ-2: b\n",
		"data/people.csv":          "id,title\n1,Dr\n2,Ms\n",
		"docs/decisions.md":        "## ADR-1: Use Go\n\n## ADR-2: Use SQLite\n",
		"docs/srs/pump.md":         prose,
		"docs/srs/_template.md":    "## SRS-0: Title\n\nText.\n",
		"docs/srs-summary.csv":     "ID,Requirement\nSRS-1,starts\nSRS-2,It stops\n",
		"docs/srs/README.md":       "# About these",
		"docs/srs/app-coverage.md": "## SRS-1: covered\n",
	}
	for _, folder := range []string{"out", "vendor/a", "node_modules/a", "testdata", "tests", "examples", ".cache"} {
		existing[folder+"/requirements.md"] = table
	}
	root, result := start(t, ".", existing, starter.Options{})
	if got := idsByModule(open(t, root, project.Options{})); got != "app: SRS-1 SRS-2" {
		t.Errorf("modules = %q, want only the pump's", got)
	}
	var left []string
	for _, l := range result.LeftOut {
		left = append(left, l.File)
	}
	want := []string{"docs/decisions.md", "docs/srs-summary.csv", "docs/srs/_template.md", "docs/srs/app-coverage.md"}
	if diff := cmp.Diff(left, want); diff != "" {
		t.Errorf("LeftOut (-got +want):\n%s", diff)
	}
}

func TestAMatrixThatCannotBeReadIsNeverPassedOverInSilence(t *testing.T) {
	t.Attr("requirement", "PB-INIT-006")
	for name, text := range map[string]string{
		"requirements.csv": "Ref,Need\nR-1,It pumps.\n", "pump.reqif": strings.ReplaceAll(reqIF, "ReqIF.Text", "Body"),
	} {
		root, result := start(t, ".", files{name: text}, starter.Options{})
		_, err := project.Open(root, project.Options{})
		if result.Matrix != "" || err == nil || !strings.Contains(err.Error(), "columns") {
			t.Errorf("with only %s: the matrix %q and %v, want no starter, and the remedy", name, result.Matrix, err)
		}
		_, result = start(t, ".", files{name: text, "matrices/a.md": table}, starter.Options{})
		if len(result.LeftOut) != 1 || !strings.Contains(result.LeftOut[0].Reason, "columns") {
			t.Errorf("with %s beside a matrix: LeftOut = %v, want it with the remedy", name, result.LeftOut)
		}
	}
}

func TestLooksOnlyInTheFolderThatIsGiven(t *testing.T) {
	t.Attr("requirement", "PB-INIT-007")
	existing := files{"tests/wanted/a.md": "## A-1: Adds\n", "requirements.md": table, "empty/a.md": "Nothing."}
	root, _ := start(t, ".", existing, starter.Options{Matrix: "tests/wanted"})
	if got := idsByModule(open(t, root, project.Options{})); got != "wanted: A-1" {
		t.Errorf("modules = %q, want only the folder's", got)
	}
	if err := os.Remove(filepath.Join(root, "provedby.yaml")); err != nil {
		t.Fatal(err)
	}
	for given, want := range map[string]string{"empty": "declares a requirement", t.TempDir(): "outside the project"} {
		_, err := starter.Init(t.Context(), root, starter.Options{Matrix: given})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %s: %v, want an error with %q", given, err, want)
		}
	}
}

func TestEachTestOfAMonorepoRunsOnce(t *testing.T) {
	t.Attr("requirement", "PB-INIT-004")
	const vitest = `{"devDependencies": {"vitest": "4"}}`
	for name, tt := range map[string]layoutCase{
		"Go modules": {files{"go.mod": "", "api/go.mod": "", "api/a_test.go": "", "tools/go.mod": ""},
			"go test -json -count=1, cd api && go"},
		"a back end and a front end": {files{
			"back end/pyproject.toml": "", "back end/tests/test_a.py": "",
			"web/package.json": vitest, "web/yarn.lock": "", "web/a.test.ts": "",
		}, "cd web && yarn, cd 'back end' &&"},
		"a workspace that runs from its root": {files{
			"package.json": "{}", "vitest.config.ts": "", "a/package.json": vitest, "a/a.test.ts": "",
		}, "npx vitest run --reporter=default"},
		"a workspace whose root installs the runner": {files{
			"package.json": vitest, "pnpm-lock.yaml": "", "a/package.json": vitest, "a/a.test.ts": "",
			"b/package.json": "{}", "b/b.test.ts": "",
		}, "cd a && pnpm, cd b && pnpm"},
		"Maven modules": {files{"pom.xml": "", "a/pom.xml": "", "a/src/test/java/ATest.java": ""},
			"mvn --batch-mode test -Dmaven.test.failure.ignore=true"},
		"Gradle": {files{"gradlew": "", "a/build.gradle": "", "a/src/test/java/ATest.java": ""},
			"./gradlew cleanTest test --continue"},
	} {
		t.Run(name, func(t *testing.T) {
			root, result := start(t, ".", tt.existing, starter.Options{})
			var commands []string
			for _, suite := range open(t, root, project.Options{}).Registry.Suites {
				commands = append(commands, strings.Join(strings.Fields(suite.Run)[:4], " "))
			}
			if got := strings.Join(commands, ", "); got != tt.want || len(result.Warnings) > 0 {
				t.Errorf("suites run %q with the warnings %v, want %q and none", got, result.Warnings, tt.want)
			}
		})
	}
}

func TestEachPackageGetsStarterRowsAndItsTools(t *testing.T) {
	t.Attr("requirement", "PB-INIT-004")
	root, _ := start(t, ".", files{
		"api/pyproject.toml": "", "api/tests/test_a.py": "",
		"web/package.json": "{}", "web/jest.config.js": "", "web/package-lock.json": "", "web/a.test.js": "",
	}, starter.Options{})
	p := open(t, root, project.Options{})
	if got := idsByModule(p); got != "api: API-REQ-001 API-REQ-002; web: WEB-REQ-001 WEB-REQ-002" {
		t.Errorf("modules = %q, want two rows for each package", got)
	}
	if got := p.RouteFile("web/a.test.js"); !slices.Equal(got, []string{"web"}) {
		t.Errorf("the web's test routes to %q", got)
	}
	if got := p.Registry.Suites[1].Tests; !slices.Equal(got, []string{"api/**/*.py"}) {
		t.Errorf("the suite of the api has the tests %q, want only its own", got)
	}
	ci := read(t, root, ".github/workflows/ci.yml")
	checkSafe(t, "ci.yml", ci)
	if !strings.Contains(ci, "working-directory: \"web/\"\n        run: |\n          npm ci") {
		t.Errorf("the workflow does not install the web's packages:\n%s", ci)
	}
}

func TestHasCommentsRead(t *testing.T) {
	t.Attr("requirement", "PB-INIT-005")
	root, _ := start(t, ".", files{
		"docs/srs.md": prose, "tests/test_pump.py": "# Verifies: SRS-1\ndef test_starts(): pass\n",
		"pump/motor.py": "# Requirement: SRS-2\ndef stop(): pass\n", "scripts/release.py": "print(1)\n",
		"lib/MotorTest.java": "class MotorTest {}", "testutil/Base.java": "class Base {}",
		"web/a.test.js": "// SRS-2\ntest('stops', () => {})\n",
	}, starter.Options{})
	p := open(t, root, project.Options{})
	if got := fmt.Sprint(p.Registry.Comments); got != "{[**/*.test.js **/*Test.java tests/** testutil/**] [pump/**]}" {
		t.Errorf("comments = %s, want the tests and the one folder of code with a claim", got)
	}
	if r := p.Requirement("SRS-2"); len(r.Traces) != 1 || len(r.ImplementedIn) != 1 {
		t.Errorf("SRS-2 has the traces %v and the code %v, want one of each", r.Traces, r.ImplementedIn)
	}
}
