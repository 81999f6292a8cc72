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
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"time"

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

	last   *Site
	stamps map[string]stamp

	mu sync.Mutex
	// files maps each file of the folder to its parsed page, or to nil.
	files map[string]*linkcheck.Page
	dirs  map[string]bool
	// parsed counts the pages of this site so far, of at least planned.
	parsed, planned int
}

// stamp tells whether a copied file has changed.
type stamp struct {
	name     string
	size     int64
	modified time.Time
}

// Files lists the paths of the last site's files, sorted.
func (o *Output) Files() []string { return slices.Sorted(maps.Keys(o.files)) }

// Write writes a site, once, and checks its links. The diagnostics say what is broken
// in it. An error means that it could not be written.
func (o *Output) Write(s *Site) (trace.Diagnostics, error) {
	if err := s.gatherer.Err(); err != nil {
		return nil, err
	}
	last, before := o.last, o.files
	o.last, o.files, o.dirs = nil, map[string]*linkcheck.Page{}, map[string]bool{}
	o.parsed, o.planned = 0, len(s.pages)
	unchanged := map[string]bool{}
	if last != nil && reflect.DeepEqual(last.view, s.view) && maps.EqualFunc(last.own, s.own, bytes.Equal) {
		for name, p := range s.pages {
			if name != "index.html" && reflect.DeepEqual(last.pages[name], p) {
				unchanged[name], o.files[name] = true, before[name]
			}
		}
	}

	var copyErr error
	var copying sync.WaitGroup
	copying.Go(func() { copyErr = o.copyFiles(s, before, last != nil) })
	diags, err := s.render(o, func(name string) bool { return !unchanged[name] })
	copying.Wait()
	if err := cmp.Or(copyErr, err); err != nil {
		maps.Copy(o.files, before) // they are still there, for the next site to remove
		return diags, err
	}
	for name := range before {
		if _, kept := o.files[name]; !kept {
			if err := os.Remove(o.path(name)); err != nil && !os.IsNotExist(err) {
				return diags, err
			}
		}
	}
	o.last = s
	return slices.Concat(diags, s.Diagnostics, s.brokenLinks(linkcheck.Check(o.files))).Sorted(), nil
}

func (o *Output) path(name string) string { return filepath.Join(o.Dir, filepath.FromSlash(name)) }

// create opens a file of the site for writing. No path is written twice.
func (o *Output) create(name string) (*os.File, error) {
	o.mu.Lock()
	_, taken := o.files[name]
	o.files[name] = nil
	made := o.dirs[path.Dir(name)]
	o.mu.Unlock()
	if taken {
		return nil, fmt.Errorf("two pages or files would be published as %s; rename the one in content/ or static/", name)
	}
	if !made {
		if err := os.MkdirAll(o.path(path.Dir(name)), 0o777); err != nil {
			return nil, err
		}
		o.mu.Lock()
		o.dirs[path.Dir(name)] = true
		o.mu.Unlock()
	}
	return os.Create(o.path(name))
}

// put writes a file of the site, and parses it for the link check if it is a page.
func (o *Output) put(name string, content io.Reader) error {
	f, err := o.create(name)
	if err != nil {
		return err
	}
	if !linkcheck.IsPage(name) {
		_, err = io.Copy(f, content)
		return errors.Join(err, f.Close())
	}
	data, err := readAll(content)
	if err == nil {
		_, err = f.Write(data)
	}
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	page, err := linkcheck.Parse(bytes.NewReader(data))
	o.mu.Lock()
	defer o.mu.Unlock()
	o.files[name] = page
	if o.parsed++; o.Progress != nil {
		o.Progress(min(o.parsed, o.planned), o.planned)
	}
	return err
}

func readAll(r io.Reader) ([]byte, error) {
	if buffer, ok := r.(*bytes.Buffer); ok {
		return buffer.Bytes(), nil
	}
	return io.ReadAll(r)
}

func (o *Output) copyFiles(s *Site, before map[string]*linkcheck.Page, again bool) error {
	names := slices.Sorted(maps.Keys(s.files))
	stamps := make([]stamp, len(names))
	err := parallel.Try(len(names), func(i int) error {
		name, from := names[i], s.files[names[i]]
		content, info, err := from.open()
		if err != nil {
			s.errorf("unreadable", from.name, 0, "%v; keep the file itself in the project, not a link to it", err)
			return nil
		}
		defer func() { _ = content.Close() }() // it was only read
		if info != nil {
			if stamps[i] = (stamp{from.name, info.Size(), info.ModTime()}); again && stamps[i] == o.stamps[name] {
				o.mu.Lock()
				defer o.mu.Unlock()
				o.files[name] = before[name]
				return nil
			}
		}
		return o.put(name, content)
	})
	o.stamps = make(map[string]stamp, len(names))
	for i, name := range names {
		o.stamps[name] = stamps[i]
	}
	return err
}

// open returns a source's bytes and, for a file, its description.
func (from source) open() (io.ReadCloser, fs.FileInfo, error) {
	if from.fsys == nil {
		readers := make([]io.Reader, len(from.data))
		for i, part := range from.data {
			readers[i] = bytes.NewReader(part)
		}
		return io.NopCloser(io.MultiReader(readers...)), nil, nil
	}
	f, err := from.fsys.Open(from.name)
	if err != nil {
		return nil, nil, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("this is not a regular file")
	}
	if err != nil {
		return nil, nil, errors.Join(err, f.Close())
	}
	return f, info, nil
}
