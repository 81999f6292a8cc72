package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var updateScripts = flag.Bool("update", false, "rewrite the expected output in the scripts")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"provedby": main})
}

var provesLine = regexp.MustCompile(`(?m)^# Proves: (.*)$`)

// TestScript runs the stories in testdata/script. A line "# Proves: ID, ID"
// names the requirements that a story proves.
func TestScript(t *testing.T) {
	const dir = "testdata/script"
	testscript.Run(t, testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		UpdateScripts:       *updateScripts,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			for _, who := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+who+"_NAME", "test")
				env.Setenv("GIT_"+who+"_EMAIL", "test@example.org")
			}
			env.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
			story, ok := env.T().(testing.TB)
			if !ok {
				return errors.New("the script runs under no testing.T")
			}
			script, err := os.ReadFile(filepath.Join(dir, strings.TrimPrefix(story.Name(), t.Name()+"/")+".txtar"))
			for _, line := range provesLine.FindAllSubmatch(script, -1) {
				story.Attr("requirement", strings.TrimSpace(string(line[1])))
			}
			return err
		},
	})
}

// exits runs `exits CODE provedby ARG...`, since `! exec` cannot tell 1 from 2.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM [ARG...]")
	}
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
}
