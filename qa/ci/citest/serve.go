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
	s := &Server{class: class, mux: http.NewServeMux()}
	s.state = State{Runners: []Runner{{Name: "lab-1"}}, Commit: strings.Repeat("c0ffee12", 5), PageSize: 2}
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(header) != credential {
			refuse(w, http.StatusUnauthorized, "Bad credentials")
		} else if s.serve(w, r) {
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
	s.storage = storage.URL + "/blob?signature="
	return s
}

// serve answers a call, unless a fault says that it should hang.
func (s *Server) serve(w http.ResponseWriter, r *http.Request) (hang bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = append(s.calls, r.Method+" "+r.URL.Path)
	i := slices.IndexFunc(s.faults, func(f *Fault) bool {
		return cmp.Or(f.Method, r.Method) == r.Method && strings.Contains(r.URL.Path, f.Path)
	})
	if i < 0 {
		s.mux.ServeHTTP(w, r)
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
			w.Header().Set(name, value)
		}
		refuse(w, fault.Status, fault.Message)
	}
	return fault.Hang
}

type pipelineHandler func(http.ResponseWriter, *http.Request, *pipeline)

func (s *Server) handle(pattern string, handler pipelineHandler) {
	s.mux.Handle(pattern, s.about(handler))
}

// about gives a handler the pipeline whose ID the path's {id} starts with.
func (s *Server) about(handler pipelineHandler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		id, _, _ := strings.Cut(r.PathValue("id"), "-")
		p := s.find(id)
		if p != nil {
			handler(w, r, p)
		} else {
			refuse(w, http.StatusNotFound, "Not Found")
		}
	}
}

// store keeps a file on the other host, and returns the number that ends its address.
func (s *Server) store(data []byte) int {
	s.blobs = append(s.blobs, data)
	return len(s.blobs) - 1
}

// page cuts the numbered page, from 1, out of a list. next is 0 after the last.
func page[T any](items []T, number string, size int) (cut []T, next int) {
	n, _ := strconv.Atoi(cmp.Or(number, "1"))
	later := items[min((n-1)*size, len(items)):]
	if len(later) > size {
		return later[:size], n + 1
	}
	return later, 0
}

type object = map[string]any

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, body) // the caller may have left
}

func refuse(w http.ResponseWriter, status int, message string) {
	answer(w, status, object{"message": message})
}
