// Package actionstest is a local stand-in for GitHub Actions. It runs the jobs of a
// workflow one after another, each in a fresh folder, and their shell lines for real.
// It knows only as much as provedby's workflows use, and fails the test on anything else.
package actionstest

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/provedby/provedby/internal/githubtest"
	"github.com/provedby/provedby/internal/gittest"
)

// Host is a repository on GitHub.
type Host struct {
	T testing.TB
	// Remote is a bare repository.
	Remote string
	GitHub *githubtest.Server
	// Env is the environment that each job starts with.
	Env []string
	// Actions has the composite actions that jobs may use, by owner/name.
	Actions map[string]Action
}

// Action is the folder of a composite action, with inputs that take the place of its defaults.
type Action struct {
	Dir    string
	Inputs map[string]string
}

// Event starts a run.
type Event struct {
	Name, Ref string
	// Payload is what the event's file holds.
	Payload map[string]any
}

// Run is a workflow's run.
type Run struct {
	// Jobs has "success", "failure" or "skipped" for each job. Those of a called workflow are caller/job.
	Jobs map[string]string
	// Log is all that the steps printed.
	Log string

	host      *Host
	event     Event
	artifacts string
}

type workflow struct {
	Jobs map[string]job
}

type job struct {
	If, Needs, Uses      string
	Permissions, Outputs map[string]string
	Steps                []step
}

// Run runs a file of .github/workflows, as the event's ref has it.
func (h *Host) Run(file string, event Event) *Run {
	h.T.Helper()
	// Only a job that was granted `contents: write` may push.
	hook := "#!/bin/sh\n[ \"$STAND_IN_CONTENTS\" != read ]\n"
	hooks := filepath.Join(h.Remote, "hooks")
	must(h.T, os.MkdirAll(hooks, 0o777))
	must(h.T, os.WriteFile(filepath.Join(hooks, "pre-receive"), []byte(hook), 0o777))
	r := &Run{Jobs: map[string]string{}, host: h, event: event, artifacts: h.T.TempDir()}
	r.runWorkflow(".github/workflows/"+file, "", nil)
	return r
}

// runWorkflow runs the jobs of a file. granted is all that its caller lets them do, if it has one.
func (r *Run) runWorkflow(file, caller string, granted map[string]string) {
	t := r.host.T
	var w workflow
	must(t, yaml.Unmarshal([]byte(gittest.Run(t, r.host.Remote, "show", r.event.Ref+":"+file)), &w))
	// A job that needs another comes last.
	names := slices.SortedFunc(maps.Keys(w.Jobs), func(a, b string) int {
		return cmp.Or(cmp.Compare(w.Jobs[a].Needs, w.Jobs[b].Needs), cmp.Compare(a, b))
	})
	values := r.contexts()
	for _, name := range names {
		j := w.Jobs[name]
		for what, level := range j.Permissions {
			if granted != nil && granted[what] != level && granted[what] != "write" {
				t.Fatalf("%s: the job %s asks for `%s: %s`, which its caller does not grant", file, name, what, level)
			}
		}
		before := &scope{t: t, values: values, failed: j.Needs != "" && r.Jobs[caller+j.Needs] != "success"}
		switch {
		case !before.holds(j.If):
			r.Jobs[caller+name] = "skipped"
		case j.Uses != "":
			r.runWorkflow(strings.TrimPrefix(j.Uses, "./"), name+"/", j.Permissions)
		default:
			after := r.runJob(j, maps.Clone(values))
			r.Jobs[caller+name] = outcome(after.failed)
			for key, value := range j.Outputs {
				values["needs."+name+".outputs."+key] = after.expand(value)
			}
		}
	}
}

// contexts returns what expressions know of the event.
func (r *Run) contexts() map[string]string {
	values := map[string]string{
		"github.event_name": r.event.Name, "github.ref": r.event.Ref, "github.ref_type": "branch",
		"github.ref_name": strings.SplitN(r.event.Ref, "/", 3)[2], "github.actor": "someone",
		"github.repository": "acme/widget", "github.token": githubtest.Token,
	}
	if strings.HasPrefix(r.event.Ref, "refs/tags/") {
		values["github.ref_type"] = "tag"
	}
	flatten(values, "github.event", r.event.Payload)
	values["github.base_ref"] = values["github.event.pull_request.base.ref"]
	return values
}

func flatten(values map[string]string, path string, value any) {
	switch v := value.(type) {
	case map[string]any:
		for key, inner := range v {
			flatten(values, path+"."+key, inner)
		}
	case string:
		values[path] = v
	}
}

func outcome(failed bool) string {
	if failed {
		return "failure"
	}
	return "success"
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
