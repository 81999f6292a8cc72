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
)

// seenWithin is how lately a CircleCI runner must have called in to be online.
const seenWithin = 2 * time.Minute

type circleCI struct {
	runner         *registry.Runner
	api, runnerAPI *url.URL
	client         *http.Client
	now            func() time.Time
}

func newCircleCI(runner *registry.Runner, opts Options, token string) (*circleCI, error) {
	api, err := address(opts, "CIRCLECI_API_URL", "https://circleci.com/api/v2")
	if err != nil {
		return nil, err
	}
	// The token of another installation must not reach circleci.com by default.
	standard := "https://runner.circleci.com/api/v3"
	if api.Host != "circleci.com" {
		standard = strings.TrimSuffix(api.String(), "/api/v2") + "/api/v3"
	}
	runnerAPI, err := address(opts, "CIRCLECI_RUNNER_API_URL", standard)
	if err != nil {
		return nil, err
	}
	c := &circleCI{runner: runner, api: api, runnerAPI: runnerAPI, now: opts.Now}
	c.client = (&transport{header: "Circle-Token", credential: token, trusts: c.trusts, now: opts.Now}).client()
	return c, nil
}

// trusts admits the two APIs, and the hosts on which circleci.com keeps private artifacts.
func (c *circleCI) trusts(u *url.URL) bool {
	return sameOrigin(u, c.api) || sameOrigin(u, c.runnerAPI) ||
		c.api.Host == "circleci.com" && u.Scheme == "https" && strings.HasSuffix(u.Host, ".circle-artifacts.com")
}

func (c *circleCI) call(ctx context.Context, method, address string, body, answer any) error {
	var data []byte
	if body != nil {
		var err error
		if data, err = json.Marshal(body, json.Deterministic(true)); err != nil {
			return err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(data))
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

// list reads every page.
func list[T any](ctx context.Context, c *circleCI, path string) ([]T, error) {
	var items []T
	seen := map[string]bool{}
	for query := ""; !seen[query] && len(items) <= maxItems; {
		seen[query] = true
		var page struct {
			Items []T    `json:"items"`
			Next  string `json:"next_page_token"`
		}
		if err := c.get(ctx, path+query, &page); err != nil {
			return nil, err
		}
		if items = append(items, page.Items...); page.Next == "" {
			return items, nil
		}
		query = "?page-token=" + url.QueryEscape(page.Next)
	}
	return nil, errEndless
}

var errEndless = fmt.Errorf("a list repeats its pages, or has over %d items", maxItems)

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
	for _, path := range []string{"/runner", "/runner/tasks", "/runner/tasks/running"} {
		if err := c.call(ctx, http.MethodGet, c.runnerAPI.String()+path+"?resource-class="+url.QueryEscape(c.runner.Class), nil, &answer); err != nil {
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
			runner.LastSeen, runner.Online = &item.Seen.Time, c.now().Sub(item.Seen.Time) < seenWithin
		}
		s.Runners = append(s.Runners, runner)
	}
	return math.MaxInt, nil // the API has no capacity
}

func (c *circleCI) trigger(ctx context.Context, req Request) (id, address string, err error) {
	path, body := "/pipeline", map[string]any{"branch": req.Branch}
	// The older route cannot pin the configuration, and GitHub App projects lack it.
	if c.runner.DefinitionID != "" || c.runner.ConfigBranch != "" || strings.HasPrefix(c.runner.Project, "circleci/") {
		path, body = "/pipeline/run", map[string]any{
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
	switch err := c.call(ctx, http.MethodPost, c.api.String()+"/project/"+c.runner.Project+path, body, &answer); {
	case err != nil:
		return "", "", err
	case answer.ID != "":
		return answer.ID, c.page(answer.Number), nil
	case answer.Message != "": // as after [skip ci]
		return "", "", &statusError{http.StatusOK, "nothing was started: " + answer.Message}
	default:
		return "", "", errors.New("the answer names no pipeline")
	}
}

// page is the address at which people see a pipeline.
func (c *circleCI) page(number int) string {
	return fmt.Sprintf("%s://%s/pipelines/%s/%d", c.api.Scheme, strings.Replace("/"+c.api.Host, "/circleci.com", "/app.circleci.com", 1)[1:], c.runner.Project, number)
}

func (c *circleCI) cancel(ctx context.Context, p *Pipeline) error {
	var errs []error
	for _, w := range p.Workflows {
		if !w.State.Done() {
			errs = append(errs, c.call(ctx, http.MethodPost, c.api.String()+"/workflow/"+url.PathEscape(w.ID)+"/cancel", nil, nil))
		}
	}
	return errors.Join(errs...)
}
