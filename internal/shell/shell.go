// Package shell runs the registry's commands in the system's shell.
package shell

import (
	"context"
	"os/exec"
	"strings"
	"time"
)

// WaitDelay is how long a command may take to stop when it is told to, and how
// long its children may keep its output open after it has ended.
const WaitDelay = 5 * time.Second

// plain are the characters that mean nothing to a POSIX shell.
const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:,@"

// Command prepares a command line to run in dir.
func Command(ctx context.Context, dir, line string) *exec.Cmd {
	cmd := command(ctx, line)
	cmd.Dir = dir
	cmd.WaitDelay = WaitDelay
	return cmd
}

// Quote makes any text one word for a POSIX shell.
func Quote(word string) string {
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Join writes a program and its arguments as one line for a POSIX shell.
func Join(args []string) string {
	var words []string
	for _, arg := range args {
		words = append(words, Quote(arg))
	}
	return strings.Join(words, " ")
}

// Words writes arguments for the system's shell. It is not ok where that might read one as code.
func Words(args []string) (text string, ok bool) {
	text = Join(args)
	return text, TakesAnyWord || text == strings.Join(args, " ")
}

// Fill puts a path in the place of a placeholder, which may have quotes of its own around it.
func Fill(line, placeholder, path string) string {
	quoted := quotePath(path)
	if quoted == path {
		return strings.ReplaceAll(line, placeholder, path)
	}
	spellings := strings.NewReplacer(`"`+placeholder+`"`, quoted, "'"+placeholder+"'", quoted, placeholder, quoted)
	return spellings.Replace(line)
}
