package site

import (
	"bytes"
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/afero"
	"github.com/spf13/afero/mem"
)

// receiver takes the files that Hugo publishes.
type receiver interface {
	put(name string, data []byte) error
}

// pageWriter is where Hugo publishes. Each file goes to the Output when it is
// closed, so that pages are written and parsed while others are rendered.
type pageWriter struct {
	afero.Fs
	out receiver

	mu sync.Mutex
	// err is the first fault. Hugo does not look at what Close returns.
	err error
}

// Create starts a file.
func (w *pageWriter) Create(name string) (afero.File, error) {
	name = path.Clean(strings.TrimLeft(filepath.ToSlash(name), "/"))
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "publish outside the site", Path: name, Err: fs.ErrInvalid}
	}
	content, _ := buffers.Get().(*bytes.Buffer) // the pool holds nothing else
	return &pageFile{File: mem.NewFileHandle(mem.CreateFile(name)), writer: w, name: name, content: content}, nil
}

// OpenFile starts a file too: Hugo only writes here.
func (w *pageWriter) OpenFile(name string, _ int, _ fs.FileMode) (afero.File, error) {
	return w.Create(name)
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// pageFile collects what Hugo writes to one file. File is only there for the other methods of afero.File.
type pageFile struct {
	afero.File
	writer  *pageWriter
	name    string
	content *bytes.Buffer
	once    sync.Once
}

func (f *pageFile) Write(p []byte) (int, error)       { return f.content.Write(p) }
func (f *pageFile) WriteString(s string) (int, error) { return f.content.WriteString(s) }

// Close hands the file to the Output once, however often it is called.
func (f *pageFile) Close() (err error) {
	f.once.Do(func() {
		err = f.writer.out.put(f.name, f.content.Bytes())
		f.content.Reset()
		buffers.Put(f.content)
		f.writer.mu.Lock()
		defer f.writer.mu.Unlock()
		f.writer.err = cmp.Or(f.writer.err, err)
	})
	return err
}
