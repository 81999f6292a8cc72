package report

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/provedby/provedby/internal/atomicfile"
)

// A runner can exit with an error and leave a green report. A note beside the
// report keeps that, so that no later command takes the report for green. The
// note holds the report's digest, and so says nothing of a later run's report.
const noteSuffix = ".provedby-failed"

func (f File) noteFile() string { return f.Path + noteSuffix }

func (f File) digest() (string, error) {
	in, err := os.Open(f.Path)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	_, err = io.Copy(sum, in)
	return fmt.Sprintf("%x", sum.Sum(nil)), errors.Join(err, in.Close())
}

// MarkFailed notes that the run which wrote the report failed outside any test.
func (f File) MarkFailed(message string) error {
	digest, err := f.digest()
	if err != nil {
		return err
	}
	return atomicfile.Write(f.noteFile(), []byte(digest+" "+message+"\n"))
}

// Unmark removes the note of an earlier run, whose report may have had the same bytes.
func (f File) Unmark() error {
	err := os.Remove(f.noteFile())
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// NotedFailure returns the message that is noted beside the report, or "".
func (f File) NotedFailure() (string, error) {
	note, err := os.ReadFile(f.noteFile())
	if errors.Is(err, fs.ErrNotExist) || f.Path == Stdin {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("%w; check or delete %s", err, filepath.Base(f.noteFile()))
	}
	digest, err := f.digest()
	message, ok := strings.CutPrefix(string(note), digest+" ")
	if ok && err == nil {
		return strings.TrimSpace(message), nil
	}
	return "", err
}

// Fail adds a failure of the whole run, unless the message is empty.
func (r *Report) Fail(message string) {
	if message != "" {
		r.Errors = append(r.Errors, Error{Message: plain(message)})
	}
}
