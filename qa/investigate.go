package qa

import (
	"context"
	"time"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/trace"
)

// Change says what is changing.
type Change struct {
	plan.Request
	OnBranch
	Page
}

// Plan is the planner's answer with its long lists cut to a page.
type Plan struct {
	plan.Plan
	SelectedTests      int     `json:"selected_tests" doc:"How many tests the plan has, on all pages."`
	SelectedBehaviours int     `json:"selected_behaviours"`
	NextCursor         *string `json:"next_cursor" doc:"For the next page of tests."`
	Truncated          bool    `json:"truncated,omitzero" doc:"Another list is cut at limit. The suites never are."`
	Warning            string  `json:"warning,omitempty"`
}

// Investigate finds the tests that a change needs, and the cheapest suites that run them.
func (s *Service) Investigate(ctx context.Context, c Change) (*Plan, error) {
	v, err := s.read(ctx, c.Branch)
	if err != nil {
		return nil, err
	}
	whole, err := s.planner.Plan(ctx, v.planIndex(), c.Request)
	if err != nil {
		return nil, err
	}
	tests, err := paginateAll(whole.Tests, c.Page, func(w plan.Witness) string { return w.ID + w.File }, itself)
	p, n := *whole, c.size()
	p.Tests, p.Behaviours, p.Paths, p.Skipped, p.Blocked = tests.Items, first(p.Behaviours, n), first(p.Paths, n), first(p.Skipped, n), first(p.Blocked, n)
	p.Commands = first(p.Commands, n)
	cut := max(len(whole.Behaviours), len(whole.Paths), len(whole.Skipped), len(whole.Blocked), len(whole.Commands)) > n
	return &Plan{p, tests.Total, len(whole.Behaviours), tests.NextCursor, cut, v.problem}, err
}

// PlanSuite is a dry run of one suite.
func (s *Service) PlanSuite(ctx context.Context, id string, page Page) (*Plan, error) {
	return s.Investigate(ctx, Change{Request: plan.Request{SuiteIDs: []string{id}}, Page: page})
}

func (v *view) newPlanIndex(durations map[string]time.Duration) *plan.Index {
	return plan.NewIndex(plan.Catalog{
		Registry: v.registry, IDs: mapped(v.rows, (*row).key), Tests: mapped(v.rows, func(r *row) *trace.Test { return r.test }),
		Requirements:  mapped(v.behaviours, func(b *behaviour) *trace.Requirement { return b.Requirement }),
		SuiteDuration: func(id string) time.Duration { return durations[id] }, Search: v.about,
	})
}
