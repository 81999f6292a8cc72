package site

import (
	"bytes"
	"errors"

	"github.com/provedby/provedby/generator/site/linkcheck"
)

// Emit writes the Hugo project that stock Hugo builds to the same site.
func (o *Output) Emit(s *Site) error {
	o.files = map[string]*linkcheck.Page{}
	files, err := s.frame()
	if err != nil {
		return err
	}
	const data = "data/provedby/"
	err = errors.Join(
		files.addStubs(s.pages),
		files.encode(data+"site.json", s.view),
		files.encode(data+"home.json", s.pages[homePage].view),
	)
	for key, view := range s.views() {
		err = errors.Join(err, files.encode(data+"views/"+key+".json", view))
	}
	if err != nil {
		return err
	}
	for name, content := range files {
		if err := o.stream(name, bytes.NewReader(content)); err != nil {
			return err
		}
	}
	for name, file := range s.files {
		content, err := file.open(s.p.FS)
		if err != nil {
			return err
		}
		if err := errors.Join(o.stream("static/"+name, content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}
