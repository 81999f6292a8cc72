// Package githubtest is a local stand-in for the issues, comments and pull requests of
// GitHub's REST API, for the repository acme/widget.
package githubtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Token is the one token that the server takes.
const Token = "test-token"

// Comment is a comment on any pull request.
type Comment struct {
	ID   int    `json:"id"`
	Body string `json:"body"`
	URL  string `json:"html_url"`
	User struct {
		Login string `json:"login"`
	} `json:"user"`
}

// Fault is an error that answers one call.
type Fault struct {
	// Call is how the method and path start, such as "POST" or "GET /user".
	Call    string
	Status  int
	Header  map[string]string
	Message string
	// Late lets the call have its effect first, as when a gateway times out.
	Late bool
}

// Server holds the state. Set and read it only between calls.
type Server struct {
	*httptest.Server
	// Login is the token's account. One that ends in [bot] may not call /user.
	Login    string
	Comments []Comment
	Issues   []Issue
	// Pulls has each pull request's state.
	Pulls  map[string]string
	Faults []Fault
	// Calls lists the method and path of every request.
	Calls []string

	mu     sync.Mutex
	lastID int
}

// handler returns a status, and a body to send as JSON. A string stands for an error's message.
type handler func(http.Header, *http.Request) (status int, body any)

// New starts a server, which the caller closes.
func New() *Server {
	s := &Server{Login: "github-actions[bot]"}
	mux := http.NewServeMux()
	route := func(pattern string, handle handler) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			status, body := s.answer(w.Header(), r, handle)
			if message, ok := body.(string); ok {
				body = map[string]string{"message": message}
			}
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(body) // the client reports what it lacks
		})
	}
	route("GET /user", s.user)
	route("GET /repos/acme/widget/pulls/{n}", s.pull)
	route("GET /repos/acme/widget/issues", s.listIssues)
	route("GET /repos/acme/widget/issues/{n}/comments", s.list)
	route("POST /repos/acme/widget/issues/{n}/comments", s.write)
	route("PATCH /repos/acme/widget/issues/comments/{id}", s.write)
	route("DELETE /repos/acme/widget/issues/comments/{id}", s.delete)
	route("POST /repos/acme/widget/pages/builds", s.requestBuild)
	s.Server = httptest.NewServer(mux)
	return s
}

// Add posts a comment as someone.
func (s *Server) Add(login, body string) Comment {
	s.lastID++
	c := Comment{ID: s.lastID, Body: body, URL: fmt.Sprint("https://github.example/comment/", s.lastID)}
	c.User.Login = login
	s.Comments = append(s.Comments, c)
	return c
}

func (s *Server) answer(header http.Header, r *http.Request, handle handler) (int, any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	call := r.Method + " " + r.URL.Path
	s.Calls = append(s.Calls, call)
	if r.Header.Get("Authorization") != "Bearer "+Token {
		return http.StatusUnauthorized, "Bad credentials"
	}
	i := slices.IndexFunc(s.Faults, func(f Fault) bool { return strings.HasPrefix(call, f.Call) })
	if i < 0 {
		return handle(header, r)
	}
	fault := s.Faults[i]
	s.Faults = slices.Delete(s.Faults, i, i+1)
	if fault.Late {
		handle(header, r)
	}
	for name, value := range fault.Header {
		header.Set(name, value)
	}
	return fault.Status, fault.Message
}

func (s *Server) user(http.Header, *http.Request) (int, any) {
	if strings.HasSuffix(s.Login, "[bot]") {
		return http.StatusForbidden, "Resource not accessible by integration"
	}
	return http.StatusOK, map[string]string{"login": s.Login}
}

func (s *Server) pull(_ http.Header, r *http.Request) (int, any) {
	if state, exists := s.Pulls[r.PathValue("n")]; exists {
		return http.StatusOK, map[string]string{"state": state}
	}
	return http.StatusNotFound, "Not Found"
}

func (s *Server) list(header http.Header, r *http.Request) (int, any) {
	page, _ := strconv.Atoi(r.FormValue("page"))
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	page = max(page, 1)
	size = min(cmp.Or(size, 30), 100)
	later := s.Comments[min((page-1)*size, len(s.Comments)):]
	if len(later) > size {
		later = later[:size]
		header.Set("Link", fmt.Sprintf(`<%s%s?per_page=%d&page=%d>; rel="next"`, s.URL, r.URL.Path, size, page+1))
	}
	return http.StatusOK, append([]Comment{}, later...)
}

func (s *Server) write(_ http.Header, r *http.Request) (int, any) {
	var request Comment
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil || len(request.Body) > 65536 {
		return http.StatusUnprocessableEntity, "Body is too long (maximum is 65536 characters)"
	}
	if r.Method == http.MethodPost {
		return http.StatusCreated, s.Add(s.Login, request.Body)
	}
	i := s.index(r)
	if i < 0 {
		return http.StatusNotFound, "Not Found"
	}
	s.Comments[i].Body = request.Body // a token that may write may edit anyone's
	return http.StatusOK, s.Comments[i]
}

func (s *Server) delete(_ http.Header, r *http.Request) (int, any) {
	i := s.index(r)
	if i < 0 {
		return http.StatusNotFound, "Not Found"
	}
	s.Comments = slices.Delete(s.Comments, i, i+1)
	return http.StatusNoContent, nil
}

func (s *Server) index(r *http.Request) int {
	return slices.IndexFunc(s.Comments, func(c Comment) bool { return strconv.Itoa(c.ID) == r.PathValue("id") })
}
