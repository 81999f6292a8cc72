package qa

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/bits-and-blooms/bitset"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/catalog"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/reply"
	"github.com/provedby/provedby/qa/store"
)

// stripLength is how many of a test's results a list shows.
const stripLength = 10

// TestRef names a test.
type TestRef struct {
	ID         string         `json:"id"`
	Title      string         `json:"title"`
	File       string         `json:"file"`
	Tier       string         `json:"tier"`
	Project    string         `json:"project,omitempty" doc:"Its Playwright project."`
	LastStatus *trace.Status  `json:"last_status" doc:"pass, fail, flaky or skip. Null if it is not run."`
	Outcome    string         `json:"outcome" doc:"The same for people, with not run and pending review."`
	Source     catalog.Source `json:"source,omitempty" doc:"Whose result it is. Only branch is the branch's own."`

	ChangedSince string `json:"changed_since_run,omitempty" doc:"A file that it imports has changed since it ran."`
}

// Test is a test of the catalog.
type Test struct {
	TestRef
	Workspace    string         `json:"workspace"`
	Tags         []string       `json:"tags"`
	SuiteIDs     []string       `json:"suite_ids"`
	BehaviourIDs []string       `json:"behaviour_ids"`
	Outside      bool           `json:"outside_any_test,omitzero" doc:"It is a load, build, hook or crash failure."`
	Recent       []trace.Status `json:"recent" doc:"Its last results on any branch, newest first."`
	RecentOn     []string       `json:"recent_on,omitempty" doc:"For each of those, its branch if that is another."`
	Flakiness    float64        `json:"flakiness" doc:"The share of its last 50 results that were unsteady."`
	UsualSeconds float64        `json:"usual_seconds"`
}

// TestFilter chooses tests.
type TestFilter struct {
	Q         string   `query:"q" doc:"Words of the title, file, tags or failure, or a behaviour's ID. All must match."`
	Tags      []string `query:"tag,explode" doc:"Exact tags. All must match."`
	Suite     string   `query:"suite"`
	Workspace string   `query:"workspace"`
	Folder    string   `query:"folder"`
	Tier      string   `query:"tier"`
	Status    string   `query:"status" enum:"pass,fail,flaky,skip,never-run"`
	OnBranch
}

// TestQuery asks for a page of tests.
type TestQuery struct {
	TestFilter
	reply.Page
}

// TestList is a page of the catalog.
type TestList struct {
	reply.List[Test]
	Basis
}

// TestDetail is a test with its history.
type TestDetail struct {
	Test
	Basis
	InCatalog bool     `json:"in_catalog" doc:"False if it is deleted or another branch's, and so proves nothing."`
	RunID     string   `json:"run_id,omitempty" doc:"The run that gives last_status. Absent for committed evidence."`
	Failure   string   `json:"failure,omitempty"`
	History   []Result `json:"history" doc:"Its results on all branches, newest first."`
}

// Result is how a test ended in one run.
type Result struct {
	RunID   string       `json:"id" doc:"The run's ID."`
	Status  trace.Status `json:"status"`
	Branch  string       `json:"branch"`
	Commit  string       `json:"commit"`
	At      time.Time    `json:"at"`
	Seconds float64      `json:"seconds"`
}

// Facet is a value to filter by, and how many items have it.
type Facet struct {
	ID    string `json:"id"`
	Count int    `json:"count"`
}

// FacetQuery asks for the facets of the tests that a filter chooses.
type FacetQuery struct {
	TestFilter
	Limit int `query:"limit" minimum:"1" doc:"The most values of each facet, up to 1000."`
}

// Facets counts tests. Each list has the most frequent value first.
type Facets struct {
	Total     int     `json:"total"`
	Workspace []Facet `json:"workspace"`
	Suite     []Facet `json:"suite"`
	Status    []Facet `json:"status"`
	Tag       []Facet `json:"tag"`
	Folder    []Facet `json:"folder"`
	Tier      []Facet `json:"tier"`
	Truncated bool    `json:"truncated,omitzero" doc:"A facet has more values. Raise limit, or filter."`
}

// ListTests searches the catalog.
func (s *Service) ListTests(ctx context.Context, q TestQuery) (*TestList, error) {
	v, matches, err := s.filter(ctx, q.TestFilter)
	if err != nil {
		return nil, err
	}
	list, err := reply.Paginate(v.Tests, matches, q.Page, testID, v.summariseTest)
	return &TestList{list, v.basis}, err
}

// TestFacets counts the tests that a filter chooses.
func (s *Service) TestFacets(ctx context.Context, q FacetQuery) (*Facets, error) {
	v, matches, err := s.filter(ctx, q.TestFilter)
	if err != nil {
		return nil, err
	}
	total := int(matches.Count())
	if total == len(v.Tests) {
		matches = nil
	}
	kinds := countFacets(v.TestsWith, matches)
	limit := reply.Page{Limit: q.Limit}.Size()
	truncated := false
	for kind, facets := range kinds {
		truncated = truncated || len(facets) > limit
		kinds[kind] = lists.First(facets, limit)
	}
	return &Facets{
		Total: total, Workspace: kinds["workspace"], Suite: kinds["suite"], Status: kinds["status"],
		Tag: kinds["tag"], Folder: kinds["folder"], Tier: kinds["tier"], Truncated: truncated,
	}, nil
}

// countFacets lists each kind's values, the most frequent first. It counts the matches or, with nil, all.
func countFacets(members map[catalog.Facet][]uint32, matches *bitset.BitSet) map[string][]Facet {
	kinds := map[string][]Facet{}
	for f, numbers := range members {
		count := len(numbers)
		if matches != nil {
			count = int(catalog.Gather(matches, numbers).Count())
		}
		if count > 0 {
			kinds[f.Kind] = append(kinds[f.Kind], Facet{f.Value, count})
		}
	}
	for _, facets := range kinds {
		slices.SortFunc(facets, func(a, b Facet) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.ID, b.ID)) })
	}
	return kinds
}

func (s *Service) filter(ctx context.Context, q TestFilter) (reading, *bitset.BitSet, error) {
	v, err := s.read(ctx, q.Branch)
	if err != nil {
		return v, nil, err
	}
	matches, err := v.FindTests(ctx, q.Q, catalog.Filter{
		"suite": {q.Suite}, "workspace": {q.Workspace}, "folder": {q.Folder}, "tier": {q.Tier}, "status": {q.Status},
		"tag": view.Map(q.Tags, func(tag string) string { return strings.TrimPrefix(tag, "@") }),
	})
	return v, matches, err
}

// InspectTest returns one test with its history, even if it has been deleted.
func (s *Service) InspectTest(ctx context.Context, q Lookup) (*TestDetail, error) {
	v, err := s.read(ctx, q.Branch)
	if err != nil {
		return nil, err
	}
	t, origin := v.Past(q.ID)
	if present := v.Test(q.ID); present != nil {
		t = present
		origin = v.OriginOf(t)
	}
	if t == nil {
		return nil, reply.Refuse(reply.NotFound, "there is no test %q; list_tests finds one by its title or file", q.ID)
	}
	out := &TestDetail{Test: v.summariseTest(t), Basis: v.basis, InCatalog: v.Test(q.ID) != nil}
	out.History = view.Map(v.Ledger.History(q.ID, q.Size()), func(result ledger.Result) Result {
		r := v.Ledger.RunOf(result)
		return Result{
			RunID: r.ID, Status: result.Outcome.Status(), Branch: r.Branch, Commit: r.Commit,
			At: r.StartedAt, Seconds: result.Duration().Seconds(),
		}
	})
	if origin.Run != nil && !t.Result.NotRun {
		out.RunID = origin.Run.ID
	}
	texts, err := s.store.Failures(ctx, []store.Document{origin.Failure})
	out.Failure = texts[origin.Failure]
	return out, err
}

func testID(t *catalog.Test) string { return t.ID }

func (v reading) referTo(t *catalog.Test) TestRef {
	r := t.Result
	ref := TestRef{ID: t.ID, Title: r.FullTitle(), File: r.File, Tier: r.Tier, Project: r.Project(), Outcome: r.Outcome()}
	if !r.NotRun {
		ref.LastStatus = &r.Status
	}
	if v.Test(t.ID) == t {
		ref.Source = v.SourceOf(t)
		ref.ChangedSince = v.stale.changedFile(t)
	}
	return ref
}

func (v reading) summariseTest(t *catalog.Test) Test {
	recent := v.Ledger.History(t.ID, ledger.Window)
	strip := view.Map(lists.First(recent, stripLength), func(r ledger.Result) trace.Status { return r.Outcome.Status() })
	return Test{
		TestRef: v.referTo(t), Workspace: t.Workspace, Tags: t.Tags, SuiteIDs: t.Suites,
		BehaviourIDs: view.Map(t.Behaviours, behaviourID), Outside: t.Result.Outside,
		Recent: strip, RecentOn: v.otherBranches(lists.First(recent, stripLength)),
		Flakiness: v.Ledger.Flakiness(recent), UsualSeconds: v.Ledger.UsualDuration(t.ID).Seconds(),
	}
}

// otherBranches returns the branch of each result, or "" for the view's own. It is nil if all are its own.
func (v reading) otherBranches(results []ledger.Result) (branches []string) {
	for i, result := range results {
		if branch := v.Ledger.RunOf(result).Branch; branch != "" && branch != v.basis.Branch {
			if branches == nil {
				branches = make([]string, len(results))
			}
			branches[i] = branch
		}
	}
	return branches
}
