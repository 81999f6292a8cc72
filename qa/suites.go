package qa

import (
	"cmp"
	"context"

	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/catalog"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/reply"
)

// Suite is a named battery of tests.
type Suite struct {
	ID               string        `json:"id"`
	Label            string        `json:"label"`
	Intent           string        `json:"intent"`
	Tier             string        `json:"tier,omitempty"`
	Paths            []string      `json:"paths" doc:"Globs of the test files that it selects."`
	Tags             []string      `json:"tags" doc:"The tags that it selects."`
	Job              string        `json:"job" doc:"Its CI job. With none, it cannot be dispatched."`
	Budget           string        `json:"budget" enum:"zero,paid"`
	Enabled          bool          `json:"enabled"`
	RunnerRequired   bool          `json:"runner_required"`
	Blocked          string        `json:"blocked,omitempty" doc:"Why it may not be dispatched, on any runner."`
	EstimatedSeconds float64       `json:"estimated_seconds"`
	Measured         bool          `json:"estimate_from_history"`
	Counts           ledger.Counts `json:"counts"`
	BehaviourCount   int           `json:"behaviour_count"`
}

// SuiteQuery filters the suites.
type SuiteQuery struct {
	Q string `query:"q" doc:"Any words of the label or intent."`
	OnBranch
	reply.Page
}

// SuiteList is a page of suites.
type SuiteList struct {
	reply.List[Suite]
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

// ListSuites lists the suites in the registry's order.
func (s *Service) ListSuites(ctx context.Context, q SuiteQuery) (*SuiteList, error) {
	v, err := s.read(ctx, q.Branch)
	if err != nil {
		return nil, err
	}
	matches, err := v.FindSuites(ctx, q.Q)
	if err != nil {
		return nil, err
	}
	list, err := reply.Paginate(v.Suites, matches, q.Page, func(s *catalog.Suite) string { return s.ID }, summariseSuite)
	return &SuiteList{list, v.basis}, err
}

// InspectSuite returns one suite with its proof.
func (s *Service) InspectSuite(ctx context.Context, q Lookup) (*SuiteDetail, error) {
	v, err := s.read(ctx, q.Branch)
	if err != nil {
		return nil, err
	}
	found, err := v.Suite(q.ID)
	if err != nil {
		return nil, err
	}
	n := q.Size()
	return &SuiteDetail{summariseSuite(found), SuiteProof{
		ID: found.ID, Basis: v.basis,
		Behaviours: view.Map(lists.First(found.Behaviours, n), v.summariseBehaviour),
		Tests:      view.Map(lists.First(found.Members, n), v.referTo),
		Truncated:  max(len(found.Behaviours), len(found.Members)) > n,
	}}, nil
}

// SuiteProof returns the proof of one suite.
func (s *Service) SuiteProof(ctx context.Context, q Lookup) (*SuiteProof, error) {
	found, err := s.InspectSuite(ctx, q)
	if err != nil {
		return nil, err
	}
	return &found.Proof, nil
}

func summariseSuite(s *catalog.Suite) Suite {
	return Suite{
		ID: s.ID, Label: s.Name(), Intent: s.Intent, Tier: s.Tier, Paths: s.Tests, Tags: s.Tags, Job: s.Job,
		Budget: cmp.Or(s.Budget, "zero"), Enabled: !s.Disabled(), RunnerRequired: s.Job != "", Blocked: s.Blocked,
		EstimatedSeconds: s.EstimatedSeconds(), Measured: s.Measured > 0, Counts: s.Counts, BehaviourCount: len(s.Behaviours),
	}
}
