package qa_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/provedby/provedby/internal/gittest"
	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/catalog"
	"github.com/provedby/provedby/qa/internal/qatest"
)

// desk is a committed project whose evidence says that tax fails, with a service over HTTP and one over stdio.
type desk struct {
	*testing.T
	opts        qa.Options
	team, agent *qa.Service
}

func newDesk(t *testing.T) *desk {
	t.Helper()
	gittest.Isolate(t)
	dir := qatest.Project(t, "")
	gittest.Run(t, dir, "init", "--quiet", "--initial-branch=main")
	gittest.Commit(t, dir, evidence(monday, "fail"+tax))
	// The database is where git sees it.
	d := &desk{T: t, opts: qa.Options{Dir: dir, DB: filepath.Join(dir, "runs.db")}}
	d.opts.Getenv = func(string) string { return "" }
	d.team = qatest.Open(t, d.opts)
	d.opts.CheckedOut = true
	d.agent = qatest.Open(t, d.opts)
	return d
}

func (d *desk) write(file, text string) { gittest.Write(d, d.opts.Dir, map[string]string{file: text}) }

func (d *desk) git(args string) {
	gittest.Run(d, d.opts.Dir, strings.Fields("-c user.name=test -c user.email=test@example.org "+args)...)
}

// ran stores a report that is written in the work tree.
func (d *desk) ran(file string, tests ...string) *qa.Run {
	d.write(file, qatest.JUnit(tests...))
	return ingest(d.T, d.agent, must(d.opts.LocalRun(d.Context(), []string{file}))).Run
}

// sees checks the first verdict over stdio, over HTTP, and on the branch main.
func (d *desk) sees(when, want string) {
	d.Helper()
	var got []string
	for _, all := range []string{verdicts(d.T, d.agent, ""), verdicts(d.T, d.team, ""), verdicts(d.T, d.agent, "main")} {
		got = append(got, strings.Fields(all)[0])
	}
	equal(d.T, when, strings.Join(got, " "), want)
}

func TestARunWithChangesCountsOnlyForItsWorkTree(t *testing.T) {
	t.Attr("requirement", "PB-QA-028")
	d := newDesk(t)
	d.write("src/tax.js", "mended 1")
	d.ran("unit.out", "pass"+tax)
	d.sees("after the run", "verified verified failing")
	proof := must(d.team.BehaviourProof(t.Context(), lookup("REQ-1")))
	equal(t, "whose result it is", proof.Sources, []catalog.Source{catalog.FromWorkTree})

	d.write("e2e.xml", qatest.JUnit("pass"+coupon))
	d.sees("beside another report", "verified verified failing")
	d.write("src/tax.js", "mended 2")
	d.sees("after another edit of the same size", "failing failing failing")
	d.write("src/tax.js", "mended 1")
	d.write("src/new.js", "")
	d.sees("with a new file", "failing failing failing")
	must(d, os.Remove(filepath.Join(d.opts.Dir, "src/new.js")))
	d.sees("as it was", "verified verified failing")
	d.git("checkout --quiet src/tax.js")
	d.sees("once the edit is discarded", "failing failing failing")

	d.write("src/tax.js", "mended 1")
	d.git("commit --quiet -m Mend src/tax.js")
	d.sees("once it is committed", "verified verified failing")
}

func TestARunOfTheBranchHidesNoFailureOfTheWorkTree(t *testing.T) {
	t.Attr("requirement", "PB-QA-028")
	d := newDesk(t)
	d.write("src/tax.js", "broken")
	d.ran("junit.xml", "fail"+tax)
	ingest(t, d.team, run("pass"+tax))
	d.sees("after a clean run in CI", "failing failing verified")
}

func TestReportsAndEvidenceAreNoChanges(t *testing.T) {
	t.Attr("requirement", "PB-QA-028")
	d := newDesk(t)
	d.write("other.xml", qatest.JUnit("pass"+coupon))
	gittest.Write(t, d.opts.Dir, evidence(monday, "fail"+tax, "pass"+rounds))
	equal(t, "dirty", d.ran("junit.xml", "pass"+tax).Dirty, false)
	d.write("settings.xml", "<settings/>")
	equal(t, "dirty with a file that is no report", d.ran("junit.xml", "pass"+tax).Dirty, true)

	d.opts.Getenv = func(name string) string { return map[string]string{"GITLAB_CI": "true"}[name] }
	equal(t, "dirty in CI with a new file", d.ran("junit.xml", "pass"+tax).Dirty, false)
	d.write("src/tax.js", "patched")
	equal(t, "dirty in CI with an edit", d.ran("junit.xml", "pass"+tax).Dirty, true)
}

func TestTheAgentFollowsTheCheckout(t *testing.T) {
	t.Attr("requirement", "PB-MCP-011")
	d := newDesk(t)
	d.git("checkout --quiet -b feature")
	d.ran("junit.xml", "pass"+tax)
	d.sees("on a branch", "verified failing failing")
	equal(t, "the work tree over HTTP", verdicts(t, d.team, qa.WorkTree), "verified untested untested")
	d.git("checkout --quiet main")
	d.sees("back on main", "failing failing failing")

	d.git("checkout --quiet --detach")
	d.git("commit --quiet --allow-empty -m One")
	d.ran("junit.xml", "pass"+tax)
	d.sees("on a detached commit", "verified failing failing")
	d.git("commit --quiet --allow-empty -m Two")
	d.sees("on another", "failing failing failing")
	d.write("src/tax.js", "mended")
	d.ran("junit.xml", "pass"+tax)
	d.sees("with changes on it", "verified failing failing")

	plain := qatest.Open(t, qa.Options{Dir: qatest.Project(t, ""), CheckedOut: true})
	ingest(t, plain, run("pass"+tax))
	equal(t, "verdicts outside git", verdicts(t, plain, ""), "verified untested untested")
}

func TestTheServiceNoticesFilesThatGo(t *testing.T) {
	t.Attr("requirement", "PB-QA-013")
	d := newDesk(t)
	// Neither folder is watched.
	const hidden = ".tests/coupon.test.js"
	d.write(hidden, "")
	d.write("test-results/ard.json", "{}")
	d.write("docs/evidence/shop/evidence.json", `{"records": [{"test": "REQ-1: adds", "suite": "unit", "status": "pass",
		"traceability": {"ardFile": "test-results/ard.json"}}]}`)
	d.git("add .tests test-results docs")
	d.git("commit --quiet -m Add")
	ingest(t, d.team, run("pass "+hidden+" REQ-2: refuses"))
	d.opts.Follow = true
	s := qatest.Open(t, d.opts)
	equal(t, "verdicts", verdicts(t, s, ""), "verified verified untested")
	for _, step := range [][2]string{
		{hidden, "verified skipped untested"}, {"test-results/ard.json", "suspect skipped untested"},
	} {
		must(d, os.Remove(filepath.Join(d.opts.Dir, step[0])))
		for deadline := time.Now().Add(time.Minute); verdicts(t, s, "") != step[1]; time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("without %s: got %q, want %q", step[0], verdicts(t, s, ""), step[1])
			}
		}
	}
}
