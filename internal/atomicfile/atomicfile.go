// Package atomicfile writes files so that a reader, a crash or a full disk
// finds the old file or the new one, whole.
package atomicfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Write replaces the file at path, creating its folder where there is none.
func Write(path string, data []byte) error {
	_, err := WriteAll(map[string][]byte{path: data})
	return err
}

// WriteAll writes every file aside before it renames any, so that a full disk
// changes nothing. A file that has the content already is left untouched. It
// returns the paths that changed, sorted.
func WriteAll(files map[string][]byte) (changed []string, err error) {
	var staged []string
	defer func() {
		for _, name := range staged {
			_ = os.Remove(name) // gone already once it is renamed
		}
	}()
	for _, path := range slices.Sorted(maps.Keys(files)) {
		old, err := os.ReadFile(path)
		if err == nil && bytes.Equal(old, files[path]) {
			continue
		}
		name, err := stage(path, func(w io.Writer) error {
			_, err := w.Write(files[path])
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("write %s: %w", path, err)
		}
		staged = append(staged, name)
		changed = append(changed, path)
	}
	for i, name := range staged {
		if err := os.Rename(name, changed[i]); err != nil {
			return changed[:i], err
		}
	}
	return changed, nil
}

// Stream replaces the file at path with what write produces.
func Stream(path string, write func(io.Writer) error) error {
	name, err := stage(path, write)
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	if err := os.Rename(name, path); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
}

// stage writes the content for DIR/NAME to DIR/.NAME.NUMBER.tmp, and returns that path.
func stage(path string, write func(io.Writer) error) (string, error) {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	f, err := os.CreateTemp(dir, "."+filepath.Base(path)+".*.tmp")
	if err != nil {
		return "", err
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	err = errors.Join(write(f), f.Chmod(mode), f.Sync(), f.Close())
	if err != nil {
		return "", errors.Join(err, os.Remove(f.Name()))
	}
	return f.Name(), nil
}

// Sweep removes what a writer that was killed had set aside for these files.
// The caller must be their only writer.
func Sweep(files map[string][]byte) {
	dirs := map[string]bool{}
	for path := range files {
		dirs[filepath.Dir(path)] = true
	}
	for dir := range dirs {
		entries, _ := os.ReadDir(dir) // a new folder has nothing to sweep
		for _, entry := range entries {
			if files[filepath.Join(dir, stagedFor(entry.Name()))] != nil {
				_ = os.Remove(filepath.Join(dir, entry.Name())) // it does no harm if it stays
			}
		}
	}
}

// stagedFor returns NAME for .NAME.NUMBER.tmp, and "" for any other name.
func stagedFor(name string) string {
	name, hidden := strings.CutPrefix(name, ".")
	name, temporary := strings.CutSuffix(name, ".tmp")
	name, numbered := strings.CutSuffix(strings.TrimRight(name, "0123456789"), ".")
	if hidden && temporary && numbered {
		return name
	}
	return ""
}
