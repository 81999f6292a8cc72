package project_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/git"
	"github.com/provedby/provedby/internal/git/gitfs"
	"github.com/provedby/provedby/internal/gittest"
)

// shop is a repository whose project, in the folder shop, has one stored test.
type shop struct {
	*testing.T
	top string
}

// newShop commits the files and a record that names a file. head holds more keys of its set.
func newShop(t *testing.T, head, named string, files ...string) *shop {
	s := &shop{t, gittest.New(t)}
	all := map[string]string{
		"shop/config.yaml":     "modules: [{module: app, matrix: app.md}]\n",
		"shop/matrices/app.md": "| ID | Requirement |\n|---|---|\n| R-1 | Adds. |\n",
		"shop/docs/evidence/app/evidence.json": fmt.Sprintf(
			`{%s "records": [{"test": "R-1: adds", "suite": "unit", "status": "pass", "file": %q}]}`, head, named),
	}
	for _, file := range files {
		all["shop/"+file] = ""
	}
	gittest.Commit(t, s.top, all)
	return s
}

func (s *shop) git(args string) {
	s.Helper()
	gittest.Run(s.T, s.top, strings.Fields("-c user.name=Test -c user.email=test@example.com "+args)...)
}

// do takes one step: a command of git, or one of a few of its own.
func (s *shop) do(step string) {
	s.Helper()
	switch verb, rest, _ := strings.Cut(step, " "); verb {
	case "unlink":
		if err := os.Remove(filepath.Join(s.top, rest)); err != nil {
			s.Fatal(err)
		}
	case "write":
		gittest.Write(s.T, s.top, map[string]string{rest: ""})
	case "commit":
		gittest.Commit(s.T, s.top, nil)
	case "age":
		s.addCommits(150)
	case "shallow":
		clone := s.TempDir()
		s.git("clone --quiet --depth=1 --no-local . " + clone)
		s.top = clone
	default:
		s.git(step)
	}
}

func (s *shop) addCommits(n int) {
	const commit = "commit refs/heads/main\ncommitter T <t@example.com> 0 +0000\ndata 0\n"
	cmd := git.Command(s.Context(), s.top, "fast-import", "--quiet")
	cmd.Stdin = strings.NewReader(commit + "from refs/heads/main^0\n" + strings.Repeat(commit, n))
	if _, err := git.Output(cmd); err != nil {
		s.Fatal(err)
	}
}

// describe gives the outcome of the one test, and the codes of the warnings about history.
func (s *shop) describe(p *project.Project, err error) string {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
	if again := p.WithTests(p.Stored); again.Tests[0].Outcome() != p.Tests[0].Outcome() {
		s.Errorf("WithTests gives %s, and loading %s", again.Tests[0].Outcome(), p.Tests[0].Outcome())
	}
	for _, d := range p.Diagnostics {
		if d.Code == "cut-history" {
			return p.Tests[0].Outcome() + ", in doubt"
		}
	}
	return p.Tests[0].Outcome()
}

func TestWhichStoredTestsAreDeleted(t *testing.T) {
	t.Attr("requirement", "PB-EVID-024")
	const (
		older     = ""
		own       = `"externalFiles": [],`
		elsewhere = `"externalFiles": ["t/a.js"],`
		remove    = "rm -q shop/t/a.js"
	)
	for _, tt := range []struct{ name, head, named, files, steps, want string }{
		{"its file is there", own, "t/a.js", "t/a.js", "", "pass"},
		{"git never had it", older, "t/a.js", "", "age", "pass"},
		{"nor did it in a shallow clone", elsewhere, "t/a.js", "", "commit; shallow", "pass"},
		{"an older set cannot say", older, "t/a.js", "", "commit; shallow", "pass, in doubt"},
		{"a newer set can", own, "t/a.js", "t/a.js", remove + "; commit; shallow", "not run"},
		{"unstaged", older, "t/a.js", "t/a.js", "unlink shop/t/a.js", "not run"},
		{"staged", older, "t/a.js", "t/a.js", remove, "not run"},
		{"only ever staged", older, "t/a.js", "", "write shop/t/a.js; add .; unlink shop/t/a.js", "not run"},
		{"moved", own, "t/a.js", "t/a.js", "mv shop/t/a.js shop/t/b.js; commit", "not run"},
		{"long ago", older, "t/a.js", "t/a.js", remove + "; commit; age", "not run"},
		{"brought back", own, "t/a.js", "t/a.js", remove + "; commit; write shop/t/a.js; commit", "pass"},
		{
			"added and deleted on a branch", older, "t/a.js", "",
			"switch -qc side; write shop/t/a.js; commit; " + remove +
				"; commit; switch -q main; merge --no-ff side; age",
			"not run",
		},
		{
			"dropped by a merge", older, "t/a.js", "",
			"switch -qc side; write shop/t/a.js; commit; switch -q main; commit; merge -s ours side; age", "not run",
		},
		{"another folder's namesake", older, "t/a.js", "../t/a.js", "rm -q t/a.js; commit", "pass"},
		{
			"a sparse checkout", own, "t/a.js", "t/a.js",
			"commit; shallow; sparse-checkout set shop/docs shop/matrices", "pass",
		},
		{"a package keeps a test", own, "p", "p/a_test.go p/b_test.go", "rm -q shop/p/a_test.go; commit", "pass"},
		{"a package loses its last", own, "p", "p/p.go p/a_test.go", "rm -q shop/p/a_test.go; commit; age", "not run"},
		{"so does the top one", own, ".", "a_test.go", "rm -q shop/a_test.go; commit; age", "not run"},
		{"named from its package", older, "t/a.js", "p/t/a.js", "commit; shallow", "pass"},
		{"and deleted there", elsewhere, "t/a.js", "p/t/a.js", "rm -q shop/p/t/a.js; commit", "not run"},
		{"a package's namesake is no help", own, "t/a.js", "t/a.js p/t/a.js", remove + "; commit", "not run"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			s := newShop(t, tt.head, tt.named, strings.Fields(tt.files)...)
			steps := strings.Split(tt.steps, "; ")
			for _, step := range slices.DeleteFunc(steps, func(step string) bool { return step == "" }) {
				s.do(step)
			}
			dir := filepath.Join(s.top, "shop")
			if got := s.describe(project.Open(dir, project.Options{})); got != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
			if gittest.Run(t, s.top, "status", "--porcelain") != "" {
				return
			}
			head, err := gitfs.Open(t.Context(), dir, "HEAD")
			if err != nil {
				t.Fatal(err)
			}
			if got := s.describe(project.Load(head, project.Options{})); got != tt.want {
				t.Errorf("at HEAD, got %s, want %s", got, tt.want)
			}
			if err := head.Close(); err != nil {
				t.Error(err)
			}
		})
	}
}
