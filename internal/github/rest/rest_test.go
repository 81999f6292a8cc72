package rest_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/provedby/provedby/internal/github/rest"
)

// api answers with each of some statuses in turn, and then with 200.
type api struct {
	*httptest.Server
	mu sync.Mutex
	// calls has the token and the body of each call.
	calls []string
}

func newAPI(t *testing.T, header http.Header, statuses ...int) *api {
	a := &api{}
	a.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		defer a.mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		a.calls = append(a.calls, r.Header.Get("Token")+" "+string(body))
		if len(a.calls) <= len(statuses) {
			for name := range header {
				w.Header().Set(name, header.Get(name))
			}
			w.WriteHeader(statuses[len(a.calls)-1])
			_, _ = io.WriteString(w, `{"message": "Failed", "errors": ["too long"]}`)
		}
	}))
	t.Cleanup(a.Close)
	return a
}

func clientFor(address string, rules rest.Rules) *http.Client {
	rules.Now = time.Now
	trusts := func(u *url.URL) bool { return "http://"+u.Host == address }
	transport := &rest.Transport{Rules: rules, Header: "Token", Credential: "secret", Trusts: trusts}
	return transport.Client()
}

func call(ctx context.Context, client *http.Client, method, address string) error {
	req, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader("body"))
	if err != nil {
		return err
	}
	resp, err := client.Do(req)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

func TestWhatIsSentAgain(t *testing.T) {
	for _, tt := range []struct {
		name, method string
		repeatWrites bool
		statuses     []int
		wantCalls    int
		wantStatus   int
	}{
		{"a read, through server errors and limits", "GET", false, []int{502, 429}, 3, 0},
		{"a read, no more often than the rules say", "GET", false, []int{500, 500, 500}, 3, 500},
		{"no refusal", "GET", false, []int{403}, 1, 403},
		{"no write", "POST", false, []int{504}, 1, 504},
		{"no write that is redirected", "POST", false, []int{307}, 1, 307},
		{"a write that may be repeated, whole", "POST", true, []int{504, 307}, 3, 0},
	} {
		t.Run(tt.name, func(t *testing.T) {
			a := newAPI(t, http.Header{"Location": {"/moved"}}, tt.statuses...)
			client := clientFor(a.URL, rest.Rules{Tries: 3, RepeatWrites: tt.repeatWrites})
			err := call(t.Context(), client, tt.method, a.URL)
			if rest.Status(err) != tt.wantStatus || (err == nil) != (tt.wantStatus == 0) {
				t.Errorf("got %v, want the status %d", err, tt.wantStatus)
			}
			if want := slices.Repeat([]string{"secret body"}, tt.wantCalls); !slices.Equal(a.calls, want) {
				t.Errorf("got the calls %q, want %q", a.calls, want)
			}
		})
	}
}

func TestTriesDoNotMultiply(t *testing.T) {
	a := newAPI(t, nil, slices.Repeat([]int{500}, 9)...)
	rules := rest.Rules{Tries: 3}
	_, err := rest.Retry(t.Context(), rules, func(ctx context.Context) (any, error) {
		return nil, call(ctx, clientFor(a.URL, rules), "GET", a.URL)
	})
	if err == nil || len(a.calls) != 3 {
		t.Errorf("got %v after %d calls, want an error after 3", err, len(a.calls))
	}
}

func TestARedirectTakesNoTokenElsewhere(t *testing.T) {
	other := newAPI(t, nil)
	a := newAPI(t, http.Header{"Location": {other.URL}}, http.StatusTemporaryRedirect)
	err := call(t.Context(), clientFor(a.URL, rest.Rules{Tries: 1, RepeatWrites: true}), "POST", a.URL)
	if err != nil || !slices.Equal(other.calls, []string{" body"}) {
		t.Errorf("got %v, and the other host got %q; want a call with no token", err, other.calls)
	}
}

func TestARefusalKeepsItsDetails(t *testing.T) {
	a := newAPI(t, nil, http.StatusUnprocessableEntity)
	err := call(t.Context(), clientFor(a.URL, rest.Rules{Tries: 1}), "POST", a.URL)
	if want := `Failed ["too long"] (HTTP 422)`; err == nil || !strings.HasSuffix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestATryThatHangsIsGivenUp(t *testing.T) {
	tries := make(chan bool, 2)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body) // the server sees a caller leave only after the body
		tries <- true
		<-r.Context().Done()
	}))
	defer server.Close()
	client := clientFor(server.URL, rest.Rules{Tries: 2, TryTimeout: 200 * time.Millisecond})
	err := call(t.Context(), client, "GET", server.URL)
	if err == nil || strings.Count(err.Error(), server.URL) != 1 {
		t.Fatalf("got %v, want an error that names the address once", err)
	}
	for range 2 {
		select {
		case <-tries:
		case <-time.After(time.Minute):
			t.Fatal("the call was not tried twice")
		}
	}
}
