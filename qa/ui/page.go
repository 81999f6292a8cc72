package ui

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/api"
	"github.com/provedby/provedby/qa/dispatch"
	"github.com/provedby/provedby/qa/reply"
)

// tab is an entry of the header.
type tab struct{ Path, Label string }

var tabs = []tab{{"/behaviour", "Behaviour"}, {"/investigate", "Investigate"}, {"/queue", "Queue"}, {"/suites", "Suites"}, {"/tests", "Tests"}}

// page is a request on its way to becoming HTML, and the context of every template.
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
	if i := slices.IndexFunc(tabs, func(t tab) bool { return strings.HasPrefix(r.URL.Path+"/", t.Path+"/") }); i >= 0 {
		p.Tab = tabs[i]
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return p, invalid("the form is too large; send the changed paths in place of a diff this long")
	} else if err != nil {
		return p, invalid("the address or the form cannot be read: " + err.Error())
	}
	return p, nil
}

func invalid(message string) error { return reply.Refuse(reply.InvalidRequest, "%s", message) }

func noPage(context.Context, *page) error {
	return reply.Refuse(reply.NotFound, "there is no page at this address")
}

func (p *page) show(template, title string, data any) {
	p.template, p.Title, p.Data = template, title, data
}

// explain gives the page the status of an error, and returns its words.
func (p *page) explain(err error) *qa.Error {
	var refusal *qa.Error
	if p.status, refusal = api.Explain(err); refusal.Code == reply.NotFound {
		// The rest tells an agent which tool to call. A person gets a link.
		if end := strings.LastIndex(refusal.Message, "; "); end > 0 {
			return &qa.Error{Code: reply.NotFound, Message: refusal.Message[:end]}
		}
	}
	return refusal
}

func (p *page) refuse(err error) {
	refusal, title := p.explain(err), "That did not work"
	if refusal.Code == reply.NotFound {
		title = "Not found"
		p.Branch = "" // it may be what was not found
	}
	p.show("error.html", title, refusal)
}

func (p *page) id() reply.ByID { return reply.ByID{ID: p.request.PathValue("id")} }

func (p *page) onBranch() qa.OnBranch { return qa.OnBranch{Branch: p.Branch} }

func (p *page) paging() reply.Page {
	limit, _ := strconv.Atoi(p.Form.Get("limit")) // anything else asks for the default
	return reply.Page{Limit: limit, Cursor: p.Form.Get("cursor")}
}

func (p *page) lookup() qa.Lookup {
	return qa.Lookup{ByID: p.id(), OnBranch: p.onBranch(), Limit: p.paging().Limit}
}

// With returns the page with other data, for a template that is a part of it.
func (p *page) With(data any) *page {
	part := *p
	part.Data = data
	return &part
}

// Link is the address of a path, with parameters in pairs, on the page's branch.
func (p *page) Link(path string, pairs ...string) string {
	query := url.Values{"branch": {p.Branch}}
	for pair := range slices.Chunk(pairs, 2) {
		query.Add(pair[0], pair[1])
	}
	return address(path, query)
}

// Item is the address of one thing in a list, on the page's branch.
func (p *page) Item(list, id string) string { return p.Link(item(list, id)) }

func item(list, id string) string { return list + "/" + url.PathEscape(id) }

// Set is the address of this page with one parameter set to the values. Unless
// that is the cursor, it leads to the start of the list.
func (p *page) Set(name string, values ...string) string {
	query := maps.Clone(p.Form)
	query.Del("cursor")
	query[name] = values
	return address(p.request.URL.EscapedPath(), query)
}

// Has reports whether a parameter has a value.
func (p *page) Has(name, value string) bool {
	return slices.ContainsFunc(p.Form[name], func(v string) bool { return strings.EqualFold(v, value) })
}

// Toggle is the address of this page with a filter switched. Only tags add up.
func (p *page) Toggle(name, value string) string {
	switch {
	case p.Has(name, value):
		return p.Set(name, slices.DeleteFunc(slices.Clone(p.Form[name]), func(v string) bool { return strings.EqualFold(v, value) })...)
	case name == "tag":
		return p.Set(name, append(slices.Clone(p.Form[name]), value)...)
	default:
		return p.Set(name, value)
	}
}

// field is a parameter with its value.
type field struct{ Name, Value string }

// Fields lists those of the named parameters that are set.
func (p *page) Fields(names ...string) (set []field) {
	for _, name := range names {
		for _, value := range p.Form[name] {
			if value != "" {
				set = append(set, field{name, value})
			}
		}
	}
	return set
}

// address leaves out the parameters that are empty.
func address(path string, query url.Values) string {
	kept := url.Values{}
	for name, values := range query {
		kept[name] = slices.DeleteFunc(slices.Clone(values), func(v string) bool { return v == "" })
	}
	return strings.TrimSuffix(path+"?"+kept.Encode(), "?")
}
