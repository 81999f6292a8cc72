package ui

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"strings"

	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/dispatch"
	"github.com/provedby/provedby/qa/reply"
)

// sender makes the service's call for one kind of dispatch form.
type sender func(ctx context.Context, p *page, opts dispatch.DispatchOptions) (*dispatch.Dispatched, error)

func (d *dashboard) sendSuite(ctx context.Context, p *page, opts dispatch.DispatchOptions) (*dispatch.Dispatched, error) {
	return d.service.DispatchSuite(ctx, p.id().ID, opts)
}

func (d *dashboard) sendJob(ctx context.Context, p *page, opts dispatch.DispatchOptions) (*dispatch.Dispatched, error) {
	return d.service.DispatchJob(ctx, dispatch.JobSelection{Job: p.Form.Get("job"), DispatchOptions: opts})
}

func (d *dashboard) sendTests(ctx context.Context, p *page, opts dispatch.DispatchOptions) (*dispatch.Dispatched, error) {
	if len(p.Fields("test", "suite")) == 0 {
		return nil, invalid("no test is ticked; go back and tick at least one")
	}
	return d.service.DispatchTests(ctx, dispatch.TestSelection{TestIDs: p.Form["test"], SuiteIDs: p.Form["suite"], DispatchOptions: opts})
}

// dispatching sends a form's request, and leads to the page that follows it.
func (d *dashboard) dispatching(send sender) view {
	return func(ctx context.Context, p *page) error {
		branch := p.Branch
		p.Branch = "" // here it names the branch to run, not the results to show
		if p.Form.Get("key") == "" {
			return invalid("the form has no key, so it could be dispatched twice; load its page again")
		}
		// The form holds its page's key and the choice: the same click twice is one
		// request, and another choice on the same page is another.
		action := p.request.URL.EscapedPath()
		key := fmt.Sprintf("dashboard-%x", sha256.Sum256([]byte(action+"?"+p.Form.Encode())))
		sent, err := send(ctx, p, dispatch.DispatchOptions{Branch: branch, IdempotencyKey: key})
		if err != nil {
			refusal := p.explain(err)
			p.Runner = refusal.Runner
			p.show("refused.html", "Not dispatched", refused{refusal, action})
			if refusal.Dispatch != nil {
				p.Title = "The dispatch was not confirmed"
			}
			return nil
		}
		others := url.Values{}
		for _, other := range sent.Others {
			others.Add("with", other.ID)
		}
		p.redirect = address(item("/queue/dispatches", sent.ID), others)
		return nil
	}
}

// refused is a dispatch that did not go through, and where its form posts.
type refused struct {
	Refusal *qa.Error
	Action  string
}

// CanRepeat is false where the same request would meet the same answer, or may
// be running already.
func (r refused) CanRepeat() bool {
	return r.Refusal.Dispatch == nil && r.Refusal.Code != reply.InvalidRequest && r.Refusal.Code != reply.NotFound
}

// button is a dispatch button. Blocked is the service's reason that its target
// can never be dispatched; Waiting is why the runner cannot take it now.
type button struct{ Label, Action, Blocked, Waiting, ID string }

// Button describes a button that posts the page's dispatch form to an action.
func (p *page) Button(label, action, blocked string) button {
	id := fmt.Sprintf("why-%.6x", sha256.Sum256([]byte(label+action)))
	return button{label, action, blocked, p.Waiting(), id}
}

// Waiting says why the runner takes no job now, or "" if it may.
func (p *page) Waiting() string {
	if p.Runner == nil || p.Runner.Ready {
		return ""
	}
	return "Runner blocked: " + strings.Join(p.Runner.Details, "; and ")
}
