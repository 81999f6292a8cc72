package gitfs

import (
	"bytes"
	"io"
	"io/fs"
	"path"
	"sync"
	"time"
)

const dirMode = fs.ModeDir | 0o755

func modeOf(gitMode string) fs.FileMode {
	switch gitMode {
	case "160000":
		return dirMode
	case "120000":
		return fs.ModeSymlink | 0o777
	case "100755":
		return 0o755
	}
	return 0o644
}

// entry is a file, link or folder: both its fs.FileInfo and its fs.DirEntry.
type entry struct {
	name     string
	mode     fs.FileMode
	id       string
	size     int64
	children []fs.DirEntry
}

func (e *entry) Name() string               { return e.name }
func (e *entry) Size() int64                { return e.size }
func (e *entry) Mode() fs.FileMode          { return e.mode }
func (e *entry) ModTime() time.Time         { return time.Time{} }
func (e *entry) IsDir() bool                { return e.mode.IsDir() }
func (e *entry) Sys() any                   { return nil }
func (e *entry) Type() fs.FileMode          { return e.mode.Type() }
func (e *entry) Info() (fs.FileInfo, error) { return e, nil }
func (e *entry) isLink() bool               { return e.mode&fs.ModeSymlink != 0 }

// as returns the entry under the name that it was asked for by, which may be that of a link.
func (e *entry) as(name string) *entry {
	named := *e
	named.name = path.Base(name)
	return &named
}

type dir struct {
	entry *entry
	rest  []fs.DirEntry
}

func (d *dir) Stat() (fs.FileInfo, error) { return d.entry, nil }
func (d *dir) Close() error               { return nil }

func (d *dir) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: d.entry.name, Err: errIsDir}
}

func (d *dir) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(d.rest) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(d.rest) {
		n = len(d.rest)
	}
	list := d.rest[:n:n]
	d.rest = d.rest[n:]
	return list, nil
}

// file fetches nothing until it is read, so that a caller can refuse it by its size.
type file struct {
	*io.SectionReader
	entry *entry
}

func newFile(e *entry, read func() ([]byte, error)) *file {
	return &file{io.NewSectionReader(content(sync.OnceValues(read)), 0, e.size), e}
}

func (f *file) Stat() (fs.FileInfo, error) { return f.entry, nil }
func (f *file) Close() error               { return nil }

// content returns the bytes of a file.
type content func() ([]byte, error)

func (c content) ReadAt(p []byte, offset int64) (int, error) {
	data, err := c()
	if err != nil {
		return 0, err
	}
	return bytes.NewReader(data).ReadAt(p, offset)
}
