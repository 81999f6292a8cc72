package qa_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/provedby/provedby/generator/gate"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/internal/qatest"
	"github.com/provedby/provedby/qa/reply"
)

func TestAReportThatIsOlderThanTheCodeProvesNothing(t *testing.T) {
	t.Attr("requirement", "PB-QA-042")
	d := newDesk(t)
	d.write("junit.xml", qatest.JUnit("pass"+tax, "fail"+coupon))
	anHourAgo := time.Now().Add(-time.Hour)
	must(d, os.Chtimes(filepath.Join(d.opts.Dir, "junit.xml"), anHourAgo, anHourAgo))
	d.write("src/tax.js", "edited after the run")
	ingest(t, d.agent, must(d.opts.LocalRun(t.Context(), []string{"junit.xml"})))
	equal(t, "verdicts", verdicts(t, d.agent, ""), "failing failing untested")

	d.ran("junit.xml", "pass"+tax, "fail"+coupon)
	equal(t, "verdicts after a new run", verdicts(t, d.agent, ""), "verified failing untested")
}

func TestARunAfterAResetOutranksTheDroppedCommits(t *testing.T) {
	t.Attr("requirement", "PB-QA-043")
	d := newDesk(t)
	t.Setenv("GIT_COMMITTER_DATE", monday.Format(time.RFC3339))
	d.git("commit --quiet --allow-empty -m Broken")
	t.Setenv("GIT_COMMITTER_DATE", monday.Add(time.Hour).Format(time.RFC3339))
	d.git("commit --quiet --allow-empty -m Mended")
	d.ran("junit.xml", "pass"+coupon)
	d.git("reset --quiet --hard HEAD~")
	d.ran("junit.xml", "fail"+coupon)
	equal(t, "verdicts", verdicts(t, d.team, ""), "failing failing untested")
}

func TestPlaywrightsJUnitKeepsItsProjectsApart(t *testing.T) {
	t.Attr("requirement", "PB-QA-044")
	s, _ := open(t)
	job := func(project, result string) qa.IngestRequest {
		return qa.IngestRequest{Reports: []qa.ReportFile{{Content: `<testsuites id="" name="" tests="1" failures="0"
			skipped="0" errors="0"><testsuite name="find.spec.js" hostname="` + project + `">
			<testcase name="REQ-1: finds" classname="find.spec.js">` + result + `</testcase></testsuite></testsuites>`}}}
	}
	ingest(t, s, job("firefox", "<failure/>"), job("chromium", ""))
	equal(t, "verdicts", verdicts(t, s, ""), "failing untested untested")
	ingest(t, s, job("firefox", ""))
	equal(t, "verdicts once both pass", verdicts(t, s, ""), "verified untested untested")
}

func TestAResultSaysThatItsImportsChanged(t *testing.T) {
	t.Attr("requirement", "PB-QA-045")
	d := newDesk(t)
	d.ran("junit.xml", "pass"+tax, "pass"+coupon)
	changed := func() []string {
		tests := must(d.agent.ListTests(t.Context(), qa.TestQuery{})).Items
		return view.Map(tests, func(test qa.Test) string { return test.ChangedSince })
	}
	equal(t, "before the edit", changed(), []string{"", ""})
	d.write("src/tax.js", "export const tax = 2;")
	equal(t, "after it", changed(), []string{"src/tax.js", ""})
	equal(t, "stale tests", must(d.agent.ListBehaviours(t.Context(), qa.BehaviourQuery{})).Items[0].StaleTests, 1)
	d.git("commit --quiet -m Edit src/tax.js")
	equal(t, "once it is committed", changed(), []string{"src/tax.js", ""})
	d.ran("junit.xml", "pass"+tax)
	equal(t, "after the next run", changed(), []string{"", ""})
}

func TestAnEmptyChangeIsTheUncommittedWork(t *testing.T) {
	t.Attr("requirement", "PB-QA-046")
	d := newDesk(t)
	d.write(".git/info/exclude", "runs.db*")
	equal(t, "tests with no change", must(d.agent.Investigate(t.Context(), qa.Change{})).SelectedTests, 0)
	d.write("src/tax.js", "export const tax = 2;")
	plan := must(d.agent.Investigate(t.Context(), qa.Change{}))
	equal(t, "the selected test", plan.Tests[0].Title, "REQ-1: adds tax")
	equal(t, "everything", plan.Everything, false)
}

func TestCheckSaysWhetherTheGateWouldPass(t *testing.T) {
	t.Attr("requirement", "PB-QA-047")
	d := newDesk(t)
	failures := func(req qa.CheckRequest) []string {
		decision := must(d.agent.Check(t.Context(), req))
		equal(t, "passed", decision.Passed, decision.FailureCount == 0)
		return view.Map(decision.Failures, func(f gate.Finding) string { return f.IDs[0] })
	}
	equal(t, "failures", failures(qa.CheckRequest{}), []string{"REQ-1"})
	d.ran("junit.xml", "pass"+tax)
	equal(t, "failures after a run", len(failures(qa.CheckRequest{})), 0)
	caveats := must(d.agent.Check(t.Context(), qa.CheckRequest{})).Caveats
	equal(t, "it says that CI lacks the run", strings.Contains(strings.Join(caveats, ""), "provedby evidence"), true)
	equal(t, "strict failures", failures(qa.CheckRequest{Strict: true}), []string{"REQ-2", "REQ-10"})

	d.write("matrices/shop.md", qatest.Matrix+"| REQ-11 | A kettle boils. | high | active |\n")
	equal(t, "failures since a ref", slices.Contains(failures(qa.CheckRequest{Base: "HEAD"}), "REQ-11"), true)
	refused(d.agent.Check(t.Context(), qa.CheckRequest{Base: "--all"}))(t, reply.InvalidRequest, "--all")
	d.write("provedby.yaml", "modules: [")
	refused(d.agent.Check(t.Context(), qa.CheckRequest{}))(t, reply.ProjectUnreadable, "provedby.yaml")
}

func TestTheServiceSuggestsTests(t *testing.T) {
	t.Attr("requirement", "PB-QA-049")
	s, _ := open(t)
	ingest(t, s, run("pass"+tax, "pass tests/coupon.test.js refuses an expired coupon", "pass e2e/find.spec.js finds"))
	all := must(s.SuggestTests(t.Context(), qa.SuggestQuery{})).Items
	equal(t, "the untested", view.Map(all, func(s qa.Suggestion) string { return s.ID }), []string{"REQ-2", "REQ-10"})
	equal(t, "the best", all[0].Candidates[0].ID, testID(t, s, "expired"))
	equal(t, "verdicts", verdicts(t, s, ""), "verified untested untested")
	refused(s.SuggestTests(t.Context(), qa.SuggestQuery{ID: "REQ-9"}))(t, reply.NotFound, "REQ-9")
}
