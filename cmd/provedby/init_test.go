package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/provedby/provedby/internal/gittest"
)

// step runs the shell lines of a workflow's step, as Actions does.
func (h *hosted) step(exit int, workflow, name string, env ...string) string {
	h.Helper()
	var parsed struct {
		Jobs map[string]struct {
			Steps []struct {
				Name, Run string
				Env       map[string]string
			}
		}
	}
	text, err := os.ReadFile(filepath.Join(h.dir, ".github", "workflows", workflow))
	if err == nil {
		err = yaml.Unmarshal(text, &parsed)
	}
	for _, job := range parsed.Jobs {
		for _, step := range job.Steps {
			if !strings.HasPrefix(step.Name, name) {
				continue
			}
			cmd := h.command("bash", "-eo", "pipefail", "-c", step.Run)
			for key, value := range step.Env {
				if !strings.Contains(value, "${{") {
					cmd.Env = append(cmd.Env, key+"="+value)
				}
			}
			cmd.Env = append(cmd.Env, env...)
			return h.wantExit(exit, cmd)
		}
	}
	h.Fatalf("%s has no step %q (%v)", workflow, name, err)
	return ""
}

func TestTheWorkflowsGiveABrokenTestARedPreview(t *testing.T) {
	t.Attr("requirement", "PB-PUB-019")
	h := newHosted(t)
	const test = "package app\n\nimport \"testing\"\n\nfunc TestAPP_REQ_001_Starts(t *testing.T) { BODY }\n"
	gittest.Write(t, h.dir, map[string]string{
		"go.mod":      "module example.com/app\n",
		"app_test.go": strings.Replace(test, "BODY", "", 1),
	})
	h.provedby(0, "init")
	gittest.Commit(t, h.dir, nil)
	output := filepath.Join(t.TempDir(), "output")
	h.env = append(h.env, "GITHUB_OUTPUT="+output, "GITHUB_REF=refs/heads/main", "GITHUB_REF_TYPE=branch")
	published := func(page string) string {
		return strings.ReplaceAll(gittest.Run(t, h.remote, "show", "gh-pages:"+page), `"`, "")
	}

	h.step(0, "evidence-update.yml", "Refresh the evidence")
	gittest.Write(t, h.dir, map[string]string{"stray.log": "x"})
	h.step(0, "evidence-update.yml", "Commit and push")
	got := gittest.Run(t, h.remote, "show", "--name-only", "--format=", "main")
	want := "docs/accepted.json\ndocs/evidence/app/evidence.json"
	if got != want {
		t.Errorf("the update committed %q, want %q", got, want)
	}
	h.holds(h.step(0, "evidence-update.yml", "Commit and push"), "The evidence is current")

	for _, name := range []string{"Run the tests", "Gate", "Build the site"} {
		h.step(0, "ci.yml", name)
	}
	h.step(0, "pages.yml", "Publish")
	h.step(0, "pages.yml", "Publish", "GITHUB_REF_TYPE=tag")
	h.holds(published("dev/app/evidence.html"), "data-verdict=verified")
	h.holds(published("app/evidence.html"), "data-verdict=verified")

	// The stored evidence of the pull request still says that the test passes.
	gittest.Commit(t, h.dir, map[string]string{"app_test.go": strings.Replace(test, "BODY", "t.Fail()", 1)})
	shallow := t.TempDir()
	gittest.Run(t, shallow, "clone", "--no-local", "--depth=2", h.dir, ".")
	gittest.Run(t, shallow, "remote", "set-url", "origin", h.remote)
	h.dir = shallow
	h.env = append(h.env, "GITHUB_BASE_REF=main", "PR=7")
	h.pullRequest("acme/widget")
	h.step(1, "ci.yml", "Run the tests")
	if got, _ := os.ReadFile(output); string(got) != "complete=true\ncomplete=true\n" {
		t.Errorf("outputs = %q, want both runs complete", got)
	}
	h.holds(h.step(1, "ci.yml", "Gate"), "APP-REQ-001")
	h.step(0, "pages.yml", "Publish")
	h.holds(published("pr/7/app/evidence.html"), "data-verdict=failing")
	h.holds(h.comment().Text(), "Regressions (1)", "no uncommitted changes")

	h.step(0, "pages.yml", "Remove the preview")
	if got := gittest.Run(t, h.remote, "ls-tree", "gh-pages", "pr"); got != "" {
		t.Errorf("the branch still has %s", got)
	}
}
