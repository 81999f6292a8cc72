package qa

import (
	"context"
	"fmt"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/gate"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/qa/catalog"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/reply"
)

// CheckRequest has the flags of the command check.
type CheckRequest struct {
	Base   string   `json:"base,omitempty" maxLength:"255" doc:"Also fail on what got worse since this git ref."`
	Strict bool     `json:"strict,omitzero" doc:"Also fail on anything that is not verified, and on any warning."`
	Done   []string `json:"done,omitempty" doc:"Modules that must be finished."`
	Limit  int      `json:"limit,omitzero" minimum:"1" doc:"The most items in each list, up to 1000."`
}

// Decision says whether the gate would pass.
type Decision struct {
	Passed       bool           `json:"passed"`
	Summary      string         `json:"summary"`
	Failures     []gate.Finding `json:"failures"`
	FailureCount int            `json:"failure_count"`
	Caveats      []string       `json:"caveats" doc:"Why the gate in CI may decide otherwise."`
	Totals       trace.Totals   `json:"totals"`
	Basis
}

// Check applies the gate to the work tree, with the results that count for it.
func (s *Service) Check(ctx context.Context, req CheckRequest) (*Decision, error) {
	v, err := s.readAfresh(ctx)
	if err != nil {
		return nil, err
	}
	opts := gate.Options{Now: s.opts.Now(), Strict: req.Strict, Done: req.Done}
	if req.Base != "" {
		opts.Base, err = change.OpenBase(ctx, s.opts.Dir, req.Base, s.opts.Project, v.Project)
		if err != nil {
			return nil, reply.Refuse(reply.InvalidRequest, "%v", err)
		}
		defer func() { _ = opts.Base.Close() }() // it was only read
	}
	result, err := gate.Check(ctx, v.OfFiles(), opts)
	if err != nil {
		return nil, reply.Refuse(reply.InvalidRequest, "%v", err)
	}
	fromRuns, stale := v.countDoubts()
	if stale > 0 {
		result.Caveats = append(result.Caveats,
			fmt.Sprintf("Results that are older than a change of what their tests import: %d. Run those again.", stale))
	}
	if fromRuns > 0 {
		result.Results = "runs and stored evidence"
		result.Caveats = append(result.Caveats, fmt.Sprintf("Results that are from runs, and not from the evidence: %d. "+
			"`provedby evidence` records them for the command `check`.", fromRuns))
	}
	return &Decision{
		Passed: result.Passed, Summary: result.Summary(), Totals: result.Totals, Basis: v.basis,
		Failures:     lists.First(result.Failures, reply.Page{Limit: req.Limit}.Size()),
		FailureCount: len(result.Failures), Caveats: result.Caveats,
	}, nil
}

// readAfresh returns the view of the work tree, and refuses while its files cannot be read.
// An agent asks right after an edit, so its service does not wait to be told of that.
func (s *Service) readAfresh(ctx context.Context) (reading, error) {
	if s.opts.CheckedOut {
		_ = s.Reload(ctx) // the view tells of its error
	}
	v, err := s.read(ctx, WorkTree)
	if err == nil && v.basis.Warning != "" {
		return reading{}, reply.Refuse(reply.ProjectUnreadable, "%s", v.basis.Warning)
	}
	return v, err
}

// countDoubts counts the traced results that the gate in CI may not have: those of runs, and the stale ones.
func (v reading) countDoubts() (fromRuns, stale int) {
	for _, t := range v.Tests {
		if len(t.Behaviours) == 0 {
			continue
		}
		if v.SourceOf(t) != catalog.FromEvidence {
			fromRuns++
		}
		if v.stale.changedFile(t) != "" {
			stale++
		}
	}
	return fromRuns, stale
}
