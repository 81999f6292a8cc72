package ui

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/api"
	"github.com/provedby/provedby/qa/dispatch"
	"github.com/provedby/provedby/qa/reply"
)

// tab is an entry of the header.
type tab struct{ Path, Label string }

var tabs = []tab{
	{"/behaviour", "Behaviour"},
	{"/investigate", "Investigate"},
	{"/queue", "Queue"},
	{"/suites", "Suites"},
	{"/tests", "Tests"},
}

// page holds a request and all that its answer shows. It is the context of every template.
type page struct {
	// Data is what the service answered.
	Data           any
	Title, Project string
	// Registry is the name of the file that declares the modules and suites.
	Registry string
	// Tab is zero on a page that belongs to none.
	Tab tab
	// Form holds the parameters of the URL and of a posted form.
	Form url.Values
	// Branch is the one whose results count, if not the default one. Links keep it.
	Branch string
	// Runner is nil while its status is unknown.
	Runner *dispatch.RunnerStatus
	// Key is new with each page, and makes the idempotency key of its dispatch buttons.
	Key string
	// Refresh is the seconds after which a page that follows CI reads itself again.
	Refresh  int
	SignedIn bool

	request            *http.Request
	template, redirect string
	status             int
}

func newPage(r *http.Request) (*page, error) {
	err := r.ParseForm()
	p := &page{request: r, Form: r.Form, Branch: strings.TrimSpace(r.Form.Get("branch"))}
	for _, t := range tabs {
		if strings.HasPrefix(r.URL.Path+"/", t.Path+"/") {
			p.Tab = t
		}
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return p, invalid("the form is too large; send the changed paths in place of a diff this long")
	}
	if err != nil {
		return p, invalid("the address or the form cannot be read: " + err.Error())
	}
	return p, nil
}

func invalid(message string) error { return reply.Refuse(reply.InvalidRequest, "%s", message) }

func noPage(context.Context, *page) error {
	return reply.Refuse(reply.NotFound, "there is no page at this address")
}

func (p *page) show(template, title string, data any) {
	p.template = template
	p.Title = title
	p.Data = data
}

// explain gives the page the HTTP status of an error, and returns the refusal to show.
func (p *page) explain(err error) *qa.Error {
	status, refusal := api.Explain(err)
	p.status = status
	// The last part of a "not found" tells an agent which tool to call. A person gets a link.
	end := strings.LastIndex(refusal.Message, "; ")
	if refusal.Code == reply.NotFound && end > 0 {
		refusal.Message = refusal.Message[:end]
	}
	return refusal
}

// refuse makes the page one that shows an error.
func (p *page) refuse(err error) {
	refusal := p.explain(err)
	title := "That did not work"
	if refusal.Code == reply.NotFound {
		title = "Not found"
		p.Branch = "" // it may be what was not found
	}
	p.show("error.html", title, refusal)
}

func (p *page) id() string { return p.request.PathValue("id") }

func (p *page) onBranch() qa.OnBranch { return qa.OnBranch{Branch: p.Branch} }

func (p *page) paging() reply.Page {
	limit, _ := strconv.Atoi(p.Form.Get("limit")) // anything else asks for the default
	return reply.Page{Limit: limit, Cursor: p.Form.Get("cursor")}
}

func (p *page) lookup() qa.Lookup {
	return qa.Lookup{ByID: reply.ByID{ID: p.id()}, OnBranch: p.onBranch(), Limit: p.paging().Limit}
}

// With returns the page with other data, for a template that is a part of it.
func (p *page) With(data any) *page {
	part := *p
	part.Data = data
	return &part
}
