package site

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
	"sync"

	"github.com/provedby/provedby/generator/site/linkcheck"
	"github.com/provedby/provedby/internal/parallel"
)

// copyFiles writes the files of a site that are not rendered.
func (o *Output) copyFiles(s *Site) error {
	names := slices.Sorted(maps.Keys(s.files))
	return parallel.Try(len(names), func(i int) error {
		name := names[i]
		file := s.files[name]
		content, err := file.open(s.p.FS)
		if err != nil && file.from == "" {
			return err
		} else if err != nil {
			s.unreadable(file.from, err)
			return nil
		}
		defer func() { _ = content.Close() }() // it was only read
		if !linkcheck.IsPage(name) && !linkcheck.IsStyleSheet(name) {
			return o.copyFile(name, content)
		}
		data, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		if linkcheck.IsPage(name) {
			_, err = o.writePage(name, data)
			return err
		}
		err = o.copyFile(name, bytes.NewReader(data))
		o.noteStyleSheet(name, data)
		return err
	})
}

// copyFile writes a file, or takes it from the last site where that has the same.
func (o *Output) copyFile(name string, content io.Reader) error {
	source, canRewind := content.(io.ReadSeeker)
	if o.Last.Record == nil || !canRewind {
		return o.stream(name, content)
	}
	if last := o.lastDigest(name); last != "" && last == contentDigest(source) {
		return o.takeOver(name, nil)
	}
	if _, err := source.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return o.stream(name, source)
}

// open returns the bytes of a file.
func (file *staticFile) open(fsys fs.FS) (io.ReadCloser, error) {
	if file.data != nil {
		return io.NopCloser(bytes.NewReader(file.data)), nil
	}
	if file.join != nil {
		return file.join()
	}
	f, err := fsys.Open(file.from)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("this is not a regular file")
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// place claims a path of the site, makes its folder, and returns the file's path on the disk.
// No path is written twice.
func (o *Output) place(name string, links *linkcheck.Page) (string, error) {
	target := filepath.Join(o.Dir, name)
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, taken := o.files[name]; taken {
		return "", fmt.Errorf("two pages or files would be published as %s; "+
			"rename the one in content/ or static/, or move the mount or redirect", name)
	}
	o.files[name] = links
	folder := filepath.Dir(target)
	if o.folders[folder] {
		return target, nil
	}
	o.folders[folder] = true
	return target, os.MkdirAll(folder, 0o777)
}

// stream writes a file of the site that is no page.
func (o *Output) stream(name string, content io.Reader) error {
	target, err := o.place(name, nil)
	if err != nil {
		return err
	}
	return create(target, content)
}

// takeOver gives the site a file of the last one.
func (o *Output) takeOver(name string, links *linkcheck.Page) error {
	target, err := o.place(name, links)
	last := filepath.Join(o.Last.Dir, name)
	if err != nil || last == target || os.Link(last, target) == nil {
		return err
	}
	// Not every file system has hard links.
	content, err := os.Open(last)
	if err != nil {
		return err
	}
	return errors.Join(create(target, content), content.Close())
}

func create(target string, content io.Reader) error {
	f, err := os.Create(target)
	if err != nil {
		return err
	}
	if _, isFile := content.(*os.File); isFile {
		_, err = io.Copy(f, content) // the system copies it, where it can
	} else {
		err = copyPooled(f, content)
	}
	return errors.Join(err, f.Close())
}

var copyBuffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// copyPooled is io.Copy without a new buffer for each of many small files.
func copyPooled(to io.Writer, from io.Reader) error {
	buffer, _ := copyBuffers.Get().(*[64 << 10]byte) // the pool holds nothing else
	defer copyBuffers.Put(buffer)
	// The wrappers hide the methods with which a file would copy in its own way.
	_, err := io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, buffer[:])
	return err
}
