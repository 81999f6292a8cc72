package ui

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/reply"
)

// maxAddress is the longest URL that common proxies let through, even inside that of the sign-in page.
const maxAddress = 2000

// changeFields are the fields of the form that say what is changed.
var changeFields = []string{"paths", "diff", "text", "since", "behaviours"}

// planned is a plan, or the reason that there is none. Both are nil until the
// user has asked.
type planned struct {
	// Change holds changeFields.
	Change  url.Values
	Plan    *qa.Plan
	Refusal *qa.Error
}

// investigate takes a posted form, since a diff can outgrow a URL, and leads to the plan's own address.
func (d *dashboard) investigate(ctx context.Context, p *page) error {
	result := planned{Change: url.Values{}}
	for _, f := range p.Fields(changeFields...) {
		result.Change.Add(f.Name, f.Value)
	}
	var err error
	switch id := p.Form.Get("change"); {
	case p.request.Method == http.MethodPost:
		p.redirect, err = d.planAddress(ctx, p, result.Change)
	case id != "":
		result.Change, err = d.keptChange(ctx, id)
	}
	if err == nil && p.redirect == "" && len(result.Change) > 0 {
		result.Plan, err = d.plan(ctx, p, result.Change)
	}
	if err != nil {
		result.Plan = nil
		result.Refusal = p.explain(err)
	}
	p.show("investigate.html", "Investigate", result)
	return nil
}

// planAddress returns the URL of a form's plan. A change that is too long for one is kept in the database.
func (d *dashboard) planAddress(ctx context.Context, p *page, change url.Values) (string, error) {
	for _, name := range changeFields {
		p.Form.Del(name)
	}
	query := maps.Clone(p.Form)
	if encoded := change.Encode(); len(encoded) > maxAddress {
		id, err := d.service.Forms().Keep(ctx, encoded)
		if err != nil {
			return "", err
		}
		query.Set("change", id)
	} else {
		maps.Copy(query, change)
	}
	return address("/investigate", query) + "#plan", nil
}

func (d *dashboard) keptChange(ctx context.Context, id string) (url.Values, error) {
	form, err := d.service.Forms().Get(ctx, id)
	if err != nil {
		return nil, err
	}
	if form == "" {
		return nil, reply.Refuse(reply.NotFound, "the service no longer keeps the change of this plan. Paste it again")
	}
	return url.ParseQuery(form)
}

func (d *dashboard) plan(ctx context.Context, p *page, change url.Values) (*qa.Plan, error) {
	// A browser sends each line end of a form as CR LF.
	get := func(name string) string { return strings.ReplaceAll(change.Get(name), "\r\n", "\n") }
	request := plan.Request{
		Paths:        split(get("paths"), "\n"),
		Diff:         get("diff"),
		Text:         get("text"),
		Since:        strings.TrimSpace(get("since")),
		BehaviourIDs: d.behaviourIDs(get("behaviours")),
	}
	return d.service.Investigate(ctx, qa.Change{Request: request, OnBranch: p.onBranch(), Page: p.paging()})
}

func (d *dashboard) suitePlan(ctx context.Context, p *page) error {
	if p.Form.Has("key") { // its button is one of the dispatch form's, whose key is no part of the address
		p.redirect = p.Set("key")
		return nil
	}
	p.Branch = "" // here it names the branch to run, and a dry run is of the default branch's catalog
	dryRun, err := d.service.PlanSuite(ctx, p.id(), p.paging())
	p.show("dry-run.html", "Dry run of "+p.id(), struct {
		ID   string
		Plan *qa.Plan
	}{p.id(), dryRun})
	return err
}

// behaviourIDs cuts a text at commas, and at the spaces that are not inside an ID.
func (d *dashboard) behaviourIDs(text string) (ids []string) {
	declared := d.service.Project().Declared
	for _, part := range split(text, ",") {
		if _, isID := declared.Index(part); isID {
			ids = append(ids, part)
		} else {
			ids = append(ids, strings.Fields(part)...)
		}
	}
	return ids
}

// split cuts a text at any of the separators, and drops what is blank.
func split(text, separators string) []string {
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
	return lists.Except(view.Map(parts, strings.TrimSpace), "")
}
