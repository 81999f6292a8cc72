package qa

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/qa/internal/bitset"
	"github.com/provedby/provedby/qa/store"
)

// NeverRun is the status by which to ask for the tests that have no result.
const NeverRun = "never-run"

// stripLength is how many results a test's row shows.
const stripLength = 10

// TestRef names a test.
type TestRef struct {
	ID         string        `json:"id"`
	Title      string        `json:"title"`
	File       string        `json:"file"`
	Tier       string        `json:"tier"`
	Project    string        `json:"project,omitempty" doc:"Its Playwright project."`
	LastStatus *trace.Status `json:"last_status" doc:"pass, fail, flaky or skip. Null if it never ran."`
}

// Test is a row of the catalog.
type Test struct {
	TestRef
	Workspace    string         `json:"workspace"`
	Tags         []string       `json:"tags"`
	SuiteIDs     []string       `json:"suite_ids"`
	BehaviourIDs []string       `json:"behaviour_ids"`
	Outside      bool           `json:"outside_any_test,omitzero" doc:"It is a load, build, hook or crash failure."`
	Recent       []trace.Status `json:"recent" doc:"Its last results on any branch, newest first."`
	Flakiness    float64        `json:"flakiness" doc:"The share of its last 50 results that needed a retry, or failed on a commit where it also passed."`
	UsualSeconds float64        `json:"usual_seconds"`
}

// TestFilter chooses tests.
type TestFilter struct {
	Q         string   `query:"q" doc:"Any words of the title, file, tags or failure text, or a behaviour's ID. All must match."`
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
	Page
}

// TestList is a page of the catalog.
type TestList struct {
	List[Test]
	Basis
}

// TestDetail is a test with its history.
type TestDetail struct {
	Test
	Basis
	InCatalog bool     `json:"in_catalog" doc:"False for a test that is deleted, or known on other branches alone. It then counts for no verdict."`
	RunID     string   `json:"run_id,omitempty" doc:"The run that gives last_status. Absent where committed evidence does."`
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
	list, err := paginate(v.rows, matches, q.Page, (*row).key, v.testSummary)
	return &TestList{list, v.basis()}, err
}

// TestFacets counts the tests that a filter chooses.
func (s *Service) TestFacets(ctx context.Context, q FacetQuery) (*Facets, error) {
	v, matches, err := s.filter(ctx, q.TestFilter)
	if err != nil {
		return nil, err
	}
	out, kinds := &Facets{Total: matches.Len()}, map[string][]Facet{}
	for f, rows := range v.rowsWith {
		count := len(rows)
		if out.Total < len(v.rows) {
			count = countIn(matches, rows)
		}
		if count > 0 {
			kinds[f.kind] = append(kinds[f.kind], Facet{f.value, count})
		}
	}
	top := func(kind string) []Facet {
		limit := Page{Limit: q.Limit}.size()
		out.Truncated = out.Truncated || len(kinds[kind]) > limit
		return first(mostFirst(kinds[kind]), limit)
	}
	out.Workspace, out.Suite, out.Status, out.Tag, out.Folder, out.Tier = top("workspace"), top("suite"), top("status"), top("tag"), top("folder"), top("tier")
	return out, nil
}

func mostFirst(facets []Facet) []Facet {
	slices.SortFunc(facets, func(a, b Facet) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.ID, b.ID)) })
	return facets
}

func (s *Service) filter(ctx context.Context, q TestFilter) (reading, bitset.Set, error) {
	v, err := s.read(ctx, q.Branch)
	if err != nil {
		return v, nil, err
	}
	matches := bitset.Full(len(v.rows))
	wanted := []facet{{"suite", q.Suite}, {"workspace", q.Workspace}, {"folder", q.Folder}, {"tier", q.Tier}, {"status", q.Status}}
	for _, tag := range q.Tags {
		wanted = append(wanted, facet{"tag", strings.TrimPrefix(tag, "@")})
	}
	for _, f := range wanted {
		if f.value != "" {
			matches.Intersect(setOf(len(v.rows), v.rowsWith[f]))
		}
	}
	return v, matches, v.search(ctx, q.Q, func(word string, hits bitset.Set) {
		found := bitset.Gather(hits, v.rowDocuments)
		for _, i := range v.rowsWithFailure {
			if hits.Has(int(v.latest[i].result.Failure)) {
				found.Add(int(i))
			}
		}
		if b := v.behaviour(word); b != nil {
			for _, t := range b.Traces {
				found.Add(v.rowOf(t.Test).number)
			}
		}
		if r := v.rowByID[word]; r != nil {
			found.Add(r.number)
		}
		matches.Intersect(found)
	})
}

// InspectTest returns one test with its history, even if it has been deleted.
func (s *Service) InspectTest(ctx context.Context, q Lookup) (*TestDetail, error) {
	v, err := s.read(ctx, q.Branch)
	if err != nil {
		return nil, err
	}
	marks := v.ledger.marks(q.ID)
	r, inCatalog := v.rowByID[q.ID]
	if !inCatalog && len(marks) == 0 {
		return nil, refuse(NotFound, "there is no test %q; list_tests finds one by its title or file", q.ID)
	}
	if !inCatalog {
		r = v.rowAt(append(results(marks, 1), marks[len(marks)-1])[0])
	}
	out := &TestDetail{Test: v.testSummary(r), Basis: v.basis(), InCatalog: inCatalog}
	out.History = mapped(results(marks, q.size()), func(m mark) Result {
		in := v.ledger.runs[m.run]
		return Result{in.id, m.Outcome.Status(), in.Branch, in.Commit, in.StartedAt, float64(m.Millis) / 1000}
	})
	if inCatalog {
		r = &v.latest[r.number]
	}
	if r.ran != none {
		out.RunID = v.ledger.runs[r.result.run].id
	}
	texts, err := s.store.Failures(ctx, []store.Document{r.result.Failure})
	out.Failure = texts[r.result.Failure]
	return out, err
}

// rowAt is a test as one run had it, outside the catalog.
func (v reading) rowAt(m mark) *row {
	r := &row{entry: v.entries[m.Definition], result: m, outcome: m.Outcome, ran: none}
	if m.Outcome != 0 {
		r.ran = v.ledger.rank[m.run]
	}
	return r
}

func (r *row) key() string { return r.id }

func (r *row) ref() TestRef {
	t := r.entry.test
	ref := TestRef{ID: r.id, Title: t.FullTitle(), File: t.File, Tier: t.Tier, Project: r.project}
	if r.outcome != 0 {
		ref.LastStatus = new(r.outcome.Status())
	}
	return ref
}

func (v reading) testSummary(r *row) Test {
	marks := v.ledger.marks(r.id)
	recent := results(marks, flakyWindow)
	return Test{r.ref(), r.workspace, r.tags, r.suites, mapped(r.behaviours, (*behaviour).key), r.entry.test.Outside,
		mapped(first(recent, stripLength), func(m mark) trace.Status { return m.Outcome.Status() }),
		v.ledger.flakiness(recent), usualDuration(marks).Seconds()}
}
