package actionstest

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/provedby/provedby/internal/githubtest"
	"github.com/provedby/provedby/internal/gittest"
)

type step struct {
	ID, If, Uses, Run string
	With, Env         map[string]string
}

// machine is where one job runs.
type machine struct {
	*Run
	workspace string
	env       []string
}

// runJob runs a job's steps, and returns what is known after the last.
func (r *Run) runJob(j job, values map[string]string) *scope {
	t := r.host.T
	m := &machine{Run: r, workspace: t.TempDir()}
	values["github.workspace"] = m.workspace
	temp := t.TempDir()
	event, err := json.Marshal(r.event.Payload)
	must(t, err)
	gittest.Write(t, temp, map[string]string{"event.json": string(event)})
	contents := "read"
	if j.Permissions["contents"] == "write" {
		contents = "write"
	}
	m.env = append(slices.Clone(r.host.Env),
		"GITHUB_ACTIONS=true", "GITHUB_API_URL="+r.host.GitHub.URL, "GITHUB_EVENT_PATH="+filepath.Join(temp, "event.json"),
		"RUNNER_TEMP="+temp, "RUNNER_OS=Linux", "RUNNER_ARCH=X64", "STAND_IN_CONTENTS="+contents)
	for _, name := range strings.Fields("event_name ref ref_type ref_name base_ref actor repository workspace") {
		m.env = append(m.env, "GITHUB_"+strings.ToUpper(name)+"="+values["github."+name])
	}
	r.host.GitHub.SetFaults(refusals(j.Permissions)...)
	s := &scope{t: t, values: values}
	m.runSteps(j.Steps, s)
	return s
}

// refusals are GitHub's answers to a token that lacks a permission.
func refusals(permissions map[string]string) (faults []githubtest.Fault) {
	calls := map[string]string{"pages": githubtest.PagesBuild, "pull-requests": "POST /repos/acme/widget/issues"}
	for what, call := range calls {
		if permissions[what] != "write" {
			faults = append(faults, githubtest.Fault{Call: call, Status: http.StatusForbidden, Message: "Not accessible"})
		}
	}
	return faults
}

func (m *machine) runSteps(steps []step, s *scope) {
	for _, step := range steps {
		if !s.holds(step.If) {
			continue
		}
		var failed bool
		if step.Uses != "" {
			failed = m.use(step, s)
		} else {
			failed = m.shell(step, s)
		}
		s.values["steps."+step.ID+".outcome"] = outcome(failed)
		s.failed = s.failed || failed
	}
}

// shell runs a step's lines, and takes in what they leave for later steps.
func (m *machine) shell(step step, s *scope) (failed bool) {
	t := m.host.T
	files := t.TempDir()
	cmd := exec.CommandContext(t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", s.expand(step.Run))
	cmd.Dir = m.workspace
	cmd.Env = append(slices.Clone(m.env), "GITHUB_ACTION_PATH="+s.values["github.action_path"])
	for _, name := range []string{"OUTPUT", "ENV", "PATH", "STEP_SUMMARY"} {
		cmd.Env = append(cmd.Env, "GITHUB_"+name+"="+filepath.Join(files, name))
	}
	for name, value := range step.Env {
		cmd.Env = append(cmd.Env, name+"="+s.expand(value))
	}
	out, err := cmd.CombinedOutput()
	m.Log += "$ " + step.Run + "\n" + string(out)

	lines := func(name string) []string {
		text, _ := os.ReadFile(filepath.Join(files, name)) // a step need write none
		return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	}
	for _, line := range lines("OUTPUT") {
		name, value, _ := strings.Cut(line, "=")
		s.values["steps."+step.ID+".outputs."+name] = value
	}
	m.env = append(m.env, lines("ENV")...)
	for _, folder := range lines("PATH") {
		m.env = append(m.env, "PATH="+folder+string(os.PathListSeparator)+m.searchPath())
	}
	return err != nil
}

func (m *machine) searchPath() string {
	for _, variable := range slices.Backward(m.env) {
		if folders, isPath := strings.CutPrefix(variable, "PATH="); isPath {
			return folders
		}
	}
	return ""
}

// use does what one of GitHub's own actions would, or runs a composite one.
func (m *machine) use(step step, s *scope) (failed bool) {
	t := m.host.T
	name, ref, _ := strings.Cut(step.Uses, "@")
	artifact := filepath.Join(m.artifacts, step.With["name"])
	place := filepath.Join(m.workspace, step.With["path"])
	switch name {
	case "actions/checkout":
		m.checkOut(cmp.Or(step.With["fetch-depth"], "1"))
	case "actions/setup-go": // whatever runs the tests has Go
	case "actions/upload-artifact":
		must(t, os.CopyFS(artifact, os.DirFS(place)))
		must(t, os.RemoveAll(filepath.Join(artifact, ".gitignore"))) // the action leaves out hidden files
	case "actions/download-artifact":
		must(t, os.CopyFS(place, os.DirFS(artifact)))
	default:
		return m.composite(name, ref, s)
	}
	return false
}

func (m *machine) checkOut(depth string) {
	git := func(args ...string) { gittest.Run(m.host.T, m.workspace, args...) }
	git("init", "--quiet")
	git("remote", "add", "origin", m.host.Remote)
	git("fetch", "--quiet", "--no-tags", "--depth="+depth, "origin", m.event.Ref)
	if branch, isBranch := strings.CutPrefix(m.event.Ref, "refs/heads/"); isBranch {
		git("checkout", "--quiet", "-B", branch, "FETCH_HEAD")
	} else {
		git("checkout", "--quiet", "--detach", "FETCH_HEAD")
	}
}

func (m *machine) composite(name, ref string, outer *scope) (failed bool) {
	t := m.host.T
	action, isKnown := m.host.Actions[name]
	if !isKnown {
		t.Fatalf("the stand-in has no action %s", name)
	}
	var file struct {
		Inputs map[string]struct{ Default string }
		Runs   struct{ Steps []step }
	}
	text, err := os.ReadFile(filepath.Join(action.Dir, "action.yml"))
	must(t, err)
	must(t, yaml.Unmarshal(text, &file))
	s := &scope{t: t, values: maps.Clone(outer.values)}
	s.values["github.action_path"] = action.Dir
	s.values["github.action_ref"] = ref
	for key, input := range file.Inputs {
		s.values["inputs."+key] = cmp.Or(action.Inputs[key], input.Default)
	}
	m.runSteps(file.Runs.Steps, s)
	return s.failed
}
