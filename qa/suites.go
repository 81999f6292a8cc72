package qa

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/registry"
	"github.com/provedby/provedby/qa/internal/bitset"
)

// Suite is a named battery of tests.
type Suite struct {
	ID               string   `json:"id"`
	Label            string   `json:"label"`
	Intent           string   `json:"intent"`
	Tier             string   `json:"tier,omitempty"`
	Paths            []string `json:"paths" doc:"Globs of the test files that it selects."`
	Tags             []string `json:"tags" doc:"The tags that it selects."`
	Job              string   `json:"job" doc:"Its CI job. With none, it cannot be dispatched."`
	Budget           string   `json:"budget" enum:"zero,paid"`
	Enabled          bool     `json:"enabled"`
	RunnerRequired   bool     `json:"runner_required"`
	Blocked          string   `json:"blocked,omitempty" doc:"Why it may not be dispatched, whatever the runner's state."`
	EstimatedSeconds float64  `json:"estimated_seconds"`
	Measured         bool     `json:"estimate_from_history"`
	Counts           Counts   `json:"counts"`
	BehaviourCount   int      `json:"behaviour_count"`
}

// SuiteQuery filters the suites.
type SuiteQuery struct {
	Q string `query:"q" doc:"Any words of the label or intent."`
	OnBranch
	Page
}

// SuiteList is a page of suites.
type SuiteList struct {
	List[Suite]
	Basis
}

// SuiteProof is what a suite proves, and with which tests. Both lists have the
// worst first.
type SuiteProof struct {
	ID string `json:"id"`
	Basis
	Behaviours []Behaviour `json:"behaviours"`
	Tests      []TestRef   `json:"tests" doc:"list_tests, with suite, pages through all of them."`
	Truncated  bool        `json:"truncated,omitzero"`
}

// SuiteDetail is a suite with its proof.
type SuiteDetail struct {
	Suite
	Proof SuiteProof `json:"proof"`
}

// suite has its lists worst first.
type suite struct {
	Suite
	rows       []*row
	behaviours []*behaviour
}

// ListSuites lists the suites in the registry's order.
func (s *Service) ListSuites(ctx context.Context, q SuiteQuery) (*SuiteList, error) {
	v, err := s.read(ctx, q.Branch)
	if err != nil {
		return nil, err
	}
	matches := bitset.Full(len(v.suites))
	if err := v.search(ctx, q.Q, func(_ string, hits bitset.Set) { matches.Intersect(bitset.Gather(hits, v.suiteDocuments)) }); err != nil {
		return nil, err
	}
	list, err := paginate(v.suites, matches, q.Page, (*suite).key, func(s *suite) Suite { return s.Suite })
	return &SuiteList{list, v.basis()}, err
}

// InspectSuite returns one suite with its proof.
func (s *Service) InspectSuite(ctx context.Context, q Lookup) (*SuiteDetail, error) {
	v, err := s.read(ctx, q.Branch)
	if err != nil {
		return nil, err
	}
	found, err := v.suite(q.ID)
	if err != nil {
		return nil, err
	}
	n := q.size()
	return &SuiteDetail{found.Suite, SuiteProof{found.ID, v.basis(), mapped(first(found.behaviours, n), (*behaviour).summary),
		mapped(first(found.rows, n), (*row).ref), max(len(found.behaviours), len(found.rows)) > n}}, nil
}

// SuiteProof returns the proof of one suite.
func (s *Service) SuiteProof(ctx context.Context, q Lookup) (*SuiteProof, error) {
	found, err := s.InspectSuite(ctx, q)
	if err != nil {
		return nil, err
	}
	return &found.Proof, nil
}

func (s *suite) key() string { return s.ID }

func (v *view) suite(id string) (*suite, error) {
	if i := slices.IndexFunc(v.suites, func(s *suite) bool { return s.ID == id }); i >= 0 {
		return v.suites[i], nil
	}
	return nil, refuse(NotFound, "there is no suite %q; the suites are %q", id, mapped(v.suites, (*suite).key))
}

// blocked says why a suite may not be dispatched, or "" if it may.
func blocked(r *registry.Registry, s *registry.Suite) string {
	if s.Job == "" {
		return cmp.Or(plan.Blocked(r, s), "the suite has no CI job; give it a job in "+r.File)
	}
	return plan.Blocked(r, s)
}

func (v *view) addSuites(r *registry.Registry, durations map[string]time.Duration) {
	for i := range r.Suites {
		s := &r.Suites[i]
		out := &suite{Suite: Suite{ID: s.ID, Label: cmp.Or(s.Label, s.ID), Intent: s.Intent, Tier: s.Tier, Paths: s.Tests, Tags: s.Tags,
			Job: s.Job, Budget: cmp.Or(s.Budget, "zero"), Enabled: !s.Disabled(), RunnerRequired: s.Job != "", Blocked: blocked(r, s),
			EstimatedSeconds: cmp.Or(durations[s.ID], s.Duration()).Seconds(), Measured: durations[s.ID] > 0}}
		proved := bitset.New(len(v.behaviours))
		for _, n := range v.rowsWith[facet{"suite", s.ID}] {
			member := v.rows[n]
			out.rows = append(out.rows, member)
			out.Counts.add(member.outcome.Status())
			for _, b := range member.behaviours {
				proved.Add(b.number)
			}
		}
		for n := range proved.From(0) {
			out.behaviours = append(out.behaviours, v.behaviours[n])
		}
		out.BehaviourCount = len(out.behaviours)
		out.rows = highestFirst(out.rows, func(r *row) int { return urgency(r.outcome.Status()) })
		out.behaviours = highestFirst(out.behaviours, (*behaviour).urgency)
		v.suites = append(v.suites, out)
	}
}
