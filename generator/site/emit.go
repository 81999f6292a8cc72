package site

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
)

// Emit writes the Hugo project that stock Hugo builds to the same site. That has been written to siteDir.
func (o *Output) Emit(s *Site, siteDir string) error {
	o.start()
	pages := make(map[string]*page, len(s.pages))
	for name, p := range s.pages {
		pages[name] = new(*p)
		pages[name].view = p.wholeView()
	}
	files, err := s.frame()
	if err != nil {
		return err
	}
	const data = "data/provedby/"
	err = errors.Join(
		files.addStubs(pages),
		files.encode(data+"site.json", s.view),
		files.encode(data+"home.json", s.pages[homePage].view),
	)
	for name, p := range pages {
		err = errors.Join(err, files.encode(data+"views/"+viewKey(name)+".json", p.view))
	}
	if err != nil {
		return err
	}
	for name, content := range files {
		if err := o.stream(name, bytes.NewReader(content)); err != nil {
			return err
		}
	}
	for name := range s.files {
		content, err := os.Open(filepath.Join(siteDir, name))
		if err != nil {
			return err
		}
		if err := errors.Join(o.stream("static/"+name, content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}
