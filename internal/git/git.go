// Package git runs the user's own git, with their configuration and credentials.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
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

// Unset takes variables out of a command's environment.
func Unset(cmd *exec.Cmd, names ...string) {
	cmd.Env = slices.DeleteFunc(cmd.Env, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(names, name)
	})
}

var credentials = regexp.MustCompile(`://[^/@\s]+@`)

// Output runs cmd and returns what it printed, without the last line end. Its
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

// Entry is a line of a listing such as that of ls-tree: some fields, a tab, and a name.
type Entry struct {
	Fields []string
	Name   string
}

// Entries reads a listing that was made with the option -z.
func Entries(out string) []Entry {
	var entries []Entry
	for _, line := range Split(out) {
		fields, name, _ := strings.Cut(line, "\t")
		entries = append(entries, Entry{strings.Fields(fields), name})
	}
	return entries
}

// FoundNothing reports whether git has ended with the status 1, which commands
// such as grep and merge-base use for an empty answer.
func FoundNothing(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}
