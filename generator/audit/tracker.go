package audit

import (
	"fmt"
	"io/fs"
	"slices"
	"sync"
)

// tracker is a file system that notes which files are opened. So a bundle holds
// all that was read for it and nothing else, with no list of inputs to keep up.
type tracker struct {
	fsys  fs.FS
	names sync.Map
}

func (t *tracker) Open(name string) (fs.File, error) {
	f, err := t.fsys.Open(name)
	if err != nil {
		return nil, err
	}
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		t.names.Store(name, nil)
	}
	return f, nil
}

// Without Stat and ReadDir, package fs would open a file just to ask about it.
func (t *tracker) Stat(name string) (fs.FileInfo, error)      { return fs.Stat(t.fsys, name) }
func (t *tracker) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(t.fsys, name) }

// opened lists the files that were opened so far, sorted.
func (t *tracker) opened() (names []string) {
	for name := range t.names.Range {
		names = append(names, fmt.Sprint(name))
	}
	slices.Sort(names)
	return names
}
