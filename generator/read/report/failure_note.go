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

func (s Source) noteFile() string { return s.Path + noteSuffix }

func (s Source) digest() (string, error) {
	f, err := os.Open(s.Path)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	_, err = io.Copy(sum, f)
	return fmt.Sprintf("%x", sum.Sum(nil)), errors.Join(err, f.Close())
}

// MarkFailed notes that the run which wrote the report failed outside any test.
func (s Source) MarkFailed(message string) error {
	digest, err := s.digest()
	if err != nil {
		return err
	}
	return atomicfile.Write(s.noteFile(), []byte(digest+" "+message+"\n"))
}

// Unmark removes the note of an earlier run, whose report may have had the same bytes.
func (s Source) Unmark() error {
	err := os.Remove(s.noteFile())
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// NotedFailure returns the message that is noted beside the report, or "".
func (s Source) NotedFailure() (string, error) {
	note, err := os.ReadFile(s.noteFile())
	if errors.Is(err, fs.ErrNotExist) || s.Path == Stdin {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("%w; check or delete %s", err, filepath.Base(s.noteFile()))
	}
	digest, err := s.digest()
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
