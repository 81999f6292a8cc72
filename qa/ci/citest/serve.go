package citest

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

// start starts a server with no routes, which wants the credential in a header.
func start(t testing.TB, class, header, credential string) *Server {
	t.Helper()
	s := &Server{class: class, mux: http.NewServeMux(), state: State{Runners: []Runner{{Name: "lab-1"}}}}
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c := call{w: w, r: r}
		if r.Header.Get(header) != credential {
			c.refuse(http.StatusUnauthorized, "Bad credentials")
		} else if s.serve(c) {
			_ = json.UnmarshalRead(r.Body, new(any)) // the server sees a caller leave only after the body
			<-r.Context().Done()
		}
	}))
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(fmt.Sprint(r.Header, r.URL), Token) {
			t.Error("the token reached the host of the artifacts")
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		i, _ := strconv.Atoi(r.FormValue("signature"))
		_, _ = w.Write(s.blobs[i])
	}))
	t.Cleanup(storage.Close)
	t.Cleanup(api.Close)
	s.URL = api.URL
	s.storage = storage.URL
	return s
}

// serve answers a call, unless a fault says that it should hang.
func (s *Server) serve(c call) (hang bool) {
	r := c.r
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = append(s.calls, r.Method+" "+r.URL.Path)
	i := slices.IndexFunc(s.faults, func(f *Fault) bool {
		return cmp.Or(f.Method, r.Method) == r.Method && strings.Contains(r.URL.Path, f.Path)
	})
	if i < 0 {
		s.mux.ServeHTTP(c.w, r)
		return false
	}
	fault := s.faults[i]
	fault.Times--
	if fault.Times == 0 {
		s.faults = slices.Delete(s.faults, i, i+1)
	}
	if fault.Applied {
		s.mux.ServeHTTP(httptest.NewRecorder(), r)
	}
	if !fault.Hang {
		for name, value := range fault.Header {
			c.w.Header().Set(name, value)
		}
		c.refuse(fault.Status, fault.Message)
	}
	return fault.Hang
}

// call is one request, and the means to answer it.
type call struct {
	w http.ResponseWriter
	r *http.Request
	// p is the pipeline whose ID the path's {id} starts with, if the route has that.
	p *pipeline
}

func (s *Server) handle(pattern string, handler func(call)) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		id, _, _ := strings.Cut(r.PathValue("id"), "-")
		c := call{w, r, s.find(id)}
		if id != "" && c.p == nil {
			c.refuse(http.StatusNotFound, "Not Found")
			return
		}
		handler(c)
	})
}

// store keeps a file on the other host, and returns the number that ends its address.
func (s *Server) store(data []byte) int {
	s.blobs = append(s.blobs, data)
	return len(s.blobs) - 1
}

// page cuts the numbered page, from 1, out of a list. next is 0 after the last.
func page[T any](items []T, number string) (cut []T, next int) {
	const size = 2 // so that short lists have pages too
	n, _ := strconv.Atoi(cmp.Or(number, "1"))
	later := items[min((n-1)*size, len(items)):]
	if len(later) > size {
		return later[:size], n + 1
	}
	return later, 0
}

type object = map[string]any

func (c call) answer(status int, body any) {
	c.w.Header().Set("Content-Type", "application/json")
	c.w.WriteHeader(status)
	_ = json.MarshalWrite(c.w, body) // the caller may have left
}

func (c call) ok(body any) { c.answer(http.StatusOK, body) }

func (c call) refuse(status int, message string) { c.answer(status, object{"message": message}) }

// redirect sends the caller to the other host for a file that store has kept.
func (s *Server) redirect(c call, number string) {
	http.Redirect(c.w, c.r, s.storage+"/blob?signature="+number, http.StatusFound)
}
