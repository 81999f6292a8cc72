// Package shell runs the registry's commands in the system's shell.
package shell

import (
	"context"
	"os/exec"
	"strings"
	"time"
)

// Command prepares a command line to run in dir.
func Command(ctx context.Context, dir, line string) *exec.Cmd {
	cmd := command(ctx, line)
	cmd.Dir, cmd.WaitDelay = dir, 5*time.Second
	return cmd
}

// Quote makes any text one word for a POSIX shell.
func Quote(word string) string {
	if word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:,@") == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Fill puts a path in the place of a placeholder, which may have quotes of its own around it.
func Fill(line, placeholder, path string) string {
	quoted := quotePath(path)
	if quoted == path {
		return strings.ReplaceAll(line, placeholder, path)
	}
	return strings.NewReplacer(`"`+placeholder+`"`, quoted, "'"+placeholder+"'", quoted, placeholder, quoted).Replace(line)
}
