package qa

import (
	"cmp"
	"context"

	"github.com/provedby/provedby/generator/suggest"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/catalog"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/reply"
)

// SuggestQuery asks for the tests that may prove some behaviours.
type SuggestQuery struct {
	ID    string `query:"id" doc:"A behaviour. Default: each that is untested."`
	Tests int    `query:"tests" minimum:"1" maximum:"50" doc:"The most for each behaviour. Default: 5."`
	OnBranch
	reply.Page
}

// Suggestion lists the tests that may prove a behaviour, best first. Nobody has confirmed that they do.
type Suggestion struct {
	ID         string      `json:"id"`
	Title      string      `json:"title"`
	Candidates []Candidate `json:"candidates"`
}

// Candidate is a suggested test.
type Candidate struct {
	ID string `json:"id" doc:"The test's. Of several cases, the first one's."`
	suggest.Candidate
}

// Suggestions is a page of them.
type Suggestions struct {
	reply.List[Suggestion]
	Basis
}

// SuggestTests ranks the existing tests for a behaviour, by their words.
func (s *Service) SuggestTests(ctx context.Context, q SuggestQuery) (*Suggestions, error) {
	v, err := s.read(ctx, q.Branch)
	if err != nil {
		return nil, err
	}
	var wanted []*catalog.Behaviour
	if q.ID == "" {
		wanted = lists.Without(v.Behaviours, func(b *catalog.Behaviour) bool { return b.Verdict != trace.Untested })
	} else if b, err := v.behaviour(q.ID); err == nil {
		wanted = append(wanted, b)
	} else {
		return nil, err
	}
	page, err := reply.PaginateAll(wanted, q.Page, behaviourID)
	if err != nil {
		return nil, err
	}
	const usualTests = 5
	candidate := func(c suggest.Candidate) Candidate {
		return Candidate{ID: v.TestOf(trace.Trace{Test: c.Tests[0]}).ID, Candidate: c}
	}
	items := view.Map(page.Items, func(b *catalog.Behaviour) Suggestion {
		found := v.Suggester().For(b.Requirement, cmp.Or(q.Tests, usualTests))
		return Suggestion{ID: b.ID, Title: b.FullText(), Candidates: view.Map(found, candidate)}
	})
	list := reply.List[Suggestion]{Items: items, Total: page.Total, NextCursor: page.NextCursor}
	return &Suggestions{List: list, Basis: v.basis}, nil
}
