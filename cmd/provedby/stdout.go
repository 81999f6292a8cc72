package main

import (
	"errors"
	"io/fs"
	"os"
)

// watchedStdout is standard output for code that cannot return the error of a write,
// such as printf and cobra's help. A write that fails stops the command.
//
// A closed pipe gives no such error: Go ends the process with SIGPIPE, in silence,
// as `| head` expects.
type watchedStdout struct{ app *app }

func (w watchedStdout) Write(p []byte) (int, error) {
	n, err := w.app.stdout.Write(p)
	if err != nil {
		w.app.stop(err)
	}
	return n, err
}

// Close leaves standard output open.
func (watchedStdout) Close() error { return nil }

// failedWrite returns the failed write to standard output that is among the errors, or nil.
func failedWrite(errs ...error) error {
	for _, err := range errs {
		failure, ok := errors.AsType[*fs.PathError](err)
		if ok && failure.Op == "write" && failure.Path == os.Stdout.Name() {
			return failure
		}
	}
	return nil
}
