package atomicfile_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"github.com/provedby/provedby/internal/atomicfile"
	"github.com/provedby/provedby/internal/fixture"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func stat(t *testing.T, name string) fs.FileInfo {
	t.Helper()
	info, err := os.Stat(name)
	check(t, err)
	return info
}

// expectFiles compares all files of the current folder, hidden ones too.
func expectFiles(t *testing.T, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	check(t, filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(name)
		got[filepath.ToSlash(name)] = string(data)
		return err
	}))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the files differ (-want +got):\n%s", diff)
	}
}

func TestWriteAllTouchesOnlyWhatChanges(t *testing.T) {
	t.Chdir(fixture.Dir(t, "-- same --\nsame\n-- other --\nold\n"))
	before := stat(t, "same")
	changed, err := atomicfile.WriteAll(map[string][]byte{
		"same": []byte("same\n"), "other": []byte("new"), "a/b/new": []byte("new"), "empty": nil,
	})
	check(t, err)
	if want := []string{"a/b/new", "empty", "other"}; !slices.Equal(changed, want) {
		t.Errorf("got the changes %q, want %q", changed, want)
	}
	if !os.SameFile(before, stat(t, "same")) {
		t.Error("a file that had its content already was replaced")
	}
	expectFiles(t, map[string]string{"same": "same\n", "other": "new", "a/b/new": "new", "empty": ""})
}

func TestOneFileThatCannotBeWrittenChangesNone(t *testing.T) {
	t.Attr("requirement", "PB-EVID-015")
	t.Chdir(fixture.Dir(t, "-- a --\nold\n-- z --\nno folder\n"))
	changed, err := atomicfile.WriteAll(map[string][]byte{"a": []byte("new"), "z/below": []byte("new")})
	if err == nil || changed != nil {
		t.Errorf("got %q and %v, want no change and an error", changed, err)
	}
	expectFiles(t, map[string]string{"a": "old\n", "z": "no folder\n"})
}

func TestAFailedRenameLeavesNothingAside(t *testing.T) {
	t.Chdir(fixture.Dir(t, "-- folder/kept --\n"))
	changed, err := atomicfile.WriteAll(map[string][]byte{"a": []byte("new"), "folder": nil, "z": nil})
	if err == nil || !slices.Equal(changed, []string{"a"}) {
		t.Errorf("got %q and %v, want a alone and an error", changed, err)
	}
	if atomicfile.Stream("folder", func(io.Writer) error { return nil }) == nil {
		t.Error("Stream replaced a folder")
	}
	expectFiles(t, map[string]string{"a": "new", "folder/kept": ""})
}

func TestStreamReplacesAFileOnlyWhenItIsWhole(t *testing.T) {
	t.Chdir(fixture.Dir(t, "-- file --\nold\n"))
	stream := func(ending error) error {
		return atomicfile.Stream("file", func(w io.Writer) error {
			_, err := io.WriteString(w, "new")
			return errors.Join(err, ending)
		})
	}
	if err := stream(io.ErrShortWrite); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v, want the writer's error", err)
	}
	expectFiles(t, map[string]string{"file": "old\n"})
	check(t, stream(nil))
	expectFiles(t, map[string]string{"file": "new"})
}

func TestAFileKeepsItsPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such permissions")
	}
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("private", nil, 0o600))
	for name, want := range map[string]fs.FileMode{"private": 0o600, "new": 0o644} {
		check(t, atomicfile.Write(name, []byte("text")))
		if got := stat(t, name).Mode(); got != want {
			t.Errorf("%s has the mode %v, want %v", name, got, want)
		}
	}
}

func TestWritersAtOnceLeaveAWholeFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot replace a file that is being read")
	}
	const size = 1 << 16
	file := filepath.Join(t.TempDir(), "file")
	var writers errgroup.Group
	for writer := range byte(8) {
		writers.Go(func() error {
			err := atomicfile.Write(file, bytes.Repeat([]byte{writer}, size))
			data, readErr := os.ReadFile(file)
			if len(data) != size || bytes.Count(data, data[:1]) != size {
				t.Errorf("read %d bytes that are not the file of one writer", len(data))
			}
			return errors.Join(err, readErr)
		})
	}
	check(t, writers.Wait())
}

func TestSweepRemovesOnlyWhatWasSetAsideForTheFiles(t *testing.T) {
	t.Chdir(fixture.Dir(t, "-- .other.1.tmp --\n-- .file.tmp --\n-- file.1.tmp --\n-- .file.1 --\n-- .file1.tmp --\n"))
	var aside []string
	check(t, atomicfile.Stream("file", func(io.Writer) (err error) {
		aside, err = filepath.Glob(".file.*.tmp")
		return err
	}))
	if len(aside) != 1 {
		t.Fatalf("got %q aside, want one file", aside)
	}
	check(t, os.WriteFile(aside[0], nil, 0o666)) // as a writer that was killed leaves it
	atomicfile.Sweep(map[string][]byte{"file": {}, "absent/file": {}})
	expectFiles(t, map[string]string{
		"file": "", ".other.1.tmp": "", ".file.tmp": "", "file.1.tmp": "", ".file.1": "", ".file1.tmp": "",
	})
}
