package ui

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/dispatch"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/reply"
)

const (
	// newestDispatches is how many dispatches stand above the runs.
	newestDispatches = 5
	// The seconds between two readings of one open dispatch, and of a list that has one.
	followOne, followList = 3, 10
)

func (d *dashboard) queue(ctx context.Context, p *page) error {
	p.Branch = "" // here it only filters the runs
	var data struct {
		Runs       *reply.List[qa.Run]
		Dispatches *reply.List[dispatch.Dispatch]
	}
	// Side by side, the two calls wait for one answer of the provider.
	var calls errgroup.Group
	calls.Go(func() (err error) {
		data.Runs, err = d.service.ListQueue(ctx, qa.QueueQuery{Q: p.Form.Get("q"), Branch: p.Form.Get("branch"), Status: p.Form.Get("status"), Page: p.paging()})
		return err
	})
	calls.Go(func() (err error) {
		data.Dispatches, err = d.service.ListDispatches(ctx, dispatch.DispatchQuery{Page: reply.Page{Limit: newestDispatches}})
		return err
	})
	if err := calls.Wait(); err != nil {
		return err
	}
	p.follow(data.Dispatches.Items, followList)
	if slices.ContainsFunc(data.Runs.Items, func(r qa.Run) bool { return r.Status == ledger.RunRunning }) {
		p.Refresh = followList
	}
	p.show("queue.html", "Queue", data)
	return nil
}

func (p *page) follow(dispatches []dispatch.Dispatch, seconds int) {
	if slices.ContainsFunc(dispatches, func(d dispatch.Dispatch) bool { return !d.Done }) {
		p.Refresh = seconds
	}
}

func (d *dashboard) dispatches(ctx context.Context, p *page) error {
	list, err := d.service.ListDispatches(ctx, dispatch.DispatchQuery{Status: p.Form.Get("status"), Page: p.paging()})
	if err == nil {
		p.follow(list.Items, followList)
		p.show("dispatches.html", "Dispatches", list)
	}
	return err
}

// dispatch follows one dispatch and, under "with", the others of its request.
func (d *dashboard) dispatch(ctx context.Context, p *page) error {
	var all []dispatch.Dispatch
	for _, id := range append([]string{p.id().ID}, lists.First(p.Form["with"], reply.DefaultLimit)...) {
		one, err := d.service.InspectDispatch(ctx, reply.ByID{ID: id})
		if err != nil {
			return err
		}
		all = append(all, *one)
	}
	p.follow(all, followOne)
	p.show("dispatch.html", "Dispatch of "+all[0].Job, all)
	return nil
}

func (d *dashboard) run(ctx context.Context, p *page) error {
	run, err := d.service.InspectRun(ctx, qa.RunQuery{ByID: p.id(), Status: p.Form.Get("status"), Page: p.paging()})
	if err != nil {
		return err
	}
	// The run's verdicts are those of its branch, so its links must lead there too.
	usual, err := d.service.ListBehaviours(ctx, qa.BehaviourQuery{Page: reply.Page{Limit: 1}})
	if err == nil && usual.Basis != run.Basis {
		p.Branch = run.Basis.Branch
		if run.Basis.WorkTree {
			p.Branch = qa.WorkTree
		}
	}
	if run.Status == ledger.RunRunning {
		p.Refresh = followList
	}
	p.show("run.html", "Run "+run.ID, run)
	return err
}
