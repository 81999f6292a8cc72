package ui

import (
	"context"

	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/reply"
)

func (d *dashboard) behaviours(ctx context.Context, p *page) error {
	get := p.Form.Get
	list, err := d.service.ListBehaviours(ctx, qa.BehaviourQuery{
		Q: get("q"), Severity: get("severity"), Status: get("status"), Verdict: get("verdict"), Module: get("module"),
		Level: get("level"), Parent: get("parent"), Under: get("under"), OnBranch: p.onBranch(), Page: p.paging(),
	})
	if err != nil {
		return err
	}
	n := p.chips()
	cut := max(len(list.Severities), len(list.Statuses), len(list.Levels)) > n
	list.Severities = lists.First(list.Severities, n)
	list.Statuses = lists.First(list.Statuses, n)
	list.Levels = lists.First(list.Levels, n)
	p.show("behaviours.html", "Behaviour", struct {
		*qa.BehaviourList
		Truncated bool
	}{list, cut})
	return nil
}

func (d *dashboard) behaviour(ctx context.Context, p *page) error {
	b, err := d.service.InspectBehaviour(ctx, p.lookup())
	p.show("behaviour.html", p.id(), b)
	return err
}

func (d *dashboard) suites(ctx context.Context, p *page) error {
	list, err := d.service.ListSuites(ctx, qa.SuiteQuery{Q: p.Form.Get("q"), OnBranch: p.onBranch(), Page: p.paging()})
	p.show("suites.html", "Suites", list)
	return err
}

func (d *dashboard) suite(ctx context.Context, p *page) error {
	suite, err := d.service.InspectSuite(ctx, p.lookup())
	if err == nil {
		p.show("suite.html", suite.Label, suite)
	}
	return err
}

// chips is how many values of each facet the page offers as filters.
func (p *page) chips() int {
	if p.Has("facets", "all") {
		return reply.MaxLimit
	}
	return 12
}

func (d *dashboard) tests(ctx context.Context, p *page) error {
	get := p.Form.Get
	filter := qa.TestFilter{
		Q: get("q"), Tags: p.Form["tag"], Suite: get("suite"), Workspace: get("workspace"),
		Folder: get("folder"), Tier: get("tier"), Status: get("status"), OnBranch: p.onBranch(),
	}
	list, err := d.service.ListTests(ctx, qa.TestQuery{TestFilter: filter, Page: p.paging()})
	if err != nil {
		return err
	}
	facets, err := d.service.TestFacets(ctx, qa.FacetQuery{TestFilter: filter, Limit: p.chips()})
	p.show("tests.html", "Tests", struct {
		*qa.TestList
		Facets *qa.Facets
	}{list, facets})
	return err
}

func (d *dashboard) test(ctx context.Context, p *page) error {
	test, err := d.service.InspectTest(ctx, p.lookup())
	if err == nil {
		p.show("test.html", test.Title, test)
	}
	return err
}
