package main

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/provedby/provedby/internal/fixture"
	"github.com/provedby/provedby/internal/gittest"
)

// runInto runs a command line with a file as its stdout, and returns how it ended and its stderr.
func runInto(t *testing.T, stdout *os.File, dir, line string) (*os.ProcessState, string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "provedby", strings.Fields(line)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, stdout, &stderr
	// mcp answers this. The pipe stays open, so that its end is not why a command stops.
	stdin, err := cmd.StdinPipe()
	if err == nil {
		_, err = stdin.Write([]byte(`{"jsonrpc": "2.0", "id": 1, "method": "ping"}` + "\n"))
	}
	if err == nil {
		err = cmd.Run()
	}
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState, stderr.String()
}

func TestAFullDiskExits2(t *testing.T) {
	t.Attr("requirement", "PB-SITE-027")
	dir := gittest.New(t)
	fixture.Write(t, dir, oneModule, matrixSaying("It starts."),
		"-- r.xml --\n<testsuite><testcase name=\"R-1: starts\"/></testsuite>")
	gittest.Commit(t, dir, nil)
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = full.Close() }() // it takes nothing
	for _, line := range []string{
		"", "--help", "--version", "help build", "status --help", "completion bash", "schema",
		"status", "status --json", "check", "check --strict", "check --strict --json", "diff HEAD", "report r.xml",
		"evidence --check r.xml", "evidence r.xml", "requirements", "coverage", "accept R-1 --by Ada",
		"plan matrices/app.md", "build", "export csv --out -", "export xlsx --out -", "export bundle --out b.zip",
		"verify b.zip", "publish dev --dry-run --remote .", "ingest r.xml", "init",
		"preview --listen 127.0.0.1:0", "serve --listen 127.0.0.1:0", "mcp",
	} {
		ended, stderr := runInto(t, full, dir, line)
		if ended.ExitCode() != 2 || !strings.Contains(stderr, "no space left on device; the output is not whole") {
			t.Errorf("provedby %s: got %v and %q, want exit code 2 and the reason", line, ended, stderr)
		}
	}
}

func TestAClosedPipeEndsInSilence(t *testing.T) {
	t.Attr("requirement", "PB-SITE-027")
	dir := fixture.Dir(t, oneModule, matrixSaying("It starts."))
	reader, writer, err := os.Pipe()
	if err != nil || reader.Close() != nil {
		t.Fatal(err)
	}
	defer func() { _ = writer.Close() }() // nobody reads it
	for _, line := range []string{"--help", "status", "status --json"} {
		ended, stderr := runInto(t, writer, dir, line)
		status, _ := ended.Sys().(syscall.WaitStatus)
		if status.Signal() != syscall.SIGPIPE || stderr != "" {
			t.Errorf("provedby %s: got %v and %q, want SIGPIPE and no word", line, ended, stderr)
		}
	}
}
