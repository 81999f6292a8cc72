package starter

import "github.com/provedby/provedby/generator/read/registry"

// runner is a test runner that init knows.
type runner struct {
	// files is the glob of the files in its language, from a package's folder.
	files string
	// configs are the globs of its own files in a package, and isNeeded is any other sign of it.
	configs  []string
	isNeeded func(folder) bool
	// staysInPackage says that a run leaves out the packages below its own.
	staysInPackage bool
	// suite notes on s or root what a workflow must install. The suite's Report is the extension
	// of the file that {report} stands for, or else a glob of where the runner writes.
	suite func(s, root *stack) registry.Suite
}

func (r runner) isUsed(f folder) bool {
	return f.Has(r.configs...) || (r.isNeeded != nil && r.isNeeded(f))
}

var runners = []runner{
	{files: "**/*_test.go", configs: []string{"go.mod"}, staysInPackage: true, suite: goSuite},
	nodeRunner("vitest", "vitest.{config,workspace}.*", registry.Suite{
		ID: "vitest", Label: "Vitest", Tier: "unit",
		Run:    "vitest run --reporter=default --reporter=json --outputFile.json={report}",
		Update: "vitest run --update",
	}),
	nodeRunner("jest", "jest.config.*", registry.Suite{
		ID: "jest", Label: "Jest", Tier: "unit",
		Run: "jest --ci --json --outputFile={report}", Update: "jest --updateSnapshot",
	}),
	nodeRunner("@playwright/test", "playwright.config.*", registry.Suite{
		ID: "playwright", Label: "Playwright", Tier: "browser",
		Run: "playwright test --reporter=json > {report}", Update: "playwright test --update-snapshots",
	}),
	{files: "**/*.py", configs: []string{"pytest.ini", "conftest.py"}, isNeeded: needsPytest, suite: pytestSuite},
	{
		files: "**/*.R", configs: []string{"tests/testthat"}, staysInPackage: true, suite: testthatSuite,
		isNeeded: func(f folder) bool { return f.Mentions("testthat", "DESCRIPTION") },
	},
	{files: "**/*.{java,kt}", configs: []string{"pom.xml"}, suite: mavenSuite},
	{files: "**/*.{java,kt}", isNeeded: needsGradle, suite: gradleSuite},
}

func goSuite(s, _ *stack) registry.Suite {
	s.Go = true
	// Without -count=1, Go replays cached results as if they had just run.
	const run = "go test -json -count=1 ./... > {report}"
	return registry.Suite{ID: "go", Label: "Go tests", Tier: "unit", Run: run, Report: ".jsonl"}
}

// nodeRunner is a runner from npm. The commands of its suite lack the package manager.
func nodeRunner(dependency, config string, bare registry.Suite) runner {
	return runner{
		files: "**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}", configs: []string{config},
		isNeeded: func(f folder) bool { return f.dependsOn(dependency) },
		suite: func(s, root *stack) registry.Suite {
			// The packages of a workspace are installed from its root.
			if !s.Has("*-lock.{json,yaml}", "yarn.lock", "bun.lock*") && root.Has("package.json") {
				s = root
			}
			s.findNodeManager()
			s.Playwright = s.Playwright || bare.ID == "playwright"
			suite := bare
			suite.Run = s.NodeExec + " " + bare.Run
			suite.Update = s.NodeExec + " " + bare.Update
			suite.Report = ".json"
			return suite
		},
	}
}

func (s *stack) findNodeManager() {
	s.Node = "npm"
	s.NodeExec = "npx"
	switch {
	case s.Has("pnpm-lock.yaml"):
		s.Node = "pnpm"
		s.NodeExec = "pnpm exec"
	case s.Has("yarn.lock"):
		s.Node = "yarn"
		s.NodeExec = "yarn"
	case s.Has("bun.lock", "bun.lockb"):
		s.Node = "bun"
	}
}

func needsPytest(f folder) bool {
	return f.Has("test*/conftest.py", "test_*.py", "test*/test_*.py", "test*/*/test_*.py", "test*/*_test.py") ||
		f.Mentions("pytest", "pyproject.toml", "setup.cfg", "tox.ini", "requirements*.txt")
}

func pytestSuite(s, root *stack) registry.Suite {
	s.Python = "pip"
	run := "python -m pytest"
	if s.Has("uv.lock") || (root.Has("uv.lock") && !s.Has("poetry.lock")) {
		s.Python = "uv"
		run = "uv run pytest"
	} else if s.Has("poetry.lock") {
		s.Python = "poetry"
		run = "poetry run pytest"
	}
	if s != root {
		run += " --rootdir=" + s.wayUp() // two packages may both have a tests/test_api.py
	}
	// Only the xunit1 family names each test's file.
	run += " -o junit_family=xunit1 --junitxml={report}"
	return registry.Suite{ID: "pytest", Label: "pytest", Tier: "unit", Run: run, Report: ".xml"}
}

func testthatSuite(s, _ *stack) registry.Suite {
	s.R = true
	test := "test_dir('tests/testthat', "
	if s.Mentions("Package:", "DESCRIPTION") {
		test = "test_local("
	}
	return registry.Suite{
		ID: "testthat", Label: "testthat", Tier: "r-unit", Report: ".xml",
		Run: `Rscript -e "options(testthat.output_file = file.path(getwd(), '{report}')); ` +
			`testthat::` + test + `reporter = 'junit')"`,
	}
}

func mavenSuite(s, _ *stack) registry.Suite {
	// Otherwise a failed test keeps the later modules from running.
	run := s.wrapperOr("mvnw", "mvn") + " --batch-mode test -Dmaven.test.failure.ignore=true"
	const reports = "**/target/surefire-reports/TEST-*.xml"
	return registry.Suite{ID: "maven", Label: "Maven", Tier: "unit", Run: run, Report: reports}
}

func needsGradle(f folder) bool { return f.Has("settings.gradle*", "gradlew") && !f.Has("pom.xml") }

func gradleSuite(s, _ *stack) registry.Suite {
	run := s.wrapperOr("gradlew", "gradle") + " cleanTest test --continue --no-build-cache"
	const reports = "**/build/test-results/test/*.xml"
	return registry.Suite{ID: "gradle", Label: "Gradle", Tier: "unit", Run: run, Report: reports}
}

// wrapperOr returns the command of a build tool: the project's own script, if it has one.
func (s *stack) wrapperOr(script, tool string) string {
	if s.Has(script) {
		return "./" + script
	}
	return tool
}
