package ui

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/dispatch"
	"github.com/provedby/provedby/qa/reply"
)

// submitDispatch sends the request of a dispatch form, and leads to the page that follows it.
func (d *dashboard) submitDispatch(ctx context.Context, p *page) error {
	opts := dispatch.DispatchOptions{Branch: p.Branch}
	p.Branch = "" // here it names the branch to run, not the results to show
	if p.Form.Get("key") == "" {
		return invalid("the form has no key, so it could be dispatched twice; load its page again")
	}
	// The form holds its page's key and the choice: the same click twice is one
	// request, and another choice on the same page is another.
	action := p.request.URL.EscapedPath()
	opts.IdempotencyKey = fmt.Sprintf("dashboard-%x", sha256.Sum256([]byte(action+"?"+p.Form.Encode())))
	sent, err := d.send(ctx, p, opts)
	if err == nil {
		p.redirect = item("/queue/dispatches", sent.ID)
		return nil
	}
	refusal := p.explain(err)
	p.Runner = refusal.Runner
	p.show("refused.html", "Not dispatched", refused{refusal, action})
	if refusal.Dispatch != nil {
		p.Title = "The dispatch was not confirmed"
	}
	if refusal.Dispatch != nil && len(refusal.Dispatch.GroupIDs) > 0 {
		// Its other jobs may have started, and that page shows them all.
		p.redirect = item("/queue/dispatches", refusal.Dispatch.ID)
	}
	return nil
}

// send dispatches a suite, a job or some tests, by the tab that the form posts to.
func (d *dashboard) send(ctx context.Context, p *page, opts dispatch.DispatchOptions) (*dispatch.Dispatched, error) {
	switch {
	case p.Tab.Path == "/suites":
		return d.service.DispatchSuite(ctx, p.id(), opts)
	case p.Tab.Path == "/queue":
		return d.service.DispatchJob(ctx, dispatch.JobSelection{Job: p.Form.Get("job"), DispatchOptions: opts})
	case len(p.Fields("test", "suite")) == 0:
		return nil, invalid("no test is ticked; go back and tick at least one")
	}
	selection := dispatch.TestSelection{TestIDs: p.Form["test"], SuiteIDs: p.Form["suite"], DispatchOptions: opts}
	return d.service.DispatchTests(ctx, selection)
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
	return button{Label: label, Action: action, Blocked: blocked, Waiting: p.Waiting(), ID: id}
}

// Waiting says why the runner takes no job now, or "" if it may.
func (p *page) Waiting() string {
	if p.Runner == nil || p.Runner.Ready {
		return ""
	}
	return "Runner blocked: " + strings.Join(p.Runner.Details, "; and ")
}
