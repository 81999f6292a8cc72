package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/internal/actionstest"
	"github.com/provedby/provedby/internal/githubtest"
	"github.com/provedby/provedby/internal/gittest"
)

// forwarder is the source that the action builds. It runs the test's own provedby,
// since linking the real one in each job would take minutes.
const forwarder = `package main

import (
	"os"
	"os/exec"
)

func main() {
	cmd := exec.Command(%q, os.Args[1:]...)
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	cmd.Run()
	os.Exit(cmd.ProcessState.ExitCode())
}
`

// actions gives the repository GitHub Actions, where provedby has no release yet.
// A job has provedby on its PATH only once the real action has put it there.
func (h *hosted) actions() *actionstest.Host {
	program, err := exec.LookPath("provedby")
	if err != nil {
		h.Fatal(err)
	}
	files := map[string]string{"go.mod": "module standin\n", "cmd/provedby/main.go": fmt.Sprintf(forwarder, program)}
	for _, name := range []string{"action.yml", "tools/dist/install.sh", "tools/dist/build.sh"} {
		text, err := os.ReadFile(filepath.Join("..", "..", name))
		if err != nil {
			h.Fatal(err)
		}
		files[name] = string(text)
	}
	releases := httptest.NewServer(http.NotFoundHandler())
	h.Cleanup(releases.Close)
	action := actionstest.Action{Dir: h.TempDir(), Inputs: map[string]string{"releases": releases.URL}}
	gittest.Write(h, action.Dir, files)

	env := slices.DeleteFunc(slices.Clone(h.env), func(v string) bool { return strings.HasPrefix(v, "GITHUB_") })
	env = append(env, "PATH="+strings.TrimPrefix(os.Getenv("PATH"), filepath.Dir(program)+string(os.PathListSeparator)))
	return &actionstest.Host{
		T: h, Remote: h.remote, GitHub: h.github, Env: env,
		Actions: map[string]actionstest.Action{"provedby/provedby": action},
	}
}

// wantJobs checks how the jobs of a run that were not skipped have ended, and how many Pages builds there were so far.
func (h *hosted) wantJobs(run *actionstest.Run, builds int, want ...string) {
	h.Helper()
	var got []string
	for name, outcome := range run.Jobs {
		if outcome != "skipped" {
			got = append(got, name+": "+outcome)
		}
	}
	slices.Sort(got)
	if diff := cmp.Diff(got, want); diff != "" {
		h.Fatalf("the jobs ended otherwise:\n%s\n%s", diff, run.Log)
	}
	requests := strings.Count(strings.Join(h.github.Called(), "\n"), githubtest.PagesBuild)
	if requests != builds || strings.Contains(run.Log, "took no request") {
		h.Errorf("there were %d requests for a Pages build, want %d and no refusal\n%s", requests, builds, run.Log)
	}
}

// pullEvent is that of the pull request 7, from the repository head.
func pullEvent(action, head string) actionstest.Event {
	type object = map[string]any
	return actionstest.Event{Name: "pull_request", Ref: "refs/pull/7/merge", Payload: object{
		"action": action,
		"pull_request": object{
			"number": "7",
			"head":   object{"sha": "c0ffee", "repo": object{"full_name": head}},
			"base":   object{"ref": "main", "repo": object{"full_name": "acme/widget"}},
		},
	}}
}

func TestTheWorkflowsFromStartToEnd(t *testing.T) {
	t.Attr("requirement", "PB-PUB-019, PB-PUB-031, PB-PUB-032")
	h := newHosted(t)
	git := func(args ...string) string { return gittest.Run(t, h.dir, args...) }
	published := func(page string) string {
		return strings.ReplaceAll(gittest.Run(t, h.remote, "show", "gh-pages:"+page), `"`, "")
	}
	const test = `package app

import (
	"os"
	"testing"
)

func TestAPP_REQ_001_Starts(t *testing.T) { %s }

var stray = func() { os.WriteFile("stray.log", nil, 0o666) }
`
	gittest.Write(t, h.dir, map[string]string{"go.mod": "module app\n", "app_test.go": fmt.Sprintf(test, "stray()")})
	h.provedby(0, "init")
	gittest.Commit(t, h.dir, nil)
	git("push", "origin", "main")
	host := h.actions()

	click := actionstest.Event{Name: "workflow_dispatch", Ref: "refs/heads/main"}
	run := host.Run("evidence-update.yml", click)
	h.wantJobs(run, 0, "update: success")
	h.holds(run.Log, "built from the action's source")
	git("pull", "--ff-only", "origin", "main")
	got := git("show", "--name-only", "--format=")
	if want := "docs/accepted.json\ndocs/evidence/app/evidence.json"; got != want {
		t.Errorf("the update committed %q, want %q", got, want)
	}
	h.holds(host.Run("evidence-update.yml", click).Log, "\nThe evidence is current")

	run = host.Run("ci.yml", actionstest.Event{Name: "push", Ref: "refs/heads/main"})
	h.wantJobs(run, 1, "pages/publish: success", "test: success")
	h.holds(published("dev/app/evidence.html"), "data-verdict=verified")

	git("push", "origin", "HEAD:refs/tags/v1.0.0")
	run = host.Run("ci.yml", actionstest.Event{Name: "push", Ref: "refs/tags/v1.0.0"})
	h.wantJobs(run, 2, "pages/publish: success", "test: success")
	h.holds(published("app/evidence.html"), "data-verdict=verified")
	h.holds(published("v/v1.0.0/app/evidence.html"), "data-verdict=verified")

	// The stored evidence of the pull request still says that the test passes.
	broken := gittest.Commit(t, h.dir, map[string]string{"app_test.go": fmt.Sprintf(test, "t.Fail()")})
	merge := git("-c", "user.name=GitHub", "-c", "user.email=github@example.com",
		"commit-tree", "-p", "origin/main", "-p", broken, "-m", "Merge", "HEAD^{tree}")
	git("push", "origin", merge+":refs/pull/7/merge")
	h.wantJobs(host.Run("ci.yml", pullEvent("opened", "fork/widget")), 2, "test: failure")
	run = host.Run("ci.yml", pullEvent("opened", "acme/widget"))
	h.wantJobs(run, 3, "pages/publish: success", "test: failure")
	_, afterGate, _ := strings.Cut(run.Log, "$ provedby check")
	gate, _, _ := strings.Cut(afterGate, "\n$ ")
	h.holds(gate, "APP-REQ-001")
	h.holds(published("pr/7/app/evidence.html"), "data-verdict=failing")
	h.holds(h.comment().Text(), "Regressions (1)", "no uncommitted changes")

	h.wantJobs(host.Run("pages.yml", pullEvent("closed", "acme/widget")), 4, "remove: success")
	if got := gittest.Run(t, h.remote, "ls-tree", "gh-pages", "pr"); got != "" {
		t.Errorf("the branch still has %s", got)
	}
}
