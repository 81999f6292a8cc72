package qa

import (
	"context"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/catalog"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/reply"
	"github.com/provedby/provedby/qa/store"
)

// take is the one path by which results get into the store. The snapshot must not be published yet.
func (s *Service) take(ctx context.Context, next *snapshot, in *ledger.Intake) (r *ledger.Run, added bool, err error) {
	p := next.catalog.Project
	tests := p.Fresh(slices.Concat(in.Reports, in.Catalogs))
	if err := addSweeps(p, in, tests); err != nil {
		return nil, false, err
	}
	s.placeAfterReset(ctx, next.ledger, in)
	in.Evidence = map[string]string{}
	hideTokens := s.tokenHider()
	for _, t := range tests {
		in.Evidence[t.Tier] = next.catalog.EvidenceDigest(t.Tier)
		t.SetFailure(hideTokens.Replace(t.Failure()))
		t.SetAnnotations(lasting(p.Declared, t.Annotations()))
	}
	return next.ledger.Append(ctx, s.store, in, tests, s.opts.Now())
}

// placeAfterReset dates a run on a branch that has been reset as late as the commits
// that were dropped. Else their results would outrank it, as those of newer code do.
func (s *Service) placeAfterReset(ctx context.Context, runs *ledger.Ledger, in *ledger.Intake) {
	for _, r := range runs.NewestFirst() {
		if r.Branch != in.Branch {
			continue
		}
		if r.CommittedAt.After(in.CommittedAt) && s.checkout.WasReset(ctx, in.Branch, r.Commit, in.Commit) {
			in.CommittedAt = r.CommittedAt
		}
		return
	}
}

func (s *Service) tokenHider() *strings.Replacer {
	var pairs []string
	for _, name := range []string{"PROVEDBY_TOKEN", "CIRCLE_TOKEN", "GITHUB_TOKEN"} {
		// Hiding a token as short as a word would only show where it stands.
		if token := strings.TrimSpace(s.opts.Getenv(name)); len(token) >= 8 {
			pairs = append(pairs, token, "[token]")
		}
	}
	return strings.NewReplacer(pairs...)
}

// lasting keeps the annotations that tell a story or may name a requirement.
// Others, such as a host or a time, would define the test anew in every run.
func lasting(declared *trace.Declared, annotations []trace.Annotation) (kept []trace.Annotation) {
	for i, a := range annotations {
		named := declared.Named(&trace.Test{Details: trace.Details{Annotations: annotations[i : i+1]}.OrNil()})
		if len(named) > 0 || catalog.TellsStory(a.Type) || strings.HasPrefix(trace.Fold(a.Type), "requirement") {
			kept = append(kept, trace.Annotation{Type: a.Type, Value: reply.Clip(a.Value, 16<<10)})
		}
	}
	return kept
}

// addSweeps notes which tests an intake holds all of.
func addSweeps(p *project.Project, in *ledger.Intake, tests []*trace.Test) error {
	workspaces := plan.NewWorkspaces(p.FS)
	for _, listing := range in.Catalogs {
		sweep := ledger.Sweep{Tiers: []string{listing.Tier}, Prune: in.Prune}
		if listing.Format != "playwright" {
			sweep.Spares = []trace.Status{trace.Skip} // vitest list leaves out the skipped tests
		}
		workspaceOf := func(t trace.Test) string { return workspaces.Of(t.File) }
		sweep.Workspaces = lists.Distinct(view.Map(listing.Tests, workspaceOf))
		in.Sweeps = append(in.Sweeps, sweep)
	}
	broke := slices.ContainsFunc(in.Reports, func(r *report.Report) bool { return len(r.Errors) > 0 })
	stopped := in.Status == ledger.RunRunning || in.Status == ledger.RunCanceled
	if in.Prune && (broke || stopped) {
		return reply.Refuse(reply.InvalidReport,
			"the run did not come to its end, so the tests that it lacks may exist; do not prune by it")
	}
	if in.Prune && len(in.Suites) == 0 && len(in.Reports) > 0 {
		tiers := lists.Distinct(view.Map(in.Reports, func(r *report.Report) string { return r.Tier }))
		in.Sweeps = append(in.Sweeps, ledger.Sweep{Whole: true, Tiers: tiers, Prune: true})
	}
	for _, id := range in.Suites {
		if catalog.SuiteOf(p.Registry, id) == nil {
			return reply.Refuse(reply.InvalidRequest, "%s has no suite %q; name one of its suites, or none", p.Registry.File, id)
		}
		sweep := suiteSweep(p, id, tests)
		sweep.Prune = in.Prune
		switch {
		case stopped:
			continue
		case broke:
			sweep.Millis = 0
		case len(sweep.Tiers) == 0 && in.DispatchID == "":
			return reply.Refuse(reply.InvalidReport,
				"the reports hold no test of the suite %s; check their tier, or name the suite that they are of", id)
		case in.Timed && len(in.Suites) == 1:
			sweep.Millis = store.Millis(in.FinishedAt.Sub(in.StartedAt))
		}
		in.Sweeps = append(in.Sweeps, sweep)
	}
	return nil
}

func suiteSweep(p *project.Project, id string, tests []*trace.Test) ledger.Sweep {
	sweep := ledger.Sweep{Suite: id}
	members := plan.NewMembership(p.Registry)
	for _, t := range tests {
		if t.Status != "" && slices.Contains(members.Suites(t), id) {
			sweep.Tiers = append(sweep.Tiers, t.Tier)
			sweep.Millis += store.Millis(t.Duration)
		}
	}
	sweep.Tiers = lists.Distinct(sweep.Tiers)
	return sweep
}
