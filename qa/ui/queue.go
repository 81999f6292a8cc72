package ui

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/dispatch"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/reply"
)

const (
	// newestDispatches is how many dispatches stand above the runs.
	newestDispatches = 5
	// followOne is the seconds between two readings of an open dispatch.
	followOne = 3
	// followList is the same for a list that has one.
	followList = 10
)

func (d *dashboard) queue(ctx context.Context, p *page) error {
	p.Branch = "" // here it only filters the runs
	var data struct {
		Runs       *reply.List[qa.Run]
		Dispatches *reply.List[dispatch.Dispatch]
	}
	// Both calls wait for the provider. Made at once, they share one answer of it.
	var calls errgroup.Group
	calls.Go(func() (err error) {
		data.Runs, err = d.service.ListQueue(ctx, qa.QueueQuery{
			Q: p.Form.Get("q"), Branch: p.Form.Get("branch"), Status: p.Form.Get("status"), Page: p.paging(),
		})
		return err
	})
	calls.Go(func() (err error) {
		newest := reply.Page{Limit: newestDispatches}
		data.Dispatches, err = d.service.ListDispatches(ctx, dispatch.DispatchQuery{Page: newest})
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

// follow has the page read itself again while one of the dispatches is open.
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

// dispatch follows a dispatch, and the others of its request.
func (d *dashboard) dispatch(ctx context.Context, p *page) error {
	asked, err := d.service.InspectDispatch(ctx, reply.ByID{ID: p.id()})
	if err != nil {
		return err
	}
	all := []dispatch.Dispatch{*asked}
	if len(asked.GroupIDs) > 0 {
		all, err = d.service.GroupOf(ctx, asked)
	}
	if err != nil {
		return err
	}
	p.follow(all, followOne)
	p.show("dispatch.html", "Dispatch of "+asked.Job, all)
	return nil
}

func (d *dashboard) run(ctx context.Context, p *page) error {
	run, err := d.service.InspectRun(ctx, qa.RunQuery{
		ByID: reply.ByID{ID: p.id()}, Status: p.Form.Get("status"), Page: p.paging(),
	})
	if err != nil {
		return err
	}
	// The page shows the verdicts of the run's branch. If that is not the default one, its links must keep it.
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
