package ui

import (
	"context"
	"net/http"
	"strings"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/internal/lists"
)

// maxAddress is the longest URL that common proxies let through.
const maxAddress = 7000

// planned is a plan, or the reason that there is none. Both are nil until the
// user has asked.
type planned struct {
	Plan    *qa.Plan
	Refusal *qa.Error
}

// investigate takes a posted form, since a diff can outgrow a URL. One that fits
// is sent on to its own address.
func (d *dashboard) investigate(ctx context.Context, p *page) error {
	own := address("/investigate", p.Form)
	if p.request.Method == http.MethodPost && len(own) <= maxAddress {
		p.redirect = own + "#plan"
		return nil
	}
	var result planned
	if len(p.Fields("paths", "diff", "text", "since", "behaviours")) > 0 {
		// A browser sends each line end of a form as CR LF.
		get := func(name string) string { return strings.ReplaceAll(p.Form.Get(name), "\r\n", "\n") }
		request := plan.Request{
			Paths:        split(get("paths"), "\n"),
			Diff:         get("diff"),
			Text:         get("text"),
			Since:        strings.TrimSpace(get("since")),
			BehaviourIDs: d.behaviourIDs(get("behaviours")),
		}
		found, err := d.service.Investigate(ctx, qa.Change{Request: request, OnBranch: p.onBranch(), Page: p.paging()})
		if err != nil {
			result.Refusal = p.explain(err)
		} else {
			result.Plan = found
		}
	}
	p.show("investigate.html", "Investigate", result)
	return nil
}

func (d *dashboard) suitePlan(ctx context.Context, p *page) error {
	p.Branch = "" // a dry run is of the default branch's catalog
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
