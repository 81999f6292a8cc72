package qa

import (
	"context"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/reply"
)

// Change says what is changing.
type Change struct {
	plan.Request
	OnBranch
	reply.Page
}

// Plan is the planner's answer with its long lists cut to a page.
type Plan struct {
	plan.Plan
	SelectedTests      int     `json:"selected_tests" doc:"How many tests the plan has, on all pages."`
	SelectedBehaviours int     `json:"selected_behaviours"`
	NextCursor         *string `json:"next_cursor" doc:"For the next page of tests."`
	Truncated          bool    `json:"truncated,omitzero" doc:"Another list is cut at limit. The suites never are."`
	Basis
}

// Investigate finds the tests that a change needs, and the cheapest suites that run them.
// A request that names nothing is about the uncommitted work.
func (s *Service) Investigate(ctx context.Context, c Change) (*Plan, error) {
	if c.IsEmpty() {
		c.Since = "HEAD"
	}
	v, err := s.read(ctx, c.Branch)
	if err != nil {
		return nil, err
	}
	whole, err := s.planner.Plan(ctx, v.PlanIndex(), c.Request)
	if err != nil {
		return nil, err
	}
	id := func(w plan.Witness) string { return w.ID + w.File }
	tests, err := reply.PaginateAll(whole.Tests, c.Page, id)
	p := &Plan{
		Plan: *whole, SelectedTests: tests.Total, SelectedBehaviours: len(whole.Behaviours),
		NextCursor: tests.NextCursor, Basis: v.basis,
	}
	n := c.Size()
	p.Truncated = max(len(p.Behaviours), len(p.Paths), len(p.Skipped), len(p.Blocked), len(p.Commands)) > n
	p.Tests = tests.Items
	p.Behaviours = lists.First(p.Behaviours, n)
	for i, b := range p.Behaviours {
		p.Behaviours[i].Text = v.Behaviour(b.ID).FullText()
	}
	p.Paths = lists.First(p.Paths, n)
	p.Skipped = lists.First(p.Skipped, n)
	p.Blocked = lists.First(p.Blocked, n)
	p.Commands = lists.First(p.Commands, n)
	return p, err
}

// PlanSuite is a dry run of one suite.
func (s *Service) PlanSuite(ctx context.Context, id string, page reply.Page) (*Plan, error) {
	return s.Investigate(ctx, Change{Request: plan.Request{SuiteIDs: []string{id}}, Page: page})
}
