package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/provedby/provedby/internal/gittest"
)

// workspace is the folder in which a reader of the guide works.
type workspace struct {
	dir string
	env []string
}

// inherited matches the variables that an example gets. Those of a CI system would change its output.
var inherited = regexp.MustCompile(`^(PATH|HOME|TMPDIR|XDG_CACHE_HOME|CGO_ENABLED|GO[A-Z]+)=`)

func newWorkspace(t *testing.T) *workspace {
	w := &workspace{dir: filepath.Join(t.TempDir(), "shop")}
	if err := os.Mkdir(w.dir, 0o777); err != nil {
		t.Fatal(err)
	}
	w.env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return !inherited.MatchString(variable) })
	w.env = append(w.env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	for _, who := range []string{"AUTHOR", "COMMITTER"} {
		w.env = append(w.env, "GIT_"+who+"_NAME=test", "GIT_"+who+"_EMAIL=test@example.org")
	}
	return w
}

func (w *workspace) shell(t *testing.T, script string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = w.dir
	cmd.Env = w.env
	return cmd
}

// script runs shell commands that must succeed.
func (w *workspace) script(t *testing.T, script string) {
	out, err := w.shell(t, script).CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
}

// transcript runs the "$ " lines of a block, and returns each with its output and any exit code but 0.
func (w *workspace) transcript(t *testing.T, block string) string {
	var transcript string
	for line := range strings.Lines(block) {
		command, ok := strings.CutPrefix(line, "$ ")
		if !ok {
			continue
		}
		out, err := w.shell(t, command).CombinedOutput()
		transcript += line + string(out)
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			transcript += fmt.Sprintf("[exit code %d]\n", exit.ExitCode())
		} else if err != nil {
			t.Fatal(err)
		}
	}
	return transcript
}

func (w *workspace) write(t *testing.T, name, text string) {
	gittest.Write(t, w.dir, map[string]string{name: text})
}

// patch applies the lines of one hunk to a file, in which they must match one place.
func (w *workspace) patch(t *testing.T, name, hunk string) {
	var before, after string
	for line := range strings.Lines(hunk) {
		if line == "\n" {
			line = " \n"
		}
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	data, err := os.ReadFile(filepath.Join(w.dir, name))
	if err != nil {
		t.Fatal(err)
	}
	if places := strings.Count(string(data), before); places != 1 {
		t.Fatalf("the diff matches %d places of %s, want 1", places, name)
	}
	w.write(t, name, strings.Replace(string(data), before, after, 1))
}

// callTool sends a block's first line, "> TOOL ARGUMENTS", to `provedby mcp`. It
// returns that line with the answer, cut down to the given keys.
func (w *workspace) callTool(t *testing.T, block string, keys []string) string {
	call, _, _ := strings.Cut(block, "\n")
	tool, arguments, _ := strings.Cut(strings.TrimPrefix(call, "> "), " ")
	client := mcp.NewClient(&mcp.Implementation{Name: "guide"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: w.shell(t, "exec provedby mcp")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: jsontext.Value(arguments)})
	if err = errors.Join(err, session.Close()); err != nil {
		t.Fatal(err)
	}
	answer, ok := result.Content[0].(*mcp.TextContent)
	if !ok || result.IsError {
		t.Fatalf("%s answered %+v", tool, result.Content[0])
	}
	kept, err := keepKeys(answer.Text, keys)
	if err != nil {
		t.Fatal(err)
	}
	return call + "\n" + kept
}

// keepKeys indents JSON, and leaves out the other keys at every depth.
func keepKeys(text string, keys []string) (string, error) {
	var out bytes.Buffer
	encoder := jsontext.NewEncoder(&out, jsontext.WithIndent("  "))
	decoder := jsontext.NewDecoder(strings.NewReader(text))
	for {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return out.String(), nil
		} else if err != nil {
			return "", err
		}
		// In an object, names and values take turns.
		parent, tokensRead := decoder.StackIndex(decoder.StackDepth())
		isKey := parent == '{' && tokensRead%2 == 1
		if isKey && !slices.Contains(keys, token.String()) {
			err = decoder.SkipValue()
		} else {
			err = encoder.WriteToken(token)
		}
		if err != nil {
			return "", err
		}
	}
}
