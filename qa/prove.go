package qa

import (
	"cmp"
	"context"
	"time"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/catalog"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/store"
)

// Move is a verdict that a run changed.
type Move struct {
	ID   string        `json:"id"`
	From trace.Verdict `json:"from"`
	To   trace.Verdict `json:"to"`
}

// PlanRun is a run of a plan on this machine, which has been stored.
type PlanRun struct {
	*plan.Outcome
	// RunID is empty if the run gave no result.
	RunID string
	Moves []Move
	// Outdated says that code was written while the tests ran, so that their passes do not count.
	Outdated bool
}

// Prove runs a plan in the project's folder, and stores its results for the work tree.
func (s *Service) Prove(ctx context.Context, planned *plan.Plan, opts plan.RunOptions) (*PlanRun, error) {
	before, err := s.read(ctx, WorkTree)
	if err != nil {
		return nil, err
	}
	started := time.Now()
	outcome, err := s.planner.Run(ctx, planned, opts)
	if err != nil {
		return nil, err
	}
	proof := &PlanRun{Outcome: outcome}
	reports := view.Map(outcome.Reports, func(r plan.Report) *report.Report { return r.Report })
	if !ledger.HasResults(reports) {
		return proof, nil
	}
	in := s.intakeOf(ctx, reports, outcome.Missing, started)
	r, _, err := s.storeIntake(ctx, in)
	if err != nil {
		return nil, err
	}
	after, err := s.read(ctx, WorkTree)
	proof.RunID = r.ID
	proof.Outdated = in.Outdated
	if err == nil {
		proof.Moves = movesBetween(before.View, after.View)
	}
	return proof, err
}

// intakeOf makes a run of some reports. It is partial, except that it stands for the planned
// tests that it lacks, whose earlier passes then prove no more.
func (s *Service) intakeOf(
	ctx context.Context, reports []*report.Report, missing []plan.Witness, started time.Time,
) *ledger.Intake {
	in := &ledger.Intake{Reports: reports}
	in.Origin = s.opts.localOrigin(ctx, nil, started)
	in.Branch = cmp.Or(in.Branch, s.current.Load().defaultBranch)
	in.CIRunID = ""
	in.StartedAt = s.opts.Now().Add(-time.Since(started))
	in.FinishedAt = s.opts.Now()
	in.Key = store.Digest(s.checkout.ID, started.UnixNano())
	in.Digest = in.Key
	in.Starts = map[string]time.Time{}
	for _, r := range reports {
		in.Starts[r.Tier] = in.StartedAt
	}
	missing = lists.Without(missing, func(w plan.Witness) bool { return w.WholeFile })
	if len(missing) > 0 {
		in.Sweeps = []ledger.Sweep{{
			Names: lists.Sorted(view.Map(missing, func(w plan.Witness) string { return ledger.SweepName(w.Test) })),
			Tiers: lists.Distinct(view.Map(missing, func(w plan.Witness) string { return w.Tier })),
		}}
	}
	return in
}

func movesBetween(before, after *catalog.View) (moves []Move) {
	for _, now := range after.Behaviours {
		if was := before.Behaviour(now.ID); was != nil && was.Verdict != now.Verdict {
			moves = append(moves, Move{ID: now.ID, From: was.Verdict, To: now.Verdict})
		}
	}
	return moves
}
