// Package plan finds the tests that a change needs, and the cheapest suites
// that run them. Where it cannot tell, it selects everything and says why.
package plan

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/provedby/provedby/generator/plan/runner"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
)

// An error wraps ErrRequest if the request cannot be read, and ErrUnknown if an ID in it names nothing.
var (
	ErrRequest = errors.New("unusable request")
	ErrUnknown = errors.New("unknown ID")
)

// Request says what is changing. Its parts add up.
type Request struct {
	Paths        []string `json:"paths,omitempty" doc:"Changed files or folders, relative to the project."`
	Diff         string   `json:"diff,omitempty" doc:"A unified diff."`
	Since        string   `json:"since,omitempty" doc:"A git ref to compare with the work tree."`
	BehaviourIDs []string `json:"behaviour_ids,omitempty" doc:"Behaviours to prove."`
	TestIDs      []string `json:"test_ids,omitempty" doc:"Tests to run."`
	SuiteIDs     []string `json:"suite_ids,omitempty" doc:"Suites to run whole."`
	Text         string   `json:"text,omitempty" doc:"Failure text, or any other words."`
}

// IsEmpty reports whether the request names nothing.
func (r Request) IsEmpty() bool {
	items := len(r.Paths) + len(r.BehaviourIDs) + len(r.TestIDs) + len(r.SuiteIDs)
	return items == 0 && r.Diff == "" && r.Since == "" && r.Text == ""
}

// Plan is what a change needs. No list in it is nil.
type Plan struct {
	Everything bool     `json:"everything" doc:"The planner could not tell, and selected every test."`
	Reasons    []string `json:"reasons" doc:"Why it could not tell."`

	Tests      []Witness   `json:"tests"`
	TotalTests int         `json:"total_tests" doc:"How many tests there are to choose from."`
	Behaviours []Behaviour `json:"behaviours"`
	Suites     []Suite     `json:"suites" doc:"The cheapest suites that run the tests."`

	EstimatedSeconds float64 `json:"estimated_seconds" doc:"The time of the suites, and of the tests that none of them runs."`
	RunnerRequired   bool    `json:"runner_required" doc:"A suite is dispatched to the self-hosted runner."`
	RunnerClass      string  `json:"runner_class"`

	Paths      []string `json:"paths" doc:"The changed files."`
	Workspaces []string `json:"matched_workspaces"`
	PathTokens []string `json:"matched_path_tokens"`

	Skipped  []Omission `json:"skipped" doc:"What needs no test, or has none."`
	Blocked  []Omission `json:"blocked" doc:"What is needed and may not be dispatched."`
	Commands []Command  `json:"commands" doc:"The local commands that run the tests."`

	asksForSuites bool
}

// Witness is a test that the change needs.
type Witness struct {
	ID      string   `json:"id"`
	Title   string   `json:"title"`
	File    string   `json:"file"`
	Tier    string   `json:"tier"`
	Reasons []string `json:"reasons"`
	Rank    Rank     `json:"rank" doc:"How close it is to the change, from 1, the closest, to 4."`
	// Suite is empty where no suite that may be dispatched selects the test.
	Suite       string `json:"suite" doc:"The suite of the plan that runs it, if any."`
	WholeFile   bool   `json:"whole_file,omitempty" doc:"It stands for a test file that has no listed test yet."`
	InheritedIn string `json:"inherited_in,omitempty" doc:"The file that runs it, if that is another."`

	// Test is the catalog's own test.
	Test *trace.Test `json:"-"`

	// promised says that a run must have its result.
	promised bool
}

// Home is the file that a runner is given for the test.
func (w Witness) Home() string { return cmp.Or(w.InheritedIn, w.File) }

// Behaviour is a requirement that the change touches.
type Behaviour struct {
	ID      string        `json:"id"`
	Text    string        `json:"text"`
	Verdict trace.Verdict `json:"verdict"`
	Reasons []string      `json:"reasons"`
}

// Suite is a suite that the plan takes.
type Suite struct {
	ID               string   `json:"id"`
	Label            string   `json:"label"`
	Job              string   `json:"job"`
	Budget           string   `json:"budget"`
	Witnesses        int      `json:"witnesses" doc:"How many of the plan's tests it runs."`
	EstimatedSeconds float64  `json:"estimated_seconds"`
	RunnerRequired   bool     `json:"runner_required"`
	Reasons          []string `json:"reasons"`
}

// Omission is something that the plan leaves out.
type Omission struct {
	Kind   string `json:"kind" enum:"path,behaviour,suite,tests,text"`
	ID     string `json:"id" doc:"The path, the ID, or the file of the tests."`
	Reason string `json:"reason"`
}

const noCommand = "no local command is known for these tests"

// isUnrunnable reports whether it is about tests that no command of the plan runs.
func (o Omission) isUnrunnable() bool { return o.Reason == noCommand }

// Command runs some of a plan's tests on this machine.
type Command struct {
	Line string   `json:"line" doc:"The command for a POSIX shell in the project's root."`
	Dir  string   `json:"dir" doc:"The folder in which args runs."`
	Args []string `json:"args" doc:"The program and its arguments, for running with no shell."`

	// suite is the suite that it stands for, with this command as its `run:`. It is nil for a bare runner.
	suite *registry.Suite
	// runner is nil where it is unknown. tier is that of a bare runner's tests, and titles are those of the filter.
	runner *runner.Runner
	tier   string
	titles []string
	// narrowed says that it names its files.
	narrowed bool
}

// Catalog is what a planner chooses from.
type Catalog struct {
	Registry *registry.Registry
	// Requirements are linked: their traces point into Tests.
	Requirements []*trace.Requirement
	// Tests may hold tests that never ran. A test's Duration is its usual one.
	Tests []*trace.Test
	// IDs has the ID of each test. If it is nil, trace.TestIDs gives them.
	IDs []string
	// SuiteDuration may be nil, and returns 0 for a suite with no history.
	SuiteDuration func(id string) time.Duration
	// Search finds what free text is about, best first. If it is nil, the
	// planner compares words with titles, texts and failures itself.
	Search func(ctx context.Context, text string) ([]Hit, error)
}

// Hit is a test or a behaviour that a search found. One of the IDs is set.
type Hit struct {
	TestID, BehaviourID string
	// Reason is such as "a past failure matches the text".
	Reason string
}
