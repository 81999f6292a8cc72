package ui

import (
	"context"

	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/dispatch"
	"github.com/provedby/provedby/qa/reply"
)

func (d *dashboard) runner(ctx context.Context, p *page) (err error) {
	p.Runner, err = d.service.RunnerStatus(ctx)
	if err != nil {
		return err
	}
	policy, err := d.service.RunnerPolicy(ctx)
	if err != nil {
		return err
	}
	suites, err := d.service.ListSuites(ctx, qa.SuiteQuery{Page: reply.Page{Limit: reply.MaxLimit}})
	if err != nil {
		return err
	}
	// A suite's job is dispatched from the suite's page, which knows what blocks it.
	suitesOf := map[string][]string{}
	for _, suite := range suites.Items {
		suitesOf[suite.Job] = append(suitesOf[suite.Job], suite.ID)
	}
	p.show("runner.html", "Runner", struct {
		*dispatch.RunnerPolicy
		SuitesOf map[string][]string
	}{policy, suitesOf})
	return nil
}

// light is the runner light alone, for the script of an open page.
func (d *dashboard) light(ctx context.Context, p *page) (err error) {
	p.Runner, err = d.service.RunnerStatus(ctx)
	p.show("light", "", nil)
	return err
}
