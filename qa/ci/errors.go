package ci

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-json-experiment/json"
)

const (
	// maxAnswer bounds one answer of an API, and maxItems one list over all its pages.
	maxAnswer = 64 << 20
	maxItems  = 1_000_000
	// maxWait is the longest rate limit that a read sits out. During a longer
	// one, calls fail at once and send nothing.
	maxWait = 3 * time.Second
)

// transport gives the token to the provider's own hosts alone, whatever
// redirects there are. It tries a read three times, and anything else once.
// An answer of 400 or more comes back as an error.
type transport struct {
	header, credential string
	trusts             func(*url.URL) bool
	// resetIsEpoch says how to read X-RateLimit-Reset. CircleCI's is seconds from now.
	resetIsEpoch bool
	now          func() time.Time
	limitedUntil atomic.Int64
}

func (t *transport) client() *http.Client {
	return &http.Client{Transport: t, CheckRedirect: func(_ *http.Request, via []*http.Request) error {
		if via[0].Method != http.MethodGet || len(via) > 5 {
			return &statusError{http.StatusTemporaryRedirect, "the provider redirects the call; correct runner.project, or the API's address"}
		}
		return nil
	}}
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if t.trusts(req.URL) {
		if wait := time.Unix(0, t.limitedUntil.Load()).Sub(t.now()); wait > 0 {
			return nil, &limitError{wait}
		}
		req = req.Clone(req.Context())
		req.Header.Set(t.header, t.credential)
	}
	if req.Method != http.MethodGet {
		return t.once(req)
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = 100 * time.Millisecond
	return backoff.Retry(req.Context(), func() (*http.Response, error) {
		resp, err := t.once(req)
		limit, limited := errors.AsType[*limitError](err)
		switch status := statusOf(err); {
		case limited && limit.wait > maxWait, status != 0 && status < http.StatusInternalServerError:
			return nil, backoff.Permanent(err)
		case limited && limit.wait > 0:
			return nil, errors.Join(err, &backoff.RetryAfterError{Duration: limit.wait})
		default:
			return resp, err
		}
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(3))
}

func (t *transport) once(req *http.Request) (*http.Response, error) {
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode < http.StatusBadRequest {
		if req.Context().Value(downloading{}) == nil {
			resp.Body = http.MaxBytesReader(nil, resp.Body, maxAnswer)
		}
		return resp, nil
	}
	defer func() { _ = resp.Body.Close() }()
	var body struct {
		Message string `json:"message"`
	}
	_ = json.UnmarshalRead(io.LimitReader(resp.Body, 1<<16), &body) // a proxy's page has no message
	if wait, limited := t.limit(resp, body.Message); limited {
		if wait > maxWait && t.trusts(req.URL) {
			t.limitedUntil.Store(t.now().Add(min(wait, time.Hour)).UnixNano())
		}
		return nil, &limitError{wait}
	}
	return nil, &statusError{resp.StatusCode, body.Message}
}

// limit tells a rate limit from a refusal, as both are a 403 on GitHub. The wait
// is 0 where the provider names none.
func (t *transport) limit(resp *http.Response, message string) (wait time.Duration, limited bool) {
	header := func(name string) string { return cmp.Or(resp.Header.Get("X-"+name), resp.Header.Get(name)) }
	after, errAfter := strconv.ParseInt(resp.Header.Get("Retry-After"), 10, 32)
	reset, errReset := strconv.ParseInt(header("RateLimit-Reset"), 10, 64)
	spent := header("RateLimit-Remaining") == "0" && errReset == nil
	switch {
	case resp.StatusCode != http.StatusTooManyRequests && resp.StatusCode != http.StatusForbidden:
		return 0, false
	case errAfter == nil:
		return time.Duration(after) * time.Second, true
	case spent && t.resetIsEpoch:
		return time.Unix(reset, 0).Sub(t.now()), true
	case spent:
		return time.Duration(reset) * time.Second, true
	case strings.Contains(strings.ToLower(message), "secondary rate limit"):
		return time.Minute, true
	default:
		return 0, resp.StatusCode == http.StatusTooManyRequests
	}
}

// downloading marks the context of a call that bounds its answer itself.
type downloading struct{}

// download fetches an artifact of at most maxArtifact bytes.
func download(ctx context.Context, client *http.Client, address string) ([]byte, error) {
	req, err := http.NewRequestWithContext(context.WithValue(ctx, downloading{}, true), http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	resp, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.ContentLength > maxArtifact {
		return nil, errTooLarge
	}
	return readAtMost(resp.Body, maxArtifact)
}

func readAtMost(r io.Reader, limit int64) ([]byte, error) {
	var data bytes.Buffer
	if n, err := data.ReadFrom(io.LimitReader(r, limit+1)); err != nil {
		return nil, err
	} else if n > limit {
		return nil, errTooLarge
	}
	return data.Bytes(), nil
}

// address reads the address of an API from the environment.
func address(opts Options, variable, standard string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimRight(cmp.Or(opts.env(variable), standard), "/"))
	if err != nil || u.Host == "" || u.User != nil || u.Scheme != "https" && u.Scheme != "http" {
		return nil, fmt.Errorf("%s is no web address; write it as %s, with no credentials", variable, standard)
	}
	return u, nil
}

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host) }

// statusError is a provider's refusal.
type statusError struct {
	status  int
	message string
}

func (e *statusError) Error() string {
	return fmt.Sprintf("%s (HTTP %d)", cmp.Or(e.message, http.StatusText(e.status)), e.status)
}

func statusOf(err error) int {
	if refusal, ok := errors.AsType[*statusError](err); ok {
		return refusal.status
	}
	return 0
}

type limitError struct{ wait time.Duration }

func (e *limitError) Error() string {
	return fmt.Sprintf("the rate limit is reached; try again in %s", max(time.Second, e.wait.Round(time.Second)))
}

// changedNothing reports whether a failed trigger surely started nothing: the
// provider refused it, or it was never sent.
func changedNothing(err error) bool {
	_, limited := errors.AsType[*limitError](err)
	network, isNetwork := errors.AsType[*net.OpError](err)
	status := statusOf(err)
	return limited || isNetwork && network.Op == "dial" || status != 0 && status < http.StatusInternalServerError && status != http.StatusRequestTimeout
}

// describe leaves out the address of a call, since that of a download is signed.
func describe(err error) string {
	if limit, ok := errors.AsType[*limitError](err); ok {
		return limit.Error()
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return "no answer came in time"
	}
	if call, ok := errors.AsType[*url.Error](err); ok {
		return strings.ReplaceAll(err.Error(), call.Error(), call.Err.Error())
	}
	return err.Error()
}
