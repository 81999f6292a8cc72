package ci_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/policy"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/git"
	"github.com/provedby/provedby/qa/ci"
	"github.com/provedby/provedby/qa/ci/citest"
)

const vitestReport = `{"numTotalTests": 1, "success": true,
	"testResults": [{"name": "/home/ci/shop/tests/cart.test.js", "status": "passed",
	"assertionResults": [{"ancestorTitles": ["cart"], "title": "adds", "fullName": "cart adds", "status": "passed"}]}]}`

type rig struct {
	*citest.Server
	*ci.Provider
	runner *registry.Runner
	root   string
}

func newRig(t *testing.T, name string, change ...func(*registry.Runner, *ci.Options)) rig {
	t.Helper()
	r := rig{root: t.TempDir(), runner: &registry.Runner{Provider: name, Project: "acme/shop", Class: "lab", Capacity: 2}}
	if name == "circleci" {
		r.runner.Project, r.runner.Class = "gh/acme/shop", "acme/lab"
		r.Server = citest.NewCircleCI(t, r.runner.Class)
	} else {
		r.Server = citest.NewGitHub(t, r.runner.Class)
	}
	opts := ci.Options{Root: r.root, Project: fstest.MapFS{"tests/cart.test.js": {}}, Getenv: r.Getenv}
	for _, apply := range change {
		apply(r.runner, &opts)
	}
	var err error
	if r.Provider, err = ci.New(r.runner, opts); err != nil {
		t.Fatal(err)
	}
	return r
}

func both(t *testing.T, test func(t *testing.T, provider string)) {
	t.Helper()
	for _, name := range []string{"circleci", "github"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, name)
		})
	}
}

func (r rig) dispatch(t *testing.T, id string) ci.Receipt {
	t.Helper()
	trigger := &policy.Trigger{
		Job:              "fast",
		File:             ".github/workflows/qa.yml",
		JobParameter:     "qa_job",
		RequestParameter: "qa_request",
	}
	return r.Trigger(t.Context(), ci.NewRequest(r.runner, trigger, id, "main", nil))
}

func (r rig) read(t *testing.T, receipt ci.Receipt) *ci.Pipeline {
	t.Helper()
	p, err := r.Pipeline(t.Context(), receipt.Ref)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func (r rig) finished(t *testing.T, result citest.Result) *ci.Pipeline {
	t.Helper()
	receipt := r.dispatch(t, "d-1")
	r.Finish(receipt.Ref.ID, result)
	return r.read(t, receipt)
}

func setenv(name, value string) func(*registry.Runner, *ci.Options) {
	return func(_ *registry.Runner, o *ci.Options) {
		outer := o.Getenv
		o.Getenv = func(key string) string {
			if strings.HasSuffix(key, name) {
				return value
			}
			return outer(key)
		}
	}
}

func TestReadiness(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-005")
	both(t, func(t *testing.T, name string) {
		for _, tt := range []struct {
			want   string
			state  func(*citest.State)
			fault  citest.Fault
			change func(*registry.Runner, *ci.Options)
		}{
			{want: "", state: func(s *citest.State) {
				s.Runners = []citest.Runner{{Name: "a", Offline: true}, {Name: "b", Offline: true},
					{Name: "c", Organization: name == "circleci"}}
			}},
			{want: "", state: func(s *citest.State) { s.Runners[0].Organization = true }},
			{want: "", fault: citest.Fault{Status: 502, Times: 2}},
			{want: "", fault: citest.Fault{Status: 429, Times: 1, Header: map[string]string{"Retry-After": "0"}}},
			{want: "no_runners", state: func(s *citest.State) { s.Runners = nil }},
			{want: "runner_offline", state: func(s *citest.State) { s.Runners[0].Offline = true }},
			{want: "unclaimed_backlog", state: func(s *citest.State) { s.Unclaimed = 3 }},
			{want: "no_capacity", state: func(s *citest.State) { s.Running, s.Runners[0].Busy = 2, true }},
			{want: name + "_token_unconfigured", change: setenv("TOKEN", "")},
			{want: name + "_token_refused", change: setenv("TOKEN", "wrong")},
			{want: name + "_token_refused", fault: citest.Fault{Status: 403, Message: "Resource not accessible"}},
			{want: name + "_unreachable", fault: citest.Fault{Status: 500}},
			{want: name + "_unreachable", fault: citest.Fault{Hang: true},
				change: func(_ *registry.Runner, o *ci.Options) { o.Timeout = 50 * time.Millisecond }},
		} {
			if tt.change == nil {
				tt.change = func(*registry.Runner, *ci.Options) {}
			}
			r := newRig(t, name, tt.change)
			if tt.state != nil {
				r.Set(tt.state)
			}
			if tt.fault.Status != 0 || tt.fault.Hang {
				r.Fail(tt.fault)
			}
			s := r.Status(t.Context())
			if strings.Join(s.BlockedReasons, " ") != tt.want || s.Ready != (tt.want == "") ||
				s.Ready != (s.AvailableCapacity > 0) {
				t.Errorf("got %+v, want the reason %q", s, tt.want)
			}
		}
	})
}

func TestRateLimitIsWaitedOut(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-006")
	start := time.Now()
	for _, tt := range []struct {
		provider string
		fault    citest.Fault
	}{
		{"circleci", citest.Fault{Status: 429, Header: map[string]string{"Retry-After": "50"}}},
		{"circleci", citest.Fault{Status: 429,
			Header: map[string]string{"RateLimit-Remaining": "0", "RateLimit-Reset": "50"}}},
		{"github", citest.Fault{Status: 403,
			Header: map[string]string{"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": fmt.Sprint(start.Unix() + 50)}}},
		{"github", citest.Fault{Status: 403, Message: "You have exceeded a secondary rate limit."}},
	} {
		now := start
		r := newRig(t, tt.provider, func(_ *registry.Runner, o *ci.Options) { o.Now = func() time.Time { return now } })
		tt.fault.Times = 1
		r.Fail(tt.fault)
		for range 2 {
			if s := r.Status(
				t.Context(),
			); !slices.Equal(s.BlockedReasons, []string{tt.provider + "_rate_limited"}) ||
				len(r.Calls()) != 1 {
				t.Errorf("%v: got %v after %d calls, want a rate limit after one", tt.fault, s.BlockedReasons, len(r.Calls()))
			}
		}
		if now = now.Add(61 * time.Second); !r.Status(t.Context()).Ready {
			t.Errorf("%v: not ready after the limit has passed", tt.fault)
		}
	}
}

func TestTriggerIsSentOnce(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-007")
	both(t, func(t *testing.T, name string) {
		for _, tt := range []struct {
			fault citest.Fault
			want  ci.Outcome
		}{
			{citest.Fault{Status: 400}, ci.Rejected},
			{citest.Fault{Status: 429, Header: map[string]string{"Retry-After": "0"}}, ci.Rejected},
			{citest.Fault{Status: 307, Header: map[string]string{"Location": "/elsewhere"}}, ci.Rejected},
			{citest.Fault{Status: 504, Applied: true}, ci.Unknown},
			{citest.Fault{Hang: true}, ci.Unknown},
		} {
			r := newRig(t, name, func(_ *registry.Runner, o *ci.Options) {
				if tt.fault.Hang {
					o.Timeout = 100 * time.Millisecond
				}
			})
			r.Fail(tt.fault)
			if got := r.dispatch(t, "d-1"); got.Outcome != tt.want || got.Message == "" || len(r.Calls()) > 1 {
				t.Errorf("%+v: got %+v after %v, want %s after one call", tt.fault, got, r.Calls(), tt.want)
			}
		}
	})
	r := newRig(t, "circleci")
	r.Fail(citest.Fault{Status: 200, Message: "Skipped by [skip ci]"})
	if got := r.dispatch(t, "d-1"); got.Outcome != ci.Rejected || !strings.Contains(got.Message, "[skip ci]") {
		t.Errorf("a 200 with no pipeline gave %+v", got)
	}
}

func TestFromTriggerToResults(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-008")
	both(t, func(t *testing.T, name string) {
		r := newRig(t, name)
		commit := r.Push(t, r.root)
		receipt := r.dispatch(t, "d-1")
		var states []ci.State
		for _, step := range []func(){
			func() {},
			func() { r.Start(receipt.Ref.ID) },
			func() { r.Finish(receipt.Ref.ID, citest.Result{Failed: true}) },
			func() {
				r.Finish(receipt.Ref.ID, citest.Result{
					Reports:   map[string][]byte{"vitest.json": []byte(vitestReport), "log.txt": nil},
					Artifacts: map[string][]byte{"junit.xml": []byte(`<testsuite><testcase name="the same again"/></testsuite>`)},
				})
			},
		} {
			step()
			states = append(states, r.read(t, receipt).State)
		}
		if want := []ci.State{ci.Queued, ci.Running, ci.Failed, ci.Succeeded}; !slices.Equal(states, want) {
			t.Errorf("got %v, want %v", states, want)
		}
		p := r.read(t, receipt)
		if p.Commit != commit || p.Branch != "main" || p.Attempt != 2 {
			t.Errorf("got %+v, want attempt 2 on main at %s", p, commit)
		}
		results, err := r.Results(t.Context(), p)
		if err != nil || len(results.Reports) != 1 || len(results.Artifacts) < 2 {
			t.Fatalf("got %+v, %v; want one report, and links to all artifacts", results, err)
		}
		if got, want := results.Reports[0].Tests[0].Key().
			ID(),
			(&trace.Test{Tier: "unit", File: "tests/cart.test.js", Title: "cart > adds"}).Key().
				ID(); got != want {
			t.Errorf("%+v has another ID than in a listing", results.Reports[0].Tests[0])
		}
	})
}

func TestNothingDoubtfulSucceeds(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-009")
	both(t, func(t *testing.T, name string) {
		reports := map[string][]byte{"vitest.json": []byte(vitestReport)}
		for _, result := range []citest.Result{
			{Status: "sparkling"}, {Error: "bad configuration"}, {RanOn: "large", Reports: reports},
			{Status: map[string]string{"circleci": "not_run", "github": "skipped"}[name]},
		} {
			r := newRig(t, name)
			p := r.finished(t, result)
			if p.State != ci.Failed {
				t.Errorf("%+v ended as %s", result, p.State)
			}
			if _, err := r.Results(t.Context(), p); errors.Is(err, ci.ErrUnusable) != (result.RanOn != "") {
				t.Errorf("%+v: the results gave the error %v", result, err)
			}
		}
		half := map[string][]byte{"vitest.json": []byte(vitestReport[:150])}
		for _, result := range []citest.Result{
			{Reports: half}, {Artifacts: half}, {Reports: map[string][]byte{"empty.json": nil}},
		} {
			r := newRig(t, name)
			if _, err := r.Results(t.Context(), r.finished(t, result)); !errors.Is(err, ci.ErrUnusable) {
				t.Errorf("a broken report gave the error %v", err)
			}
		}
	})
}

func TestReportsAmongOtherArtifacts(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-008")
	both(t, func(t *testing.T, name string) {
		r := newRig(t, name)
		p := r.finished(
			t,
			citest.Result{
				Artifacts: map[string][]byte{"out/vitest.json": []byte(vitestReport), "coverage.json": []byte(`{"lines": 3}`)},
			},
		)
		if results, err := r.Results(t.Context(), p); err != nil || len(results.Reports) != 1 {
			t.Errorf("got %+v, %v; want one report", results, err)
		}
	})
}

func TestCircleCIStoredResults(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-008")
	r := newRig(t, "circleci")
	var rows []citest.TestResult
	for _, result := range []string{"success", "failure", "skipped", "system-out", ""} {
		rows = append(rows, citest.TestResult{Name: "cart > <" + result, Classname: "tests/cart.test.js", Result: result})
	}
	results, err := r.Results(t.Context(), r.finished(t, citest.Result{Tests: rows}))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, test := range results.Reports[0].Tests {
		got = append(got, test.File+" "+string(test.Status))
	}
	want := []string{
		"tests/cart.test.js pass",
		"tests/cart.test.js fail",
		"tests/cart.test.js skip",
		"tests/cart.test.js fail",
		"tests/cart.test.js fail",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestCircleCIDefinition(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-010")
	r := newRig(
		t,
		"circleci",
		func(r *registry.Runner, _ *ci.Options) { r.DefinitionID, r.ConfigBranch = "def-1", "trusted" },
	)
	p := r.finished(t, citest.Result{})
	if got := r.Triggers()[0]; got.DefinitionID != "def-1" || got.ConfigBranch != "trusted" || got.Branch != "main" ||
		p.Commit != got.Commit {
		t.Errorf("got %+v at %s", got, p.Commit)
	}
}

func TestGitHubFindsItsOwnRun(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-007")
	r := newRig(t, "github")
	r.Set(func(s *citest.State) { s.NoRunDetails = true })
	receipt := r.dispatch(t, "d-1")
	for _, id := range []string{"d-10", "d-11", "xd-1"} {
		r.dispatch(t, id)
	}
	if got := r.read(t, receipt).ID; receipt.Outcome != ci.Accepted || got != r.Triggers()[0].ID {
		t.Errorf("got %+v and run %s, want the first run", receipt, got)
	}
	receipt.Ref.RequestID = "d-2"
	if _, err := r.Pipeline(t.Context(), receipt.Ref); !errors.Is(err, ci.ErrNotFound) {
		t.Errorf("a dispatch with no run gave %v", err)
	}
}

func TestCancel(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-008")
	both(t, func(t *testing.T, name string) {
		r := newRig(t, name)
		receipt := r.dispatch(t, "d-1")
		if err := r.Cancel(t.Context(), r.read(t, receipt)); err != nil || r.read(t, receipt).State != ci.Canceled {
			t.Errorf("got %v and %+v", err, r.read(t, receipt))
		}
	})
}

func TestTokenNeverShows(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-011")
	both(t, func(t *testing.T, name string) {
		r := newRig(t, name)
		p := r.finished(
			t,
			citest.Result{
				Reports: map[string][]byte{
					"a.xml": []byte(`<testsuite><testcase name="a"><failure>` + citest.Token + `</failure></testcase></testsuite>`),
				},
			},
		)
		results, err := r.Results(t.Context(), p)
		if err != nil {
			t.Fatal(err)
		}
		p.Workflows[0].State = ci.Running
		r.Fail(citest.Fault{Status: http.StatusBadRequest, Message: "what is " + citest.Token})
		_, errPipeline := r.Pipeline(t.Context(), ci.Ref{ID: p.ID})
		_, errResults := r.Results(t.Context(), p)
		for _, said := range []any{
			results.Reports[0].Tests[0].Failure(), r.Status(t.Context()), r.dispatch(t, "d-2"),
			errPipeline, errResults, r.Cancel(t.Context(), p),
		} {
			if text := fmt.Sprintf("%+v", said); strings.Contains(text, citest.Token) || !strings.Contains(text, "[token]") {
				t.Errorf("got %s", text)
			}
		}
	})
}

func TestConfigIsTheRemotes(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-010")
	r := newRig(t, "circleci")
	if _, err := r.Config(t.Context(), "main"); !errors.Is(err, ci.ErrNoRemote) {
		t.Errorf("with no repository, got %v", err)
	}
	run := func(dir string, args ...string) string {
		t.Helper()
		out, err := git.Run(t.Context(), dir, args...)
		if err != nil {
			t.Fatal(err)
		}
		return out
	}
	r.Push(t, r.root)
	other := t.TempDir()
	run(other, "clone", "-q", "-b", "main", run(r.root, "remote", "get-url", "origin"), ".")
	if err := os.WriteFile(filepath.Join(other, "config.yml"), []byte("theirs"), 0o600); err != nil {
		t.Fatal(err)
	}
	commit, refs := r.Push(t, other), run(r.root, "for-each-ref")
	config, err := r.Config(t.Context(), "main")
	if err != nil {
		t.Fatal(err)
	}
	data, err := fs.ReadFile(config.FS, "config.yml")
	if err := errors.Join(
		err,
		config.Close(),
	); err != nil || string(data) != "theirs" || config.Commit != commit ||
		run(r.root, "for-each-ref") != refs {
		t.Errorf("got %q at %s, %v; want what another pushed, and no ref changed", data, config.Commit, err)
	}
	for _, branch := range []string{"absent", "ma*", "--upload-pack=x", "", "pull/1/head"} {
		if _, err := r.Config(t.Context(), branch); !errors.Is(err, ci.ErrNoBranch) {
			t.Errorf("branch %q gave %v", branch, err)
		}
	}
}

func TestSelectionFitsTheDeclaredParameters(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-012")
	random := rand.New(rand.NewPCG(1, 2))
	tests := func(n, files int) (tests []*trace.Test) {
		for i := range n {
			tests = append(
				tests,
				&trace.Test{
					Tier:  "unit",
					File:  fmt.Sprintf("t/%x.test.js", uint32(i%files)*2654435761),
					Title: fmt.Sprintf("$(it's) `%x`; << x >>", random.Uint64()),
				},
			)
		}
		return tests
	}
	parts := []string{"qa_tests", "qa_tests_2", "qa_tests_3"}
	for _, tt := range []struct {
		provider string
		declared []string
		tests    []*trace.Test
		want     ci.Scope
	}{
		{"circleci", nil, tests(1, 1), ci.ScopeJob},
		{"circleci", parts, tests(50, 5), ci.ScopeTests},
		{"circleci", parts[:1], tests(50, 5), ci.ScopeFiles},
		{"circleci", parts, tests(500, 500), ci.ScopeJob},
		{"circleci", parts, []*trace.Test{{Title: "has no file"}}, ci.ScopeJob},
		{"github", parts[:1], tests(500, 500), ci.ScopeTests},
		{"github", parts[:1], tests(9000, 50), ci.ScopeFiles},
	} {
		r := newRig(t, tt.provider)
		r.Set(func(s *citest.State) { s.Declared = append([]string{"qa_job"}, tt.declared...) })
		req := ci.NewRequest(
			r.runner,
			&policy.Trigger{Job: "fast", File: "qa.yml", JobParameter: "qa_job", TestsParameters: tt.declared},
			"d-1",
			"main",
			tt.tests,
		)
		if got := r.Trigger(t.Context(), req); got.Outcome != ci.Accepted || req.Scope != tt.want {
			t.Fatalf("%d tests: got %s and %+v, want %s", len(tt.tests), req.Scope, got, tt.want)
		}
		sent := r.Triggers()[0].Parameters
		if got, _ := plan.DecodeSelection(
			sent[parts[0]] + sent[parts[1]] + sent[parts[2]],
		); tt.want == ci.ScopeTests &&
			len(got) != len(tt.tests) {
			t.Errorf("%d of %d tests arrived", len(got), len(tt.tests))
		}
	}
	r := newRig(t, "circleci")
	if got := r.dispatch(t, "a$(b)"); got.Outcome != ci.Rejected || len(r.Calls()) > 0 {
		t.Errorf("an ID with shell code gave %+v", got)
	}
}
