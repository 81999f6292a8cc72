package site

import (
	"bytes"
	"errors"

	"github.com/provedby/provedby/generator/site/linkcheck"
)

// Emit writes the Hugo project that stock Hugo builds to the same site.
func (o *Output) Emit(s *Site) error {
	o.files, o.dirs = map[string]*linkcheck.Page{}, map[string]bool{}
	files, err := s.frame()
	if err == nil {
		err = s.addStubs(files, func(string) bool { return true })
	}
	if err != nil {
		return err
	}
	data := map[string]any{"site": s.view, "home": s.pages["index.html"].view}
	for name, p := range s.pages {
		data["views/"+viewKey(name)] = p.view
	}
	for name, view := range data {
		if err := files.encode("data/provedby/"+name+".json", view); err != nil {
			return err
		}
	}
	for name, content := range files {
		if err := o.put(name, bytes.NewBuffer(content)); err != nil {
			return err
		}
	}
	for name, from := range s.files {
		content, _, err := from.open()
		if err != nil {
			return err
		}
		if err := errors.Join(o.put("static/"+name, content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}
