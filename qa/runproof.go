package qa

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/reply"
)

// ProofRequest says what to prove. It has no command: those are the registry's and the planner's.
type ProofRequest struct {
	BehaviourIDs []string `json:"behaviour_ids,omitempty" doc:"Their tests run with those of the uncommitted work."`
	Paths        []string `json:"paths,omitempty"`
	TestIDs      []string `json:"test_ids,omitempty"`
	SuiteIDs     []string `json:"suite_ids,omitempty"`
	Since        string   `json:"since,omitempty" maxLength:"255" doc:"Prove all that differs from this git ref."`
	Limit        int      `json:"limit,omitzero" minimum:"1" doc:"The most items in each list, up to 1000."`
}

// Proved is what RunProof found.
type Proved struct {
	Passed     bool          `json:"passed" doc:"Tests ran, none failed, and every planned test has a result."`
	Moved      []Move        `json:"moved"`
	MovedCount int           `json:"moved_count"`
	Counts     ledger.Counts `json:"counts"`
	RunID      string        `json:"run_id,omitempty"`
	// Results are those of the tests that failed.
	Results  []RunResult `json:"results,omitempty"`
	Problems []string    `json:"problems,omitempty"`
	Output   string      `json:"output,omitempty" doc:"The end of the runners' output, where there is a problem."`
	Basis
}

// RunProof plans a change, runs its tests on this machine, and says which verdicts moved.
func (s *Service) RunProof(ctx context.Context, req ProofRequest) (*Proved, error) {
	v, err := s.readAfresh(ctx)
	if err != nil {
		return nil, err
	}
	if runner := v.Registry.Runner; runner != nil && !runner.Local {
		return nil, reply.Refuse(reply.InvalidRequest,
			"this project's tests run on its runner; use dispatch_tests, or have a person set runner.local")
	}
	planned, err := s.planner.Plan(ctx, v.PlanIndex(), req.change())
	if err != nil {
		return nil, err
	}
	if len(planned.Blocked) > 0 {
		return nil, reply.Refuse(reply.SuiteBlocked, "the plan needs the suite %s, but %s; name other suite_ids or test_ids",
			planned.Blocked[0].ID, planned.Blocked[0].Reason)
	}
	reports, err := os.MkdirTemp("", "provedby-proof-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(reports) }() // the results are stored
	var output tail
	proof, err := s.Prove(ctx, planned, plan.RunOptions{Reports: reports, Stdout: &output, Stderr: &output})
	if err != nil {
		return nil, refuseRun(ctx, err)
	}
	page := reply.Page{Limit: req.Limit}
	proved := &Proved{
		Moved: lists.First(proof.Moves, page.Size()), MovedCount: len(proof.Moves), RunID: proof.RunID,
		Problems: proof.problems(page.Size()), Basis: v.basis,
	}
	proved.Passed = proof.Err() == nil && len(proved.Problems) == 0
	if len(proved.Problems) > 0 {
		proved.Output = reply.WithoutLibraryFrames(report.Scrub(output.String()))
	}
	if proof.RunID == "" {
		return proved, nil
	}
	run, err := s.InspectRun(ctx, RunQuery{ByID: reply.ByID{ID: proof.RunID}, Page: page})
	if err != nil {
		return nil, err
	}
	proved.Counts = run.Counts
	proved.Results = run.Results
	if run.Counts.Pass+run.Counts.Flaky+run.Counts.Fail == 0 && proved.Passed {
		proved.Passed = false
		proved.Problems = []string{"Every test was skipped, so nothing is proved."}
	}
	return proved, nil
}

// change adds the uncommitted work to a request that names no test. A behaviour's
// new test is in no catalog yet, and only its file leads to it.
func (r ProofRequest) change() plan.Request {
	change := plan.Request{Paths: r.Paths, TestIDs: r.TestIDs, SuiteIDs: r.SuiteIDs, Since: r.Since}
	if change.IsEmpty() {
		change.Since = "HEAD"
	}
	change.BehaviourIDs = r.BehaviourIDs
	return change
}

// refuseRun passes on why the tests could not be started, which the agent can mend.
func refuseRun(ctx context.Context, err error) error {
	if ctx.Err() != nil || Refusal(err) != nil {
		return err
	}
	return reply.Refuse(reply.InvalidRequest, "%v", err)
}

// problems lists what went wrong, other than tests that failed.
func (p *PlanRun) problems(limit int) []string {
	problems := p.Faults
	if len(p.Missing) > 0 {
		titles := view.Map(lists.First(p.Missing, limit), func(w plan.Witness) string { return w.Title })
		problems = append(problems,
			fmt.Sprintf("No result came for %d of the planned tests: %s", len(p.Missing), strings.Join(titles, "; ")))
	}
	if p.Outdated {
		problems = append(problems, "Code was written while the tests ran, so their passes do not count. "+
			"Run them again, and have git ignore what they write.")
	}
	if p.RunID == "" && len(problems) == 0 {
		problems = append(problems, "No test ran. Name paths or behaviour_ids, or since for work that is committed.")
	}
	return problems
}

// tail keeps the end of what is written to it.
type tail struct{ kept []byte }

const tailSize = 3000

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-tailSize):]
	return len(p), nil
}

func (t *tail) String() string { return string(bytes.ToValidUTF8(t.kept, nil)) }
