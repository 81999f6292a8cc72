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
		if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, files[path]) {
			continue
		}
		name, err := stage(path, func(w io.Writer) error {
			_, err := w.Write(files[path])
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("write %s: %w", path, err)
		}
		staged, changed = append(staged, name), append(changed, path)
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

func stage(path string, write func(io.Writer) error) (string, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", err
	}
	f, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*.tmp")
	if err != nil {
		return "", err
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if err := errors.Join(write(f), f.Chmod(mode), f.Sync(), f.Close()); err != nil {
		return "", errors.Join(err, os.Remove(f.Name()))
	}
	return f.Name(), nil
}
