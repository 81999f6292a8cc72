// Package api puts the QA service on HTTP: typed operations with OpenAPI, the
// access rules, and the limits. It holds no logic of the service's own.
package api

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"path"
	"reflect"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/qa"
)

// API is the routes under /v1, with no access rules.
type API struct {
	mux     *http.ServeMux
	huma    huma.API
	ingests chan struct{}
	service *qa.Service
}

// maxIngests is how many ingest bodies are held in memory at once. Others wait.
const maxIngests = 4

// configureHuma sets what huma keeps in package variables.
var configureHuma = sync.OnceFunc(func() {
	huma.NewError = newProblem
	huma.DefaultArrayNullable = false
})

// New returns the API of a service. With a nil service it only describes itself.
func New(service *qa.Service, version string) *API {
	configureHuma()
	unmarshal := func(data []byte, v any) error { return json.Unmarshal(data, v) }
	format := huma.Format{Marshal: marshal, Unmarshal: unmarshal}
	a := &API{mux: http.NewServeMux(), ingests: make(chan struct{}, maxIngests), service: service}
	a.huma = humago.New(a.mux, huma.Config{
		OpenAPI: &huma.OpenAPI{
			OpenAPI: "3.1.0",
			Info:    &huma.Info{Title: "provedby QA service", Version: version},
			Components: &huma.Components{
				Schemas:         huma.NewMapRegistry("#/components/schemas/", schemaName),
				SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
			},
			Security: []map[string][]string{{}, {"token": {}}},
		},
		OpenAPIPath:                  "/v1/openapi",
		Formats:                      map[string]huma.Format{"application/json": format, "json": format},
		DefaultFormat:                "application/json",
		RejectUnknownQueryParameters: true,
	})
	a.huma.UseMiddleware(a.limit)
	a.routes(cmp.Or(service, &qa.Service{}))
	a.mux.HandleFunc("/", a.noRoute)
	return a
}

// OpenAPI describes the operations.
func (a *API) OpenAPI() *huma.OpenAPI { return a.huma.OpenAPI() }

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	a.mux.ServeHTTP(w, withSlashesEscaped(r))
}

// withSlashesEscaped lets a behaviour's ID, such as cart/FR-001, stand in a path as it
// is written. People type it so, and some proxies undo an escaped slash.
func withSlashesEscaped(r *http.Request) *http.Request {
	const list, proof = "/v1/behaviours/", "/proof"
	rest, isBehaviour := strings.CutPrefix(r.URL.EscapedPath(), list)
	id := strings.TrimSuffix(rest, proof)
	if !isBehaviour || !strings.Contains(id, "/") {
		return r
	}
	escaped := r.Clone(r.Context())
	escaped.URL.RawPath = list + strings.ReplaceAll(id, "/", "%2F") + rest[len(id):]
	return escaped
}

// Handler puts the API, the MCP endpoint and the dashboard behind the access
// rules. The dashboard gets every other path.
func (a *API) Handler(access Access, mcp, dashboard http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/v1/", a)
	mux.Handle("/mcp", mcp)
	mux.Handle("/", http.MaxBytesHandler(dashboard, maxChangeBody))
	return access.guard(a.service, mux)
}

// noRoute answers a request that no route matches: 405 if another method would, and else 404.
func (a *API) noRoute(w http.ResponseWriter, r *http.Request) {
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		_, pattern := a.mux.Handler(&http.Request{Method: method, URL: r.URL})
		if pattern != "/" {
			w.Header().Set("Allow", method)
			fail(w, http.StatusMethodNotAllowed, "this route takes "+method)
			return
		}
	}
	fail(w, http.StatusNotFound, "there is no such route; /v1/openapi.json lists them")
}

// limit refuses a body that says it is too large without reading it, and
// queues the large ones.
func (a *API) limit(ctx huma.Context, next func(huma.Context)) {
	r, w := humago.Unwrap(ctx)
	most := ctx.Operation().MaxBodyBytes
	if most > 0 && r.ContentLength > most {
		fail(w, http.StatusRequestEntityTooLarge,
			fmt.Sprintf("the body is over this route's limit of %d MiB; send it in parts", most>>20))
		return
	}
	if most > maxChangeBody {
		select {
		case a.ingests <- struct{}{}:
			defer func() { <-a.ingests }()
		case <-r.Context().Done():
			return
		}
	}
	next(ctx)
}

func marshal(w io.Writer, v any) error {
	return json.MarshalWrite(w, v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}

// schemaPrefixes keep the types of other packages, such as the planner's Suite, apart from the service's.
var schemaPrefixes = map[string]string{"plan": "Plan", "ci": "CI", "policy": "Policy"}

func schemaName(t reflect.Type, hint string) string {
	name := huma.DefaultSchemaNamer(t, hint)
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	prefix := schemaPrefixes[path.Base(t.PkgPath())]
	return prefix + strings.TrimPrefix(name, prefix)
}
