package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// runScript runs a script of the action, and returns what it printed and what it left in a file of Actions.
func runScript(t *testing.T, script, file string, env ...string) (out, left string, err error) {
	t.Helper()
	temp := t.TempDir()
	cmd := exec.CommandContext(t.Context(), "bash", script)
	cmd.Env = append(os.Environ(), "RUNNER_TEMP="+temp, "RUNNER_OS=Linux", "RUNNER_ARCH=X64",
		"GITHUB_OUTPUT="+filepath.Join(temp, "output"), "GITHUB_PATH="+filepath.Join(temp, "path"),
		"VERSION=", "CHECKSUM=", "ACTION_REF=")
	cmd.Env = append(cmd.Env, env...)
	printed, err := cmd.CombinedOutput()
	text, _ := os.ReadFile(filepath.Join(temp, file))
	return string(printed), strings.Join(strings.Fields(string(text)), " "), err
}

func TestTheActionTurnsToItsSourceOnlyWhereThereIsNoArchive(t *testing.T) {
	t.Attr("requirement", "PB-PUB-031")
	mux := http.NewServeMux()
	mux.HandleFunc("/closed/", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	server := httptest.NewServer(mux)
	defer server.Close()
	for settings, want := range map[string]string{
		"ACTION_REF=main":                    "missing=true version=",
		"ACTION_REF=v1.2.3":                  "missing=true version=v1.2.3",
		"ACTION_REF=v1.2.3 VERSION=1.2.3":    "missing=true version=v1.2.3",
		"ACTION_REF=main RUNNER_ARCH=X86":    "missing=true version=",
		"ACTION_REF=v1.2.3 VERSION=v1.2.4":   "",
		"ACTION_REF=main CHECKSUM=abc":       "",
		"RELEASES=" + server.URL + "/closed": "",
	} {
		env := append([]string{"RELEASES=" + server.URL}, strings.Fields(settings)...)
		out, got, err := runScript(t, "install.sh", "output", env...)
		if got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q and %v, want %q\n%s", settings, got, err, want, out)
		}
	}
}

func TestTheActionBuildsItsSourceWhateverTheJobsSettings(t *testing.T) {
	t.Attr("requirement", "PB-PUB-031")
	out, folder, err := runScript(t, "build.sh", "path",
		"GITHUB_ACTION_PATH="+standIn(t).root, "VERSION=v4.5.6", "GOOS=plan9", "GOFLAGS=-tags=x -no-such-flag")
	if err != nil {
		t.Fatal(err, out)
	}
	version, err := exec.CommandContext(t.Context(), filepath.Join(folder, "provedby")).CombinedOutput()
	if string(version) != "v4.5.6" {
		t.Errorf("the program printed %q, %v, want v4.5.6", version, err)
	}
}
