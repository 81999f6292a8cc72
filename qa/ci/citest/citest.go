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
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/provedby/provedby/internal/gittest"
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
	// NoRunDetails makes GitHub answer a trigger with 204, as an older server does.
	NoRunDetails bool
	// OtherJobs are listed before the one job of each pipeline, with the provider's own fields.
	OtherJobs []map[string]any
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
	// Status, if it is set, is the provider's word for the end, in place of success or failure.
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

// Server is a provider. It is safe for concurrent use, and ends with its test.
type Server struct {
	URL string

	class     string
	mux       *http.ServeMux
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

// Getenv has the variables that point a provider at the server.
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
	p.started = true
	p.ranOn = class
}

// Stop cancels a pipeline, as a person can on the provider's page.
func (s *Server) Stop(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.find(id).Canceled = true
}

// Finish ends a pipeline. On one that has ended, it is a rerun.
func (s *Server) Finish(id string, result Result) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.find(id)
	if p.result != nil {
		p.attempts++
	}
	p.started = true
	p.result = &result
}

// Push commits all that dir holds, and pushes the checked-out branch to the
// server's remote. Where dir is no repository yet, it becomes one, on main. Push
// returns the commit, which a pipeline of that branch then tests.
func (s *Server) Push(t testing.TB, dir string) string {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.remote == "" {
		s.remote = t.TempDir()
		gittest.Run(t, dir, "init", "-q", "--bare", s.remote)
		gittest.Run(t, dir, "init", "-q", "-b", "main")
		gittest.Run(t, dir, "remote", "add", "origin", s.remote)
	}
	commit := gittest.Commit(t, dir, nil)
	gittest.Run(t, dir, "push", "-q", "-u", "origin", "HEAD")
	return commit
}
