package api_test

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/api"
	"github.com/provedby/provedby/qa/ci/citest"
	"github.com/provedby/provedby/qa/internal/qatest"
)

const token = "the-service-token"

func handler(t *testing.T, access api.Access, opts qa.Options) http.Handler {
	t.Helper()
	if opts.Dir == "" {
		opts.Dir = qatest.Project(t, qatest.CircleCI)
	}
	service := qatest.Open(t, opts)
	page := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		isSignIn := r.URL.Path == api.SignInPath && r.Method == http.MethodPost
		if isSignIn && !qatest.Must(access.SignIn(w, r, service, r.FormValue("token"))) {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	return api.New(service, "1").Handler(access, page, page)
}

// send makes a request, given as "METHOD TARGET BODY", with headers as "Name: value".
func send(t *testing.T, h http.Handler, request string, headers ...string) *httptest.ResponseRecorder {
	t.Helper()
	parts := append(strings.SplitN(request, " ", 3), "")
	r := httptest.NewRequestWithContext(t.Context(), parts[0], "http://127.0.0.1:8790"+parts[1],
		strings.NewReader(parts[2]))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Set(name, value)
		if name == "Host" {
			r.Host = value
		}
	}
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func TestAccess(t *testing.T) {
	t.Attr("requirement", "PB-QA-025")
	local := handler(t, api.Access{}, qa.Options{})
	opts := qa.Options{Dir: qatest.Project(t, qatest.CircleCI)}
	shared := handler(t, api.Access{Token: token, AnyHost: true}, opts)
	const bearer = "Authorization: Bearer " + token
	for _, tt := range []struct {
		h               http.Handler
		request, header string
		want            int
	}{
		{local, "GET /v1/tests", "Host: LOCALHOST:1", 200},
		{local, "GET /v1/tests", "Host: [::1]", 200},
		{local, "GET /v1/tests", "Origin: http://127.0.0.1:8790", 200},
		{local, "GET /v1/tests", "Host: other.example", 403},
		{local, "GET /v1/health", "Host: 127.0.0.1.other.example", 403},
		{local, "GET /v1/tests", "Origin: http://127.0.0.1:3000", 403},
		{local, "POST /mcp", "Origin: null", 403},
		{local, "POST /suites", "Sec-Fetch-Site: cross-site", 403},
		{shared, "GET /v1/health", "Host: qa.example", 200},
		{shared, "GET /static/style.css", "Host: qa.example", 200},
		{shared, "GET /v1/tests", bearer, 200},
		{shared, "POST /mcp", bearer, 200},
		{shared, "GET /v1/tests", bearer + "x", 401},
		{shared, "GET /v1/tests", "Authorization: Bearer ", 401},
		{shared, "GET /v1/tests?token=" + token, "Accept: text/html", 401},
		{shared, "GET /v1/openapi.json", "Accept: */*", 401},
		{shared, "POST /mcp", "Accept: */*", 401},
		{shared, "GET /tests", "Accept: */*", 401},
		{shared, "GET /static/%2e%2e/tests", "Accept: */*", 401},
		{shared, "GET /tests", "Accept: text/html", 303},
	} {
		if w := send(t, tt.h, tt.request, tt.header); w.Code != tt.want || strings.Contains(w.Body.String(), token) {
			t.Errorf("%s with %s: got %d %s, want %d", tt.request, tt.header, w.Code, w.Body, tt.want)
		}
	}

	const form = "Content-Type: application/x-www-form-urlencoded"
	w := send(t, shared, "POST /sign-in token=wrong", form)
	if w.Code != http.StatusUnauthorized || w.Header().Get("Set-Cookie") != "" {
		t.Errorf("a wrong token got %d and %v", w.Code, w.Header())
	}
	cookie := send(t, shared, "POST /sign-in token="+token, form).Header().Get("Set-Cookie")
	if !strings.Contains(cookie, "HttpOnly; SameSite=Lax") || strings.Contains(cookie, token) {
		t.Errorf("the cookie is %q", cookie)
	}
	expired := send(t, shared, "POST /suites/fast/dispatch", form, "Accept: text/html",
		"Referer: http://127.0.0.1:8790/suites?q=fast")
	to := expired.Header().Get("Location")
	if expired.Code != http.StatusSeeOther || to != "/sign-in?next=%2Fsuites%3Fq%3Dfast" {
		t.Errorf("a form with no session got %d, to %q", expired.Code, to)
	}
	session, _, _ := strings.Cut("Cookie: "+cookie, ";")
	got := [...]int{
		send(t, shared, "GET /v1/tests", session+"X").Code,
		send(t, shared, "GET /v1/tests", session).Code,
		send(t, shared, "POST /v1/suites/fast/dispatch", session, "Origin: https://other.example").Code,
		send(t, handler(t, api.Access{Token: "a new one"}, opts), "GET /v1/tests", session).Code,
	}
	if got != [...]int{401, 200, 403, 401} {
		t.Errorf("with a wrong cookie, the right one, from another site, and after the token changed: %v", got)
	}
}

func TestRefusals(t *testing.T) {
	t.Attr("requirement", "PB-QA-026")
	h := handler(t, api.Access{}, qa.Options{})
	for _, tt := range []struct{ want, request string }{
		{"404 not_found REQ-9", "GET /v1/behaviours/REQ-9"},
		{"404 not_found openapi", "GET /v1/nothing"},
		{"405 method_not_allowed GET", "DELETE /v1/suites"},
		{"422 invalid_request query.stat", "GET /v1/tests?stat=fail"},
		{"422 invalid_request never-run", "GET /v1/tests?status=red"},
		{"422 invalid_request limit", "GET /v1/tests?limit=0"},
		{"422 invalid_request query.id", "GET /v1/qa/neighborhood"},
		{"400 invalid_request EOF", "POST /v1/investigate/changes {"},
		{"400 invalid_request duplicate", `POST /v1/queue/dispatch {"job": "fast", "job": "lint"}`},
		{"422 invalid_request resource_class", `POST /v1/queue/dispatch {"job": "fast", "resource_class": "x"}`},
		{"422 invalid_request command", `POST /v1/suites/fast/dispatch {"command": "true"}`},
		{"403 job_not_allowed lint", `POST /v1/queue/dispatch {"job": "deploy"}`},
		{"503 runner_not_ready CIRCLE_TOKEN", "POST /v1/suites/fast/dispatch"},
		{"422 invalid_request job", `POST /v1/qa/semantic-index {"suites": [{"id": "a", "job": "deploy"}]}`},
		{"422 invalid_request url", `POST /v1/ingest/run {"artifacts": [{"path": "a", "url": "javascript:alert(1)"}]}`},
		{"422 invalid_report a.xml", `POST /v1/ingest/run {"reports": [{"name": "a.xml", "content": "<testsuite"}]}`},
		{"400 invalid_request depth", "POST /v1/ingest/run " + strings.Repeat("[", 20_000)},
		{"413 request_entity_too_large 1 MiB", "POST /v1/tests/dispatch " + strings.Repeat(" ", 1<<20+1)},
	} {
		w := send(t, h, tt.request)
		var got qa.Error
		parts := strings.SplitN(tt.want, " ", 3)
		err := json.Unmarshal(w.Body.Bytes(), &got)
		if err != nil || w.Result().Status[:3] != parts[0] || string(got.Code) != parts[1] ||
			!strings.Contains(got.Message, parts[2]) || w.Body.Len() > 2000 {
			t.Errorf("%.80s: got %d %.300s, want %s", tt.request, w.Code, w.Body, tt.want)
		}
	}
	endless := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "http://localhost/v1/tests/dispatch",
		io.MultiReader(strings.NewReader(strings.Repeat(" ", 2<<20))))
	w := httptest.NewRecorder()
	h.ServeHTTP(w, endless)
	if w.Code != http.StatusRequestEntityTooLarge {
		t.Errorf("a body of no stated length got %d", w.Code)
	}
}

func TestTheIdempotencyKeyIsAHeader(t *testing.T) {
	t.Attr("requirement", "PB-QA-023")
	provider, dir := citest.NewCircleCI(t, "acme/lab"), qatest.Project(t, qatest.CircleCI)
	provider.Push(t, dir)
	h := handler(t, api.Access{}, qa.Options{Dir: dir, Getenv: provider.Getenv})
	first := send(t, h, `POST /v1/queue/dispatch {"job": "lint"}`, "Idempotency-Key: k")
	second := send(t, h, `POST /v1/queue/dispatch {"job": "lint", "idempotency_key": "k"}`)
	if first.Code != http.StatusAccepted || !strings.Contains(second.Body.String(), `"replayed":true`) ||
		len(provider.Triggers()) != 1 {
		t.Errorf("got %d %s, then %d %s", first.Code, first.Body, second.Code, second.Body)
	}
}

func TestOpenAPINamesAreSnakeCase(t *testing.T) {
	t.Attr("requirement", "PB-QA-026")
	var described struct {
		Components struct {
			Schemas map[string]struct {
				Properties map[string]any `json:"properties"`
			} `json:"schemas"`
		} `json:"components"`
	}
	err := json.UnmarshalRead(send(t, handler(t, api.Access{}, qa.Options{}), "GET /v1/openapi.json").Body, &described)
	if err != nil || len(described.Components.Schemas) == 0 {
		t.Fatal("no schemas", err)
	}
	for schema, object := range described.Components.Schemas {
		for name := range maps.Keys(object.Properties) {
			if strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
				t.Errorf("%s has the field %s", schema, name)
			}
		}
	}
}
