package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/catalog"
	"github.com/provedby/provedby/qa/ci"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/reply"
	"github.com/provedby/provedby/qa/store"
)

// conclude stores the run of a pipeline that has ended, and judges the dispatch.
func (s *Dispatcher) conclude(ctx context.Context, d *audit, p *ci.Pipeline, results *ci.Results) error {
	v, err := s.host.View(ctx, "")
	if err != nil {
		return err
	}
	if slices.ContainsFunc(d.Selected, func(id string) bool { return v.Test(id) == nil }) {
		v = s.branchView(ctx, d.Branch, v)
	}
	d.recognise(v, results.Reports)
	faults := d.faults(p, results.Reports, d.missing(v, results.Reports))
	in := d.intake(p, results)
	in.Suites = lists.Without(d.Whole, func(id string) bool { return catalog.SuiteOf(v.Project.Registry, id) == nil })
	in.CommittedAt = s.host.Checkout.CommittedAt(ctx, d.Commit)
	if len(faults) == 0 {
		in.Status = ledger.RunPassed
	}
	run, _, err := s.host.Store(ctx, in)
	if err != nil {
		return err
	}
	d.RunID = run.ID
	d.EvidenceURL = "/queue/" + run.ID
	d.Counts = &run.Counts
	d.finish(Completed, cmp.Or(p.FinishedAt, s.host.Now()))
	if len(faults) > 0 || run.Outcome() != ledger.RunPassed {
		d.Status = Failed
		d.Message = cmp.Or(strings.Join(faults, "; "), "its run failed")
	}
	return nil
}

// faults says why a dispatch fails. A job that failed with no failing test, as on an
// error that JUnit does not show, gives its reports a failure outside any test.
func (d *audit) faults(p *ci.Pipeline, reports []*report.Report, missing []string) []string {
	var ran, skipped, failed bool
	for _, r := range reports {
		failed = failed || len(r.Errors) > 0
		for i := range r.Tests {
			ran = ran || r.Tests[i].Status != trace.Skip
			skipped = skipped || r.Tests[i].Status == trace.Skip
			failed = failed || r.Tests[i].Status == trace.Fail
		}
	}
	faults := slices.Clone(p.Errors)
	d.MissingTestIDs = lists.First(missing, reply.DefaultLimit)
	switch {
	case p.State == ci.Canceled: // that is why results are missing
	case len(missing) > 0:
		faults = append(faults,
			fmt.Sprintf("%d of the %d selected tests have no result, or were skipped", len(missing), len(d.Selected)))
	case len(faults) > 0 || ran || failed:
	case skipped:
		faults = append(faults, "every test was skipped")
	case len(d.SuiteIDs) > 0 && p.State == ci.Succeeded:
		faults = append(faults,
			"the pipeline left no result of a test that ran; have the job upload its reports as provedby-reports")
	}
	if failed {
		return append(faults, "tests failed")
	}
	if p.State == ci.Failed && ledger.HasResults(reports) {
		crash := report.Error{Message: "the job failed, though none of its tests did; see its log at " + d.URL}
		for _, r := range reports {
			r.Errors = append(r.Errors, crash)
		}
	}
	if p.State != ci.Succeeded && len(p.Errors) == 0 {
		faults = append(faults, "the pipeline ended as "+string(p.State))
	}
	return faults
}

// intake returns the run of a pipeline, as one that did not pass.
func (d *audit) intake(p *ci.Pipeline, results *ci.Results) *ledger.Intake {
	in := &ledger.Intake{Reports: results.Reports, Digest: store.Digest(d.ID)}
	in.Origin = ledger.Origin{
		Provider: d.Provider, CIRunID: p.ID, Attempt: p.Attempt, URL: d.URL, Branch: d.Branch, Commit: d.Commit,
		FinishedAt: p.FinishedAt,
	}
	in.Key = in.CIKey()
	in.DispatchID = d.ID
	in.Progress = ledger.Progress{
		Status: ledger.RunFailed, Jobs: d.Jobs,
		Artifacts: view.Map(results.Artifacts, func(a ci.Artifact) ledger.Artifact { return ledger.Artifact(a) }),
		Workflows: view.Map(p.Workflows, func(w ci.Workflow) ledger.Job {
			return ledger.Job{ID: w.ID, Name: w.Name, Status: statusOf(w.State)}
		}),
	}
	if p.State == ci.Canceled {
		in.Status = ledger.RunCanceled
	}
	for _, j := range p.Jobs {
		if in.StartedAt.IsZero() || !j.StartedAt.IsZero() && j.StartedAt.Before(in.StartedAt) {
			in.StartedAt = j.StartedAt
		}
	}
	in.Timed = !in.StartedAt.IsZero() && in.FinishedAt.After(in.StartedAt)
	// The provider's clock may be behind, or count in whole seconds.
	if in.StartedAt.Before(d.Since()) {
		took := in.FinishedAt.Sub(cmp.Or(in.StartedAt, in.FinishedAt))
		in.StartedAt = d.Since()
		in.FinishedAt = d.Since().Add(max(0, took))
	}
	in.Starts = map[string]time.Time{}
	for _, r := range results.Reports {
		in.Starts[r.Tier] = in.StartedAt
	}
	return in
}
