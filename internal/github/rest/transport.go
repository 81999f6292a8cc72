package rest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	maxAnswer    = 64 << 20
	maxRefusal   = 64 << 10
	maxRedirects = 5
)

// Transport sends the calls to one API. An answer of 400 or more comes back as a
// StatusError or a LimitError.
type Transport struct {
	Rules
	// Header, if it is set, carries Credential to the addresses that Trusts admits.
	// No redirect takes it elsewhere.
	Header, Credential string
	Trusts             func(*url.URL) bool
	// ResetIsEpoch says that X-RateLimit-Reset is a Unix time, and not seconds from now.
	ResetIsEpoch bool

	// longLimit is the last rate limit that was too long to wait out.
	longLimit atomic.Pointer[longLimit]
}

type longLimit struct {
	ends   time.Time
	answer *StatusError
}

// Client returns an HTTP client that uses the transport.
func (t *Transport) Client() *http.Client {
	checkRedirect := func(_ *http.Request, via []*http.Request) error {
		if t.mayRepeat(via[0]) && len(via) <= maxRedirects {
			return nil
		}
		return errRedirect
	}
	return &http.Client{Transport: t, CheckRedirect: checkRedirect}
}

func (t *Transport) mayRepeat(req *http.Request) bool {
	return req.Method == http.MethodGet || t.RepeatWrites
}

// RoundTrip implements http.RoundTripper.
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	if t.Trusts(req.URL) {
		limit := t.longLimit.Load()
		if limit != nil && limit.ends.After(t.Now()) {
			return nil, &LimitError{limit.ends.Sub(t.Now()), limit.answer}
		}
		if t.Header != "" {
			req.Header.Set(t.Header, t.Credential)
		}
	}
	if !t.mayRepeat(req) {
		return t.send(req)
	}
	return Retry(req.Context(), t.Rules, func(ctx context.Context) (*http.Response, error) {
		try := req.Clone(ctx)
		if req.GetBody != nil {
			try.Body, _ = req.GetBody() // a body in memory can always be read again
		}
		return t.send(try)
	})
}

// send makes one try. It leaves a redirect to the outer client.
func (t *Transport) send(req *http.Request) (*http.Response, error) {
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	client := http.Client{Timeout: t.TryTimeout, CheckRedirect: stay}
	resp, err := client.Do(req)
	if err != nil {
		return nil, errors.Unwrap(err) // without the address, which the outer client adds
	}
	if resp.StatusCode >= http.StatusBadRequest {
		return nil, t.failure(resp)
	}
	if req.Context().Value(unbounded{}) == nil {
		resp.Body = http.MaxBytesReader(nil, resp.Body, maxAnswer)
	}
	return resp, nil
}

type unbounded struct{}

// Unbounded returns the context for a download, whose size the caller bounds itself.
func Unbounded(ctx context.Context) context.Context { return context.WithValue(ctx, unbounded{}, true) }

// failure reads an answer of 400 or more, and closes it.
func (t *Transport) failure(resp *http.Response) error {
	defer func() { _ = resp.Body.Close() }()
	var body struct {
		Message string `json:"message"`
		// Details are where GitHub says what is wrong with a request.
		Details jsontext.Value `json:"errors"`
	}
	_ = json.UnmarshalRead(io.LimitReader(resp.Body, maxRefusal), &body) // a proxy's page has no message
	answer := &StatusError{resp.StatusCode, strings.TrimSpace(body.Message + " " + string(body.Details))}
	wait, limited := t.limitWait(resp, strings.ToLower(body.Message))
	if !limited {
		return answer
	}
	if wait > t.MaxWait && t.Trusts(resp.Request.URL) {
		t.longLimit.Store(&longLimit{t.Now().Add(min(wait, time.Hour)), answer})
	}
	return &LimitError{max(0, wait), answer}
}

// limitWait tells a rate limit from a missing permission. On GitHub, both are a 403.
func (t *Transport) limitWait(resp *http.Response, message string) (wait time.Duration, limited bool) {
	header := func(name string) string { return cmp.Or(resp.Header.Get("X-"+name), resp.Header.Get(name)) }
	after, errAfter := strconv.ParseInt(resp.Header.Get("Retry-After"), 10, 32)
	reset, errReset := strconv.ParseInt(header("RateLimit-Reset"), 10, 64)
	spent := header("RateLimit-Remaining") == "0" && errReset == nil
	switch {
	case resp.StatusCode != http.StatusTooManyRequests && resp.StatusCode != http.StatusForbidden:
		return 0, false
	case errAfter == nil:
		return time.Duration(after) * time.Second, true
	case spent && t.ResetIsEpoch:
		return time.Unix(reset+1, 0).Sub(t.Now()), true // the limit holds to the end of that second
	case spent:
		return time.Duration(reset) * time.Second, true
	case strings.Contains(message, "secondary rate limit"):
		return time.Minute, true
	default:
		return t.UsualWait, resp.StatusCode == http.StatusTooManyRequests || strings.Contains(message, "rate limit")
	}
}

// ParseAddress reads the address of an API, which an environment variable may give.
func ParseAddress(variable, value, standard string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimRight(cmp.Or(value, standard), "/"))
	if err != nil || u.Host == "" || u.User != nil || (u.Scheme != "https" && u.Scheme != "http") {
		return nil, fmt.Errorf("%s is no web address; write it as %s, with no credentials", variable, standard)
	}
	return u, nil
}

// SameOrigin reports whether two addresses have one scheme, host and port.
func SameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host) }
