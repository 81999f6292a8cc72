package qa_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/internal/gittest"
	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/catalog"
	"github.com/provedby/provedby/qa/dispatch"
	"github.com/provedby/provedby/qa/internal/qatest"
	"github.com/provedby/provedby/qa/reply"
)

const storyListing = `{"config": {"rootDir": "/ci/shop/e2e"},
	"suites": [{"title": "find.spec.js", "file": "find.spec.js", "specs": [
	{"title": "finds by name", "tags": ["smoke"], "file": "find.spec.js",
	"tests": [{"status": "skipped", "expectedStatus": "passed", "results": [], "annotations": [
		{"type": "story-id", "description": "REQ-10"}, {"type": "persona", "description": "A newcomer"},
		{"type": "given", "description": "a catalog"},
		{"type": "then[0]", "description": "it is listed"}, {"type": "then[1]", "description": "it has a price"}]}]}]}]}`

func seeded(t *testing.T) *qa.Service {
	t.Helper()
	s, _ := open(t)
	ingest(t, s, run("fail"+tax+" # RangeError: divisor is zero", "pass"+rounds),
		run("pass"+tax, "fail"+coupon+" # expected a refusal"),
		qa.IngestRequest{Reports: []qa.ReportFile{{Content: storyListing}}})
	return s
}

func TestSearchAndFilters(t *testing.T) {
	t.Attr("requirement", "PB-QA-014")
	s := seeded(t)
	for want, queries := range map[string][]qa.BehaviourQuery{
		"REQ-1":        {{Q: "req-1"}, {Q: `"TAX (total*`}, {Verdict: "verified"}},
		"REQ-2 REQ-10": {{Severity: "HIGH"}},
		"REQ-10":       {{Q: "kett"}, {Q: "newcomer"}, {Status: "planned", Module: "shop"}},
		"":             {{Q: "tax OR coupon"}, {Q: "kettle", Severity: "critical"}},
	} {
		for _, q := range queries {
			var ids []string
			for _, b := range must(s.ListBehaviours(t.Context(), q)).Items {
				ids = append(ids, b.ID)
			}
			equal(t, fmt.Sprintf("%+v", q), strings.Join(ids, " "), want)
		}
	}
	for want, filters := range map[string][]qa.TestFilter{
		"REQ-1: adds tax, REQ-1: rounds once": {{Q: "REQ-1"}, {Q: "cart.test.js"},
			{Status: "pass", Suite: "fast", Workspace: ".", Folder: "tests"}},
		"REQ-2: refuses last year's": {{Q: "expected refusal"}},
		"finds by name": {
			{Q: "REQ-10"}, {Q: "smoke"}, {Tags: []string{"@smoke", "layer:l1"}}, {Status: catalog.NeverRun}, {Tier: "browser"},
		},
		"": {{Tags: []string{"layer"}}, {Q: "divisor"}},
	} {
		for _, filter := range filters {
			equal(t, fmt.Sprintf("%+v", filter), strings.Join(titles(t, s, filter), ", "), want)
		}
	}
	equal(t, "suites", must(s.ListSuites(t.Context(), qa.SuiteQuery{Q: "loop"})).Total, 1)
	equal(t, "facets", fmt.Sprint(*must(s.TestFacets(t.Context(), qa.FacetQuery{}))),
		"{4 [{. 4}] [{fast 3} {stories 1}] [{pass 2} {fail 1} {never-run 1}] "+
			"[{layer:l1 1} {smoke 1}] [{tests 3} {e2e 1}] [{unit 3} {browser 1}] false}")
	equal(t, "facets of a search", fmt.Sprint(*must(s.TestFacets(t.Context(), qa.FacetQuery{
		TestFilter: qa.TestFilter{Suite: "fast"}, Limit: 1,
	}))),
		"{3 [{. 3}] [{fast 3}] [{pass 2}] [] [{tests 3}] [{unit 3}] true}")
}

func TestPagesSurviveAnIngest(t *testing.T) {
	t.Attr("requirement", "PB-QA-015")
	s, _ := open(t)
	want, got := map[string]int{}, map[string]int{}
	for i := range 70 {
		want[ingest(t, s, run(fmt.Sprint("pass - test ", i))).ID] = 1
	}
	for q := (qa.QueueQuery{Page: reply.Page{Limit: 9}}); ; {
		page := must(s.ListQueue(t.Context(), q))
		for _, r := range page.Items {
			got[r.ID]++
		}
		if page.NextCursor == nil {
			break
		}
		q.Cursor = *page.NextCursor
		ingest(t, s, run("pass - after "+q.Cursor))
	}
	equal(t, "runs", got, want)
	equal(t, "a page by default", len(titles(t, s, qa.TestFilter{})), reply.DefaultLimit)
	refused(s.ListTests(t.Context(), qa.TestQuery{Page: reply.Page{Cursor: "x"}}))(t, reply.InvalidRequest, "next_cursor")
}

func TestProofAndGraph(t *testing.T) {
	t.Attr("requirement", "PB-QA-016")
	s := seeded(t)
	b := must(s.InspectBehaviour(t.Context(), lookup("REQ-10")))
	equal(t, "the story", []string{b.Persona, b.Given, b.Then}, []string{
		"A newcomer", "a catalog", "it is listed and it has a price",
	})
	suite := b.Proof.Suites[0]
	equal(t, "the proof", fmt.Sprint(suite.ID, suite.Tests[0].LastStatus, suite.Tests[0].Via, b.Proof.LatestRun),
		"stories<nil>tag<nil>")
	proof := must(s.SuiteProof(t.Context(), qa.Lookup{ByID: reply.ByID{ID: "fast"}, Limit: 1}))
	equal(t, "a suite's worst", []any{
		proof.Behaviours[0].ID, proof.Tests[0].File, proof.Truncated,
	}, []any{"REQ-2", "tests/coupon.test.js", true})
	refused(s.InspectBehaviour(t.Context(), lookup("REQ-9")))(t, reply.NotFound, "list_behaviours")

	seen, edges := map[string]bool{}, 0
	for q := (qa.GraphQuery{Page: reply.Page{Limit: 3}}); ; {
		page := must(s.Graph(t.Context(), q))
		for _, n := range page.Nodes {
			seen[n.ID] = true
		}
		for _, e := range page.Edges {
			edges++
			if !seen[e.From] || !seen[e.To] {
				t.Errorf("the edge %v comes before its nodes", e)
			}
		}
		if page.NextCursor == nil {
			break
		}
		q.Cursor = *page.NextCursor
	}
	equal(t, "nodes and edges", []int{len(seen), edges}, []int{11, 11})
	for depth, want := range map[int][]int{1: {3, 3}, 2: {6, 8}} {
		near := must(s.Neighborhood(t.Context(), qa.NeighborhoodQuery{ID: "REQ-2", Depth: depth}))
		equal(t, "the neighbourhood", []int{len(near.Nodes), len(near.Edges)}, want)
	}
}

func TestInvestigate(t *testing.T) {
	t.Attr("requirement", "PB-QA-017")
	s := seeded(t)
	p := must(s.Investigate(t.Context(), qa.Change{
		Request: plan.Request{Paths: []string{"src/tax.js"}}, Page: reply.Page{Limit: 1},
	}))
	equal(t, "a path", []any{
		p.Tests[0].File, len(p.Tests), p.NextCursor != nil, p.Suites[0].ID,
	}, []any{"tests/cart.test.js", 1, true, "fast"})
	p = must(s.Investigate(t.Context(), qa.Change{
		Request: plan.Request{Text: "Uncaught RangeError: the divisor is zero\n  at split (lib.js:3)"},
	}))
	equal(t, "a past failure", []any{p.SelectedTests, p.Tests[0].Title}, []any{1, "REQ-1: adds tax"})
	equal(t, "a dry run", must(s.PlanSuite(t.Context(), "fast", reply.Page{})).SelectedTests, 3)
	refused(s.PlanSuite(t.Context(), "slow", reply.Page{}))(t, reply.NotFound, "slow")
}

func TestSemanticIndex(t *testing.T) {
	t.Attr("requirement", "PB-QA-018")
	s, dir := open(t)
	ingest(t, s, run("pass"+tax, "pass tests/coupon.test.js S7: exports"))
	index := catalog.SemanticIndex{
		Behaviours: []catalog.DeclaredBehaviour{{ID: "REQ-2", Title: "Another text", TestIDs: []string{testID(t, s, "tax")}},
			{ID: "S7", Title: "It exports"}, {ID: "S8", Title: "It is taxed", TestIDs: []string{testID(t, s, "tax")}}},
		Suites: []catalog.DeclaredSuite{{ID: "fast", Label: "Another label"}, {ID: "cart", Paths: []string{"tests/cart*"}}},
	}
	equal(t, "overridden", must(s.PutSemanticIndex(t.Context(), index)).Overridden, []string{"REQ-2", "fast"})
	again := qatest.Open(t, qa.Options{Dir: dir})
	equal(t, "verdicts", verdicts(t, again, ""), "verified untested untested verified verified")
	equal(t, "the files' own", []string{
		must(s.InspectBehaviour(t.Context(), lookup("REQ-2"))).Title,
		must(s.InspectSuite(t.Context(), lookup("fast"))).Label,
	},
		[]string{"An expired coupon is refused.", "Fast checks"})
	equal(t, "the suite", titles(t, s, qa.TestFilter{Suite: "cart"}), []string{"REQ-1: adds tax"})
	refused(s.DispatchSuite(t.Context(), "cart", dispatch.DispatchOptions{}))(t, reply.SuiteBlocked, "no CI job")

	ingest(t, s, unloadable("tests/coupon.test.js"))
	equal(t, "verdicts with a file that does not load", verdicts(t, s, ""), "verified untested untested failing verified")
	must(s.PutSemanticIndex(t.Context(), catalog.SemanticIndex{}))
	equal(t, "verdicts once it is replaced", verdicts(t, again, ""), "verified untested untested")
	refused(s.PutSemanticIndex(t.Context(), catalog.SemanticIndex{
		Suites: []catalog.DeclaredSuite{{ID: "a"}, {ID: "a"}},
	}))(t, reply.InvalidRequest, "twice")
}

func TestDeclaredBehavioursAreLinkedWithTheRest(t *testing.T) {
	t.Attr("requirement", "PB-QA-018")
	dir := qatest.Project(t, "")
	gittest.Write(t, dir, map[string]string{
		"docs/waivers.md":    "| ID | Reason | Owner | Expires |\n|---|---|---|---|\n| EXP-1 | Known | Ada | 2999-01-31 |\n",
		"docs/accepted.json": `{"version": 1, "requirements": [{"id": "EXP-1", "text": "It prints"}]}`,
	})
	s := qatest.Open(t, qa.Options{Dir: dir})
	must(s.PutSemanticIndex(t.Context(), catalog.SemanticIndex{
		Behaviours: []catalog.DeclaredBehaviour{{ID: "EXP-1", Title: "It exports"}},
	}))
	ingest(t, s, run("pass - EXP-1: exports"))
	b := must(s.InspectBehaviour(t.Context(), lookup("EXP-1")))
	equal(t, "the behaviour", fmt.Sprint(b.Verdict, b.Waiver), "suspect&{EXP-1 Known Ada 2999-01-31}")
}

func TestAStatementIsShownAndSearchedWhole(t *testing.T) {
	t.Attr("requirement", "PB-QA-014")
	dir := qatest.Project(t, "")
	body := strings.Repeat("It is long. ", 500) + "The pump MUST stop."
	gittest.Write(t, dir, map[string]string{"matrices/shop.md": "### REQ-1: Dose limit\n\n" + body + "\n"})
	s := qatest.Open(t, qa.Options{Dir: dir})
	planned := must(s.Investigate(t.Context(), qa.Change{Request: plan.Request{BehaviourIDs: []string{"REQ-1"}}}))
	equal(t, "a plan has it whole", strings.HasSuffix(planned.Behaviours[0].Text, "stop."), true)
	found := must(s.ListBehaviours(t.Context(), qa.BehaviourQuery{Q: "pump"})).Items
	if len(found) != 1 || found[0].Title != "Dose limit\n\n"+body {
		t.Errorf("got %.200v", fmt.Sprint(found))
	}
}

// The service gives the verdicts that each project's expected.tsv has.
func TestSharedVerdicts(t *testing.T) {
	for project, reports := range map[string][]string{
		"storefront": {"reports/vitest*.json", "reports/playwright*.json"},
		"safety.viz": nil,
		"open.csr":   nil,
	} {
		t.Run(project, func(t *testing.T) {
			dir := filepath.Join("..", "..", "shared", "projects", project)
			expected, err := os.ReadFile(filepath.Join(dir, "expected.tsv"))
			if err != nil {
				t.Skip("there is no ../shared")
			}
			s := qatest.Open(t, qa.Options{Dir: dir, DB: filepath.Join(t.TempDir(), "qa.db")})
			if reports != nil {
				ingest(t, s, qa.IngestRequest{Reports: must(qa.Options{Dir: dir}.LocalRun(t.Context(), reports)).Reports})
			}
			for _, line := range strings.Split(strings.TrimSpace(string(expected)), "\n")[1:] {
				fields := strings.Fields(line)
				equal(t, fields[0], string(must(s.BehaviourProof(t.Context(), lookup(fields[0]))).Verdict), fields[1])
			}
		})
	}
}
