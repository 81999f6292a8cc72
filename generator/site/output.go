package site

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	"github.com/provedby/provedby/generator/site/linkcheck"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

// Output is a folder that sites are written to. Writing a second site to it
// redoes only the pages and files that differ from the first.
type Output struct {
	Dir string
	// Progress, if set, is told how many of the pages are written so far.
	Progress func(done, total int)

	// last is the site that the folder holds, or nil after a fault.
	last *Site

	mu sync.Mutex
	// files maps each file of the folder to its parsed page, or to nil.
	files map[string]*linkcheck.Page
	// written counts the pages of this site so far. The project's own are not among the planned.
	written, planned int
}

// Files lists the paths of the last site's files, sorted.
func (o *Output) Files() []string { return slices.Sorted(maps.Keys(o.files)) }

// Write writes a site and checks its links. The diagnostics say what is broken
// in it. An error means that it could not be written. A Site can be written only once.
func (o *Output) Write(s *Site) (trace.Diagnostics, error) {
	if err := s.gatherer.Err(); err != nil {
		return nil, err
	}
	last := o.last
	before := o.files
	o.last = nil
	o.files = map[string]*linkcheck.Page{}
	o.written = 0
	o.planned = len(s.pages)
	changed := s.changedPages(last)
	for name := range s.pages {
		if changed[name] == nil {
			o.files[name] = before[name]
		}
	}

	copied := make(chan error)
	go func() { copied <- o.copyFiles(s, last, before) }()
	diags, err := s.render(o, changed)
	if err := cmp.Or(<-copied, err); err != nil {
		maps.Copy(o.files, before) // they are still there, for the next site to remove
		return diags, err
	}
	for name := range before {
		if _, kept := o.files[name]; kept {
			continue
		}
		if err := os.Remove(filepath.Join(o.Dir, name)); err != nil && !os.IsNotExist(err) {
			return diags, err
		}
	}
	o.last = s
	return slices.Concat(diags, s.diags, s.brokenLinks(linkcheck.Check(o.files, s.unanchored()...))).Sorted(), nil
}

// changedPages returns the pages that differ from those of the last site, which may be nil.
func (s *Site) changedPages(last *Site) map[string]*page {
	changed := maps.Clone(s.pages)
	// Every page depends on the site's view and on the project's templates.
	if last != nil && reflect.DeepEqual(last.view, s.view) && maps.EqualFunc(last.own, s.own, bytes.Equal) {
		maps.DeleteFunc(changed, func(name string, p *page) bool {
			return name != homePage && reflect.DeepEqual(last.pages[name], p) // Hugo always renders the home page
		})
	}
	return changed
}

// copyFiles writes the static files of a site, but for the copies that the last site made of unchanged files.
func (o *Output) copyFiles(s, last *Site, before map[string]*linkcheck.Page) error {
	names := slices.Sorted(maps.Keys(s.files))
	return parallel.Try(len(names), func(i int) error {
		name := names[i]
		file := s.files[name]
		content, err := file.open(s.p.FS)
		if err != nil {
			s.unreadable(file.from, err)
			return nil
		}
		defer func() { _ = content.Close() }() // it was only read
		if last != nil && file.data == nil && reflect.DeepEqual(file, last.files[name]) {
			o.mu.Lock()
			defer o.mu.Unlock()
			o.files[name] = before[name]
			return nil
		}
		if !linkcheck.IsPage(name) {
			return o.stream(name, content)
		}
		data, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		return o.put(name, data)
	})
}

// open returns the bytes of a file. Of a copy, it notes the size and the time.
func (file *staticFile) open(fsys fs.FS) (io.ReadCloser, error) {
	if file.data != nil {
		return io.NopCloser(bytes.NewReader(file.data)), nil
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
	file.size = info.Size()
	file.modified = info.ModTime()
	return f, nil
}

// put writes a file of the site, and parses it for the link check if it is a page.
func (o *Output) put(name string, data []byte) error {
	err := o.stream(name, bytes.NewReader(data))
	if err != nil || !linkcheck.IsPage(name) {
		return err
	}
	page, err := linkcheck.Parse(bytes.NewReader(data))
	o.mu.Lock()
	defer o.mu.Unlock()
	o.files[name] = page
	o.written++
	if o.Progress != nil {
		o.Progress(min(o.written, o.planned), o.planned)
	}
	return err
}

// stream writes a file of the site. No path is written twice.
func (o *Output) stream(name string, content io.Reader) error {
	o.mu.Lock()
	_, taken := o.files[name]
	o.files[name] = nil
	o.mu.Unlock()
	if taken {
		return fmt.Errorf("two pages or files would be published as %s; "+
			"rename the one in content/ or static/, or move the mount or redirect", name)
	}
	target := filepath.Join(o.Dir, name)
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	f, err := os.Create(target)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Close())
}
