package ci

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/internal/github/rest"
)

// seenWithin is how lately a CircleCI runner must have called in to be online.
const seenWithin = 2 * time.Minute

// circleCI is the adapter for CircleCI.
type circleCI struct {
	runner         *registry.Runner
	api, runnerAPI *url.URL
	client         *http.Client
	now            func() time.Time
}

func newCircleCI(runner *registry.Runner, opts Options, token string) (*circleCI, error) {
	address := func(variable, standard string) (*url.URL, error) {
		return rest.ParseAddress(variable, opts.env(variable), standard)
	}
	api, err := address("CIRCLECI_API_URL", "https://circleci.com/api/v2")
	if err != nil {
		return nil, err
	}
	// The token of another installation must not reach circleci.com by default.
	standard := "https://runner.circleci.com/api/v3"
	if api.Host != "circleci.com" {
		standard = strings.TrimSuffix(api.String(), "/api/v2") + "/api/v3"
	}
	runnerAPI, err := address("CIRCLECI_RUNNER_API_URL", standard)
	if err != nil {
		return nil, err
	}
	c := &circleCI{runner: runner, api: api, runnerAPI: runnerAPI, now: opts.Now}
	transport := &rest.Transport{Rules: opts.rules(), Header: "Circle-Token", Credential: token, Trusts: c.trusts}
	c.client = transport.Client()
	return c, nil
}

// trusts admits the two APIs, and the hosts on which circleci.com keeps private artifacts.
func (c *circleCI) trusts(u *url.URL) bool {
	hasArtifacts := c.api.Host == "circleci.com" &&
		u.Scheme == "https" && strings.HasSuffix(u.Host, ".circle-artifacts.com")
	return rest.SameOrigin(u, c.api) || rest.SameOrigin(u, c.runnerAPI) || hasArtifacts
}

// call sends body and reads answer, both as JSON. Either may be nil.
func (c *circleCI) call(ctx context.Context, method, address string, body, answer any) error {
	var data bytes.Buffer
	if body != nil {
		if err := json.MarshalWrite(&data, body, json.Deterministic(true)); err != nil {
			return err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, address, &data)
	if err != nil {
		return err
	}
	req.Header.Set("Accept", "application/json")
	req.Header.Set("Content-Type", "application/json")
	resp, err := c.client.Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	if answer == nil {
		return nil
	}
	if err := json.UnmarshalRead(resp.Body, answer, jsontext.AllowInvalidUTF8(true)); err != nil {
		return fmt.Errorf("the answer is not the expected JSON: %w", err)
	}
	return nil
}

func (c *circleCI) get(ctx context.Context, path string, answer any) error {
	return c.call(ctx, http.MethodGet, c.api.String()+path, nil, answer)
}

func (c *circleCI) post(ctx context.Context, path string, body, answer any) error {
	return c.call(ctx, http.MethodPost, c.api.String()+path, body, answer)
}

// list reads every page.
func list[T any](ctx context.Context, c *circleCI, path string) ([]T, error) {
	var items []T
	seen := map[string]bool{}
	var query string
	for !seen[query] && len(items) <= rest.MaxItems {
		seen[query] = true
		var page struct {
			Items []T    `json:"items"`
			Next  string `json:"next_page_token"`
		}
		if err := c.get(ctx, path+query, &page); err != nil {
			return nil, err
		}
		items = append(items, page.Items...)
		if page.Next == "" {
			return items, nil
		}
		query = "?page-token=" + url.QueryEscape(page.Next)
	}
	return nil, rest.ErrEndless
}

// moment is a time that is zero where the provider gives none that can be read.
type moment struct{ time.Time }

func (m *moment) UnmarshalJSON(data []byte) error {
	m.Time, _ = time.Parse(`"`+time.RFC3339+`"`, string(data))
	return nil
}

func (c *circleCI) load(ctx context.Context, s *Status) (int, error) {
	var answer struct {
		Items []struct {
			Class    string `json:"resource_class"`
			Name     string `json:"name"`
			Hostname string `json:"hostname"`
			Seen     moment `json:"last_connected"`
		} `json:"items"`
		Unclaimed *int `json:"unclaimed_task_count"`
		Running   *int `json:"running_runner_tasks"`
	}
	// Each of the three calls fills in one part of the answer.
	query := "?resource-class=" + url.QueryEscape(c.runner.Class)
	for _, path := range []string{"/runner", "/runner/tasks", "/runner/tasks/running"} {
		if err := c.call(ctx, http.MethodGet, c.runnerAPI.String()+path+query, nil, &answer); err != nil {
			return 0, err
		}
	}
	if answer.Unclaimed == nil || answer.Running == nil {
		return 0, errors.New("the answer has no count of tasks; check CIRCLECI_RUNNER_API_URL")
	}
	s.UnclaimedTasks, s.RunningTasks = *answer.Unclaimed, *answer.Running
	for _, item := range answer.Items {
		if cmp.Or(item.Class, c.runner.Class) != c.runner.Class {
			continue
		}
		runner := Runner{ID: cmp.Or(item.Hostname, item.Name), Name: cmp.Or(item.Name, item.Hostname)}
		if !item.Seen.IsZero() {
			runner.LastSeen = &item.Seen.Time
			runner.Online = c.now().Sub(item.Seen.Time) < seenWithin
		}
		s.Runners = append(s.Runners, runner)
	}
	return math.MaxInt, nil // the API does not say what the runners can take
}

func (c *circleCI) trigger(ctx context.Context, req Request) (id, address string, err error) {
	path := "/pipeline"
	body := map[string]any{"branch": req.Branch}
	// The older route cannot pin the configuration, and GitHub App projects lack it.
	if c.runner.DefinitionID != "" || c.runner.ConfigBranch != "" || strings.HasPrefix(c.runner.Project, "circleci/") {
		path = "/pipeline/run"
		body = map[string]any{
			"config":   map[string]string{"branch": cmp.Or(c.runner.ConfigBranch, req.Branch)},
			"checkout": map[string]string{"branch": req.Branch},
		}
		if c.runner.DefinitionID != "" {
			body["definition_id"] = c.runner.DefinitionID
		}
	}
	body["parameters"] = req.Parameters
	var answer struct {
		ID      string `json:"id"`
		Number  int    `json:"number"`
		Message string `json:"message"`
	}
	err = c.post(ctx, "/project/"+c.runner.Project+path, body, &answer)
	switch {
	case err != nil:
		return "", "", err
	case answer.ID != "":
		return answer.ID, c.page(answer.Number), nil
	case answer.Message != "": // as after [skip ci]
		return "", "", &rest.StatusError{Status: http.StatusOK, Message: "nothing was started: " + answer.Message}
	default:
		return "", "", errors.New("the answer names no pipeline")
	}
}

// page is the address at which people see a pipeline.
func (c *circleCI) page(number int) string {
	host := c.api.Host
	if c.api.Hostname() == "circleci.com" {
		host = "app." + host
	}
	return fmt.Sprintf("%s://%s/pipelines/%s/%d", c.api.Scheme, host, c.runner.Project, number)
}

func (c *circleCI) cancel(ctx context.Context, p *Pipeline) error {
	var errs []error
	for _, w := range p.Workflows {
		if !w.State.Done() {
			errs = append(errs, c.post(ctx, "/workflow/"+url.PathEscape(w.ID)+"/cancel", nil, nil))
		}
	}
	return errors.Join(errs...)
}
