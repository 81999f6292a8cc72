package api

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/qa"
)

// Caller makes one request of the API, and returns the status and the JSON of
// the answer. The target is a path with its query.
type Caller interface {
	Call(ctx context.Context, method, target string, body []byte) (status int, answer []byte, err error)
}

func newRequest(ctx context.Context, method, address string, body []byte) (*http.Request, error) {
	r, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err == nil {
		r.Header.Set("Content-Type", "application/json")
	}
	return r, err
}

// Call implements Caller within the process.
func (a *API) Call(ctx context.Context, method, target string, body []byte) (int, []byte, error) {
	r, err := newRequest(ctx, method, target, body)
	if err != nil {
		return 0, nil, err
	}
	w := httptest.NewRecorder()
	a.ServeHTTP(w, r)
	return w.Code, w.Body.Bytes(), nil
}

// Client calls a service that runs elsewhere.
type Client struct {
	base, token string
	http        http.Client
}

// NewClient returns a client of the service at an address. The token may be empty.
func NewClient(address, token string) (*Client, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "" {
		return nil, errors.New("--server takes an address such as http://127.0.0.1:8790; a token goes in PROVEDBY_TOKEN")
	}
	// A redirect would turn a POST into a GET, or take the reports elsewhere.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	client := http.Client{Timeout: 10 * time.Minute, CheckRedirect: stay}
	return &Client{strings.TrimRight(address, "/"), token, client}, nil
}

// Call implements Caller.
func (c *Client) Call(ctx context.Context, method, target string, body []byte) (int, []byte, error) {
	r, err := newRequest(ctx, method, c.base+target, body)
	if err != nil {
		return 0, nil, err
	}
	if c.token != "" {
		r.Header.Set("Authorization", "Bearer "+c.token)
	}
	reply, err := c.http.Do(r)
	if err != nil {
		return 0, nil, fmt.Errorf("the service does not answer; check that `provedby serve` runs there: %w", err)
	}
	defer func() { _ = reply.Body.Close() }()
	answer, err := io.ReadAll(io.LimitReader(reply.Body, maxIngestBody))
	value := jsontext.Value(answer)
	if err == nil && (value.Kind() != '{' || !value.IsValid()) {
		err = fmt.Errorf("%s answered %s, and not as provedby does; check the address", c.base, reply.Status)
	}
	return reply.StatusCode, answer, err
}

// Ingest posts a run. It tries again while the service is away, which is safe
// because a run is stored once.
func (c *Client) Ingest(ctx context.Context, req qa.IngestRequest) (*qa.Ingested, error) {
	body, err := json.Marshal(req, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	if len(body) > maxIngestBody {
		return nil, fmt.Errorf("the reports are over the limit of %d MiB a post; "+
			"send them in parts, with one --run-id", maxIngestBody>>20)
	}
	return backoff.Retry(ctx, func() (*qa.Ingested, error) {
		status, answer, err := c.Call(ctx, http.MethodPost, "/v1/ingest/run", body)
		if err != nil {
			return nil, err
		}
		var reply struct {
			qa.Ingested
			qa.Error
		}
		err = json.Unmarshal(answer, &reply)
		switch {
		case err == nil && status == http.StatusOK && reply.ID != "":
			return &reply.Ingested, nil
		case err == nil && reply.Message != "":
			return nil, backoff.Permanent(&reply.Error)
		default:
			return nil, fmt.Errorf("%s answered %d, and has not stored the run; check the address", c.base, status)
		}
	}, backoff.WithMaxTries(3))
}
