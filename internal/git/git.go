// Package git runs the user's own git, with their configuration and credentials.
package git

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
)

// Command prepares git to run in dir. It takes no optional lock, so that a
// question never rewrites the user's index.
func Command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C")
	return cmd
}

var credentials = regexp.MustCompile(`://[^/@\s]+@`)

// Output runs cmd and returns what it printed, less the last line end. Its
// error holds git's own message, with no credentials.
func Output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("git: %s (%w)", credentials.ReplaceAllString(strings.TrimSpace(stderr.String()), "://"), err)
	}
	return strings.TrimRight(string(out), "\r\n"), err
}

// Run runs git in dir, as Output does.
func Run(ctx context.Context, dir string, args ...string) (string, error) {
	return Output(Command(ctx, dir, args...))
}

// List runs a command that has the option -z, and returns the entries that it prints.
func List(ctx context.Context, dir string, args ...string) ([]string, error) {
	out, err := Run(ctx, dir, args...)
	return Split(out), err
}

// Split returns the entries in the output of a command that has the option -z.
func Split(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
