// Package citest runs local stand-ins for CircleCI and GitHub Actions, so that
// a test can drive a dispatch from its trigger to its results:
//
//	server := citest.NewCircleCI(t, "acme/lab")
//	server.Push(t, root)                // a repository with a remote
//	provider, _ := ci.New(runner, ci.Options{Root: root, Getenv: server.Getenv})
//	// ... dispatch ...
//	server.Finish(server.Triggers()[0].ID, citest.Result{Reports: reports})
//
// A server wants its token, refuses undeclared parameters, pages its lists, and
// keeps artifacts on a second host, which fails the test if a token reaches it.
package citest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/provedby/provedby/internal/git"
)

// Token is the one token that a server takes.
const Token = "citest-token-5f1c9a7e"

// State is what a test can change through Set.
type State struct {
	// Runners is one online runner at first.
	Runners []Runner
	// Running and Unclaimed are other people's tasks. Pipelines that have been
	// started count as running too. GitHub has Runner.Busy for Running.
	Running, Unclaimed int
	// Declared lists the parameters that a trigger may have. If it is nil, any may.
	Declared []string
	// Commit is what a pipeline tests, if there was no Push.
	Commit string
	// PageSize is 2 at first, so that short lists have pages too.
	PageSize int
	// NoRunDetails makes GitHub answer a trigger with 204, as an older server does.
	NoRunDetails bool
}

// Runner is a machine of the approved class.
type Runner struct {
	Name          string
	Offline, Busy bool
	// Organization lists it, on GitHub, only among the organisation's runners.
	Organization bool
}

// Trigger is a request that started a pipeline.
type Trigger struct {
	ID, Branch, Commit string
	// ConfigBranch and DefinitionID are CircleCI's, and Workflow is GitHub's.
	ConfigBranch, DefinitionID, Workflow string
	Parameters                           map[string]string
	Canceled                             bool
}

// Result is how a pipeline ends.
type Result struct {
	Failed bool
	// Status stands in for the provider's own word for that.
	Status string
	// Error ends it before any job, as a broken configuration does.
	Error string
	// RanOn is where the job ran, if not on the approved class.
	RanOn string
	// Reports are uploaded as provedby-reports, and Artifacts beside them.
	Reports, Artifacts map[string][]byte
	// Tests are CircleCI's stored test results.
	Tests []TestResult
}

// TestResult is a row of CircleCI's test results.
type TestResult struct {
	Name      string  `json:"name"`
	Classname string  `json:"classname"`
	File      string  `json:"file"`
	Result    string  `json:"result"`
	Message   string  `json:"message"`
	RunTime   float64 `json:"run_time"`
}

// Fault replaces the answer to some calls.
type Fault struct {
	// Method is that of the calls, and Path a part of their path. Empty fits all.
	Method, Path string
	// Times is how many calls it takes. 0 is all of them.
	Times int
	// Applied lets the call have its effect first, as a gateway timeout may.
	Applied bool
	// Hang gives no answer until the caller has left.
	Hang    bool
	Status  int
	Header  map[string]string
	Message string
}

type pipeline struct {
	Trigger
	number   int
	attempts int
	started  bool
	result   *Result
	ranOn    string
	created  time.Time
}

// job is the name of the pipeline's one job.
func (p *pipeline) job() string { return cmp.Or(p.Parameters["qa_job"], p.Parameters["job"], "build") }

// Server is a provider. It is safe for concurrent use, and ends with its test.
type Server struct {
	URL string

	class     string
	env       map[string]string
	storage   string
	mu        sync.Mutex
	state     State
	remote    string
	faults    []*Fault
	calls     []string
	pipelines []*pipeline
	blobs     [][]byte
}

func start(t testing.TB, class, header, credential string, routes func(*Server, *http.ServeMux)) *Server {
	t.Helper()
	s := &Server{class: class, state: State{Runners: []Runner{{Name: "lab-1"}}, Commit: strings.Repeat("c0ffee12", 5), PageSize: 2}}
	mux := http.NewServeMux()
	routes(s, mux)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(header) != credential {
			refuse(w, http.StatusUnauthorized, "Bad credentials")
		} else if s.serve(w, r, mux) {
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
		i, _ := strconv.Atoi(r.URL.Query().Get("signature"))
		_, _ = w.Write(s.blobs[i])
	}))
	t.Cleanup(storage.Close)
	t.Cleanup(api.Close)
	s.URL, s.storage = api.URL, storage.URL
	return s
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, mux http.Handler) (hang bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = append(s.calls, r.Method+" "+r.URL.Path)
	i := slices.IndexFunc(s.faults, func(f *Fault) bool {
		return cmp.Or(f.Method, r.Method) == r.Method && strings.Contains(r.URL.Path, f.Path)
	})
	if i < 0 {
		mux.ServeHTTP(w, r)
		return false
	}
	fault := s.faults[i]
	if fault.Times--; fault.Times == 0 {
		s.faults = slices.Delete(s.faults, i, i+1)
	}
	if fault.Applied {
		mux.ServeHTTP(httptest.NewRecorder(), r)
	}
	if !fault.Hang {
		for name, value := range fault.Header {
			w.Header().Set(name, value)
		}
		refuse(w, fault.Status, fault.Message)
	}
	return fault.Hang
}

// Env holds the variables that point a provider at the server.
func (s *Server) Env() map[string]string { return maps.Clone(s.env) }

// Getenv reads Env, for ci.Options.
func (s *Server) Getenv(name string) string { return s.env[name] }

// Set changes the runners and the like.
func (s *Server) Set(change func(*State)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.state)
}

// Fail adds a fault.
func (s *Server) Fail(f Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, &f)
}

// Calls lists the calls that had the token, each as "METHOD /path".
func (s *Server) Calls() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Triggers lists the pipelines that were started, oldest first.
func (s *Server) Triggers() []Trigger {
	s.mu.Lock()
	defer s.mu.Unlock()
	var triggers []Trigger
	for _, p := range s.pipelines {
		triggers = append(triggers, p.Trigger)
	}
	return triggers
}

// Start has a runner take the job of a pipeline, which is queued until then.
func (s *Server) Start(id string) { s.StartOn(id, "") }

// StartOn is Start on another class than the approved one.
func (s *Server) StartOn(id, class string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.find(id)
	p.started, p.ranOn = true, class
}

// Finish ends a pipeline. On one that has ended, it is a rerun.
func (s *Server) Finish(id string, result Result) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.find(id)
	if p.result != nil {
		p.attempts++
	}
	p.started, p.result = true, &result
}

// Push commits all that dir holds, and pushes the checked-out branch to the
// server's remote. Where dir is no repository yet, it becomes one, on main. Push
// returns the commit, which a pipeline of that branch then tests.
func (s *Server) Push(t testing.TB, dir string) string {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	var steps [][]string
	if s.remote == "" {
		s.remote = t.TempDir()
		steps = [][]string{{"init", "-q", "--bare", s.remote}, {"init", "-q", "-b", "main"}, {"remote", "add", "origin", s.remote}}
	}
	var out string
	for _, args := range append(steps, []string{"add", "-A"}, []string{"commit", "-q", "--allow-empty", "-m", "Change"},
		[]string{"push", "-q", "-u", "origin", "HEAD"}, []string{"rev-parse", "HEAD"}) {
		var err error
		settings := []string{"-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"}
		if out, err = git.Run(t.Context(), dir, append(settings, args...)...); err != nil {
			t.Fatal(err)
		}
	}
	return out
}

func (s *Server) find(id string) *pipeline {
	if i := slices.IndexFunc(s.pipelines, func(p *pipeline) bool { return p.ID == id }); i >= 0 {
		return s.pipelines[i]
	}
	return nil
}

// create starts a pipeline, or says why it does not.
func (s *Server) create(r *http.Request, t Trigger) (p *pipeline, refusal string) {
	for name := range t.Parameters {
		if s.state.Declared != nil && !slices.Contains(s.state.Declared, name) {
			return nil, "Unexpected argument(s): " + name
		}
	}
	if t.Commit = s.state.Commit; s.remote != "" {
		var err error
		if t.Commit, err = git.Run(r.Context(), s.remote, "rev-parse", "--verify", "refs/heads/"+t.Branch); err != nil {
			return nil, "No ref found for: " + t.Branch
		}
	}
	p = &pipeline{Trigger: t, number: len(s.pipelines) + 1, attempts: 1, created: time.Now().UTC()}
	p.ID = strconv.Itoa(90210000000 + p.number)
	s.pipelines = append(s.pipelines, p)
	return p, ""
}

// handle serves a route about the pipeline that {id} starts with.
func (s *Server) handle(mux *http.ServeMux, pattern string, handler func(http.ResponseWriter, *http.Request, *pipeline)) {
	mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		id, _, _ := strings.Cut(r.PathValue("id"), "-")
		if p := s.find(id); p != nil {
			handler(w, r, p)
		} else {
			refuse(w, http.StatusNotFound, "Not Found")
		}
	})
}

// status picks the provider's word for how far the pipeline is.
func (p *pipeline) status(queued, running, succeeded, failed, canceled string) string {
	switch {
	case p.Canceled:
		return canceled
	case !p.started:
		return queued
	case p.result == nil:
		return running
	case p.result.Failed:
		return cmp.Or(p.result.Status, failed)
	default:
		return cmp.Or(p.result.Status, succeeded)
	}
}

// ended is the result, which is empty until there is one.
func (p *pipeline) ended() *Result { return cmp.Or(p.result, &Result{RanOn: p.ranOn}) }

// redirect sends the caller to the other host for a file.
func (s *Server) redirect(w http.ResponseWriter, r *http.Request, data []byte) {
	s.blobs = append(s.blobs, data)
	http.Redirect(w, r, s.storage+"/blob?signature="+strconv.Itoa(len(s.blobs)-1), http.StatusFound)
}

// page cuts the numbered page, from 1, out of a list. next is 0 after the last.
func page[T any](items []T, number string, size int) (cut []T, next int) {
	n, _ := strconv.Atoi(cmp.Or(number, "1"))
	if n*size < len(items) {
		next = n + 1
	}
	return items[min((n-1)*size, len(items)):min(n*size, len(items))], next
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
