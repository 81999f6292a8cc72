package site

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/provedby/provedby/generator/site/linkcheck"
	"github.com/provedby/provedby/generator/trace"
)

// Output is a folder that a site is written to.
type Output struct {
	Dir string
	// Last may be in Dir itself, if this Output wrote it.
	Last Last
	// Progress, if set, is told how many of the pages are written so far.
	Progress func(done, total int)

	mu sync.Mutex
	// pages are the planned ones, and written counts the pages so far, with the project's own.
	pages   map[string]*page
	written int
	// files maps each file of the folder to its parsed page, or to nil.
	files map[string]*linkcheck.Page
	// folders are those that have been made.
	folders map[string]bool
	record  record
	// reused are the rendered files that are taken from the last site.
	reused map[string]renderedFile
}

// Files lists the paths of the site's files, sorted.
func (o *Output) Files() []string { return slices.Sorted(maps.Keys(o.files)) }

// start forgets any earlier site.
func (o *Output) start() *Output {
	o.written = 0
	o.files = map[string]*linkcheck.Page{}
	o.folders = map[string]bool{}
	o.record = record{Files: map[string]renderedFile{}}
	return o
}

// Write writes a site and checks its links. The diagnostics say what is broken
// in it. An error means that it could not be written. A Site can be written only once.
func (o *Output) Write(s *Site) (trace.Diagnostics, error) {
	if err := s.gatherer.Err(); err != nil {
		return nil, err
	}
	before := o.files
	o.start()
	o.pages = s.pages
	defer func() { o.pages = nil }() // they hold the whole model
	shared := s.sharedDigest()

	copied := make(chan error)
	go func() { copied <- o.copyFiles(s) }()
	diags, err := o.renderChanged(s, shared)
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
	// A page that gave a warning must give it again, so none of such a site is reused.
	if len(diags) == 0 {
		o.record.Shared = shared
	}
	broken := linkcheck.Check(o.files, s.unanchored()...)
	return slices.Concat(diags, s.diags, s.brokenLinks(broken)).Sorted(), nil
}

// renderChanged takes what it can from the last site, and renders the other pages.
func (o *Output) renderChanged(s *Site, shared string) (diags trace.Diagnostics, err error) {
	o.reused = o.reusable(s, shared)
	changed := maps.Clone(s.pages)
	for name, file := range o.reused {
		delete(changed, name)
		err = errors.Join(err, o.takeOver(name, file.Links))
		o.noteRendered(name, file)
	}
	if err != nil {
		return nil, err
	}
	return s.render(o, changed)
}

// put writes a file that Hugo has rendered.
func (o *Output) put(name string, data []byte) (err error) {
	file := renderedFile{Content: contentDigest(bytes.NewReader(data))}
	if p := o.pages[name]; p != nil {
		file.Inputs = p.digest
		p.written()
	}
	switch {
	case linkcheck.IsPage(name):
		file.Links, err = o.writePage(name, data)
	case o.reused[name].Content != file.Content:
		err = o.stream(name, bytes.NewReader(data))
	}
	if linkcheck.IsStyleSheet(name) {
		o.noteStyleSheet(name, data)
	}
	o.noteRendered(name, file)
	return err
}

// noteStyleSheet parses a style sheet of the site for the link check.
func (o *Output) noteStyleSheet(name string, data []byte) {
	links := linkcheck.ParseStyleSheet(data)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.files[name] = links
}

// writePage writes a page, and parses it for the link check.
func (o *Output) writePage(name string, data []byte) (*linkcheck.Page, error) {
	links := linkcheck.Parse(data)
	target, err := o.place(name, links)
	if err != nil {
		return nil, err
	}
	return links, os.WriteFile(target, data, 0o666)
}

func (o *Output) noteRendered(name string, file renderedFile) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.record.Files[name] = file
	if o.Progress != nil && linkcheck.IsPage(name) {
		o.written++
		o.Progress(min(o.written, len(o.pages)), len(o.pages))
	}
}
