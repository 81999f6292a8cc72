package qa_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/ci/citest"
	"github.com/provedby/provedby/qa/dispatch"
	"github.com/provedby/provedby/qa/internal/qatest"
	"github.com/provedby/provedby/qa/reply"
)

const failingCoupon = "fail tests/coupon.test.js cart/FR-001 checks"

func openLevels(t *testing.T) *qa.Service {
	t.Helper()
	s := qatest.Open(t, qa.Options{Dir: qatest.Levels(t, "")})
	ingest(t, s, qatest.Run(failingCoupon))
	return s
}

func TestAParentsProofIsThatBelowIt(t *testing.T) {
	t.Attr("requirement", "PB-QA-040")
	s := openLevels(t)
	b := must(s.InspectBehaviour(t.Context(), lookup("REQ 001")))
	equal(t, "its links", fmt.Sprint(b.Level, b.Parents, b.Children), "2 [#12] [dsn~tax cart/FR-001]")
	equal(t, "its worst child", b.Proof.Children[0], qa.Relative{
		ID: "cart/FR-001", Title: "A coupon is checked.", Verdict: "failing",
	})
	top := must(s.InspectBehaviour(t.Context(), lookup("#12")))
	equal(t, "the causes", top.Proof.Causes, []string{"cart/FR-001"})
	equal(t, "the sources", fmt.Sprint(top.Sources), "[committed_evidence branch]")
	through := view.Map(top.Proof.Suites[0].Tests, func(test qa.ProofTest) string { return test.Through })
	equal(t, "its tests", through, []string{"cart/FR-001", "dsn~tax"})
	if top.Proof.LatestRun != nil {
		t.Error("a run that fails below it proves it")
	}
}

func TestBehavioursAreFilteredByTheirLinks(t *testing.T) {
	t.Attr("requirement", "PB-QA-040, PB-QA-041")
	s := openLevels(t)
	for want, q := range map[string]qa.BehaviourQuery{
		"REQ 001":                     {Parent: "#12"},
		"dsn~tax,REQ 001,cart/FR-001": {Under: "#12"},
		"dsn~tax":                     {Under: "#12", Verdict: "verified"},
		"#12":                         {Level: "1"},
		"cart/FR-001":                 {Q: "cart/FR-001"},
	} {
		ids := view.Map(must(s.ListBehaviours(t.Context(), q)).Items, func(b qa.Behaviour) string { return b.ID })
		equal(t, fmt.Sprintf("%+v", q), strings.Join(ids, ","), want)
	}
	refused(s.ListBehaviours(t.Context(), qa.BehaviourQuery{Parent: "#13"}))(t, reply.NotFound, "#13")
	for id, want := range map[string]int{"#12": 2, "REQ 001": 2, "dsn~tax": 1, "cart/FR-001": 1} {
		equal(t, "the tests of "+id, len(titles(t, s, qa.TestFilter{Q: id})), want)
		for _, request := range []plan.Request{{BehaviourIDs: []string{id}}, {Text: "see (" + id + ")"}} {
			got := must(s.Investigate(t.Context(), qa.Change{Request: request})).SelectedTests
			equal(t, fmt.Sprintf("the plan of %+v", request), got, want)
		}
	}
}

func TestTheGraphLinksChildrenToParents(t *testing.T) {
	t.Attr("requirement", "PB-QA-040")
	s := openLevels(t)
	var links, seen []string
	for q := (qa.GraphQuery{Page: reply.Page{Limit: 1}}); ; {
		page := must(s.Graph(t.Context(), q))
		seen = append(seen, page.Nodes[0].ID)
		for _, edge := range page.Edges {
			if edge.Kind == "child_of" && slices.Contains(seen, edge.From) && slices.Contains(seen, edge.To) {
				links = append(links, edge.From+" < "+edge.To)
			}
		}
		if page.NextCursor == nil {
			break
		}
		q.Cursor = *page.NextCursor
	}
	equal(t, "the links", links, []string{"REQ 001 < #12", "dsn~tax < REQ 001", "cart/FR-001 < REQ 001"})
	near := must(s.Neighborhood(t.Context(), qa.NeighborhoodQuery{ID: "#12", Depth: 2}))
	equal(t, "around the top", []int{len(near.Nodes), len(near.Edges)}, []int{4, 3})
}

func TestAParentIsDispatchedAsTheTestsBelowIt(t *testing.T) {
	t.Attr("requirement", "PB-QA-040")
	provider := citest.NewCircleCI(t, "acme/lab")
	dir := qatest.Levels(t, qatest.CircleCI)
	provider.Push(t, dir)
	s := qatest.Open(t, qa.Options{Dir: dir, Getenv: provider.Getenv})
	d := must(s.DispatchTests(t.Context(), dispatch.TestSelection{BehaviourIDs: []string{"#12"}}))
	equal(t, "the dispatch", fmt.Sprint(d.Job, " ", d.TestCount, d.BehaviourIDs), "fast 1 [#12]")
}
