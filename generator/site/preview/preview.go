// Package preview serves a site on this machine while it is being written. Its
// pages reload after each build, and show what the build found wrong.
package preview

import (
	"crypto/rand"
	_ "embed"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/generator/site/linkcheck"
	"github.com/provedby/provedby/internal/loopback"
)

//go:embed reload.js
var reloadScript string

const notFoundPage = `<!doctype html><html lang="en"><title>Not found</title>` +
	`<p>The site has no such page. <a href="/">Go to its front page.</a>`

// Server serves the site in a folder.
type Server struct {
	site fs.FS

	// mu is held for writing during a build, so that no page is read half written.
	mu sync.RWMutex
	// build names the last build. No two share a name, not even after a restart.
	build   string
	outcome Outcome
	// next is closed when another build has ended.
	next chan struct{}
}

// Outcome is what a build found wrong, as text.
type Outcome struct{ Fault, Warnings string }

// NewServer returns a server of a folder.
func NewServer(dir string) *Server { return &Server{site: os.DirFS(dir), next: make(chan struct{})} }

// Rebuild runs a build, and has every open page reload and show its outcome.
func (s *Server) Rebuild(build func() Outcome) Outcome {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outcome = build()
	s.build = rand.Text()
	close(s.next)
	s.next = make(chan struct{})
	return s.outcome
}

// ServeHTTP answers only under a loopback name, since the pages hold failure
// text and another site could point its own name at this machine.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !loopback.Is(r.Host) {
		http.Error(w, "the preview answers only as localhost", http.StatusForbidden)
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	switch r.URL.Path {
	case "/.provedby/reload.js":
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = w.Write([]byte(reloadScript)) // a reader that left needs no answer
	case "/.provedby/builds":
		s.streamBuilds(w, r)
	default:
		s.serveFile(w, r)
	}
}

func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(path.Clean("/"+r.URL.Path), "/")
	if strings.HasSuffix(r.URL.Path, "/") {
		name = path.Join(name, "index.html")
	}
	if !linkcheck.IsPage(name) {
		s.mu.RLock()
		s.mu.RUnlock() //nolint:staticcheck // it only waits for a build to end
		http.ServeFileFS(w, r, s.site, name)
		return
	}
	s.mu.RLock()
	page, err := fs.ReadFile(s.site, name)
	build := s.build
	s.mu.RUnlock()
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if err != nil {
		w.WriteHeader(http.StatusNotFound)
		page = []byte(notFoundPage)
	}
	_, _ = fmt.Fprintf(w, `%s<script src="/.provedby/reload.js" data-build="%s"></script>`, page, build)
}

// streamBuilds sends the present build, and then each new one, as server-sent events.
func (s *Server) streamBuilds(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	for {
		s.mu.RLock()
		state := map[string]any{"build": s.build, "fault": s.outcome.Fault, "warnings": s.outcome.Warnings}
		next := s.next
		s.mu.RUnlock()
		event, err := json.Marshal(state, jsontext.AllowInvalidUTF8(true))
		if err == nil {
			_, err = fmt.Fprintf(w, "data: %s\n\n", event)
		}
		if err != nil || http.NewResponseController(w).Flush() != nil {
			return
		}
		select {
		case <-next:
		case <-r.Context().Done():
			return
		}
	}
}
