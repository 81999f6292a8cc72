package ci

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/internal/github/rest"
)

// maxCandidates bounds the pipelines that one search lists.
const maxCandidates = 200

// listedPipeline is an item of a project's pipelines.
type listedPipeline struct {
	ID      string `json:"id"`
	Number  int    `json:"number"`
	Created moment `json:"created_at"`
	Trigger struct {
		Type string `json:"type"`
	} `json:"trigger"`
	Parameters jsontext.Value `json:"trigger_parameters"`
}

// find returns the ID of the pipeline that shows a dispatch's own ID. It never
// guesses by the time, since another pipeline of that time could be anyone's.
func (c *circleCI) find(ctx context.Context, ref Ref) (string, error) {
	if ref.RequestID == "" {
		return "", ErrNotFound
	}
	candidates, err := c.startedNear(ctx, ref)
	if err != nil {
		return "", err
	}
	var pages []string
	for _, p := range candidates {
		if shows, err := c.shows(ctx, p, ref.RequestID); shows || err != nil {
			return p.ID, err
		}
		pages = append(pages, c.page(p.Number))
	}
	if len(pages) == 0 {
		return "", ErrNotFound
	}
	newest := strings.Join(pages[:min(3, len(pages))], " and ")
	return "", fmt.Errorf("%w: see %s. It is followed only if it shows the dispatch's ID, "+
		"which needs the parameter qa_request in a job's environment", ErrUnsure, newest)
}

// startedNear lists the pipelines of a branch that a call may have started at about the time of a trigger.
func (c *circleCI) startedNear(ctx context.Context, ref Ref) (near []listedPipeline, err error) {
	query := url.Values{"branch": {ref.Branch}}
	for listed := 0; listed < maxCandidates; {
		var page struct {
			Items []listedPipeline `json:"items"`
			Next  string           `json:"next_page_token"`
		}
		if err := c.get(ctx, "/project/"+c.runner.Project+"/pipeline?"+query.Encode(), &page); err != nil {
			return nil, err
		}
		for _, p := range page.Items { // the newest comes first
			after := p.Created.Sub(ref.SentAt)
			if after < -clockSkew {
				return near, nil
			}
			if after < clockSkew && p.Trigger.Type != "webhook" && p.Trigger.Type != "scheduled_pipeline" {
				near = append(near, p)
			}
		}
		if page.Next == "" {
			break
		}
		listed += max(1, len(page.Items))
		query.Set("page-token", page.Next)
	}
	return near, nil
}

// shows reports whether a pipeline has a dispatch's ID in its parameters, its values, or the
// configuration that they were filled into.
func (c *circleCI) shows(ctx context.Context, p listedPipeline, requestID string) (bool, error) {
	has := func(answer jsontext.Value) bool {
		return strings.Contains(spacedWords(string(answer)), spacedWords(requestID))
	}
	if has(p.Parameters) {
		return true, nil
	}
	for _, part := range []string{"/config", "/values"} {
		var answer jsontext.Value
		err := c.get(ctx, "/pipeline/"+url.PathEscape(p.ID)+part, &answer)
		if err != nil && !rest.IsNotFound(err) {
			return false, err
		}
		if has(answer) {
			return true, nil
		}
	}
	return false, nil
}
