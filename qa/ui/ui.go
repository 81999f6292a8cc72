// Package ui is the dashboard: five tabs of server-rendered pages over the QA
// service. A page reads its URL or form, makes the call that the API's handler
// makes, and shows the answer. It selects no test and applies no policy.
package ui

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"embed"
	"html/template"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/api"
)

//go:embed templates static
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(functions()).ParseFS(files, "templates/*.html"))
})

const contentPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src data:; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// lightPatience is how long a page waits for the runner's status, which the light
// in its header shows. After that the page goes out, and its script asks again.
const lightPatience = 500 * time.Millisecond

type dashboard struct {
	service *qa.Service
	access  api.Access
}

// New returns the dashboard. It belongs behind [api.API.Handler] with the same
// access rules, which ask for the token and refuse the forms of other sites.
func New(service *qa.Service, access api.Access) http.Handler {
	d := &dashboard{service, access}
	mux := http.NewServeMux()
	for pattern, show := range map[string]filler{
		"GET /behaviour":             d.behaviours,
		"GET /behaviour/{id...}":     d.behaviour,
		"GET /investigate":           d.investigate,
		"POST /investigate":          d.investigate,
		"GET /queue":                 d.queue,
		"GET /queue/{id}":            d.run,
		"GET /queue/dispatches":      d.dispatches,
		"GET /queue/dispatches/{id}": d.dispatch,
		"POST /queue/dispatch":       d.submitDispatch,
		"GET /suites":                d.suites,
		"GET /suites/{id}":           d.suite,
		"GET /suites/{id}/plan":      d.suitePlan,
		"POST /suites/{id}/dispatch": d.submitDispatch,
		"GET /tests":                 d.tests,
		"GET /tests/{id}":            d.test,
		"POST /tests/dispatch":       d.submitDispatch,
		"GET /runner":                d.runner,
		"GET /runner/light":          d.light,
		"/":                          noPage,
	} {
		mux.Handle(pattern, d.serve(show))
	}
	mux.Handle("GET /{$}", http.RedirectHandler("/behaviour", http.StatusFound))
	mux.HandleFunc("GET "+api.SignInPath, d.signIn)
	mux.HandleFunc("POST "+api.SignInPath, d.signIn)
	mux.HandleFunc("POST /sign-out", d.signOut)
	mux.HandleFunc("GET "+api.StaticPrefix+"{name}", serveAsset)
	return mux
}

// filler fills in a page. On an error, the page says what went wrong instead.
type filler func(ctx context.Context, p *page) error

func (d *dashboard) serve(show filler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p, err := newPage(r)
		if err == nil {
			err = show(r.Context(), p)
		}
		if err != nil {
			p.refuse(err)
		}
		if p.redirect != "" {
			http.Redirect(w, r, p.redirect, http.StatusSeeOther)
			return
		}
		registry := d.service.Project().Registry
		p.Project = cmp.Or(registry.SiteTitle, "provedby")
		p.Registry = registry.File
		p.SignedIn = d.access.Token != ""
		p.Key = rand.Text()
		if p.Runner == nil {
			ctx, cancel := context.WithTimeout(r.Context(), lightPatience)
			defer cancel()
			p.Runner, _ = d.service.RecentRunnerStatus(ctx) // with none, the light says that it is unknown
		}
		render(w, p)
	}
}

func render(w http.ResponseWriter, p *page) {
	var out bytes.Buffer
	if err := templates().ExecuteTemplate(&out, p.template, p); err != nil {
		slog.Error("a page could not be rendered", "template", p.template, "error", err)
		http.Error(w, "The page could not be rendered; the service's log says why.", http.StatusInternalServerError)
		return
	}
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	w.WriteHeader(cmp.Or(p.status, http.StatusOK))
	_, _ = out.WriteTo(w) // it fails only if the browser has gone
}
